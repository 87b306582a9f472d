package io.runnel.actuator;

import static io.runnel.actuator.Rig.FLEET;
import static io.runnel.actuator.Rig.eventually;
import static io.runnel.actuator.pool.Kind.JOB;
import static io.runnel.actuator.pool.Kind.POD;
import static io.runnel.actuator.pool.Kind.ROLE;
import static io.runnel.actuator.pool.Kind.ROLE_BINDING;
import static io.runnel.actuator.pool.Kind.RUNNER_POOL;
import static io.runnel.actuator.pool.Kind.SECRET;
import static io.runnel.actuator.pool.Kind.SERVICE_ACCOUNT;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.authorization.v1.SubjectAccessReviewBuilder;
import io.runnel.actuator.pool.Kind;
import io.runnel.sandbox.cluster.StandInKubelet;
import io.runnel.sandbox.github.JobSpec;
import io.runnel.sandbox.github.StandInGitHub;
import io.runnel.schemas.JobState;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

/** The tests play the hooks: they make what those would, under the label that those use. */
class ContainerHooksTest {
  private static final String BY_HAND =
      "template: {spec: {containers: [{name: runner, env: [{name: ACTIONS_RUNNER_CONTAINER_HOOKS, value: /k8s/index.js}]}]}}";
  private static final String MODE = "containerMode: kubernetes-novolume, template: {}";

  @AutoClose
  private final Rig rig = new Rig(Rig.timing(ofSeconds(60), ofSeconds(2), Duration.ZERO));

  private final StandInGitHub github = rig.github();
  private final StandInKubelet kubelet = rig.kubelet(github);

  private void declare(String spec) {
    rig.hook(github, FLEET);
    kubelet.addNode(10);
    rig.pool("pods", "organization: acme, maxRunners: 5, " + spec);
  }

  private long runAJob() {
    long job = github.jobs().queue(JobSpec.of("acme/app", "self-hosted"));
    eventually(() -> assertThat(rig.scaler.stateOf(FLEET, job)).isEqualTo(JobState.RUNNING));
    return job;
  }

  private void playHooks(String runner) {
    rig.apply(
        """
        apiVersion: v1
        kind: Pod
        metadata: {name: %1$s-workflow, labels: {runner-pod: %1$s}}
        spec: {containers: [{name: job, image: node}]}
        ---
        apiVersion: v1
        kind: Secret
        metadata: {name: %1$s-secret-1, labels: {runner-pod: %1$s}}
        ---
        apiVersion: batch/v1
        kind: Job
        metadata: {name: %1$s-step-1, labels: {runner-pod: %1$s}}
        spec:
          suspend: true
          template: {spec: {restartPolicy: Never, containers: [{name: job, image: node}]}}
        """
            .formatted(runner));
  }

  private void awaitOnly(String runner) {
    eventually(
        () -> {
          assertThat(rig.names(POD)).containsExactly(runner + "-workflow");
          assertThat(rig.names(SECRET)).containsExactly(runner + "-secret-1");
          assertThat(rig.names(JOB)).containsExactly(runner + "-step-1");
        });
  }

  @ParameterizedTest
  @ValueSource(strings = {MODE, BY_HAND})
  void whatTheHooksMakeIsShieldedAndGoesWithItsRunner(String spec) {
    declare(spec);
    rig.start(rig.clientOf(github));
    long job = runAJob();
    String runner = github.jobs().get(job).runnerName().orElseThrow();
    String workflow = runner + "-workflow";

    playHooks(runner);
    playHooks("someone-else");

    eventually(
        () ->
            assertThat(
                    rig.get(Kind.DISRUPTION_BUDGET, "runnel-pods")
                        .at("/status/currentHealthy")
                        .asInt(0))
                .isEqualTo(2));
    assertThat(rig.evict(workflow)).isFalse();
    JsonNode metadata = rig.get(POD, workflow).path("metadata");
    assertThat(metadata.path("annotations").path("karpenter.sh/do-not-disrupt").asString())
        .isEqualTo("true");
    assertThat(metadata.at("/ownerReferences/0/name").asString()).isEqualTo(runner);

    github.jobs().finish(job);

    awaitOnly("someone-else");
  }

  @Test
  void theJanitorFindsWhatARunnerLeftWhileTheActuatorWasAway() {
    declare(MODE);
    Actuator first = rig.start(rig.clientOf(github));
    long job = runAJob();
    String runner = github.jobs().get(job).runnerName().orElseThrow();
    first.close();
    playHooks(runner);
    playHooks("someone-else");
    rig.admin.delete(POD, rig.namespace, runner);
    eventually(() -> assertThat(rig.names(POD)).doesNotContain(runner));

    rig.start(rig.clientOf(github));

    awaitOnly("someone-else");
  }

  @Test
  void theHooksGetAnAccountThatGoesWithThePool() {
    declare(MODE + ", minIdle: 1");
    rig.start(rig.clientOf(github));
    eventually(() -> assertThat(rig.names(POD)).hasSize(1));

    JsonNode pod = rig.get(POD, rig.names(POD).get(0)).path("spec");
    assertThat(pod.path("serviceAccountName").asString()).isEqualTo("runnel-pods");
    assertThat(pod.has("automountServiceAccountToken")).isFalse();
    eventually(() -> assertThat(hooksMay("create", "pods", "exec")).isTrue());
    assertThat(hooksMay("create", "secrets", "")).isTrue();
    assertThat(hooksMay("get", "configmaps", "")).isFalse();

    rig.admin.delete(RUNNER_POOL, rig.namespace, "pods");

    for (Kind kind : List.of(SERVICE_ACCOUNT, ROLE, ROLE_BINDING)) {
      eventually(() -> assertThat(rig.names(kind)).doesNotContain("runnel-pods"));
    }
  }

  @Test
  void anAccountOfAnotherProgramIsNotTakenOver() {
    rig.apply("apiVersion: v1\nkind: ServiceAccount\nmetadata: {name: runnel-pods}");
    declare(MODE + ", minIdle: 1");
    rig.start(rig.clientOf(github));

    assertThat(rig.awaitState("pods", "Conflict"))
        .contains("ServiceAccount/runnel-pods", "serviceAccountName");
    assertThat(rig.names(POD)).isEmpty();
  }

  @Test
  void withoutTheRightToGrantThePoolNamesTheChartsValue() {
    rig.grant("runnerpools", "pods", "secrets", "configmaps", "events", "poddisruptionbudgets");
    declare(MODE + ", minIdle: 1");
    rig.startAsServiceAccount(rig.clientOf(github));

    assertThat(rig.awaitState("pods", "PermissionMissing")).contains("rbac.pools.containerHooks");
  }

  private boolean hooksMay(String verb, String resource, String subresource) {
    var review =
        new SubjectAccessReviewBuilder()
            .withNewSpec()
            .withUser("system:serviceaccount:" + rig.namespace + ":runnel-pods")
            .withNewResourceAttributes()
            .withNamespace(rig.namespace)
            .withVerb(verb)
            .withResource(resource)
            .withSubresource(subresource)
            .endResourceAttributes()
            .endSpec()
            .build();
    return rig.plane
        .client()
        .authorization()
        .v1()
        .subjectAccessReview()
        .create(review)
        .getStatus()
        .getAllowed();
  }
}
