package io.runnel.cli.config;

import io.runnel.schemas.Internal;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.UUID;
import java.util.function.Supplier;

/** A value that is never printed. One that comes from a file follows that file. */
public final class Secret implements Supplier<String> {
  private final Supplier<String> value;

  Secret(Supplier<String> value) {
    this.value = value;
  }

  public static Secret of(String value) {
    return new Secret(() -> value);
  }

  /** Throws an IllegalArgumentException, fit to show, if the file cannot be read or is empty. */
  public static Secret inFile(Path file) {
    return new Secret(new WatchedFile(file));
  }

  /** As {@link #inFile}, for a file of PEM certificates. */
  @Internal
  public static Secret certificatesIn(Path file) {
    Secret pem = inFile(file);
    if (!pem.get().contains("-----BEGIN CERTIFICATE-----")) {
      throw new IllegalArgumentException(file + " holds no certificate in PEM form.");
    }
    return pem;
  }

  /** Whoever first needs it writes a random one to the file, which only this user can read. */
  static Secret generatedIn(Path file) {
    return new Secret(
        () -> {
          try {
            if (Files.notExists(file)) {
              Path draft = Files.createTempFile(file.toAbsolutePath().getParent(), "token", null);
              try {
                Files.createLink(file, Files.writeString(draft, UUID.randomUUID() + "\n"));
              } catch (FileAlreadyExistsException e) { // Another process was first.
              } finally {
                Files.delete(draft);
              }
            }
          } catch (IOException e) {
            throw new IllegalArgumentException(
                "The token cannot be written to "
                    + file
                    + ". Name a file in a folder that may be written to.",
                e);
          }
          return new WatchedFile(file).get();
        });
  }

  @Override
  public String get() {
    return value.get();
  }

  @Override
  public String toString() {
    return "(secret)";
  }
}
