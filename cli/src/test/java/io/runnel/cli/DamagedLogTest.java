package io.runnel.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.runnel.cli.broker.EmbeddedBroker;
import io.runnel.cli.broker.PowerCut;
import io.runnel.sandbox.Loopback;
import io.runnel.schemas.JobFacts;
import io.runnel.schemas.Sha256;
import io.runnel.schemas.decision.Decision;
import io.runnel.schemas.event.Event;
import io.runnel.schemas.event.JobUpdate;
import io.runnel.schemas.event.JobUpdate.Status;
import io.runnel.schemas.event.Tick;
import io.runnel.schemas.log.Log;
import io.runnel.schemas.wire.Wire;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.utils.Utils;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A dry run on the embedded broker, whose topics meet a power loss, garbage and a wrong clock. */
class DamagedLogTest {
  private static final Duration PATIENCE = Duration.ofSeconds(60);
  private static final String FLEET = "default";
  private static final String EVENTS = "runnel.events";

  @TempDir Path directory;
  private final Shell shell = new Shell();
  private EmbeddedBroker broker;
  private Log log;
  private Shell.Background server;

  @BeforeEach
  void start() throws Exception {
    Files.writeString(
        directory.resolve("pools.yaml"),
        """
        apiVersion: runnel.io/v1alpha1
        kind: RunnerPool
        metadata: {name: linux, namespace: ci}
        spec:
          organization: acme
          labels: [linux]
          maxRunners: 20
          targetRef: {apiVersion: actions.summerwind.dev/v1alpha1, kind: RunnerDeployment, name: linux}
        """);
    startBroker();
    startRunnel();
  }

  @AfterEach
  void stop() {
    server.end();
    broker.close();
  }

  @Test
  void aPowerLossTakesNoJobAndNoDecision() throws Exception {
    for (int id = 1; id <= 3; id++) {
      hear(id, Status.QUEUED);
    }
    awaitState(3, "reserved");

    PowerCut cut = PowerCut.of(broker);
    stop();
    cut.leaveOnlyWhatWasSynced(topic -> topic.matches(".*(changelog|decisions|commands)"));
    startBroker();
    startRunnel();

    assertThat(shell.run("jobs --json --state reserved").json().get("jobs")).hasSize(3);
    assertVerified();
    assertThat(cut.topicsWithAnUnsyncedTail()).isEmpty();
  }

  @Test
  void garbageUnderTheKeysOfTheStoresIsReplacedByWhatTheyHeld() throws Exception {
    hear(1, Status.QUEUED);
    hear(2, Status.COMPLETED);
    hear(3, Status.IN_PROGRESS);
    awaitState(3, "running");
    server.end();

    spoil("pools", "fleet");
    spoil("finished", "job/2");
    spoil("reservations", "job/1");
    RecordMetadata garbage = spoil("assignments", "job/3");
    // As compaction would, so that only the events know of job 3.
    configure(garbage.topic(), "cleanup.policy", "delete");
    try (Admin admin = Admin.create(log.settings().client(Map.of()))) {
      var before =
          Map.of(
              new TopicPartition(garbage.topic(), 0),
              RecordsToDelete.beforeOffset(garbage.offset()));
      eventually(() -> admin.deleteRecords(before).all().get());
    }
    startRunnel();
    hear(2, Status.QUEUED);
    hear(4, Status.QUEUED);

    awaitState(4, "reserved");
    awaitState(1, "reserved");
    awaitState(2, "completed");
    awaitState(3, "running");
    assertVerified();
  }

