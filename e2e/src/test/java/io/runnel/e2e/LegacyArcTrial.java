package io.runnel.e2e;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.runnel.sandbox.ControlPlane;
import io.runnel.sandbox.TestClusters;
import io.runnel.sandbox.github.Call;
import io.runnel.sandbox.github.Fate;
import io.runnel.sandbox.github.Hook;
import io.runnel.sandbox.github.Job;
import io.runnel.sandbox.github.JobSpec;
import io.runnel.sandbox.github.StandInGitHub;
import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.util.List;
import java.util.stream.LongStream;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The steps of docs/migration.md against ARC's own programs. See {@link LegacyArc}. */
class LegacyArcTrial {
  private static final JobSpec JOB = JobSpec.of("acme/app", "builders");
  private static final String RUNNER_SET =
      """
      apiVersion: actions.summerwind.dev/v1alpha1
      kind: RunnerSet
      metadata: {name: builders}
      spec:
        replicas: 0
        organization: acme
        labels: [builders]
        serviceName: builders
        selector: {matchLabels: {app: builders}}
        template: {metadata: {labels: {app: builders}}}
      """;

  @RegisterExtension final Testbed bed = new Testbed();
  private final ControlPlane plane = TestClusters.shared();
  private final String namespace = plane.newNamespace("ci");
  private final ArcObjects objects = new ArcObjects(plane, namespace);
  private final StandInGitHub github = bed.github();
  private LegacyArc arc;
  private Hook hook;

  @BeforeEach
  void start() throws IOException, GeneralSecurityException {
    // ARC's resync of each minute can skip a turn, and it gives up on a closed gate after ten.
    Awaitility.setDefaultTimeout(ofMinutes(3));
    arc = bed.own(new LegacyArc(plane, namespace, github, bed.dir()));
    Testbed.withCrds(plane);
    bed.kubelet(plane, namespace, github).addNode(20);
  }

  @AfterEach
  void noJobWasKilledAndNoCallWasUnknown() {
    assertThat(github.jobs().interruptions()).isEmpty();
    assertThat(github.calls().unknown()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"RunnerDeployment", "RunnerSet"})
  void anAdoptedHraGoesFromZeroToItsMaximumAndBack(String kind) {
    String hra = PoolYaml.hra("builders", 0, 4);
    plane.apply(
        namespace,
        kind.equals("RunnerDeployment")
            ? hra
            : hra.replace(PoolYaml.runnerDeployment("builders"), RUNNER_SET)
                .replace("scaleTargetRef: {", "scaleTargetRef: {kind: RunnerSet, "));
    RunnelProcess runnel = live();
    long oldest = run(1).get(0);
    awaitPool(runnel, 1);

    // At the maximum the size stays, so only effectiveTime has ARC replace a runner.
    runShortJobs(12);
    // ARC retires its oldest runner first, and that one is busy.
    awaitReplicas(kind, 1);
    runShortJobs(2);
    github.jobs().finish(oldest);
    awaitReplicas(kind, 0);
    await()
        .until(() -> runnel.admin().pool("builders"), it -> it.desired() == 0 && it.running() == 0);
    // A StatefulSet can replace an ended pod before ARC sees the end, and ARC leaves the new one.
    if (kind.equals("RunnerDeployment")) {
      awaitNothingLeft();
      awaitPool(runnel, 0);
    }
  }

  @Test
  void shadowCutOverAndRollBack() {
    plane.apply(namespace, PoolYaml.hra("builders", 0, 10));
    arc.startWebhookServer();
    RunnelProcess shadow =
        start(
            bed.runnel("shadow", config())
                .with("--dry-run", "--topic-prefix", bed.topicPrefix() + "-shadow"));
    List<Long> underArc = run(2);
    awaitPool(shadow, 2);
    assertThat(objects.reservations("builders")).containsExactly("=1", "=1");
    hook.active(false);
    shadow.kill();

    RunnelProcess runnel = live();
    long heardByBoth = run(1).get(0);
    awaitReservations("=1", "=1", "=1", "runnel=1");
    arc.stopWebhookServer();
    List<Long> underRunnel = run(3);
    github.jobs().finish(underArc.get(0));
    github.jobs().finish(heardByBoth);
    awaitReservations("=1", "=1", "=1", "runnel=3");

    hook.active(false);
    assertThat(runnel.stop()).isZero();
    Program.runnel()
        .output(
            "release",
            "--kubeconfig",
            plane.kubeconfig(),
            "--namespace",
            namespace,
            "--topic-prefix",
            bed.topicPrefix());
    arc.startWebhookServer();
    github.jobs().finish(underRunnel.get(0));
    awaitReservations("=1", "=1", "=1", "=1", "=1");
    run(3).forEach(github.jobs()::finish);
    github.jobs().finish(underArc.get(1));
    underRunnel.subList(1, 3).forEach(github.jobs()::finish);
    // Those of the two jobs whose end ARC's server missed. They expire.
    awaitReservations("=1", "=1");
    assertThat(github.jobs().withFate(Fate.SUCCEEDED)).hasSize(9);
  }

