package io.runnel.actuator;

import static io.runnel.actuator.Rig.FLEET;
import static io.runnel.actuator.Rig.eventually;
import static io.runnel.actuator.pool.Kind.POD;
import static io.runnel.actuator.pool.Kind.SECRET;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.runnel.actuator.pool.Kind;
import io.runnel.sandbox.cluster.Behaviour;
import io.runnel.sandbox.cluster.StandInKubelet;
import io.runnel.sandbox.github.Call;
import io.runnel.sandbox.github.Fate;
import io.runnel.sandbox.github.Fault;
import io.runnel.sandbox.github.Hook;
import io.runnel.sandbox.github.JobSpec;
import io.runnel.sandbox.github.StandInGitHub;
import io.runnel.schemas.JobState;
import io.runnel.schemas.Reason;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

class TemplatePoolsTest {
  private static final String PLAIN = "organization: acme, maxRunners: 200, template: {}";
  private static final JobSpec JOB = JobSpec.of("acme/app", "self-hosted", "linux");

  @AutoClose private final Rig rig = new Rig(Rig.timing(ofSeconds(8), ofSeconds(2), Duration.ZERO));
  private final StandInGitHub github = rig.github();
  private final Hook hook = rig.hook(github, FLEET);
  private final StandInKubelet kubelet = rig.kubelet(github);
  private final String node = kubelet.addNode(50);

  private Actuator start(String spec) {
    rig.pool("linux", spec);
    return rig.start(rig.clientOf(github));
  }

  private void awaitFate(long job, Fate fate) {
    eventually(() -> assertThat(github.jobs().get(job).fate()).isEqualTo(fate));
  }

  /** Returns its runner, once the rules know of it. */
  private String awaitRunning(long job) {
    eventually(() -> assertThat(rig.scaler.stateOf(FLEET, job)).isEqualTo(JobState.RUNNING));
    return github.jobs().get(job).runnerName().orElseThrow();
  }

  private void awaitOnline(int runners) {
    eventually(
        () -> assertThat(github.runners().all()).filteredOn(it -> it.online()).hasSize(runners));
  }

  private void awaitNothingLeft() {
    eventually(
        () -> {
          assertThat(rig.names(POD)).isEmpty();
          assertThat(rig.names(SECRET)).isEmpty();
          assertThat(github.runners().all()).isEmpty();
        });
    assertThat(github.runners().reusedConfigs()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "repository: acme/app",
        "organization: acme, group: Builders",
        "enterprise: acme-inc"
      })
  void aJobGetsOneRunnerOfItsOwnAndLeavesNothingBehind(String scope) {
    github.accounts().addEnterprise("acme-inc", "acme");
    github.accounts().putGroup("orgs/acme", "builders");
    start(scope + ", maxRunners: 3, template: {}");

    long job = github.jobs().queue(JOB);
    JsonNode pod = rig.get(POD, awaitRunning(job));
    github.jobs().finish(job);

    awaitNothingLeft();
    assertThat(pod.at("/spec/containers/0/command/0").asString()).isEqualTo("/home/runner/run.sh");
    assertThat(kubelet.started()).hasSize(1);
    String visible =
        rig.scaler.log() + pod + rig.plane.client().v1().events().inNamespace(rig.namespace).list();
    assertThat(github.secrets()).hasSizeGreaterThan(1).noneMatch(visible::contains);
    assertThat(rig.scaler.log())
        .contains(pod.at("/metadata/uid").asString(), node, "actions-runner:latest");
  }

  @Test
  void aPoolOfTheLongestNameHasValidRunners() {
    rig.pool("a.very-long-name".repeat(15), PLAIN);
    rig.start(rig.clientOf(github));

    awaitFate(github.jobs().queue(JOB.lasting(Duration.ZERO)), Fate.SUCCEEDED);

    awaitNothingLeft();
  }

  @Test
  void aRunnerThatGetsAJobJustAsItIsBeingRemovedStays() {
    start(PLAIN + ", minRunners: 1");
    awaitOnline(1);
    hook.active(false);
    github.calls().fail(Call.DELETE_RUNNER, 1, new Fault.Race(() -> github.jobs().queue(JOB)));

    rig.pool("linux", PLAIN);

    eventually(() -> assertThat(github.calls().count(Call.DELETE_RUNNER, 422)).isEqualTo(1));
    rig.awaitHeartbeats(2);
    assertThat(github.jobs().withFate(Fate.RUNNING)).hasSize(1);
    assertThat(kubelet.running()).hasSize(1);
  }