  @Test
  void anEventAWeekAheadEndsNoJobAndAStrayDecisionHidesNone() throws Exception {
    hear(1, Status.IN_PROGRESS);
    awaitState(1, "running");
    server.end();
    long ahead = Instant.now().plus(Duration.ofDays(7)).toEpochMilli();
    byte[] tick = Wire.EVENT.encode(new Event(new Tick()));
    configure(EVENTS, "message.timestamp.after.max.ms", Long.toString(Long.MAX_VALUE));
    configure(EVENTS, "message.timestamp.type", "CreateTime");
    eventually(() -> assertThat(send(EVENTS, ahead, FLEET, tick).timestamp()).isEqualTo(ahead));
    configure(EVENTS, "message.timestamp.type", "LogAppendTime");

    for (int id = 2; id <= 3; id++) {
      server.end();
      startRunnel();
      hear(id, Status.QUEUED);
      awaitState(id, "reserved");
      awaitState(1, "running");
    }
    assertVerified();
    Path lines = directory.resolve("log.jsonl");
    assertThat(audit("export --out " + lines).exitCode()).isZero();
    assertThat(lines).content().contains("clock leapt ahead", "clock leapt back");

    Instant soon = Instant.now().plus(Duration.ofMinutes(55));
    var stray = new Decision(1_000_000, soon, 1, List.of(), Sha256.ZERO);
    send("runnel.decisions", soon.toEpochMilli(), FLEET, Wire.DECISION.encode(stray));
    hear(4, Status.COMPLETED);
    awaitState(4, "completed");
    eventually(() -> assertThat(shell.run("explain 4").out()).contains("Completed"));
    assertThat(audit("explain 4").out()).contains("Completed");
    assertThat(shell.run("jobs --json --state completed").json().get("jobs")).hasSize(1);
  }

  private void startBroker() throws Exception {
    broker = EmbeddedBroker.start(directory.resolve("kafka"));
    log = Log.create(broker.settings("runnel"));
  }

  /** With no stores, so that it reads them from the changelogs. */
  private void startRunnel() throws Exception {
    Utils.delete(directory.resolve("data/stores").toFile());
    String admin = "127.0.0.1:" + Loopback.freePort();
    shell.environment.putAll(Map.of("GITHUB_WEBHOOK_SECRET_TOKEN", "hush", "RUNNEL_SERVER", admin));
    server =
        shell.start(
            "run --dry-run --cluster local --topic-prefix runnel --pools %s --data-dir %s --webhook-addr 127.0.0.1:0 --admin-addr %s --kafka %s"
                .formatted(
                    directory.resolve("pools.yaml"),
                    directory.resolve("data"),
                    admin,
                    broker.bootstrapServers()));
    await()
        .atMost(PATIENCE)
        .failFast(() -> assertThat(server.ended().getNow(null)).isNull())
        .untilAsserted(() -> assertThat(shell.run("status").toString()).contains("local/ci/linux"));
  }

  private void hear(long id, Status status) throws Exception {
    var facts =
        new JobFacts(
            "build",
            "CI",
            "main",
            7,
            1,
            "acme/app",
            false,
            null,
            List.of("self-hosted"),
            Instant.now());
    String runner = status == Status.QUEUED ? null : "linux-bcdfg-hjkl" + id;
    var update =
        new JobUpdate(
            id, status, facts, runner, null, null, null, JobUpdate.Source.WEBHOOK, "d" + id, null);
    send(EVENTS, null, FLEET, Wire.EVENT.encode(new Event(update)));
  }

  private RecordMetadata spoil(String store, String key) throws Exception {
    return send(
        "runnel.scaler-" + store + "-changelog",
        null,
        FLEET + "\0" + key,
        "garbage".getBytes(UTF_8));
  }

  private RecordMetadata send(String topic, Long time, String key, byte[] value) throws Exception {
    try (var producer = log.producer()) {
      return producer.send(new ProducerRecord<>(topic, 0, time, key, value)).get();
    }
  }

  private void configure(String topic, String key, String value) throws Exception {
    var resource = new ConfigResource(ConfigResource.Type.TOPIC, topic);
    var set = new AlterConfigOp(new ConfigEntry(key, value), AlterConfigOp.OpType.SET);
    try (Admin admin = Admin.create(log.settings().client(Map.of()))) {
      admin.incrementalAlterConfigs(Map.of(resource, List.of(set))).all().get();
      eventually(
          () ->
              assertThat(
                      admin
                          .describeConfigs(List.of(resource))
                          .all()
                          .get()
                          .get(resource)
                          .get(key)
                          .value())
                  .isEqualTo(value));
    }
  }

  private void awaitState(long id, String state) {
    eventually(
        () ->
            assertThat(shell.run("explain --json " + id).json().path("state").asString(""))
                .isEqualTo(state));
  }

  private void assertVerified() {
    Shell.Result result = audit("replay --verify");
    assertThat(result.exitCode()).as(result.out() + result.err()).isZero();
  }

  private Shell.Result audit(String command) {
    return shell.run(command + " --kafka " + broker.bootstrapServers());
  }

  private void eventually(ThrowingRunnable check) {
    await().atMost(PATIENCE).pollDelay(Duration.ZERO).ignoreExceptions().untilAsserted(check);
  }
}
