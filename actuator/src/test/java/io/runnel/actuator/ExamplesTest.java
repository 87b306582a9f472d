package io.runnel.actuator;

import static io.runnel.actuator.Rig.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.runnel.actuator.pool.Kind;
import io.runnel.actuator.pool.Manifests;
import io.runnel.actuator.pool.PoolFiles;
import io.runnel.sandbox.github.StandInGitHub;
import io.runnel.schemas.JobState;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

class ExamplesTest {
  @ParameterizedTest
  @CsvSource({
    "plain, x64",
    "arm64, arm64",
    "docker-in-docker, docker",
    "deployment, warm-cache",
    "exact-labels, gpu-large"
  })
  void anExampleIsValidAndStartsAPodForItsLabel(String example, String label) throws Exception {
    try (Rig rig = new Rig()) {
      rig.apply(valid(example + ".yaml").replace("namespace: ci", "namespace: " + rig.namespace));
      rig.start(rig.clientOf(rig.github()));

      rig.queued(1, label);

      assertThat(rig.scaler.stateOf(Rig.FLEET, 1)).isEqualTo(JobState.RESERVED);
      eventually(() -> assertThat(rig.names(Kind.POD)).isNotEmpty());
    }
  }

  /** The runner asks the daemon to bind these paths, which the daemon looks up on its own side. */
  @ParameterizedTest
  @ValueSource(strings = {"/var/run/docker.sock", "/home/runner/_work"})
  void theRunnerAndItsDockerDaemonShareWhatJobContainersMount(String path) throws Exception {
    JsonNode pod = podOf("docker-in-docker");
    JsonNode daemon = Manifests.find(pod.path("initContainers"), "name", "dind");
    JsonNode runner = Manifests.find(pod.path("containers"), "name", "runner");

    assertThat(mountsOver(daemon, path)).hasSize(1).isEqualTo(mountsOver(runner, path));
    assertThat(daemon.path("args").valueStream().map(JsonNode::asString))
        .contains("--host=unix:///var/run/docker.sock");
  }

  @Test
  void theHooksFindTheirVolumeOrTheirImage() throws Exception {
    JsonNode shared = podOf("kubernetes-mode");
    assertThat(variable(shared, "ACTIONS_RUNNER_CONTAINER_HOOKS")).endsWith("/k8s/index.js");
    assertThat(Manifests.find(shared.path("volumes"), "name", "work").toString()).contains("50Gi");

    JsonNode copied = podOf("kubernetes-novolume");
    assertThat(variable(copied, "ACTIONS_RUNNER_IMAGE"))
        .isEqualTo(copied.at("/containers/0/image").asString());
    assertThat(Manifests.find(copied.path("volumes"), "name", "work").isMissingNode()).isTrue();
  }

  @Test
  void aRunnerGetsTheProxyAndTheAuthority() throws Exception {
    JsonNode pod = podOf("proxy");

    assertThat(variable(pod, "https_proxy")).startsWith("http://$(RUNNEL_HTTPS_PROXY_USERNAME):");
    assertThat(mountsOver(pod.at("/containers/0"), variable(pod, "NODE_EXTRA_CA_CERTS")))
        .hasSize(1);
  }

  /** The spec of an idle runner's pod, as the API server has stored it. */
  private static JsonNode podOf(String example) throws Exception {
    try (Rig rig = new Rig()) {
      rig.apply(valid(example + ".yaml").replace("namespace: ci", "namespace: " + rig.namespace));
      String pool = rig.names(Kind.RUNNER_POOL).get(0);
      rig.patch(Kind.RUNNER_POOL, pool, "{'spec': {'minIdle': 1}}");
      StandInGitHub github = rig.github();
      github.scaleSets().create("orgs/acme", pool);
      rig.start(rig.clientOf(github));
      eventually(() -> assertThat(rig.names(Kind.POD)).hasSize(1));
      return rig.get(Kind.POD, rig.names(Kind.POD).get(0)).path("spec");
    }
  }

  private static String variable(JsonNode pod, String name) {
    return Manifests.text(Manifests.find(pod.at("/containers/0/env"), "name", name), "value");
  }

  private static List<JsonNode> mountsOver(JsonNode container, String path) {
    return container
        .path("volumeMounts")
        .valueStream()
        .filter(mount -> Path.of(path).startsWith(Manifests.text(mount, "mountPath")))
        .toList();
  }

  @Test
  void theArcExampleIsAdopted() throws Exception {
    try (Rig rig = new Rig()) {
      rig.apply(valid("arc-adoption.yaml").replace("namespace: ci", "namespace: " + rig.namespace));
      rig.start();

      rig.queued(1, "build");

      eventually(
          () ->
              assertThat(
                      rig.get(Kind.HRA, "build")
                          .at("/spec/capacityReservations/0/replicas")
                          .asInt(0))
                  .isEqualTo(1));
    }
  }

  @Test
  void thePoolsOfTheTwoFleetsAreValid() throws IOException {
    valid("two-fleets/pools.yaml");
  }

  private static String valid(String example) throws IOException {
    Path file = Rig.ROOT.resolve("examples").resolve(example);
    PoolFiles files = PoolFiles.read(List.of(file));
    assertThat(files.problems()).isEmpty();
    assertThat(files.notes()).isEmpty();
    assertThat(files.pools()).isNotEmpty();
    return Files.readString(file);
  }
}
