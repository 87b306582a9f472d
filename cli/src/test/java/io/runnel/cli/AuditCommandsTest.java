package io.runnel.cli;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.runnel.cli.api.Json;
import io.runnel.cli.broker.EmbeddedBroker;
import io.runnel.sandbox.Loopback;
import io.runnel.schemas.log.Log;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.Collections;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import tools.jackson.databind.JsonNode;

/** A dry run on the embedded broker leaves a log. These commands read it while the run goes on. */
class AuditCommandsTest {
  private static final Duration PATIENCE = ofSeconds(60);
  private static final HttpClient HTTP =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private static final Shell SHELL = new Shell();
  private static final String ADMIN = "127.0.0.1:" + Loopback.freePort();
  private static final String WEBHOOK = "127.0.0.1:" + Loopback.freePort();

  @TempDir static Path directory;
  private static EmbeddedBroker broker;
  private static Shell.Background server;
  private static String live;
  private static Path pools;
  private static Path firstPart;
  private static Instant whileItRan;

  @BeforeAll
  static void start() throws Exception {
    broker = EmbeddedBroker.start(directory.resolve("broker"));
    live = " --kafka " + broker.bootstrapServers() + " --topic-prefix live";
    pools =
        Files.writeString(
            directory.resolve("pools.yaml"),
            """
        apiVersion: runnel.io/v1alpha1
        kind: RunnerPool
        metadata: {name: linux, namespace: ci}
        spec:
          organization: acme
          maxRunners: 2
          scaleDownDelay: 0s
          costPerHour: 0.6
          targetRef: {apiVersion: actions.summerwind.dev/v1alpha1, kind: RunnerDeployment, name: linux}
        """);
    server =
        SHELL.start(
            "run --dry-run --allow-unsigned --cluster local --pools %s --data-dir %s --webhook-addr %s --admin-addr %s%s"
                .formatted(pools, directory.resolve("data"), WEBHOOK, ADMIN, live));
    await()
        .atMost(PATIENCE)
        .failFast(() -> assertThat(server.ended().getNow(null)).isNull())
        .ignoreExceptions()
        .until(
            () ->
                get("/readyz").statusCode() == 200
                    && get("/api/v1/pools").body().contains("linux"));

    deliver(1, "queued", null, "reserved");
    deliver(1, "in_progress", "linux-bcdfg-hjklm", "running");
    whileItRan = Instant.now();
    firstPart = export("first.avro", "");
    deliver(1, "completed", "linux-bcdfg-hjklm", "completed");
    deliver(2, "queued", null, "reserved");
    deliver(3, "queued", null, "reserved");
    deliver(4, "queued", null, "backlog");
    await().atMost(PATIENCE).until(() -> SHELL.run("explain 4" + live).exitCode() == 0);
  }

  @AfterAll
  static void stop() {
    try {
      assertThat(server.end().exitCode()).isZero();
    } finally {
      broker.close();
    }
  }

  @Test
  void replayGivesTheLivePoolsFromTheLogAndFromAnExport() throws Exception {
    JsonNode served = Json.MAPPER.readTree(get("/api/v1/pools").body());

    assertThat(served.at("/pools/0/reserved").asInt()).isEqualTo(2);
    assertThat(SHELL.run("replay --json" + live).json()).isEqualTo(served);
    assertThat(SHELL.run("replay --json --from " + export("all.avro", "")).json())
        .isEqualTo(served);
    assertThat(SHELL.run("replay" + live).out()).containsPattern("local/ci/linux +2 ");
  }

  @Test
  void replayStopsAtAnEarlierMoment() {
    JsonNode pool = SHELL.run("replay --json --at " + whileItRan + live).json().at("/pools/0");

    assertThat(pool.get("running").asInt()).isOne();
    assertThat(pool.get("reserved").asInt()).isZero();
  }

