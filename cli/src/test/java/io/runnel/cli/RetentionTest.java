package io.runnel.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.runnel.audit.history.LogHistory;
import io.runnel.cli.api.Json;
import io.runnel.cli.broker.EmbeddedBroker;
import io.runnel.sandbox.Loopback;
import io.runnel.schemas.log.Log;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A dry run on a broker that is not its own, which keeps a second and archives every two. */
class RetentionTest {
  private static final HttpClient HTTP =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private static final String COMMIT = "3484a3fb816e0859fd6e1cea078d76385ff50625";

  @TempDir Path directory;
  private final Shell shell = new Shell();
  private final String admin = "127.0.0.1:" + Loopback.freePort();
  private final String webhook = "127.0.0.1:" + Loopback.freePort();
  private EmbeddedBroker broker;
  private Shell.Background server;
  private Path archive;
  private Path config;

  @BeforeEach
  void start() throws Exception {
    broker = EmbeddedBroker.start(directory.resolve("broker"));
    archive = Files.writeString(directory.resolve("archive"), "A file is in the folder's way.");
    config =
        Files.writeString(
            directory.resolve("runnel.yaml"),
            """
            history: {keep: 1s, archive: {directory: archive, every: 2s}, ignoreLabels: [ubuntu-*]}
            costCenters: [{name: payments, repositories: [acme/pay]}]
            """);
    Path pools =
        Files.writeString(
            directory.resolve("pools.yaml"),
            """
            apiVersion: runnel.io/v1alpha1
            kind: RunnerPool
            metadata: {name: linux, namespace: ci}
            spec:
              organization: acme
              labels: [ubuntu-ours]
              maxRunners: 2
              targetRef: {apiVersion: actions.summerwind.dev/v1alpha1, kind: RunnerDeployment, name: linux}
            """);
    shell.environment.put("RUNNEL_SERVER", admin);
    server =
        shell.start(
            "run --dry-run --allow-unsigned --cluster local --topic-prefix kept --config %s --pools %s --data-dir %s --webhook-addr %s --admin-addr %s --kafka %s"
                .formatted(
                    config,
                    pools,
                    directory.resolve("data"),
                    webhook,
                    admin,
                    broker.bootstrapServers()));
    eventually(() -> assertThat(shell.run("status").toString()).contains("local/ci/linux"));
    // By then its writers use the format that has a commit and a reason.
    eventually(() -> assertThat(get("/metrics").body()).contains("checkpoint_ended"));
  }

  @AfterEach
  void stop() {
    server.end();
    broker.close();
  }

  @Test
  void nothingLeavesKafkaWhileTheArchiveIsStalledAndThenTheArchiveHasTheStory() throws Exception {
    Instant early = Instant.now();
    deliver(1, "queued", "self-hosted", null);
    deliver(1, "in_progress", "self-hosted", "linux-bcdfg-hjklm");
    deliver(2, "queued", "ubuntu-latest", null);
    deliver(2, "completed", "ubuntu-latest", "GitHub Actions 7");
    deliver(3, "in_progress", "ubuntu-ours", "linux-bcdfg-npqrs");
    eventually(() -> assertThat(shell.run("explain 3").out()).contains("has been running"));
    assertThat(shell.run("explain 2").err()).contains("Job 2 is unknown");
    assertThat(shell.run("drain --pool local/ci/linux --reason kernel-upgrade").exitCode())
        .isZero();

    eventually(
        () ->
            assertThat(shell.run("doctor").out())
                .contains(
                    "It has stalled",
                    "it is not a folder",
                    "At its pace so far",
                    "has the label ubuntu-ours"));
    assertThat(get("/metrics").body()).contains("runnel_history_stalled 1");
    assertThat(firstEvent()).isZero();

    Files.delete(archive);
    eventually(
        () ->
            assertThat(shell.run("explain 1").out())
                .contains("has been running", "give it as --from"));
    assertThat(firstEvent()).isPositive();
    eventually(() -> assertThat(shell.run("doctor").out()).contains("The last verified part is"));
    eventually(
        () ->
            assertThat(get("/api/v1/fleets/default/moment?at=" + early).body())
                .contains("no longer holds that time"));
    eventually(
        () -> assertThat(get("/api/v1/fleets/default/moment").body()).contains("\"running\":2"));

    Path parts = archive.resolve("dry-run");
    assertThat(shell.run("replay --verify --from " + parts).out())
        .contains("Offsets 0 to", "Verified.");
    assertThat(shell.run("explain 1 --from " + parts).out())
        .contains("A runner is reserved", COMMIT);
    Shell.Result bill =
        shell.run(
            "report --by cost-center --monthly --config %s --from %s".formatted(config, parts));
    assertThat(bill.out()).containsPattern("\\d{4}-\\d\\d +payments +2 ");
    assertThat(bill.err()).contains("no price", "local/ci/linux");
    Path lines = directory.resolve("log.jsonl");
    assertThat(shell.run("export --out %s --from %s".formatted(lines, parts)).exitCode()).isZero();
    assertThat(lines).content().contains("Reason: kernel-upgrade");
    assertThat(shell.run("topics --config " + config).out())
        .containsPattern("scaler +Topic +runnel.events +Delete");
  }

  private long firstEvent() {
    Log log = Log.open(broker.settings("kept"));
    return LogHistory.of(log).start().get(log.partitionOf("default")).event();
  }

  private void deliver(int id, String action, String label, String runner) throws Exception {
    String body =
        """
        {"action": "%2$s", "repository": {"full_name": "acme/pay", "private": true},
         "workflow_job": {"id": %1$d, "run_id": 9, "name": "build", "status": "%2$s", "head_sha": "%5$s",
           "labels": ["%3$s"], "runner_name": %4$s}}
        """
            .formatted(id, action, label, Json.MAPPER.writeValueAsString(runner), COMMIT);
    HttpRequest request =
        HttpRequest.newBuilder(URI.create("http://" + webhook + "/webhook/default"))
            .header("Content-Type", "application/json")
            .header("X-GitHub-Event", "workflow_job")
            .POST(HttpRequest.BodyPublishers.ofString(body))
            .build();
    assertThat(HTTP.send(request, HttpResponse.BodyHandlers.discarding()).statusCode())
        .isEqualTo(202);
  }

  private HttpResponse<String> get(String path) throws Exception {
    return HTTP.send(
        HttpRequest.newBuilder(URI.create("http://" + admin + path)).build(),
        HttpResponse.BodyHandlers.ofString());
  }

  private void eventually(ThrowingRunnable check) {
    await()
        .atMost(Duration.ofSeconds(60))
        .pollDelay(Duration.ZERO)
        .failFast(() -> assertThat(server.ended().getNow(null)).isNull())
        .ignoreExceptions()
        .untilAsserted(check);
  }
}
