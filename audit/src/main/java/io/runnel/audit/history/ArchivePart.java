package io.runnel.audit.history;

import static org.apache.avro.file.DataFileConstants.MAGIC;

import io.runnel.audit.AuditException;
import io.runnel.audit.history.ArchiveFormat.Opening;
import io.runnel.audit.history.ArchiveFormat.Trailer;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Arrays;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.function.Predicate;
import org.apache.avro.InvalidAvroMagicException;
import org.apache.avro.file.DataFileReader;
import org.apache.avro.file.SeekableFileInput;
import org.apache.avro.io.Decoder;
import org.apache.avro.io.DecoderFactory;

/**
 * One file of an archive, open for reading. Whatever is wrong with it is refused with its place.
 */
final class ArchivePart implements AutoCloseable {
  private static final int MAX_HEADER_BYTES = 8 << 20;

  private final Path file;
  private final SeekableFileInput input;
  private final long length;
  private final DataFileReader<Record> records;
  private final List<Position> start;
  private final boolean hasOpening;
  private long entries;
  private long blockAt;

  private ArchivePart(Path file, SeekableFileInput input) throws IOException {
    this.file = file;
    this.input = input;
    this.length = input.length();
    this.records = openHeader();
    SortedMap<String, String> metadata = new TreeMap<>();
    records.getMetaKeys().forEach(key -> metadata.put(key, records.getMetaString(key)));
    String version = metadata.get(ArchiveFormat.VERSION_KEY);
    hasOpening = ArchiveFormat.VERSION_WITH_OPENING.equals(version);
    if (!hasOpening && !ArchiveFormat.VERSION.equals(version)) {
      throw version == null
          ? foreign()
          : new AuditException(
              file
                  + " is an archive of version "
                  + version
                  + ". If a newer Runnel wrote it, upgrade this one; if not, its header is damaged.");
    }
    if (!(next() instanceof Opening opening)
        || !opening.header().equals(ArchiveFormat.digest(metadata))) {
      throw refusal("is damaged in its header, before byte " + blockAt);
    }
    start = opening.start();
  }

  static ArchivePart open(Path file) {
    try {
      if (!Files.readAttributes(file, BasicFileAttributes.class).isRegularFile()) {
        throw new AuditException(
            file + " is not a file. Name each archive with a --from of its own.");
      }
      SeekableFileInput input = new SeekableFileInput(file.toFile());
      try {
        return new ArchivePart(file, input);
      } catch (IOException | RuntimeException e) {
        input.close();
        throw e;
      }
    } catch (IOException e) {
      throw AuditException.of(file, "read", e);
    }
  }

  long length() {
    return length;
  }

  List<Position> start() {
    return start;
  }

  /** Returns whether there is an opening, and the reader took all of it. */
  boolean readOpening(Predicate<Entry> reader) {
    while (hasOpening && next() instanceof Entry entry && isOfOpening(entry)) {
      entries++;
      if (!reader.test(entry)) {
        return false;
      }
    }
    return hasOpening;
  }

  private boolean isOfOpening(Entry entry) {
    Raw event = entry.event();
    return hasOpening
        && event != null
        && start.stream()
            .anyMatch(
                from -> from.partition() == entry.partition() && event.offset() < from.event());
  }

  /** Returns where the next part starts. Progress is told how many bytes have been read. */
  List<Position> read(Consumer<Entry> action, LongConsumer progress) {
    Record record = next();
    for (; record instanceof Entry entry; record = next()) {
      entries++;
      if (!isOfOpening(entry)) {
        action.accept(entry);
      }
      progress.accept(blockAt);
    }
    if (!(record instanceof Trailer trailer) || trailer.entries() != entries) {
      throw refusal("does not hold the entries that its trailer at byte " + blockAt + " counts");
    } else if (records.previousSync() != length) {
      throw refusal("goes on after its trailer, at byte " + records.previousSync());
    }
    return trailer.end();
  }

  private DataFileReader<Record> openHeader() {
    try {
      skimHeader();
      return new DataFileReader<>(input, new ArchiveFormat());
    } catch (InvalidAvroMagicException e) {
      throw foreign();
    } catch (IOException | RuntimeException e) {
      throw refusal("is damaged or cut short in its header, within its " + length + " bytes");
    }
  }

  /** Avro allocates whatever length a header claims, so a false one must fail here first. */
  private void skimHeader() throws IOException {
    try (InputStream bytes = Files.newInputStream(file)) {
      if (Arrays.equals(bytes.readNBytes(MAGIC.length), MAGIC)) {
        Decoder in = DecoderFactory.get().binaryDecoder(bytes.readNBytes(MAX_HEADER_BYTES), null);
        for (long count = in.readMapStart(); count > 0; count = in.mapNext()) {
          for (long i = 0; i < count; i++) {
            in.skipString();
            in.skipBytes();
          }
        }
      }
    }
  }

  private Record next() {
    blockAt = records.previousSync();
    try {
      if (records.hasNext()) {
        return records.next();
      }
    } catch (RuntimeException e) {
      throw refusal(
          "is damaged or cut short in the block at byte %d of %d, after %d entries"
              .formatted(blockAt, length, entries));
    }
    throw refusal(
        "is cut short: it has no trailer, and is whole up to byte %d of %d, with %d entries"
            .formatted(blockAt, length, entries));
  }

  private AuditException foreign() {
    return new AuditException(
        file
            + " does not start as an archive does, at byte 0. Only the Avro files of runnel export can be read back, not its JSON Lines.");
  }

  private AuditException refusal(String what) {
    return new AuditException(file + " " + what + ". Take another copy of it, or export again.");
  }

  @Override
  public void close() {
    try {
      input.close();
    } catch (IOException e) {
      throw AuditException.of(file, "closed", e);
    }
  }
}
