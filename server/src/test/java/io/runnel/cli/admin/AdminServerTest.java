package io.runnel.cli.admin;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.runnel.scaler.Decisions;
import io.runnel.scaler.Scaler;
import io.runnel.schemas.Finding;
import io.runnel.schemas.log.Events;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The port and its guard, in front of a process that has no scaler. */
@SuppressWarnings("AddressSelection") // Loopback only.
class AdminServerTest {
  private static final String FLEETS = "GET /api/v1/fleets";
  private static final String DRAIN = "POST /api/v1/drains";
  private static final String LOCAL = "Host: localhost:8080";
  private static final String JSON = "Content-Type: application/json";

  private volatile List<String> obstacles = List.of();
  private volatile String token = "letmein";
  private final CompletableFuture<Void> logAnswers = new CompletableFuture<>();
  private final Semaphore scans = new Semaphore(0);
  private AdminServer server;

  @AfterEach
  void close() {
    server.close();
  }

  @Test
  void readinessSaysWhatIsInTheWay() throws IOException {
    start(new Guard(true, null));
    assertThat(send("GET /readyz", "", LOCAL)).startsWith("HTTP/1.1 200");

    obstacles = List.of("Kafka does not answer.");
    assertThat(send("GET /readyz", "", LOCAL))
        .startsWith("HTTP/1.1 503")
        .endsWith("Kafka does not answer.\n");
    assertThat(send("GET /healthz", "", LOCAL)).startsWith("HTTP/1.1 200");
  }

  @Test
  void offLoopbackOnlyHealthAndMetricsGoWithoutTheToken() throws IOException {
    start(new Guard(false, () -> token));

    assertThat(send(FLEETS, "", LOCAL))
        .startsWith("HTTP/1.1 401")
        .containsIgnoringCase("WWW-Authenticate: Bearer");
    assertThat(send(FLEETS, "", LOCAL, "Authorization: Bearer letmei")).startsWith("HTTP/1.1 401");
    assertThat(send("GET /", "", LOCAL)).startsWith("HTTP/1.1 401");
    assertThat(send(FLEETS, "", "Host: runnel.example.com", "Authorization: bearer letmein"))
        .endsWith("{\"fleets\":[\"cloud\"]}\n");
    for (String open : List.of("/healthz", "/readyz", "/metrics")) {
      assertThat(send("GET " + open, "", "Host: runnel.example.com")).startsWith("HTTP/1.1 200");
    }

    token = "rotated";
    assertThat(send(FLEETS, "", LOCAL, "Authorization: Bearer letmein")).startsWith("HTTP/1.1 401");
  }

  @Test
  void offLoopbackWithNoTokenTheApiIsShut() throws IOException {
    start(new Guard(false, null));

    assertThat(send(FLEETS, "", LOCAL, "Authorization: Bearer "))
        .startsWith("HTTP/1.1 401")
        .contains("Set admin.token");
  }

  @ParameterizedTest
  @CsvSource({
    "localhost:8080, , , 200",
    "127.0.0.1:8080, http://127.0.0.1:8080, same-origin, 200",
    "[::1]:8080, , none, 200",
    "rebound.example.com:8080, , same-origin, 403",
    "127.0.0.1.example.com, , , 403",
    "localhost:8080, https://example.com, , 403",
    "localhost:8080, http://localhost:3000, , 403",
    "localhost:8080, null, , 403",
    "localhost:8080, , cross-site, 403"
  })
  void onLoopbackAPageOfAnotherSiteReadsNothing(String host, String origin, String site, int status)
      throws IOException {
    start(new Guard(true, null));

    assertThat(
            send(
                FLEETS,
                "",
                "Host: " + host,
                origin == null ? "X-A: a" : "Origin: " + origin,
                site == null ? "X-B: b" : "Sec-Fetch-Site: " + site))
        .startsWith("HTTP/1.1 " + status)
        .doesNotContainIgnoringCase("Access-Control-Allow");
  }

  @Test
  void aDrainTakesNothingThatAFormOrALinkCanSend() throws IOException {
    start(new Guard(true, null));
    String order = "{\"cluster\": \"local\", \"draining\": true}";

    assertThat(send(DRAIN, order, LOCAL, "Content-Type: text/plain")).startsWith("HTTP/1.1 415");
    assertThat(send("GET /api/v1/drains", "", LOCAL)).startsWith("HTTP/1.1 405");
    assertThat(send(DRAIN, order, LOCAL, JSON, "Origin: https://example.com"))
        .startsWith("HTTP/1.1 403");
    assertThat(send(DRAIN, order, LOCAL, JSON)).startsWith("HTTP/1.1 503");
  }

