package io.runnel.scaler;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.runnel.cli.broker.EmbeddedBroker;
import io.runnel.schemas.log.Log;
import io.runnel.schemas.log.PartitionReader;
import io.runnel.schemas.log.Topic;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.InvalidProducerEpochException;
import org.apache.kafka.common.errors.ProducerFencedException;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** On a real broker, which the scaler's own module does not have. */
class BatchingProducerTest {
  @TempDir private static Path dir;
  @AutoClose private static EmbeddedBroker broker;

  private final Log log = Log.create(broker.settings("test-" + UUID.randomUUID()));
  private final Map<String, Exception> failures = new ConcurrentHashMap<>();
  @AutoClose private final Producer<byte[], byte[]> producer = begin();

  @BeforeAll
  static void start() throws IOException {
    broker = EmbeddedBroker.start(dir);
  }

  @Test
  void aCommandLeavesAtOnceAndADecisionWithTheCommit() throws Exception {
    var unused = send(Topic.DECISIONS, "decided");
    send(Topic.COMMANDS, "commanded").get();
    assertThat(read(Topic.COMMANDS, "read_uncommitted")).containsExactly("commanded");
    assertThat(read(Topic.DECISIONS, "read_uncommitted")).isEmpty();

    producer.commitTransaction();
    await().until(() -> read(Topic.DECISIONS, "read_committed").equals(List.of("decided")));
  }

  @Test
  void theCommandsOfAFloodKeepTheirOrder() {
    List<String> keys =
        IntStream.range(0, BatchingProducer.MOST_SENT_ALONE + 50)
            .mapToObj(Integer::toString)
            .toList();
    for (String key : keys) {
      var unused = send(Topic.COMMANDS, key);
    }
    producer.commitTransaction();

    await().untilAsserted(() -> assertThat(read(Topic.COMMANDS, "read_committed")).isEqualTo(keys));
  }

  @Test
  void whatAnAbortedTransactionKeptIsNotInTheNext() {
    var unused = send(Topic.DECISIONS, "aborted");
    producer.abortTransaction();
    producer.beginTransaction();
    unused = send(Topic.DECISIONS, "decided");
    producer.flush();
    producer.commitTransaction();

    await().until(() -> read(Topic.DECISIONS, "read_committed").equals(List.of("decided")));
  }

  @Test
  void aDeposedScalerHearsSoInTheWordsThatStreamsKnows() {
    begin().close(Duration.ZERO);
    assertThatThrownBy(() -> send(Topic.COMMANDS, "commanded").get())
        .isInstanceOf(ExecutionException.class);
    var unused = send(Topic.DECISIONS, "decided");
    producer.flush();

    assertThat(failures)
        .containsOnlyKeys("commanded", "decided")
        .allSatisfy(
            (key, failure) ->
                assertThat(failure)
                    .isInstanceOfAny(
                        ProducerFencedException.class, InvalidProducerEpochException.class));
  }

  private Producer<byte[], byte[]> begin() {
    var config = log.settings().client(Map.of("transactional.id", log.settings().topicPrefix()));
    var next = BatchingProducer.clientsOf(log).getProducer(config);
    next.initTransactions();
    next.beginTransaction();
    return next;
  }

  private Future<RecordMetadata> send(Topic topic, String key) {
    return producer.send(
        new ProducerRecord<>(log.settings().name(topic), 0, key.getBytes(UTF_8), null),
        (stored, failure) -> Optional.ofNullable(failure).ifPresent(it -> failures.put(key, it)));
  }

  private List<String> read(Topic topic, String isolation) {
    var partition = new TopicPartition(log.settings().name(topic), 0);
    try (var consumer =
        log.consumer(Map.of("isolation.level", isolation, "fetch.max.wait.ms", 5))) {
      long end = PartitionReader.end(consumer, partition, ofMinutes(1));
      var records = new PartitionReader(consumer, partition, 0, end, ofMinutes(1));
      return Stream.generate(records::next)
          .takeWhile(Objects::nonNull)
          .map(ConsumerRecord::key)
          .toList();
    }
  }
}
