package io.runnel.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.runnel.actuator.cluster.Api;
import io.runnel.actuator.pool.Kind;
import io.runnel.sandbox.ControlPlane;
import io.runnel.sandbox.TestClusters;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/**
 * What the command changes in a cluster, and when it refuses. {@link CutOverTrial} has the real
 * ARC.
 */
class CutOverTest {
  private static final String ARC =
      """
      apiVersion: actions.github.com/v1alpha1
      kind: AutoscalingRunnerSet
      metadata:
        name: %2$s
        annotations: {runner-scale-set-id: "7"}
        finalizers: [autoscalingrunnerset.actions.github.com/finalizer]
      spec: {githubConfigUrl: "https://github.com/Acme", githubConfigSecret: github, maxRunners: 5}
      ---
      apiVersion: actions.github.com/v1alpha1
      kind: EphemeralRunnerSet
      metadata:
        name: runners
        labels: {actions.github.com/scale-set-namespace: %1$s, actions.github.com/scale-set-name: %2$s}
      spec: {replicas: 3, patchID: 9}
      """;
  private static final String LISTENER =
      """
      apiVersion: v1
      kind: Pod
      metadata:
        name: listener
        labels:
          actions.github.com/scale-set-namespace: %1$s
          actions.github.com/scale-set-name: %1$s
          app.kubernetes.io/component: runner-scale-set-listener
      spec: {containers: [{name: listener, image: listener}]}
      """;

  private final ControlPlane plane = Testbed.withCrds(TestClusters.shared());
  private final String name = plane.newNamespace("cutover");
  private final Api api =
      Api.of(plane.client(), new SimpleMeterRegistry()).writingWhile(() -> true);

  @Test
  void eachStepWaitsForTheOneBefore() {
    plane.installScaleSetCrds();
    plane.apply(name, ARC.formatted(name, name));
    plane.apply(name, LISTENER.formatted(name));

    assertThat(refusal()).contains("No RunnerPool in this cluster serves");
    plane.apply(name, PoolYaml.template(name, "scaleSet: {}, maxRunners: 5"));
    assertThat(refusal()).contains("is not ready, so ARC still serves the set");
    assertThat(refusal("--retire")).contains("Cut over first");
    assertThat(runnerSet().path("spec").has("listenerTemplate")).isFalse();

    declare("SetContested");
    assertThat(refusal()).contains("listener still runs");
    assertThat(runners().at("/spec/replicas").asInt()).isEqualTo(3);
    api.delete(Kind.POD, name, "listener");
    assertThat(refusal()).contains("ARC's listener has been let back");
    assertThat(runnerSet().at("/spec/listenerTemplate/spec/nodeSelector")).isEmpty();
    assertThat(runners().at("/spec/replicas").asInt()).isEqualTo(3);

    declare("Scaling");
    assertThat(run().exitCode()).isZero();
    assertThat(runners().at("/spec/replicas").asInt()).isZero();
    assertThat(runners().at("/metadata/finalizers/0").asString())
        .isEqualTo("runnel.io/keep-scale-set");

    assertThat(run("--retire").exitCode()).isZero();
    assertThat(runnerSet().path("metadata").has("deletionTimestamp")).isTrue();
    assertThat(runnerSet().at("/metadata/annotations").has("runner-scale-set-id")).isFalse();
    assertThat(runners().at("/metadata/finalizers")).isEmpty();
  }

  @Test
  void aRollBackDrainsThePoolOnlyOnceArcHasAListener() {
    plane.installScaleSetCrds();
    plane.apply(
        name, ARC.formatted(name, name) + PoolYaml.template(name, "scaleSet: {}, maxRunners: 5"));
    declare("Scaling");
    assertThat(run().exitCode()).isZero();

    assertThat(refusal("--roll-back")).contains("ARC has made no listener");
    assertThat(isDraining()).isFalse();

    plane.apply(name, LISTENER.formatted(name));
    assertThat(run("--roll-back").exitCode()).isZero();
    assertThat(isDraining()).isTrue();
    assertThat(runnerSet().at("/spec/listenerTemplate/spec/nodeSelector")).isEmpty();
  }

  private void declare(String reason) {
    String status =
        """
        {"status": {"conditions": [{"type": "Ready", "status": "True", "reason": "%s", "message": "",
          "observedGeneration": 1, "lastTransitionTime": "2026-01-01T00:00:00Z"}]}}""";
    api.patch(
        Kind.RUNNER_POOL, name, name + "/status", Api.JSON.readTree(status.formatted(reason)));
  }

  private boolean isDraining() {
    return api.get(Kind.RUNNER_POOL, name, name).at("/spec/draining").asBoolean(false);
  }

  private JsonNode runnerSet() {
    return api.get(Kind.AUTOSCALING_RUNNER_SET, name, name);
  }

  private JsonNode runners() {
    return api.get(Kind.EPHEMERAL_RUNNER_SET, name, "runners");
  }

  private String refusal(String... flags) {
    Program.Result result = run(flags);
    assertThat(result.exitCode()).isEqualTo(1);
    return result.err();
  }

  private Program.Result run(String... flags) {
    var args =
        Stream.of(
            "cutover", name + "/" + name, "--timeout", "1s", "--kubeconfig", plane.kubeconfig());
    return Program.runnel().run(Stream.concat(args, Stream.of(flags)).toArray());
  }
}