  @Test
  void aWrongRequestIsToldWhy() throws IOException {
    start(new Guard(true, null));

    assertThat(send(DRAIN, "{\"cluster\": \"local\"}", LOCAL, JSON))
        .startsWith("HTTP/1.1 400")
        .contains("draining");
    assertThat(send(DRAIN, "{", LOCAL, JSON)).startsWith("HTTP/1.1 400");
    assertThat(send(DRAIN, " ".repeat(20_000), LOCAL, JSON)).startsWith("HTTP/1.1 413");
    assertThat(send("GET /api/v1/fleets/cloud/jobs/seven", "", LOCAL))
        .startsWith("HTTP/1.1 400")
        .contains("not a job id");
    assertThat(send("GET /api/v1/fleets/other/jobs/7", "", LOCAL))
        .startsWith("HTTP/1.1 404")
        .contains("The fleets are: cloud.");
    assertThat(send("GET /api/v1/jobs?state=stuck", "", LOCAL))
        .startsWith("HTTP/1.1 400")
        .contains("backlog");
    assertThat(send("GET /api/v1/jobs?pool=%zz", "", LOCAL)).startsWith("HTTP/1.1 400");
  }

  @ParameterizedTest
  @CsvSource({
    "GET /api/v1/fleets/, 200, cloud",
    "GET /api/v1/fleets/cloud/jobs/7/, 503, No scaler",
    "GET /api/v1/fleets/cloud/jobs/7?x=%zz, 400, error",
    "GET /api/v1/fleets/%zz/overview, 400, error",
    "DELETE /api/v1/fleets/cloud/jobs/7, 405, Allow: GET",
    "POST /api/v1/drains, 400, error",
    "GET /api/v1/%zz, 404, Nothing is here",
    "GET /dashboard/../api/v1/fleets, 404, Nothing is here",
    "GET /dashboard/other.js, 404, Nothing is here"
  })
  void anOddRequestIsGuardedAndGetsTheUsualHeaders(String request, int status, String text)
      throws IOException {
    start(new Guard(false, () -> token));

    assertThat(send(request, "", LOCAL, JSON)).startsWith("HTTP/1.1 401");
    assertThat(send(request, "", LOCAL, JSON, "Authorization: Bearer letmein"))
        .startsWith("HTTP/1.1 " + status)
        .contains(text, "application/json", "Runnel-Api: v1", "nosniff");
  }

  @Test
  void aProbeNeedsNoHostAndMayUseAnyMethod() throws IOException {
    start(new Guard(false, null));

    try (var socket = new Socket(InetAddress.getLoopbackAddress(), server.port())) {
      socket.setSoTimeout(30_000);
      socket.getOutputStream().write("OPTIONS /healthz HTTP/1.0\r\n\r\n".getBytes(UTF_8));
      assertThat(new String(socket.getInputStream().readAllBytes(), UTF_8))
          .startsWith("HTTP/1.0 200");
    }
  }

  @Test
  void withoutAScalerAJobIsUnavailableAndNotUnknown() throws IOException {
    start(new Guard(true, null));

    assertThat(send("GET /api/v1/fleets/cloud/jobs/7", "", LOCAL))
        .startsWith("HTTP/1.1 503")
        .endsWith("{\"error\":\"No scaler.\"}\n");
  }

  @Test
  @Timeout(60)
  void scansOfTheLogHoldUpNeitherMetricsNorAJob() throws Exception {
    start(new Guard(true, null));
    var scan =
        HttpRequest.newBuilder(
                URI.create("http://127.0.0.1:" + server.port() + "/api/v1/fleets/cloud/activity"))
            .build();
    var client = HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    var answers =
        Stream.generate(() -> client.sendAsync(scan, HttpResponse.BodyHandlers.ofString()))
            .limit(33)
            .toArray(CompletableFuture<?>[]::new);
    try {
      scans.acquire(2);

      assertThat(((HttpResponse<?>) CompletableFuture.anyOf(answers).join()).body())
          .asString()
          .contains("Too many such requests");
      assertThat(send("GET /metrics", "", LOCAL)).startsWith("HTTP/1.1 200");
      assertThat(send("GET /api/v1/fleets/cloud/jobs/7", "", LOCAL)).contains("No scaler.");
    } finally {
      logAnswers.complete(null);
    }
  }

  private void start(Guard guard) throws IOException {
    server =
        AdminServer.listen(
            new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), guard, new NoScaler());
  }

  /** By hand, since an HTTP client will not send another Host than the one it calls. */
  private String send(String request, String body, String... headers) throws IOException {
    try (var socket = new Socket(InetAddress.getLoopbackAddress(), server.port())) {
      socket.setSoTimeout(30_000);
      String head =
          request
              + " HTTP/1.1\r\n"
              + String.join("\r\n", headers)
              + "\r\nConnection: close\r\nContent-Length: "
              + body.length();
      socket.getOutputStream().write((head + "\r\n\r\n" + body).getBytes(UTF_8));
      return new String(socket.getInputStream().readAllBytes(), UTF_8);
    }
  }

  private final class NoScaler implements Backend {
    @Override
    public List<String> fleets() {
      return List.of("cloud");
    }

    @Override
    public List<String> obstacles() {
      return obstacles;
    }

    @Override
    public String metrics() {
      return "";
    }

    @Override
    public Scaler scaler() {
      throw new Unavailable("No scaler.");
    }

    @Override
    public Decisions decisions() {
      scans.release();
      logAnswers.join();
      throw new Unavailable("No scaler.");
    }

    @Override
    public Events events() {
      throw new Unavailable("No scaler.");
    }

    @Override
    public List<Finding> findings(List<String> fleets) {
      return List.of();
    }
  }
}
