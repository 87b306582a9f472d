package io.runnel.actuator.template;

import static java.time.Duration.ofMinutes;

import io.runnel.actuator.work.Backoff;
import java.time.Duration;
import java.time.Instant;

/**
 * Spaces out the replacement of idle runners while a pool keeps being edited, since each round
 * costs registrations that all pools share. It does no I/O and reads no clock.
 */
final class Renewal {
  private static final Duration LONGEST_PAUSE = ofMinutes(5);

  private final Backoff rounds = new Backoff(LONGEST_PAUSE);
  private String version = "";

  /** From when runners may be replaced by this version of the pool. */
  Instant dueFor(String wanted, Instant now) {
    if (!wanted.equals(version) && rounds.hasPassed(now)) {
      if (now.isAfter(rounds.until().plus(LONGEST_PAUSE))) {
        rounds.reset();
      }
      rounds.stumble(now);
      version = wanted;
    }
    return wanted.equals(version) ? now : rounds.until();
  }
}
