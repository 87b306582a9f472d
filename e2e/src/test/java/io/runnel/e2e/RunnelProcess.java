package io.runnel.e2e;

import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.runnel.sandbox.ChildProcess;
import io.runnel.sandbox.ControlPlane;
import io.runnel.sandbox.Loopback;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** {@code runnel run} as a real process, which keeps its ports, data and log across restarts. */
final class RunnelProcess implements AutoCloseable {
  private static final Duration START_LIMIT = ofMinutes(5);

  private final String name;
  private final Path dir;
  private final String webhookAddress = freeAddress();
  private final String adminAddress = freeAddress();
  private final List<String> flags = new ArrayList<>();
  private final Map<String, String> variables = new HashMap<>();
  private String javaOptions;
  private ChildProcess child;

  RunnelProcess(String name, Path dir) {
    this.name = name;
    this.dir = dir;
    with(
        "--data-dir",
        dataDir().toString(),
        "--webhook-addr",
        webhookAddress,
        "--admin-addr",
        adminAddress);
  }

  static String freeAddress() {
    return Loopback.HOST + ":" + Loopback.freePort();
  }

  RunnelProcess with(String... more) {
    flags.addAll(List.of(more));
    return this;
  }

  RunnelProcess withVariable(String name, String value) {
    variables.put(name, value);
    return this;
  }

  RunnelProcess roles(String roles) {
    return with("--roles", roles);
  }

  /** Gives the actuator its cluster. Its Lease goes in the namespace, out of other tests' way. */
  RunnelProcess serving(ControlPlane plane, String cluster, String namespace) {
    return with(
        "--kubeconfig",
        plane.kubeconfig().toString(),
        "--cluster",
        cluster,
        "--lease-namespace",
        namespace);
  }

  /** With the launcher's options, in place of those that favour a quick start. */
  RunnelProcess asShipped() {
    return javaOptions(System.getenv().getOrDefault("RUNNEL_JAVA_OPTS", ""));
  }

  RunnelProcess javaOptions(String options) {
    javaOptions = options;
    return this;
  }

  /** Returns at once, so that several can start side by side. */
  RunnelProcess start(String... flagsOfThisLife) {
    return start(
        Program.runnelAsShipped(),
        javaOptions == null ? QuickStart.options() : javaOptions,
        flagsOfThisLife);
  }

  /** The same with the last release's program, on the same ports and data. */
  RunnelProcess startReleased() {
    return start(Program.released(), javaOptions == null ? QuickStart.PLAIN : javaOptions);
  }

  private RunnelProcess start(Program program, String options, String... more) {
    var builder =
        program
            .with("JAVA_OPTS", "-Dkubernetes.disable.autoConfig=true " + options)
            .in(dir)
            .builder(
                Stream.of(List.of("run"), flags, List.of(more)).flatMap(List::stream).toArray());
    builder.environment().putAll(variables);
    child = ChildProcess.start(builder, dir.resolve(name + ".log"));
    return this;
  }

  RunnelProcess awaitReady() {
    child.await(name + " was ready", START_LIMIT, admin()::isReady);
    return this;
  }

  RunnelProcess awaitPools(int count) {
    await()
        .untilAsserted(
            () -> assertThat(admin().pools()).hasSize(count).allMatch(AdminApi.Pool::available));
    return this;
  }

  /** {@code kill -9}. */
  RunnelProcess kill() {
    child.close();
    return this;
  }

  /** Sends SIGTERM, and returns the exit code. */
  int stop() {
    signal("TERM");
    return awaitExit();
  }

  boolean isAlive() {
    return child.process().isAlive();
  }

  int awaitExit() {
    return child
        .process()
        .onExit()
        .orTimeout(START_LIMIT.toSeconds(), TimeUnit.SECONDS)
        .join()
        .exitValue();
  }

  /** Sends a signal, such as STOP or CONT. */
  void signal(String signal) {
    try {
      new ProcessBuilder("sh", "-c", "kill -" + signal + " " + pid()).start().onExit().join();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  long pid() {
    return child.process().pid();
  }

  Path dataDir() {
    return dir.resolve(name + "-data");
  }

  URI webhookUrl(String fleet) {
    return URI.create("http://" + webhookAddress + "/webhook/" + fleet);
  }

  AdminApi admin() {
    return new AdminApi(URI.create("http://" + adminAddress));
  }

  /** What all its lives have logged. */
  String log() {
    return child == null ? "" : child.log();
  }

  @Override
  public void close() {
    if (child != null) {
      kill();
    }
  }

  @Override
  public String toString() {
    return name;
  }
}
