package io.runnel.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.runnel.actuator.ServedFleet.Namespace;
import io.runnel.cli.api.Json;
import io.runnel.cli.config.AdminConfig;
import io.runnel.cli.config.CheckRunsConfig;
import io.runnel.cli.config.Config;
import io.runnel.cli.config.FleetConfig;
import io.runnel.cli.config.Secret;
import io.runnel.cli.demo.SharedStage;
import io.runnel.cli.run.Plan;
import io.runnel.cli.run.Server;
import io.runnel.github.Credentials;
import io.runnel.sandbox.Loopback;
import io.runnel.sandbox.github.JobSpec;
import io.runnel.sandbox.github.Signatures;
import io.runnel.schemas.Timing;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** All roles on the demo's stage, with a token, and a second fleet in which nothing happens. */
final class LiveRunnel implements AutoCloseable {
  static final String TOKEN = "letmein";

  /** Of a reader who sees acme/app alone. */
  private static final String READER = "onlylook";

  static final Duration PATIENCE = ofSeconds(60);
  private static final HttpClient HTTP =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  final SharedStage stage = new SharedStage();
  private final @Nullable CheckRunsConfig checkRuns;
  private Server server;

  LiveRunnel() {
    this(null);
  }

  /** Check runs make it an App. */
  LiveRunnel(@Nullable CheckRunsConfig checkRuns) {
    this.checkRuns = checkRuns;
    start();
  }

  /** On the log of its last life, if it had one. */
  void start() {
    server = new Server(plan(), new CompletableFuture<>());
    server.start();
    stage.deliverTo(URI.create(server.webhookUrl() + "/webhook/demo"));
    await().atMost(PATIENCE).until(() -> json("/api/v1/pools").path("pools").size() >= 7);
    await()
        .atMost(PATIENCE)
        .until(
            () ->
                json("/api/v1/status")
                    .at("/fleets/0/scaleSets/0/session/condition")
                    .asString("")
                    .equals("open"));
  }

  String url() {
    return server.adminUrl();
  }

  long queue(String repository, String name, String label) {
    return stage.github.jobs().queue(JobSpec.of(repository, "self-hosted", label).named(name));
  }

  long queueInSet(String repository, String name) {
    return stage.github.jobs().queue(JobSpec.of(repository, "builders").named(name));
  }

  void awaitState(long job, String state) {
    await()
        .atMost(PATIENCE)
        .untilAsserted(
            () ->
                assertThat(json("/api/v1/fleets/demo/jobs/" + job).path("state").asString(""))
                    .isEqualTo(state));
  }

  void deliver(String body) throws IOException, InterruptedException {
    String signature =
        Signatures.sha256(
            plan().fleets().get(0).webhookSecrets().get(0).get(), body.getBytes(UTF_8));
    HttpRequest.Builder request =
        request(server.webhookUrl() + "/webhook/demo", body)
            .header("X-GitHub-Event", "workflow_job")
            .header("X-Hub-Signature-256", signature);
    assertThat(send(request).statusCode()).isEqualTo(202);
  }

  void deliverUnsigned() throws IOException, InterruptedException {
    HttpRequest.Builder request =
        request(server.webhookUrl() + "/webhook/demo", "{}")
            .header("X-GitHub-Event", "workflow_job");
    assertThat(send(request).statusCode()).isEqualTo(401);
  }

  JsonNode json(String path) throws IOException, InterruptedException {
    return Json.MAPPER.readTree(get(path).body());
  }

  HttpResponse<String> get(String path) throws IOException, InterruptedException {
    return send(HttpRequest.newBuilder(URI.create(url() + path)));
  }

  HttpResponse<String> post(String path, String body) throws IOException, InterruptedException {
    return send(request(url() + path, body));
  }

  HttpResponse<String> asReader(String method, String path, String body)
      throws IOException, InterruptedException {
    return send(
        request(url() + path, body)
            .method(method, HttpRequest.BodyPublishers.ofString(body))
            .header("Authorization", "Bearer " + READER));
  }

  /** The stage stays. */
  void stop() {
    server.close();
  }

  @Override
  public void close() {
    stop();
    stage.close();
  }

  private Plan plan() {
    Plan demo = stage.plan(Timing.DEFAULTS);
    FleetConfig busy = demo.fleets().get(0);
    List<FleetConfig> fleets =
        List.of(
            new FleetConfig(
                busy.name(),
                busy.api(),
                busy.webhookSecrets(),
                checkRuns == null
                    ? busy.credentials()
                    : new Credentials.App(
                        String.valueOf(stage.github.credentials().appId()),
                        stage.github.credentials()::appPrivateKey,
                        null),
                List.of(new Namespace("ci", List.of())),
                busy.pull(),
                null,
                checkRuns,
                null),
            new FleetConfig(
                "quiet",
                busy.api(),
                busy.webhookSecrets(),
                null,
                List.of(new Namespace("quiet", List.of())),
                null,
                null));
    var free = Loopback.address(0);
    return new Plan(
        demo.roles(),
        new Config(
            demo.config().kafka(),
            Secret.of(TOKEN),
            fleets,
            Timing.DEFAULTS,
            List.of(),
            demo.config().hub(),
            demo.config().history(),
            List.of(),
            new AdminConfig(
                List.of(new AdminConfig.Reader("app", Secret.of(READER), List.of("acme/app"))),
                null)),
        fleets,
        demo.storage(),
        new Plan.Ports(free, false, free, free),
        demo.actuator());
  }

  private static HttpRequest.Builder request(String url, String body) {
    return HttpRequest.newBuilder(URI.create(url))
        .header("Content-Type", "application/json")
        .POST(HttpRequest.BodyPublishers.ofString(body));
  }

  private static HttpResponse<String> send(HttpRequest.Builder request)
      throws IOException, InterruptedException {
    return HTTP.send(request.timeout(PATIENCE).build(), HttpResponse.BodyHandlers.ofString());
  }
}