  @Test
  void aHeadThatWasKeptAnchorsTheLogAndItsParts() {
    String head =
        SHELL
            .run("replay --verify --json --from " + firstPart)
            .json()
            .at("/verification/fleets/0/head")
            .asString();
    Path secondPart = export("second.avro", " --after " + firstPart);

    assertThat(SHELL.run("replay --anchor " + head + live).out())
        .contains("decided again", "Verified.");
    assertThat(
            SHELL
                .run(
                    "replay --anchor %s --from %s --from %s".formatted(head, secondPart, firstPart))
                .exitCode())
        .isZero();
    assertThat(SHELL.run("replay --anchor %s --from %s".formatted(head, secondPart)).out())
        .contains("Opens at head " + head, "Verified.")
        .doesNotContain("hash chain only");
    assertFails(
        "replay --anchor " + "0".repeat(64) + live, 1, "No chain passes through the anchor");
  }

  @Test
  void explainTellsTheSameStoryFromTheServerTheLogAndAnExport() {
    JsonNode served = SHELL.run("explain 1 --json --server " + ADMIN).json();

    assertThat(served.get("history")).hasSize(3);
    assertThat(SHELL.run("explain 1 --json" + live).json()).isEqualTo(served);
    assertThat(SHELL.run("explain 1 --json --from " + export("story.avro", "")).json())
        .isEqualTo(served);
    assertThat(SHELL.run("explain https://github.com/acme/app/actions/runs/9/job/4" + live).out())
        .contains("is at its maximum of 2");
    assertFails("explain 99" + live, 1, "No decision names the job 99");
  }

  @Test
  void reportComesAsATableAsJsonAndAsCsv() {
    assertThat(SHELL.run("report" + live).out()).containsPattern("acme/app +1 ").contains("total");
    assertThat(SHELL.run("report --by pool --json" + live).json().at("/rows/0/name").asString())
        .isEqualTo("local/ci/linux");
    assertThat(SHELL.run("report --by workflow --csv --since 1h" + live).out())
        .startsWith("workflow,jobs,")
        .contains("acme/app: x;'=1+1,1,");
    assertThat(SHELL.run("report --until 2020-01-01" + live).out())
        .contains("No pool had a runner");
  }

  @Test
  void simulatePlaysTheJobsThatRan() {
    JsonNode results = SHELL.run("simulate --json --pools " + pools + live).json().get("results");

    assertThat(results)
        .hasSize(3)
        .allSatisfy(result -> assertThat(result.get("runners").asInt()).isPositive());
    assertThat(results.at("/0/jobs").asInt()).isOne();
  }

  @Test
  void anExportCanBeJsonLines() throws IOException {
    assertThat(Files.readAllLines(export("log.jsonl", "")))
        .map(Json.MAPPER::readTree)
        .filteredOn(line -> line.at("/event/type").asString("").equals("JobUpdate"))
        .hasSize(6);
  }

  @Test
  void wrongUseAndBadFilesAreRefusedWithTheWayOut() throws IOException {
    byte[] whole = Files.readAllBytes(firstPart);
    Path cut = Files.write(directory.resolve("cut.avro"), Arrays.copyOf(whole, whole.length - 1));

    assertFails("replay --verify --from " + cut, 1, "cut short");
    assertFails("report --from " + directory.resolve("none.avro"), 1, "there is no such file");
    assertFails("replay --from " + pools, 1, "does not start as an archive does");
    assertFails("replay --at yesterday --from " + firstPart, 2, "is not a time");
    assertFails("replay --anchor abc --from " + firstPart, 2, "64 hex digits");
    assertFails("replay --fleet other --from " + firstPart, 1, "no event of the fleet other");
    assertFails("replay --from " + firstPart + live, 2, "Leave out the one or the other");
    assertFails(
        "export --out %1$s --after %1$s%2$s".formatted(firstPart, live), 2, "would replace");
    assertFails("export --out " + directory.resolve("none/a.avro") + live, 1, "cannot be written");
    assertFails(
        "replay --topic-prefix other --kafka " + broker.bootstrapServers(),
        1,
        "other.events does not exist");
  }

