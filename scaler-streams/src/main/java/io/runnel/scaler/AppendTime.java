package io.runnel.scaler;

import io.runnel.schemas.log.Stamps;
import java.nio.ByteBuffer;
import java.time.Instant;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.streams.processor.TimestampExtractor;
import org.apache.kafka.streams.processor.api.Record;

/**
 * Streams stamps what it writes with the time of the event, and a broker refuses a stamp that is an
 * hour ahead of its own clock. So a time that far ahead reaches the rules in a header.
 */
final class AppendTime implements TimestampExtractor {

  private static final String HEADER = "runnel.appended";

  @Override
  public long extract(ConsumerRecord<Object, Object> record, long partitionTime) {
    long stamp = Stamps.of(record.timestamp());
    // Whoever writes events chooses their headers, and must not choose their time.
    record.headers().remove(HEADER);
    if (stamp != record.timestamp()) {
      record
          .headers()
          .add(HEADER, ByteBuffer.allocate(Long.BYTES).putLong(record.timestamp()).array());
    }
    return stamp;
  }

  static Instant of(Record<?, ?> event) {
    Header header = event.headers().lastHeader(HEADER);
    return Instant.ofEpochMilli(
        header == null ? event.timestamp() : ByteBuffer.wrap(header.value()).getLong());
  }
}
