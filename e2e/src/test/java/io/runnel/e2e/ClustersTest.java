package io.runnel.e2e;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.runnel.cli.broker.EmbeddedBroker;
import io.runnel.sandbox.ControlPlane;
import io.runnel.sandbox.Loopback;
import io.runnel.sandbox.TestClusters;
import io.runnel.sandbox.cluster.Behaviour;
import io.runnel.sandbox.cluster.StandInKubelet;
import io.runnel.sandbox.github.Call;
import io.runnel.sandbox.github.Fate;
import io.runnel.sandbox.github.Hook;
import io.runnel.sandbox.github.JobSpec;
import io.runnel.sandbox.github.StandInGitHub;
import io.runnel.schemas.Durations;
import io.runnel.schemas.Reason;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/**
 * One fleet over two control planes, each with an actuator process of its own. Cluster a is
 * preferred. The stories share the processes, which are slow to start, and each has its own pools.
 */
@Order(5)
class ClustersTest {
  private static final List<String> POOLS = List.of("spill", "silent", "drain", "outage");
  private static final Duration CLUSTER_TIMEOUT = ofSeconds(10);

  @RegisterExtension final Testbed bed = new Testbed();
  private final ControlPlane planeA = Testbed.withCrds(TestClusters.shared());
  private final String namespaceA = planeA.newNamespace("a");
  private final StandInGitHub github = bed.github();
  private final Hook hook = github.addHook("orgs/acme");
  private final StandInKubelet kubeletA = bed.kubelet(planeA, namespaceA, github);
  private final InetSocketAddress brokerAddress = Loopback.address(Loopback.freePort());
  private StandInKubelet kubeletB;
  private EmbeddedBroker broker;
  private RunnelProcess actuatorA;
  private AdminApi admin;

  @Test
  void jobsSpillFailOverDrainAndOutlastKafka() throws IOException {
    start();

    jobsThatAClusterCannotScheduleSpillToTheOther();
    kubeletA.addNode(20);
    reservationsLeaveASilentCluster();
    anOutageOfKafkaShrinksNoPoolAndLosesNoJob();
    aDrainedClusterFinishesItsJobAndTakesNoMore();

    assertThat(github.jobs().interruptions()).isEmpty();
  }

  private void jobsThatAClusterCannotScheduleSpillToTheOther() {
    List<Long> jobs = queue("spill", 6);

    awaitRunning(jobs);
    awaitSizes("spill", 2, 4);
    assertThat(kubeletA.running()).hasSize(2);
    await().untilAsserted(() -> assertThat(podsInA("spill")).isEqualTo(2));
    finish(jobs, "spill");
  }

  private void reservationsLeaveASilentCluster() {
    List<Long> jobs = oneRunningAndThreeReservedInA("silent");
    int startedInA = kubeletA.started().size();

    actuatorA.signal("STOP");
    awaitRunning(jobs);
    awaitSizes("silent", 1, 3);
    assertThat(pool("a", "silent").available()).isFalse();

    actuatorA.signal("CONT");
    await().untilAsserted(() -> assertThat(pool("a", "silent").available()).isTrue());
    await().untilAsserted(() -> assertThat(podsInA("silent")).isEqualTo(1));
    assertThat(kubeletA.started()).hasSize(startedInA);
    finish(jobs, "silent");
  }

  private void anOutageOfKafkaShrinksNoPoolAndLosesNoJob() throws IOException {
    List<Long> jobs = new ArrayList<>(queue("outage", 2));
    awaitRunning(jobs);
    awaitSizes("outage", 2, 0);
    long silences = silences();
    long deregistrations = github.calls().count(Call.DELETE_RUNNER);

    broker.close();
    jobs.addAll(queue("outage", 2));
    await().during(CLUSTER_TIMEOUT.plusSeconds(2)).until(() -> podsInA("outage") == 2);
    assertThat(hook.deliveries()).filteredOn(delivery -> delivery.statusCode() == 503).hasSize(2);
    assertThat(admin.isReady()).isFalse();
    startBroker();

    awaitRunning(jobs);
    awaitSizes("outage", 4, 0);
    assertThat(silences()).isEqualTo(silences);
    assertThat(github.calls().count(Call.DELETE_RUNNER)).isEqualTo(deregistrations);
    finish(jobs, "outage");
  }

  private void aDrainedClusterFinishesItsJobAndTakesNoMore() {
    List<Long> jobs = oneRunningAndThreeReservedInA("drain");

    var drain =
        CompletableFuture.supplyAsync(
            () ->
                Program.runnel()
                    .run("drain", "--cluster", "a", "--wait", "--server", admin.url().toString()));
    awaitRunning(jobs);
    jobs.addAll(queue("drain", 1));
    awaitRunning(jobs);
    awaitSizes("drain", 1, 4);
    assertThat(drain).isNotDone();

    finish(jobs, "drain");
    assertThat(drain.join().exitCode()).isZero();
    await().untilAsserted(() -> assertThat(podsInA("drain")).isZero());
  }

