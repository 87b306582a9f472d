package io.runnel.actuator;

import static io.runnel.actuator.Rig.FLEET;
import static io.runnel.actuator.Rig.eventually;
import static io.runnel.actuator.pool.Kind.CONFIG_MAP;
import static io.runnel.actuator.pool.Kind.POD;
import static io.runnel.actuator.pool.Kind.RUNNER_POOL;
import static io.runnel.actuator.pool.Kind.SECRET;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.runnel.github.Credentials;
import io.runnel.github.Endpoint;
import io.runnel.github.GitHub;
import io.runnel.github.scalesets.ScaleSets;
import io.runnel.sandbox.cluster.Behaviour;
import io.runnel.sandbox.cluster.StandInKubelet;
import io.runnel.sandbox.github.Call;
import io.runnel.sandbox.github.HostedSet;
import io.runnel.sandbox.github.JobSpec;
import io.runnel.sandbox.github.Runner;
import io.runnel.sandbox.github.StandInGitHub;
import io.runnel.schemas.JobFacts;
import io.runnel.schemas.Reason;
import io.runnel.schemas.Scope;
import io.runnel.schemas.SetId;
import io.runnel.schemas.event.SetMessage;
import io.runnel.schemas.event.SetMessage.Step;
import io.runnel.schemas.log.FleetFormat;
import java.net.URI;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** A set's runners. Ingest is absent, so the tests make the set themselves. */
class SetPoolsTest {
  private static final Scope ACME = new Scope(Scope.Kind.ORGANIZATION, "acme");
  private static final String POOL =
      "organization: acme, maxRunners: 5, scaleSet: {}, template: {}, minIdle: ";

  @AutoClose private final Rig rig = new Rig(Rig.timing(ofSeconds(4), ofSeconds(2), Duration.ZERO));
  private final StandInGitHub github = rig.github();
  private final StandInKubelet kubelet = rig.kubelet(github);
  private HostedSet set = github.scaleSets().create("orgs/acme", "builders");

  private Actuator start(int idle) {
    kubelet.addNode(10);
    rig.pool("builders", POOL + idle);
    return rig.start(rig.clientOf(github));
  }

  private Runner awaitOnline() {
    eventually(() -> assertThat(set.runners()).filteredOn(Runner::online).hasSize(1));
    return set.runners().stream().filter(Runner::online).findFirst().orElseThrow();
  }

  private void awaitNothingLeft() {
    eventually(
        () -> {
          assertThat(rig.names(POD)).isEmpty();
          assertThat(rig.names(SECRET)).isEmpty();
          assertThat(github.runners().all()).isEmpty();
        });
  }

  @Test
  void aRunnerThatNoMessageCallsBusyStaysUntilItsJobEnds() {
    start(1);
    Runner runner = awaitOnline();
    long job = runOn(runner);

    rig.pool("builders", POOL + 0);

    awaitShield(runner);
    github.jobs().finish(job);
    awaitNothingLeft();
    assertThat(github.jobs().interruptions()).isEmpty();
  }

  @Test
  void aQuotaCostsOneRegistrationAndAfterThatOnlyDryRuns() {
    rig.apply(
        "apiVersion: v1\nkind: ResourceQuota\nmetadata: {name: pods}\nspec: {hard: {pods: '1'}}");
    start(1);
    Runner first = awaitOnline();

    rig.pool("builders", POOL + 2);

    assertThat(rig.awaitState("builders", "QuotaExceeded")).contains("exceeded quota: pods");
    double refusals = refusedPods();
    eventually(() -> assertThat(refusedPods()).isGreaterThan(refusals));
    assertThat(github.calls().count(Call.CREATE_SET_RUNNER)).isEqualTo(2);
    assertThat(set.runners()).map(Runner::name).containsExactly(first.name());
    assertThat(rig.names(SECRET)).containsExactly(first.name());
  }

  private double refusedPods() {
    return rig.meters.counter("runnel.actuator.writes", "kind", "Pod", "outcome", "failed").count();
  }

  private long runOn(Runner runner) {
    var sets = new ScaleSets(rig.clientOf(github), ACME);
    var unused = sets.openSession(set.id(), "test").join().poll(0, 5, ofSeconds(60));
    long job = github.jobs().queue(JobSpec.of("acme/app", "builders"));
    eventually(() -> assertThat(github.jobs().get(job).runnerName()).contains(runner.name()));
    return job;
  }

