package io.runnel.ingest;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;
import static org.awaitility.Awaitility.await;

import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.runnel.schemas.Sha256;
import io.runnel.schemas.event.JobUpdate;
import io.runnel.schemas.event.JobUpdate.Source;
import io.runnel.schemas.event.JobUpdate.Status;
import io.runnel.schemas.event.Rejections;
import io.vertx.core.buffer.Buffer;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.assertj.core.api.Condition;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;

class WebhookServerTest {
  private static final String QUEUED =
      "{\"action\":\"queued\",\"workflow_job\":{\"id\":7,\"name\":\"tëst + 100%\",\"labels\":[\"linux\"]},\"repository\":{\"full_name\":\"acme/app\"}}";
  private static final HttpClient HTTP = HttpClient.newHttpClient();

  private final MemoryEvents events = new MemoryEvents();
  private final SimpleMeterRegistry meters = new SimpleMeterRegistry();
  private final StoppedClock clock = new StoppedClock();
  private final AtomicReference<String> secret = new AtomicReference<>("new");
  private final List<Socket> sockets = new ArrayList<>();
  private WebhookServer server =
      start(
          false,
          fleet("cloud", List.of(secret::get, () -> "old")),
          fleet("ghes", List.of(() -> "other")),
          fleet("pulled", List.of()));

  @AfterEach
  void stop() throws IOException {
    for (Socket socket : sockets) {
      socket.close();
    }
    server.close();
  }

  @Test
  void signsAsGitHubDocuments() {
    assertThat(
            Signature.SHA_256.sign("It's a Secret to Everybody", "Hello, World!".getBytes(UTF_8)))
        .isEqualTo("sha256=757107ea0eb2509fc211221cce984b8a37570b6d7586c22c46f4379c8b043e17");
  }

  @Test
  void aDeliveryIsAcknowledgedOnlyOnceItIsDurable() throws Exception {
    events.confirmation = new CompletableFuture<>();
    var answer = HTTP.sendAsync(signed(QUEUED).build(), BodyHandlers.ofString());
    await().until(() -> !events.updates().isEmpty());
    assertThat(send(to("/any").GET()).statusCode()).isEqualTo(200);
    assertThat(answer).isNotDone();

    events.confirmation.complete(null);
    assertThat(answer.get().statusCode()).isEqualTo(202);
    assertThat(events.updates())
        .extracting(JobUpdate::jobId, JobUpdate::source, JobUpdate::delivery, JobUpdate::digest)
        .containsExactly(tuple(7L, Source.WEBHOOK, "guid-1", Sha256.of(QUEUED.getBytes(UTF_8))));
  }

  @Test
  void aDeliveryUnderWayIsAnsweredAtShutdown() throws Exception {
    events.confirmation = new CompletableFuture<>();
    var answer = HTTP.sendAsync(signed(QUEUED).build(), BodyHandlers.ofString());
    await().until(() -> !events.updates().isEmpty());
    int port = server.port();
    var closed = CompletableFuture.runAsync(server::close);
    await()
        .untilAsserted(
            () ->
                assertThatThrownBy(() -> new Socket(InetAddress.getLoopbackAddress(), port).close())
                    .isInstanceOf(IOException.class));

    events.confirmation.complete(null);
    assertThat(answer.get().statusCode()).isEqualTo(202);
    closed.get();
    server = start(true, fleet("cloud", List.of()));
  }

  @Test
  void aFormIsSignedAsItIsSent() {
    assertThat(send(signed("payload=" + URLEncoder.encode(QUEUED, UTF_8))).statusCode())
        .isEqualTo(202);
    assertThat(events.updates().get(0).facts().name()).isEqualTo("tëst + 100%");
  }

  @Test
  void anyOfTheSecretsMaySignAndOneMayBeRotated() {
    assertThat(send(post("/webhook/cloud", QUEUED, Signature.SHA_1, "old")).statusCode())
        .isEqualTo(202);
    secret.set("");
    assertAnswer(signed(QUEUED), 401, "matches none");
    secret.set("newer");
    assertThat(send(post("/webhook/cloud", QUEUED, Signature.SHA_256, "newer")).statusCode())
        .isEqualTo(202);
  }

