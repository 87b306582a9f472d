package io.runnel.schemas;

import java.time.Duration;
import java.time.Instant;

/** When to try again: each failure in a row doubles the pause. It reads no clock. */
@Internal
public class Retry {
  private final Duration first;
  private final Duration longest;
  private int failures;
  private Instant until = Instant.EPOCH;

  public Retry(Duration first, Duration longest) {
    this.first = first;
    this.longest = longest;
  }

  /** Counts a failure, and returns the pause that it begins. */
  @Internal
  public Duration failAt(Instant now) {
    Duration doubled = first.multipliedBy(1L << Math.min(failures++, 20));
    Duration pause = doubled.compareTo(longest) < 0 ? doubled : longest;
    until = now.plus(pause);
    return pause;
  }

  public void pauseUntil(Instant time) {
    until = time;
  }

  /** Allows a try at once, and counts from the start. */
  public void restart() {
    failures = 0;
    until = Instant.EPOCH;
  }

  @Internal
  public int failures() {
    return failures;
  }

  public boolean hasPassed(Instant now) {
    return !now.isBefore(until);
  }

  public Instant until() {
    return until;
  }
}
