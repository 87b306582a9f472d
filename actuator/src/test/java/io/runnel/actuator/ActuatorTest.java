package io.runnel.actuator;

import static io.runnel.actuator.Rig.eventually;
import static io.runnel.actuator.pool.Kind.DEPLOYMENT;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.fabric8.kubernetes.client.KubernetesClient;
import io.runnel.actuator.pool.Kind;
import io.runnel.actuator.pool.Manifests;
import io.runnel.actuator.pool.PoolFiles;
import io.runnel.sandbox.ControlPlane;
import io.runnel.sandbox.TestClusters;
import io.runnel.schemas.Finding;
import io.runnel.schemas.JobState;
import io.runnel.schemas.event.ClusterReport;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ActuatorTest {
  private static final String LINUX =
      "organization: acme, maxRunners: 9, targetRef: {kind: Deployment, name: linux}";

  @AutoClose private final Rig rig = new Rig();

  private void linuxPool(String more) {
    rig.workload(DEPLOYMENT, "linux", 0);
    rig.pool("linux", LINUX + more);
  }

  private void lease(String holder) {
    rig.apply(
        "apiVersion: coordination.k8s.io/v1\nkind: Lease\nmetadata: {name: runnel-actuator}\nspec: {holderIdentity: '%s'}"
            .formatted(holder));
  }

  @Test
  void withoutAScalerItKeepsSizesAndFillsMinimumsAndThenObeysAgain() {
    rig.workload(DEPLOYMENT, "big", 4);
    rig.pool("big", "organization: acme, maxRunners: 9, targetRef: {kind: Deployment, name: big}");
    linuxPool(", minRunners: 2");
    rig.scaler.down(true);

    Actuator actuator = rig.launch(rig.options(), rig.fleet(null));

    rig.awaitReplicas(DEPLOYMENT, "linux", 2);
    rig.awaitState("big", "Holding");
    assertThat(rig.replicas(DEPLOYMENT, "big")).isEqualTo(4);
    assertThat(actuator.isReady()).isFalse();
    rig.scaler.down(false);
    rig.awaitReplicas(DEPLOYMENT, "big", 0);
  }

  @Test
  void anOldCommandIsNotObeyedAndAnHraEntryIsRenewedDuringAHold() {
    rig.runnerDeployment("arc", 0);
    rig.hra("arc", "minReplicas: 0, maxReplicas: 9");
    Actuator first = rig.start();
    first.close();
    rig.scaler.down(true);
    Instant soon = Instant.now().plus(ofMinutes(5)).truncatedTo(ChronoUnit.SECONDS);
    rig.patch(
        Kind.HRA,
        "arc",
        "{'spec': {'capacityReservations': [{'name': 'runnel', 'replicas': 3, 'expirationTime': '%s'}]}}"
            .formatted(soon));

    rig.launch(rig.options(), rig.fleet(null));

    eventually(
        () ->
            assertThat(
                    Manifests.time(
                        rig.get(Kind.HRA, "arc").at("/spec/capacityReservations/0/expirationTime")))
                .isAfter(soon));
    assertThat(rig.get(Kind.HRA, "arc").at("/spec/capacityReservations/0/replicas").asInt())
        .isEqualTo(3);
  }

  @Test
  void aPoolDeletedWhileTheActuatorWasAwayIsRetiredAndItsTargetLeftAlone() {
    linuxPool(", minRunners: 2");
    Actuator first = rig.start();
    rig.awaitReplicas(DEPLOYMENT, "linux", 2);
    first.close();
    rig.admin.delete(Kind.RUNNER_POOL, rig.namespace, "linux");

    rig.start();

    assertThat(rig.scaler.pools(Rig.FLEET)).isEmpty();
    assertThat(rig.replicas(DEPLOYMENT, "linux")).isEqualTo(2);
  }

  @Test
  void aStandbyReportsNothingAndTakesOverWhenTheLeaderStops() {
    linuxPool("");
    Actuator leader = rig.start();
    Actuator standby = rig.start();
    assertThat(standby.findings().toString()).contains("It stands by");
    assertThat(rig.scaler.reports().stream().map(ClusterReport::session).distinct()).hasSize(1);

    leader.close();
    rig.queued(1, "linux");

    rig.awaitReplicas(DEPLOYMENT, "linux", 1);
    assertThat(rig.scaler.reports().stream().map(ClusterReport::term).distinct())
        .containsExactly(1L, 2L);
  }

  @Test
  void anActuatorStopsWritingWhenItLosesTheLeaseAndTakesItBackOnceThatHasExpired() {
    linuxPool("");
    Actuator actuator = rig.start();

    lease("elsewhere");
    eventually(
        () -> assertThat(actuator.findings().toString()).contains("It stands by while elsewhere"));
    rig.queued(1, "linux");
    eventually(() -> assertThat(rig.scaler.log()).contains("CLUSTER_SILENT"));

    assertThat(rig.replicas(DEPLOYMENT, "linux")).isZero();
    rig.awaitReplicas(DEPLOYMENT, "linux", 1);
  }

  @Test
  void aSecondClusterUnderALiveNameIsRefusedUntilTheFirstHasGone() throws Exception {
    Actuator first = rig.start();
    try (Rig other = new Rig()) {
      other.workload(DEPLOYMENT, "linux", 0);
      other.pool("linux", LINUX + ", minRunners: 1");

      Actuator second = rig.launch(other.options(), other.fleet(null));

      assertThat(other.awaitState("linux", "ClusterRefused")).contains("under the name local");
      rig.awaitHeartbeats(3);
      assertThat(second.isReady()).isFalse();
      assertThat(other.replicas(DEPLOYMENT, "linux")).isZero();
      first.close();
      other.awaitReplicas(DEPLOYMENT, "linux", 1);
    }
  }

  @Test
  void aDryRunWritesNothingAndShowsBothSizes() {
    linuxPool("");
    rig.pool(
        "own", "organization: acme, labels: [own], maxRunners: 2, minRunners: 1, template: {}");
    Actuator actuator =
        rig.launch(
            new ActuatorOptions(
                "local", rig.plane.client(), rig.namespace, true, null, true, rig.timing),
            rig.fleet(null));

    eventually(
        () ->
            assertThat(actuator.findings().toString())
                .contains("Runnel wants 1, and template has 0."));

    assertThat(rig.meters.find("runnel.actuator.writes").counters()).isEmpty();
    assertThat(rig.names(Kind.LEASE)).isEmpty();
    assertThat(rig.get(Kind.RUNNER_POOL, "linux").has("status")).isFalse();
  }

  @Test
  void poolsFromFilesNeedNoClusterInADryRunAndScaleTheirTargetsOtherwise(@TempDir Path folder)
      throws IOException {
    Path file =
        Files.writeString(
            folder.resolve("pools.yaml"),
            "apiVersion: runnel.io/v1alpha1\nkind: RunnerPool\nmetadata: {name: linux, namespace: %s}\nspec: {%s}"
                .formatted(rig.namespace, LINUX));
    PoolFiles files = PoolFiles.read(List.of(file));
    Actuator dry =
        rig.launch(
            new ActuatorOptions("local", null, "default", false, files, true, rig.timing),
            rig.fleet(null));
    eventually(() -> assertThat(dry.isReady()).isTrue());
    rig.queued(1, "linux");
    assertThat(rig.scaler.stateOf(Rig.FLEET, 1)).isEqualTo(JobState.RESERVED);
    dry.close();

    rig.workload(DEPLOYMENT, "linux", 0);
    rig.launch(
        new ActuatorOptions(
            "local", rig.plane.client(), rig.namespace, false, files, false, rig.timing),
        rig.fleet(null));

    rig.awaitReplicas(DEPLOYMENT, "linux", 1);
  }

  @Test
  void aPoolMustFitOneFleetAndItsNamespacesScopes() {
    rig.pool("unnamed", "organization: acme, maxRunners: 1, template: {}");
    rig.pool("mistyped", "fleet: clod, organization: acme, maxRunners: 1, template: {}");
    rig.pool("greedy", "fleet: web, organization: acme, maxRunners: 1, template: {}");
    ServedFleet web =
        new ServedFleet(
            "web", List.of(new ServedFleet.Namespace(rig.namespace, List.of("acme/web"))), null);

    rig.launch(rig.options(), rig.fleet(null), web);

    assertThat(rig.awaitState("unnamed", "InvalidPool"))
        .endsWith("Set spec.fleet to one of: cloud, web.");
    assertThat(rig.awaitState("mistyped", "InvalidPool")).contains("no fleet named clod");
    assertThat(rig.awaitState("greedy", "PermissionMissing"))
        .contains("may not register runners with organization acme");
  }

  @Test
  void aRoleInOneNamespaceIsEnoughAndAMissingVerbIsNamed() {
    String role =
        """
        apiVersion: rbac.authorization.k8s.io/v1
        kind: Role
        metadata: {name: runnel}
        rules:
          - {apiGroups: [""], resources: [namespaces], verbs: [get]}
          - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [get, create, patch]}
          - {apiGroups: [runnel.io, apps, ""], resources: [runnerpools, deployments, pods], verbs: [list, watch]}
          - {apiGroups: [runnel.io, ""], resources: [runnerpools/status, pods], verbs: [patch]}
          - {apiGroups: [""], resources: [events], verbs: [create, list]}
          - {apiGroups: [""], resources: [pods/log], verbs: [get]}
        """;
    rig.apply(role);
    rig.apply(
        """
        apiVersion: rbac.authorization.k8s.io/v1
        kind: RoleBinding
        metadata: {name: runnel}
        roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: runnel}
        subjects: [{kind: ServiceAccount, name: default}]
        """);
    KubernetesClient limited = rig.asServiceAccount();
    linuxPool(", minRunners: 1");

    Actuator actuator =
        rig.launch(
            new ActuatorOptions("local", limited, rig.namespace, false, null, false, rig.timing),
            rig.fleet(null));

    assertThat(rig.awaitState("linux", "PermissionMissing")).contains("deployments/scale");
    assertThat(actuator.findings().toString())
        .contains("may not patch deployments/scale in " + rig.namespace + ".");
    rig.apply(role + "  - {apiGroups: [apps], resources: [deployments/scale], verbs: [patch]}");
    rig.awaitReplicas(DEPLOYMENT, "linux", 1);
    eventually(
        () ->
            assertThat(actuator.findings())
                .allMatch(finding -> finding.level() == Finding.Level.OK));
  }

  @Test
  void itOutlastsAMissingCrdAndAnApiServerThatGoesAway() throws Exception {
    try (ControlPlane bare = TestClusters.start();
        Rig own = new Rig(bare, rig.timing)) {
      Actuator actuator = own.launch(own.options(), new ServedFleet(Rig.FLEET, List.of(), null));
      eventually(() -> assertThat(actuator.isReady()).isTrue());
      assertThat(actuator.findings().toString())
          .contains("no CRD for RunnerPool", "no CRD for HorizontalRunnerAutoscaler");

      Rig.installCrd(bare);
      own.workload(DEPLOYMENT, "linux", 0);
      own.pool("linux", LINUX + ", minRunners: 1");
      own.awaitReplicas(DEPLOYMENT, "linux", 1);

      bare.stopApiServer();
      eventually(() -> assertThat(actuator.isReady()).isFalse());
      bare.startApiServer();
      own.pool("linux", LINUX + ", minRunners: 2");
      own.awaitReplicas(DEPLOYMENT, "linux", 2);
      assertThat(own.scaler.reports()).allMatch(report -> report.removedPools().isEmpty());
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "organization: acme, template: {} | spec.maxRunners: Required",
        "organization: acme, maxRunners: 1 | either targetRef or template",
        "maxRunners: 1, template: {} | needs one of repository",
        "organization: a, enterprise: b, maxRunners: 1, template: {} | only one of repository",
        "organization: acme, maxRunners: 1, minIdle: 2, template: {} | minIdle is above maxRunners",
        "organization: acme, maxRunners: 1, reservationTimeout: 30, template: {} | spec.reservationTimeout",
        "organization: acme, maxRunners: 1, reservationTimeout: soon, template: {} | spec.reservationTimeout",
        "organization: acme, maxRunners: 1, schedules: [{start: '9am', end: '18:00'}], template: {} | schedules[0].start"
      })
  void theApiServerRefusesAWrongPool(String spec, String cause) {
    assertThatThrownBy(() -> rig.pool("wrong", spec)).hasMessageContaining(cause);
  }
}
