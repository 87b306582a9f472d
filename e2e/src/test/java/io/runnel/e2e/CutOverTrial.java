package io.runnel.e2e;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.runnel.sandbox.ControlPlane;
import io.runnel.sandbox.TestClusters;
import io.runnel.sandbox.cluster.StandInKubelet;
import io.runnel.sandbox.github.Call;
import io.runnel.sandbox.github.Fate;
import io.runnel.sandbox.github.HostedSet;
import io.runnel.sandbox.github.JobSpec;
import io.runnel.sandbox.github.StandInGitHub;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The steps of docs/cutover.md against ARC's own controller and listener. See {@link Peer}. */
class CutOverTrial {
  private static final JobSpec JOB = JobSpec.of("acme/app", "builders");

  @RegisterExtension final Testbed bed = new Testbed();

  private final ControlPlane plane = Testbed.withCrds(TestClusters.shared());
  private final String namespace = plane.newNamespace("runners");
  private final StandInGitHub github = bed.github();
  private final ScheduledExecutorService traffic = Executors.newSingleThreadScheduledExecutor();
  private StandInKubelet kubelet;
  private RealArc arc;
  private HostedSet set;
  private RunnelProcess runnel;

  @BeforeEach
  void importBesideArc() {
    bed.own(traffic::shutdownNow);
    github.scaleSets().habits().holdPollsFor(ofSeconds(5));
    kubelet = bed.kubelet(plane, namespace, github);
    kubelet.addNode(40);
    arc = bed.own(new RealArc(plane, namespace, github, bed.dir()));
    set = arc.install("builders", "acme", 1, 12);
    runnel =
        bed.runnel("runnel", bed.config(FleetYaml.bare("cloud", github, namespace).withToken()))
            .serving(plane, "local", namespace)
            .start()
            .awaitReady();
    String saved =
        Program.kubectl()
            .with("KUBECONFIG", plane.kubeconfig())
            .output("get", "autoscalingrunnersets", "-n", namespace, "-o", "yaml");
    plane.apply(namespace, Program.runnel().output("import", bed.file("arc.yaml", saved)));
    arc.await(
        "Runnel found the session taken", () -> github.calls().count(Call.OPEN_SESSION, 409) > 0);
  }

  @AfterEach
  void everyJobRanOnce() {
    traffic.shutdownNow();
    github.jobs().withFate(Fate.RUNNING).forEach(job -> github.jobs().finish(job.id()));
    arc.await(
        "every job had run",
        () -> github.jobs().all().stream().allMatch(job -> job.fate() == Fate.SUCCEEDED));
    assertThat(github.jobs().interruptions()).isEmpty();
    assertThat(github.calls().unknown()).isEmpty();
  }

  @Test
  void cutOverRollBackCutOverAndRetireInterruptNoJob() {
    long underArc = running();
    var unused =
        traffic.scheduleAtFixedRate(
            () -> github.jobs().queue(JOB.lasting(ofMillis(1500))), 0, 1, TimeUnit.SECONDS);

    cutOver();
    awaitRunnel();
    long underRunnel = running();
    assertThat(runnel.admin().get("/api/v1/doctor")).contains("makes ARC delete the set");

    cutOver("--roll-back");
    arc.await("ARC listened again", () -> set.isPolled() && !isRunnels());
    long again = running();
    assertThat(github.jobs().get(again).runnerName().orElseThrow()).contains("-runner-");

    cutOver();
    awaitRunnel();
    cutOver("--retire");
    assertThat(List.of(underArc, underRunnel, again))
        .allMatch(job -> github.jobs().get(job).fate() == Fate.RUNNING);
    github.jobs().finish(underArc);
    github.jobs().finish(again);
    arc.await(
        "ARC's objects had gone",
        () -> arc.objects("AutoscalingRunnerSet").list().getItems().isEmpty());

    running();
    assertThat(github.scaleSets().all()).containsExactly(set);
  }

  @Test
  void afterACutOverAnUninstallWaitsAndKeepsTheSet() {
    cutOver();
    awaitRunnel();

    arc.objects("AutoscalingRunnerSet").withName("builders").delete();
    arc.await(
        "ARC waited for the guard alone",
        () ->
            arc.objects("EphemeralRunnerSet").list().getItems().stream()
                .anyMatch(it -> it.getFinalizers().equals(List.of("runnel.io/keep-scale-set"))));
    running();

    cutOver("--retire");
    arc.await(
        "ARC's objects had gone",
        () -> arc.objects("AutoscalingRunnerSet").list().getItems().isEmpty());
    assertThat(github.scaleSets().all()).containsExactly(set);
  }

  @Test
  void runnelMakesTheSetAgainAfterArcHasDeletedIt() {
    arc.objects("AutoscalingRunnerSet").withName("builders").delete();
    arc.await("the set was deleted", () -> github.calls().count(Call.DELETE_SET, 204) == 1);

    running();

    assertThat(github.scaleSets().named("builders")).get().isNotSameAs(set);
  }

  private void cutOver(String... flags) {
    Program.runnel()
        .output(
            Stream.concat(
                    Stream.of(
                        "cutover", namespace + "/builders", "--kubeconfig", plane.kubeconfig()),
                    Stream.of(flags))
                .toArray());
  }

  private void awaitRunnel() {
    arc.await("Runnel listened", () -> set.isPolled() && isRunnels());
  }

  private boolean isRunnels() {
    return set.owner().orElse("").contains("runnel");
  }

  /** A job that runs until it is finished. */
  private long running() {
    long job = github.jobs().queue(JOB);
    arc.await("a job ran", () -> github.jobs().get(job).fate() == Fate.RUNNING);
    return job;
  }
}
