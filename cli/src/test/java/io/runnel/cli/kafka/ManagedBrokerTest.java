package io.runnel.cli.kafka;

import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.runnel.scaler.Changelogs;
import io.runnel.scaler.Scaler;
import io.runnel.schemas.Timing;
import io.runnel.schemas.event.Settings;
import io.runnel.schemas.log.EventWriter;
import io.runnel.schemas.log.KafkaSettings;
import io.runnel.schemas.log.Log;
import io.runnel.schemas.log.LogException;
import io.runnel.schemas.log.Topic;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.clients.admin.CreateTopicsOptions;
import org.apache.kafka.clients.admin.NewTopic;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ManagedBrokerTest {
  private static RefusingBroker broker;

  @TempDir Path stores;

  @BeforeAll
  static void start(@TempDir Path directory) throws Exception {
    broker = new RefusingBroker(directory);
  }

  @AfterAll
  static void stop() {
    broker.close();
  }

  @Test
  void thePrintedSettingsPassAMinimumSegmentOf50MiB() throws Exception {
    KafkaSettings kafka =
        broker.refusing(
            topic ->
                topic.configs().containsKey("segment.bytes")
                    && Long.parseLong(topic.configs().get("segment.bytes")) < 50 << 20);
    List<NewTopic> printed =
        Layout.of(kafka, true, false).topics().stream()
            .map(topic -> new NewTopic(topic.name(), 1, (short) 1).configs(topic.settings()))
            .toList();

    assertThat(
            broker.admin.createTopics(printed, new CreateTopicsOptions().validateOnly(true)).all())
        .succeedsWithin(ofMinutes(1));
  }

  @Test
  void theScalerStartsWhereTuningIsRefusedAndKeepsTheTuningThatIsNot() throws Exception {
    // The last two are asked for at the values that this broker gives anyway.
    Set<String> fixed = Set.of("segment.bytes", "retention.bytes", "min.insync.replicas");
    KafkaSettings kafka =
        broker.refusing(
            topic ->
                topic.configs().keySet().stream().anyMatch(fixed::contains)
                    || "3600000".equals(topic.configs().get("retention.ms")));

    runScaler(Log.create(kafka));

    assertThat(broker.setting(kafka.name(Topic.EVENTS), "retention.ms")).isEqualTo("-1");
    assertThat(broker.setting(kafka.name(Topic.COMMANDS), "segment.ms")).isEqualTo("3600000");
    for (String changelog : Changelogs.names(kafka)) {
      assertThat(broker.setting(changelog, "cleanup.policy")).isEqualTo("compact");
    }
  }

  @ParameterizedTest
  @CsvSource({
    "events, retention.ms, -1",
    "events, message.timestamp.type, LogAppendTime",
    "commands, cleanup.policy, compact",
    "scaler-pools-changelog, cleanup.policy, compact"
  })
  void aRefusedSettingThatRunnelNeedsIsNamed(String name, String key, String value)
      throws Exception {
    KafkaSettings kafka =
        broker.refusing(topic -> topic.topic().endsWith(name) && topic.configs().containsKey(key));
    String topic = kafka.topicPrefix() + "." + name;

    assertThatThrownBy(() -> runScaler(Log.create(kafka)))
        .isInstanceOf(LogException.class)
        .hasMessageContainingAll(topic, key + "=" + value, "Not on this plan")
        .hasMessageNotContaining("TLS");
    assertThat(broker.admin.listTopics().names().get()).doesNotContain(topic);
  }

  @Test
  void aRefusedNumberOfReplicasIsNamedWithItsKey() {
    KafkaSettings kafka = broker.refusing(topic -> topic.replicationFactor() != 3);

    assertThatThrownBy(() -> Log.create(kafka))
        .hasMessageContainingAll("kafka.replicationFactor", "Not on this plan")
        .hasMessageNotContaining("TLS");
  }

  @Test
  void changelogsTakeTheTopicSettingsOfKafkaProperties() throws Exception {
    KafkaSettings plain = broker.refusing(topic -> false);
    Map<String, String> own = Map.of("topic.segment.bytes", "104857600");
    var kafka = new KafkaSettings(plain.bootstrapServers(), plain.topicPrefix(), own, 1, 1, false);

    runScaler(Log.create(kafka));

    assertThat(broker.setting(Changelogs.names(kafka).get(0), "segment.bytes"))
        .isEqualTo("104857600");
  }

  private void runScaler(Log log) {
    var fatal = new CompletableFuture<Throwable>();
    try (EventWriter events = new EventWriter(log);
        Scaler scaler =
            Scaler.start(
                log,
                events,
                Map.of("cloud", new Settings(Timing.DEFAULTS, false)),
                stores,
                new SimpleMeterRegistry(),
                fatal::complete)) {
      await()
          .dontCatchUncaughtExceptions()
          .atMost(ofMinutes(2))
          .until(() -> scaler.isReady() || fatal.isDone());
      assertThat(fatal).isNotDone();
    }
  }
}
