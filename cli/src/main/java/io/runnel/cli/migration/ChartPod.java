package io.runnel.cli.migration;

import io.runnel.actuator.pool.ContainerMode;
import io.runnel.actuator.pool.Manifests;
import io.runnel.actuator.yaml.Node;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.MissingNode;
import tools.jackson.dataformat.yaml.YAMLMapper;

/**
 * A pod's spec, less what ARC's chart adds for a container mode and Runnel adds again. A pod that
 * differs from the chart's in more than additions has no mode, and stays as it was written.
 */
record ChartPod(@Nullable ContainerMode mode, Node spec) {
  static final JsonNode RUNNER =
      yaml(
          "{name: runner, image: 'ghcr.io/actions/actions-runner:latest', command: [/home/runner/run.sh]}");

  private static final JsonNode DAEMON =
      yaml(
          """
          name: dind
          image: docker:dind
          args: [dockerd, "--host=unix:///var/run/docker.sock", "--group=$(DOCKER_GROUP_GID)"]
          env: [{name: DOCKER_GROUP_GID, value: "123"}]
          securityContext: {privileged: true}
          volumeMounts:
            - {name: work, mountPath: /home/runner/_work}
            - {name: dind-sock, mountPath: /var/run}
            - {name: dind-externals, mountPath: /home/runner/externals}
          """);
  private static final JsonNode COPIER =
      yaml(
          """
          name: init-dind-externals
          command: [cp]
          args: [-r, /home/runner/externals/., /home/runner/tmpDir/]
          volumeMounts: [{name: dind-externals, mountPath: /home/runner/tmpDir}]
          """);
  private static final String HOOKS = "ACTIONS_RUNNER_CONTAINER_HOOKS";

  /** Go writes these where nothing was set. In emptyDir: {}, by contrast, the key is the point. */
  private static final Set<String> NOTHING_IF_EMPTY =
      Set.of("resources", "metadata", "env", "volumeMounts", "volumes", "initContainers");

  /** The mode is null unless a values file states it. */
  static ChartPod of(Node written, @Nullable ContainerMode stated) {
    Node pod = tidy(written);
    ContainerMode mode = stated != null ? stated : recognise(pod);
    if (mode != null) {
      JsonNode parts = parts(mode, pod);
      JsonNode runnerParts = parts.at("/containers/0");
      pod = withoutAny(pod, "volumes", parts);
      pod =
          withRunner(
              pod,
              it -> withoutAny(withoutAny(it, "env", runnerParts), "volumeMounts", runnerParts));
    }
    if (mode == ContainerMode.DIND) {
      pod = withoutDocker(pod, stated == null);
    }
    if (pod.get("containers").items().size() == 1) {
      pod = without(pod, "containers", it -> same(it.json(), RUNNER));
    }
    return new ChartPod(mode, pod);
  }

  private static @Nullable ContainerMode recognise(Node pod) {
    JsonNode runner = named(pod.get("containers"), "runner").json();
    for (ContainerMode mode : ContainerMode.values()) {
      JsonNode parts = parts(mode, pod);
      JsonNode variables = parts.at("/containers/0/env");
      if (same(
              Manifests.find(runner.path("env"), "name", HOOKS),
              Manifests.find(variables, "name", HOOKS))
          && hasNames(runner.path("env"), variables)
          && hasNames(runner.path("volumeMounts"), parts.at("/containers/0/volumeMounts"))
          && hasNames(pod.json().path("volumes"), parts.path("volumes"))
          && (mode != ContainerMode.DIND || hasChartsDocker(pod))) {
        return mode;
      }
    }
    // The chart names the account after the mode, whatever the values have replaced in the pod.
    if (!pod.get("serviceAccountName").text("").matches(".*-gha-r.*-kube-mode")) {
      return null;
    }
    return named(pod.get("volumes"), "work").isPresent()
        ? ContainerMode.KUBERNETES
        : ContainerMode.KUBERNETES_NOVOLUME;
  }

  private static JsonNode parts(ContainerMode mode, Node pod) {
    return mode.pod(named(pod.get("containers"), "runner").get("image").text(""));
  }

