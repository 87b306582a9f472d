package io.runnel.e2e;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** JVM options for tests, most of whose time goes into starting JVMs. Benchmarks go without. */
final class QuickStart {
  /** With no class archive, which fits only this build's jars. */
  static final String PLAIN =
      "-XX:TieredStopAtLevel=1 -XX:+UnlockDiagnosticVMOptions -XX:-BytecodeVerificationRemote";

  /** Jars first: a class archive serves any class path that begins with its own. */
  private static final List<String> ENTRIES =
      Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
          .sorted(Comparator.comparing(entry -> !entry.endsWith(".jar")))
          .toList();

  static final String CLASS_PATH = String.join(File.pathSeparator, ENTRIES);

  private static String options;

  private QuickStart() {}

  /** Classes can be archived only from jars, which Runnel's are not under {@code mvn test}. */
  static synchronized String options() {
    if (options == null) {
      boolean packaged = ENTRIES.stream().anyMatch(entry -> entry.contains("runnel-cli-"));
      options = packaged ? PLAIN + " -XX:SharedArchiveFile=" + archiveTheClassesOfARun() : PLAIN;
    }
    return options;
  }

  private static Path archiveTheClassesOfARun() {
    try {
      Path dir = Files.createTempDirectory(Testbed.ROOT.resolve("e2e/target"), "classes");
      Path archive = dir.resolve("classes.jsa");
      try (RunnelProcess runnel = new RunnelProcess("runnel", dir)) {
        runnel
            .with("--embedded-kafka-addr", RunnelProcess.freeAddress(), "--allow-unsigned")
            .with("--dry-run", "--pools", Testbed.ROOT + "/examples/arc-adoption.yaml")
            .javaOptions(PLAIN + " -XX:ArchiveClassesAtExit=" + archive)
            .start()
            .awaitReady()
            .stop();
      }
      return archive;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
