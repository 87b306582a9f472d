package io.runnel.cli.broker;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import kafka.server.BrokerServer;
import kafka.server.ReplicaManager;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class EmbeddedBrokerTest {
  private static final String TOPIC = "decisions";
  private static final Duration PATIENCE = Duration.ofSeconds(60);

  @TempDir Path dir;

  @Test
  void aCommitThatMeetsTheFencingOfTheBrokerIsReadAfterARestart() throws Exception {
    try (var broker = EmbeddedBroker.start(dir);
        var admin = Admin.create(Map.of("bootstrap.servers", broker.bootstrapServers()));
        var producer = transactionalProducer(broker)) {
      admin.createTopics(List.of(new NewTopic(TOPIC, 1, (short) 1))).all().get();
      producer.initTransactions();
      producer.beginTransaction();
      producer.send(new ProducerRecord<>(TOPIC, "committed")).get();

      whileFencedAndStillCoordinating(broker.server(), producer::commitTransaction);
    }

    try (var broker = EmbeddedBroker.start(dir);
        var consumer = readerOfCommitted(broker)) {
      consumer.assign(List.of(new TopicPartition(TOPIC, 0)));
      List<String> read = new ArrayList<>();
      await()
          .atMost(PATIENCE)
          .untilAsserted(
              () -> {
                consumer.poll(Duration.ofMillis(100)).forEach(record -> read.add(record.value()));
                assertThat(read).containsExactly("committed");
              });
    }
  }

  /**
   * A fenced broker first learns that no partition has a leader, and then resigns as coordinator.
   * In between it needs a lock, so holding that keeps it there.
   */
  private static void whileFencedAndStillCoordinating(BrokerServer server, Runnable action)
      throws ReflectiveOperationException {
    var lock = ReplicaManager.class.getDeclaredField("replicaStateChangeLock");
    lock.setAccessible(true);
    synchronized (lock.get(server.replicaManager())) {
      // Its heartbeats end, as they do in a crash.
      server.lifecycleManager().beginShutdown();
      await()
          .atMost(PATIENCE)
          .until(() -> server.metadataCache().getLeaderAndIsr(TOPIC, 0).orElseThrow().leader() < 0);
      action.run();
    }
  }

  private static KafkaProducer<String, String> transactionalProducer(EmbeddedBroker broker) {
    var text = new StringSerializer();
    return new KafkaProducer<>(
        Map.of("bootstrap.servers", broker.bootstrapServers(), "transactional.id", "scaler"),
        text,
        text);
  }

  private static KafkaConsumer<String, String> readerOfCommitted(EmbeddedBroker broker) {
    var text = new StringDeserializer();
    return new KafkaConsumer<>(
        Map.of(
            "bootstrap.servers", broker.bootstrapServers(),
            "isolation.level", "read_committed",
            "auto.offset.reset", "earliest"),
        text,
        text);
  }
}
