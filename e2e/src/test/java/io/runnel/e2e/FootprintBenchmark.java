package io.runnel.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.awaitility.Awaitility.await;

import io.runnel.schemas.log.KafkaSettings;
import io.runnel.schemas.log.Log;
import io.runnel.schemas.log.Topic;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** All in one with 100 pools: how soon it is ready, and whether it grows. */
class FootprintBenchmark {
  private static final int POOLS = 100;
  private static final int BUSY_POOLS = 10;
  private static final int JOBS = Integer.getInteger("runnel.jobs", 1_000_000);

  private static final int EVENTS_AHEAD = 30_000;

  /** Seconds until it is ready, and resident megabytes before and after the jobs. */
  private record Run(double ready, double before, double after, double perSecond, long liveHeap) {}

  @RegisterExtension final Testbed bed = new Testbed();

  @Test
  void footprint() throws Exception {
    List<Run> runs = new ArrayList<>();
    while (runs.size() < Figures.RUNS) {
      runs.add(run("runnel-" + runs.size()));
      Figures.print("%s", runs.get(runs.size() - 1));
    }
    Figures.print(
        "ready with 100 pools in %.1f s, and %.0f MB resident",
        Figures.median(runs, Run::ready), Figures.median(runs, Run::before));
    double after = Figures.median(runs, Run::after);
    Figures.judge(after <= 512, "after %,d jobs: %.0f MB resident (target 512)", JOBS, after);
  }

  private Run run(String name) throws Exception {
    Stage stage = new Stage(bed);
    IntStream.range(0, POOLS)
        .forEach(i -> stage.plane.apply(stage.namespace, Stage.pool("pool-" + i, "size-" + i)));
    String broker = RunnelProcess.freeAddress();
    try (RunnelProcess runnel =
        bed.process(name, stage.config())
            .with("--embedded-kafka-addr", broker)
            .serving(stage.plane, "local", stage.namespace)
            .asShipped()) {
      Thread.sleep(10_000); // Until the control plane and this JVM have left the cores free.
      long start = System.nanoTime();
      runnel.start().awaitReady();
      runnel.awaitPools(POOLS);
      double ready = Figures.secondsSince(start);
      double before = Figures.megabytes("Rss", runnel.pid());
      start = System.nanoTime();
      play(runnel, Log.open(KafkaSettings.of(broker, bed.topicPrefix())));
      double perSecond = 3.0 * JOBS / Figures.secondsSince(start);
      // Before the live heap, which is found by a collection that no user gets.
      double after = Figures.megabytes("Rss", runnel.pid());
      return new Run(ready, before, after, perSecond, liveHeapMegabytes(runnel));
    }
  }

  /** The events go straight to the topic, to spare the cores three million requests. */
  private void play(RunnelProcess runnel, Log log) {
    Traffic traffic = new Traffic(BUSY_POOLS, 0, 1_000, 4_000);
    String topic = log.settings().name(Topic.EVENTS);
    try (var producer = log.producer()) {
      for (long sent = 1; sent <= 3L * JOBS; sent++) {
        var unused = producer.send(new ProducerRecord<>(topic, "cloud", traffic.next()));
        if (sent == 3L * JOBS || sent % EVENTS_AHEAD == 0) {
          long decided = sent == 3L * JOBS ? sent : sent - EVENTS_AHEAD;
          await()
              .pollInterval(Duration.ofMillis(500))
              .until(() -> Replicas.metric(runnel, "runnel_events_total") >= decided);
        }
      }
    }
  }

  /** A histogram of the heap follows a full collection. */
  static long liveHeapMegabytes(RunnelProcess runnel) throws IOException {
    Process jcmd =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "jcmd").toString(),
                Long.toString(runnel.pid()),
                "GC.class_histogram")
            .start();
    return number(
            "Total\\s+\\d+\\s+(\\d+)", new String(jcmd.getInputStream().readAllBytes(), UTF_8))
        >> 20;
  }

  private static long number(String pattern, String text) {
    return Long.parseLong(
        Pattern.compile(pattern).matcher(text).results().findFirst().orElseThrow().group(1));
  }
}
