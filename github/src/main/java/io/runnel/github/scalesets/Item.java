package io.runnel.github.scalesets;

import io.runnel.schemas.Internal;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a message says of one job. */
@Internal
public sealed interface Item {
  Job job();

  /** It is assigned only to a set that acquires it, by its request id. */
  record Available(Job job) implements Item {}

  record Assigned(Job job) implements Item {}

  record Started(Job job, Runner runner) implements Item {}

  /**
   * The assignment has ended. After "canceled", the job may be assigned again.
   *
   * @param result "succeeded", "failed", "canceled", or whatever else GitHub says
   * @param runner null if none took it
   */
  record Completed(Job job, String result, @Nullable Runner runner) implements Item {}

  record Runner(long id, String name) {}

  /**
   * A job as its set knows it: without the id that webhooks and the REST API give it. Text that
   * GitHub left out is empty, and such a time is null.
   *
   * @param jobId empty on older servers
   * @param requestId 0 on github.com
   * @param repository owner/name
   */
  record Job(
      String jobId,
      long requestId,
      long runId,
      String repository,
      String name,
      String workflowRef,
      List<String> labels,
      @Nullable Instant queuedAt,
      @Nullable Instant assignedAt,
      @Nullable Instant startedAt,
      @Nullable Instant finishedAt) {

    /** What the items of one assignment share. A job that is assigned again may get another. */
    public String assignment() {
      return requestId > 0 ? Long.toString(requestId) : jobId;
    }
  }
}
