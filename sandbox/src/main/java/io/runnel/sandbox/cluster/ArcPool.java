package io.runnel.sandbox.cluster;

import static java.time.Duration.ofMinutes;

import io.fabric8.kubernetes.api.model.ContainerBuilder;
import io.fabric8.kubernetes.api.model.EnvVar;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodBuilder;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Collectors;
import tools.jackson.databind.JsonNode;

/** A RunnerDeployment or a RunnerSet, and the pods that ARC makes of it. */
record ArcPool(JsonNode object) {
  private static final Duration GATE = ofMinutes(10);
  private static final String ALPHABET = "bcdfghjklmnpqrstvwxz2456789";
  private static final Map<String, String> VARIABLES =
      Map.of(
          "repository",
          "RUNNER_REPO",
          "organization",
          "RUNNER_ORG",
          "enterprise",
          "RUNNER_ENTERPRISE",
          "group",
          "RUNNER_GROUP",
          "ephemeral",
          "RUNNER_EPHEMERAL");

  String name() {
    return object.at("/metadata/name").asString();
  }

  int replicas() {
    return object.at("/spec/replicas").asInt(1);
  }

  boolean owns(Pod pod) {
    return name().equals(pod.getMetadata().getLabels().get(label()));
  }

  /** ARC replaces no one-job runner while its newest one is younger than {@code effectiveTime}. */
  boolean mayCreateBeside(List<Pod> live) {
    String effective = object.at("/spec/effectiveTime").asString("");
    if (effective.isEmpty() || !runnerSpec().path("ephemeral").asBoolean(true)) {
      return true;
    }
    return live.stream()
        .map(pod -> Instant.parse(pod.getMetadata().getCreationTimestamp()))
        .noneMatch(
            created ->
                created.isAfter(Instant.parse(effective))
                    && Instant.now().isBefore(created.plus(GATE)));
  }

  Pod newPod() {
    var container =
        new ContainerBuilder().withName("runner").withImage("summerwind/actions-runner:latest");
    VARIABLES.forEach(
        (field, variable) ->
            container.addToEnv(new EnvVar(variable, runnerSpec().path(field).asString(""), null)));
    String labels =
        runnerSpec()
            .path("labels")
            .valueStream()
            .map(JsonNode::asString)
            .collect(Collectors.joining(","));
    container.addToEnv(new EnvVar("RUNNER_LABELS", labels, null));
    String replicaSet = suffix(new Random(object.at("/metadata/uid").asString().hashCode()));
    String own = suffix(ThreadLocalRandom.current());
    return new PodBuilder()
        .withNewMetadata()
        .withName(isSet() ? name() + own + "-0" : name() + replicaSet + own)
        .withNamespace(object.at("/metadata/namespace").asString())
        .addToLabels(label(), name())
        .addToLabels("actions-runner", "")
        .endMetadata()
        .withNewSpec()
        .withRestartPolicy("Never")
        .withContainers(container.build())
        .endSpec()
        .build();
  }

  private boolean isSet() {
    return object.path("kind").asString().equals("RunnerSet");
  }

  private String label() {
    return isSet() ? "runnerset-name" : "runner-deployment-name";
  }

  private JsonNode runnerSpec() {
    return object.at(isSet() ? "/spec" : "/spec/template/spec");
  }

  private static String suffix(Random random) {
    return random
        .ints(5, 0, ALPHABET.length())
        .mapToObj(i -> ALPHABET.substring(i, i + 1))
        .collect(Collectors.joining("", "-", ""));
  }
}