  @Test
  void whenGitHubCannotBeAskedTheRunnerStays() {
    start(PLAIN + ", minRunners: 1");
    awaitOnline(1);
    github.calls().failAll(new Fault.Status(502), Call.DELETE_RUNNER);

    rig.pool("linux", PLAIN);

    eventually(() -> assertThat(github.calls().count(Call.DELETE_RUNNER)).isPositive());
    rig.awaitHeartbeats(2);
    assertThat(kubelet.running()).hasSize(1);
    github.calls().heal();
    awaitNothingLeft();
    eventually(() -> assertThat(rig.scaler.actions()).containsExactly(Reason.SCALED_DOWN));
  }

  @Test
  void aPodThatExitsBeforeItsJobsCompletionArrivesIsNotReplaced() {
    hook.delay("completed", ofMinutes(10));
    start(PLAIN);
    long job = github.jobs().queue(JOB);
    awaitRunning(job);

    github.jobs().finish(job);

    awaitNothingLeft();
    rig.awaitHeartbeats(2);
    assertThat(github.calls().count(Call.CREATE_RUNNER)).isEqualTo(1);
  }

  @Test
  void aPodOnAReclaimedNodeIsClearedAndItsJobReportedLost() {
    start(
        "organization: acme, maxRunners: 1, template: {spec: {terminationGracePeriodSeconds: 1}}");
    github.jobs().noticeLostRunnersAfter(ofSeconds(5));
    hook.delay("completed", ofMinutes(10));
    String lost = awaitRunning(github.jobs().queue(JOB));
    long next = github.jobs().queue(JOB.lasting(Duration.ZERO));

    kubelet.addNode(1);
    kubelet.reclaimNode(node);
    rig.admin.delete(POD, rig.namespace, lost);

    awaitFate(next, Fate.SUCCEEDED);
    eventually(() -> assertThat(rig.scaler.log()).contains("RUNNER_LOST", "NODE_LOST"));
    awaitNothingLeft();
  }

  @Test
  void onlyThePoolsOwnDeadRegistrationsAndSecretsAreCleared() {
    start(PLAIN + ", minRunners: 1");
    awaitOnline(1);
    String live = kubelet.running().get(0);
    String prefix = live.substring(0, live.lastIndexOf('-') + 1);
    List<String> others = new ArrayList<>(List.of(live, prefix + "someone-elses"));
    IntStream.range(0, 9_850).forEach(i -> others.add("linux-0badc0de-%08d".formatted(i)));
    others.stream().skip(1).forEach(name -> github.runners().register("orgs/acme", name, "linux"));
    github.calls().fail(Call.DELETE_RUNNER, 50, new Fault.RetryAfter(ofSeconds(1)));

    IntStream.range(0, 150)
        .forEach(
            i -> github.runners().register("orgs/acme", prefix + "%08d".formatted(i), "linux"));
    for (String secret : List.of(prefix + "00000001", "by-hand")) {
      rig.apply(
          "apiVersion: v1\nkind: Secret\nmetadata: {name: %s, labels: {runnel.io/pool: linux}}"
              .formatted(secret));
    }

    eventually(
        () ->
            assertThat(rig.scaler.actions())
                .filteredOn(Reason.DEAD_REGISTRATION::equals)
                .hasSize(150));
    assertThat(github.runners().all())
        .extracting(it -> it.name())
        .hasSameSizeAs(others)
        .allMatch(Set.copyOf(others)::contains);
    assertThat(github.calls().answeredWith(403))
        .as("refusals, of which one was planted")
        .isEqualTo(1);
    eventually(() -> assertThat(rig.names(SECRET)).containsExactly("by-hand", live));
  }

  @Test
  void aPodThatOutlivesItsJobIsNoCapacityAndIsRemoved() {
    kubelet.behave(pod -> Behaviour.LINGER);
    start("organization: acme, maxRunners: 1, template: {}");

    for (long job : List.of(github.jobs().queue(JOB), github.jobs().queue(JOB))) {
      awaitFate(job, Fate.RUNNING);
      String pod = github.jobs().get(job).runnerName().orElseThrow();
      // The scaler forgets a job's runner if the job ends before the pod has been reported.
      eventually(
          () ->
              assertThat(rig.get(POD, pod).at("/metadata/labels").has("runnel.io/busy")).isTrue());
      github.jobs().finish(job);
    }

    awaitNothingLeft();
    eventually(
        () -> assertThat(rig.scaler.actions()).filteredOn(Reason.OUTLIVED_JOB::equals).hasSize(2));
  }

