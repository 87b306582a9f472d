package io.runnel.actuator;

import static io.runnel.actuator.Rig.FLEET;
import static io.runnel.actuator.Rig.eventually;
import static io.runnel.actuator.pool.Kind.DEPLOYMENT;
import static io.runnel.actuator.pool.Kind.POD;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.runnel.sandbox.cluster.Behaviour;
import io.runnel.sandbox.cluster.StandInKubelet;
import io.runnel.sandbox.github.Call;
import io.runnel.sandbox.github.Fate;
import io.runnel.sandbox.github.Fault;
import io.runnel.sandbox.github.Interruption;
import io.runnel.sandbox.github.JobSpec;
import io.runnel.sandbox.github.Runner;
import io.runnel.sandbox.github.StandInGitHub;
import io.runnel.schemas.Reason;
import io.runnel.schemas.Timing;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** A ready pod need not be a runner that takes jobs. */
class SuspectsTest {
  private static final JobSpec JOB = JobSpec.of("acme/app", "self-hosted", "linux");

  @AutoClose private final Rig rig = new Rig(timing(ofMinutes(10)));
  private final StandInGitHub github = rig.github();

  private static Timing timing(Duration runnerStartTimeout) {
    return new Timing(
        ofSeconds(6),
        ofMinutes(3),
        ofSeconds(4),
        ofMinutes(2),
        runnerStartTimeout,
        ofMinutes(5),
        Duration.ZERO);
  }

  /** Their pods run on, whatever becomes of their registrations. */
  private Actuator warm(int minimum, int maximum) {
    rig.hook(github, FLEET);
    StandInKubelet kubelet = rig.kubelet(github);
    kubelet.addNode(20);
    kubelet.behave(pod -> Behaviour.LINGER);
    rig.pool(
        "linux",
        "organization: acme, template: {}, minRunners: %d, maxRunners: %d"
            .formatted(minimum, maximum));
    Actuator actuator = rig.start(rig.clientOf(github));
    eventually(
        () -> assertThat(github.runners().all()).filteredOn(Runner::online).hasSize(minimum));
    // One that the rules see ready only after a job was queued is suspected later than the others.
    for (String pod : rig.names(POD)) {
      eventually(() -> assertThat(rig.scaler.log()).contains("name=" + pod + ", phase=READY"));
    }
    return actuator;
  }

  private void goOffline(Runner runner) {
    github.runners().disconnect(runner.id(), Interruption.Cause.NODE_LOST);
  }

  @Test
  void aRunnerWhoseRegistrationVanishedIsReplacedEvenAtTheMaximum() {
    warm(1, 1);
    github.runners().deregister(github.runners().all().get(0).id());

    long job = github.jobs().queue(JOB);

    eventually(() -> assertThat(github.jobs().get(job).fate()).isEqualTo(Fate.RUNNING));
    eventually(() -> assertThat(rig.scaler.actions()).contains(Reason.SUSPECT_REPLACED));
    assertThat(rig.scaler.log()).doesNotContain("RUNNERS_FAILING");
  }

  @Test
  void aMinimumOfRunnersThatWentOfflineStrandsNoJob() {
    warm(3, 10);
    List<String> dead = rig.names(POD);
    github.runners().all().forEach(this::goOffline);

    github.jobs().queue(JOB);
    github.jobs().queue(JOB);

    eventually(() -> assertThat(github.jobs().withFate(Fate.RUNNING)).hasSize(2));
    eventually(() -> assertThat(rig.names(POD)).doesNotContainAnyElementsOf(dead));
    assertThat(rig.scaler.log()).doesNotContain("RUNNERS_FAILING");
  }

  @Test
  void aRunnerThatIsFoundOfflineAfterARestartDoesNotMakeThePoolFailing() {
    Actuator first = warm(1, 1);
    rig.awaitHeartbeats(5);
    first.close();
    Runner runner = github.runners().all().get(0);
    goOffline(runner);

    rig.launch(rig.options(timing(ofSeconds(3))), rig.fleet(rig.clientOf(github)));

    eventually(() -> assertThat(rig.scaler.actions()).isNotEmpty());
    assertThat(github.runners().get(runner.id())).isEmpty();
    assertThat(rig.scaler.log()).doesNotContain("RUNNERS_FAILING");
  }

  private void declareADeploymentOfTwo() {
    rig.workload(DEPLOYMENT, "linux", 0);
    rig.pool(
        "linux",
        "organization: acme, minRunners: 2, maxRunners: 2, targetRef: {kind: Deployment, name: linux}");
  }

  @Test
  void theNextActuatorDeletesASuspectWhoseDeregistrationWasNeverAnswered() {
    declareADeploymentOfTwo();
    Actuator first = rig.start(rig.clientOf(github));
    List<String> pods = rig.awaitReadyPods(2);
    github.runners().register("orgs/acme", pods.get(0), "linux");
    github.calls().fail(Call.DELETE_RUNNER, 1, new Fault.LostReply());
    rig.queued(1, "linux");
    eventually(() -> assertThat(github.runners().all()).isEmpty());
    first.close();

    rig.start(rig.clientOf(github));

    eventually(() -> assertThat(rig.scaler.actions()).containsExactly(Reason.SUSPECT_REPLACED));
    assertThat(rig.names(POD)).doesNotContain(pods.get(0)).contains(pods.get(1));
  }

  @Test
  void aDeploymentLosesOnlyTheSuspectThatGitHubLetsGoAndDoctorNamesTheOther() {
    declareADeploymentOfTwo();
    Actuator actuator = rig.start(rig.clientOf(github));
    List<String> pods = rig.awaitReadyPods(2);
    github.runners().register("orgs/acme", pods.get(0), "linux");

    rig.queued(1, "linux");

    eventually(() -> assertThat(rig.scaler.actions()).containsExactly(Reason.SUSPECT_REPLACED));
    assertThat(rig.names(POD)).doesNotContain(pods.get(0)).contains(pods.get(1));
    assertThat(github.runners().all()).isEmpty();
    eventually(
        () ->
            assertThat(actuator.findings())
                .anySatisfy(it -> assertThat(it.message()).contains("overdue", pods.get(1))));
  }
}
