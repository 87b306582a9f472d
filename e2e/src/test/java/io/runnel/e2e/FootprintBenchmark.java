package io.runnel.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.awaitility.Awaitility.await;

import io.runnel.schemas.log.KafkaSettings;
import io.runnel.schemas.log.Log;
import io.runnel.schemas.log.Topic;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/**
 * All in one with 100 pools: how soon it is ready, what it takes when idle, and whether it grows.
 */
class FootprintBenchmark {
  private static final int POOLS = 100;
  private static final int BUSY_POOLS = 10;
  private static final int JOBS = Integer.getInteger("runnel.jobs", 1_000_000);
  private static final int STAGES = 5;
  private static final int EVENTS_AHEAD = 30_000;

  @RegisterExtension final Testbed bed = new Testbed();
  private final Stage stage = new Stage(bed);

  @Test
  void footprint() throws Exception {
    IntStream.range(0, POOLS)
        .forEach(i -> stage.plane.apply(stage.namespace, Stage.pool("pool-" + i, "size-" + i)));
    String broker = RunnelProcess.freeAddress();
    RunnelProcess runnel =
        bed.process("runnel", stage.config())
            .with("--embedded-kafka-addr", broker)
            .serving(stage.plane, "local", stage.namespace)
            .asShipped();

    Thread.sleep(10_000); // Until the control plane and this JVM have left the cores free.
    long start = System.nanoTime();
    runnel.start().awaitReady();
    stage.awaitPools(runnel, POOLS);
    double ready = Figures.secondsSince(start);
    Figures.judge(ready <= 10, "ready with 100 pools in %.1f s (target 10)", ready);

    Thread.sleep(120_000); // Until the compiler has settled.
    double share = Figures.percentOfACore(30, runnel.pid());
    Figures.judge(share < 3, "idle: %.1f%% of a core (target 3%%)", share);
    Figures.judge(
        residentMegabytes(runnel) <= 512,
        "idle: %d MB resident (target 512)",
        residentMegabytes(runnel));

    List<Long> heaps = play(runnel, Log.open(KafkaSettings.of(broker, bed.topicPrefix())));
    Figures.judge(
        heaps.get(STAGES - 1) <= 1.1 * heaps.get(0),
        "live heap after each fifth of %,d jobs: %s MB (target flat)",
        JOBS,
        heaps);
    Figures.judge(
        residentMegabytes(runnel) <= 512,
        "afterwards: %d MB resident (target 512)",
        residentMegabytes(runnel));
  }

  /** The events go straight to the topic, to spare the cores three million requests. */
  private List<Long> play(RunnelProcess runnel, Log log) throws Exception {
    Traffic traffic = new Traffic(BUSY_POOLS, 0, 1_000, 4_000);
    String topic = log.settings().name(Topic.EVENTS);
    List<Long> heaps = new ArrayList<>();
    try (var producer = log.producer()) {
      for (long sent = 1; sent <= 3L * JOBS; sent++) {
        var unused = producer.send(new ProducerRecord<>(topic, "cloud", traffic.next()));
        boolean endOfStage = sent % (3L * JOBS / STAGES) == 0;
        if (endOfStage || sent % EVENTS_AHEAD == 0) {
          long decided = endOfStage ? sent : sent - EVENTS_AHEAD;
          await()
              .pollInterval(Duration.ofMillis(500))
              .until(() -> Replicas.metric(runnel, "runnel_events_total") >= decided);
        }
        if (endOfStage) {
          heaps.add(liveHeapMegabytes(runnel));
        }
      }
    }
    return heaps;
  }

  private static long residentMegabytes(RunnelProcess runnel) throws IOException {
    return number(
            "VmRSS:\\s+(\\d+) kB", Files.readString(Path.of("/proc/" + runnel.pid() + "/status")))
        >> 10;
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
