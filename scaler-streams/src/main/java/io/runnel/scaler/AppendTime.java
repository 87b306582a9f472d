package io.runnel.scaler;

import static java.time.Duration.ofMinutes;

import java.nio.ByteBuffer;
import java.time.Duration;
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
  private static final Duration MOST_AHEAD = ofMinutes(50);
  private static final String HEADER = "runnel.appended";

  @Override
  public long extract(ConsumerRecord<Object, Object> record, long partitionTime) {
    long stamp = stamp(record.timestamp());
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

  /** Whether {@link #stamp} can have made the one of the other. */
  static boolean isStampOf(Instant stamp, Instant time) {
    return stamp.equals(time) || time.isAfter(stamp.plus(MOST_AHEAD));
  }

  /** The time itself, or the present if a broker would refuse it. */
  static long stamp(long time) {
    long now = System.currentTimeMillis();
    return time > now + MOST_AHEAD.toMillis() ? now : time;
  }
}
