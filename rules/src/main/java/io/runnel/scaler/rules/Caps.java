package io.runnel.scaler.rules;

import io.runnel.schemas.Reason;
import io.runnel.schemas.RunnerPhase;
import io.runnel.schemas.Trouble;
import io.runnel.schemas.state.Pool.Cap;
import java.time.Duration;
import java.time.Instant;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Limits a troubled pool to the jobs that it can really run. Moving its jobs away also removes the
 * pods that showed the trouble, so the cap outlives it, and is lifted step by step.
 */
final class Caps {
  /** Each return of the trouble doubles the pause between steps, this many times at most. */
  private static final int MAX_DOUBLINGS = 4;

  private Caps() {}

  static void review(Turn turn, PoolLoad pool) {
    Cap before = pool.pool().cap();
    Trouble trouble = troubleOf(turn, pool);
    Cap after =
        trouble != null
            ? impose(pool, trouble, before)
            : before == null ? null : relax(turn, pool, before);
    if (!Objects.equals(before, after)) {
      turn.state.put(pool.pool().withCap(after));
    }
  }

  static @Nullable Instant deadline(Turn turn, PoolLoad pool) {
    Cap cap = pool.pool().cap();
    Instant stuckAt = stuckAt(turn, pool);
    if (stuckAt != null) {
      return turn.hasCome(stuckAt) ? null : stuckAt;
    }
    return cap == null ? null : cap.raiseAt();
  }

  /** Continues a sentence that starts with the pool's id. */
  static String describe(Cap cap) {
    String limit = cap.jobs() == 0 ? "takes no jobs" : "takes at most " + cap.jobs();
    String cause = cap.cause().message().replaceFirst("\\.$", "");
    return limit + (cap.raiseAt() == null ? " (" : " while it recovers (") + cause + ")";
  }

  private static @Nullable Trouble troubleOf(Turn turn, PoolLoad pool) {
    Trouble reported = pool.pool().report().trouble();
    if (reported != null || !turn.hasCome(stuckAt(turn, pool))) {
      return reported;
    }
    String detail = pool.unschedulable.first().report().detail();
    return new Trouble(
        Reason.UNSCHEDULABLE,
        "Its pods cannot be scheduled" + (detail == null ? "." : ": " + detail));
  }

  private static @Nullable Instant stuckAt(Turn turn, PoolLoad pool) {
    return pool.unschedulable.isEmpty()
        ? null
        : pool.unschedulable.first().since().plus(turn.state.timing().unschedulableTimeout());
  }

  private static Cap impose(PoolLoad pool, Trouble trouble, @Nullable Cap before) {
    int starting =
        trouble.reason() == Reason.PODS_NOT_STARTING ? 0 : pool.pods(RunnerPhase.STARTING);
    int admitted = starting + pool.pods(RunnerPhase.READY);
    int strikes = before == null ? 0 : before.strikes() + (before.raiseAt() == null ? 0 : 1);
    return new Cap(isShortage(trouble) ? admitted : 0, trouble, strikes, null);
  }

  private static @Nullable Cap relax(Turn turn, PoolLoad pool, Cap cap) {
    if (!mayFlap(cap.cause())) {
      return null;
    }
    int jobs = Math.max(cap.jobs(), pool.pods(RunnerPhase.READY));
    Duration pause =
        turn.state
            .timing()
            .unschedulableTimeout()
            .dividedBy(3)
            .multipliedBy(1L << Math.min(cap.strikes(), MAX_DOUBLINGS));
    Instant nextRaise = turn.now.plusMillis(Math.max(1000, pause.toMillis()));
    if (cap.raiseAt() == null) {
      return new Cap(jobs, cap.cause(), cap.strikes(), nextRaise);
    } else if (!turn.hasCome(cap.raiseAt()) || !pool.unschedulable.isEmpty()) {
      return new Cap(jobs, cap.cause(), cap.strikes(), cap.raiseAt());
    } else if (jobs >= Availability.limits(turn, pool).maxRunners()) {
      return null;
    }
    return new Cap(jobs + Math.max(1, jobs / 2), cap.cause(), cap.strikes(), nextRaise);
  }

  /** False for a manifest or a permission, which stays mended. */
  static boolean mayFlap(Trouble trouble) {
    return isShortage(trouble) || trouble.reason() == Reason.RUNNERS_FAILING;
  }

  private static boolean isShortage(Trouble trouble) {
    return trouble.reason() == Reason.UNSCHEDULABLE
        || trouble.reason() == Reason.QUOTA_EXCEEDED
        || trouble.reason() == Reason.PODS_NOT_STARTING;
  }
}
