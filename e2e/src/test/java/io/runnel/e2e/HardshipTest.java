package io.runnel.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.runnel.sandbox.github.Delivery;
import io.runnel.sandbox.github.Hook;
import io.runnel.sandbox.github.JobSpec;
import io.runnel.sandbox.github.StandInGitHub;
import io.runnel.schemas.Reason;
import io.runnel.schemas.decision.Change;
import io.runnel.schemas.log.KafkaSettings;
import io.runnel.schemas.log.Log;
import io.runnel.schemas.log.Topic;
import io.runnel.schemas.wire.Wire;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.common.utils.Utils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** One process with its own broker meets garbage in its topics, and a disk that takes no more. */
class HardshipTest {
  @RegisterExtension final Testbed bed = new Testbed();

  private final StandInGitHub github = bed.github();
  private final Hook hook = github.addHook("orgs/acme");
  private final String broker = RunnelProcess.freeAddress();

  @Test
  void aGarbageRecordInEachTopicStopsNothing() throws Exception {
    RunnelProcess runnel = start();
    awaitReserved(runnel, queue());

    var settings = KafkaSettings.of(broker, bed.topicPrefix());
    try (Admin admin = Admin.create(settings.client(Map.of()));
        var producer =
            new KafkaProducer<>(
                settings.client(Map.of()), new StringSerializer(), new ByteArraySerializer())) {
      Set<String> topics = admin.listTopics().names().get();
      assertThat(topics).as("five of the log, and four changelogs").hasSize(9);
      for (String topic : topics) {
        for (String key :
            List.of("cloud", "cloud/local/ci/linux", "cloud/orgs/acme/" + hook.id())) {
          producer.send(new ProducerRecord<>(topic, key, "garbage".getBytes(UTF_8))).get();
        }
      }
    }
    awaitReserved(runnel, queue());

    // With no stores, the next start reads every topic from its beginning.
    assertThat(runnel.stop()).isZero();
    Utils.delete(runnel.dataDir().resolve("stores").toFile());
    awaitReserved(runnel.start().awaitReady(), queue());

    await().untilAsserted(() -> assertThat(runnel.admin().pool("linux").desired()).isEqualTo(3));
    assertThat(Program.runnel().run("doctor", "--server", runnel.admin().url()).out())
        .contains("set aside");
  }

  @Test
  void aRecordOfAnUnknownSchemaStallsItsReaderUntilItIsSetAsideOrReplaced() throws Exception {
    RunnelProcess runnel = start();
    awaitReserved(runnel, queue());
    Log log = Log.open(KafkaSettings.of(broker, bed.topicPrefix()));

    sendUnknown(log, Topic.COMMANDS, "cloud/local/ci/linux");
    await().until(() -> isStalled(runnel, "actuator"));
    awaitReserved(runnel, queue());
    await().until(() -> !isStalled(runnel, "actuator"));

    String place = "0:" + sendUnknown(log, Topic.EVENTS, "cloud");
    await().until(() -> isStalled(runnel, "scaler"));
    long meanwhile = queue();
    await().until(hook::isQuiet);
    assertThat(runnel.admin().isReady()).isFalse();
    assertThat(Program.runnel().run("doctor", "--server", runnel.admin().url()).out())
        .contains("stalled at the event " + place, "--set-aside");
    Recorded recorded = new Recorded(log, "cloud");
    assertThat(recorded.changes()).map(Change::reason).doesNotContain(Reason.SET_ASIDE);
    assertThat(runnel.stop()).isZero();

    awaitReserved(runnel.with("--set-aside", place).start().awaitReady(), meanwhile);
    await()
        .untilAsserted(
            () ->
                assertThat(recorded.changes())
                    .map(Change::reason)
                    .containsOnlyOnce(Reason.SET_ASIDE));
  }

  private static long sendUnknown(Log log, Topic topic, String key) throws Exception {
    byte[] value = Wire.headerOf(topic.wire().schema());
    value[Wire.HEADER_LENGTH - 1] ^= 1;
    try (var producer = log.producer()) {
      return producer
          .send(new ProducerRecord<>(log.settings().name(topic), key, value))
          .get()
          .offset();
    }
  }

  private static boolean isStalled(RunnelProcess runnel, String role) {
    return runnel.admin().get("/metrics").contains("runnel_stalled{role=\"" + role + "\"} 1");
  }

  @Test
  void aFullDiskStopsItWithTheCauseAndLosesNoAcknowledgedJob() {
    RunnelProcess runnel = start();
    // From here on, no file of the process can grow past this size. Its log stays below it.
    Program.find("prlimit", "install util-linux").output("--pid", runnel.pid(), "--fsize=100000");
    await().pollInterval(Duration.ofMillis(5)).until(() -> queue() > 0 && !runnel.isAlive());

    assertThat(runnel.awaitExit()).isEqualTo(1);
    assertThat(runnel.log()).contains("MB free");

    await().until(hook::isQuiet);
    List<Delivery> acknowledged = hook.deliveries().stream().filter(Delivery::succeeded).toList();
    assertThat(acknowledged).isNotEmpty();
    runnel.start().awaitReady();
    acknowledged.forEach(delivery -> awaitReserved(runnel, delivery.notice().jobId()));
  }

  private RunnelProcess start() {
    Path pools =
        bed.file(
            "pools.yaml",
            PoolYaml.template("linux", "maxRunners: 5000")
                .replace("{name: linux}", "{name: linux, namespace: ci}"));
    FleetYaml fleet =
        FleetYaml.of("cloud", github, "ci")
            .with("pull: {interval: 1h, hooks: [{organization: acme, id: " + hook.id() + "}]}");
    RunnelProcess runnel =
        bed.process("runnel", bed.config(fleet))
            .with("--embedded-kafka-addr", broker, "--dry-run", "--pools", pools.toString())
            .start()
            .awaitReady();
    hook.deliverTo(runnel.webhookUrl("cloud"), FleetYaml.secretOf("cloud"));
    return runnel;
  }

  private long queue() {
    return github.jobs().queue(JobSpec.of("acme/app", "self-hosted", "linux"));
  }

  private static void awaitReserved(RunnelProcess runnel, long job) {
    await()
        .untilAsserted(
            () ->
                assertThat(runnel.admin().job("cloud", job).map(AdminApi.Job::state))
                    .contains("reserved"));
  }
}
