package io.runnel.audit.simulation;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** Runs an action at the earliest time that has been asked for since it last ran. */
final class Alarm {
  private final Timeline time;
  private final Runnable action;
  private long setFor = Long.MAX_VALUE;

  Alarm(Timeline time, Runnable action) {
    this.time = time;
    this.action = action;
  }

  /** A time that has passed counts as the least delay. Null asks for nothing. */
  void set(@Nullable Instant due, long leastMillis) {
    long at = due == null ? Long.MAX_VALUE : Math.max(due.toEpochMilli(), time.now() + leastMillis);
    if (at < setFor) {
      setFor = at;
      time.after(at - time.now(), () -> ring(at));
    }
  }

  private void ring(long at) {
    if (at == setFor) {
      setFor = Long.MAX_VALUE;
      action.run();
    }
  }
}