  @ParameterizedTest
  @CsvSource({
    "EXIT_WITHOUT_JOB, end without taking a job",
    "NEVER_ONLINE, did not come online within 8s"
  })
  void runnersThatFailToStartAreRetriedSlowlyAndThePoolSaysWhy(Behaviour failure, String why) {
    kubelet.behave(pod -> failure);
    start(PLAIN);

    long job = github.jobs().queue(JOB.lasting(Duration.ZERO));

    assertThat(rig.awaitState("linux", "RunnersFailing")).contains(why);
    assertThat(kubelet.started()).hasSizeLessThan(7);
    kubelet.behave(pod -> Behaviour.NORMAL);
    awaitFate(job, Fate.SUCCEEDED);
    rig.awaitState("linux", "Scaling");
    awaitNothingLeft();
  }

  @Test
  void aRateLimitAndALostAnswerDoubleNoRunner() {
    kubelet.close();
    github.calls().fail(Call.CREATE_RUNNER, 40, new Fault.LostReply());
    github.calls().fail(Call.CREATE_RUNNER, 101, new Fault.RetryAfter(ofSeconds(2)));
    rig.pool("linux", PLAIN);
    // With no sweep meanwhile, the retry meets the registration whose answer was lost.
    rig.launch(
        rig.options(Rig.timing(ofMinutes(10), ofMinutes(10), Duration.ZERO)),
        rig.fleet(rig.clientOf(github)));
    IntStream.range(0, 200).forEach(i -> github.jobs().queue(JOB));

    eventually(() -> assertThat(rig.names(POD)).hasSize(200));
    rig.awaitHeartbeats(1);
    assertThat(github.runners().all())
        .extracting(it -> it.name())
        .containsExactlyInAnyOrderElementsOf(rig.names(POD));
    assertThat(github.calls().count(Call.CREATE_RUNNER, 403)).isPositive();
    assertThat(github.calls().count(Call.CREATE_RUNNER, 409)).isEqualTo(1);
    assertThat(rig.names(SECRET)).hasSize(200);
  }

  @Test
  void aJobThatAQuotaRefusesWaitsWithThatReasonAndThenRuns() {
    rig.apply(
        "apiVersion: v1\nkind: ResourceQuota\nmetadata: {name: pods}\nspec: {hard: {pods: '1'}}");
    start(PLAIN);
    long first = github.jobs().queue(JOB);
    awaitRunning(first);

    long second = github.jobs().queue(JOB.lasting(Duration.ZERO));

    assertThat(rig.awaitState("linux", "QuotaExceeded")).contains("exceeded quota: pods");
    assertThat(github.calls().count(Call.CREATE_RUNNER)).isEqualTo(1);
    github.jobs().finish(first);
    awaitFate(second, Fate.SUCCEEDED);
    rig.awaitState("linux", "Scaling");
  }

  @Test
  void aChangedTemplateReplacesTheIdleRunnerAndOnlyTheBusyOneResistsEviction() {
    start(PLAIN + ", minRunners: 2");
    awaitOnline(2);
    String busy = awaitRunning(github.jobs().queue(JOB));

    rig.pool(
        "linux",
        "organization: acme, maxRunners: 9, minRunners: 2, template: {spec: {containers: [{name: runner, image: new}]}}");

    eventually(() -> assertThat(kubelet.started()).hasSize(3));
    String idle = kubelet.started().get(2);
    eventually(() -> assertThat(rig.names(POD)).containsExactlyInAnyOrder(busy, idle));
    assertThat(rig.get(POD, idle).at("/spec/containers/0/image").asString()).isEqualTo("new");
    var pods = rig.plane.client().pods().inNamespace(rig.namespace);
    assertThat(pods.withName(idle).evict()).isTrue();
    eventually(
        () ->
            assertThat(
                    rig.get(Kind.DISRUPTION_BUDGET, "runnel-linux")
                        .at("/status/currentHealthy")
                        .asInt(0))
                .isEqualTo(1));
    assertThat(pods.withName(busy).evict()).isFalse();
    assertThat(github.jobs().interruptions()).isEmpty();
  }

