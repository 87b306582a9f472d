package io.runnel.actuator.target;

import static java.time.Duration.ofMinutes;

import io.runnel.schemas.Internal;
import io.runnel.schemas.Timing;
import io.runnel.schemas.command.Command;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Spares ready runners while a queued job may have taken one of them unheard: GitHub's "busy" lags,
 * and so does its webhook. It does no I/O and reads no clock.
 */
@Internal
public final class Grace {
  private static final Duration LAG = ofMinutes(1);

  /** Jobs that keep coming must not keep a pool from ever shrinking. */
  private static final int MOST_LAGS = 5;

  private final Duration lag;
  private @Nullable Instant since;

  /** A job that has become overdue was not taken. */
  public Grace(Timing timing) {
    this.lag = Collections.min(List.of(LAG, timing.overdueAfter()));
  }

  /** To be asked in every pass, with whether any runner is to go. */
  public boolean spares(boolean removing, Command.@Nullable Scale order, Instant now) {
    if (!removing || order == null || order.reserved() == 0) {
      since = null;
      return false;
    }
    if (since == null) {
      since = now;
    }
    return now.isBefore(Collections.max(List.of(since, order.wantedAt())).plus(lag))
        && now.isBefore(since.plus(lag.multipliedBy(MOST_LAGS)));
  }
}
