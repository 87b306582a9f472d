package io.runnel.actuator.cluster;

import static io.runnel.actuator.pool.Manifests.find;
import static io.runnel.actuator.pool.Manifests.time;

import io.runnel.actuator.pool.Manifests;
import io.runnel.actuator.pool.Names;
import io.runnel.schemas.Internal;
import io.runnel.schemas.Pod;
import io.runnel.schemas.PoolId;
import io.runnel.schemas.RunnerPhase;
import io.runnel.schemas.Scope;
import io.runnel.schemas.SetId;
import io.runnel.schemas.event.ClusterReport;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * The little that is kept of a pod.
 *
 * @param annotations only Runnel's, and the deletion cost
 * @param since when it was scheduled, or else created
 * @param deleteBy when its grace period ends, if it is being deleted
 * @param exitCode of the runner's container, if that is not running any more
 */
public record RunnerPod(
    Pod pod,
    Map<String, String> labels,
    Map<String, String> annotations,
    List<String> finalizers,
    @Nullable String owner,
    Instant since,
    @Nullable Instant deleteBy,
    RunnerPhase phase,
    @Nullable Integer exitCode,
    @Nullable String detail,
    @Nullable Setback setback) {

  public static final String DELETION_COST = "controller.kubernetes.io/pod-deletion-cost";
  public static final String RUNNER_ID = "runnel.io/runner-id";
  public static final String SCOPE = "runnel.io/scope";
  @Internal public static final String SCALE_SET = "runnel.io/scale-set";
  @Internal public static final String GROUP = "runnel.io/runner-group";

  /** The label with which GitHub's container hooks name the runner of all that they make. */
  @Internal public static final String MADE_BY = "runner-pod";

  private static final String ARC_REMOVAL = "actions-runner/unregistration-request-timestamp";

  /** A pod that has met no setback. */
  public RunnerPod(
      Pod pod,
      Map<String, String> labels,
      Map<String, String> annotations,
      List<String> finalizers,
      @Nullable String owner,
      Instant since,
      @Nullable Instant deleteBy,
      RunnerPhase phase,
      @Nullable Integer exitCode,
      @Nullable String detail) {
    this(
        pod,
        labels,
        annotations,
        finalizers,
        owner,
        since,
        deleteBy,
        phase,
        exitCode,
        detail,
        null);
  }

  public String name() {
    return pod.name();
  }

  /** Whether it is, or will be, a runner that can take a job. */
  public boolean isAlive() {
    return phase != RunnerPhase.GONE && phase != RunnerPhase.TERMINATING;
  }

  /** Where Runnel registered its runner, which need not be where the pool registers now. */
  public @Nullable Scope scope() {
    String written = annotations.getOrDefault(SCOPE, "");
    String name = written.substring(written.indexOf(' ') + 1);
    return Stream.of(Scope.Kind.values())
        .map(kind -> new Scope(kind, name))
        .filter(scope -> scope.toString().equals(written) && Names.isValid(scope))
        .findFirst()
        .orElse(null);
  }

  /** The scale set in which Runnel registered its runner, if any. */
  @Internal
  public @Nullable SetId set() {
    Scope scope = scope();
    String name = annotations.get(SCALE_SET);
    return scope == null || name == null ? null : SetId.of(scope, annotations.get(GROUP), name);
  }

  /** The runner whose container hooks made this pod; empty for any other pod. */
  @Internal
  public String madeBy() {
    return labels.getOrDefault(MADE_BY, "");
  }

  public ClusterReport.RunnerReport report(PoolId pool) {
    return new ClusterReport.RunnerReport(pool, name(), phase, pod, detail);
  }

  @Internal
  public static RunnerPod of(JsonNode manifest) {
    JsonNode metadata = manifest.path("metadata");
    JsonNode status = manifest.path("status");
    JsonNode container = find(manifest.at("/spec/containers"), "name", "runner");
    if (container.isMissingNode()) {
      container = manifest.at("/spec/containers/0");
    }
    JsonNode running =
        find(status.path("containerStatuses"), "name", container.path("name").asString(""));
    JsonNode state = running.path("state");
    // Runtimes put a scheme or the repository before the digest.
    String digest = Manifests.text(running, "imageID").replaceFirst(".*(@|://)", "");
    JsonNode scheduled = find(status.path("conditions"), "type", "PodScheduled");
    Instant scheduledAt = isTrue(scheduled) ? time(scheduled.path("lastTransitionTime")) : null;
    Instant createdAt =
        Objects.requireNonNullElse(time(metadata.path("creationTimestamp")), Instant.EPOCH);
    JsonNode owner = metadata.at("/ownerReferences/0");
    RunnerPhase phase = phase(manifest, state.path("terminated"), scheduled);
    return new RunnerPod(
        new Pod(
            metadata.path("name").asString(""),
            metadata.path("uid").asString(""),
            manifest.at("/spec/nodeName").asString(null),
            container.path("image").asString(null),
            digest.isEmpty() ? null : digest),
        texts(metadata.path("labels"), key -> true),
        texts(metadata.path("annotations"), RunnerPod::isKept),
        metadata.path("finalizers").valueStream().map(JsonNode::asString).toList(),
        owner.isMissingNode()
            ? null
            : owner.path("kind").asString("") + "/" + Manifests.text(owner, "name"),
        Objects.requireNonNullElse(scheduledAt, createdAt),
        time(metadata.path("deletionTimestamp")),
        phase,
        state.has("terminated") ? state.at("/terminated/exitCode").asInt(0) : null,
        phase == RunnerPhase.READY ? null : detail(status, state, scheduled),
        Setback.of(manifest, Manifests.text(container, "name")));
  }

  private static RunnerPhase phase(JsonNode pod, JsonNode terminated, JsonNode scheduled) {
    String phase = pod.at("/status/phase").asString("");
    if (phase.equals("Succeeded") || phase.equals("Failed") || hasExitedForGood(pod, terminated)) {
      return RunnerPhase.GONE;
    }
    JsonNode metadata = pod.path("metadata");
    if (metadata.hasNonNull("deletionTimestamp") || metadata.path("annotations").has(ARC_REMOVAL)) {
      return RunnerPhase.TERMINATING;
    }
    if (scheduled.path("reason").asString("").equals("Unschedulable") && !isTrue(scheduled)) {
      return RunnerPhase.UNSCHEDULABLE;
    }
    JsonNode ready = find(pod.at("/status/conditions"), "type", "Ready");
    return isTrue(ready) || (ready.isMissingNode() && phase.equals("Running"))
        ? RunnerPhase.READY
        : RunnerPhase.STARTING;
  }

  /** A sidecar can keep the pod running after its runner has ended. */
  private static boolean hasExitedForGood(JsonNode pod, JsonNode terminated) {
    String policy = pod.at("/spec/restartPolicy").asString("Always");
    boolean succeeded = terminated.path("exitCode").asInt(0) == 0;
    return terminated.isObject()
        && (policy.equals("Never") || (policy.equals("OnFailure") && succeeded));
  }

  private static @Nullable String detail(JsonNode status, JsonNode state, JsonNode scheduled) {
    JsonNode disruption = find(status.path("conditions"), "type", "DisruptionTarget");
    if (isTrue(disruption) && !status.has("reason")) {
      // The reasons vary with who evicts, and none is the plain word.
      String reason = Manifests.text(disruption, "reason");
      return Api.brief("Evicted (%s): %s".formatted(reason, Manifests.text(disruption, "message")));
    }
    if (!status.has("reason") && state.has("terminated")) {
      JsonNode ended = state.path("terminated");
      return "exit code %d (%s)"
          .formatted(ended.path("exitCode").asInt(0), ended.path("reason").asString("ended"));
    }
    return Stream.of(status, state.path("waiting"), scheduled)
        .filter(cause -> cause.hasNonNull("reason"))
        .findFirst()
        .map(cause -> (Manifests.text(cause, "reason") + ": " + Manifests.text(cause, "message")))
        .map(text -> Api.brief(Secrets.hide(text.replaceFirst(": $", ""))))
        .orElse(null);
  }

  private static boolean isKept(String annotation) {
    return annotation.startsWith("runnel.io/") || annotation.equals(DELETION_COST);
  }

  private static Map<String, String> texts(JsonNode object, Predicate<String> kept) {
    return object
        .propertyStream()
        .filter(entry -> kept.test(entry.getKey()))
        .collect(
            Collectors.toUnmodifiableMap(
                Map.Entry::getKey, entry -> entry.getValue().asString("")));
  }

  private static boolean isTrue(JsonNode condition) {
    return condition.path("status").asString("").equals("True");
  }
}
