package io.runnel.scaler.rules;

import static java.time.Duration.ofDays;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofSeconds;

import io.runnel.schemas.Durations;
import io.runnel.schemas.JobState;
import io.runnel.schemas.Reason;
import io.runnel.schemas.RunnerPhase;
import io.runnel.schemas.event.Settings;
import io.runnel.schemas.state.Job;
import io.runnel.schemas.state.Job.Evidence;
import io.runnel.schemas.state.Job.Standing;
import io.runnel.schemas.state.Runner;
import java.time.Duration;
import java.time.Instant;
import java.util.NavigableSet;
import org.jspecify.annotations.Nullable;

/** What time does to a job: help when it is overdue, questions when it is doubtful, and an end. */
final class JobTimers {
  private static final Duration QUEUE_LIMIT = ofHours(24);
  private static final Duration RUN_LIMIT = ofDays(5);
  private static final Duration APPROVAL_LIMIT = ofDays(35);

  /** GitHub hands a queued job to an idle runner within seconds. */
  private static final Duration IDLE_PROOF = ofSeconds(60);

  /** While its pod lives, a running job is not asked about for this many check intervals. */
  private static final int TRUSTED_INTERVALS = 7;

  private JobTimers() {}

  static @Nullable Instant deadline(Job job, Settings settings) {
    return Deadlines.earlier(
        Deadlines.earlier(limit(job), Assignments.deadline(job, settings.timing())),
        Deadlines.earlier(overdueAt(job, settings), checkAt(job, settings)));
  }

  static boolean isBeyondHope(Turn turn, Job job) {
    return turn.hasCome(job.facts().createdAt().plus(APPROVAL_LIMIT).plus(QUEUE_LIMIT));
  }

  static void fire(Turn turn, Job job) {
    Settings settings = turn.state.fleet().settings();
    if (turn.hasCome(limit(job))) {
      reachLimit(turn, job);
      return;
    }
    if (turn.hasCome(Assignments.deadline(job, settings.timing()))) {
      Assignments.fire(turn, job);
      return;
    }
    Job checked = turn.hasCome(checkAt(job, settings)) ? check(turn, job) : job;
    if (turn.hasCome(overdueAt(job, settings))) {
      Standing was = job.standing();
      Jobs.note(
          turn,
          checked.with(
              new Standing(
                  was.state(), Reason.OVERDUE, was.pool(), null, was.queuedAt(), was.since())),
          Reason.OVERDUE,
          "No runner has taken the job for "
              + Durations.format(settings.timing().overdueAfter())
              + ", so each pool that matches it starts one more.");
    }
  }

  /** Frees the reservations that a ready runner has stood idle for too long. */
  static void releaseUnclaimed(Turn turn, PoolLoad pool) {
    while (turn.hasCome(doubtEndsAt(pool)) && turn.spend()) {
      JobUpdates.holdNothing(
          turn,
          pool.doubted.first(),
          "A ready runner stood idle for "
              + Durations.format(IDLE_PROOF)
              + ", so the job is waiting for approval, and gives up its place.");
    }
    while (turn.hasCome(timesOutAt(turn, pool)) && turn.spend()) {
      Jobs.expire(
          turn,
          pool.reserved.first(),
          Reason.RESERVATION_TIMED_OUT,
          "A ready runner stood idle for the pool's reservationTimeout, and GitHub cannot be asked about the job.");
    }
  }

  static @Nullable Instant nextUnclaimed(Turn turn, PoolLoad pool) {
    return Deadlines.earlier(doubtEndsAt(pool), timesOutAt(turn, pool));
  }

  private static @Nullable Instant doubtEndsAt(PoolLoad pool) {
    return unclaimedAt(pool, pool.doubted, IDLE_PROOF);
  }

  private static @Nullable Instant timesOutAt(Turn turn, PoolLoad pool) {
    Duration timeout = pool.spec().reservationTimeout();
    return timeout == null || turn.state.fleet().settings().credentials()
        ? null
        : unclaimedAt(pool, pool.reserved, timeout);
  }

  /** Any idle runner would take any job of its pool, so the longest idle speaks for them all. */
  private static @Nullable Instant unclaimedAt(
      PoolLoad pool, NavigableSet<Job> jobs, Duration patience) {
    if (jobs.isEmpty() || pool.idle.isEmpty()) {
      return null;
    }
    return Deadlines.later(jobs.first().standing().since(), pool.idle.first().since())
        .plus(patience);
  }

  private static Instant limit(Job job) {
    Standing standing = job.standing();
    return switch (job.state()) {
      case RUNNING -> standing.since().plus(RUN_LIMIT);
      case WAITING -> standing.since().plus(APPROVAL_LIMIT);
      // An approval that was not heard of may lie between its creation and the first news of it.
      default ->
          Deadlines.later(standing.queuedAt(), job.evidence().moments().get(0)).plus(QUEUE_LIMIT);
    };
  }

  private static void reachLimit(Turn turn, Job job) {
    if (job.state().isQueued() && job.evidence().doubtedAt() != null) {
      JobUpdates.holdNothing(
          turn, job, "The job has not started in a day, so it is waiting for approval.");
      return;
    }
    String limit =
        switch (job.state()) {
          case RUNNING -> "run for 5 days";
          case WAITING -> "wait for approval for 35 days";
          default -> "stay queued for 24 hours";
        };
    Jobs.expire(
        turn,
        job,
        Reason.GITHUB_TIME_LIMIT,
        "GitHub lets a job " + limit + ", and nothing has been heard of its end.");
  }

  private static @Nullable Instant overdueAt(Job job, Settings settings) {
    return job.state() == JobState.RESERVED
            && job.standing().reason() != Reason.OVERDUE
            && !Assignments.isNameless(job)
        ? job.standing().since().plus(settings.timing().overdueAfter())
        : null;
  }

  /** Null for a job on which no pool's size depends, such as one for GitHub's own runners. */
  private static @Nullable Instant checkAt(Job job, Settings settings) {
    JobState state = job.state();
    if (!settings.credentials()
        || (job.assignment() != null && job.assignment().validity() != Job.Validity.LAPSED)
        || Job.isProvisional(job.id())
        || state == JobState.UNMATCHED
        || (state == JobState.RUNNING && job.pool() == null)) {
      return null;
    }
    Evidence evidence = job.evidence();
    Instant from = Deadlines.later(evidence.checkedAt(), job.standing().since());
    if (state.isQueued() && evidence.doubtedAt() != null && evidence.checks() == 0) {
      return from;
    }
    // The backlog holds no runner, so it can wait four times as long.
    int doublings = Math.min(evidence.checks(), 3) + (state == JobState.BACKLOG ? 2 : 0);
    long interval = settings.timing().jobCheckInterval().toMillis();
    // Rounded up to a grid, so that the jobs of one run fall due together and share a call.
    long grid = Math.max(1, interval / 4);
    return Instant.ofEpochMilli(
        (from.toEpochMilli() + (interval << doublings) + grid - 1) / grid * grid);
  }

  private static Job check(Turn turn, Job job) {
    Instant trustedUntil =
        job.standing()
            .since()
            .plus(turn.state.timing().jobCheckInterval().multipliedBy(TRUSTED_INTERVALS));
    Runner runner = Runners.of(turn, job);
    if (runner == null || runner.phase() != RunnerPhase.READY || turn.hasCome(trustedUntil)) {
      turn.askAbout(job);
    }
    Job checked = job.with(job.evidence().askedAt(turn.now, job.evidence().checks() + 1));
    turn.state.put(checked);
    return checked;
  }
}
