package io.runnel.e2e;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.runnel.sandbox.ControlPlane;
import io.runnel.sandbox.TestClusters;
import io.runnel.sandbox.cluster.Behaviour;
import io.runnel.sandbox.cluster.StandInKubelet;
import io.runnel.sandbox.github.Call;
import io.runnel.sandbox.github.Fate;
import io.runnel.sandbox.github.Fault;
import io.runnel.sandbox.github.Habits;
import io.runnel.sandbox.github.HostedSet;
import io.runnel.sandbox.github.JobSpec;
import io.runnel.sandbox.github.StandInGitHub;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** ARC's own controller and listener against the stand-in GitHub and kubelet. See {@link Peer}. */
class RealArcTrial {
  private static final JobSpec JOB = JobSpec.of("acme/app", "builders");

  @RegisterExtension final Testbed bed = new Testbed();
  private StandInGitHub github;
  private Habits habits;
  private StandInKubelet kubelet;
  private RealArc arc;

  @BeforeEach
  void start() {
    ControlPlane plane = TestClusters.shared();
    String namespace = plane.newNamespace("runners");
    github = bed.github();
    habits = github.scaleSets().habits();
    habits.holdPollsFor(ofSeconds(2));
    kubelet = bed.kubelet(plane, namespace, github);
    kubelet.addNode(20);
    arc = bed.own(new RealArc(plane, namespace, github, bed.dir()));
  }

  @AfterEach
  void noJobWasKilledAndNoCallWasUnknown() {
    assertThat(github.jobs().interruptions()).isEmpty();
    assertThat(github.calls().unknown()).isEmpty();
  }

  @ParameterizedTest
  @EnumSource
  void itMakesASetRunsJobsAndDeletesTheSetWithItsObject(Habits.Flavour flavour) {
    habits.flavour(flavour);
    HostedSet set = arc.install("builders", "acme", 0, 4);
    assertThat(set.capacity()).isEqualTo(4);
    run(6);
    github.scaleSets().revokeQueueTokens();
    run(6);
    arc.await("no runner was left", () -> set.runners().isEmpty() && kubelet.running().isEmpty());

    arc.objects("AutoscalingRunnerSet").withName("builders").delete();
    arc.await("the set was deleted", () -> github.scaleSets().all().isEmpty());
  }

  @Test
  void itAdoptsASetAndReplacesARunnerWhoseRegistrationItNeverHeardOf() {
    HostedSet made = github.scaleSets().create("orgs/acme", "builders");
    github.calls().fail(Call.CREATE_SET_RUNNER, 1, new Fault.LostReply());

    assertThat(arc.install("builders", "acme", 0, 4)).isSameAs(made);
    run(1);
    assertThat(github.calls().count(Call.CREATE_SET_RUNNER, 409)).isPositive();
    assertThat(github.calls().count(Call.FIND_SET_RUNNERS, 200)).isPositive();
  }

  @Test
  void aKilledListenerIsReplacedOnceItsSessionHasLingered() {
    arc.install("builders", "acme", 0, 4);
    arc.killListeners();
    arc.await("a new listener was refused", () -> github.calls().count(Call.OPEN_SESSION, 409) > 0);
    habits.letSessionsLingerFor(ofSeconds(3));
    run(2);
  }

  @Test
  void aParkedListenerFreesTheSetAndABusyRunnerThatArcDoesNotKnowOfStays() {
    habits.loseItems("JobStarted");
    HostedSet set = arc.install("builders", "acme", 1, 4);
    long job = github.jobs().queue(JOB);
    arc.await("one runner was busy and one idle", () -> idleBesideBusy(set));

    arc.change(
        "builders",
        """
        {"listenerTemplate": {"spec": {"containers": [{"name": "listener"}],
                                       "schedulingGates": [{"name": "parked"}]}}}
        """);
    arc.await("the session was closed", () -> github.calls().count(Call.CLOSE_SESSION, 204) == 1);
    arc.scaleToZero();
    arc.await(
        "the idle runner was removed, and the removal of the busy one refused",
        () -> set.runners().size() == 1 && github.calls().count(Call.DELETE_SET_RUNNER, 400) > 0);
    assertThat(set.owner()).isEmpty();
    github.jobs().finish(job);

    arc.change("builders", "{\"listenerTemplate\": null}");
    run(1);
  }

  @Test
  void oneOutdatedRunnerMakesItDeleteTheSet() {
    arc.install("builders", "acme", 0, 4);
    kubelet.behave(pod -> Behaviour.EXIT_OUTDATED);
    github.jobs().queue(JOB);
    arc.await("the set was deleted", () -> github.calls().count(Call.DELETE_SET, 204) == 1);
  }

  private static boolean idleBesideBusy(HostedSet set) {
    var counts = set.statistics();
    return counts.totalBusyRunners() == 1 && counts.totalIdleRunners() == 1;
  }

  private void run(int jobs) {
    IntStream.range(0, jobs).forEach(n -> github.jobs().queue(JOB.lasting(ofMillis(300))));
    arc.await(
        "every job had run",
        () -> github.jobs().all().stream().allMatch(job -> job.fate() == Fate.SUCCEEDED));
  }
}
