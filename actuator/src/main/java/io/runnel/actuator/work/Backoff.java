package io.runnel.actuator.work;

import io.runnel.schemas.Retry;
import io.runnel.schemas.Trouble;
import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** A pool's retry, which says when its failures have become a trouble. A restart keeps that. */
public final class Backoff extends Retry {
  private static final Duration FIRST = Duration.ofMillis(500);
  private static final int PATIENCE = 3;

  private @Nullable Trouble trouble;

  public Backoff(Duration longest) {
    super(FIRST, longest);
  }

  /** A failure that will not pass by itself. */
  public void fail(Trouble cause, Instant now) {
    stumble(now);
    trouble = cause;
  }

  /** A failure that becomes a trouble only if it keeps coming. */
  public void stumble(Trouble cause, Instant now) {
    stumble(now);
    if (failures() >= PATIENCE) {
      trouble = cause;
    }
  }

  /** Tries that were under way together fail together, and count as one. */
  public void stumble(Instant now) {
    if (hasPassed(now)) {
      failAt(now);
    }
  }

  public void reset() {
    restart();
    trouble = null;
  }

  public @Nullable Trouble trouble() {
    return trouble;
  }
}