  @Test
  void everyAnswerGivesItsReason() {
    assertAnswer(signed("{}").setHeader("X-GitHub-Event", "ping"), 200, "pong");
    assertAnswer(signed("{}").setHeader("X-GitHub-Event", "push"), 200, "this is push");
    assertAnswer(signed("{\"action\":\"paused\"}"), 200, "Ignored");
    assertAnswer(signed("{\"action\":"), 400, "not valid JSON");
    assertAnswer(signed("payload=%zz"), 400, "percent-encoded");
    assertAnswer(signed("hello"), 400, "neither JSON nor a form");
    assertAnswer(to("/webhook/cloud").POST(BodyPublishers.ofString(QUEUED)), 401, "no signature");
    assertAnswer(
        post("/webhook/cloud", QUEUED, Signature.SHA_1, "new")
            .header("X-Hub-Signature-256", "sha256=00"),
        401,
        "matches none");
    assertAnswer(post("/webhook/ghes", QUEUED, Signature.SHA_256, "new"), 401, "matches none");
    assertAnswer(
        post("/webhook/pulled", QUEUED, Signature.SHA_256, "new"), 401, "takes no webhooks");
    assertAnswer(
        post("/webhook/nope", QUEUED, Signature.SHA_256, "new"), 404, "no fleet at /webhook/nope");
    assertAnswer(to("/").PUT(BodyPublishers.ofString(QUEUED)), 405, "POST");
    assertThat(events.updates()).isEmpty();
    assertThat(events.appended)
        .filteredOn(each -> ((Rejections) each.input()).status() == 404)
        .extracting(MemoryEvents.Appended::fleet)
        .containsExactly("cloud");
  }

  @Test
  void aLoneFleetTakesAnyPathAndUnsignedOnesIfAllowed() {
    server.close();
    server = start(true, fleet("cloud", List.of()));
    assertAnswer(to("/arc/hook?x=1").POST(BodyPublishers.ofString(QUEUED)), 202, "job 7 is queued");
  }

  @Test
  void aBusyPortIsReported() {
    assertThatThrownBy(
            () ->
                new WebhookServer(
                    new Ingest.Options("127.0.0.1", server.port(), true),
                    List.of(),
                    events,
                    new SimpleMeterRegistry(),
                    clock))
        .isInstanceOf(UncheckedIOException.class)
        .hasMessageContaining("--webhook-addr");
  }

  @Test
  void theLimitOf25MegabytesHoldsWhetherOrNotALengthIsAnnounced() {
    String largest = QUEUED + " ".repeat(Uploads.MAX_BODY_BYTES - QUEUED.getBytes(UTF_8).length);
    assertAnswer(signed(largest).expectContinue(true), 202, "Stored");
    assertAnswer(signed(largest + " "), 413, "25 MB");
    assertAnswer(
        signed("")
            .POST(
                BodyPublishers.ofInputStream(
                    () -> new ByteArrayInputStream(new byte[Uploads.MAX_BODY_BYTES + 1]))),
        413,
        "25 MB");
    assertAnswer(
        signed(QUEUED)
            .POST(
                BodyPublishers.ofInputStream(
                    () -> new ByteArrayInputStream(QUEUED.getBytes(UTF_8)))),
        202,
        "Stored");
    assertThat(buffered()).isZero();
  }

  @Test
  void manyHugeBodiesShareBoundedMemoryWhileGoodDeliveriesGoOn() throws IOException {
    byte[] most = new byte[Uploads.MAX_BODY_BYTES - 1];
    for (int n = 0; n < 8; n++) {
      begin(Uploads.MAX_BODY_BYTES).getOutputStream().write(most);
      assertThat(buffered()).isBetween(1.0, (double) Uploads.MAX_TOTAL_BYTES);
      assertAnswer(signed(QUEUED), 202, "Stored");
    }
    assertThat(meters.get("runnel_webhook_deliveries").tag("status", "503").counter().count())
        .isGreaterThanOrEqualTo(5);
    for (Socket socket : sockets) {
      socket.close();
    }
    await()
        .until(
            () ->
                buffered() == 0
                    && meters.get("runnel_webhook_unfinished_requests").gauge().value() == 0);
  }

