package io.runnel.cli.config;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileTime;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A small file's text, read again when it changes. The last good text outlasts a bad moment. */
final class WatchedFile implements Supplier<String> {
  private static final Logger LOG = LoggerFactory.getLogger(WatchedFile.class);
  private static final int MAX_BYTES = 1 << 20;

  private final Path file;
  private final boolean keepsLast;
  private String text = "";
  private @Nullable Version version;
  private boolean failing;

  /** Kubernetes replaces a mounted Secret by moving a link, which changes the key. */
  private record Version(@Nullable Object key, FileTime modified, long size) {}

  WatchedFile(Path file) {
    this(file, true);
    try {
      refresh();
    } catch (IOException e) {
      throw new IllegalArgumentException(describe(e), e);
    }
  }

  private WatchedFile(Path file, boolean keepsLast) {
    this.file = file;
    this.keepsLast = keepsLast;
  }

  /** One that is empty whenever it cannot be read. */
  static WatchedFile revocable(Path file) {
    return new WatchedFile(file, false);
  }

  @Override
  public synchronized String get() {
    try {
      refresh();
      failing = false;
    } catch (IOException e) {
      if (!failing) {
        LOG.warn(
            "{}: {}",
            keepsLast ? "Keeping the value that was last read" : "A token is revoked",
            describe(e));
      }
      failing = true;
    }
    return failing && !keepsLast ? "" : text;
  }

  private void refresh() throws IOException {
    var attributes = Files.readAttributes(file, BasicFileAttributes.class);
    var found = new Version(attributes.fileKey(), attributes.lastModifiedTime(), attributes.size());
    // A pipe, as in --token-file <(command), can be read only once.
    if (found.equals(version) || (version != null && attributes.isOther())) {
      return;
    }
    try (InputStream in = Files.newInputStream(file)) {
      byte[] bytes = in.readNBytes(MAX_BYTES + 1);
      if (bytes.length > MAX_BYTES) {
        throw new IOException("it is larger than 1 MB");
      }
      int mark = bytes.length < 2 ? 0 : ByteBuffer.wrap(bytes).getChar();
      String read =
          new String(bytes, mark == 0xFEFF || mark == 0xFFFE ? UTF_16 : UTF_8)
              .replace("\uFEFF", "")
              .strip();
      if (read.isEmpty()) {
        throw new IOException("it is empty");
      }
      text = read;
      version = found;
    }
  }

  private String describe(IOException e) {
    if (e instanceof NoSuchFileException) {
      return "there is no file " + file + ".";
    }
    return file
        + " cannot be used: "
        + (e instanceof AccessDeniedException ? "permission denied" : e.getMessage())
        + ".";
  }
}