  private List<Long> oneRunningAndThreeReservedInA(String pool) {
    List<Long> jobs = new ArrayList<>(queue(pool, 1));
    awaitRunning(jobs);
    int started = kubeletA.started().size();
    kubeletA.behave(pod -> Behaviour.NEVER_ONLINE);
    jobs.addAll(queue(pool, 3));
    await().until(() -> kubeletA.started().size() == started + 3);
    kubeletA.behave(pod -> Behaviour.NORMAL);
    await()
        .untilAsserted(
            () ->
                assertThat(pool("a", pool))
                    .returns(1, AdminApi.Pool::running)
                    .returns(3, AdminApi.Pool::reserved));
    return jobs;
  }

  private void start() throws IOException {
    startBroker();
    bed.own(() -> broker.close());
    ControlPlane planeB = bed.own(TestClusters.start());
    planeB.apply("default", Testbed.read(Testbed.ROOT.resolve("deploy/crds/runnerpools.yaml")));
    String namespaceB = planeB.newNamespace("b");
    kubeletB = bed.kubelet(planeB, namespaceB, github);
    kubeletA.addNode(2);
    kubeletB.addNode(20);
    Path config =
        bed.config(
            "adoptionHold: 0s, unschedulableTimeout: 3s, clusterTimeout: "
                + Durations.format(CLUSTER_TIMEOUT),
            FleetYaml.of("cloud", github, namespaceA + ", " + namespaceB)
                .with(
                    "pull: {interval: 1s, hooks: [{organization: acme, id: " + hook.id() + "}]}"));
    for (String pool : POOLS) {
      planeA.apply(namespaceA, PoolYaml.template(pool, "maxRunners: 10, priority: 1"));
      planeB.apply(namespaceB, PoolYaml.template(pool, "maxRunners: 10"));
    }
    Function<String, RunnelProcess> runnel =
        name -> bed.process(name, config).with("--kafka", broker.bootstrapServers());
    RunnelProcess core = runnel.apply("core").roles("ingest,scaler").start();
    actuatorA =
        runnel.apply("actuator-a").roles("actuator").serving(planeA, "a", namespaceA).start();
    runnel
        .apply("actuator-b")
        .roles("actuator")
        .serving(planeB, "b", namespaceB)
        .start()
        .awaitReady();
    actuatorA.awaitReady();
    admin = core.awaitReady().admin();
    hook.deliverTo(core.webhookUrl("cloud"), FleetYaml.secretOf("cloud"));
    await()
        .untilAsserted(
            () ->
                assertThat(admin.pools())
                    .hasSize(2 * POOLS.size())
                    .allMatch(AdminApi.Pool::available));
  }

  private void startBroker() throws IOException {
    broker = EmbeddedBroker.start(bed.dir().resolve("kafka"), brokerAddress);
  }

  private List<Long> queue(String pool, int jobs) {
    return Stream.generate(() -> github.jobs().queue(JobSpec.of("acme/app", pool)))
        .limit(jobs)
        .toList();
  }

  private void finish(List<Long> jobs, String pool) {
    jobs.forEach(github.jobs()::finish);
    awaitSizes(pool, 0, 0);
    await()
        .untilAsserted(
            () -> assertThat(kubeletA.running().size() + kubeletB.running().size()).isZero());
  }

  private void awaitRunning(List<Long> jobs) {
    await()
        .untilAsserted(
            () -> assertThat(jobs).allMatch(job -> github.jobs().get(job).fate() == Fate.RUNNING));
  }

  private void awaitSizes(String name, int inA, int inB) {
    await()
        .untilAsserted(
            () -> {
              assertThat(pool("a", name))
                  .returns(inA, AdminApi.Pool::desired)
                  .returns(inA, AdminApi.Pool::running);
              assertThat(pool("b", name))
                  .returns(inB, AdminApi.Pool::desired)
                  .returns(inB, AdminApi.Pool::running);
            });
  }

  private AdminApi.Pool pool(String cluster, String name) {
    return admin.pools().stream()
        .filter(pool -> pool.cluster().equals(cluster) && pool.name().equals(name))
        .findFirst()
        .orElseThrow();
  }

  private int podsInA(String pool) {
    return planeA
        .client()
        .pods()
        .inNamespace(namespaceA)
        .withLabel("runnel.io/pool", pool)
        .list()
        .getItems()
        .size();
  }

  private long silences() {
    return Recorded.in(broker.bootstrapServers(), bed.topicPrefix(), "cloud").changes().stream()
        .filter(change -> change.reason() == Reason.CLUSTER_SILENT)
        .count();
  }
}
