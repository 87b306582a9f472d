package io.runnel.schemas.wire;

import io.runnel.schemas.Internal;
import java.io.IOException;
import org.apache.avro.Schema;
import org.apache.avro.io.Decoder;
import org.apache.avro.io.Encoder;
import org.jspecify.annotations.Nullable;

/** The Avro schema of one Java type, and how its values are written and read. */
@Internal
public record Binding(Schema schema, Writer writer, Reader reader) {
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
