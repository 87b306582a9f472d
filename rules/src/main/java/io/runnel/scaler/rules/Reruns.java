package io.runnel.scaler.rules;

import static java.time.Duration.ofDays;
import static java.time.Duration.ofSeconds;

import io.runnel.schemas.JobFacts;
import io.runnel.schemas.Reason;
import io.runnel.schemas.command.Request;
import io.runnel.schemas.event.ClusterReport.RunnerReport;
import io.runnel.schemas.event.RerunAnswer;
import io.runnel.schemas.state.FinishedJob;
import io.runnel.schemas.state.Job;
import io.runnel.schemas.state.Rerun;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.regex.Pattern;

/**
 * Wants a second run for a job whose runner the cluster took away, and asks until ingest answers.
 * Asking twice does no harm, since ingest goes by the run's attempt at GitHub.
 */
final class Reruns {
  /** The kubelet also calls it an eviction when a pod outgrows its own disk limit. */
  private static final Pattern OWN_LIMIT = Pattern.compile("(?i)exceed.* limit");

  /** A node takes its pods down together, and GitHub grants one request for each attempt. */
  private static final Duration GATHERING = ofSeconds(5);

  private static final int MOST_DOUBLINGS = 10;

  /** In job checks. A run may await approval for days, and each question costs a call. */
  private static final int LONGEST_PAUSE = 8;

  /** Within the time for which an ended job is remembered. */
  private static final Duration PATIENCE = ofDays(7);

  private static final Duration REMEMBERED = ofDays(1);

  private Reruns() {}

  /** Does nothing unless the report says that the cluster took this job's pod. */
  static void consider(Turn turn, Job job, RunnerReport report) {
    PoolLoad pool = turn.state.pool(report.pool());
    String detail = report.detail();
    JobFacts facts = job.facts();
    if (pool == null
        || pool.spec().rerunLimit() == 0
        || !turn.state.mayUseFormat(2)
        || !Losses.isDisruption(report)) {
      return;
    }
    Rerun known = (Rerun) turn.state.entry(Rerun.key(facts.repository(), facts.runId()));
    List<String> pods = new ArrayList<>(known == null ? List.of() : known.pods());
    List<Rerun.Loss> open = new ArrayList<>(known == null ? List.of() : known.open());
    if (pods.contains(report.pod().uid())) {
      return;
    }
    pods.add(report.pod().uid());
    if (detail != null && OWN_LIMIT.matcher(detail).find()) {
      decline(turn, job.id(), "Its pod went over a limit of its own.");
    } else if (!turn.state.fleet().settings().credentials()) {
      decline(turn, job.id(), "The fleet has no credentials with which to ask GitHub.");
    } else {
      open.add(
          new Rerun.Loss(
              job.id(), facts, pool.id(), report.name(), turn.now, pool.spec().rerunLimit()));
      note(
          turn,
          job.id(),
          Reason.RERUN_WANTED,
          "If the job fails for the loss of its runner, it is run again once its run has ended.");
    }
    Instant due = turn.now.plus(open.isEmpty() ? REMEMBERED : GATHERING);
    turn.state.put(new Rerun(facts.repository(), facts.runId(), open, pods, due, 0));
  }

  static void fire(Turn turn, Rerun rerun) {
    if (rerun.open().isEmpty()) {
      turn.state.remove(rerun);
    } else if (turn.hasCome(rerun.open().get(0).at().plus(PATIENCE))) {
      rerun
          .open()
          .forEach(loss -> decline(turn, loss.jobId(), "GitHub has not allowed it in 7 days."));
      turn.state.remove(rerun);
    } else {
      turn.ask(new Request.RunAgain(rerun.repository(), rerun.runId(), rerun.open()));
      Instant next =
          turn.now.plus(
              Collections.min(
                  List.of(
                      GATHERING.multipliedBy(1L << Math.min(rerun.asks(), MOST_DOUBLINGS)),
                      turn.state.timing().jobCheckInterval().multipliedBy(LONGEST_PAUSE))));
      turn.state.put(rerun.dueAt(next, rerun.asks() + 1));
    }
  }

  static void hear(Turn turn, RerunAnswer answer) {
    if (!(turn.state.entry(Rerun.key(answer.repository(), answer.runId()))
        instanceof Rerun rerun)) {
      return;
    }
    List<Rerun.Loss> open = new ArrayList<>(rerun.open());
    for (RerunAnswer.Fate fate : answer.fates()) {
      if (!open.remove(fate.loss())) {
        continue;
      }
      if (fate.runAgain()) {
        note(turn, fate.loss().jobId(), Reason.RERUN, fate.message());
      } else {
        decline(turn, fate.loss().jobId(), fate.message());
      }
    }
    if (open.size() < rerun.open().size()) {
      Instant due = open.isEmpty() ? turn.now.plus(REMEMBERED) : rerun.due();
      turn.state.put(new Rerun(rerun.repository(), rerun.runId(), open, rerun.pods(), due, 0));
    }
  }

  private static void decline(Turn turn, long jobId, String why) {
    note(turn, jobId, Reason.RERUN_DECLINED, "The job is not run again. " + why);
  }

  /** Under the id that the job has by now. */
  private static void note(Turn turn, long jobId, Reason reason, String message) {
    Job live = turn.state.job(jobId);
    FinishedJob ended = turn.state.finished(jobId, turn.now);
    if (live != null) {
      Jobs.note(turn, live, reason, message);
    } else if (ended != null && ended.isSuperseded()) {
      note(turn, ended.otherId(), reason, message);
    } else if (ended != null) {
      Jobs.note(turn, ended, reason, message);
    }
  }
}
