package io.runnel.scaler.rules;

import io.runnel.schemas.JobFacts;
import io.runnel.schemas.JobState;
import io.runnel.schemas.Pod;
import io.runnel.schemas.PoolId;
import io.runnel.schemas.Reason;
import io.runnel.schemas.decision.Change.Considered;
import io.runnel.schemas.decision.Change.JobChange;
import io.runnel.schemas.state.FinishedJob;
import io.runnel.schemas.state.Job;
import io.runnel.schemas.state.Job.Evidence;
import io.runnel.schemas.state.Job.Standing;
import io.runnel.schemas.state.Runner;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The only ways in which a job changes. Each stores it, records why, and wakes its pools. */
final class Jobs {
  /** A job's story keeps its first moments and its latest, this many in all. */
  private static final int MAX_MOMENTS = 24;

  private Jobs() {}

  /** The job's standing from now on, with its age in the queue kept. */
  static Standing standing(
      Turn turn,
      Job job,
      JobState state,
      Reason reason,
      @Nullable PoolId pool,
      @Nullable String runner) {
    boolean awaited = job.state() == JobState.WAITING && turn.state.job(job.id()) != null;
    Instant queuedAt = awaited ? turn.now : job.standing().queuedAt();
    return new Standing(state, reason, pool, runner, queuedAt, turn.now);
  }

  static Job move(
      Turn turn, Job job, Standing standing, String message, List<Considered> considered) {
    Evidence evidence = job.evidence().askedAt(job.evidence().checkedAt(), 0);
    return record(turn, job.with(standing).with(evidence), standing.reason(), message, considered);
  }

  /** Adds to the job's story, and leaves it where it stands. */
  static void note(Turn turn, Job job, Reason reason, String message) {
    record(turn, job, reason, message, List.of());
  }

  /** However many of these follow, the story keeps its ending. */
  static void note(Turn turn, FinishedJob job, Reason reason, String message) {
    FinishedJob noted =
        new FinishedJob(
            job.id(),
            job.state(),
            job.reason(),
            job.runner(),
            job.deliveries(),
            withNow(turn, job.moments(), 2 * MAX_MOMENTS, MAX_MOMENTS),
            job.otherId());
    turn.state.put(noted);
    turn.record(
        new JobChange(
            reason,
            message,
            job.id(),
            job.state(),
            null,
            null,
            null,
            null,
            turn.heardOf(job.id()),
            List.of(),
            noted));
  }

  static void expire(Turn turn, Job job, Reason reason, String message) {
    end(turn, job, reason, message);
    Runners.release(turn, job);
  }

  /** The caller releases the runner. */
  static void end(Turn turn, Job job, Reason reason, String message) {
    List<Instant> moments = withNow(turn, job.evidence().moments());
    FinishedJob finished =
        reason == Reason.COMPLETED
            ? new FinishedJob(
                job.id(), JobState.COMPLETED, reason, null, List.of(), moments, job.formerId())
            : new FinishedJob(
                job.id(),
                JobState.EXPIRED,
                reason,
                job.runner(),
                job.evidence().deliveries(),
                moments,
                job.formerId());
    wake(turn, turn.state.job(job.id()));
    turn.state.put(finished);
    PoolId ranIn = job.state() == JobState.RUNNING ? job.pool() : null;
    turn.record(
        new JobChange(
            reason,
            message,
            job.id(),
            finished.state(),
            ranIn,
            job.runner(),
            podOf(turn, job),
            job.facts(),
            turn.heardOf(job.id()),
            List.of(),
            finished));
  }

  private static Job record(
      Turn turn, Job changed, Reason reason, String message, List<Considered> considered) {
    Job before = turn.state.job(changed.id());
    Job job =
        changed.with(changed.evidence().withMoments(withNow(turn, changed.evidence().moments())));
    turn.state.put(job);
    wake(turn, before);
    wake(turn, job);
    JobFacts facts = before == null || !before.facts().equals(job.facts()) ? job.facts() : null;
    turn.record(
        new JobChange(
            reason,
            message,
            job.id(),
            job.state(),
            job.pool(),
            job.runner(),
            podOf(turn, job),
            facts,
            turn.heardOf(job.id()),
            considered,
            null));
    return job;
  }

  /** Touches the pools whose size counts this job, and those that could take it. */
  private static void wake(Turn turn, @Nullable Job job) {
    if (job == null) {
      return;
    }
    turn.touch(job.pool());
    boolean overdue = job.standing().reason() == Reason.OVERDUE;
    if (overdue || job.state() == JobState.BACKLOG) {
      for (PoolLoad pool : turn.state.lanes().matching(job)) {
        if (overdue || pool.pool().cap() != null || Availability.hasRoom(turn, pool, job)) {
          turn.touch(pool.id());
        }
      }
    }
  }

  private static @Nullable Pod podOf(Turn turn, Job job) {
    Runner runner = Runners.of(turn, job);
    return runner == null ? null : runner.report().pod();
  }

  static List<Instant> withNow(Turn turn, List<Instant> moments) {
    return withNow(turn, moments, MAX_MOMENTS, MAX_MOMENTS / 2);
  }

  private static List<Instant> withNow(Turn turn, List<Instant> moments, int most, int firstKept) {
    if (!moments.isEmpty() && moments.get(moments.size() - 1).equals(turn.now)) {
      return moments;
    }
    List<Instant> more = new ArrayList<>(moments);
    more.add(turn.now);
    while (more.size() > most) {
      more.remove(firstKept);
    }
    return List.copyOf(more);
  }
}