  private static boolean hasNames(JsonNode list, JsonNode wanted) {
    return wanted
        .valueStream()
        .noneMatch(it -> Manifests.find(list, "name", Manifests.text(it, "name")).isMissingNode());
  }

  private static boolean hasChartsDocker(Node pod) {
    Node sidecar = named(pod.get("initContainers"), "dind");
    Node daemon = sidecar.isPresent() ? sidecar : named(pod.get("containers"), "dind");
    Node copier = named(pod.get("initContainers"), "init-dind-externals");
    return same(daemon.without("restartPolicy").without("startupProbe").json(), DAEMON)
        && same(copier.without("image").json(), COPIER)
        && same(
            copier.get("image").json(), named(pod.get("containers"), "runner").get("image").json());
  }

  /**
   * A container with only a name keeps a place: that of a daemon which is no sidecar, or one ahead
   * of init containers that may use Docker.
   */
  private static Node withoutDocker(Node written, boolean rendered) {
    List<String> docker = List.of("init-dind-externals", "dind");
    Node pod = written;
    if (rendered) {
      pod = without(pod, "initContainers", it -> docker.contains(it.get("name").text("")));
      pod = withContainer(pod, "dind", it -> it.holding(Map.of("name", it.get("name"))));
    }
    Node own = pod.get("initContainers");
    List<Node> all = new ArrayList<>();
    for (String name : docker) {
      if (!named(own, name).isPresent() && !named(pod.get("containers"), name).isPresent()) {
        all.add(own.holding(Map.of("name", own.holding(name))));
      }
    }
    all.addAll(own.items());
    return own.isPresent() ? pod.with("initContainers", own.holding(all)) : pod;
  }

  private static Node tidy(Node node) {
    if (node.json().isArray()) {
      return node.holding(node.items().stream().map(ChartPod::tidy).toList());
    }
    if (!node.isMapping()) {
      return node;
    }
    Map<String, Node> entries = new LinkedHashMap<>();
    node.entries().forEach((key, value) -> entries.put(key, tidy(value)));
    entries
        .entrySet()
        .removeIf(it -> NOTHING_IF_EMPTY.contains(it.getKey()) && !says(it.getValue()));
    return node.holding(entries);
  }

  /** False for nothing, and for an empty text, list or mapping. */
  static boolean says(Node node) {
    return node.json().isContainer() ? !node.json().isEmpty() : !node.text("").isEmpty();
  }

  /** An empty place if the list has no such item. */
  static Node named(Node list, String name) {
    return list.items().stream()
        .filter(item -> item.get("name").text("").equals(name))
        .findFirst()
        .orElse(list.holding(MissingNode.getInstance()));
  }

  static Node withRunner(Node pod, UnaryOperator<Node> change) {
    return withContainer(pod, "runner", change);
  }

  private static Node withContainer(Node pod, String name, UnaryOperator<Node> change) {
    Node list = pod.get("containers");
    return pod.with(
        "containers",
        list.holding(
            list.items().stream()
                .map(it -> it.get("name").text("").equals(name) ? change.apply(it) : it)
                .toList()));
  }

  /** A list that ends up empty goes too. */
  static Node without(Node parent, String key, Predicate<Node> unwanted) {
    List<Node> kept = parent.get(key).items().stream().filter(unwanted.negate()).toList();
    return kept.isEmpty() ? parent.without(key) : parent.with(key, parent.get(key).holding(kept));
  }

  private static Node withoutAny(Node parent, String key, JsonNode parts) {
    return without(
        parent, key, item -> parts.path(key).valueStream().anyMatch(it -> same(item.json(), it)));
  }

  /** Quotes make no difference. */
  private static boolean same(JsonNode one, JsonNode other) {
    return one.equals(
        (a, b) ->
            a.isValueNode() && b.isValueNode()
                ? a.asString("").compareTo(b.asString(""))
                : a.equals(b) ? 0 : 1,
        other);
  }

  private static JsonNode yaml(String text) {
    return YAMLMapper.shared().readTree(text);
  }
}