  @Test
  void largeBodiesThatWaitToBeCheckedLeaveRoomForSmallOnes() {
    Uploads uploads = new Uploads(clock);
    List<Integer> refused = new ArrayList<>();
    for (int length : List.of(25 << 20, 25 << 20, 14 << 20, 6 << 20, 10_000)) {
      Uploads.Upload upload = uploads.begin(length, outcome -> refused.add(length), () -> {});
      upload.append(Buffer.buffer(new byte[length]));
      upload.finish();
    }
    assertThat(refused).containsExactly(14 << 20);
  }

  @Test
  void aSlowSenderIsToldAndCutOff() throws IOException {
    Socket slow = begin(1_000);
    slow.getOutputStream().write('{');
    await().until(() -> buffered() > 0);
    clock.advance(Uploads.MAX_TIME.plusSeconds(1));

    assertThat(new String(slow.getInputStream().readAllBytes(), UTF_8))
        .startsWith("HTTP/1.1 408")
        .contains("within 30s");
    assertThat(buffered()).isZero();
  }

  @Test
  void heldConnectionsDoNotLockGitHubOut() throws IOException {
    for (int n = 0; n < WebhookServer.MAX_CONNECTIONS + 1; n++) {
      connect();
    }
    assertAnswer(signed(QUEUED), 202, "Stored");
    assertThat(sockets.get(0).getInputStream().read()).isEqualTo(-1);
  }

  @Test
  void goodDeliveriesGoOnDuringAnUnsignedFlood() {
    var unsigned =
        to("/webhook/cloud").POST(HttpRequest.BodyPublishers.ofString("{}".repeat(5_000)));
    var refusals = new AtomicInteger();
    var over = new AtomicBoolean();
    Runnable flood =
        () -> {
          while (!over.get()) {
            assertAnswer(unsigned.copy(), 401, "no signature");
            refusals.incrementAndGet();
          }
        };
    List<CompletableFuture<Void>> senders =
        IntStream.range(0, 16)
            .mapToObj(n -> CompletableFuture.runAsync(flood, task -> new Thread(task).start()))
            .toList();
    try {
      do {
        assertAnswer(signed(QUEUED), 202, "Stored");
      } while (refusals.get() < 2_000 && senders.stream().noneMatch(CompletableFuture::isDone));
    } finally {
      over.set(true);
    }
    senders.forEach(CompletableFuture::join);
  }

  @Test
  void aFloodOfRefusalsIsSummedUp() {
    IntStream.range(0, 50)
        .forEach(n -> send(post("/webhook/cloud", QUEUED, Signature.SHA_256, "wrong")));
    await()
        .until(
            () ->
                meters.get("runnel_webhook_deliveries").tag("status", "401").counter().count()
                    == 50);
    assertThat(events.all(Rejections.class)).extracting(Rejections::count).containsExactly(1L);

    clock.advance(ofSeconds(10));
    await()
        .untilAsserted(
            () ->
                assertThat(events.all(Rejections.class))
                    .extracting(Rejections::status, Rejections::count)
                    .containsExactly(tuple(401, 1L), tuple(401, 49L)));
  }

  @Test
  void refusalsWithOneStatusAreCountedByCause() {
    IntStream.range(0, 5)
        .forEach(n -> send(post("/webhook/cloud", QUEUED, Signature.SHA_256, "wrong")));
    send(to("/webhook/cloud").POST(BodyPublishers.ofString(QUEUED)));

    assertThat(refusalsByMessage(6))
        .hasSize(2)
        .hasEntrySatisfying(
            new Condition<>(
                each -> each.getKey().contains("matches none") && each.getValue() == 5, "wrong"))
        .hasEntrySatisfying(
            new Condition<>(
                each -> each.getKey().contains("no signature") && each.getValue() == 1, "missing"));
  }

  @Test
  void whatASenderWroteMakesNoCauseOfItsOwn() {
    for (String text : List.of("mine", "yours", "theirs")) {
      assertAnswer(post("/webhook/" + text, QUEUED, Signature.SHA_256, "new"), 404, text);
      assertAnswer(signed("{\"action\":" + text + "}"), 400, text);
    }
    events.down = true;
    assertAnswer(signed(QUEUED), 503, "job 7");
    events.down = false;

    assertThat(refusalsByMessage(7).keySet())
        .hasSize(3)
        .noneMatch(message -> message.matches(".*(mine|yours|theirs|job 7).*"));
  }

