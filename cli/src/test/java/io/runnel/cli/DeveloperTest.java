package io.runnel.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.runnel.cli.config.CheckRunsConfig;
import io.runnel.sandbox.github.Call;
import io.runnel.sandbox.github.Checks.Check;
import io.runnel.sandbox.github.Fault;
import io.runnel.sandbox.github.JobSpec;
import io.runnel.sandbox.github.Jobs;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;
import tools.jackson.dataformat.yaml.YAMLMapper;

/** What somebody whose job waits gets to see: as a reader, in explain, and on the commit. */
class DeveloperTest {
  private static final String SECRET = "skunkworks";

  private static LiveRunnel runnel;
  private static Jobs jobs;

  @BeforeAll
  static void start() {
    runnel = new LiveRunnel(new CheckRunsConfig(Duration.ofMillis(500), false));
    jobs = runnel.stage.github.jobs();
  }

  @AfterAll
  static void stop() {
    runnel.close();
  }

  @Test
  void noRouteShowsAReaderAnotherRepositoryOrLetsItChangeAnything() throws Exception {
    runnel.stage.apply(
        """
        apiVersion: runnel.io/v1alpha1
        kind: RunnerPool
        metadata: {name: private-builds, namespace: ci}
        spec: {repository: acme/skunkworks, labels: [skunkworks], maxRunners: 1, template: {}}
        """);
    await()
        .atMost(LiveRunnel.PATIENCE)
        .until(() -> runnel.get("/api/v1/pools").body().contains(SECRET));
    List<Long> hidden =
        Stream.of("medium", SECRET, SECRET, SECRET + "-typo", "small")
            .map(label -> runnel.queue("acme/" + SECRET, SECRET + " job", label))
            .toList();
    runnel.awaitState(hidden.get(0), "running");
    runnel.awaitState(hidden.get(2), "backlog");
    runnel.awaitState(hidden.get(4), "running");
    jobs.finish(hidden.get(4));
    runnel.awaitState(hidden.get(4), "completed");
    runnel.deliver(
        """
        {"action": "queued", "repository": {"full_name": "acme/#", "private": true}, "enterprise": {"slug": "#"},
         "workflow_job": {"id": 7, "run_id": 7, "status": "queued", "name": "#", "workflow_name": "#", "head_branch": "#", "labels": ["#"]}}
        """
            .replace("#", SECRET));
    runnel.awaitState(7, "backlog");
    long own = runnel.queue("acme/app", "own job", "tpu");
    runnel.awaitState(own, "unmatched");
    await()
        .atMost(LiveRunnel.PATIENCE)
        .until(() -> runnel.get("/api/v1/fleets/demo/moment").body().contains(SECRET));

    JsonNode paths =
        new YAMLMapper()
            .readTree(Path.of(System.getProperty("runnel.root"), "docs/openapi.yaml"))
            .get("paths");
    Set<String> tellTheAdmin = new TreeSet<>();
    for (String path : paths.propertyNames()) {
      for (String method : paths.get(path).propertyNames()) {
        for (long id : Stream.concat(Stream.of(own, 7L), hidden.stream()).toList()) {
          String url =
              path.replace("{fleet}", "demo").replace("{id}", "" + id) + "?state=all&of=" + id;
          String order = "{\"pool\": \"local/ci/gpu\", \"draining\": true}";
          var answer =
              runnel.asReader(
                  method.toUpperCase(Locale.ROOT), url, method.equals("get") ? "" : order);
          boolean ofHiddenJob = id != own && path.matches(".*(\\{id}|stories).*");
          assertThat(answer.statusCode())
              .as(url)
              .isEqualTo(path.matches(".*(probes|drains)") ? 403 : ofHiddenJob ? 404 : 200);
          assertThat(answer.body()).as(url).doesNotContainIgnoringCase(SECRET);
          // Metrics need no token, and name pools.
          assertThat(path.equals("/metrics") || !answer.body().contains("private-builds"))
              .as(url)
              .isTrue();
          if (method.equals("get")
              && !tellTheAdmin.contains(path)
              && runnel.get(url).body().contains(SECRET)) {
            tellTheAdmin.add(path);
          }
        }
      }
    }
    assertThat(tellTheAdmin).as("where the name was there to leak").hasSize(11);
    assertThat(
            runnel
                .asReader("GET", "/api/v1/stories?of=" + addressOf(hidden.get(0)), "")
                .statusCode())
        .isEqualTo(404);
    assertThat(
            runnel
                .asReader("GET", "/api/v1/fleets/demo/runners?pool=local/ci/private-builds", "")
                .statusCode())
        .isEqualTo(404);
    for (String path : List.of("jobs", "status", "fleets/demo/activity")) {
      assertThat(runnel.asReader("GET", "/api/v1/" + path, "").body()).contains("own job");
    }
    assertThat(runnel.json("/api/v1/pools").findValues("drainedBy")).allMatch(JsonNode::isEmpty);
    assertThat(runnel.json("/api/v1/probes").get("probes")).isEmpty();
  }

