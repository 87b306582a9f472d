package io.runnel.github;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.runnel.sandbox.github.StandInGitHub;
import io.runnel.schemas.Scope;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicReference;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TransportTest {
  private static final InetSocketAddress LOOPBACK =
      new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
  private static final Scope OLD_NAME = new Scope(Scope.Kind.REPOSITORY, "acme/old");

  private final List<String> seen = new CopyOnWriteArrayList<>();
  private HttpServer server;

  @AfterEach
  void stop() {
    if (server != null) {
      server.stop(0);
    }
  }

  @Test
  void aRenameIsFollowedWithTheSameMethod() throws IOException {
    Runners runners = redirectingTo("/repositories/7/actions/runners/1");
    assertThat(runners.delete(1, Priority.CLEANUP)).isEqualTo(Runners.Removal.REMOVED);
    assertThat(seen).containsExactly("DELETE /repositories/7/actions/runners/1 Bearer t0ken");
  }

  @Test
  void theTokenFollowsNoRedirectToAnotherServer() throws IOException {
    try (StandInGitHub other = StandInGitHub.start()) {
      Runners runners = redirectingTo(other.url() + "/rate_limit");
      assertThatThrownBy(() -> runners.get(1, Priority.START))
          .hasMessageContaining("where Runnel sends no credentials");
      assertThat(other.calls().counts()).isEmpty();
    }
  }

  @Test
  void anEndlessAnswerIsCutOff() throws IOException {
    server = HttpServer.create(LOOPBACK, 0);
    server.createContext(
        "/",
        exchange -> {
          exchange.sendResponseHeaders(200, 0);
          try (var body = exchange.getResponseBody()) {
            for (int megabytes = 0; megabytes < 100; megabytes++) {
              body.write(new byte[1 << 20]);
            }
          }
        });
    server.start();
    assertThatThrownBy(client(Endpoint.of(plainUrl()))::checkCredentials)
        .hasMessageContaining("larger than 32 MB");
  }

  @Test
  void aServerWithAPrivateCaIsReachedThroughAProxyWithAPassword(@TempDir Path dir)
      throws Exception {
    String ca = startTls(dir);
    try (ServerSocket proxy = new ServerSocket(0, 5, LOOPBACK.getAddress())) {
      new Thread(() -> tunnel(proxy)).start();
      AtomicReference<String> trusted = new AtomicReference<>("");
      GitHub github =
          client(
              new Endpoint(
                  URI.create("https://github.test/api/v3"),
                  trusted::get,
                  Map.of("https_proxy", "http://me:p%40ss@127.0.0.1:" + proxy.getLocalPort())));

      assertThatThrownBy(github::checkCredentials)
          .hasMessageContaining("private CA")
          .hasMessageNotContaining("p@ss");
      trusted.set(ca);
      assertThat(github.runners(OLD_NAME).delete(1, Priority.CLEANUP))
          .isEqualTo(Runners.Removal.REMOVED);
      assertThat(seen)
          .contains(
              "CONNECT github.test:443 HTTP/1.1",
              "Proxy-Authorization: Basic "
                  + Base64.getEncoder().encodeToString("me:p@ss".getBytes(UTF_8)),
              "DELETE /api/v3/repos/acme/old/actions/runners/1 Bearer t0ken");
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "*|false",
        "example.com|false",
        ".example.com|false",
        "a.org, git.example.com:443|false",
        "git.example.com:8443|true",
        "ample.com|true",
        "''|true"
      })
  void noProxyExemptsHostsAndDomains(String noProxy, boolean proxied) {
    var endpoint =
        new Endpoint(
            URI.create("https://git.example.com"),
            null,
            Map.of("HTTPS_PROXY", "proxy.test:3128", "NO_PROXY", noProxy));
    assertThat(Proxy.of(endpoint) != null).isEqualTo(proxied);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "git.corp.example|a.org, *.corp.example|false",
        "git.corp.example|10.0.0.0/8, 0.0.0.0/0|true",
        "10.96.0.1|.svc, 10.96.0.0/12|false",
        "10.112.0.1|10.96.0.0/12|true",
        "10.96.0.1|0.0.0.0/0|false",
        "10.96.0.1|10.96.0.1:443|false",
        "10.96.0.1|96.0.1|true",
        "10.96.0.1|10.96.0.0/33, 999.0.0.0/8, /, fd00::/8, ::x/1|true",
        "[fd00::1]|fd00::/8|false",
        "[fd00::1]|fd00:0::1|false",
        "[fd00::1]|[fd00::1]:443|false",
        "[fe00::1]|fd00::/8, 0.0.0.0/0|true"
      })
  void noProxyExemptsWildcardsAddressesAndRanges(String host, String noProxy, boolean proxied) {
    var endpoint =
        new Endpoint(
            URI.create("https://" + host),
            null,
            Map.of("HTTPS_PROXY", "proxy.test:3128", "NO_PROXY", noProxy));
    assertThat(Proxy.of(endpoint) != null).isEqualTo(proxied);
  }

  private Runners redirectingTo(String location) throws IOException {
    server = HttpServer.create(LOOPBACK, 0);
    server.createContext("/repositories", this::noContent);
    server.createContext(
        "/repos/",
        exchange -> {
          exchange.getResponseHeaders().add("Location", location);
          exchange.sendResponseHeaders(301, -1);
          exchange.close();
        });
    server.start();
    return client(Endpoint.of(plainUrl())).runners(OLD_NAME);
  }

  private URI plainUrl() {
    return URI.create("http://127.0.0.1:" + server.getAddress().getPort());
  }

  private void noContent(HttpExchange exchange) throws IOException {
    seen.add(
        exchange.getRequestMethod()
            + " "
            + exchange.getRequestURI()
            + " "
            + exchange.getRequestHeaders().getFirst("Authorization")
            + exchange.getRequestHeaders().getOrDefault("Proxy-Authorization", List.of("")).get(0));
    exchange.sendResponseHeaders(204, -1);
    exchange.close();
  }

  /** Returns the server's self-signed certificate. */
  private String startTls(Path dir) throws Exception {
    char[] password = "changeit".toCharArray();
    Path file = dir.resolve("server.p12");
    Process keytool =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "keytool").toString(),
                "-genkeypair",
                "-alias",
                "server",
                "-keyalg",
                "EC",
                "-dname",
                "CN=github.test",
                "-ext",
                "san=dns:github.test",
                "-storepass",
                "changeit",
                "-keystore",
                file.toString())
            .start();
    assertThat(keytool.waitFor()).isZero();
    KeyStore store = KeyStore.getInstance(file.toFile(), password);
    KeyManagerFactory keys = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
    keys.init(store, password);
    SSLContext tls = SSLContext.getInstance("TLS");
    tls.init(keys.getKeyManagers(), null, null);
    HttpsServer https = HttpsServer.create(LOOPBACK, 0);
    https.setHttpsConfigurator(new HttpsConfigurator(tls));
    server = https;
    server.createContext("/", this::noContent);
    server.start();
    return "-----BEGIN CERTIFICATE-----\n"
        + Base64.getMimeEncoder().encodeToString(store.getCertificate("server").getEncoded())
        + "\n-----END CERTIFICATE-----\n";
  }

  /** A proxy that leads every CONNECT to the test's server. */
  private void tunnel(ServerSocket proxy) {
    try {
      while (true) {
        Socket near = proxy.accept();
        StringBuilder head = new StringBuilder();
        while (head.indexOf("\r\n\r\n") < 0 && head.length() < 4_096) {
          head.append((char) near.getInputStream().read());
        }
        head.toString().lines().forEach(seen::add);
        near.getOutputStream().write("HTTP/1.1 200 OK\r\n\r\n".getBytes(UTF_8));
        Socket far = new Socket(LOOPBACK.getAddress(), server.getAddress().getPort());
        new Thread(() -> pipe(near, far)).start();
        new Thread(() -> pipe(far, near)).start();
      }
    } catch (IOException closed) {
      // The test is over.
    }
  }

  private static void pipe(Socket from, Socket to) {
    try (from;
        to) {
      from.getInputStream().transferTo(to.getOutputStream());
    } catch (IOException closed) {
      // One side has hung up.
    }
  }

  private static GitHub client(Endpoint endpoint) {
    return new GitHub(
        "cloud", endpoint, new Credentials.Token(() -> "t0ken"), new SimpleMeterRegistry());
  }
}
