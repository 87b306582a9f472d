package io.runnel.github;

import io.runnel.schemas.Internal;
import io.runnel.schemas.JobFacts;
import io.runnel.schemas.Scope;
import io.runnel.schemas.event.JobUpdate;
import io.runnel.schemas.event.JobUpdate.Source;
import io.runnel.schemas.event.JobUpdate.Status;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The workflow runs of one repository, and what the API says of their jobs. */
public final class Runs {
  private static final Logger LOG = LoggerFactory.getLogger(Runs.class);

  /** Queued jobs also sit in runs that have started, or that wait for something else. */
  private static final List<String> UNFINISHED =
      List.of("queued", "in_progress", "waiting", "pending");

  /**
   * A workflow run, as of its latest attempt.
   *
   * @param queuedSince when it last changed, if its status is queued
   */
  public record Run(
      long id,
      int attempt,
      boolean completed,
      String repository,
      boolean publicRepository,
      @Nullable Instant queuedSince) {
    public Run(
        long id, int attempt, boolean completed, String repository, boolean publicRepository) {
      this(id, attempt, completed, repository, publicRepository, null);
    }
  }

  private record WorkflowRun(
      long id,
      int runAttempt,
      @Nullable String status,
      @Nullable Repository repository,
      @Nullable Instant updatedAt) {}

  private record ListedRuns(List<WorkflowRun> workflowRuns) {}

  private record ListedJobs(int totalCount, List<WorkflowJob> jobs) {}

  private final RestClient api;
  private final Scope scope;

  Runs(RestClient api, Scope scope) {
    this.api = api;
    this.scope = scope;
  }

  /** GitHub lists at most 1,000 runs of each status. */
  public List<Run> unfinished(Priority priority) {
    Map<Long, Run> runs = new TreeMap<>();
    for (String status : UNFINISHED) {
      api.all(
              Call.get("list_runs", scope, "/actions/runs", priority)
                  .with("status", status)
                  .with("exclude_pull_requests", true),
              ListedRuns.class,
              ListedRuns::workflowRuns)
          .forEach(run -> runs.put(run.id(), describe(run)));
    }
    return List.copyOf(runs.values());
  }

  /** Empty on 404, which may only mean that the credentials cannot see it. */
  public Optional<Run> get(long runId, Priority priority) {
    return api.find(
            Call.get("get_run", scope, "/actions/runs/" + runId, priority), WorkflowRun.class)
        .map(this::describe);
  }

  /**
   * How the jobs of all the run's attempts stand, but for those held by a concurrency group. The
   * run is read before its jobs, so that one that ends in between is not taken for RUN_ENDED.
   */
  public List<JobUpdate> jobs(Run run, Source source, Priority priority) {
    Map<Long, WorkflowJob> latest = new LinkedHashMap<>();
    Call call =
        Call.get("list_jobs", scope, "/actions/runs/" + run.id() + "/jobs", priority)
            .with("filter", "all");
    for (WorkflowJob job :
        api.all(call, ListedJobs.class, ListedJobs::jobs, ListedJobs::totalCount)) {
      if (job.status() == null || job.labels() == null) {
        throw Answer.unreadable(call, 200);
      }
      // Should a re-run keep a job's id, the end of its earlier attempt must not end it.
      latest.merge(
          job.id(), job, (one, other) -> one.runAttempt() > other.runAttempt() ? one : other);
    }
    return latest.values().stream().flatMap(job -> update(run, job, source).stream()).toList();
  }

  /** The run that a job belongs to; empty on 404. */
  public Optional<Long> runOf(long jobId, Priority priority) {
    return find(jobId, priority).map(WorkflowJob::runId);
  }

  /** How one job stands, though not whether its repository is public; empty on 404. */
  @Internal
  public Optional<JobUpdate> job(long jobId, Priority priority) {
    return find(jobId, priority)
        .flatMap(
            job ->
                update(
                    new Run(job.runId(), job.runAttempt(), false, scope.name(), false),
                    job,
                    Source.CHECK));
  }

  private Optional<WorkflowJob> find(long jobId, Priority priority) {
    return api.find(
        Call.get("get_job", scope, "/actions/jobs/" + jobId, priority), WorkflowJob.class);
  }

  private Run describe(WorkflowRun run) {
    Repository repository = run.repository();
    return new Run(
        run.id(),
        Math.max(1, run.runAttempt()),
        "completed".equals(run.status()),
        repository == null ? scope.name() : repository.ownerAndName(),
        repository != null && repository.isPublic(),
        "queued".equals(run.status()) ? run.updatedAt() : null);
  }

  /**
   * Only a completed run can be re-run. A job of a later attempt proves that the run's answer lags.
   */
  private static boolean attemptIsOver(Run run, WorkflowJob job) {
    int attempt = job.runAttempt() > 0 ? job.runAttempt() : run.attempt();
    return attempt < run.attempt() || (attempt == run.attempt() && run.completed());
  }

  private static Optional<JobUpdate> update(Run run, WorkflowJob job, Source source) {
    Status status = WorkflowJob.statusOf(job.status());
    if (status != Status.COMPLETED && attemptIsOver(run, job)) {
      status = Status.RUN_ENDED;
    }
    if (status == null) {
      return Optional.empty();
    }
    try {
      JobFacts facts =
          job.facts(new Repository(run.repository(), null, null, !run.publicRepository()), null);
      return Optional.of(job.update(status, facts, source, null, null));
    } catch (PayloadException e) {
      LOG.warn("Skipped a job of run {} in {}: {}", run.id(), run.repository(), e.getMessage());
      return Optional.empty();
    }
  }
}