  private void awaitShield(Runner runner) {
    eventually(
        () ->
            assertThat(rig.get(POD, runner.name()).at("/metadata/labels").has("runnel.io/busy"))
                .isTrue());
  }

  private void says(Runner runner, Step... steps) {
    var facts =
        new JobFacts(
            "build", null, null, 1, 0, "acme/app", false, null, List.of("builders"), Instant.now());
    var items =
        Stream.of(steps)
            .map(step -> new SetMessage.Item(step, "a", facts, runner.name(), null, null, null))
            .toList();
    rig.scaler
        .append(FLEET, new SetMessage(SetId.of(ACME, null, "builders"), set.id(), 1, null, items))
        .join();
  }

  @Test
  void aJobThatIsCalledCompletedWhileItRunsKeepsItsPodAndItsShield() {
    start(1);
    Runner runner = awaitOnline();
    long job = runOn(runner);

    says(runner, Step.STARTED, Step.COMPLETED);
    awaitShield(runner);
    eventually(() -> assertThat(github.calls().answeredWith(400)).isPositive());
    github.jobs().finish(job);

    assertThat(github.jobs().interruptions()).isEmpty();
  }

  @Test
  void aPodThatRunsOnAfterItsJobAndItsRegistrationHaveGoneIsRemoved() {
    kubelet.behave(pod -> Behaviour.LINGER);
    start(1);
    Runner runner = awaitOnline();
    long job = runOn(runner);
    says(runner, Step.STARTED);

    github.jobs().finish(job);

    eventually(() -> assertThat(rig.scaler.actions()).contains(Reason.OUTLIVED_JOB));
    eventually(() -> assertThat(rig.names(POD)).doesNotContain(runner.name()));
  }

  @Test
  void aRunnerWhoseJobWasNeverHeardOfIsNoFailure() {
    start(1);
    github.jobs().finish(runOn(awaitOnline()));

    eventually(() -> assertThat(rig.scaler.actions()).contains(Reason.RUNNER_EXITED));
    assertThat(rig.scaler.log()).doesNotContain("without a job");
  }

  @Test
  void aPodWhoseRegistrationHasGoneIsReplaced() {
    kubelet.behave(pod -> Behaviour.LINGER);
    start(1);
    Runner first = awaitOnline();
    eventually(() -> assertThat(rig.scaler.log()).contains("phase=READY"));

    github.runners().deregister(first.id());

    eventually(() -> assertThat(rig.names(POD)).hasSize(1).doesNotContain(first.name()));
    assertThat(awaitOnline().name()).isNotEqualTo(first.name());
  }

  @Test
  void aSetThatIsMadeAgainGetsNewRunners() {
    kubelet.behave(pod -> Behaviour.LINGER);
    start(1);
    Runner first = awaitOnline();

    github.scaleSets().delete(set);
    assertThat(rig.awaitState("builders", "RunnersFailing")).contains("no scale set acme/builders");
    set = github.scaleSets().create("orgs/acme", "builders");

    Runner second = awaitOnline();
    eventually(
        () ->
            assertThat(rig.names(POD)).containsExactly(second.name()).doesNotContain(first.name()));
  }

  @Test
  void eachPoolClearsItsOwnDeadRegistrationsFromTheListThatTheyShare() {
    HostedSet testers = github.scaleSets().create("orgs/acme", "testers");
    rig.pool("testers", POOL + 1);
    start(1);
    eventually(() -> assertThat(github.runners().all()).filteredOn(Runner::online).hasSize(2));
    List<String> kept = new ArrayList<>(rig.names(POD));
    var sets = new ScaleSets(rig.clientOf(github), ACME);

    for (HostedSet each : List.of(set, testers)) {
      String dead = each.runners().get(0).name().replaceFirst(".{8}$", "00000000");
      String arcs = "set-" + each.id() + "-runner-bcdfg";
      sets.runners(each.id()).generateJitConfig(arcs);
      sets.runners(each.id()).generateJitConfig(dead);
      kept.add(arcs);
    }

    eventually(() -> assertThat(github.runners().all()).map(Runner::name).hasSameElementsAs(kept));
  }

  @Test
  void aPodThatNeverRegistersIsReplaced() {
    kubelet.behave(
        pod -> kubelet.started().size() <= 1 ? Behaviour.NEVER_ONLINE : Behaviour.NORMAL);
    start(1);

    assertThat(awaitOnline().name()).isNotEqualTo(kubelet.started().get(0));
    assertThat(rig.scaler.actions()).contains(Reason.NEVER_ONLINE);
  }

