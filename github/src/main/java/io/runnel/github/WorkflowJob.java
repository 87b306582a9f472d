package io.runnel.github;

import io.runnel.schemas.JobFacts;
import io.runnel.schemas.Sha256;
import io.runnel.schemas.event.JobUpdate;
import io.runnel.schemas.event.JobUpdate.Source;
import io.runnel.schemas.event.JobUpdate.Status;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** A job, in the shape that webhooks and the REST API share. */
record WorkflowJob(
    long id,
    long runId,
    int runAttempt,
    @Nullable String name,
    @Nullable String workflowName,
    @Nullable String headBranch,
    @Nullable String headSha,
    @Nullable String status,
    @Nullable String conclusion,
    @Nullable List<@Nullable String> labels,
    @Nullable JsonNode runnerId,
    @Nullable String runnerName,
    @Nullable Instant createdAt,
    @Nullable Instant startedAt,
    @Nullable Instant completedAt) {
  /** No runner can have more. */
  static final int MAX_LABELS = 100;

  static final int MAX_LABEL_LENGTH = 256;
  static final int MAX_TEXT_LENGTH = 512;
  private static final Instant END_OF_TIME = Instant.parse("9999-12-31T23:59:59Z");

  /** What an action or a status stands for; null for those that say nothing of runners. */
  static @Nullable Status statusOf(@Nullable String word) {
    return switch (String.valueOf(word)) {
      case "queued" -> Status.QUEUED;
      case "waiting" -> Status.WAITING;
      case "in_progress" -> Status.IN_PROGRESS;
      case "completed" -> Status.COMPLETED;
      default -> null;
    };
  }

  JobFacts facts(Repository repository, @Nullable String enterprise) {
    Instant created = plausible(createdAt != null ? createdAt : startedAt);
    return new JobFacts(
        name == null ? "" : Text.cut(name, MAX_TEXT_LENGTH),
        cut(workflowName),
        cut(headBranch),
        runId,
        Math.max(1, runAttempt),
        repository.ownerAndName(),
        repository.isPublic(),
        cut(enterprise),
        checkedLabels(),
        created != null ? created : Instant.now().truncatedTo(ChronoUnit.SECONDS),
        cut(headSha));
  }

  JobUpdate update(
      Status meant,
      JobFacts facts,
      Source source,
      @Nullable String delivery,
      @Nullable Sha256 digest) {
    if (id <= 0) {
      throw new PayloadException("workflow_job.id is missing. It must be a positive number.");
    }
    // GitHub fills in started_at, and at times a runner, while a job is still queued.
    boolean completed = meant == Status.COMPLETED;
    boolean started = completed || meant == Status.IN_PROGRESS;
    return new JobUpdate(
        id,
        meant,
        facts,
        started ? runner() : null,
        completed ? cut(conclusion) : null,
        started ? plausible(startedAt) : null,
        completed ? plausible(completedAt) : null,
        source,
        cut(delivery),
        digest);
  }

  private @Nullable String runner() {
    boolean disowned = runnerId != null && runnerId.asLong(0) == 0;
    return disowned || runnerName == null || runnerName.isBlank() ? null : cut(runnerName);
  }

  /** Labels are refused rather than cut, since fewer or shorter ones would match other pools. */
  private List<String> checkedLabels() {
    if (labels == null) {
      return List.of();
    }
    if (labels.size() > MAX_LABELS) {
      throw new PayloadException(
          "Job %d has %d labels. The limit is %d.".formatted(id, labels.size(), MAX_LABELS));
    }
    List<String> checked = new ArrayList<>(labels.size());
    for (String label : labels) {
      if (label == null || label.length() > MAX_LABEL_LENGTH) {
        throw new PayloadException(
            "Each label of job %d must be text of at most %d characters."
                .formatted(id, MAX_LABEL_LENGTH));
      }
      checked.add(label);
    }
    return List.copyOf(checked);
  }

  private static @Nullable String cut(@Nullable String text) {
    return text == null ? null : Text.cut(text, MAX_TEXT_LENGTH);
  }

  private static @Nullable Instant plausible(@Nullable Instant time) {
    return time == null || time.isBefore(Instant.EPOCH) || time.isAfter(END_OF_TIME) ? null : time;
  }
}
