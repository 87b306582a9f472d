package io.runnel.audit.simulation;

import io.runnel.scaler.rules.Decider;
import io.runnel.scaler.rules.Step;
import io.runnel.schemas.event.Event;
import io.runnel.schemas.event.Tick;
import io.runnel.schemas.wire.Wire;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** A fleet's events, and the real rules reading them. */
class ScalerModel {
  /** As often as a live scaler looks whether a tick is due. */
  private static final long TICK_MILLIS = 100;

  final List<Consumer<Step>> listeners = new ArrayList<>();
  Decider decider = new Decider();

  private final Timeline time;
  private final Alarm alarm;
  private long offset;

  ScalerModel(Timeline time) {
    this.time = time;
    this.alarm = new Alarm(time, this::tick);
  }

  /** False if the event was not stored. */
  boolean append(Event.Input input) {
    publish(decider.decide(offset++, time.instant(), Wire.EVENT.encode(new Event(input))));
    return true;
  }

  final void publish(Step step) {
    listeners.forEach(listener -> listener.accept(step));
    alarm.set(decider.nextDue(), TICK_MILLIS);
  }

  void tick() {
    Instant due = decider.nextDue();
    if (due != null && due.toEpochMilli() <= time.now()) {
      append(new Tick());
    }
    alarm.set(decider.nextDue(), TICK_MILLIS);
  }
}
