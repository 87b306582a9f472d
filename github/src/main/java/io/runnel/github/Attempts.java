package io.runnel.github;

import io.runnel.schemas.Internal;
import io.runnel.schemas.Scope;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The attempts of one workflow run, and the calls that begin another. */
@Internal
public final class Attempts {
  /** The run, as of its latest attempt. */
  public record Latest(
      long id,
      int runAttempt,
      long workflowId,
      String event,
      String headSha,
      @Nullable String headBranch,
      @Nullable Origin headRepository,
      @Nullable String status,
      @Nullable String conclusion,
      Instant createdAt) {
    public boolean hasEnded() {
      return "completed".equals(status);
    }
  }

  /** Forks have branches of the same name. */
  public record Origin(@Nullable String fullName) {}

  /** A job in one attempt. A later attempt lists a copy of each job that it does not run again. */
  public record Try(
      long id,
      int runAttempt,
      String name,
      @Nullable String runnerName,
      @Nullable String conclusion,
      @Nullable Instant startedAt,
      @Nullable Instant completedAt,
      @Nullable List<Step> steps) {}

  /** One step of a job. */
  public record Step(@Nullable String conclusion, @Nullable Instant completedAt) {}

  private record ListedRuns(List<Latest> workflowRuns) {}

  private record ListedJobs(int totalCount, List<Try> jobs) {}

  private final RestClient api;
  private final Scope scope;
  private final String run;

  Attempts(RestClient api, Scope scope, long runId) {
    this.api = api;
    this.scope = scope;
    this.run = "/actions/runs/" + runId;
  }

  public Latest latest() {
    return api.page(Call.get("get_run", scope, run, Priority.REPAIR), Latest.class).value();
  }

  /** Of all attempts. */
  public List<Try> jobs() {
    return api.all(
        Call.get("list_jobs", scope, run + "/jobs", Priority.REPAIR).with("filter", "all"),
        ListedJobs.class,
        ListedJobs::jobs,
        ListedJobs::totalCount);
  }

  /** Whether the same workflow has since been started for another commit of the same branch. */
  public boolean isSuperseded(Latest own) {
    String branch = own.headBranch();
    if (branch == null) {
      return false;
    }
    Call newest =
        Call.get("list_runs", scope, "/actions/runs", Priority.REPAIR)
            .with("branch", branch)
            .with("event", own.event())
            .with("exclude_pull_requests", true)
            .with("per_page", RestClient.PAGE_SIZE);
    return api.page(newest, ListedRuns.class).value().workflowRuns().stream()
        .anyMatch(
            other ->
                other.id() > own.id()
                    && other.workflowId() == own.workflowId()
                    && Objects.equals(other.headRepository(), own.headRepository())
                    && !other.headSha().equals(own.headSha()));
  }

  /** With the jobs that depend on it. */
  public void rerun(long jobId) {
    post("rerun_job", "/actions/jobs/" + jobId + "/rerun");
  }

  /** Cancelled jobs count as failed. */
  public void rerunFailedJobs() {
    post("rerun_failed_jobs", run + "/rerun-failed-jobs");
  }

  private void post(String operation, String path) {
    Answer answer = api.send(Call.of(operation, "POST", scope, path, null, Priority.REPAIR));
    if (answer.status() / 100 != 2) {
      throw answer.failure();
    }
  }
}