  @Test
  void jobsFromBeforeTheCutOverThatOutlastTheirReservationsStrandNoOther() {
    plane.apply(namespace, PoolYaml.hra("builders", 0, 10).replace("30m", "20s"));
    arc.startWebhookServer();
    List<Long> old = run(3);
    arc.stopWebhookServer();
    // ARC counts their runners, which Runnel makes up for once a job is overdue.
    start(
        bed.runnel(
            "runnel",
            bed.config(
                "adoptionHold: 0s, overdueAfter: 15s",
                FleetYaml.bare("cloud", github, namespace).withWebhook())));
    await()
        .untilAsserted(
            () ->
                assertThat(github.calls().count(Call.DELETE_RUNNER, 422))
                    .isGreaterThanOrEqualTo(3));

    runShortJobs(1);
    old.forEach(github.jobs()::finish);
    awaitNothingLeft();
  }

  @Test
  void anImportedPoolTakesOverFromItsHraWithItsJobs() {
    plane.apply(namespace, PoolYaml.hra("builders", 0, 4));
    RunnelProcess runnel = live();
    List<Long> underHra = run(2);

    Path saved = bed.file("hra.json", objects.get(ArcObjects.HRA, "builders").toString());
    plane.apply(namespace, Program.runnel().output("import", saved));
    objects.resource(ArcObjects.HRA, "builders").delete();
    runShortJobs(6);

    await().untilAsserted(() -> assertThat(objects.replicas("builders")).isEqualTo(2));
    assertThat(runnel.admin().pool("builders").running()).isEqualTo(2);
    underHra.forEach(github.jobs()::finish);
    awaitNothingLeft();
  }

  private Path config() {
    return bed.config(FleetYaml.bare("cloud", github, namespace).withWebhook());
  }

  private RunnelProcess live() {
    return start(bed.runnel("runnel", config()));
  }

  private RunnelProcess start(RunnelProcess runnel) {
    runnel.serving(plane, "local", namespace).with("--adopt-hras").start().awaitReady();
    await().untilAsserted(() -> assertThat(runnel.admin().pool("builders").available()).isTrue());
    hook =
        github
            .addHook("orgs/acme")
            .deliverTo(runnel.webhookUrl("cloud"), FleetYaml.secretOf("cloud"));
    return runnel;
  }

  /** Returns once they have started. They run until they are finished. */
  private List<Long> run(int jobs) {
    return queue(jobs, JOB, Fate.RUNNING);
  }

  private void runShortJobs(int jobs) {
    queue(jobs, JOB.lasting(ofMillis(1500)), Fate.SUCCEEDED);
  }

  private List<Long> queue(int jobs, JobSpec spec, Fate awaited) {
    List<Long> ids = LongStream.range(0, jobs).mapToObj(n -> github.jobs().queue(spec)).toList();
    await()
        .untilAsserted(
            () -> assertThat(github.jobs().withFate(awaited)).map(Job::id).containsAll(ids));
    return ids;
  }

  private void awaitPool(RunnelProcess runnel, int size) {
    await()
        .untilAsserted(
            () ->
                assertThat(runnel.admin().pool("builders"))
                    .returns(size, AdminApi.Pool::desired)
                    .returns(size, AdminApi.Pool::running)
                    .returns(size, AdminApi.Pool::observed));
  }

  private void awaitReplicas(String kind, int size) {
    await()
        .until(() -> objects.get(kind, "builders").at("/spec/replicas").asInt(-1), n -> n == size);
  }

  private void awaitReservations(String... entries) {
    await()
        .untilAsserted(
            () -> assertThat(objects.reservations("builders")).containsExactlyInAnyOrder(entries));
  }

  private void awaitNothingLeft() {
    await()
        .untilAsserted(
            () -> {
              assertThat(plane.client().pods().inNamespace(namespace).list().getItems())
                  .map(pod -> pod.getMetadata().getName())
                  .isEmpty();
              assertThat(github.runners().all()).isEmpty();
            });
  }
}
