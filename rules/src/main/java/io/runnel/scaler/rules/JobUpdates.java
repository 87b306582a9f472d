package io.runnel.scaler.rules;

import io.runnel.schemas.JobState;
import io.runnel.schemas.Reason;
import io.runnel.schemas.event.JobUpdate;
import io.runnel.schemas.event.JobUpdate.Source;
import io.runnel.schemas.event.JobUpdate.Status;
import io.runnel.schemas.state.FinishedJob;
import io.runnel.schemas.state.Job;
import io.runnel.schemas.state.Job.Evidence;
import io.runnel.schemas.state.Job.Standing;
import io.runnel.schemas.state.Runner;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** What GitHub's word does to a job. It may come twice, late, or in any order. */
final class JobUpdates {
  private static final int DELIVERIES_KEPT = 8;

  private JobUpdates() {}

  static void apply(Turn turn, JobUpdate update) {
    if (isDelivery(update)) {
      turn.state.put(turn.state.fleet().withLastDeliveryAt(turn.now));
    }
    if (!Overflow.defers(turn, update)) {
      SameJobs.join(turn, update);
      turn.hear(update);
      decide(turn, update);
    }
  }

  static void decide(Turn turn, JobUpdate update) {
    Job known = turn.state.job(update.jobId());
    FinishedJob finished = known == null ? turn.state.finished(update.jobId(), turn.now) : null;
    if (finished != null && finished.deferred() == null && !overturns(turn, update, finished)) {
      if (isDelivery(update)) {
        Reason reason = update.status() == Status.COMPLETED ? Reason.REPEAT : Reason.LATE_EVENT;
        Jobs.note(turn, finished, reason, "Nothing changes: the job has already ended.");
      }
      return;
    }
    if (finished != null
        && finished.runner() != null
        && finished.runner().equals(update.runner())) {
      Losses.forget(turn, finished.runner());
    }
    Job job = known == null ? unplaced(turn, update, finished) : withEnterprise(known, update);
    switch (update.status()) {
      case QUEUED, WAITING -> beforeStart(turn, job, update);
      case IN_PROGRESS -> start(turn, job, update);
      case COMPLETED -> complete(turn, job, update, finished != null && finished.runner() != null);
      case RUN_ENDED ->
          Jobs.expire(
              turn,
              job,
              Reason.RUN_ENDED,
              "GitHub still lists the job as unfinished, but its run has completed.");
    }
  }

  private static void beforeStart(Turn turn, Job job, JobUpdate update) {
    if (job.state() == JobState.RUNNING) {
      ignore(turn, job, update, Reason.LATE_EVENT, "the job is already running");
    } else if (turn.state.job(job.id()) == null
        && !isDelivery(update)
        && JobTimers.isBeyondHope(turn, job)) {
      Jobs.expire(
          turn,
          job,
          Reason.GITHUB_TIME_LIMIT,
          "GitHub lists the job as unfinished, but it is older than any job can be before it starts.");
    } else if (isRepeat(update, job.evidence().deliveries())) {
      ignore(turn, job, update, Reason.REPEAT, "this delivery has been seen before");
    } else if (update.status() == Status.QUEUED) {
      queue(turn, remember(job, update), update);
    } else {
      await(turn, remember(job, update), update);
    }
  }

  private static void queue(Turn turn, Job job, JobUpdate update) {
    if (job.state() == JobState.WAITING) {
      Placement.place(turn, job, null);
    } else if (job.evidence().doubtedAt() != null) {
      // GitHub's 24 hours begin with the approval.
      Standing was = job.standing();
      Standing approved =
          new Standing(was.state(), was.reason(), was.pool(), null, turn.now, was.since());
      Jobs.move(
          turn,
          job.with(job.evidence().withDoubtedAt(null).askedAt(turn.now, 0)),
          approved,
          "GitHub calls the job queued again, so it is no longer in doubt.",
          List.of());
    } else {
      ignore(turn, job, update, Reason.REPEAT, "the job is already queued");
    }
  }

  /**
   * Waiting and queued have no fixed order, so a queued job needs more than one word against it.
   */
  private static void await(Turn turn, Job job, JobUpdate update) {
    Evidence evidence = job.evidence();
    if (turn.state.job(job.id()) == null) {
      holdNothing(turn, job, "The job waits for approval, and holds no runner until it is queued.");
    } else if (job.state() == JobState.WAITING) {
      ignore(turn, job, update, Reason.REPEAT, "the job is already waiting");
    } else if (!isDelivery(update) && evidence.checks() > 0) {
      holdNothing(
          turn,
          job,
          "GitHub's API confirms that the job waits for approval, so it gives up its place.");
    } else if (evidence.timesQueued() > 1 || evidence.doubtedAt() != null) {
      ignore(turn, job, update, Reason.LATE_EVENT, "the job stays queued");
    } else {
      Jobs.note(
          turn,
          job.with(evidence.withDoubtedAt(turn.now).askedAt(turn.now, 0)),
          Reason.APPROVAL_IN_DOUBT,
          "GitHub calls the job waiting, but it may have been approved since. It keeps its place until that is known.");
    }
  }