  @Test
  void anOutdatedImageIsNamedAndTheSetStays() {
    kubelet.behave(pod -> Behaviour.EXIT_OUTDATED);
    start(1);

    assertThat(rig.awaitState("builders", "RunnersFailing")).contains("Use a recent image");
    assertThat(github.scaleSets().all()).containsExactly(set);
  }

  @Test
  void aPoolDeletedWhileTheActuatorIsAwayDrainsAndLeavesItsSet() {
    Actuator first = start(1);
    awaitOnline();
    first.close();
    rig.admin.delete(RUNNER_POOL, rig.namespace, "builders");

    rig.start(rig.clientOf(github));

    awaitNothingLeft();
    eventually(() -> assertThat(rig.names(CONFIG_MAP)).doesNotContain("runnel-builders"));
    assertThat(github.scaleSets().all()).containsExactly(set);
  }

  @Test
  void aRunnerThatArcIsStartingCountsAsSupplyUntilItGoes() {
    var sets = new ScaleSets(rig.clientOf(github), ACME);
    sets.runners(set.id()).generateJitConfig("arc-1");
    rig.apply(
        """
        apiVersion: v1
        kind: Pod
        metadata: {name: arc-1, labels: {actions-ephemeral-runner: "True"}}
        spec: {containers: [{name: runner, image: runner}]}
        """);
    rig.pool("builders", POOL + 3);
    rig.start(rig.clientOf(github));

    eventually(() -> assertThat(rig.names(POD)).hasSize(3));
    rig.awaitHeartbeats(2);
    assertThat(rig.scaler.log()).doesNotContain("name=arc-1");
    assertThat(rig.names(POD)).hasSize(3).contains("arc-1");

    rig.admin.delete(POD, rig.namespace, "arc-1");
    eventually(() -> assertThat(rig.names(POD)).hasSize(3).doesNotContain("arc-1"));
  }

  @Test
  void doctorWarnsWhileArcCouldDeleteTheSet() {
    rig.plane.installScaleSetCrds();
    for (String name : List.of("Builders", "others")) {
      rig.apply(
          """
          apiVersion: actions.github.com/v1alpha1
          kind: AutoscalingRunnerSet
          metadata:
            name: of-%s
            annotations: {actions.github.com/runner-group-name: Default, actions.github.com/runner-scale-set-name: %s}
          """
              .formatted(name.toLowerCase(Locale.ROOT), name));
    }
    Actuator actuator = start(0);

    assertThat(actuator.findings())
        .filteredOn(it -> it.message().contains("AutoscalingRunnerSet"))
        .singleElement()
        .asString()
        .contains(
            "WARNING",
            "delete the set at GitHub",
            "runnel cutover " + rig.namespace + "/of-builders");
  }

  @Test
  void aPoolWhoseCredentialIsRefusedIsNotReadyEvenWithNoRunner() {
    rig.pool("builders", POOL + 0);
    rig.start(
        new GitHub(
            FLEET,
            Endpoint.of(URI.create(github.url())),
            new Credentials.Token(() -> "wrong"),
            rig.meters));

    assertThat(rig.awaitState("builders", "PermissionMissing"))
        .contains("cannot reach the scale sets");
  }

  @Test
  void aPoolWaitsForTheLastScalerToBeUpgraded() {
    rig.scaler.format = new FleetFormat(1, "the scaler on node-7");
    start(1);

    assertThat(rig.awaitState("builders", "TargetMissing"))
        .contains("waiting for the scaler on node-7");
    assertThat(github.runners().all()).isEmpty();

    rig.scaler.format = FleetFormat.NEWEST;
    awaitOnline();
  }

  @Test
  void aFormatThatIsRaisedJustAfterTheStartIsNoTrouble() {
    rig.scaler.format = new FleetFormat(1, "the scalers to be counted");
    kubelet.addNode(10);
    rig.pool("builders", POOL + 1);
    rig.launch(rig.options(), rig.fleet(rig.clientOf(github)));
    eventually(() -> assertThat(rig.scaler.formatsRead).hasValueGreaterThan(3));

    rig.scaler.format = FleetFormat.NEWEST;
    awaitOnline();
    assertThat(rig.scaler.log()).doesNotContain("needs format 2");
  }
}
