package io.runnel.audit.history;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.runnel.schemas.Sha256;
import io.runnel.schemas.wire.Binding;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.SortedMap;
import org.apache.avro.Schema;
import org.apache.avro.io.DatumReader;
import org.apache.avro.io.DatumWriter;
import org.apache.avro.io.Decoder;
import org.apache.avro.io.Encoder;
import org.jspecify.annotations.Nullable;

/** Writes and reads the records that {@code Archive.avsc} describes. */
final class ArchiveFormat implements DatumWriter<Record>, DatumReader<Record> {
  static final Schema SCHEMA = load();
  static final String VERSION_KEY = "runnel.archive";
  static final String VERSION = "1";

  /** The same records, but entries from before the start come first. Release 0.1.0 refuses it. */
  static final String VERSION_WITH_OPENING = "2";

  /** In the order of the schema's union. */
  private static final List<Class<? extends Record>> KINDS =
      List.of(Opening.class, Decided.class, Trailer.class);

  private static final List<Binding> BINDINGS = KINDS.stream().map(Binding::of).toList();

  record Opening(Sha256 header, List<Position> start) {}

  /** An archive holds no entry that is still to be decided. */
  private record Decided(int partition, @Nullable Raw event, List<Raw> decisions) {}

  record Trailer(long entries, List<Position> end) {}

  static Sha256 digest(SortedMap<String, String> metadata) {
    return Sha256.of(metadata.toString().getBytes(UTF_8));
  }

  @Override
  public void setSchema(Schema ignored) {
    // The version in the metadata names the schema.
  }

  @Override
  public void write(Record record, Encoder out) throws IOException {
    Record written =
        record instanceof Entry it
            ? new Decided(it.partition(), it.event(), it.decisions())
            : record;
    int kind = KINDS.indexOf(written.getClass());
    out.writeIndex(kind);
    BINDINGS.get(kind).writer().write(written, out);
  }

  @Override
  public Record read(@Nullable Record reuse, Decoder in) throws IOException {
    Record read = (Record) requireNonNull(BINDINGS.get(in.readIndex()).reader().read(in));
    return read instanceof Decided it
        ? new Entry(it.partition(), it.event(), it.decisions(), true)
        : read;
  }

  private static Schema load() {
    try (InputStream file = ArchiveFormat.class.getResourceAsStream("Archive.avsc")) {
      return new Schema.Parser().parse(file);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
