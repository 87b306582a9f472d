package io.runnel.e2e;

import java.nio.file.Files;
import java.nio.file.Path;

/** What {@code .ci/install} keeps outside the PATH. */
final class Installed {
  private static final Path CACHE =
      Path.of(
          System.getenv().getOrDefault("XDG_CACHE_HOME", System.getenv("HOME") + "/.cache"),
          "runnel");

  private Installed() {}

  static Path at(String path) {
    Path found = CACHE.resolve(path);
    if (!Files.exists(found)) {
      throw Program.missing(found + " is missing. To get it: .ci/install");
    }
    return found;
  }

  /** A small JVM that starts quickly, for a server with jars of its own. */
  static Program java(String... options) {
    return Program.jvm()
        .given("-Xmx512m")
        .given(options)
        .with("JDK_JAVA_OPTIONS", QuickStart.PLAIN);
  }
}
