package io.runnel.schemas.log;

import io.runnel.schemas.Internal;
import io.runnel.schemas.wire.Wire;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Map;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.serialization.Deserializer;
import org.apache.kafka.common.serialization.Serializer;
import org.jspecify.annotations.Nullable;

/**
 * What precedes a record's Avro body in Kafka. Inside Runnel, in its hash chain and in its archives
 * that is always the single-object header. With a registry it is exchanged for the schema's id on
 * the way out, and kept in a Kafka header, so that reading never depends on the registry.
 */
public final class Framing {
  static final Framing SINGLE_OBJECT = new Framing(Map.of(), Wire.FORMAT);

  private static final String HEADER = "runnel.schema";
  private static final int CONFLUENT_LENGTH = 5;

  /** The registry's id for each single-object header. */
  private final Map<ByteBuffer, Integer> ids;

  private final int format;

  Framing(Map<ByteBuffer, Integer> ids, int format) {
    this.ids = ids;
    this.format = format;
  }

  /** The newest format whose schemas the registry has, if there is a registry. */
  @Internal
  public int format() {
    return format;
  }

  public Serializer<byte[]> serializer() {
    return new Serializer<>() {
      @Override
      public byte @Nullable [] serialize(String topic, byte @Nullable [] value) {
        return serialize(topic, new RecordHeaders(), value);
      }

      @Override
      public byte @Nullable [] serialize(String topic, Headers headers, byte @Nullable [] value) {
        Integer id =
            value == null || value.length < Wire.HEADER_LENGTH
                ? null
                : ids.get(ByteBuffer.wrap(value, 0, Wire.HEADER_LENGTH));
        if (value == null || id == null) {
          return value;
        }
        headers.add(HEADER, Arrays.copyOf(value, Wire.HEADER_LENGTH));
        byte[] prefix = ByteBuffer.allocate(CONFLUENT_LENGTH).put((byte) 0).putInt(id).array();
        return exchange(value, Wire.HEADER_LENGTH, prefix);
      }
    };
  }

  public Deserializer<byte[]> deserializer() {
    return new Deserializer<>() {
      @Override
      public byte @Nullable [] deserialize(String topic, byte @Nullable [] value) {
        return value;
      }

      @Override
      public byte @Nullable [] deserialize(String topic, Headers headers, byte @Nullable [] value) {
        if (value == null || value.length < CONFLUENT_LENGTH || value[0] != 0) {
          return value;
        }
        Header kept = headers.lastHeader(HEADER);
        // Without it the record stays unreadable, even if its id is known: replay must agree.
        return kept == null || kept.value() == null
            ? value
            : exchange(value, CONFLUENT_LENGTH, kept.value());
      }
    };
  }

  private static byte[] exchange(byte[] value, int dropped, byte[] prefix) {
    return ByteBuffer.allocate(prefix.length + value.length - dropped)
        .put(prefix)
        .put(value, dropped, value.length - dropped)
        .array();
  }
}
