package io.runnel.cli.config;

import java.nio.file.Path;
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

  @Override
  public String get() {
    return value.get();
  }

  @Override
  public String toString() {
    return "(secret)";
  }
}
