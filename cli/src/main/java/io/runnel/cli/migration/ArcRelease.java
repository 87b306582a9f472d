package io.runnel.cli.migration;

import io.runnel.actuator.cluster.Api;
import io.runnel.actuator.cluster.ApiException;
import io.runnel.actuator.pool.Kind;
import io.runnel.actuator.pool.Manifests;
import io.runnel.cli.command.Failure;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * One AutoscalingRunnerSet in a cluster, and the changes to it that a cut-over is made of. Each can
 * be repeated.
 */
final class ArcRelease {
  /** A node selector that no node fits. */
  static final String PARKED = "runnel.io/parked";

  /**
   * ARC deletes the set at GitHub only after its EphemeralRunnerSets have gone, and this keeps
   * them.
   */
  private static final String GUARD = "runnel.io/keep-scale-set";

  private static final String SET_ID = "runner-scale-set-id";

  private final Api api;
  private final String namespace;
  private final String name;

  ArcRelease(Api api, String namespace, String name) {
    this.api = api;
    this.namespace = namespace;
    this.name = name;
  }

  JsonNode manifest() {
    JsonNode manifest = api.get(Kind.AUTOSCALING_RUNNER_SET, namespace, name);
    if (manifest == null) {
      throw Failure.failed(
          "The cluster has no AutoscalingRunnerSet %s. List them with: kubectl get autoscalingrunnersets -A"
              .formatted(this));
    }
    return manifest;
  }

  boolean isParked() {
    return manifest().at("/spec/listenerTemplate/spec/nodeSelector").has(PARKED);
  }

  boolean isBeingDeleted() {
    return manifest().path("metadata").has("deletionTimestamp");
  }

  /** ARC then replaces its listener with one that never starts. Its runners are not affected. */
  void park(boolean parked) {
    ObjectNode patch = Api.JSON.createObjectNode();
    ObjectNode pod = patch.withObject("/spec/listenerTemplate/spec");
    pod.putObject("nodeSelector").put(PARKED, parked ? "true" : null);
    if (!manifest().at("/spec/listenerTemplate/spec").has("containers")) {
      pod.putArray("containers").addObject().put("name", "listener");
    }
    api.patch(Kind.AUTOSCALING_RUNNER_SET, namespace, name, patch);
  }

  boolean hasListener() {
    String selector = selector() + ",app.kubernetes.io/component=runner-scale-set-listener";
    return whole(api, Kind.POD, "", selector).stream()
        .anyMatch(pod -> !pod.at("/spec/nodeSelector").has(PARKED));
  }

  int starting() {
    return runnerSets().stream()
        .mapToInt(it -> it.at("/status/pendingEphemeralRunners").asInt(0))
        .sum();
  }

  /** ARC removes its idle runners, at GitHub first, and makes no more. */
  void scaleToZero() {
    for (JsonNode runners : runnerSets()) {
      api.patch(
          Kind.EPHEMERAL_RUNNER_SET,
          namespace,
          Manifests.nameOf(runners),
          Map.of("spec", Map.of("replicas", 0, "patchID", 0)));
    }
  }

  /** False if ARC changed one of them meanwhile. */
  boolean guard(boolean guarded) {
    for (JsonNode runners : runnerSets()) {
      JsonNode metadata = runners.path("metadata");
      Set<String> finalizers =
          new LinkedHashSet<>(
              metadata.path("finalizers").valueStream().map(JsonNode::asString).toList());
      if (guarded
          ? !metadata.has("deletionTimestamp") && finalizers.add(GUARD)
          : finalizers.remove(GUARD)) {
        Map<String, ?> change =
            Map.of("finalizers", finalizers, "resourceVersion", metadata.path("resourceVersion"));
        try {
          api.patch(
              Kind.EPHEMERAL_RUNNER_SET,
              namespace,
              Manifests.nameOf(runners),
              Map.of("metadata", change));
        } catch (ApiException e) {
          if (e.isConflict()) {
            return false;
          }
          throw e;
        }
      }
    }
    return true;
  }

  /**
   * Without the set's id ARC cannot delete it, and it puts the id back only while the object is
   * live.
   */
  void deleteWithoutItsSet() {
    api.delete(
        Kind.AUTOSCALING_RUNNER_SET, namespace, name, Map.of("propagationPolicy", "Background"));
    ObjectNode patch = Api.JSON.createObjectNode();
    patch.withObject("/metadata/annotations").putNull(SET_ID);
    api.patch(Kind.AUTOSCALING_RUNNER_SET, namespace, name, patch);
  }

  private List<JsonNode> runnerSets() {
    return whole(api, Kind.EPHEMERAL_RUNNER_SET, namespace, selector());
  }

  private String selector() {
    return "actions.github.com/scale-set-namespace=%s,actions.github.com/scale-set-name=%s"
        .formatted(namespace, name);
  }

  /** An empty namespace stands for all. */
  static List<JsonNode> whole(Api api, Kind kind, String namespace, String selector) {
    return api.listMetadata(kind, namespace, selector).stream()
        .map(
            it ->
                api.get(
                    kind, Manifests.text(it.path("metadata"), "namespace"), Manifests.nameOf(it)))
        .filter(Objects::nonNull)
        .toList();
  }

  @Override
  public String toString() {
    return namespace + "/" + name;
  }
}