  @Test
  void aWaitingRunIsExplainedAndHasOneCheckThatOutlivesARestart() throws Exception {
    List<Long> ahead =
        List.of(
            runnel.queue("acme/models", "one", "gpu"), runnel.queue("acme/models", "two", "gpu"));
    ahead.forEach(job -> runnel.awaitState(job, "running"));
    JobSpec spec = JobSpec.of("acme/models", "self-hosted", "gpu");
    long first = jobs.queue(spec.named("`@acme/all` [x](https://example.com)\n# <img src=x>"));
    long run = jobs.get(first).runId();
    runnel.awaitState(first, "backlog");
    long typo = jobs.queue(JobSpec.of("acme/models", "gpuu").inRun(run));
    long second = jobs.queue(spec.named("second").inRun(run));
    runnel.stage.github.accounts().addRepository("acme/open", true);
    long open = runnel.queue("acme/open", "public", "tpu");
    long hosted = jobs.queue(JobSpec.of("acme/models", "ubuntu-latest"));
    runnel.awaitState(second, "backlog");
    runnel.awaitState(hosted, "unmatched");

    assertThat(new Shell().run("explain " + addressOf(first) + " --server " + runnel.url()).out())
        .contains(
            "knows 3 jobs of this run",
            "1 of 2 in the backlog",
            "2 of 2 in the backlog",
            "fits no pool");
    assertThat(runnel.get("/api/v1/doctor").body())
        .contains("gpuu")
        .doesNotContain("ubuntu-latest");
    await()
        .atMost(LiveRunnel.PATIENCE)
        .untilAsserted(
            () ->
                assertThat(checkOf(run).summary())
                    .contains(
                        "- `'@acme/all' [x](https://example.com) # <img src=x>`: Every pool",
                        "`second`",
                        "the labels `gpuu`"));
    jobs.cancel(typo);
    await()
        .atMost(LiveRunnel.PATIENCE)
        .untilAsserted(() -> assertThat(checkOf(run).summary()).doesNotContain("gpuu"));
    assertThat(checkOf(run).status()).isEqualTo("in_progress");

    // Their ends are decided while no check can be written, so only the log tells the next life.
    runnel.stage.github.calls().failAll(new Fault.Status(502), Call.UPDATE_CHECK);
    ahead.forEach(jobs::finish);
    runnel.awaitState(first, "running");
    runnel.awaitState(second, "running");
    runnel.stop();
    runnel.stage.github.calls().heal();
    runnel.start();

    await()
        .atMost(LiveRunnel.PATIENCE)
        .untilAsserted(() -> assertThat(checkOf(run).conclusion()).isEqualTo("neutral"));
    assertThat(checksOf(jobs.get(open).runId())).isEmpty();
    assertThat(checksOf(jobs.get(hosted).runId())).isEmpty();
  }

  @Test
  void aReservedJobSaysWhatItsPodIsDoing() {
    runnel.stage.kubelet().startPodsAfter(Duration.ofHours(1));
    long job = runnel.queue("acme/app", "stuck", "arm64");
    try {
      await()
          .atMost(LiveRunnel.PATIENCE)
          .untilAsserted(
              () ->
                  assertThat(new Shell().run("explain " + job + " --server " + runnel.url()).out())
                      .contains("1 of 1 in its pool", "Next pod", " is starting"));
    } finally {
      jobs.cancel(job);
      runnel.stage.kubelet().startPodsAfter(Duration.ZERO);
    }
  }

  private static String addressOf(long job) {
    return "https://github.com/"
        + jobs.get(job).spec().repository()
        + "/actions/runs/"
        + jobs.get(job).runId();
  }

  private static List<Check> checksOf(long run) {
    return runnel.stage.github.checks().all().stream()
        .filter(check -> check.name().contains("" + run))
        .toList();
  }

  private static Check checkOf(long run) {
    assertThat(checksOf(run)).hasSize(1);
    return checksOf(run).get(0);
  }
}
