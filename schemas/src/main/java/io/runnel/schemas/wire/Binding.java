package io.runnel.schemas.wire;

import io.runnel.schemas.Internal;
import java.io.IOException;
import java.util.function.Predicate;
import org.apache.avro.Schema;
import org.apache.avro.io.Decoder;
import org.apache.avro.io.Encoder;
import org.jspecify.annotations.Nullable;

/**
 * The Avro schema of one Java type, and how its values are written and read.
 *
 * @param holds whether the schema has a place for a value, which must be asked before it is written
 */
@Internal
public record Binding(
    Schema schema, Writer writer, Reader reader, Predicate<@Nullable Object> holds) {
  /** Of a type that has not changed since the format, so that no value need be looked at. */
  static final Predicate<@Nullable Object> EVERY_VALUE = value -> true;

  Binding(Schema schema, Writer writer, Reader reader) {
    this(schema, writer, reader, EVERY_VALUE);
  }

  @SuppressWarnings("ReferenceEquality")
  boolean holdsAll() {
    return holds == EVERY_VALUE;
  }

  /** For a record that has had only one format. */
  public static Binding of(Class<? extends Record> type) {
    return new Bindings(1, false).of(type);
  }

  public interface Writer {
    void write(@Nullable Object value, Encoder out) throws IOException;
  }

  public interface Reader {
    @Nullable Object read(Decoder in) throws IOException;
  }
}
