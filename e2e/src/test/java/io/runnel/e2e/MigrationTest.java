package io.runnel.e2e;

import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.runnel.sandbox.ControlPlane;
import io.runnel.sandbox.TestClusters;
import io.runnel.sandbox.cluster.StandInArc;
import io.runnel.sandbox.github.Fate;
import io.runnel.sandbox.github.Hook;
import io.runnel.sandbox.github.JobSpec;
import io.runnel.sandbox.github.StandInGitHub;
import java.nio.file.Path;
import java.time.Instant;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import tools.jackson.databind.JsonNode;
import tools.jackson.dataformat.yaml.YAMLMapper;

/**
 * The steps of docs/migration.md, with jobs running throughout. ARC is a model, and the test plays
 * its webhook server.
 */
class MigrationTest {
  @RegisterExtension final Testbed bed = new Testbed();
  private final ControlPlane plane = Testbed.withCrds(TestClusters.shared());
  private final String namespace = plane.newNamespace("ci");
  private final ArcObjects arc = new ArcObjects(plane, namespace);
  private final StandInGitHub github = bed.github();

  @Test
  void shadowCutOverAndRollBackInterruptNoJob() {
    Path config = underArc();

    RunnelProcess shadow =
        start(
            bed.runnel("shadow", config)
                .with("--dry-run", "--topic-prefix", bed.topicPrefix() + "-shadow"));
    Hook second =
        github
            .addHook("orgs/acme")
            .deliverTo(shadow.webhookUrl("cloud"), FleetYaml.secretOf("cloud"));
    long first = queue();
    queue();
    // ARC counts a redelivery as another job.
    arc.reserveAsArc("linux", 3);
    awaitRunning(2);
    await()
        .untilAsserted(
            () ->
                assertThat(shadow.admin().pool("linux"))
                    .returns(2, AdminApi.Pool::desired)
                    .returns(3, AdminApi.Pool::observed));
    await()
        .untilAsserted(
            () ->
                assertThat(shadow.log())
                    .contains("Runnel wants 2, and RunnerDeployment/linux has 3"));
    assertThat(arc.reservations("linux")).containsExactly("=1", "=1", "=1");
    second.active(false);
    shadow.kill();

    RunnelProcess runnel = live(config);
    queue();
    queue();
    awaitRunning(4);
    github.jobs().finish(first);
    await()
        .untilAsserted(
            () ->
                assertThat(runnel.admin().job("cloud", first))
                    .get()
                    .matches(AdminApi.Job::hasEnded));
    await()
        .untilAsserted(
            () ->
                assertThat(arc.reservations("linux"))
                    .containsExactly("=1", "=1", "=1", "runnel=2"));

    assertThat(release())
        .returns(1, Program.Result::exitCode)
        .matches(result -> result.err().contains("Stop it first"));
    assertThat(runnel.stop()).isZero();
    assertThat(release("--dry-run").out()).contains("would be released");
    assertThat(arc.reservations("linux")).endsWith("runnel=2");
    assertThat(release().out()).containsPattern(namespace + "/linux +2 ");
    assertThat(release().out()).contains("No HRA has a reservation of Runnel's");

    assertThat(arc.reservations("linux")).hasSize(5).containsOnly("=1");
    assertThat(
            arc.get(ArcObjects.HRA, "linux")
                .at("/spec/capacityReservations/4/expirationTime")
                .asString())
        .as("the trigger's 30 minutes")
        .matches(time -> Instant.parse(time).isAfter(Instant.now().plus(ofMinutes(25))));
    assertThat(github.jobs().withFate(Fate.RUNNING)).hasSize(3);
    assertThat(github.jobs().interruptions()).isEmpty();
  }

  @Test
  void anImportedPoolTakesOverFromItsHraWithItsJobs() {
    RunnelProcess runnel = live(underArc());
    long job = queue();
    awaitRunning(1);

    Path saved = bed.file("hra.json", arc.get(ArcObjects.HRA, "linux").toString());
    plane.apply(namespace, Program.runnel().output("import", saved));
    arc.resource(ArcObjects.HRA, "linux").delete();
    queue();

    awaitRunning(2);
    await().untilAsserted(() -> assertThat(runnel.admin().pool("linux").running()).isEqualTo(2));
    github.jobs().finish(job);
    await().untilAsserted(() -> assertThat(arc.replicas("linux")).isEqualTo(1));
    assertThat(github.jobs().interruptions()).isEmpty();
  }

  @Test
  void anHraThatOnlyPolledWorksAsAPoolWithThePrintedPoll() {
    String hra =
        PoolYaml.hra("linux", 0, 10)
            .replaceFirst(
                "scaleUpTriggers.*",
                "metrics: [{type: TotalNumberOfQueuedAndInProgressWorkflowRuns, repositoryNames: [app]}]");
    Path saved = bed.file("hra.yaml", hra);
    JsonNode fleet =
        YAMLMapper.shared()
            .readTree(Program.runnel().output("import", "--values", saved))
            .at("/config/fleets/0");
    underArc();
    arc.resource(ArcObjects.HRA, "linux").delete();
    plane.apply(namespace, Program.runnel().output("import", saved));
    queue();

    start(
        bed.runnel(
            "runnel",
            bed.config(
                FleetYaml.bare("cloud", github, namespace)
                    .withToken()
                    .with("poll: " + fleet.path("poll")))));

    awaitRunning(1);
  }

  @Test
  void theCrdAndTheChartTakeWhatImportMakesOfScaleSets() {
    Path sets = Testbed.ROOT.resolve("e2e/src/test/resources/scale-sets.yaml");
    Path pools = bed.file("pools.yaml", Program.runnel().output("import", sets));
    Path values = bed.file("values.yaml", Program.runnel().output("import", "--values", sets));

    assertThat(
            Program.kubectl()
                .output(
                    "--kubeconfig",
                    plane.kubeconfig(),
                    "-n",
                    namespace,
                    "create",
                    "--dry-run=server",
                    "--validate=strict",
                    "-f",
                    pools)
                .lines())
        .hasSize(4);
    assertThat(Program.helm().output("template", "runnel", "deploy/helm/runnel", "-f", values))
        .contains("/secrets/acme-app/github_app_private_key", "pods/exec");
  }

  private Path underArc() {
    plane.apply(namespace, PoolYaml.hra("linux", 0, 10));
    bed.kubelet(plane, namespace, github).addNode(10);
    bed.own(StandInArc.start(plane.client(), namespace, github));
    return bed.config(FleetYaml.bare("cloud", github, namespace).withWebhook());
  }

  private RunnelProcess live(Path config) {
    RunnelProcess runnel = start(bed.runnel("runnel", config));
    github.addHook("orgs/acme").deliverTo(runnel.webhookUrl("cloud"), FleetYaml.secretOf("cloud"));
    return runnel;
  }

  private RunnelProcess start(RunnelProcess runnel) {
    return runnel.serving(plane, "local", namespace).with("--adopt-hras").start().awaitReady();
  }

  private long queue() {
    return github.jobs().queue(JobSpec.of("acme/app", "linux"));
  }

  private void awaitRunning(int jobs) {
    await().untilAsserted(() -> assertThat(github.jobs().withFate(Fate.RUNNING)).hasSize(jobs));
  }

  private Program.Result release(String... flags) {
    var args =
        Stream.of(
            "release",
            "--kubeconfig",
            plane.kubeconfig(),
            "--namespace",
            namespace,
            "--topic-prefix",
            bed.topicPrefix());
    return Program.runnel().run(Stream.concat(args, Stream.of(flags)).toArray());
  }
}
