package io.runnel.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.runnel.cli.api.Json;
import io.runnel.sandbox.Loopback;
import io.runnel.sandbox.github.Signatures;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

/** One dry run on the embedded broker, used as people use it. Each test has a pool of its own. */
class RunCommandTest {
  private static final String SECRET = "hush";
  private static final Duration PATIENCE = ofSeconds(60);
  private static final HttpClient HTTP =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private static final Shell SHELL = new Shell();
  private static final String ADMIN = "127.0.0.1:" + Loopback.freePort();
  private static final String WEBHOOK = "127.0.0.1:" + Loopback.freePort();

  @TempDir static Path directory;
  private static String command;
  private static Shell.Background server;

  @BeforeAll
  static void start() throws IOException {
    String pools =
        Stream.of("story", "drain", "list", "restart")
            .map(
                """
                apiVersion: runnel.io/v1alpha1
                kind: RunnerPool
                metadata: {name: %1$s, namespace: ci}
                spec:
                  organization: acme
                  labels: [%1$s]
                  maxRunners: 2
                  scaleDownDelay: 0s
                  targetRef: {apiVersion: actions.summerwind.dev/v1alpha1, kind: RunnerDeployment, name: %1$s}
                """
                    ::formatted)
            .collect(Collectors.joining("---\n"));
    SHELL.environment.putAll(Map.of("GITHUB_WEBHOOK_SECRET_TOKEN", SECRET, "RUNNEL_SERVER", ADMIN));
    // One dash, --metrics-addr and --queue-limit: as a manifest written for ARC has them.
    command =
        "run --dry-run --pools %s --data-dir %s -webhook-addr=%s --metrics-addr %s -queue-limit 100 --embedded-kafka-addr 127.0.0.1:0"
            .formatted(
                Files.writeString(directory.resolve("pools.yaml"), pools),
                directory.resolve("data"),
                WEBHOOK,
                ADMIN);
    startServer();
  }

  @AfterAll
  static void stop() {
    assertThat(server.end().exitCode()).isZero();
  }

  @Test
  void aJobIsFollowedFromItsWebhookToItsEnd() throws Exception {
    deliver(1, "queued", "story", null);
    assertThat(job(1).get("state").asString()).isEqualTo("reserved");
    JsonNode pool = pool("story");
    assertThat(pool.propertyNames())
        .startsWith(
            "fleet",
            "id",
            "cluster",
            "namespace",
            "name",
            "desired",
            "observed",
            "reserved",
            "running",
            "available");
    assertThat(pool.get("desired").asInt()).isEqualTo(1);
    assertThat(pool.get("available").asBoolean()).isTrue();
    assertThat(get("/metrics").body()).containsPattern("runnel_.*story");

    deliver(1, "in_progress", "story", "story-bcdfg-hjklm");
    deliver(1, "completed", "story", "story-bcdfg-hjklm");
    deliver(1, "queued", "story", null);
    awaitState(1, "completed");

    JsonNode ended = job(1);
    assertThat(
            Stream.of("id", "name", "state", "pool", "runner", "reason")
                .map(field -> ended.get(field).asString()))
        .containsExactly(
            "1", "build \033[31m", "completed", "local/ci/story", "story-bcdfg-hjklm", "completed");
    JsonNode explained = SHELL.run("explain --json 1").json();
    assertThat(explained.properties()).containsAll(ended.properties());
    assertThat(explained.get("history").valueStream().map(step -> step.get("reason").asString()))
        .startsWith("reserved", "started", "completed");
    assertThat(SHELL.run("explain https://github.com/acme/app/actions/runs/9/job/1").out())
        .contains(
            "\"build \\u001b[31m\" has completed: success",
            "GitHub said \"queued\" by webhook (queued-1)",
            "Waited")
        .doesNotContain("\033");
  }

