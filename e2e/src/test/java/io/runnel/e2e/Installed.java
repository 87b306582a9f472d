package io.runnel.e2e;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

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
    Program java = Program.at(Path.of(System.getProperty("java.home"), "bin", "java"));
    Stream<String> small = Stream.of(java.command().get(0), "-Xmx512m", "-XX:+UseSerialGC");
    return new Program(
            Stream.concat(small, Stream.of(options)).toList(), java.variables(), java.dir())
        .with("JDK_JAVA_OPTIONS", QuickStart.PLAIN);
  }
}
