package io.runnel.e2e;

import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.opentest4j.TestAbortedException;

/** A command that runs to its end. It sees none of the developer's variables. */
record Program(List<String> command, Map<String, String> variables, Path dir) {
  static final Path LAUNCHER = Testbed.ROOT.resolve("cli/src/main/bin/runnel");

  private static final Duration LIMIT = ofMinutes(10);

  record Result(int exitCode, String out, String err) {}

  static Program helm() {
    return find("helm", "micromamba create -p DIR -c conda-forge kubernetes-helm");
  }

  static Program kubectl() {
    return find("kubectl", "micromamba create -p DIR -c conda-forge kubernetes-client");
  }

  static Program promtool() {
    return find("promtool", "install Debian's package prometheus");
  }

  /** The first Python on the PATH that has Confluent's client. */
  static Program confluentPython() {
    return onPath("python3")
        .filter(
            python ->
                python.run("-c", "import confluent_kafka.schema_registry.avro").exitCode() == 0)
        .findFirst()
        .orElseThrow(
            () ->
                missing(
                    "No python3 on the PATH has Confluent's client. To get one: micromamba create -p DIR -c conda-forge"
                        + " python-confluent-kafka fastavro attrs cachetools certifi httpx authlib"));
  }

  /** The shipped launcher, on this test's classes, with the options that favour a quick start. */
  static Program runnel() {
    return runnelAsShipped().with("JAVA_OPTS", QuickStart.options());
  }

  /** The same with the launcher's options alone. */
  static Program runnelAsShipped() {
    return at(LAUNCHER).with("RUNNEL_CLASSPATH", QuickStart.CLASS_PATH);
  }

  /** The last release, as {@code .ci/released} builds it. */
  static Program released() {
    String home = System.getenv("RUNNEL_RELEASED");
    if (home == null || !Files.isExecutable(Path.of(home, "bin/runnel"))) {
      throw missing(
          "RUNNEL_RELEASED names no build of the last release. To get one: export RUNNEL_RELEASED=$(.ci/released)");
    }
    return at(Path.of(home, "bin/runnel"));
  }

  /** A JVM on this test's classes, with the options that Runnel ships with. */
  static Program java() {
    return jvm()
        .given(
            "@" + Testbed.ROOT.resolve("cli/src/main/jvm.options"), "-cp", QuickStart.CLASS_PATH);
  }

  static Program jvm() {
    return at(Path.of(System.getProperty("java.home"), "bin", "java")).given("-XX:+UseSerialGC");
  }

  static Program at(Path file) {
    return new Program(
        List.of(file.toString()),
        Map.of(
            "PATH", System.getenv("PATH"),
            "JAVA_HOME", System.getProperty("java.home"),
            "HOME", Testbed.ROOT.resolve("e2e/target/home").toString()),
        Testbed.ROOT);
  }

  static Program find(String name, String howToGet) {
    return onPath(name)
        .findFirst()
        .orElseThrow(() -> missing(name + " is not on the PATH. To get it: " + howToGet));
  }

  /** Skips the test, or fails it if RUNNEL_REQUIRE_CLUSTER is true. */
  static RuntimeException missing(String advice) {
    return Boolean.parseBoolean(System.getenv("RUNNEL_REQUIRE_CLUSTER"))
        ? new IllegalStateException("RUNNEL_REQUIRE_CLUSTER is true. " + advice)
        : new TestAbortedException(advice);
  }

  private static Stream<Program> onPath(String name) {
    return Stream.of(System.getenv("PATH").split(File.pathSeparator))
        .map(folder -> Path.of(folder, name).toAbsolutePath())
        .filter(Files::isExecutable)
        .map(Program::at);
  }

  Program with(String variable, Object value) {
    Map<String, String> more = new HashMap<>(variables);
    more.put(variable, value.toString());
    return new Program(command, more, dir);
  }

  Program given(String... arguments) {
    return new Program(
        Stream.concat(command.stream(), Stream.of(arguments)).toList(), variables, dir);
  }

  Program in(Path other) {
    return new Program(command, variables, other);
  }

  /** Standard output, once it has ended well. */
  String output(Object... args) {
    Result result = run(args);
    assertThat(result.exitCode())
        .as("%s %s:%n%s%s", command, List.of(args), result.out(), result.err())
        .isZero();
    return result.out();
  }

  Result run(Object... args) {
    try {
      Path out = Files.createTempFile("runnel-test", ".out");
      Path err = Files.createTempFile("runnel-test", ".err");
      Process process =
          builder(args).redirectOutput(out.toFile()).redirectError(err.toFile()).start();
      try {
        process.getOutputStream().close();
        int exitCode =
            process.onExit().orTimeout(LIMIT.toSeconds(), TimeUnit.SECONDS).join().exitValue();
        return new Result(exitCode, Files.readString(out), Files.readString(err));
      } finally {
        process.destroyForcibly();
        Files.delete(out);
        Files.delete(err);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  ProcessBuilder builder(Object... args) {
    var builder =
        new ProcessBuilder(
            Stream.concat(command.stream(), Stream.of(args).map(Object::toString)).toList());
    builder.environment().clear();
    builder.environment().putAll(variables);
    return builder.directory(dir.toFile());
  }
}
