package io.runnel.e2e;

import io.runnel.sandbox.ChildProcess;
import io.runnel.sandbox.Loopback;
import java.nio.file.Path;
import java.time.Duration;

/** Tinyproxy on loopback, which asks for a login and tunnels to one port. */
final class RealProxy implements AutoCloseable {
  /** Leads to loopback. Runnel uses no proxy for the usual names of that. */
  static final String THIS_HOST = "0.0.0.0";

  private final int port = Loopback.freePort();
  private final Path config;
  private ChildProcess process;
  private int lives;

  RealProxy(Testbed bed, int to) {
    config =
        bed.file(
            "proxy.conf",
            "Listen %s\nPort %d\nConnectPort %d\nBasicAuth runnel letmein\nTimeout 60\n"
                .formatted(Loopback.HOST, port, to));
    start();
  }

  String url() {
    return "http://runnel:letmein@" + Loopback.HOST + ":" + port;
  }

  void start() {
    process =
        ChildProcess.start(
            Program.find("tinyproxy", "install Debian's package tinyproxy-bin")
                .builder("-d", "-c", config),
            config.resolveSibling("proxy-" + ++lives + ".log"));
    process.await(
        "it listened", Duration.ofMinutes(1), () -> log().contains("Accepting connections"));
  }

  String log() {
    return process.log();
  }

  @Override
  public void close() {
    process.close();
  }
}
