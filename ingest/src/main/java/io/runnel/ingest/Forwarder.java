package io.runnel.ingest;

import static java.util.Objects.requireNonNull;

import io.micrometer.core.instrument.MeterRegistry;
import io.runnel.github.Endpoint;
import io.runnel.github.Hook;
import java.nio.file.Path;
import java.time.Clock;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Pulls a fleet's deliveries and posts them to a receiver, with no Kafka: {@code runnel forward}.
 */
public final class Forwarder implements AutoCloseable {
  /**
   * @param to its URL is the receiver's whole webhook address
   * @param secret signs each delivery; null to send them unsigned
   */
  public record Options(Endpoint to, @Nullable Supplier<String> secret, Path cursorFile) {}

  private final CursorFile cursors;
  private final Routines routines;

  private Forwarder(CursorFile cursors, Routines routines) {
    this.cursors = cursors;
    this.routines = routines;
  }

  /**
   * Forwards in the background until it is closed. Throws an IllegalArgumentException if the fleet
   * pulls nothing, and an UncheckedIOException if the cursor file cannot be used; both can be
   * shown.
   */
  public static Forwarder start(Options options, FleetSources fleet, MeterRegistry meters) {
    FleetSources.Pull pull = fleet.pull();
    if (pull == null || pull.hooks().isEmpty()) {
      throw new IllegalArgumentException(
          "Fleet " + fleet.name() + " has no hook to forward. List one under pull.hooks.");
    }
    RefusedDeliveries receiver =
        new RefusedDeliveries(
            Path.of(options.cursorFile() + ".refused"),
            new Relay(options.to(), options.secret()),
            Clock.systemUTC());
    CursorFile cursors = new CursorFile(options.cursorFile());
    Routines routines = new Routines("forward", new Health(fleet.name(), meters));
    for (Hook hook : pull.hooks()) {
      routines.repeat(
          "forwarding of " + hook,
          pull.interval(),
          new Puller(
              requireNonNull(fleet.github()), hook, cursors, receiver, null, Clock.systemUTC()));
    }
    routines.repeat("refused deliveries", pull.interval(), receiver);
    return new Forwarder(cursors, routines);
  }

  @Override
  public void close() {
    routines.close();
    cursors.close();
  }
}
