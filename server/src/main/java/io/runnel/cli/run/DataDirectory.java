package io.runnel.cli.run;

import io.runnel.schemas.Finding;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import org.apache.kafka.common.utils.internals.Exit;
import org.rocksdb.NativeLibraryLoader;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The directory of one process. The system releases its lock however that process ends. */
final class DataDirectory implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(DataDirectory.class);

  private static final int LOW_MEGABYTES = 500;

  private final Path root;
  private final FileChannel lock;

  private DataDirectory(Path root, FileChannel lock) {
    this.root = root;
    this.lock = lock;
  }

  static DataDirectory lock(Path directory) {
    Path root = directory.toAbsolutePath().normalize();
    try {
      Files.createDirectories(root);
      var lock =
          FileChannel.open(
              root.resolve("lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
      if (!acquire(lock)) {
        lock.close();
        throw new CannotRun(
            "Another Runnel is using "
                + root
                + ". Stop it, or give this one a --data-dir of its own.",
            null);
      }
      return new DataDirectory(root, lock);
    } catch (IOException e) {
      String cause =
          e instanceof AccessDeniedException
              ? "permission denied"
              : e instanceof FileAlreadyExistsException ? "it is not a directory" : e.getMessage();
      throw new CannotRun(
          "Cannot keep data in " + root + ": " + cause + ". Choose another --data-dir.", e);
    }
  }

  private static boolean acquire(FileChannel lock) throws IOException {
    try {
      return lock.tryLock() != null;
    } catch (OverlappingFileLockException e) {
      return false;
    }
  }

  Finding finding() {
    long free = freeMegabytes();
    String message = root + " has " + free + " MB free.";
    return free < LOW_MEGABYTES
        ? Finding.warning(
            "disk", message, "Make room, or grow the volume. Runnel stops when it is full.")
        : Finding.ok("disk", message);
  }

  /** Kafka ends the JVM when it cannot write, and does not say that the disk may be full. */
  void explainHalts() {
    Exit.setHaltProcedure(
        (code, message) -> {
          LOG.error(
              "The embedded broker cannot go on in {}, which has {} MB free. If it is full, make room and start again: no acknowledged webhook is lost.",
              root,
              freeMegabytes());
          Runtime.getRuntime().halt(1);
        });
  }

  private long freeMegabytes() {
    return root.toFile().getUsableSpace() >> 20;
  }

  Path broker() {
    return root.resolve("kafka");
  }

  /** Apart for each Kafka cluster, since stores built from one log are wrong for any other. */
  Path stores(String clusterId) {
    return root.resolve("stores").resolve(clusterId.replaceAll("[^\\w-]", "_"));
  }

  /**
   * Left to itself, RocksDB leaves a copy of its library in the temporary directory at each crash.
   */
  void unpackRocksDb() {
    try {
      NativeLibraryLoader.getInstance().loadLibrary(root.toString());
    } catch (IOException | UnsatisfiedLinkError e) {
      LOG.debug(
          "RocksDB's library does not load from {}, so it goes to the temporary directory",
          root,
          e);
    }
  }

  @Override
  public void close() throws IOException {
    lock.close();
  }
}
