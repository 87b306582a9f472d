package io.runnel.actuator.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RunnerPodTest {
  private static final String SIDECAR_KILLED =
      "{'name': 'dind', 'state': {'terminated': {'exitCode': 137, 'reason': 'Error'}}}";

  private static RunnerPod pod(String status) {
    String json =
        """
        {'spec': {'restartPolicy': 'Never', 'containers': [{'name': 'runner'}],
                  'initContainers': [{'name': 'dind', 'restartPolicy': 'Always'}, {'name': 'setup'}]},
         'status': {'phase': 'Failed', %s}}
        """;
    return RunnerPod.of(Api.JSON.readTree(json.formatted(status).replace('\'', '"')));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"EvictionByEvictionAPI", "PreemptionByScheduler", "DeletionByTaintManager"})
  void anyDisruptionIsCalledAnEviction(String reason) {
    RunnerPod pod =
        pod(
            "'conditions': [{'type': 'DisruptionTarget', 'status': 'True', 'reason': '%s', 'message': 'Why'}]"
                .formatted(reason));

    assertThat(pod.detail()).isEqualTo("Evicted (" + reason + "): Why");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"", "docker://", "ghcr.io/actions/actions-runner@", "docker-pullable://runner@"})
  void theImagesDigestIsFoundBehindWhatARuntimePutsFirst(String prefix) {
    RunnerPod pod =
        pod(
            "'containerStatuses': [{'name': 'runner', 'imageID': '%ssha256:0a1b'}]"
                .formatted(prefix));

    assertThat(pod.pod().imageDigest()).isEqualTo("sha256:0a1b");
  }

  @Test
  void aSidecarThatIsKilledAfterTheRunnerIsNotBlamed() {
    RunnerPod pod =
        pod(
            "'initContainerStatuses': [%s], 'containerStatuses': [{'name': 'runner', 'state': {'terminated': {'exitCode': 0}}}]"
                .formatted(SIDECAR_KILLED));

    assertThat(pod.setback().container()).isEqualTo("runner");
  }

  @Test
  void aSidecarThatIsKilledAfterAnInitContainerIsNotBlamed() {
    RunnerPod pod =
        pod(
            "'initContainerStatuses': [%s, {'name': 'setup', 'state': {'terminated': {'exitCode': 2}}}]"
                .formatted(SIDECAR_KILLED));

    assertThat(pod.setback().container()).isEqualTo("setup");
  }
}
