package io.runnel.scaler.rules;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.runnel.schemas.Internal;
import io.runnel.schemas.JobFacts;
import io.runnel.schemas.JobState;
import io.runnel.schemas.Reason;
import io.runnel.schemas.SetId;
import io.runnel.schemas.Sha256;
import io.runnel.schemas.event.JobUpdate;
import io.runnel.schemas.state.FinishedJob;
import io.runnel.schemas.state.Job;
import io.runnel.schemas.state.ScaleSet;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * A scale set's messages hold no job id, so their jobs get provisional ones. When a webhook tells
 * of such a job, its story goes on under GitHub's id, and it counts once.
 */
@Internal
public final class SameJobs {
  /** A matrix has at most 256 jobs, and a run may be re-run. */
  private static final int MOST_NAMESAKES = 1024;

  private SameJobs() {}

  /** The provisional ids among which a job with this repository, run and name has its own. */
  public static LongStream idsFor(JobFacts facts) {
    return IntStream.range(0, MOST_NAMESAKES).mapToLong(nth -> idOf(facts, nth));
  }

  /** The first of the ids for jobs of this name that none has had lately. */
  static long freeId(Turn turn, JobFacts facts) {
    for (int nth = 0; ; nth++) {
      long id = idOf(facts, nth);
      if (turn.state.job(id) == null && turn.state.finished(id, turn.now) == null) {
        return id;
      }
    }
  }

  static long idOf(String text) {
    long hash = ByteBuffer.wrap(Sha256.of(text.getBytes(UTF_8)).bytes()).getLong();
    return Job.FIRST_PROVISIONAL_ID | (hash & (Job.FIRST_PROVISIONAL_ID - 1));
  }

  /** Whether GitHub could give a job with these labels to the set. */
  static boolean fits(Turn turn, SetId set, JobFacts facts) {
    ScaleSet known = turn.state.set(set);
    return known != null
        && facts.labels().stream().map(Demand::lower).allMatch(known.labels()::contains);
  }

  /** Before the first word under GitHub's id is applied, moves to that id what is known already. */
  static void join(Turn turn, JobUpdate update) {
    long id = update.jobId();
    if (turn.state.sets().isEmpty() || Job.isProvisional(id)) {
      return;
    }
    Job known = turn.state.job(id);
    if (known != null) {
      untangle(turn, known, update.runner());
    }
    FinishedJob ended = known == null ? turn.state.finished(id, turn.now) : null;
    if (known != null || (ended != null && ended.deferred() == null)) {
      return;
    }
    Job live =
        turn.state.sets().named(update.facts()).stream()
            .filter(
                job ->
                    Job.isProvisional(job.id())
                        && job.assignment() != null
                        && fits(turn, job.assignment().set(), update.facts()))
            .min(Comparator.comparing(job -> !Objects.equals(job.runner(), update.runner())))
            .orElse(null);
    if (live != null) {
      retire(turn, live, id);
      Job joined =
          new Job(
              id, update.facts(), live.standing(), live.evidence(), live.assignment(), live.id());
      Jobs.note(turn, joined, Reason.SAME_JOB, renamed(live.id()));
    } else if (turn.state.sets().served().stream()
        .anyMatch(set -> fits(turn, set, update.facts()))) {
      joinEnded(turn, update);
    }
  }

  /** Leaves under a provisional id only the id that its job has from now on. */
  static void retire(Turn turn, Job job, long successor) {
    turn.touch(job.pool());
    point(turn, job.id(), job.evidence().moments(), successor);
  }

  /** A set may tell of a job long after its end. The runner's name then shows which job it was. */
  static void leaveTrace(Turn turn, Job ended) {
    PoolLoad pool = turn.state.pool(ended.pool());
    String runner = ended.runner();
    if (!Job.isProvisional(ended.id())
        && runner != null
        && pool != null
        && pool.spec().set() != null) {
      point(turn, traceOf(ended.facts(), runner), List.of(), ended.id());
    }
  }

  /** GitHub's id of the job of this name that has ended on this runner; else 0. */
  static long endedOn(Turn turn, JobFacts facts, @Nullable String runner) {
    FinishedJob trace =
        runner == null ? null : turn.state.finished(traceOf(facts, runner), turn.now);
    return trace == null ? 0 : trace.otherId();
  }

  /**
   * A runner takes one job. So a namesake on this job's runner is this job, and any other is the
   * one still queued.
   */
  private static void untangle(Turn turn, Job job, @Nullable String runner) {
    Job twin =
        turn.state.sets().named(job.facts()).stream()
            .filter(
                other ->
                    Job.isProvisional(other.id())
                        && runner != null
                        && runner.equals(other.runner()))
            .findFirst()
            .orElse(null);
    if (twin == null) {
      return;
    }
    retire(turn, twin, job.id());
    turn.state.put(job.withAssignment(twin.assignment()));
    Job.Assignment other = job.assignment();
    if (other != null && other.validity() == Job.Validity.OPEN && job.state().isQueued()) {
      Assignments.enqueue(turn, freeId(turn, twin.facts()), twin.facts(), other);
    }
  }

  /** A job that was made after the other's end is a re-run, and not the same. */
  private static void joinEnded(Turn turn, JobUpdate update) {
    for (int nth = 0; ; nth++) {
      long id = idOf(update.facts(), nth);
      FinishedJob ended = turn.state.finished(id, turn.now);
      if (ended == null && turn.state.job(id) == null) {
        return;
      } else if (ended != null
          && ended.otherId() == 0
          && update.facts().createdAt().isBefore(ended.lastHeardAt())) {
        point(turn, id, ended.moments(), update.jobId());
        FinishedJob joined =
            new FinishedJob(
                update.jobId(),
                ended.state(),
                ended.reason(),
                ended.runner(),
                List.of(),
                ended.moments(),
                id);
        Jobs.note(turn, joined, Reason.SAME_JOB, renamed(id));
        return;
      }
    }
  }

  private static void point(Turn turn, long id, List<Instant> moments, long successor) {
    Jobs.note(
        turn,
        new FinishedJob(
            id, JobState.COMPLETED, Reason.SAME_JOB, null, List.of(), moments, successor),
        Reason.SAME_JOB,
        "This is job " + successor + ", and its story goes on under that id.");
  }

  private static long idOf(JobFacts facts, int nth) {
    return idOf(Demand.repositoryOf(facts) + " " + facts.runId() + " " + nth + " " + facts.name());
  }

  private static long traceOf(JobFacts facts, String runner) {
    return idOf(idOf(facts, 0) + " on " + runner);
  }

  private static String renamed(long provisionalId) {
    return "GitHub has named the job's id, which replaces the provisional " + provisionalId + ".";
  }
}
