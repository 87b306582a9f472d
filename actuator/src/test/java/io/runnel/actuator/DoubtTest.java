package io.runnel.actuator;

import static io.runnel.actuator.Rig.FLEET;
import static io.runnel.actuator.Rig.eventually;
import static io.runnel.actuator.pool.Kind.CONFIG_MAP;
import static io.runnel.actuator.pool.Kind.DEPLOYMENT;
import static io.runnel.actuator.pool.Kind.POD;
import static io.runnel.schemas.event.JobUpdate.Status.IN_PROGRESS;
import static org.assertj.core.api.Assertions.assertThat;

import io.runnel.actuator.pool.Kind;
import io.runnel.sandbox.cluster.StandInKubelet;
import io.runnel.sandbox.github.Call;
import io.runnel.sandbox.github.Fate;
import io.runnel.sandbox.github.Fault;
import io.runnel.sandbox.github.JobSpec;
import io.runnel.sandbox.github.StandInGitHub;
import io.runnel.schemas.JobState;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Evidence that is merely uncertain ends no job. */
class DoubtTest {
  private static final String TEMPLATE = "repository: acme/app, maxRunners: 9, template: {}";
  private static final String DEPLOYED =
      "organization: acme, maxRunners: 5, targetRef: {kind: Deployment, name: linux}";
  private static final JobSpec JOB = JobSpec.of("acme/app", "self-hosted", "linux");

  @AutoClose
  private final Rig rig =
      new Rig(Rig.timing(Duration.ofMinutes(10), Duration.ofSeconds(2), Duration.ZERO));

  private final StandInGitHub github = rig.github();

  private StandInKubelet warm(int runners) {
    StandInKubelet kubelet = rig.kubelet(github);
    kubelet.addNode(20);
    rig.pool("linux", TEMPLATE + ", minRunners: " + runners);
    rig.start(rig.clientOf(github));
    eventually(
        () -> assertThat(github.runners().all()).filteredOn(it -> it.online()).hasSize(runners));
    return kubelet;
  }

  @ParameterizedTest
  @ValueSource(strings = {"pods", "deployments", "runnerpools"})
  void jobsOnADeploymentOutlastARestartWithoutLeaveToList(String refused) {
    List<String> needed = List.of("pods", "deployments", "runnerpools", "deployments/scale");
    rig.grant(needed.toArray(String[]::new));
    rig.workload(DEPLOYMENT, "linux", 0);
    rig.pool("linux", DEPLOYED);
    Actuator first = rig.startAsServiceAccount(null);
    Stream.of(0, 1).forEach(job -> rig.queued(job + 1, "linux"));
    List<String> pods = rig.awaitReadyPods(2);
    Stream.of(0, 1).forEach(job -> rig.job(job + 1, IN_PROGRESS, "linux", pods.get(job)));

    first.close();
    rig.grant(needed.stream().filter(it -> !it.equals(refused)).toArray(String[]::new));
    Actuator second = rig.startAsServiceAccount(null);
    eventually(
        () ->
            assertThat(second.findings().toString())
                .contains("Could not read " + refused)
                .containsAnyOf("answers its reports", "It reports nothing"));
    rig.grant(needed.toArray(String[]::new));

    eventually(() -> assertThat(second.findings().toString()).contains("Runnel wants"));
    rig.awaitHeartbeats(2);
    assertThat(Stream.of(1, 2).map(job -> rig.scaler.stateOf(FLEET, job)))
        .containsOnly(JobState.RUNNING);
    assertThat(rig.names(POD)).isEqualTo(pods);
    assertThat(rig.scaler.log()).doesNotContain("RUNNER_LOST", "POOL_RETIRED");
  }

  @Test
  void aBusyRunnerStaysWhenGitHubAnswers404ForLackOfAccess() {
    warm(1);
    long job = github.jobs().queue(JOB);
    github.calls().failAll(new Fault.Status(404));

    rig.pool("linux", TEMPLATE);

    assertThat(rig.awaitState("linux", "PermissionMissing"))
        .contains("lost access to the repository acme/app");
    assertThat(github.jobs().get(job).fate()).isEqualTo(Fate.RUNNING);
    github.calls().heal();
    rig.awaitState("linux", "Scaling");
    assertThat(github.jobs().interruptions()).isEmpty();
  }

  @Test
  void noRunnerGoesWhileAQueuedJobMayJustHaveTakenIt() {
    warm(3);
    github.runners().allowDeletingBusyRunners();
    long job = github.jobs().queue(JOB);
    rig.queued(job, "linux");

    rig.pool("linux", TEMPLATE);

    rig.awaitDesired("linux", 1);
    rig.awaitHeartbeats(2);
    assertThat(github.calls().count(Call.DELETE_RUNNER)).isZero();
    String busy = github.jobs().get(job).runnerName().orElseThrow();
    rig.job(job, IN_PROGRESS, "linux", busy);
    eventually(() -> assertThat(rig.names(POD)).containsExactly(busy));
  }

  @Test
  void aDeploymentWaitsToHearWhichPodTookAQueuedJob() {
    rig.workload(DEPLOYMENT, "linux", 0);
    rig.pool("linux", DEPLOYED + ", minRunners: 3");
    rig.start();
    List<String> pods = rig.awaitReadyPods(3);
    rig.queued(1, "linux");

    rig.pool("linux", DEPLOYED);

    rig.awaitDesired("linux", 1);
    rig.awaitHeartbeats(2);
    assertThat(rig.replicas(DEPLOYMENT, "linux")).isEqualTo(3);
    rig.job(1, IN_PROGRESS, "linux", pods.get(1));
    eventually(() -> assertThat(rig.names(POD)).containsExactly(pods.get(1)));
  }

  @Test
  void aDeletedPoolStaysUntilItsLastSweepHasSucceeded() {
    String live = warm(1).running().get(0);
    github.calls().failAll(new Fault.Status(502), Call.LIST_RUNNERS);
    long listed = github.calls().count(Call.LIST_RUNNERS, 502);
    eventually(
        () -> assertThat(github.calls().count(Call.LIST_RUNNERS, 502)).isGreaterThan(listed));
    String dead = live.substring(0, live.lastIndexOf('-') + 1) + "00000001";
    github.runners().register("repos/acme/app", dead, "linux");

    rig.admin.delete(Kind.RUNNER_POOL, rig.namespace, "linux");

    eventually(() -> assertThat(rig.scaler.log()).containsAnyOf("last sweep", "POOL_RETIRED"));
    assertThat(rig.names(CONFIG_MAP)).contains("runnel-linux");
    github.calls().heal();
    eventually(() -> assertThat(rig.names(CONFIG_MAP)).doesNotContain("runnel-linux"));
    assertThat(github.runners().all()).isEmpty();
  }

  @Test
  void aTemplateThatKeepsChangingCostsFewRegistrations() throws InterruptedException {
    warm(5);

    for (int edit = 1; edit <= 40; edit++) {
      String label = "{metadata: {labels: {edit: e" + edit + "}}}";
      rig.pool("linux", TEMPLATE.replace("{}", label) + ", minRunners: 5");
      Thread.sleep(150);
    }

    eventually(() -> assertThat(rig.admin.listMetadata(POD, rig.namespace, "edit=e40")).hasSize(5));
    assertThat(github.calls().count(Call.CREATE_RUNNER)).isLessThanOrEqualTo(45);
  }
}
