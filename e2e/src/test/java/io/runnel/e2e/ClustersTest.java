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
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * One fleet over three control planes, with each link between them. Cluster a is preferred, and
 * then b; each has an actuator process of its own. Cluster c has the rest of Runnel. Over the hub
 * that is all in one, with TLS, and a reaches it only through a proxy. The stories share the
 * processes, which are slow to start, and each has its own pools.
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
  private RealProxy proxy;
  private RunnelProcess core;
  private RunnelProcess actuatorA;
  private AdminApi admin;

  enum Link {
    KAFKA,
    HUB
  }

  @ParameterizedTest
  @EnumSource
  void jobsSpillFailOverDrainAndOutlastTheirLink(Link link) throws Exception {
    start(link);

    jobsThatAClusterCannotScheduleSpillToTheOther();
    kubeletA.addNode(20);
    reservationsLeaveASilentCluster(() -> actuatorA.signal("STOP"), () -> actuatorA.signal("CONT"));
    if (link == Link.KAFKA) {
      anOutageShrinksNoPoolAndLosesNoJob(broker::close, this::startBroker);
    } else {
      assertThat(proxy.log()).contains("CONNECT " + RealProxy.THIS_HOST);
      reservationsLeaveASilentCluster(proxy::close, proxy::start);
      anOutageShrinksNoPoolAndLosesNoJob(core::kill, () -> core.start().awaitReady());
    }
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

  private void reservationsLeaveASilentCluster(Runnable cut, Runnable mend) {
    List<Long> jobs = oneRunningAndThreeReservedInA("silent");
    int startedInA = kubeletA.started().size();

    cut.run();
    awaitRunning(jobs);
    awaitSizes("silent", 1, 3);
    assertThat(pool("a", "silent").available()).isFalse();

    mend.run();
    await().untilAsserted(() -> assertThat(pool("a", "silent").available()).isTrue());
    await().untilAsserted(() -> assertThat(podsInA("silent")).isEqualTo(1));
    assertThat(kubeletA.started()).hasSize(startedInA);
    finish(jobs, "silent");
  }

  private void anOutageShrinksNoPoolAndLosesNoJob(Runnable stop, Runnable restart) {
    List<Long> jobs = new ArrayList<>(queue("outage", 2));
    awaitRunning(jobs);
    awaitSizes("outage", 2, 0);
    long silences = silences();
    long deregistrations = github.calls().count(Call.DELETE_RUNNER);

    stop.run();
    jobs.addAll(queue("outage", 2));
    await().during(CLUSTER_TIMEOUT.plusSeconds(2)).until(() -> podsInA("outage") == 2);
    assertThat(hook.deliveries())
        .filteredOn(delivery -> delivery.statusCode() / 100 != 2)
        .hasSize(2);
    assertThat(admin.isReady()).isFalse();
    restart.run();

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

    Program.runnel().output("drain", "--cluster", "b", "--wait", "--server", admin.url());
    awaitRunning(queue("drain", 1));
    await().untilAsserted(() -> assertThat(pool("c", "drain").running()).isOne());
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

  private void start(Link link) throws Exception {
    ControlPlane planeB = anotherPlane();
    ControlPlane planeC = anotherPlane();
    String namespaceB = planeB.newNamespace("b");
    String namespaceC = planeC.newNamespace("c");
    kubeletB = bed.kubelet(planeB, namespaceB, github);
    kubeletA.addNode(2);
    kubeletB.addNode(20);
    bed.kubelet(planeC, namespaceC, github).addNode(2);
    Path config =
        bed.config(
            "adoptionHold: 0s, unschedulableTimeout: 3s, clusterTimeout: "
                + Durations.format(CLUSTER_TIMEOUT),
            FleetYaml.of("cloud", github, String.join(", ", namespaceA, namespaceB, namespaceC))
                .with(
                    "pull: {interval: 1s, hooks: [{organization: acme, id: " + hook.id() + "}]}"));
    for (String pool : POOLS) {
      planeA.apply(namespaceA, PoolYaml.template(pool, "maxRunners: 10, priority: 2"));
      planeB.apply(namespaceB, PoolYaml.template(pool, "maxRunners: 10, priority: 1"));
    }
    planeC.apply(namespaceC, PoolYaml.template("drain", "maxRunners: 10"));

    core = bed.process("core", config).serving(planeC, "c", namespaceC);
    RunnelProcess actuatorB;
    if (link == Link.KAFKA) {
      startBroker();
      bed.own(() -> broker.close());
      Function<String, RunnelProcess> actuator =
          name -> bed.process(name, config).roles("actuator").with("--kafka", brokers());
      core.with("--kafka", brokers());
      actuatorA = actuator.apply("actuator-a").serving(planeA, "a", namespaceA);
      actuatorB = actuator.apply("actuator-b").serving(planeB, "b", namespaceB);
    } else {
      Certificate certificate = Certificate.of("hub", bed.dir());
      String authority = bed.file("hub.crt", certificate.pem()).toString();
      bed.file("hub.key", certificate.keyPem());
      bed.withHub(
          config,
          "tls: {certFile: hub.crt, keyFile: hub.key}, clusters: [{name: a, token: %s}, {name: b, token: %s}]"
              .formatted(Testbed.hubToken("a"), Testbed.hubToken("b")));
      int port = Loopback.freePort();
      proxy = bed.own(new RealProxy(bed, port));
      core.with("--embedded-kafka-addr", brokers(), "--hub-addr", Loopback.HOST + ":" + port);
      actuatorA =
          bed.joining("https://" + RealProxy.THIS_HOST + ":" + port, planeA, "a", namespaceA)
              .with("--hub-ca-file", authority)
              .withVariable("HTTPS_PROXY", proxy.url());
      actuatorB =
          bed.joining("https://" + Loopback.HOST + ":" + port, planeB, "b", namespaceB)
              .with("--hub-ca-file", authority);
    }
    Stream.of(core, actuatorA, actuatorB)
        .map(RunnelProcess::start)
        .toList()
        .forEach(RunnelProcess::awaitReady);
    admin = core.admin();
    hook.deliverTo(core.webhookUrl("cloud"), FleetYaml.secretOf("cloud"));
    await()
        .untilAsserted(
            () ->
                assertThat(admin.pools())
                    .hasSize(2 * POOLS.size() + 1)
                    .allMatch(AdminApi.Pool::available));
  }

  private ControlPlane anotherPlane() {
    ControlPlane plane = bed.own(TestClusters.start());
    plane.apply("default", Testbed.read(Testbed.ROOT.resolve("deploy/crds/runnerpools.yaml")));
    return plane;
  }

  private String brokers() {
    return Loopback.HOST + ":" + brokerAddress.getPort();
  }

  private void startBroker() {
    try {
      broker = EmbeddedBroker.start(bed.dir().resolve("kafka"), brokerAddress);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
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
    return Recorded.in(brokers(), bed.topicPrefix(), "cloud").changes().stream()
        .filter(change -> change.reason() == Reason.CLUSTER_SILENT)
        .count();
  }
}