  static void holdNothing(Turn turn, Job job, String message) {
    Standing waiting =
        Jobs.standing(turn, job, JobState.WAITING, Reason.AWAITING_APPROVAL, null, null);
    Jobs.move(turn, job.with(job.evidence().withDoubtedAt(null)), waiting, message, List.of());
  }

  private static void start(Turn turn, Job job, JobUpdate update) {
    if (job.state() == JobState.RUNNING) {
      if (update.runner() == null || update.runner().equals(job.runner())) {
        ignore(turn, job, update, Reason.REPEAT, "the job is already running");
        return;
      } else if (job.runner() != null
          && Runners.isBefore(update.startedAt(), job.evidence().startedAt())) {
        ignore(turn, job, update, Reason.LATE_EVENT, "the job has since started on another runner");
        return;
      }
    }
    Runners.assign(
        turn, job.with(job.evidence().withStartedAt(update.startedAt())), update.runner());
  }

  private static void complete(Turn turn, Job job, JobUpdate update, boolean runnerWasReleased) {
    String runner = update.runner();
    // The start may have been lost, or be late. The completion says where the job ran.
    Job ran =
        runner == null || runner.equals(job.runner())
            ? job
            : job.with(Runners.runningOn(turn, job, runner));
    String conclusion = update.conclusion() == null ? "" : " (" + update.conclusion() + ")";
    Jobs.end(
        turn,
        ran,
        Reason.COMPLETED,
        "Completed"
            + conclusion
            + (ran.runner() == null ? " without a runner." : " on " + ran.runner() + "."));
    if (update.source() != Source.SCALE_SET) {
      SameJobs.leaveTrace(turn, ran);
    }
    Runner last = Runners.of(turn, ran);
    if (last != null && "failure".equals(update.conclusion())) {
      Reruns.consider(turn, ran, last.report());
    }
    if (!runnerWasReleased) {
      Runners.release(turn, ran);
    }
    Runner left = Runners.of(turn, ran);
    if (left != null && !"success".equals(update.conclusion())) {
      Losses.remember(turn, left, ran);
    }
    if (!Objects.equals(ran.runner(), job.runner())) {
      Runners.review(turn, job);
    }
  }

  /** An ending that Runnel inferred gives way to news, but not to what it had already heard. */
  private static boolean overturns(Turn turn, JobUpdate update, FinishedJob finished) {
    return finished.state() == JobState.EXPIRED
        && switch (update.status()) {
          case COMPLETED -> true;
          case IN_PROGRESS ->
              finished.runner() == null
                  || (update.runner() != null && !update.runner().equals(finished.runner()))
                  || (!isDelivery(update)
                      && finished.reason() == Reason.RUNNER_LOST
                      && !Losses.wasSeenToGo(turn, finished.runner()));
          case QUEUED, WAITING ->
              finished.runner() == null
                  && !isRepeat(update, finished.deliveries())
                  && (isDelivery(update)
                      || (finished.reason() != Reason.RUN_ENDED
                          && finished.reason() != Reason.GITHUB_TIME_LIMIT));
          case RUN_ENDED -> false;
        };
  }

  /** A job that holds nothing yet. Each rule above gives it its first real standing. */
  static Job unplaced(Turn turn, JobUpdate update, @Nullable FinishedJob overturned) {
    return new Job(
        update.jobId(),
        update.facts().interned(),
        new Standing(
            JobState.WAITING,
            Reason.AWAITING_APPROVAL,
            null,
            null,
            Overflow.queuedAt(turn, update, overturned),
            turn.now),
        new Evidence(
            overturned == null ? List.of() : overturned.deliveries(),
            0,
            null,
            null,
            turn.now,
            0,
            overturned == null ? List.of() : overturned.moments()),
        null,
        overturned == null ? 0 : overturned.otherId());
  }

  /** A job first found through the REST API learns its enterprise from a delivery. */
  private static Job withEnterprise(Job job, JobUpdate update) {
    return job.facts().enterprise() == null && update.facts().enterprise() != null
        ? job.withFacts(update.facts())
        : job;
  }

  /** Polls repeat themselves all day, so only a delivery earns a line in the job's story. */
  private static void ignore(Turn turn, Job job, JobUpdate update, Reason reason, String why) {
    if (isDelivery(update)) {
      Jobs.note(turn, job, reason, "Nothing changes: " + why + ".");
    }
  }

  private static Job remember(Job job, JobUpdate update) {
    if (!isDelivery(update)) {
      return job;
    }
    List<Integer> deliveries = new ArrayList<>(job.evidence().deliveries());
    deliveries.add(fingerprint(update));
    List<Integer> recent =
        List.copyOf(
            deliveries.subList(
                Math.max(0, deliveries.size() - DELIVERIES_KEPT), deliveries.size()));
    return job.with(
        job.evidence()
            .withDeliveries(
                recent, job.evidence().timesQueued() + (update.status() == Status.QUEUED ? 1 : 0)));
  }

  private static boolean isRepeat(JobUpdate update, List<Integer> deliveries) {
    return update.delivery() != null && deliveries.contains(fingerprint(update));
  }

  private static int fingerprint(JobUpdate update) {
    return (update.status().name() + update.delivery()).hashCode();
  }

  private static boolean isDelivery(JobUpdate update) {
    return update.source() == Source.WEBHOOK || update.source() == Source.PULL;
  }
}
