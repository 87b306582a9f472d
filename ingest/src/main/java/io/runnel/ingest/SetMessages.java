package io.runnel.ingest;

import io.runnel.github.scalesets.Item;
import io.runnel.github.scalesets.Message;
import io.runnel.github.scalesets.Statistics;
import io.runnel.schemas.JobFacts;
import io.runnel.schemas.Scope;
import io.runnel.schemas.SetId;
import io.runnel.schemas.event.SetMessage;
import io.runnel.schemas.event.SetMessage.Step;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Turns what GitHub says of one scale set into events. */
record SetMessages(SetId set, long number) {
  SetMessage of(Statistics statistics) {
    return new SetMessage(set, number, 0, counts(statistics), List.of());
  }

  SetMessage of(Message message, Instant now) {
    Statistics statistics = message.statistics();
    return new SetMessage(
        set,
        number,
        message.id(),
        statistics == null ? null : counts(statistics),
        message.items().stream()
            .filter(item -> !(item instanceof Item.Available))
            .map(item -> of(item, now))
            .toList());
  }

  private SetMessage.Item of(Item item, Instant now) {
    Item.Job job = item.job();
    JobFacts facts = facts(job, now);
    if (item instanceof Item.Started started) {
      return new SetMessage.Item(
          Step.STARTED,
          job.assignment(),
          facts,
          started.runner().name(),
          null,
          job.startedAt(),
          null);
    }
    if (item instanceof Item.Completed completed) {
      Item.Runner runner = completed.runner();
      return new SetMessage.Item(
          Step.COMPLETED,
          job.assignment(),
          facts,
          runner == null ? null : runner.name(),
          conclusion(completed.result()),
          job.startedAt(),
          job.finishedAt());
    }
    return new SetMessage.Item(Step.ASSIGNED, job.assignment(), facts, null, null, null, null);
  }

  /**
   * The workflow goes by its file's name. The ref may be a called workflow's, so it names no
   * branch.
   */
  private JobFacts facts(Item.Job job, Instant now) {
    String path = job.workflowRef().split("@", 2)[0];
    return new JobFacts(
        job.name(),
        path.isEmpty() ? null : path.substring(path.lastIndexOf('/') + 1),
        null,
        job.runId(),
        0,
        job.repository().isEmpty() ? set.scope().name() : job.repository(),
        false,
        set.scope().kind() == Scope.Kind.ENTERPRISE ? set.scope().name() : null,
        job.labels().isEmpty() ? List.of(set.name()) : job.labels(),
        Stream.of(job.queuedAt(), job.assignedAt())
            .filter(Objects::nonNull)
            .findFirst()
            .orElse(now));
  }

  private static @Nullable String conclusion(String result) {
    return switch (result) {
      case "succeeded" -> "success";
      case "failed" -> "failure";
      case "canceled" -> "cancelled";
      case "" -> null;
      default -> result;
    };
  }

  private static SetMessage.Statistics counts(Statistics statistics) {
    return new SetMessage.Statistics(statistics.totalAssignedJobs(), statistics.totalRunningJobs());
  }
}
