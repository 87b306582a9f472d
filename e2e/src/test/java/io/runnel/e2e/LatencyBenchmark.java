package io.runnel.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.client.http.HttpClient;
import java.net.URI;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** From a webhook to its replica, beside a direct patch that the same watch sees. */
class LatencyBenchmark {
  private static final int POOLS = 50;
  private static final int PER_SECOND = 100;
  private static final int PER_MINUTE = 60 * PER_SECOND;
  private static final int WARM_UP_SECONDS = Integer.getInteger("runnel.warmUp", 360);
  private static final int SECONDS = 20;

  @RegisterExtension final Testbed bed = new Testbed();

  private final Stage stage = new Stage(bed);
  private long job;

  @Test
  void webhookToWrite() throws Exception {
    List<String> pools = IntStream.range(0, POOLS).mapToObj(i -> "pool-" + i).toList();
    List<String> others = IntStream.range(0, POOLS).mapToObj(i -> "direct-" + i).toList();
    pools.forEach(name -> stage.plane.apply(stage.namespace, Stage.pool(name, name)));
    others.forEach(name -> stage.plane.apply(stage.namespace, PoolYaml.runnerDeployment(name)));
    RunnelProcess runnel = stage.allInOne().start().awaitReady();
    stage.awaitPools(runnel, POOLS);
    Writes writes = new Writes(stage);
    Payloads payloads = new Payloads();
    Senders senders = bed.own(new Senders(runnel.webhookUrl("cloud"), 64));
    Writes.Change webhook = (pool, replicas) -> senders.send(payloads.request(++job, pool));

    var cold = writes.measure(pools, PER_SECOND, WARM_UP_SECONDS, webhook);
    Figures.print(
        "p50 in each minute of the warm-up: %s ms",
        IntStream.range(0, WARM_UP_SECONDS / 60)
            .mapToObj(minute -> cold.subList(minute * PER_MINUTE, (minute + 1) * PER_MINUTE))
            .map(minute -> Math.round(Writes.percentile(minute, 50)))
            .toList());
    var through = writes.measure(pools, PER_SECOND, SECONDS, webhook);
    writes.measure(others, PER_SECOND, SECONDS, this::patch);
    var direct = writes.measure(others, PER_SECOND, SECONDS, this::patch);

    assertThat(senders.refused).hasValue(0);
    for (int percent : List.of(50, 99)) {
      double floor = Writes.percentile(direct, percent);
      double ours = Writes.percentile(through, percent);
      Figures.judge(
          ours <= 5 * floor,
          "webhook to write, p%d: %.1f ms; a direct patch: %.1f ms; %.1f times (target 5)",
          percent,
          ours,
          floor,
          ours / floor);
    }
  }

  private void patch(String name, int replicas) {
    HttpClient http = stage.plane.client().getHttpClient();
    URI url =
        URI.create(
            stage.plane.client().getMasterUrl()
                + "apis/"
                + Stage.ARC
                + "/namespaces/"
                + stage.namespace
                + "/runnerdeployments/"
                + name);
    var unused =
        http.sendAsync(
            http.newHttpRequestBuilder()
                .uri(url.toString())
                .patch(
                    "application/merge-patch+json", "{\"spec\": {\"replicas\": " + replicas + "}}")
                .build(),
            byte[].class);
  }
}
