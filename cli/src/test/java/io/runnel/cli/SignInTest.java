package io.runnel.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.runnel.cli.admin.AdminPorts;
import io.runnel.cli.admin.AdminServer;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Signs in on an address that is not loopback, and that exists only in the test's own network. */
class SignInTest {
  static final String ADDRESS = "192.0.2.1";

  private static final String SET_UP =
      "PATH=$PATH:/usr/sbin:/sbin; ip link set lo up && ip address add "
          + ADDRESS
          + "/32 dev lo && exec \"$@\"";

  @Test
  void offLoopbackThePageSignsInAndOut(@TempDir Path directory) throws Exception {
    Browser.onPath("chromedriver");
    assumeTrue(
        inOwnNetwork(directory, "true") == 0,
        "This needs user namespaces, and Debian's package iproute2.");

    int exitCode =
        inOwnNetwork(
            directory,
            Path.of(System.getProperty("java.home"), "bin", "java").toString(),
            "-XX:TieredStopAtLevel=1",
            "-Duser.name=root",
            SignInTest.class.getName(),
            directory.toString());

    assertThat(exitCode).as(Files.readString(directory.resolve("log"))).isZero();
  }

  private static int inOwnNetwork(Path directory, String... command) throws Exception {
    var builder =
        new ProcessBuilder(
            Stream.concat(
                    Stream.of(
                        Browser.onPath("unshare"),
                        "--map-root-user",
                        "--net",
                        "sh",
                        "-c",
                        SET_UP,
                        "sh"),
                    Stream.of(command))
                .toList());
    builder.environment().put("CLASSPATH", System.getProperty("java.class.path"));
    return builder
        .redirectErrorStream(true)
        .redirectOutput(directory.resolve("log").toFile())
        .start()
        .waitFor();
  }

  public static void main(String[] directory) throws IOException {
    try (Browser browser = new Browser(Path.of(directory[0]));
        AdminServer guarded = AdminPorts.on(new InetSocketAddress(ADDRESS, 0), "right");
        AdminServer shut = AdminPorts.on(new InetSocketAddress(ADDRESS, 0), "")) {
      browser.open("http://" + ADDRESS + ":" + shut.port());
      browser.awaitText("#shut", "has no token yet");
      assertThat(browser.text("#login")).isEmpty();

      browser.open("http://" + ADDRESS + ":" + guarded.port());
      browser.awaitText("#login", "needs a token");
      browser.enter("#login input", "wrong");
      browser.awaitText("#login", "That token was refused");
      assertThat(browser.text("#login")).doesNotContain("Bearer");
      browser.screenshot("token");
      browser.enter("#login input", "right");
      browser.awaitText("#problem", "Runnel is starting");
      browser.click("#sign-out");
      browser.awaitText("#login", "needs a token");
      assertThat(browser.run("return sessionStorage.length").asInt()).isZero();
    }
  }
}
