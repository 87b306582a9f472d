package io.runnel.schemas.wire;

import static java.util.Objects.requireNonNull;

import io.runnel.schemas.Internal;
import io.runnel.schemas.command.Command;
import io.runnel.schemas.command.Request;
import io.runnel.schemas.decision.Decision;
import io.runnel.schemas.event.Event;
import io.runnel.schemas.state.Cursor;
import io.runnel.schemas.state.Stored;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.avro.Schema;
import org.apache.avro.SchemaNormalization;
import org.apache.avro.io.BinaryDecoder;
import org.apache.avro.io.BinaryEncoder;
import org.apache.avro.io.DecoderFactory;
import org.apache.avro.io.EncoderFactory;
import org.jspecify.annotations.Nullable;

/**
 * Writes one kind of record in Avro's single-object encoding, and reads it as any release wrote it.
 * A record is written in the oldest format that holds it, so that as many releases as possible read
 * it. Each schema is a resource beside this class, {@code Event.v1.avsc} and so on.
 */
public final class Wire<T extends Record> {
  /** The newest format that this release reads and writes. */
  public static final int FORMAT = 2;

  /** The headers of all kinds in all formats. Any other is taken for a later release's. */
  private static final Set<ByteBuffer> KNOWN = ConcurrentHashMap.newKeySet();

  public static final Wire<Event> EVENT = new Wire<>(Event.class);
  public static final Wire<Command> COMMAND = new Wire<>(Command.class);
  public static final Wire<Request> REQUEST = new Wire<>(Request.class);
  public static final Wire<Decision> DECISION = new Wire<>(Decision.class);
  public static final Wire<Stored> STORED = new Wire<>(Stored.class);
  public static final Wire<Cursor> CURSOR = new Wire<>(Cursor.class);

  /** Two marker bytes, and the fingerprint of the writer's schema. */
  public static final int HEADER_LENGTH = 10;

  /** Each has a buffer, which is worth keeping. */
  private static final ThreadLocal<BinaryEncoder> ENCODERS =
      ThreadLocal.withInitial(
          () -> EncoderFactory.get().binaryEncoder(OutputStream.nullOutputStream(), null));

  private final Class<T> type;

  /** Oldest first, one for each format. */
  private final List<Version> versions = new ArrayList<>();

  private record Version(ByteBuffer header, Binding whole, Binding leavingOut) {}

  Wire(Class<T> type) {
    this.type = type;
    for (int format = 1; format <= FORMAT; format++) {
      Binding whole = new Bindings(format, false).of(type);
      ByteBuffer header = ByteBuffer.wrap(headerOf(whole.schema()));
      versions.add(
          new Version(
              header, whole, format == FORMAT ? whole : new Bindings(format, true).of(type)));
      KNOWN.add(header);
    }
  }

  /** The schema of the newest format. */
  public Schema schema() {
    return schema(FORMAT);
  }

  public Schema schema(int format) {
    return versions.get(format - 1).whole().schema();
  }

  public byte[] encode(T value) {
    return encode(value, FORMAT);
  }

  /**
   * For a reader that knows no format after the given one. Later fields are left out.
   *
   * @throws IllegalArgumentException if the record is of a kind that the format does not have
   */
  public byte[] encode(T value, int newest) {
    for (int format = 1; format <= newest; format++) {
      Version version = versions.get(format - 1);
      Binding binding = format < newest ? version.whole() : version.leavingOut();
      if (format == FORMAT || binding.holds().test(value)) {
        return write(value, version, binding);
      }
    }
    throw new IllegalArgumentException(
        "Format " + newest + " has no such " + type.getSimpleName() + ".");
  }

  /** Whether the format holds all of the record. */
  public boolean fits(T value, int format) {
    return versions.get(format - 1).whole().holds().test(value);
  }

  @SuppressWarnings("ByteBufferBackingArray") // It wraps a whole array.
  private byte[] write(T value, Version version, Binding binding) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream(0); // The encoder has the buffer.
    BinaryEncoder out = EncoderFactory.get().binaryEncoder(bytes, ENCODERS.get());
    try {
      out.writeFixed(version.header().array());
      binding.writer().write(value, out);
      out.flush();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return bytes.toByteArray();
  }

  /** Throws {@link UnreadableException} for anything but a whole record of this kind. */
  public T decode(byte @Nullable [] bytes) {
    if (bytes == null) {
      throw unreadable("it is empty");
    }
    Binding binding = bindingOf(bytes);
    try {
      BinaryDecoder body =
          DecoderFactory.get()
              .binaryDecoder(bytes, HEADER_LENGTH, bytes.length - HEADER_LENGTH, null);
      Object value = binding.reader().read(body);
      if (!body.isEnd()) {
        throw new IOException("bytes follow its end");
      }
      return type.cast(requireNonNull(value));
    } catch (EOFException e) {
      throw unreadable("it is cut short");
    } catch (IOException | RuntimeException e) {
      throw unreadable("it does not fit its schema");
    }
  }

  /** Empty where {@link #decode} throws. */
  @Internal
  public Optional<T> tryDecode(byte @Nullable [] bytes) {
    try {
      return Optional.of(decode(bytes));
    } catch (UnreadableException e) {
      return Optional.empty();
    }
  }

  /** Whether the bytes name a schema that this release does not know, as a later one's would. */
  public static boolean isNewer(byte @Nullable [] bytes) {
    return bytes != null
        && isSingleObject(bytes)
        && !KNOWN.contains(ByteBuffer.wrap(bytes, 0, HEADER_LENGTH));
  }

  private static boolean isSingleObject(byte[] bytes) {
    return bytes.length >= HEADER_LENGTH && bytes[0] == (byte) 0xC3 && bytes[1] == 1;
  }

  private Binding bindingOf(byte[] bytes) {
    if (!isSingleObject(bytes)) {
      throw unreadable("it is not in Avro's single-object encoding");
    }
    ByteBuffer header = ByteBuffer.wrap(bytes, 0, HEADER_LENGTH);
    for (Version version : versions) {
      if (version.header().equals(header)) {
        return version.whole();
      }
    }
    throw isNewer(bytes)
        ? new UnreadableException(
            message("its schema is unknown; if a newer Runnel wrote it, upgrade this one"), true)
        : unreadable("it is another kind of record");
  }

  /** Every schema that this kind of record has been released with, oldest first. */
  public List<Schema> released() {
    return versions.stream().map(version -> version.whole().schema()).distinct().toList();
  }

  public static byte[] headerOf(Schema schema) {
    return ByteBuffer.allocate(HEADER_LENGTH)
        .order(ByteOrder.LITTLE_ENDIAN)
        .put((byte) 0xC3)
        .put((byte) 1)
        .putLong(SchemaNormalization.parsingFingerprint64(schema))
        .array();
  }

  private UnreadableException unreadable(String why) {
    return new UnreadableException(message(why));
  }

  private String message(String why) {
    return "Not a readable " + type.getSimpleName() + ": " + why + ".";
  }
}
