package io.runnel.sandbox.github;

import java.time.Instant;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/**
 * One job's being offered or given to a set, and the items that tell of it.
 *
 * @param id its {@code jobId}, which is new each time; empty where jobs are acquired
 * @param requestId its {@code runnerRequestId}, which is the job's; 0 where jobs are assigned
 */
record Assignment(HostedSet set, long job, String id, long requestId, Instant at) {
  private static final String UNSET = "0001-01-01T00:00:00Z";

  /** Keeps a request id from being the job's id, which no item tells. */
  private static final long REQUEST_IDS = 1_000_000_000;

  static Assignment of(HostedSet set, Job job, Habits.Flavour flavour) {
    return flavour == Habits.Flavour.ACQUIRING
        ? new Assignment(set, job.id(), "", job.id() % REQUEST_IDS, Instant.now())
        : new Assignment(set, job.id(), UUID.randomUUID().toString(), 0, Instant.now());
  }

  boolean wasOffered() {
    return requestId != 0;
  }

  Assignment acquiredNow() {
    return new Assignment(set, job, id, requestId, Instant.now());
  }

  ObjectNode available(Job state) {
    return item("JobAvailable", state)
        .put("acquireJobUrl", "")
        .put("queueTime", state.createdAt().toString())
        .put("scaleSetAssignTime", UNSET);
  }

  ObjectNode assigned(Job state) {
    return item("JobAssigned", state);
  }

  ObjectNode started(Job state) {
    return onRunner(item("JobStarted", state), state, state.runner());
  }

  ObjectNode completed(Job state, @Nullable Runner runner, String result) {
    return onRunner(item("JobCompleted", state), state, runner)
        .put("result", result)
        .put("finishTime", Instant.now().toString());
  }

  private static ObjectNode onRunner(ObjectNode item, Job state, @Nullable Runner runner) {
    item.put("queueTime", state.createdAt().toString());
    return runner == null
        ? item.put("runnerId", 0).put("runnerName", "")
        : item.put("runnerId", runner.id())
            .put("runnerName", runner.name())
            .put("runnerAssignTime", String.valueOf(state.startedAt()));
  }

  private ObjectNode item(String type, Job state) {
    JobSpec spec = state.spec();
    String[] repository = spec.repository().split("/", 2);
    ObjectNode item =
        Json.object("messageType", type, "requestLabels", spec.labels())
            .put("runnerRequestId", requestId)
            .put("ownerName", repository[0])
            .put("repositoryName", repository[1])
            .put("workflowRunId", state.runId())
            .put("jobWorkflowRef", spec.repository() + "/.github/workflows/ci.yml@refs/heads/main")
            .put("jobDisplayName", spec.name())
            .put("eventName", "push")
            .put("scaleSetAssignTime", at.toString())
            .put("queueTime", UNSET)
            .put("runnerAssignTime", UNSET);
    return id.isEmpty() ? item : item.put("jobId", id);
  }
}
