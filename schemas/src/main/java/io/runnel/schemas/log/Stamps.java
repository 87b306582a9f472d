package io.runnel.schemas.log;

import static java.time.Duration.ofMinutes;

import io.runnel.schemas.Internal;
import java.time.Duration;
import java.time.Instant;

/** A record's timestamp in Kafka. A broker refuses one that is an hour ahead of its own clock. */
@Internal
public final class Stamps {
  private static final Duration MOST_AHEAD = ofMinutes(50);

  private Stamps() {}

  /** The time itself, or the present if a broker would refuse it. */
  public static long of(long time) {
    long now = System.currentTimeMillis();
    return time > now + MOST_AHEAD.toMillis() ? now : time;
  }

  /** Whether {@link #of} can have made the one of the other. */
  public static boolean isStampOf(Instant stamp, Instant time) {
    return stamp.equals(time) || time.isAfter(stamp.plus(MOST_AHEAD));
  }
}
