package io.runnel.scaler.rules;

import static java.time.Duration.ofMinutes;
import static java.util.Objects.requireNonNull;

import io.runnel.schemas.JobState;
import io.runnel.schemas.PoolId;
import io.runnel.schemas.Reason;
import io.runnel.schemas.RunnerPhase;
import io.runnel.schemas.event.ClusterReport.RunnerReport;
import io.runnel.schemas.state.FinishedJob;
import io.runnel.schemas.state.Job;
import io.runnel.schemas.state.Runner;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** What the end of a pod means for its job, and what takes that back. */
final class Losses {
  /** The detail of a runner whose end was inferred from a snapshot, and not seen. */
  static final String UNREPORTED = "it went while the actuator was away";

  private static final Pattern BY_THE_CLUSTER =
      Pattern.compile("(?i)evict|preempt|shutdown|nodelost");

  /** A pod's status trails GitHub's word by seconds. Later news is not about that job. */
  private static final Duration NEWS_TRAILS = ofMinutes(5);

  private Losses() {}

  /** The runner's record stays, so that the same pod can take this back. */
  static void lose(Turn turn, Job job, Runner gone) {
    String detail = gone.report().detail() == null ? "" : " (" + gone.report().detail() + ")";
    Jobs.end(
        turn,
        job,
        Reason.RUNNER_LOST,
        "The runner was lost: the pod of "
            + gone.name()
            + " is gone"
            + detail
            + ", and GitHub has not said that the job completed.");
    remember(turn, gone, job);
    Reruns.consider(turn, job, gone.report());
    SameJobs.leaveTrace(turn, job);
    if (UNREPORTED.equals(gone.report().detail()) && turn.state.fleet().settings().credentials()) {
      turn.askAbout(job);
    }
  }

  static void remember(Turn turn, Runner runner, Job ended) {
    if (turn.state.mayUseFormat(2)) {
      turn.state.put(
          new Runner(runner.report(), runner.session(), runner.since(), runner.work(), ended));
    }
  }

  /** The pod that was taken for gone is there, and its job with it unless GitHub has ended that. */
  static void revive(Turn turn, Runner gone) {
    Job job = gone.ended();
    FinishedJob finished = finishedOf(turn, job);
    if (job != null && finished != null && finished.reason() == Reason.RUNNER_LOST) {
      Jobs.move(
          turn,
          job.with(job.evidence().withMoments(finished.moments())),
          Jobs.standing(turn, job, JobState.RUNNING, Reason.RUNNER_FOUND, gone.pool(), gone.name()),
          "The pod of " + gone.name() + " is still there, so the job is running after all.",
          List.of());
      Runners.review(turn, job);
    }
  }

  /**
   * GitHub calls a job running for minutes after its pod has died, so a seen end beats its word.
   */
  static boolean wasSeenToGo(Turn turn, String name) {
    return goneUnder(turn, name).stream()
        .anyMatch(gone -> !UNREPORTED.equals(gone.report().detail()));
  }

  /** The job that was given up when this runner's pod went. */
  static @Nullable Job lostOn(Turn turn, @Nullable String name) {
    return name == null
        ? null
        : goneUnder(turn, name).stream()
            .map(Runner::ended)
            .filter(Objects::nonNull)
            .findFirst()
            .orElse(null);
  }

  /** Once GitHub has spoken of the job, a pod that went is no longer evidence about it. */
  static void forget(Turn turn, String name) {
    goneUnder(turn, name).forEach(turn.state::remove);
  }

  /** Names an eviction in the story of its job, whichever of the two was heard of first. */
  static void noteDisruption(Turn turn, Runner known, RunnerReport report, List<Job> running) {
    String detail = report.detail();
    if (!isDisruption(report) || Objects.equals(detail, known.report().detail())) {
      return;
    }
    String message = "The cluster took the pod of " + report.name() + " away (" + detail + ").";
    FinishedJob finished = finishedOf(turn, known.ended());
    if (finished != null && !turn.hasCome(finished.lastHeardAt().plus(NEWS_TRAILS))) {
      Jobs.note(turn, finished, Reason.RUNNER_DISRUPTED, message);
      Reruns.consider(turn, requireNonNull(known.ended()), report);
    } else if (report.phase() == RunnerPhase.TERMINATING) {
      for (Job job : running) {
        Jobs.note(turn, job, Reason.RUNNER_DISRUPTED, message);
        Reruns.consider(turn, job, report);
      }
    }
  }

  static boolean isDisruption(RunnerReport report) {
    String detail = report.detail();
    return (report.phase() == RunnerPhase.TERMINATING || report.phase() == RunnerPhase.GONE)
        && detail != null
        && BY_THE_CLUSTER.matcher(detail).find();
  }

  private static @Nullable FinishedJob finishedOf(Turn turn, @Nullable Job job) {
    return job == null || turn.state.job(job.id()) != null
        ? null
        : turn.state.finished(job.id(), turn.now);
  }

  private static List<Runner> goneUnder(Turn turn, String name) {
    List<Runner> gone = new ArrayList<>();
    for (PoolId id : turn.state.names().reportedIn(name)) {
      PoolLoad pool = turn.state.pool(id);
      Runner runner = pool == null ? null : pool.runner(name);
      if (runner != null && runner.phase() == RunnerPhase.GONE) {
        gone.add(runner);
      }
    }
    return gone;
  }
}
