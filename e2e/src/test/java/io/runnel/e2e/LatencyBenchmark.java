package io.runnel.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.client.http.HttpClient;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/**
 * From a webhook to its replica, in a Runnel that has only just started, beside a direct patch that
 * the same watch sees.
 */
class LatencyBenchmark {
  private static final int POOLS = 50;

  /** The share of a core is that of the 30 s after the samples, under the same load. */
  private record Run(List<Writes.Sample> runnel, List<Writes.Sample> direct, double percent) {}

  @RegisterExtension final Testbed bed = new Testbed();

  private long job;

  @Test
  void fiveASecondInTheFirstMinute() throws Exception {
    List<Run> runs = runs(5, 0, 60);
    compare(runs, "5 a second", 50, 3);
    double percent = Figures.median(runs, Run::percent);
    Figures.judge(percent < 25, "then %.1f%% of a core (target 25%%)", percent);
  }

  @Test
  void aHundredASecondAfterHalfAMinute() throws Exception {
    List<Run> runs = runs(100, 30, 20);
    compare(runs, "100 a second", 50, 5);
    compare(runs, "100 a second", 99, 5);
    Figures.print("then %.1f%% of a core", Figures.median(runs, Run::percent));
  }

  private List<Run> runs(int perSecond, int after, int seconds) throws Exception {
    List<Run> runs = new ArrayList<>();
    while (runs.size() < Figures.RUNS) {
      Run run = run("runnel-" + runs.size(), perSecond, after, seconds);
      Figures.print(
          "p50 %.1f and p99 %.1f ms; a direct patch %.1f and %.1f ms; then %.1f%% of a core",
          Writes.percentile(run.runnel(), 50),
          Writes.percentile(run.runnel(), 99),
          Writes.percentile(run.direct(), 50),
          Writes.percentile(run.direct(), 99),
          run.percent());
      runs.add(run);
    }
    return runs;
  }

  private Run run(String name, int perSecond, int after, int seconds) throws Exception {
    Stage stage = new Stage(bed);
    List<String> pools = IntStream.range(0, POOLS).mapToObj(i -> "pool-" + i).toList();
    List<String> others = IntStream.range(0, POOLS).mapToObj(i -> "direct-" + i).toList();
    pools.forEach(pool -> stage.plane.apply(stage.namespace, Stage.pool(pool, pool)));
    others.forEach(other -> stage.plane.apply(stage.namespace, PoolYaml.runnerDeployment(other)));
    Writes writes = new Writes(stage);
    Payloads payloads = new Payloads();

    // The baseline goes first, alone and warm, so that no figure is that of this JVM's own start.
    Writes.Change patch = (other, replicas) -> patch(stage, other, replicas);
    writes.measure(others, 100, 20, patch);
    var direct = writes.measure(others, perSecond, 20, patch);

    try (RunnelProcess runnel = stage.allInOne(name).start().awaitReady();
        Senders senders = new Senders(runnel.webhookUrl("cloud"), 64)) {
      runnel.awaitPools(POOLS);
      Writes.Change webhook = (pool, replicas) -> senders.send(payloads.request(++job, pool));
      var through = writes.measure(pools, perSecond, after, seconds, webhook);

      long cpu = Figures.cpuMillis(runnel.pid());
      long start = System.nanoTime();
      writes.measure(pools, perSecond, 30, webhook);
      double percent = (Figures.cpuMillis(runnel.pid()) - cpu) / 10.0 / Figures.secondsSince(start);
      assertThat(senders.refused).hasValue(0);
      return new Run(through, direct, percent);
    }
  }

  private static void compare(List<Run> runs, String load, int percent, int target) {
    double ours = Figures.median(runs, run -> Writes.percentile(run.runnel(), percent));
    double floor = Figures.median(runs, run -> Writes.percentile(run.direct(), percent));
    Figures.judge(
        ours <= target * floor,
        "%s, p%d: %.1f ms; a direct patch: %.1f ms; %.1f times (target %d)",
        load,
        percent,
        ours,
        floor,
        ours / floor,
        target);
  }

  private static void patch(Stage stage, String name, int replicas) {
    HttpClient http = stage.plane.client().getHttpClient();
    String url =
        "%sapis/%s/namespaces/%s/runnerdeployments/%s"
            .formatted(stage.plane.client().getMasterUrl(), Stage.ARC, stage.namespace, name);
    var unused =
        http.sendAsync(
            http.newHttpRequestBuilder()
                .uri(url)
                .patch(
                    "application/merge-patch+json", "{\"spec\": {\"replicas\": " + replicas + "}}")
                .build(),
            byte[].class);
  }
}