  @Test
  void aPrunedPoolLetsItsJobFinishAcrossARestartAndPassesOnNoTrackingLabel() {
    rig.apply(
        """
        apiVersion: runnel.io/v1alpha1
        kind: RunnerPool
        metadata:
          name: linux
          labels: {app.kubernetes.io/instance: ci}
          annotations: {argocd.argoproj.io/tracking-id: "ci:runnel.io/RunnerPool:ci/linux"}
        spec: {organization: acme, maxRunners: 3, minIdle: 1, template: {}}
        """);
    Actuator first = rig.start(rig.clientOf(github));
    long job = github.jobs().queue(JOB);
    String busy = awaitRunning(job);
    awaitOnline(2);
    for (Kind kind : List.of(POD, SECRET, Kind.CONFIG_MAP, Kind.DISRUPTION_BUDGET)) {
      assertThat(rig.admin.listMetadata(kind, rig.namespace, "").toString())
          .contains("runnel.io/")
          .doesNotContain("app.kubernetes.io", "argocd");
    }
    assertThat(rig.get(Kind.RUNNER_POOL, "linux").at("/metadata/generation").asInt()).isEqualTo(1);

    first.close();
    rig.admin.delete(Kind.RUNNER_POOL, rig.namespace, "linux");
    rig.start(rig.clientOf(github));

    eventually(() -> assertThat(rig.names(POD)).containsExactly(busy));
    assertThat(rig.scaler.pools(FLEET)).containsExactly("linux");
    github.jobs().finish(job);
    awaitNothingLeft();
    eventually(() -> assertThat(rig.scaler.pools(FLEET)).isEmpty());
    assertThat(rig.names(Kind.CONFIG_MAP)).doesNotContain("runnel-linux");
    eventually(() -> assertThat(rig.names(Kind.DISRUPTION_BUDGET)).isEmpty());
    assertThat(github.jobs().interruptions()).isEmpty();
  }

  @Test
  void aDeletedDisruptionBudgetComesBack() {
    start(PLAIN);
    eventually(
        () ->
            assertThat(rig.admin.delete(Kind.DISRUPTION_BUDGET, rig.namespace, "runnel-linux"))
                .isTrue());

    eventually(() -> assertThat(rig.names(Kind.DISRUPTION_BUDGET)).containsExactly("runnel-linux"));
  }

  @Test
  void aPodOnASilentNodeStaysUntilGitHubHasGivenItsJobUp() {
    start(
        "organization: acme, maxRunners: 1, template: {spec: {terminationGracePeriodSeconds: 1}}");
    github.jobs().noticeLostRunnersAfter(ofSeconds(7));
    long job = github.jobs().queue(JOB);
    String lost = awaitRunning(job);

    kubelet.loseNode(node);
    rig.admin.delete(POD, rig.namespace, lost);

    eventually(() -> assertThat(rig.names(POD)).doesNotContain(lost));
    assertThat(github.jobs().get(job).fate()).isEqualTo(Fate.LOST);
    awaitNothingLeft();
  }

  @Test
  void aPodOnASilentNodeIsLookedUpWhereItWasRegistered() {
    String rest = "maxRunners: 1, template: {spec: {terminationGracePeriodSeconds: 1}}";
    start("organization: acme, " + rest);
    github.jobs().noticeLostRunnersAfter(ofSeconds(7));
    long job = github.jobs().queue(JOB);
    String lost = awaitRunning(job);

    rig.pool("linux", "repository: acme/app, " + rest);
    kubelet.loseNode(node);
    rig.admin.delete(POD, rig.namespace, lost);

    eventually(() -> assertThat(rig.names(POD)).doesNotContain(lost));
    assertThat(github.jobs().get(job).fate()).isEqualTo(Fate.LOST);
  }

  @Test
  void twoFleetsInOneClusterShareNothing() throws Exception {
    try (Rig other = new Rig()) {
      StandInGitHub ghes = other.github();
      rig.hook(ghes, "ghes");
      other.kubelet(ghes).addNode(5);
      rig.pool("linux", PLAIN);
      other.pool("linux", PLAIN);
      ServedFleet second =
          new ServedFleet("ghes", other.fleet(null).namespaces(), other.clientOf(ghes));
      rig.launch(rig.options(), rig.fleet(rig.clientOf(github)), second);

      awaitFate(github.jobs().queue(JOB), Fate.RUNNING);
      ghes.jobs().queue(JOB);
      ghes.jobs().queue(JOB);

      eventually(() -> assertThat(ghes.jobs().withFate(Fate.RUNNING)).hasSize(2));
      assertThat(github.runners().all()).extracting(it -> it.name()).isEqualTo(rig.names(POD));
      assertThat(ghes.runners().all())
          .extracting(it -> it.name())
          .containsExactlyInAnyOrderElementsOf(other.names(POD));
      assertThat(github.calls().answeredWith(401) + ghes.calls().answeredWith(401)).isZero();
    }
  }

  @Test
  void aTemplateThatKubernetesRefusesCostsNoRegistration() {
    start(
        "organization: acme, maxRunners: 3, minRunners: 1, template: {spec: {dnsPolicy: Sometimes}}");

    assertThat(rig.awaitState("linux", "InvalidPool")).contains("spec.dnsPolicy");

    assertThat(github.calls().count(Call.CREATE_RUNNER)).isZero();
  }
}
