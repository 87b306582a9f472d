package io.runnel.cli.migration;

import io.runnel.actuator.yaml.Node;
import io.runnel.actuator.yaml.Problems;
import io.runnel.actuator.yaml.Spelling;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** The values of ARC's chart gha-runner-scale-set. */
final class ChartValues {
  static final String CHART = "gha-runner-scale-set";

  private static final String CA_VOLUME = "github-server-tls-cert";
  private static final List<String> UNCHANGED =
      List.of(
          "githubConfigUrl",
          "githubConfigSecret",
          "runnerGroup",
          "runnerScaleSetName",
          "minRunners",
          "maxRunners",
          "proxy",
          "githubServerTLS",
          "listenerTemplate",
          "listenerMetrics");
  private static final List<String> KEYS =
      Stream.concat(
              UNCHANGED.stream(),
              Stream.of(
                  "scaleSetLabels",
                  "keyVault",
                  "containerMode",
                  "template",
                  "controllerServiceAccount",
                  "namespaceOverride",
                  "nameOverride",
                  "labels",
                  "annotations",
                  "resourceMeta",
                  "global"))
          .toList();

  private ChartValues() {}

  static boolean areIn(JsonNode document) {
    return !document.has("kind")
        && !document.has("apiVersion")
        && Stream.of("githubConfigUrl", "githubConfigSecret", "runnerScaleSetName")
            .anyMatch(document::has);
  }

  /** As Helm lays one file over another: mappings are merged, and all else is replaced. */
  static Node merge(Node under, Node over) {
    if (!under.isMapping() || !over.isMapping()) {
      return over;
    }
    Map<String, Node> entries = under.entries();
    over.entries().forEach((key, value) -> entries.merge(key, value, ChartValues::merge));
    return over.holding(entries);
  }

  /**
   * The AutoscalingRunnerSet that the chart renders, except that its container mode stays a word
   * and its Secret may stay a mapping.
   */
  static Node runnerSet(Node values, String release, Node namespace, Problems notes) {
    nameOthers(values, KEYS, notes);
    Node mode = values.get("containerMode");
    Node resources = values.get("resourceMeta");
    String name = values.get("runnerScaleSetName").text("");
    name = (name.isEmpty() ? release : name).replace('_', '-');

    Map<String, Node> spec = new LinkedHashMap<>();
    UNCHANGED.forEach(key -> spec.put(key, values.get(key)));
    spec.put("runnerScaleSetLabels", values.get("scaleSetLabels"));
    spec.put("vaultConfig", values.get("keyVault"));
    spec.put("containerMode", mode.get("type"));
    spec.put("ephemeralRunnerMetadata", resources.get("ephemeralRunner"));
    spec.put("template", values.get("template").with("spec", pod(values, name, notes)));
    nameOthers(mode, List.of("type", "kubernetesModeWorkVolumeClaim"), notes);
    nameOthers(resources, List.of("autoscalingRunnerSet", "ephemeralRunner"), notes);

    Map<String, Node> metadata = new LinkedHashMap<>();
    metadata.put("name", values.holding(name));
    Node override = values.get("namespaceOverride");
    metadata.put("namespace", override.text("").isEmpty() ? namespace : override);
    for (String part : List.of("labels", "annotations")) {
      Map<String, Node> entries = values.get(part).entries();
      entries.putAll(resources.get("autoscalingRunnerSet").get(part).entries());
      metadata.put(part, values.holding(entries));
    }
    Node labels = values.holding(metadata).get("labels");
    metadata.put("labels", labels.with(Marks.PART_OF, values.holding(Marks.CHART)));
    return values.holding(
        Map.of("metadata", values.holding(metadata), "spec", values.holding(spec)));
  }

  private static void nameOthers(Node mapping, List<String> carried, Problems notes) {
    mapping
        .entries()
        .forEach(
            (key, value) -> {
              if (carried.contains(key) || !ChartPod.says(value)) {
                return;
              }
              String advice =
                  key.startsWith("kubernetesMode")
                      ? " Make an account that has it, and name that in the pool's template."
                      : Spelling.nearest(key, carried)
                          .filter(word -> Spelling.isSlip(key, word))
                          .map(word -> " Did you mean " + word + "?")
                          .orElse("");
              notes.add(value.remark("is left out: a pool has nothing like it." + advice));
            });
  }

  private static Node pod(Node values, String name, Problems notes) {
    Node pod = values.get("template").get("spec");
    String mode = values.get("containerMode").get("type").text("");
    if (pod.get("containers").items().isEmpty()) {
      pod = pod.with("containers", pod.holding(List.of(pod.holding(ChartPod.RUNNER))));
    }
    if (pod.get("serviceAccountName").text("").isEmpty()) {
      String suffix = mode.startsWith("kubernetes") ? "-gha-rs-kube-mode" : "-gha-rs-no-permission";
      pod = pod.with("serviceAccountName", values.holding(name + suffix));
    }
    Node daemon = ChartPod.named(pod.get("containers"), "dind");
    if (mode.equals("dind") && daemon.isPresent()) {
      notes.add(
          daemon.remark("is left out, as the chart leaves out a container dind in that mode."));
      pod = ChartPod.without(pod, "containers", item -> item.json().equals(daemon.json()));
    }
    Node claim = values.get("containerMode").get("kubernetesModeWorkVolumeClaim");
    if (mode.equals("kubernetes") && claim.isPresent()) {
      Node template = claim.holding(Map.of("spec", claim));
      Node ephemeral = claim.holding(Map.of("volumeClaimTemplate", template));
      pod = add(pod, "volumes", item(claim, "work").with("ephemeral", ephemeral));
    }
    return withAuthority(pod, values.get("githubServerTLS"));
  }

  /** The path stays the chart's, since the image or a job may know it. */
  private static Node withAuthority(Node pod, Node tls) {
    String folder = tls.get("runnerMountPath").text("");
    if (folder.isEmpty()) {
      return pod;
    }
    Node from = tls.get("certificateFrom").get("configMapKeyRef");
    Node key = from.get("key").required();
    Node file = tls.holding((folder + "/" + key.text("")).replaceAll("/+", "/"));
    Node items = tls.holding(List.of(tls.holding(Map.of("key", key)).with("path", key)));
    Node source = tls.holding(Map.of("name", from.get("name").required())).with("items", items);
    return ChartPod.withRunner(
        add(pod, "volumes", item(tls, CA_VOLUME).with("configMap", source)),
        runner -> {
          Node trusting = add(runner, "env", item(tls, "NODE_EXTRA_CA_CERTS").with("value", file));
          trusting =
              add(
                  trusting,
                  "env",
                  item(tls, "RUNNER_UPDATE_CA_CERTS").with("value", tls.holding("1")));
          return add(
              trusting,
              "volumeMounts",
              item(tls, CA_VOLUME).with("mountPath", file).with("subPath", key));
        });
  }

  private static Node item(Node place, String name) {
    return place.holding(Map.of("name", place.holding(name)));
  }

  /** Where the chart puts it. An item of the same name stays. */
  private static Node add(Node parent, String key, Node item) {
    Node list = parent.get(key);
    if (ChartPod.named(list, item.get("name").text("")).isPresent()) {
      return parent;
    }
    List<Node> items = new ArrayList<>(list.items());
    items.add(key.equals("volumes") ? 0 : items.size(), item);
    return parent.with(key, list.holding(items));
  }
}
