package io.runnel.actuator.work;

import io.runnel.schemas.Internal;
import java.time.Instant;

/** The time of one task, and when it runs next. */
@Internal
public interface Agenda {
  Instant now();

  /** Safe from any thread. */
  void wake();

  /** Only the earliest wish need be kept, so a run must renew those that still matter. */
  void wakeAt(Instant time);

  /** Whether the time has come. If not, the task is run again when it has. */
  default boolean isDue(Instant time, Instant now) {
    if (now.isBefore(time)) {
      wakeAt(time);
    }
    return !now.isBefore(time);
  }
}