  @Test
  void aWaitRunsFromGitHubsCreationToGitHubsStart() throws Exception {
    Instant created = Instant.now().minusSeconds(3_900).truncatedTo(ChronoUnit.SECONDS);
    String times =
        "\"created_at\": \"%s\", \"started_at\": \"%s\","
            .formatted(created, created.plusSeconds(3_600));
    deliver(4, "queued", "story", null, times);
    deliver(4, "in_progress", "story", "story-cdfgh-jklmn", times);
    deliver(4, "completed", "story", "story-cdfgh-jklmn", times);
    awaitState(4, "completed");

    assertThat(SHELL.run("explain 4").out()).containsPattern("Waited +1h\\R");
    assertThat(listed("--state completed --pool story").get(0)).isEqualTo(4);
    assertThat(job(4).get("queuedAt").asString()).isEqualTo(created.toString());
  }

  @Test
  void aJobThatFitsNoPoolIsVisibleWithItsCause() throws Exception {
    deliver(2, "queued", "gpu", null);

    assertThat(job(2).get("pool").isNull()).isTrue();
    assertThat(SHELL.run("explain 2").out())
        .contains("fits no pool")
        .containsPattern("local/ci/story .*gpu");
    assertThat(SHELL.run("status").out())
        .containsPattern("1 +self-hosted,gpu +acme/app +2 .* no_matching_pool");
    assertThat(SHELL.run("doctor").out())
        .contains("No pool has the label gpu.", "runnel explain 2");
  }

  @Test
  void aRejectedDeliveryIsVisibleWithItsCause() throws Exception {
    assertThat(post("{}", "guid", "another secret")).isEqualTo(401);

    await()
        .atMost(PATIENCE)
        .untilAsserted(
            () ->
                assertThat(SHELL.run("status").out()).containsPattern("401 +1 .* ago +.*ignature"));
    assertThat(SHELL.run("doctor").out()).contains("1 refused with status 401", "webhookSecrets");
  }

  @Test
  void doctorFindsNoFaultAndWarnsThatNothingIsWritten() throws Exception {
    deliver(3, "completed", "story", null);

    await()
        .atMost(PATIENCE)
        .untilAsserted(
            () -> assertThat(SHELL.run("doctor").out()).contains("The last one arrived"));
    Shell.Result doctor = SHELL.run("doctor");
    assertThat(doctor.exitCode()).as(doctor.out()).isZero();
    assertThat(doctor.out())
        .contains(
            "ok       kafka: ", "WARNING  dry run: ", "WARNING  fleet default: credentials: ");
  }

  @Test
  void anUnknownJobIsNotFound() throws Exception {
    assertThat(get("/api/v1/fleets/default/jobs/404").statusCode()).isEqualTo(404);
    Shell.Result result = SHELL.run("explain 404");
    assertThat(result.exitCode()).isEqualTo(1);
    assertThat(result.err()).contains("Job 404 is unknown in fleet default");
  }

  @Test
  void jobsAreListedByStateAgePoolAndRepository() throws Exception {
    for (int id = 10; id <= 13; id++) {
      deliver(id, "queued", "list", null);
    }
    deliver(10, "in_progress", "list", "list-bcdfg-hjklm");
    deliver(10, "completed", "list", "list-bcdfg-hjklm");
    awaitState(10, "completed");

    assertThat(listed("--pool list")).containsExactly(11L, 12L);
    assertThat(listed("--pool local/ci/list --state all --repository ACME/app"))
        .containsExactly(10L, 11L, 12L);
    assertThat(listed("--pool list --limit 1")).containsExactly(11L);
    assertThat(listed("--state backlog --newer-than 1h")).contains(13L).doesNotContain(11L);
    assertThat(listed("--older-than 1h")).isEmpty();
    assertThat(listed("--repository acme/other")).isEmpty();
  }

  @Test
  void aDrainWaitsForTheRunningJobAndTakesNoOther() throws Exception {
    deliver(20, "in_progress", "drain", "drain-bcdfg-hjklm");
    deliver(21, "queued", "drain", null);

    Shell.Result impatient = SHELL.run("drain --pool local/ci/drain --wait --timeout 1s");
    assertThat(impatient.exitCode()).isEqualTo(1);
    assertThat(impatient.err()).contains("local/ci/drain: 1 job running");
    assertThat(job(21).get("state").asString()).isEqualTo("backlog");

    Shell.Background patient = SHELL.start("drain --pool local/ci/drain --wait");
    deliver(20, "completed", "drain", "drain-bcdfg-hjklm");
    assertThat(patient.ended().get(60, TimeUnit.SECONDS).out())
        .contains("Pool local/ci/drain is drained.");

    assertThat(SHELL.run("undrain --pool local/ci/drain --wait").exitCode()).isZero();
    awaitState(21, "reserved");
    assertThat(SHELL.run("drain --cluster east").err())
        .contains("There is no cluster \"east\". Known: local.");
  }