  static Stream<Arguments> tamperings() {
    return Stream.of(
        tampering("untouched", copy -> {}, 0, "Verified."),
        tampering(
            "undecided",
            copy -> copy.decisions.subList(3, copy.decisions.size()).clear(),
            0,
            "has not decided yet"),
        tampering(
            "event-altered",
            copy ->
                copy.events.set(copy.firstJob(), LogCopy.flipped(copy.events.get(copy.firstJob()))),
            1,
            "The event at offset"),
        tampering(
            "event-removed", copy -> copy.events.remove(copy.firstJob()), 1, "The event at offset"),
        tampering(
            "events-swapped",
            copy -> Collections.swap(copy.events, copy.firstJob(), copy.firstJob() + 1),
            1,
            "The event at offset"),
        tampering(
            "decision-altered",
            copy -> copy.decisions.set(2, LogCopy.flipped(copy.decisions.get(2))),
            1,
            "The event at offset"),
        tampering(
            "decision-removed",
            copy -> copy.decisions.remove(2),
            1,
            "the log has nothing where the rules give"),
        tampering(
            "decisions-swapped", copy -> Collections.swap(copy.decisions, 2, 3), 1, "is a stray"),
        tampering(
            "last-decision-removed",
            copy -> {
              copy.decisions.remove(copy.decisions.size() - 1);
              copy.scalerIsAtTheEnd = true;
            },
            1,
            "the log has nothing where the rules give"),
        tampering(
            "garbage",
            copy -> copy.decisions.add(2, LogCopy.garbage()),
            1,
            "offset 2 of partition"));
  }

  @ParameterizedTest
  @MethodSource("tamperings")
  void verifyJudgesATamperedLogAndItsExportAlike(
      String prefix, Consumer<LogCopy> tamper, int exitCode, String verdict) throws Exception {
    LogCopy copy = new LogCopy(Log.open(broker.settings("live")), "default");
    tamper.accept(copy);
    copy.writeTo(broker.settings(prefix));
    String source = " --kafka " + broker.bootstrapServers() + " --topic-prefix " + prefix;
    Path archive = directory.resolve(prefix + ".avro");

    assertFails("replay --verify" + source, exitCode, verdict);
    assertThat(SHELL.run("export --out " + archive + source).exitCode()).isZero();
    assertThat(SHELL.run("replay --verify --from " + archive).exitCode()).isEqualTo(exitCode);
  }

  private static Arguments tampering(
      String name, Consumer<LogCopy> tamper, int exitCode, String verdict) {
    return Arguments.argumentSet(name, name, tamper, exitCode, verdict);
  }

  private static void assertFails(String line, int exitCode, String words) {
    Shell.Result result = SHELL.run(line);
    assertThat(result.out() + result.err()).as(line).contains(words);
    assertThat(result.exitCode()).as(line).isEqualTo(exitCode);
  }

  private static Path export(String name, String flags) {
    Path file = directory.resolve(name);
    Shell.Result result = SHELL.run("export --out " + file + flags + live);
    assertThat(result.exitCode()).as(result.err()).isZero();
    return file;
  }

  private static void deliver(int id, String action, String runner, String awaited)
      throws Exception {
    String body =
        """
        {"action": "%2$s", "repository": {"full_name": "acme/app", "private": true},
         "workflow_job": {"id": %1$d, "run_id": 9, "name": "build", "workflow_name": "x;=1+1", "status": "%2$s",
           "labels": ["self-hosted"], "runner_name": %3$s}}
        """
            .formatted(id, action, Json.MAPPER.writeValueAsString(runner));
    HttpRequest request =
        HttpRequest.newBuilder(URI.create("http://" + WEBHOOK + "/webhook/default"))
            .header("Content-Type", "application/json")
            .header("X-GitHub-Event", "workflow_job")
            .POST(HttpRequest.BodyPublishers.ofString(body))
            .build();
    assertThat(HTTP.send(request, HttpResponse.BodyHandlers.discarding()).statusCode())
        .isEqualTo(202);
    await()
        .atMost(PATIENCE)
        .until(
            () ->
                Json.MAPPER
                    .readTree(get("/api/v1/fleets/default/jobs/" + id).body())
                    .path("state")
                    .asString("")
                    .equals(awaited));
  }

  private static HttpResponse<String> get(String path) throws Exception {
    return HTTP.send(
        HttpRequest.newBuilder(URI.create("http://" + ADMIN + path)).build(),
        HttpResponse.BodyHandlers.ofString());
  }
}
