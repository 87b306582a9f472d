package io.runnel.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.runnel.actuator.ActuatorOptions;
import io.runnel.actuator.pool.PoolFiles;
import io.runnel.cli.hub.HubClient;
import io.runnel.cli.hub.JoinedActuator;
import io.runnel.github.Endpoint;
import io.runnel.schemas.Timing;
import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What the hub costs: in time beside the Kafka link, and in CPU for idle clusters. */
class HubBenchmark {
  private static final int POOLS = 10;
  private static final int PER_SECOND = 10;
  private static final int CLUSTERS = 100;

  @RegisterExtension final Testbed bed = new Testbed();

  private final Stage stage = new Stage(bed);
  private final String broker = RunnelProcess.freeAddress();
  private final String hub = RunnelProcess.freeAddress();

  private long job;

  /** The webhooks alternate between two actuators, so that both links meet the same conditions. */
  @Test
  void webhookToWriteOverEachLink() throws Exception {
    Stage joined = new Stage(bed);
    List<String> pools =
        IntStream.range(0, POOLS)
            .boxed()
            .flatMap(i -> Stream.of("kafka-" + i, "hub-" + i))
            .toList();
    pools.forEach(
        name ->
            stage.plane.apply(
                (name.startsWith("hub") ? joined : stage).namespace, Stage.pool(name, name)));
    RunnelProcess core = startHub(stage.namespace + ", " + joined.namespace);
    Path own =
        bed.file("kafka.yaml", "fleets: [{name: cloud, namespaces: [" + stage.namespace + "]}]");
    bed.process("actuator", own)
        .roles("actuator")
        .with("--kafka", broker)
        .serving(stage.plane, "local", stage.namespace)
        .asShipped()
        .start();
    bed.joining("http://" + hub, stage.plane, "c0", joined.namespace).asShipped().start();
    core.awaitPools(pools.size());
    Writes writes = new Writes(stage, joined);
    Payloads payloads = new Payloads();
    Senders senders = bed.own(new Senders(core.webhookUrl("cloud"), 16));
    Writes.Change webhook = (pool, replicas) -> senders.send(payloads.request(++job, pool));

    writes.measure(pools, PER_SECOND, 60, webhook);
    var overHub =
        writes.measure(pools, PER_SECOND, 60, webhook).stream()
            .collect(Collectors.partitioningBy(it -> it.target().startsWith("hub")));

    assertThat(senders.refused).hasValue(0);
    double kafka = Writes.percentile(overHub.get(false), 50);
    double ours = Writes.percentile(overHub.get(true), 50);
    Figures.judge(
        ours <= kafka + 10,
        "webhook to write, p50: %.1f ms over the hub, %.1f ms over Kafka (target 10 more)",
        ours,
        kafka);
  }

  /** The clusters are real actuators in this JVM, each a dry run with one pool from a file. */
  @Test
  void idleClusters() throws Exception {
    RunnelProcess core = startHub("default");
    PoolFiles pools = PoolFiles.read(List.of(bed.file("pool.yaml", Stage.pool("idle", "idle"))));
    double one = idle(core, pools, 0, 1);
    double all = idle(core, pools, 1, CLUSTERS);
    Figures.judge(
        all - one < 10,
        "idle: %.1f%% of a core with %d clusters, %.1f%% with one (target 10 more)",
        all,
        CLUSTERS,
        one);
  }

  private double idle(RunnelProcess core, PoolFiles pools, int from, int to)
      throws InterruptedException {
    for (int i = from; i < to; i++) {
      String name = "c" + i;
      var client =
          new HubClient(
              Endpoint.of(URI.create("http://" + hub)),
              () -> Testbed.hubToken(name),
              name,
              "benchmark");
      bed.own(
          new JoinedActuator(
              new JoinedActuator.Access(client, List.of()),
              new ActuatorOptions(name, null, "default", false, pools, true, Timing.DEFAULTS),
              new SimpleMeterRegistry()));
    }
    core.awaitPools(to);
    Thread.sleep(60_000);
    double share = Figures.percentOfACore(30, core.pid());
    core.awaitPools(to);
    return share;
  }

  private RunnelProcess startHub(String namespaces) {
    Path config =
        bed.withHub(
            bed.config(FleetYaml.bare("cloud", bed.github(), namespaces).withWebhook()),
            IntStream.range(0, CLUSTERS)
                .mapToObj(i -> "{name: c%d, token: %s}".formatted(i, Testbed.hubToken("c" + i)))
                .collect(Collectors.joining(", ", "clusters: [", "]")));
    return bed.process("hub", config)
        .roles("ingest,scaler")
        .with("--embedded-kafka-addr", broker, "--hub-addr", hub)
        .asShipped()
        .start()
        .awaitReady();
  }
}
