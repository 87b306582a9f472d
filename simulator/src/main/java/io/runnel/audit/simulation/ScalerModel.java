package io.runnel.audit.simulation;

import io.runnel.scaler.rules.Decider;
import io.runnel.scaler.rules.Step;
import io.runnel.schemas.event.Event;
import io.runnel.schemas.event.Tick;
import io.runnel.schemas.wire.Wire;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.function.Consumer;

/** The events topic, and the real rules reading it. */
final class ScalerModel {
  /** As often as a live scaler looks whether a tick is due. */
  private static final long TICK_MILLIS = 100;

  /** An event as the log holds it, and what came of it. */
  @SuppressWarnings("ArrayRecordComponent")
  record Decided(long offset, Instant appendedAt, Event.Input input, byte[] bytes, Step step) {}

  final List<Consumer<Decided>> listeners = new ArrayList<>();
  Decider decider = new Decider();
  boolean kafkaUp = true;

  private final Timeline time;
  private final Deque<Appended> undecided = new ArrayDeque<>();
  private boolean running = true;
  private long offset;
  private long alarmAt = Long.MAX_VALUE;

  ScalerModel(Timeline time) {
    this.time = time;
  }

  /** False if the event was not stored. */
  boolean append(Event.Input input) {
    if (kafkaUp) {
      undecided.add(new Appended(time.instant(), input));
      catchUp();
    }
    return kafkaUp;
  }

  void setRunning(boolean changed) {
    running = changed;
    catchUp();
  }

  private void catchUp() {
    while (running && !undecided.isEmpty()) {
      Appended next = undecided.remove();
      byte[] bytes = Wire.EVENT.encode(new Event(next.input()));
      Decided decided =
          new Decided(
              offset, next.at(), next.input(), bytes, decider.decide(offset, next.at(), bytes));
      offset++;
      listeners.forEach(listener -> listener.accept(decided));
    }
    setAlarm();
  }

  private void setAlarm() {
    Instant due = decider.nextDue();
    long at = due == null ? Long.MAX_VALUE : Math.max(due.toEpochMilli(), time.now() + TICK_MILLIS);
    if (running && kafkaUp && at < alarmAt) {
      alarmAt = at;
      time.after(at - time.now(), () -> ring(at));
    }
  }

  private void ring(long at) {
    if (at == alarmAt) {
      alarmAt = Long.MAX_VALUE;
      Instant due = decider.nextDue();
      if (running && due != null && due.toEpochMilli() <= at) {
        append(new Tick());
      } else {
        setAlarm();
      }
    }
  }

  private record Appended(Instant at, Event.Input input) {}
}
