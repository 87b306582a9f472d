package io.runnel.audit.report;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.runnel.audit.history.Raw;
import io.runnel.scaler.rules.JobWait;
import io.runnel.schemas.JobFacts;
import io.runnel.schemas.JobState;
import io.runnel.schemas.PoolId;
import io.runnel.schemas.decision.Change;
import io.runnel.schemas.decision.Change.JobChange;
import io.runnel.schemas.decision.Decision;
import io.runnel.schemas.state.FinishedJob;
import io.runnel.schemas.state.Job;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Follows one fleet's jobs through its decisions, and tells of each stay on a runner as it ends.
 */
public final class Runs {
  /**
   * @param pool null on a runner of no pool
   * @param queuedAt as long before the start as the job waited; null if it was not seen in the
   *     queue
   * @param seemedIdle whether its pod was reported but its start was not
   * @param continued whether it is the rest of a stay that has been told of
   */
  public record Run(
      JobFacts facts,
      @Nullable PoolId pool,
      @Nullable Instant queuedAt,
      Instant startedAt,
      Instant endedAt,
      boolean seemedIdle,
      boolean continued) {
    public Run(
        JobFacts facts,
        @Nullable PoolId pool,
        @Nullable Instant queuedAt,
        Instant startedAt,
        Instant endedAt,
        boolean seemedIdle) {
      this(facts, pool, queuedAt, startedAt, endedAt, seemedIdle, false);
    }
  }

  private static final class Live {
    private JobFacts facts;
    private @Nullable PoolId pool;
    private final JobWait wait = new JobWait();
    private @Nullable Instant startedAt;
    private boolean continued;

    Live(JobFacts facts) {
      this.facts = facts;
    }

    @Nullable Instant queuedBefore(Instant start) {
      Duration waited = wait.waited();
      return waited == null ? null : start.minus(waited);
    }
  }

  private final Consumer<Run> action;
  private final Map<Long, Live> jobs = new LinkedHashMap<>();

  /** Told of already, though GitHub may yet say that they completed. Oldest first. */
  private final Map<Long, FinishedJob> expired = new LinkedHashMap<>();

  public Runs(Consumer<Run> action) {
    this.action = action;
  }

  public void take(Raw event, Decision decision) {
    for (Change change : decision.changes()) {
      if (change instanceof JobChange job) {
        long heir = decision.heirOf(job);
        if (heir != 0) {
          Optional.ofNullable(jobs.remove(job.jobId())).ifPresent(live -> jobs.put(heir, live));
          Optional.ofNullable(expired.remove(job.jobId())).ifPresent(end -> expired.put(heir, end));
        } else if (job.finished() != null) {
          end(event, decision, job);
        } else {
          follow(event, decision, job);
        }
      }
    }
  }

  /** Tells of the jobs that still run, as far as they have come. */
  public void finish(Instant end) {
    for (Live job : jobs.values()) {
      if (job.startedAt != null) {
        action.accept(
            new Run(
                job.facts,
                job.pool,
                job.queuedBefore(job.startedAt),
                job.startedAt,
                end,
                false,
                job.continued));
      }
    }
  }

  /** Tells of the jobs that run as far as one time, and has them go on from another. */
  void cut(Instant end, Instant resumed) {
    finish(end);
    for (Live job : jobs.values()) {
      if (job.startedAt != null) {
        job.startedAt = resumed;
        job.continued = true;
      }
    }
  }

  /** Takes a job that a checkpoint holds, unless it has been followed. */
  void resume(Job job) {
    jobs.computeIfAbsent(
        job.id(),
        id -> {
          Live live = new Live(job.facts());
          live.pool = job.pool();
          live.wait.resume(job);
          live.startedAt = job.state() == JobState.RUNNING ? job.standing().since() : null;
          return live;
        });
  }

  void resume(FinishedJob job) {
    if (job.state() == JobState.EXPIRED && job.runner() != null) {
      expired.putIfAbsent(job.id(), job);
    }
  }

  private void follow(Raw event, Decision decision, JobChange change) {
    Instant at = decision.at();
    JobFacts facts = change.facts();
    Live job =
        facts == null
            ? jobs.get(change.jobId())
            : jobs.computeIfAbsent(change.jobId(), id -> new Live(facts));
    if (job == null) {
      return; // It was first seen in an earlier part. Its end will give its facts.
    }
    job.facts = facts == null ? job.facts : facts;
    job.pool = change.pool();
    job.wait.take(
        at,
        decision.rulesVersion(),
        change,
        JobWait.tellsOfStart(decision, change) ? event.stay(change).startedAt() : null);
    if (change.state() == JobState.RUNNING && job.startedAt == null) {
      job.startedAt = at;
    }
  }

  private void end(Raw event, Decision decision, JobChange change) {
    Instant at = decision.at();
    Live job = jobs.remove(change.jobId());
    JobFacts facts = change.facts();
    if (facts == null) {
      return; // A note on a job that had ended.
    } else if (job != null && job.startedAt != null) {
      action.accept(
          new Run(
              facts,
              change.pool(),
              job.queuedBefore(job.startedAt),
              job.startedAt,
              at,
              false,
              job.continued));
      if (change.state() == JobState.EXPIRED) {
        expired.put(change.jobId(), requireNonNull(change.finished()));
        forget(at);
      }
    } else if (change.state() == JobState.COMPLETED
        && change.runner() != null
        && expired.remove(change.jobId()) == null) {
      // Its start never arrived, so GitHub's own times say how long it ran.
      Instant startedAt = at.minus(event.stay(change).length());
      if (job != null) {
        Instant byGitHub =
            JobWait.tellsOfStart(decision, change) ? event.stay(change).startedAt() : null;
        job.wait.take(at, decision.rulesVersion(), change, requireNonNullElse(byGitHub, startedAt));
        startedAt = Collections.max(List.of(startedAt, job.wait.queuedAt()));
      }
      action.accept(
          new Run(
              facts,
              change.pool(),
              job == null ? null : job.queuedBefore(startedAt),
              Collections.min(List.of(startedAt, at)),
              at,
              change.pod() != null));
    }
  }

  private void forget(Instant now) {
    Iterator<FinishedJob> oldestFirst = expired.values().iterator();
    while (oldestFirst.next().isForgottenAt(now)) {
      oldestFirst.remove();
    }
  }
}
