package io.runnel.scaler;

import static java.time.Duration.ofSeconds;

import io.runnel.scaler.rules.Decider;
import io.runnel.schemas.event.Checkpoint;
import io.runnel.schemas.event.Event;
import io.runnel.schemas.event.Settings;
import io.runnel.schemas.event.Tick;
import io.runnel.schemas.log.Events;
import io.runnel.schemas.log.Log;
import io.runnel.schemas.state.Fleet;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Appends the events that a fleet's own scaler owes the log: its settings, a tick when a deadline
 * has passed, and a request for each piece of a checkpoint. They go outside the transaction and
 * change nothing until they are read back.
 */
final class Ticker {
  /** The least time between two ticks. */
  static final Duration PERIOD = Duration.ofMillis(100);

  /** How long to wait for an appended event to come back before appending another. */
  private static final Duration PATIENCE = ofSeconds(2);

  private final Log log;
  private final Events events;
  private final Map<String, Settings> fleets;
  private final Map<String, Sent> sent = new ConcurrentHashMap<>();
  private final Map<String, Asked> asked = new ConcurrentHashMap<>();

  Ticker(Log log, Events events, Map<String, Settings> fleets) {
    this.log = log;
    this.events = events;
    this.fleets = fleets;
  }

  List<String> fleetsOn(int partition) {
    return fleets.keySet().stream().filter(fleet -> log.partitionOf(fleet) == partition).toList();
  }

  /** When the fleet is next owed an event. Null if never, as things stand. */
  @Nullable Instant dueAt(String fleet, Decider decider) {
    Settings configured = configured(fleet, decider);
    if (configured == null) {
      return null;
    }
    return decider.checkpointDue() != null ? Instant.EPOCH : tickDueAt(configured, decider);
  }

  /** As far as the fleet's format holds them. */
  private @Nullable Settings configured(String fleet, Decider decider) {
    Settings all = fleets.get(fleet);
    return all == null || decider.fleet().format() >= 2
        ? all
        : new Settings(all.timing(), all.credentials());
  }

  private static @Nullable Instant tickDueAt(Settings configured, Decider decider) {
    return configured.equals(decider.fleet().settings()) ? decider.nextDue() : Instant.EPOCH;
  }

  /** One request at a time, or a scaler that lags would meet them all in a row. */
  private void askForPiece(String name, Fleet fleet, Checkpoint piece, Instant now) {
    Asked before = asked.get(name);
    Fleet.Checkpointing last = fleet.checkpoint();
    if (before == null
        || !Objects.equals(before.progress(), last)
        || now.isAfter(before.at().plus(PATIENCE))) {
      asked.put(name, new Asked(now, last));
      var unused = events.append(name, piece);
    }
  }

  void nudge(String fleet, Decider decider, Instant now) {
    Settings configured = configured(fleet, decider);
    if (configured == null) {
      return;
    }
    Checkpoint piece = decider.checkpointDue();
    if (piece != null) {
      askForPiece(fleet, decider.fleet(), piece, now);
    }
    Instant due = tickDueAt(configured, decider);
    if (due == null || now.isBefore(due)) {
      return;
    }
    Event.Input input = configured.equals(decider.fleet().settings()) ? new Tick() : configured;
    Sent last = sent.get(fleet);
    long offset = decider.fleet().head().offset();
    if (last == null || last.offset() != offset || now.isAfter(last.at().plus(PATIENCE))) {
      sent.put(fleet, new Sent(now, offset));
      var unused = events.append(fleet, input); // If it is lost, a later nudge sends another.
    }
  }

  private record Asked(Instant at, Fleet.@Nullable Checkpointing progress) {}

  private record Sent(Instant at, long offset) {}
}
