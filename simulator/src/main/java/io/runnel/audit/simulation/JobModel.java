package io.runnel.audit.simulation;

import io.runnel.schemas.JobFacts;
import io.runnel.schemas.event.JobUpdate;
import io.runnel.schemas.event.JobUpdate.Source;
import io.runnel.schemas.event.JobUpdate.Status;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A job as GitHub knows it. */
final class JobModel {
  final long id;
  final JobFacts facts;
  final Duration duration;

  /** The pools whose runners may take it. */
  final List<PoolModel> pools;

  Status status = Status.WAITING;
  Instant queuedAt;
  @Nullable PodModel pod;
  @Nullable Instant startedAt;
  @Nullable Instant completedAt;
  @Nullable String conclusion;

  JobModel(long id, JobFacts facts, Duration duration, List<PoolModel> pools) {
    this.id = id;
    this.facts = facts;
    this.duration = duration;
    this.pools = pools;
    this.queuedAt = facts.createdAt();
  }

  JobUpdate update(Source source, @Nullable String delivery) {
    return new JobUpdate(
        id,
        status,
        facts,
        pod == null ? null : pod.name,
        conclusion,
        seconds(startedAt),
        seconds(completedAt),
        source,
        delivery,
        null);
  }

  /** GitHub's timestamps have no finer unit. */
  private static @Nullable Instant seconds(@Nullable Instant instant) {
    return instant == null ? null : instant.truncatedTo(ChronoUnit.SECONDS);
  }
}
