package io.runnel.scaler.rules;

import io.runnel.schemas.JobState;
import io.runnel.schemas.PoolId;
import io.runnel.schemas.Reason;
import io.runnel.schemas.decision.Change.JobChange;
import io.runnel.schemas.event.JobUpdate;
import io.runnel.schemas.event.JobUpdate.Status;
import io.runnel.schemas.state.FinishedJob;
import io.runnel.schemas.state.Job;
import io.runnel.schemas.state.OverflowLine;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a flood of jobs out of the heap. Near the fleet's limit, the first word of a job is put by
 * in the store of ended jobs, and decided when there is room, as if it had come late. Each pool has
 * a line of its own, so that one pool's flood starves no other.
 */
final class Overflow {
  private Overflow() {}

  /** Returns whether the update needs no other rule for now. */
  static boolean defers(Turn turn, JobUpdate update) {
    FleetState state = turn.state;
    if (!state.mayUseFormat(2)
        || (state.lines().isEmpty() && hasRoom(state, null))
        || state.job(update.jobId()) != null) {
      return false;
    }
    FinishedJob known = state.finished(update.jobId(), turn.now);
    boolean unstarted = update.status() == Status.QUEUED || update.status() == Status.WAITING;
    if (known != null) {
      if (known.deferred() == null) {
        return false;
      } else if (unstarted
          && (known.state() != JobState.WAITING || update.status() == Status.WAITING)) {
        return true;
      }
      count(state, -1);
    }
    if (!unstarted) {
      return false;
    }
    Job job = JobUpdates.unplaced(turn, update, known);
    PoolId pool = update.status() == Status.QUEUED ? quickestPool(state, job) : null;
    OverflowLine line = (OverflowLine) state.entry(OverflowLine.key(pool));
    if (line == null && hasRoom(state, pool)) {
      return false;
    }
    defer(turn, update, job, line == null ? new OverflowLine(pool, 0, 0) : line);
    return true;
  }

  /** Decides the jobs for which there is room now, in the order in which each line got them. */
  static void admit(Turn turn) {
    OverflowLine line;
    while ((line = nextWithRoom(turn.state)) != null && turn.spend()) {
      turn.woken.add(line.key());
      turn.workOn(line);
      FinishedJob place = turn.state.finished(idOf(line, line.first()), turn.now);
      FinishedJob job =
          place == null || turn.state.job(place.otherId()) != null
              ? null
              : turn.state.finished(place.otherId(), turn.now);
      if (job != null && job.deferred() != null) {
        // If a rule throws, this job is set aside, and none of those that this turn took before it.
        turn.woken.add(job.key());
        turn.workOn(job);
        count(turn.state, -1);
        SameJobs.join(turn, job.deferred());
        JobUpdates.decide(turn, job.deferred());
      }
      advance(turn.state, line);
      Placement.settle(turn);
    }
  }

  static void advance(FleetState state, OverflowLine line) {
    if (line.first() + 1 < line.next()) {
      state.put(new OverflowLine(line.pool(), line.first() + 1, line.next()));
    } else {
      state.remove(line);
    }
    if (state.lines().isEmpty()) {
      // Jobs that were forgotten in the overflow are still counted.
      state.put(state.fleet().withOverflow(0));
    }
  }

  /** Ends the job if it is in the overflow, so that its line passes over its place. */
  static void drop(Turn turn, long id) {
    FinishedJob job = turn.state.finished(id, turn.now);
    if (job != null && job.deferred() != null) {
      turn.state.put(
          new FinishedJob(id, JobState.EXPIRED, Reason.SET_ASIDE, null, List.of(), job.moments()));
      count(turn.state, -1);
    }
  }

  /** When the wait began of a job that is not in memory: at its approval, if that found it here. */
  static Instant queuedAt(Turn turn, JobUpdate update, @Nullable FinishedJob known) {
    if (known != null && known.deferred() != null && update.status() != Status.WAITING) {
      if (known.state() == JobState.WAITING) {
        return turn.now;
      } else if (known.moments().size() > 1) {
        // Only an approval defers a job a second time.
        return known.lastHeardAt();
      }
    }
    return JobWait.start(update.facts(), turn.now);
  }

  static @Nullable OverflowLine nextWithRoom(FleetState state) {
    for (OverflowLine line : state.lines()) {
      if (hasRoom(state, line.pool())) {
        return line;
      }
    }
    return null;
  }

  /** Among equals, the first by id. */
  private static @Nullable PoolId quickestPool(FleetState state, Job job) {
    return state.lanes().wouldMatch(job).stream()
        .map(PoolLoad::id)
        .min(
            Comparator.<PoolId>comparingLong(pool -> lengthOfLine(state, pool))
                .thenComparing(pool -> !hasRoom(state, pool)))
        .orElse(null);
  }

  private static long lengthOfLine(FleetState state, PoolId pool) {
    return state.entry(OverflowLine.key(pool)) instanceof OverflowLine line
        ? line.next() - line.first()
        : 0;
  }

  /** The last fifth of the limit is kept for pools that would soon run out of work. */
  private static boolean hasRoom(FleetState state, @Nullable PoolId id) {
    int limit = state.fleet().settings().jobLimit();
    if (state.jobs() < limit - limit / 5) {
      return true;
    }
    PoolLoad pool = state.pool(id);
    return state.jobs() < limit && pool != null && pool.backlog <= limit / 1_000;
  }

  private static void defer(Turn turn, JobUpdate update, Job job, OverflowLine line) {
    long id = job.id();
    JobState state =
        update.status() == Status.WAITING
            ? JobState.WAITING
            : line.pool() == null ? JobState.UNMATCHED : JobState.BACKLOG;
    List<Instant> moments = Jobs.withNow(turn, job.evidence().moments());
    turn.state.put(
        new FinishedJob(id, state, Reason.OVERFLOW, null, List.of(), moments, 0, update));
    turn.state.put(
        new FinishedJob(
            idOf(line, line.next()),
            JobState.COMPLETED,
            Reason.SAME_JOB,
            null,
            List.of(),
            List.of(turn.now),
            id));
    turn.state.put(new OverflowLine(line.pool(), line.first(), line.next() + 1));
    count(turn.state, 1);
    turn.hear(update);
    turn.record(
        new JobChange(
            Reason.OVERFLOW,
            "The fleet is near its limit of "
                + turn.state.fleet().settings().jobLimit()
                + " jobs, so the job waits in the overflow until there is room.",
            id,
            state,
            null,
            null,
            null,
            update.facts(),
            turn.heardOf(id),
            List.of(),
            null));
  }

  /** A place in a line is a provisional id that leads to its job. */
  private static long idOf(OverflowLine line, long place) {
    return SameJobs.idOf(line.key() + " " + place);
  }

  private static void count(FleetState state, int by) {
    state.put(state.fleet().withOverflow(Math.max(0, state.fleet().overflow() + by)));
  }
}
