package io.runnel.actuator;

import io.runnel.actuator.link.Commands;
import io.runnel.scaler.rules.Decider;
import io.runnel.scaler.rules.Step;
import io.runnel.schemas.JobState;
import io.runnel.schemas.Reason;
import io.runnel.schemas.Timing;
import io.runnel.schemas.command.Command;
import io.runnel.schemas.command.Request;
import io.runnel.schemas.event.ClusterReport;
import io.runnel.schemas.event.Event;
import io.runnel.schemas.event.SetSession;
import io.runnel.schemas.event.Settings;
import io.runnel.schemas.event.Tick;
import io.runnel.schemas.event.Upgrade;
import io.runnel.schemas.log.Events;
import io.runnel.schemas.log.FleetFormat;
import io.runnel.schemas.wire.Wire;
import java.io.IOException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiConsumer;

/** The real rules with no broker around them. */
final class InMemoryScaler implements Events, AutoCloseable {
  private record Batch(String fleet, List<Command.Order> orders) {}

  private final ScheduledExecutorService thread = Executors.newSingleThreadScheduledExecutor();
  private final Map<String, Decider> deciders = new HashMap<>();
  private final List<Batch> batches = new ArrayList<>();
  private final List<BiConsumer<String, List<Command.Order>>> followers =
      new CopyOnWriteArrayList<>();
  private final List<ClusterReport> reports = new CopyOnWriteArrayList<>();
  private final List<String> said = new ArrayList<>();
  private final Timing timing;
  private long offset;
  private volatile boolean down;
  volatile FleetFormat format = FleetFormat.NEWEST;
  final AtomicInteger formatsRead = new AtomicInteger();

  InMemoryScaler(Timing timing) {
    this.timing = timing;
    var unused = thread.scheduleWithFixedDelay(this::tick, 100, 100, TimeUnit.MILLISECONDS);
  }

  @Override
  public CompletableFuture<Void> append(String fleet, Event.Input input) {
    return down
        ? CompletableFuture.failedFuture(new IOException("The broker is down"))
        : CompletableFuture.runAsync(() -> decide(fleet, input), thread);
  }

  @Override
  public FleetFormat format(String fleet) {
    formatsRead.incrementAndGet();
    return format;
  }

  void down(boolean down) {
    this.down = down;
  }

  Commands commands(String cluster) {
    return new Commands() {
      private volatile boolean closed;

      @Override
      public void follow(BiConsumer<String, List<Command.Order>> reader) {
        BiConsumer<String, List<Command.Order>> follower =
            (fleet, orders) -> {
              if (!closed) {
                reader.accept(
                    fleet,
                    orders.stream().filter(it -> it.key().startsWith(cluster + "/")).toList());
              }
            };
        thread.execute(
            () -> {
              batches.forEach(batch -> follower.accept(batch.fleet(), batch.orders()));
              followers.add(follower);
            });
      }

      @Override
      public void close() {
        closed = true;
      }
    };
  }

  List<ClusterReport> reports() {
    return reports;
  }

  List<Reason> actions() {
    return reports.stream()
        .flatMap(it -> it.actions().stream())
        .map(ClusterReport.RunnerAction::reason)
        .toList();
  }

  /** All events and decisions, as text. */
  synchronized String log() {
    return String.join("\n", said);
  }

  synchronized JobState stateOf(String fleet, long job) {
    var known = decider(fleet).job(job);
    return known == null ? null : known.state();
  }

  synchronized List<String> pools(String fleet) {
    return decider(fleet).pools().stream().map(pool -> pool.id().name()).toList();
  }

  private synchronized void tick() {
    deciders.forEach(
        (fleet, decider) -> {
          if (!down && decider.nextDue() != null && !decider.nextDue().isAfter(Instant.now())) {
            decide(fleet, new Tick());
          }
        });
  }

  private Decider decider(String fleet) {
    return deciders.computeIfAbsent(
        fleet,
        unused -> {
          Decider decider = new Decider();
          decider.decide(offset++, now(), Wire.EVENT.encode(new Event(new Settings(timing, true))));
          decider.decide(offset++, now(), Wire.EVENT.encode(new Event(new Upgrade(Wire.FORMAT))));
          return decider;
        });
  }

  private synchronized void decide(String fleet, Event.Input input) {
    Step step = decider(fleet).decide(offset++, now(), Wire.EVENT.encode(new Event(input)));
    if (input instanceof ClusterReport report) {
      reports.add(report);
    }
    said.add(input.toString());
    step.decisions().forEach(recorded -> said.add(recorded.decision().toString()));
    Batch batch = new Batch(fleet, step.commands().stream().map(Command::order).toList());
    batches.add(batch);
    followers.forEach(follower -> follower.accept(fleet, batch.orders()));
    for (Request request : step.requests()) {
      if (request.question() instanceof Request.Listen wish && wish.session() == null) {
        var unused =
            append(
                fleet, new SetSession(wish.set(), SetSession.Condition.OPEN, "session", "Open."));
      }
    }
  }

  private static Instant now() {
    return Instant.now().truncatedTo(ChronoUnit.MILLIS);
  }

  @Override
  public void close() {
    down = true;
    thread.shutdownNow();
  }
}
