package io.runnel.cli.api;

import io.runnel.schemas.JobFacts;
import io.runnel.schemas.JobState;
import io.runnel.schemas.Reason;
import io.runnel.schemas.state.Job;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Where a job stands. Its facts are null only if the decisions about it are no longer in the log.
 *
 * @param pool where it is reserved, runs or ran
 * @param since when it entered its state
 */
public record JobInfo(
    long id,
    @Nullable String name,
    JobState state,
    @Nullable String pool,
    @Nullable String runner,
    Reason reason,
    String fleet,
    @Nullable String repository,
    @Nullable String workflow,
    List<String> labels,
    Instant queuedAt,
    Instant since) {

  public static JobInfo of(String fleet, Job job) {
    return of(fleet, job.id(), job.facts(), job.standing());
  }

  public static JobInfo of(String fleet, long id, @Nullable JobFacts facts, Job.Standing standing) {
    return new JobInfo(
        id,
        facts == null ? null : facts.name(),
        standing.state(),
        Objects.toString(standing.pool(), null),
        standing.runner(),
        standing.reason(),
        fleet,
        facts == null ? null : facts.repository(),
        facts == null ? null : facts.workflow(),
        facts == null ? List.of() : facts.labels(),
        standing.queuedAt(),
        standing.since());
  }
}
