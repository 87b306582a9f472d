package io.runnel.actuator;

import static io.runnel.actuator.Rig.eventually;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.runnel.actuator.pool.Kind;
import io.runnel.sandbox.cluster.Mishap;
import io.runnel.sandbox.cluster.StandInKubelet;
import io.runnel.sandbox.github.StandInGitHub;
import io.runnel.schemas.Finding;
import io.runnel.schemas.Reason;
import io.runnel.schemas.Timing;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** What the kubelet knows of a pod that cannot run reaches the pool's condition and doctor. */
class CausesTest {
  private static final String WARM = "organization: acme, maxRunners: 3, minRunners: 1, ";
  private static final String TOKEN = "ghs_16C7e42F292c6912E7710c838347Ae178B4a";

  @AutoClose
  private final Rig rig =
      new Rig(
          new Timing(
              ofSeconds(6),
              ofSeconds(2),
              ofMinutes(3),
              ofMinutes(2),
              ofMinutes(10),
              ofMinutes(5),
              Duration.ZERO));

  private final StandInGitHub github = rig.github();
  private final StandInKubelet kubelet = rig.kubelet(github);

  private Actuator start(Mishap mishap, String runners) {
    kubelet.addNode(10);
    kubelet.spoil(mishap);
    rig.pool("linux", WARM + runners);
    return rig.start(rig.clientOf(github));
  }

  private static Finding onlyComplaint(Actuator actuator) {
    List<Finding> complaints =
        actuator.findings().stream().filter(it -> it.subject().endsWith("/linux")).toList();
    assertThat(complaints).singleElement().matches(it -> it.level() != Finding.Level.OK);
    return complaints.get(0);
  }

  @Test
  void anImageThatCannotBePulledIsNamedAndTheJobGoesElsewhere() {
    rig.workload(Kind.DEPLOYMENT, "other", 0);
    rig.pool(
        "other",
        "organization: acme, maxRunners: 3, labels: [big], priority: -1, targetRef: {kind: Deployment, name: other}");
    String said = "Back-off pulling image \"ghcr.io/acme/runer:1\". Not found";
    Actuator actuator =
        start(new Mishap.Waits("ImagePullBackOff", said), "labels: [big], template: {}");
    rig.queued(1, "big");

    assertThat(rig.awaitState("linux", "PodsNotStarting")).contains("ImagePullBackOff", said);
    assertThat(onlyComplaint(actuator).message()).contains(said);
    assertThat(onlyComplaint(actuator).fix()).startsWith("Correct the image's name");
    rig.awaitReplicas(Kind.DEPLOYMENT, "other", 1);

    kubelet.mend();
    rig.awaitState("linux", "Scaling");
  }

  @Test
  void aVolumeThatCannotBeMountedIsNamedAlsoAcrossARestart() {
    String said = "MountVolume.SetUp failed for volume \"tools\" : configmap \"tools\" not found";
    rig.workload(Kind.STATEFUL_SET, "linux", 0);
    Actuator first =
        start(new Mishap.Warns("FailedMount", said), "targetRef: {kind: StatefulSet, name: linux}");
    assertThat(rig.awaitState("linux", "PodsNotStarting")).contains("FailedMount", said);

    first.close();
    int before = rig.scaler.reports().size();
    rig.start();

    rig.awaitHeartbeats(1);
    assertThat(rig.scaler.reports().stream().skip(before).flatMap(it -> it.pools().stream()))
        .singleElement()
        .satisfies(pool -> assertThat(pool.trouble().reason()).isEqualTo(Reason.PODS_NOT_STARTING));
  }

  @Test
  void aRunnerThatCrashesLeavesItsLastWordsWithoutSecrets() {
    String log = "+ export GH=" + TOKEN + "\nerror: no route to the proxy. Giving up\n";
    Actuator actuator = start(new Mishap.Crashes("runner", 1, log), "template: {}");

    assertThat(rig.awaitState("linux", "RunnersFailing"))
        .contains("container runner", "exit code 1", "no route to the proxy")
        .doesNotContain("recent");
    assertThat(onlyComplaint(actuator).message()).contains("no route to the proxy. Giving up");
    eventually(() -> assertThat(rig.scaler.log()).contains("no route").doesNotContain(TOKEN));
  }

  @Test
  void anInitContainerThatCrashesIsNamed() {
    start(
        new Mishap.Crashes("setup", 2, "cp: cannot stat '/tools'"),
        "template: {spec: {initContainers: [{name: setup, image: busybox}]}}");

    assertThat(rig.awaitState("linux", "RunnersFailing"))
        .contains("container setup", "exit code 2", "cannot stat '/tools'");
  }

  @Test
  void aCommandThatDoesNotExistIsBlamed() {
    String said = "unable to start container process: exec: \"/run.sh\": no such file or directory";
    Actuator actuator = start(new Mishap.CannotRun(said), "template: {}");

    assertThat(rig.awaitState("linux", "RunnersFailing")).contains("container runner", said);
    assertThat(onlyComplaint(actuator).fix()).startsWith("Correct the container's command");
  }

  @Test
  void aDeploymentInACrashLoopShowsItsLastWords() {
    rig.workload(Kind.DEPLOYMENT, "linux", 0);
    start(
        new Mishap.Crashes("runner", 1, "Http response code: NotFound"),
        "targetRef: {kind: Deployment, name: linux}");

    eventually(
        () ->
            assertThat(rig.awaitState("linux", "PodsNotStarting"))
                .contains("container runner", "Http response code: NotFound"));
  }

  @Test
  void withoutLeaveToReadLogsTheContainerIsStillNamed() {
    rig.grant("runnerpools", "pods", "secrets", "configmaps", "poddisruptionbudgets");
    kubelet.addNode(10);
    kubelet.spoil(new Mishap.Crashes("runner", 1, "unheard"));
    rig.pool("linux", WARM + "template: {}");
    rig.startAsServiceAccount(rig.clientOf(github));

    assertThat(rig.awaitState("linux", "RunnersFailing"))
        .contains("container runner", "exit code 1", "get pods/log");
  }

  @Test
  void aPoolThatIsCappedAsUnschedulableSaysSo() {
    rig.pool("linux", WARM + "template: {}");
    Actuator actuator = rig.start(rig.clientOf(github));

    assertThat(rig.awaitState("linux", "Unschedulable")).contains("Too many pods");
    assertThat(onlyComplaint(actuator).fix()).startsWith("Add nodes");

    kubelet.addNode(1);
    rig.awaitState("linux", "Scaling");
  }

  @Test
  void aRunnerThatTheKubeletEvictsIsReportedAsEvicted() {
    kubelet.addNode(1);
    rig.pool("linux", WARM + "template: {}");
    rig.start(rig.clientOf(github));
    eventually(() -> assertThat(kubelet.running()).hasSize(1));
    String runner = kubelet.running().get(0);

    kubelet.evict(runner);

    eventually(
        () ->
            assertThat(rig.scaler.reports().stream().flatMap(it -> it.runners().stream()))
                .anySatisfy(it -> assertThat(it.detail()).contains("Evicted", "low on resource")));
  }
}
