package io.runnel.actuator;

import static io.runnel.actuator.Rig.eventually;
import static io.runnel.actuator.pool.Kind.HRA;
import static io.runnel.actuator.pool.Kind.RUNNER_DEPLOYMENT;
import static io.runnel.schemas.event.JobUpdate.Status.COMPLETED;
import static io.runnel.schemas.event.JobUpdate.Status.IN_PROGRESS;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;

import io.runnel.actuator.pool.Kind;
import io.runnel.actuator.pool.Manifests;
import io.runnel.sandbox.cluster.StandInArc;
import io.runnel.sandbox.github.Fate;
import io.runnel.sandbox.github.JobSpec;
import io.runnel.sandbox.github.StandInGitHub;
import io.runnel.schemas.Reason;
import io.runnel.schemas.Timing;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class ArcPoolsTest {
  private static final String OVER_LINUX =
      "maxRunners: 30, targetRef: {kind: RunnerDeployment, name: linux}";

  @AutoClose private final Rig rig = new Rig();

  private JsonNode entry() {
    return Manifests.find(rig.get(HRA, "linux").at("/spec/capacityReservations"), "name", "runnel");
  }

  private void awaitEntry(int replicas) {
    eventually(() -> assertThat(entry().path("replicas").asInt(-1)).isEqualTo(replicas));
  }

  private Instant effectiveTime() {
    return Manifests.time(rig.get(RUNNER_DEPLOYMENT, "linux").at("/spec/effectiveTime"));
  }

  @Test
  void anHraReservesItsJobsWithoutTheMinimumAndKeepsTheLiveEntriesOfOthers() {
    rig.runnerDeployment("linux", 1);
    rig.hra(
        "linux",
        "minReplicas: 1, maxReplicas: 9, capacityReservations: [{name: old, replicas: 1, expirationTime: '2020-01-01T00:00:00Z'},"
            + " {name: live, replicas: 1, expirationTime: '2999-01-01T00:00:00Z'}]");
    rig.start();

    rig.queued(1, "linux");
    rig.queued(2, "linux");
    awaitEntry(2);

    assertThat(rig.get(HRA, "linux").at("/spec/capacityReservations").findValuesAsString("name"))
        .containsExactly("live", "runnel");
    assertThat(Manifests.time(entry().path("expirationTime")))
        .isAfter(Instant.now().plus(ofMinutes(30)));
    rig.job(1, COMPLETED, "linux", null);
    rig.job(2, COMPLETED, "linux", null);
    awaitEntry(0);
  }

  @Test
  void theEntryLeavesOutTheMinimumOfAnActiveOverride() {
    rig.runnerDeployment("linux", 0);
    rig.hra(
        "linux",
        "minReplicas: 1, maxReplicas: 9, scheduledOverrides: [{startTime: '2020-01-01T00:00:00Z', endTime: '2999-01-01T00:00:00Z', minReplicas: 4}]");
    rig.start();

    rig.queued(1, "linux");

    awaitEntry(1);
  }

  @Test
  void anHraWithPullMetricsIsLeftAloneAndToldWhatToChange() {
    rig.runnerDeployment("linux", 0);
    rig.hra(
        "linux",
        "minReplicas: 0, maxReplicas: 9, metrics: [{type: TotalNumberOfQueuedAndInProgressWorkflowRuns, repositoryNames: [app]}]");
    Actuator actuator = rig.start();

    rig.queued(1, "linux");
    rig.awaitHeartbeats(2);

    assertThat(entry().isMissingNode()).isTrue();
    assertThat(actuator.findings().toString())
        .contains("poll: {interval: 30s, repositories: [acme/app]}");
  }

  @Test
  void jobsRunThroughAModelOfArcOneAfterAnother() {
    StandInGitHub github = rig.github();
    rig.hook(github, Rig.FLEET);
    rig.runnerDeployment("linux", 0);
    rig.hra("linux", "minReplicas: 0, maxReplicas: 2, scaleDownDelaySecondsAfterScaleOut: 0");
    rig.kubelet(github).addNode(10);
    rig.closing(StandInArc.start(rig.plane.client(), rig.namespace, github));
    rig.start();

    for (int i = 0; i < 5; i++) {
      github.jobs().queue(JobSpec.of("acme/app", "linux").lasting(Duration.ofMillis(300)));
    }

    eventually(() -> assertThat(github.jobs().withFate(Fate.SUCCEEDED)).hasSize(5));
    rig.awaitReplicas(RUNNER_DEPLOYMENT, "linux", 0);
  }

  @Test
  void effectiveTimeAdvancesAtAnUnchangedCountAndKeepsAdvancingWhileAJobWaits() {
    rig.runnerDeployment("linux", 0);
    rig.pool("linux", "maxRunners: 1, targetRef: {kind: RunnerDeployment, name: linux}");
    rig.start();
    rig.queued(1, "linux");
    rig.awaitReplicas(RUNNER_DEPLOYMENT, "linux", 1);
    rig.job(1, IN_PROGRESS, "linux", "linux-aaaaa-bbbbb");
    rig.queued(2, "linux");
    Instant first = effectiveTime();

    rig.job(1, COMPLETED, "linux", "linux-aaaaa-bbbbb");

    eventually(() -> assertThat(effectiveTime()).isAfter(first));
    Instant second = effectiveTime();
    rig.apply(
        """
        apiVersion: v1
        kind: Pod
        metadata: {name: linux-aaaaa-ccccc, labels: {runner-deployment-name: linux}}
        spec: {containers: [{name: runner, image: runner}]}
        """);
    eventually(() -> assertThat(effectiveTime()).isAfter(second));
    assertThat(rig.replicas(RUNNER_DEPLOYMENT, "linux")).isEqualTo(1);
  }

  @Test
  void anOverdueJobGetsARunnerBesideThoseThatArcCannotRemove() throws Exception {
    Timing usual = rig.timing;
    try (Rig hasty =
        new Rig(
            new Timing(
                usual.clusterTimeout(),
                usual.unschedulableTimeout(),
                Duration.ofSeconds(1),
                usual.jobCheckInterval(),
                usual.runnerStartTimeout(),
                usual.cleanupAfter(),
                Duration.ZERO))) {
      hasty.runnerDeployment("linux", 0);
      hasty.pool("linux", OVER_LINUX);
      for (String name : List.of("aaaaa", "bbbbb", "ccccc")) {
        hasty.apply(
            """
            apiVersion: v1
            kind: Pod
            metadata:
              name: linux-aaaaa-%s
              labels: {runner-deployment-name: linux}
              annotations: {actions-runner/unregistration-request-timestamp: "2026-01-01T00:00:00Z"}
            spec: {containers: [{name: runner, image: runner}]}
            """
                .formatted(name));
      }
      hasty.start();

      hasty.queued(1, "linux");

      // The job, the help for it, and the three.
      hasty.awaitReplicas(RUNNER_DEPLOYMENT, "linux", 5);
    }
  }

  @Test
  void aRunnerSetIsScaledWithTheScopeAndLabelsThatItDeclares() {
    rig.apply(
        """
        apiVersion: actions.summerwind.dev/v1alpha1
        kind: RunnerSet
        metadata: {name: set}
        spec: {repository: acme/app, labels: [GPU], replicas: 0, serviceName: set, selector: {}, template: {}}
        """);
    rig.pool("set", "maxRunners: 3, targetRef: {kind: RunnerSet, name: set}");
    rig.start();

    rig.queued(1, "gpu");

    rig.awaitReplicas(Kind.RUNNER_SET, "set", 1);
    eventually(
        () ->
            assertThat(rig.get(Kind.RUNNER_POOL, "set").at("/status/reserved").asInt(0))
                .isEqualTo(1));
    eventually(
        () ->
            assertThat(
                    rig.plane.client().v1().events().inNamespace(rig.namespace).list().getItems())
                .anyMatch(
                    event ->
                        event.getReason().equals("Scaled")
                            && event.getMessage().startsWith("From 0 to 1 runners.")));
  }

  @Test
  void aPoolThatIsNewToTheLogKeepsItsSizeForTheAdoptionHold() throws Exception {
    try (Rig held = new Rig(Rig.timing(ofMinutes(10), ofMinutes(5), ofMinutes(10)))) {
      held.runnerDeployment("linux", 20);
      held.pool("linux", OVER_LINUX);

      held.start();

      held.awaitState("linux", "Scaling");
      assertThat(held.get(Kind.RUNNER_POOL, "linux").at("/status/reason").asString())
          .isEqualTo("adoption_hold");
      assertThat(held.replicas(RUNNER_DEPLOYMENT, "linux")).isEqualTo(20);
    }
  }

  @Test
  void driftIsRepairedAndAPersistentOverwriterGetsACondition() {
    rig.runnerDeployment("linux", 0);
    rig.pool("linux", OVER_LINUX);
    rig.start();
    rig.awaitState("linux", "Scaling");

    for (int i = 0; i < 3; i++) {
      rig.runnerDeployment("linux", 7);
      rig.awaitReplicas(RUNNER_DEPLOYMENT, "linux", 0);
    }

    eventually(
        () ->
            assertThat(Manifests.text(rig.condition("linux", "Overwritten"), "message"))
                .contains("keeps changing the size of RunnerDeployment/linux")
                .doesNotStartWith("Someone"));
  }

  @Test
  void nothingIsWrittenWhileNothingChangesNorByARestart() {
    rig.runnerDeployment("linux", 0);
    rig.pool("linux", OVER_LINUX);
    Actuator first = rig.start();
    rig.awaitState("linux", "Scaling");
    rig.awaitHeartbeats(1);
    long writes = rig.writes();

    first.close();
    rig.start();
    rig.awaitHeartbeats(2);

    assertThat(rig.writes()).isEqualTo(writes);
  }

  @Test
  void aBurstOfJobsCostsFewWrites() {
    rig.runnerDeployment("linux", 0);
    rig.pool("linux", "maxRunners: 5000, targetRef: {kind: RunnerDeployment, name: linux}");
    rig.start();
    Instant start = Instant.now();

    LongStream.rangeClosed(1, 5_000).forEach(job -> rig.queued(job, "linux"));

    rig.awaitReplicas(RUNNER_DEPLOYMENT, "linux", 5_000);
    long seconds = Duration.between(start, Instant.now()).toSeconds();
    assertThat(rig.writes()).isLessThanOrEqualTo(Math.max(50, 20 + 2 * seconds));
  }

  @Test
  void aSecondWriterIsRefusedUntilTheFirstHasGone() {
    rig.runnerDeployment("linux", 0);
    rig.hra("linux", "minReplicas: 0, maxReplicas: 9");
    rig.pool("other", OVER_LINUX);
    rig.pool("linux", OVER_LINUX);
    rig.start();

    assertThat(rig.awaitState("other", "Conflict"))
        .contains("HorizontalRunnerAutoscaler/linux already scales");
    rig.awaitState("linux", "Conflict");
    rig.queued(1, "linux");
    awaitEntry(1);
    assertThat(rig.replicas(RUNNER_DEPLOYMENT, "linux")).isZero();

    rig.admin.delete(Kind.RUNNER_POOL, rig.namespace, "other");
    rig.admin.delete(HRA, rig.namespace, "linux");
    rig.awaitReplicas(RUNNER_DEPLOYMENT, "linux", 1);
  }

  @Test
  void aMissingTargetIsShownUntilItArrives() {
    rig.pool("linux", OVER_LINUX);
    rig.start();
    assertThat(rig.awaitState("linux", "TargetMissing"))
        .contains("There is no RunnerDeployment/linux");
    rig.queued(1, "linux");

    rig.runnerDeployment("linux", 0);

    rig.awaitReplicas(RUNNER_DEPLOYMENT, "linux", 1);
    rig.awaitState("linux", "Scaling");
  }

  @Test
  void podsStuckOnArcsFinalizerAreFreedOnlyWithProof() throws Exception {
    try (Rig quick = new Rig(Rig.timing(ofMinutes(10), Duration.ofMillis(200), Duration.ZERO))) {
      StandInGitHub github = quick.github();
      String node = quick.namespace + "-node";
      quick.apply("apiVersion: v1\nkind: Node\nmetadata: {name: " + node + "}");
      quick.runnerDeployment("linux", 0);
      quick.pool("linux", OVER_LINUX);
      github.runners().register("orgs/acme", "dead", "linux");
      github.runners().connect(github.runners().register("orgs/acme", "alive", "linux").id());
      for (String name : List.of("dead", "alive", "foreign")) {
        quick.apply(
            """
            apiVersion: v1
            kind: Pod
            metadata:
              name: %s
              labels: {runner-deployment-name: %s}
              finalizers: [actions.summerwind.dev/runner-pod]
            spec: {nodeName: %s, terminationGracePeriodSeconds: 1, containers: [{name: runner, image: runner}]}
            """
                .formatted(name, name.equals("foreign") ? "another" : "linux", node));
        quick.admin.delete(Kind.POD, quick.namespace, name);
      }

      quick.start(quick.clientOf(github));

      eventually(
          () ->
              assertThat(quick.scaler.actions())
                  .contains(Reason.STUCK_FINALIZER, Reason.DEAD_REGISTRATION));
      quick.awaitHeartbeats(2);
      assertThat(quick.names(Kind.POD)).containsExactly("alive", "foreign");
      assertThat(github.runners().all())
          .extracting(runner -> runner.name())
          .containsExactly("alive");
    }
  }
}
