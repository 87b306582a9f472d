package io.runnel.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.runnel.audit.history.Archive;
import io.runnel.audit.history.History;
import io.runnel.audit.history.LogHistory;
import io.runnel.schemas.event.JobUpdate;
import io.runnel.schemas.log.KafkaSettings;
import io.runnel.schemas.log.Log;
import io.runnel.schemas.log.Topic;
import io.runnel.schemas.wire.Wire;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Future;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.utils.Utils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/**
 * One process with its own broker archives and trims every few seconds, and is killed at a step of
 * that in each life. Its last life starts with no stores. {@code -Drunnel.faults=all} takes every
 * step, and not just two.
 */
class RetentionCrashTest {
  /** More than one piece of a checkpoint holds. */
  private static final int RUNNING = 1_100;

  private record Step(String type, String method, int time, boolean always) {}

  private static final List<Step> STEPS =
      List.of(
          // A checkpoint: while a piece is made, between two pieces, and with one not yet
          // committed.
          new Step("io.runnel.scaler.rules.Checkpoints", "pieceAfter", 1, false),
          new Step("io.runnel.scaler.Ticker", "askForPiece", 1, true),
          new Step("io.runnel.scaler.ScalerMetrics", "observe", 2, false),
          // An export: half written, whole but not verified, and named.
          new Step("io.runnel.audit.history.Export", "pour", 2, false),
          new Step("io.runnel.audit.retention.ArchiveFolder", "verify", 1, false),
          new Step("io.runnel.audit.retention.ArchiveFolder", "expire", 1, false),
          // A trim: before the first topic, and between the two.
          new Step("io.runnel.audit.retention.Trim", "delete", 1, false),
          new Step("io.runnel.audit.retention.Trim", "delete", 2, true));

  @RegisterExtension final Testbed bed = new Testbed();
  private final Traffic traffic = new Traffic(1, 0, 10, RUNNING).lifelike(Instant::now, 1);
  private final List<JobUpdate> acknowledged = new ArrayList<>();

  @Test
  void nothingIsLostWhereverItIsKilled() throws Exception {
    Path archive = bed.dir().resolve("archive");
    String broker = RunnelProcess.freeAddress();
    KafkaSettings kafka = KafkaSettings.of(broker, bed.topicPrefix());
    Debugger debugger = new Debugger();
    RunnelProcess runnel =
        bed.process(
                "runnel",
                bed.file(
                    "runnel.yaml", "history: {keep: 2s, archive: {directory: archive, every: 3s}}"))
            .with("--roles", "scaler", "--embedded-kafka-addr", broker)
            .javaOptions(QuickStart.PLAIN + " " + debugger.javaOption());

    for (Step step : STEPS) {
      if (step.always() || "all".equals(System.getProperty("runnel.faults"))) {
        runnel.start().awaitReady();
        send(kafka, acknowledged.isEmpty() ? 3 * RUNNING : 30);
        debugger.haltAt(step.type(), step.method(), step.time());
        runnel.kill();
      }
    }
    Utils.delete(runnel.dataDir().resolve("stores").toFile());
    runnel.start().awaitReady();
    send(kafka, 30);

    long live =
        acknowledged.stream()
            .mapToLong(
                update ->
                    switch (update.status()) {
                      case QUEUED -> 1;
                      case COMPLETED -> -1;
                      default -> 0;
                    })
            .sum();
    await()
        .untilAsserted(
            () -> assertThat(Replicas.metric(runnel, "runnel_jobs")).isEqualTo((double) live));
    await()
        .ignoreExceptions()
        .untilAsserted(() -> assertThat(updatesIn(LogHistory.of(Log.open(kafka)))).isEmpty());
    assertThat(runnel.stop()).isZero();
    assertThat(updatesIn(new Archive(List.of(archive)))).isEqualTo(acknowledged);
    assertThat(Program.runnel().output("replay", "--verify", "--from", archive))
        .contains("Offsets 0 to", "Verified.")
        .doesNotContain("hash chain only");
    assertThat(runnel.log()).doesNotContain("does not verify");
  }

  private void send(KafkaSettings kafka, int events) throws Exception {
    try (var producer = Log.open(kafka).producer()) {
      List<Future<RecordMetadata>> answers = new ArrayList<>();
      for (int i = 0; i < events; i++) {
        byte[] event = traffic.next();
        answers.add(
            producer.send(new ProducerRecord<>(kafka.name(Topic.EVENTS), "default", event)));
        acknowledged.add((JobUpdate) Wire.EVENT.decode(event).input());
      }
      for (Future<RecordMetadata> answer : answers) {
        answer.get();
      }
    }
  }

  private static List<JobUpdate> updatesIn(History history) {
    List<JobUpdate> updates = new ArrayList<>();
    history.read(
        entry -> {
          if (entry.event() != null
              && entry.event().asEvent().orElseThrow() instanceof JobUpdate update) {
            updates.add(update);
          }
        },
        share -> {});
    return updates;
  }
}
