package io.runnel.schemas.log;

import static java.util.Objects.requireNonNull;

import io.runnel.schemas.Durations;
import io.runnel.schemas.Internal;
import java.time.Duration;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** The committed records of one partition, from one offset up to another, which is left out. */
@Internal
public final class PartitionReader {
  private static final Duration POLL = Duration.ofMillis(50);

  private final Consumer<String, byte[]> consumer;
  private final TopicPartition partition;
  private final long end;
  private final Duration patience;
  private Iterator<ConsumerRecord<String, byte[]>> fetched = Collections.emptyIterator();

  public PartitionReader(
      Consumer<String, byte[]> consumer,
      TopicPartition partition,
      long start,
      long end,
      Duration patience) {
    this.consumer = consumer;
    this.partition = partition;
    this.end = end;
    this.patience = patience;
    consumer.assign(List.of(partition));
    consumer.seek(partition, start);
  }

  public static long end(Consumer<?, ?> consumer, TopicPartition partition, Duration patience) {
    consumer.assign(List.of(partition));
    return requireNonNull(consumer.endOffsets(List.of(partition), patience).get(partition));
  }

  /** Null at the end. Throws a KafkaException if nothing comes within its patience. */
  public @Nullable ConsumerRecord<String, byte[]> next() {
    long giveUpAt = System.nanoTime() + patience.toNanos();
    while (!fetched.hasNext() && consumer.position(partition, patience) < end) {
      if (System.nanoTime() > giveUpAt) {
        throw new KafkaException(
            "Nothing came from " + partition + " for " + Durations.format(patience) + ".");
      }
      fetched = consumer.poll(POLL).iterator();
    }
    ConsumerRecord<String, byte[]> record = fetched.hasNext() ? fetched.next() : null;
    return record == null || record.offset() >= end ? null : record;
  }
}
