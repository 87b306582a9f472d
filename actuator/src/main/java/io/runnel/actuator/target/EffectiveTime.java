package io.runnel.actuator.target;

import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;

import io.runnel.actuator.cluster.RunnerPod;
import io.runnel.schemas.command.Command;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * ARC replaces a finished runner only if effectiveTime is not older than its newest runner; else it
 * waits ten minutes. Too fresh a time costs a short-lived spare, and too old a one strands a job.
 */
final class EffectiveTime {
  /** Absorbs skew between this clock and ARC's. */
  private static final Duration LEAD = ofSeconds(2);

  private static final Duration REPEAT = ofSeconds(10);

  /** While no pod is newer than the stamp, only a runner that has no pod yet can be. */
  private static final Duration REPEAT_UNSEEN = ofMinutes(1);

  /** The time to write, and when a fresher one will be wanted. */
  record Stamp(@Nullable Instant time, @Nullable Instant again) {}

  private @Nullable Instant honoured;
  private Instant newestPod = Instant.EPOCH;

  /** The present time, unless a runner is needed. */
  Stamp next(Situation situation, @Nullable Instant present, boolean rises) {
    if (!situation.pool().spec().runners().oneJob()) {
      return new Stamp(present, null);
    }
    Instant now = situation.now();
    Instant fresh = now.plus(LEAD).truncatedTo(ChronoUnit.SECONDS);
    Instant stamped = Objects.requireNonNullElse(present, Instant.EPOCH);
    for (RunnerPod pod : situation.pods()) {
      newestPod = pod.since().isAfter(newestPod) ? pod.since() : newestPod;
    }
    Instant due = null;
    if (rises || isNewlyWanted(situation.standing().order(), stamped)) {
      due = stamped.minus(LEAD).plusSeconds(1);
    } else if (isStillWanted(situation)) {
      Instant writtenAt = stamped.minus(LEAD);
      due = writtenAt.plus(newestPod.isBefore(writtenAt) ? REPEAT_UNSEEN : REPEAT);
    }
    return due != null && !due.isAfter(now) ? new Stamp(fresh, null) : new Stamp(present, due);
  }

  /** A write within the second of the last stamp carries that one again, and is as good. */
  void written(Situation situation) {
    Command.Scale order = situation.standing().order();
    if (order != null) {
      honoured = order.wantedAt();
    }
  }

  private boolean isNewlyWanted(Command.@Nullable Scale order, Instant stamped) {
    if (order == null || order.desired() == 0) {
      return false;
    }
    return honoured == null
        ? order.wantedAt().isAfter(stamped)
        : !order.wantedAt().equals(honoured);
  }

  private static boolean isStillWanted(Situation situation) {
    Command.Scale order = situation.standing().order();
    int live = situation.live().size();
    return order == null
        ? live < situation.floor()
        : order.reserved() > 0 || live + situation.standing().unanswered() < order.desired();
  }
}