  private Map<String, Long> refusalsByMessage(long total) {
    await()
        .until(
            () -> {
              clock.advance(ofSeconds(10));
              return events.all(Rejections.class).stream().mapToLong(Rejections::count).sum()
                  == total;
            });
    return events.all(Rejections.class).stream()
        .collect(Collectors.toMap(Rejections::message, Rejections::count, Long::sum));
  }

  @Test
  void refusalsDuringAnOutageAreToldOnceKafkaIsBack() {
    events.down = true;
    IntStream.range(0, 3).forEach(n -> assertAnswer(signed(QUEUED), 503, "Kafka did not confirm"));
    send(to("/").GET());
    events.down = false;
    clock.advance(ofSeconds(10));
    await()
        .untilAsserted(
            () ->
                assertThat(events.all(Rejections.class))
                    .extracting(Rejections::status, Rejections::count)
                    .containsExactly(tuple(503, 3L)));
  }

  @Test
  @EnabledIfEnvironmentVariable(named = "RUNNEL_CORPUS", matches = ".+")
  void takesGitHubsOwnExamplesAsJsonAndAsForms() throws IOException {
    try (var files =
        Files.newDirectoryStream(
            Path.of(System.getenv("RUNNEL_CORPUS"), "github-payloads"), "*.json")) {
      for (Path file : files) {
        String event = file.getFileName().toString().split("\\.", 2)[0];
        for (String body :
            List.of(
                Files.readString(file),
                "payload=" + URLEncoder.encode(Files.readString(file), UTF_8))) {
          assertThat(send(signed(body).setHeader("X-GitHub-Event", event)).statusCode())
              .as("%s", file)
              .isEqualTo(event.equals("ping") ? 200 : 202);
        }
      }
    }
    assertThat(events.updates())
        .extracting(JobUpdate::status)
        .contains(Status.QUEUED, Status.WAITING, Status.IN_PROGRESS, Status.COMPLETED);
  }

  private Socket connect() throws IOException {
    Socket socket = new Socket(InetAddress.getLoopbackAddress(), server.port());
    socket.setSoTimeout(20_000);
    sockets.add(socket);
    return socket;
  }

  private Socket begin(int length) throws IOException {
    Socket socket = connect();
    socket
        .getOutputStream()
        .write(
            ("POST /webhook/cloud HTTP/1.1\r\nHost: runnel\r\nX-Hub-Signature-256: sha256=00\r\nContent-Length: "
                    + length
                    + "\r\n\r\n")
                .getBytes(UTF_8));
    return socket;
  }

  private double buffered() {
    return meters.get("runnel_webhook_buffered_bytes").gauge().value();
  }

  private static void assertAnswer(HttpRequest.Builder request, int status, String reason) {
    HttpResponse<String> answer = send(request);
    assertThat(answer.statusCode() + " " + answer.body()).startsWith(status + " ").contains(reason);
  }

  private static HttpResponse<String> send(HttpRequest.Builder request) {
    return HTTP.sendAsync(request.build(), BodyHandlers.ofString()).join();
  }

  private HttpRequest.Builder signed(String body) {
    return post("/webhook/cloud", body, Signature.SHA_256, "new");
  }

  private HttpRequest.Builder post(String path, String body, Signature signature, String key) {
    return to(path)
        .header(signature.header(), signature.sign(key, body.getBytes(UTF_8)))
        .POST(BodyPublishers.ofString(body));
  }

  private HttpRequest.Builder to(String path) {
    return HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + server.port() + path))
        .timeout(ofSeconds(20))
        .header("X-GitHub-Event", "workflow_job")
        .header("X-GitHub-Delivery", "guid-1");
  }

  private static FleetSources fleet(String name, List<Supplier<String>> secrets) {
    return new FleetSources(name, secrets, null, null, null);
  }

  private WebhookServer start(boolean allowUnsigned, FleetSources... fleets) {
    meters.clear();
    return new WebhookServer(
        new Ingest.Options("127.0.0.1", 0, allowUnsigned), List.of(fleets), events, meters, clock);
  }
}