  @Test
  void theDataDirectoryServesOneProcessAndOutlastsIt() throws Exception {
    Shell.Result second = SHELL.run(command);
    assertThat(second.exitCode()).isEqualTo(1);
    assertThat(second.err()).contains("Another Runnel is using");

    deliver(30, "queued", "restart", null);
    assertThat(server.end().exitCode()).isZero();
    startServer();

    assertThat(job(30).get("pool").asString()).isEqualTo("local/ci/restart");
  }

  @Test
  void theWebhookPortIsNotTakenForTheAdminPort() {
    assertThat(SHELL.run("status --server " + WEBHOOK).err())
        .contains("Give the admin port as --server");
  }

  private static void startServer() {
    server = SHELL.start(command);
    await()
        .atMost(PATIENCE)
        .failFast(() -> assertThat(server.ended().getNow(null)).isNull())
        .ignoreExceptionsInstanceOf(IOException.class)
        .until(() -> get("/readyz").statusCode() == 200);
  }

  private static void deliver(int id, String action, String label, String runner) throws Exception {
    deliver(id, action, label, runner, "");
  }

  private static void deliver(int id, String action, String label, String runner, String times)
      throws Exception {
    String body =
        """
        {"action": "%2$s", "repository": {"full_name": "acme/app", "private": true},
         "workflow_job": {"id": %1$d, "run_id": 9, "name": "build \\u001b[31m", "status": "%2$s",
           %6$s "labels": ["self-hosted", "%3$s"], "runner_name": %4$s, "conclusion": %5$s}}
        """
            .formatted(
                id,
                action,
                label,
                Json.MAPPER.writeValueAsString(runner),
                action.equals("completed") ? "\"success\"" : "null",
                times);
    assertThat(post(body, action + "-" + id, SECRET)).isEqualTo(202);
  }

  private static int post(String body, String delivery, String secret) throws Exception {
    HttpRequest request =
        HttpRequest.newBuilder(URI.create("http://" + WEBHOOK + "/any/path"))
            .header("Content-Type", "application/json")
            .header("X-GitHub-Event", "workflow_job")
            .header("X-GitHub-Delivery", delivery)
            .header("X-Hub-Signature-256", Signatures.sha256(secret, body.getBytes(UTF_8)))
            .POST(HttpRequest.BodyPublishers.ofString(body))
            .build();
    return HTTP.send(request, HttpResponse.BodyHandlers.discarding()).statusCode();
  }

  private static HttpResponse<String> get(String path) throws Exception {
    return HTTP.send(
        HttpRequest.newBuilder(URI.create("http://" + ADMIN + path)).build(),
        HttpResponse.BodyHandlers.ofString());
  }

  /** An acknowledged job is never 404, so this waits only for a busy scaler. */
  private static JsonNode job(int id) {
    HttpResponse<String> answer =
        await()
            .atMost(PATIENCE)
            .pollDelay(Duration.ZERO)
            .until(() -> get("/api/v1/fleets/default/jobs/" + id), got -> got.statusCode() != 503);
    assertThat(answer.statusCode()).as(answer.body()).isEqualTo(200);
    return Json.MAPPER.readTree(answer.body());
  }

  private static void awaitState(int id, String state) {
    await()
        .atMost(PATIENCE)
        .untilAsserted(() -> assertThat(job(id).get("state").asString()).isEqualTo(state));
  }

  private static JsonNode pool(String name) throws Exception {
    return Json.MAPPER
        .readTree(get("/api/v1/pools").body())
        .get("pools")
        .valueStream()
        .filter(pool -> pool.get("id").asString().equals("local/ci/" + name))
        .findFirst()
        .orElseThrow();
  }

  private static List<Long> listed(String filter) {
    return SHELL
        .run("jobs --json " + filter)
        .json()
        .get("jobs")
        .valueStream()
        .map(job -> job.get("id").asLong())
        .toList();
  }
}
