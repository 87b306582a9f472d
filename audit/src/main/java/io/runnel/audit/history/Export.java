package io.runnel.audit.history;

import static java.util.Objects.requireNonNull;

import io.runnel.audit.AuditException;
import io.runnel.audit.history.ArchiveFormat.Opening;
import io.runnel.audit.history.ArchiveFormat.Trailer;
import io.runnel.schemas.wire.Wire;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.DoubleConsumer;
import org.apache.avro.Schema;
import org.apache.avro.file.CodecFactory;
import org.apache.avro.file.DataFileWriter;

/** Writes a history to a file, which appears only once it is whole. */
public final class Export {
  private static final int BLOCK_BYTES = 1 << 20;

  /** AVRO can be read back and verified; JSONL is for other tools. */
  public enum Format {
    AVRO,
    JSONL
  }

  /** Events that the scaler has not decided yet are left for the next part. */
  public record Summary(String file, Format format, long events, long decisions, long undecided) {}

  private final History history;
  private final DoubleConsumer progress;
  private long entries;
  private long events;
  private long decisions;
  private long undecided;

  private Export(History history, DoubleConsumer progress) {
    this.history = history;
    this.progress = progress;
  }

  public static Summary write(History history, Path file, Format format, DoubleConsumer progress) {
    Export export = new Export(history, progress);
    try {
      if (Files.exists(file) && !Files.isRegularFile(file, LinkOption.NOFOLLOW_LINKS)) {
        export.write(file, format); // A pipe, a device or a link must stay what it is.
      } else {
        export.replace(file, format);
      }
    } catch (IOException e) {
      throw AuditException.of(file, "written", e);
    } catch (UncheckedIOException e) {
      throw AuditException.of(file, "written", requireNonNull(e.getCause()));
    }
    return new Summary(file.toString(), format, export.events, export.decisions, export.undecided);
  }

  private void replace(Path file, Format format) throws IOException {
    Path draft = file.resolveSibling(file.getFileName() + "." + UUID.randomUUID() + ".draft");
    draft.toFile().deleteOnExit(); // For Ctrl-C.
    try {
      write(draft, format);
      try (FileChannel written = FileChannel.open(draft, StandardOpenOption.WRITE)) {
        written.force(true);
      }
      Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
    } finally {
      Files.deleteIfExists(draft);
    }
  }

  private void write(Path file, Format format) throws IOException {
    try (OutputStream out = new BufferedOutputStream(Files.newOutputStream(file))) {
      if (format == Format.AVRO) {
        writeArchive(out);
      } else {
        copy(entry -> JsonLines.write(entry, out));
      }
    }
  }

  private void writeArchive(OutputStream out) throws IOException {
    AtomicBoolean hasOpening = new AtomicBoolean();
    history.readOpening(entry -> hasOpening.set(true));
    SortedMap<String, String> metadata =
        new TreeMap<>(
            Map.of(
                ArchiveFormat.VERSION_KEY,
                hasOpening.get() ? ArchiveFormat.VERSION_WITH_OPENING : ArchiveFormat.VERSION));
    for (Wire<?> wire : List.of(Wire.EVENT, Wire.DECISION)) {
      for (Schema schema : wire.released()) {
        metadata.put(
            "runnel.schema." + HexFormat.of().formatHex(Wire.headerOf(schema)), schema.toString());
      }
    }
    try (DataFileWriter<Record> archive = new DataFileWriter<>(new ArchiveFormat())) {
      metadata.forEach(archive::setMeta);
      archive.setCodec(CodecFactory.zstandardCodec(3, true)).setSyncInterval(BLOCK_BYTES);
      archive.create(ArchiveFormat.SCHEMA, out);
      metadata.putAll(
          Map.of("avro.schema", ArchiveFormat.SCHEMA.toString(), "avro.codec", "zstandard"));
      archive.append(new Opening(ArchiveFormat.digest(metadata), history.start()));
      archive.flush(); // In a block of its own, so that opening an archive reads little of it.
      history.readOpening(entry -> pour(entry, archive::append));
      List<Position> end = new ArrayList<>(history.start());
      copy(
          entry -> {
            archive.append(entry);
            end.set(entry.partition(), end.get(entry.partition()).after(entry));
          });
      archive.append(new Trailer(entries, end));
    }
  }

  private void copy(Sink sink) {
    history.read(
        entry -> {
          if (!entry.decided()) {
            undecided++;
            return;
          }
          events += entry.event() == null ? 0 : 1;
          decisions += entry.decisions().size();
          pour(entry, sink);
        },
        progress);
  }

  private void pour(Entry entry, Sink sink) {
    entries++;
    try {
      sink.write(entry);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private interface Sink {
    void write(Entry entry) throws IOException;
  }
}
