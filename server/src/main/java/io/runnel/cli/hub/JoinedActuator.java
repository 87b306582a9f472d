package io.runnel.cli.hub;

import io.micrometer.core.instrument.MeterRegistry;
import io.runnel.actuator.Actuator;
import io.runnel.actuator.ActuatorOptions;
import io.runnel.actuator.ServedFleet;
import io.runnel.actuator.link.LogCommands;
import io.runnel.schemas.Finding;
import io.runnel.schemas.Internal;
import io.runnel.schemas.log.Stalls;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** An actuator that gets its settings from a hub, and starts afresh when they change. */
@Internal
public final class JoinedActuator implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(JoinedActuator.class);
  private static final Duration PATIENCE = Duration.ofSeconds(10);
  private static final Duration UNTIL_JOINED = Duration.ofSeconds(2);
  private static final Duration ONCE_JOINED = Duration.ofMinutes(1);

  /**
   * How to join.
   *
   * @param namespaces the only ones to serve; empty for all that the hub's fleets have
   */
  @Internal
  public record Access(HubClient hub, List<String> namespaces) {}

  private final Access access;
  private final ActuatorOptions local;
  private final MeterRegistry meters;
  private final Thread thread = new Thread(this::follow, "hub-settings");
  private Routes.@Nullable Settings applied;
  private volatile @Nullable Actuator actuator;
  private boolean closed;

  public JoinedActuator(Access access, ActuatorOptions local, MeterRegistry meters) {
    this.access = access;
    this.local = local;
    this.meters = meters;
    thread.setDaemon(true);
    thread.start();
  }

  /** Null until the hub has answered. */
  public @Nullable Actuator actuator() {
    return actuator;
  }

  /** Asks the hub, so it blocks for a moment. */
  public Finding finding() {
    try {
      var unused = fleets(settings());
      return Finding.ok(
          "hub",
          "The token of cluster %s is accepted by %s.".formatted(local.cluster(), access.hub()));
    } catch (HubClient.Failed e) {
      return e.finding;
    }
  }

  @Override
  public synchronized void close() {
    closed = true;
    thread.interrupt();
    stop();
  }

  private void follow() {
    Finding logged = null;
    try {
      while (true) {
        try {
          apply(settings());
        } catch (HubClient.Failed e) {
          if (actuator == null && !e.finding.equals(logged)) {
            LOG.warn("Cannot join yet. {} {}", e.getMessage(), e.finding.fix());
          }
          logged = e.finding;
        } catch (RuntimeException e) {
          LOG.error("The actuator did not start with the settings of its hub, and tries again", e);
        }
        Thread.sleep((actuator == null ? UNTIL_JOINED : ONCE_JOINED).toMillis());
      }
    } catch (InterruptedException e) {
      LOG.debug("Stopping.");
    }
  }

  private Routes.Settings settings() {
    return HubClient.await(access.hub().get(Routes.SETTINGS, Routes.Settings.class, PATIENCE));
  }

  private synchronized void apply(Routes.Settings settings) {
    if (closed || settings.equals(applied)) {
      return;
    }
    List<ServedFleet> fleets = fleets(settings);
    Set<String> names =
        fleets.stream().map(ServedFleet::name).collect(Collectors.toCollection(TreeSet::new));
    LOG.info(
        applied == null
            ? "Joined {}, for {}."
            : "The settings of {} have changed, so the actuator starts afresh for {}.",
        access.hub(),
        names);
    stop();
    HubLink link = new HubLink(access.hub(), names);
    var options =
        new ActuatorOptions(
            local.cluster(),
            local.client(),
            local.namespace(),
            local.adoptHras(),
            local.poolFiles(),
            local.dryRun() || settings.dryRun(),
            settings.timing());
    actuator =
        Actuator.start(
            options,
            fleets,
            settings.topicPrefix(),
            new LogCommands(link, names, local.cluster(), meters),
            link,
            meters);
    applied = settings;
  }

  private void stop() {
    Optional.ofNullable(actuator).ifPresent(Actuator::close);
    actuator = null;
    applied = null;
    // A gauge would go on reading the actuator that it was made for.
    meters.getMeters().stream()
        .filter(
            meter ->
                meter.getId().getName().startsWith("runnel.actuator.")
                    || meter.getId().getName().equals(Stalls.METRIC))
        .forEach(meters::remove);
  }

  private List<ServedFleet> fleets(Routes.Settings settings) {
    List<ServedFleet> fleets = new ArrayList<>();
    List<String> only = access.namespaces();
    for (Routes.Fleet fleet : settings.fleets()) {
      List<ServedFleet.Namespace> namespaces =
          fleet.namespaces().isEmpty()
              ? only.stream().map(name -> new ServedFleet.Namespace(name, List.of())).toList()
              : fleet.namespaces().stream()
                  .filter(it -> only.isEmpty() || only.contains(it.name()))
                  .toList();
      if (only.isEmpty() || !namespaces.isEmpty()) {
        fleets.add(
            new ServedFleet(
                fleet.name(),
                namespaces,
                null,
                new ServedFleet.Joined(
                    settings.scopes(),
                    fleet.credentials()
                        ? (scope, set) -> new HubRegistrar(access.hub(), fleet.name(), scope, set)
                        : null)));
      }
    }
    if (fleets.isEmpty()) {
      throw new HubClient.Failed(
          "namespaces",
          "No fleet of the hub has any of the namespaces " + only + ".",
          "Add them to a fleet's namespaces at the hub.",
          0,
          null);
    }
    return fleets;
  }
}
