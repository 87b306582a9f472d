package io.runnel.schemas.log;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.MockConsumer;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;

class PartitionReaderTest {
  private static final TopicPartition PARTITION = new TopicPartition("events", 0);

  private final MockConsumer<String, byte[]> consumer = new MockConsumer<>("earliest");

  @Test
  void aStretchHasItsFirstOffsetAndNotItsLast() {
    var records = new PartitionReader(consumer, PARTITION, 1, 4, Duration.ofMinutes(1));
    for (long offset : new long[] {0, 1, 3, 4}) {
      consumer.addRecord(new ConsumerRecord<>("events", 0, offset, "cloud", new byte[0]));
    }

    assertThat(records.next().offset()).isEqualTo(1);
    assertThat(records.next().offset()).isEqualTo(3);
    assertThat(records.next()).isNull();
  }

  @Test
  void silenceIsAnErrorAndNotTheEnd() {
    var records = new PartitionReader(consumer, PARTITION, 0, 1, Duration.ofMillis(10));

    assertThatThrownBy(records::next)
        .isInstanceOf(KafkaException.class)
        .hasMessageContaining("Nothing came from events-0");
  }
}
