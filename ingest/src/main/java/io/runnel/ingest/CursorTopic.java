package io.runnel.ingest;

import static java.time.Duration.ofSeconds;

import io.runnel.github.Hook;
import io.runnel.schemas.log.Log;
import io.runnel.schemas.log.PartitionReader;
import io.runnel.schemas.log.Replies;
import io.runnel.schemas.log.Topic;
import io.runnel.schemas.state.Cursor;
import io.runnel.schemas.wire.UnreadableException;
import io.runnel.schemas.wire.Wire;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One fleet's cursors in Kafka, where the replica that takes over finds them. */
record CursorTopic(Log log, Producer<String, byte[]> producer, String fleet, NewerRecords newer)
    implements Cursors {
  private static final Logger LOG = LoggerFactory.getLogger(CursorTopic.class);
  private static final Duration PATIENCE = ofSeconds(10);

  @Override
  public Optional<Cursor> load(Hook hook) {
    TopicPartition partition = log.partition(Topic.CURSORS, fleet);
    byte[] latest = null;
    try (KafkaConsumer<String, byte[]> consumer = log.consumer(Map.of("fetch.max.wait.ms", 50))) {
      long end = PartitionReader.end(consumer, partition, PATIENCE);
      var records = new PartitionReader(consumer, partition, 0, end, PATIENCE);
      for (var record = records.next(); record != null; record = records.next()) {
        if (keyOf(hook.key()).equals(record.key())) {
          latest = record.value();
        }
      }
    }
    if (Wire.isNewer(latest)) {
      newer.met(fleet, hook.key(), "the cursor of " + hook + " in fleet " + fleet);
      throw new KafkaException("A later release wrote its cursor. Upgrade this process.");
    }
    newer.passed(fleet, hook.key());
    try {
      return Optional.ofNullable(latest).map(Wire.CURSOR::decode);
    } catch (UnreadableException e) {
      LOG.warn(
          "The cursor of {} is set aside, and pulling starts afresh. {}", hook, e.getMessage());
      return Optional.empty();
    }
  }

  @Override
  public void save(Cursor cursor) {
    TopicPartition partition = log.partition(Topic.CURSORS, fleet);
    byte[] value = Wire.CURSOR.encode(cursor);
    var record =
        new ProducerRecord<>(partition.topic(), partition.partition(), keyOf(cursor.hook()), value);
    var stored = producer.send(record);
    try {
      Replies.await(stored);
    } catch (KafkaException e) {
      throw new KafkaException("Kafka did not confirm the cursor: " + e.getCause(), e);
    }
  }

  private String keyOf(String hook) {
    return fleet + "/" + hook;
  }
}
