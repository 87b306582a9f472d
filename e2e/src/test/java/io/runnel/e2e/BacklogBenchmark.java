package io.runnel.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.runnel.schemas.JobFacts;
import io.runnel.schemas.decision.Change;
import io.runnel.schemas.event.JobUpdate;
import io.runnel.schemas.log.EventWriter;
import io.runnel.schemas.log.KafkaSettings;
import io.runnel.schemas.log.Log;
import io.runnel.schemas.log.PartitionReader;
import io.runnel.schemas.log.Topic;
import io.runnel.schemas.wire.Wire;
import java.time.Duration;
import java.time.Instant;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Floods an all-in-one Runnel, as it is shipped, with queued jobs that no runner takes. */
class BacklogBenchmark {
  private static final int JOBS = Integer.getInteger("runnel.jobs", 500_000);
  private static final int COMPLETED = JOBS / 50;
  private static final Duration PATIENCE = Duration.ofMinutes(15);

  @RegisterExtension final Testbed bed = new Testbed();
  private final Stage stage = new Stage(bed);

  @Test
  void flood() throws Exception {
    stage.plane.apply(stage.namespace, Stage.pool("linux", "linux"));
    String broker = RunnelProcess.freeAddress();
    RunnelProcess runnel =
        bed.process("runnel", stage.config())
            .with("--embedded-kafka-addr", broker)
            .serving(stage.plane, "local", stage.namespace)
            .asShipped();
    runnel.start().awaitReady().awaitPools(1);

    long start = System.nanoTime();
    send(runnel);
    Figures.print("%,d webhooks were answered 202 in %.0f s", JOBS, Figures.secondsSince(start));
    awaitJobs(runnel, JOBS);
    Figures.print("all were decided after %.0f s", Figures.secondsSince(start));
    Figures.print(
        "first warning: %s",
        runnel
            .log()
            .lines()
            .filter(line -> line.contains("of its limit"))
            .findFirst()
            .orElseThrow());
    assertThat(runnel.admin().get("/api/v1/doctor")).contains("in the overflow");
    for (String path :
        List.of(
            "/metrics",
            "/api/v1/status",
            "/api/v1/jobs",
            "/api/v1/fleets/cloud/activity",
            AdminApi.jobPath("cloud", JOBS))) {
      long asked = System.nanoTime();
      await().untilAsserted(() -> assertThat(runnel.admin().get(path)).isNotEmpty());
      Figures.print("%s answers in %.1f s", path, Figures.secondsSince(asked));
    }
    Figures.print("live heap: %d MB", FootprintBenchmark.liveHeapMegabytes(runnel));

    start = System.nanoTime();
    runnel.kill().start().awaitReady();
    Figures.print("ready %.0f s after kill -9", Figures.secondsSince(start));
    awaitJobs(runnel, JOBS);

    Log log = Log.open(KafkaSettings.of(broker, bed.topicPrefix()));
    completeTheOldest(log);
    awaitJobs(runnel, JOBS - COMPLETED);
    assertThat(decidedJobs(log).get(1, JOBS + 1).cardinality()).isEqualTo(JOBS);
    Figures.print("each of the %,d has a committed decision", JOBS);
    assertThat(runnel.isAlive()).isTrue();
  }

  private static void send(RunnelProcess runnel) throws InterruptedException {
    Payloads payloads = new Payloads();
    try (Senders senders = new Senders(runnel.webhookUrl("cloud"), 256)) {
      for (long job = 1; job <= JOBS; job++) {
        senders.send(payloads.request(job, "linux"));
      }
      await().until(() -> senders.accepted.get() + senders.refused.get() == JOBS);
      assertThat(senders.refused).hasValue(0);
    }
  }

  private static void awaitJobs(RunnelProcess runnel, int jobs) {
    await()
        .atMost(PATIENCE)
        .pollInterval(Duration.ofSeconds(2))
        .until(() -> Replicas.metric(runnel, "runnel_scaler_lag_events") < 100);
    await()
        .atMost(PATIENCE)
        .pollInterval(Duration.ofSeconds(2))
        .untilAsserted(
            () -> {
              double held = Replicas.metric(runnel, "runnel_jobs");
              double overflow = Replicas.metric(runnel, "runnel_overflow_jobs");
              assertThat(held + overflow).isEqualTo(jobs);
              Figures.print(
                  "%,d jobs: %,.0f in memory and %,.0f in the overflow", jobs, held, overflow);
            });
  }

  private static void completeTheOldest(Log log) {
    var facts =
        new JobFacts(
            "build",
            null,
            null,
            1,
            1,
            "acme/app",
            false,
            null,
            List.of("self-hosted", "linux"),
            Instant.now());
    try (EventWriter events = new EventWriter(log)) {
      LongStream.rangeClosed(1, COMPLETED)
          .mapToObj(
              job ->
                  events.append(
                      "cloud",
                      new JobUpdate(
                          job,
                          JobUpdate.Status.COMPLETED,
                          facts,
                          null,
                          "cancelled",
                          null,
                          null,
                          JobUpdate.Source.POLL,
                          null,
                          null)))
          .toList()
          .forEach(CompletableFuture::join);
    }
  }

  private static BitSet decidedJobs(Log log) {
    BitSet jobs = new BitSet();
    try (var consumer = log.consumer(Map.of())) {
      var partition = log.partition(Topic.DECISIONS, "cloud");
      var records =
          new PartitionReader(
              consumer, partition, 0, PartitionReader.end(consumer, partition, PATIENCE), PATIENCE);
      for (var record = records.next(); record != null; record = records.next()) {
        for (Change change : Wire.DECISION.decode(record.value()).changes()) {
          if (change instanceof Change.JobChange job && job.state().isQueued()) {
            jobs.set(Math.toIntExact(job.jobId()));
          }
        }
      }
    }
    return jobs;
  }
}
