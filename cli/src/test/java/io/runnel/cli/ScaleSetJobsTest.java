package io.runnel.cli;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.runnel.cli.broker.EmbeddedBroker;
import io.runnel.sandbox.Loopback;
import io.runnel.sandbox.github.Call;
import io.runnel.sandbox.github.Fault;
import io.runnel.sandbox.github.JobSpec;
import io.runnel.sandbox.github.StandInGitHub;
import io.runnel.schemas.JobFacts;
import io.runnel.schemas.PoolId;
import io.runnel.schemas.PoolSpec;
import io.runnel.schemas.Scope;
import io.runnel.schemas.event.ClusterReport;
import io.runnel.schemas.event.ClusterReport.PoolReport;
import io.runnel.schemas.event.Event;
import io.runnel.schemas.event.JobUpdate;
import io.runnel.schemas.event.SetMessage;
import io.runnel.schemas.event.SetMessage.Step;
import io.runnel.schemas.event.SetSession;
import io.runnel.schemas.event.Upgrade;
import io.runnel.schemas.log.EventWriter;
import io.runnel.schemas.log.FleetFormat;
import io.runnel.schemas.log.Log;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

/** A real scaler decides a scale set's events, and the commands tell of them. */
class ScaleSetJobsTest {
  private static final Duration PATIENCE = ofSeconds(60);
  private static final Shell SHELL = new Shell();
  private static final String SERVER = " --server 127.0.0.1:" + Loopback.freePort();
  private static final String HOSTILE = "deploy \u001b[2J\nJob 1 has completed";
  private static final PoolSpec POOL =
      new PoolSpec(
          "template",
          new Scope(Scope.Kind.ORGANIZATION, "acme"),
          null,
          List.of(),
          List.of("builders"),
          new PoolSpec.Runners(true, "builders-", "\\d+"),
          new PoolSpec.Limits(0, 9, 0, null),
          List.of(),
          0,
          1,
          Duration.ZERO,
          null,
          false,
          0,
          "builders",
          0);

  @TempDir static Path directory;
  private static StandInGitHub github;
  private static EmbeddedBroker broker;
  private static Shell.Background server;
  private static EventWriter events;
  private static String log;
  private static String config;
  private static long messages;

  /** The jobs' ids at GitHub. No webhook comes for the first three. */
  private static long first;

  private static long second;
  private static long queued;
  private static long joined;
  private static long late;

  @BeforeAll
  static void start() throws Exception {
    github = StandInGitHub.start();
    broker = EmbeddedBroker.start(directory.resolve("broker"));
    log = " --kafka " + broker.bootstrapServers();
    config =
        " --config "
            + Files.writeString(
                directory.resolve("runnel.yaml"),
                "{fleets: [{name: cloud, url: '%s', token: '%s', poll: {repositories: [acme/app]}}], timing: {clusterTimeout: 1h}}"
                    .formatted(github.url(), github.credentials().token()));
    server =
        SHELL.start(
            "run --roles scaler --data-dir "
                + directory.resolve("data")
                + SERVER.replace("--server", "--admin-addr")
                + log
                + config);
    await()
        .atMost(PATIENCE)
        .failFast(() -> assertThat(server.ended().getNow(null)).isNull())
        .until(() -> SHELL.run("status" + SERVER).exitCode() == 0);
    events = new EventWriter(Log.open(broker.settings("runnel")));
    events.learn("cloud", FleetFormat.NEWEST);
    append(new Upgrade(2));
    append(
        new ClusterReport(
            "local",
            "uid",
            1,
            0,
            true,
            List.of(new PoolReport(PoolId.parse("local/ci/builders"), POOL, 0, null)),
            List.of(),
            List.of(),
            List.of()));
    playJobs();
    append(
        new SetSession(
            POOL.set(), SetSession.Condition.CONTESTED, null, "ARC's listener has the session."));
    await()
        .atMost(PATIENCE)
        .until(
            () ->
                SHELL.run("replay" + log).out().contains("contested")
                    && SHELL.run("status" + SERVER).out().contains("contested")
                    && SHELL.run("explain " + joined + log).out().contains("has been running"));
  }

  private static void playJobs() {
    github.runners().connect(github.runners().register("orgs/acme", "builders-1", "builders").id());
    first = github.jobs().queue(JobSpec.of("acme/app", "builders").named("test"));
    github.runners().connect(github.runners().register("orgs/acme", "builders-2", "builders").id());
    second = queue("test");
    queued = queue(HOSTILE);
    joined = queue("build");
    late = queue("lint");

    says(Step.ASSIGNED, first, null);
    says(Step.ASSIGNED, second, null);
    says(Step.STARTED, first, "builders-1");
    says(Step.STARTED, second, "builders-2");
    says(Step.COMPLETED, first, "builders-1");

    says(Step.ASSIGNED, queued, null);
    says(Step.COMPLETED, queued, null);
    says(Step.ASSIGNED, queued, null);

    says(Step.ASSIGNED, late, null);
    says(Step.STARTED, late, "builders-4");
    says(Step.COMPLETED, late, "builders-4");
    webhook(late, JobUpdate.Status.COMPLETED, "builders-4");

    says(Step.ASSIGNED, joined, null);
    webhook(joined, JobUpdate.Status.QUEUED, null);
    says(Step.STARTED, joined, "builders-3");
  }

  @AfterAll
  static void stop() {
    try {
      events.close();
      assertThat(server.end().exitCode()).isZero();
    } finally {
      broker.close();
      github.close();
    }
  }

  @Test
  void statusAndReplayShowTheSetWithItsSessionJobsAndCapacity() {
    for (String command : List.of("status" + SERVER, "replay" + log)) {
      assertThat(SHELL.run(command).out())
          .containsPattern("acme/builders +contested +2 +1 +- +9 +local/ci/builders\n")
          .contains("! acme/builders, contested: ARC's listener has the session.");
    }
    assertThat(SHELL.run("status --json" + SERVER).json().at("/pools/0/scaleSet").asString())
        .isEqualTo("acme/builders");
  }

  @Test
  void eachJobIsListedOnceAndUnderGitHubsIdIfThatIsKnown() {
    JsonNode jobs = SHELL.run("jobs --state all --json" + SERVER).json().get("jobs");

    assertThat(jobs)
        .map(job -> job.get("name").asString())
        .containsExactlyInAnyOrder("test", "test", HOSTILE, "build", "lint");
    assertThat(jobs).map(job -> job.get("id").asLong()).contains(joined, late);
  }

  @Test
  void aJobThatAlsoCameByWebhookHasOneStoryUnderEitherId() {
    for (long job : List.of(joined, late)) {
      JsonNode story = SHELL.run("explain --json " + job + SERVER).json();
      String provisional = story.toString().replaceFirst(".*the provisional (\\d+).*", "$1");

      assertThat(story.get("id").asLong()).isEqualTo(job);
      assertThat(story.get("waitedMillis").isNumber()).isTrue();
      assertThat(story.at("/history/0/message").asString())
          .startsWith("The job is assigned to the scale set acme/builders.");
      assertThat(SHELL.run("explain --json " + provisional + SERVER).json()).isEqualTo(story);
      for (Object id : List.of(job, provisional)) {
        assertThat(SHELL.run("explain --json " + id + log).json()).isEqualTo(story);
      }
    }
  }

  @Test
  void withNoWebhookAJobIsFoundByItsAddressAndToldFromItsNamesake() {
    for (String source : List.of(SERVER, log + config)) {
      assertThat(explain(first, source).out())
          .contains("has completed: success", "builders-1", "provisional");
      assertThat(explain(second, source).out()).contains("has been running", "builders-2");
      assertThat(explain(queued, source).out())
          .contains("with a place reserved", "cancelled the assignment", "acme/builders again")
          .doesNotContain("\u001b", "\nJob 1 has");
    }
  }

  @Test
  void aJobThatCannotBeFoundSaysWhatItWouldTake() {
    assertThat(SHELL.run("explain " + first + SERVER).err()).contains("found by its address");
    assertThat(explain(404, SERVER).err()).contains("is unknown", "Actions: read");
    assertThat(explain(first, log).err()).contains("--config with the fleet's credentials");

    github
        .calls()
        .fail(Call.GET_JOB, 1, new Fault.Answer(403, "{\"message\": \"Resource not accessible\"}"));
    assertThat(explain(first, SERVER).err())
        .contains("Resource not accessible", "runnel jobs --state all --repository acme/app");
  }

  @Test
  void theJobsThatRanAreReportedAndCanBePlayedOnASetsPool() {
    Path pools = Path.of(System.getProperty("runnel.root"), "examples", "scale-set.yaml");

    assertThat(SHELL.run("report --json" + log).json().at("/total/jobs").asInt()).isEqualTo(4);
    assertThat(SHELL.run("simulate --json --pools " + pools + log).json().get("results"))
        .hasSize(3)
        .allSatisfy(
            result ->
                assertThat(List.of("jobs", "unmatched", "stranded"))
                    .map(figure -> result.get(figure).asInt())
                    .containsExactly(4, 0, 0));
  }

  private static Shell.Result explain(long job, String source) {
    return SHELL.run("explain https://git.example.com/acme/app/actions/runs/1/job/" + job + source);
  }

  private static long queue(String name) {
    return github
        .jobs()
        .queue(
            JobSpec.of("acme/app", "builders").named(name).inRun(github.jobs().get(first).runId()));
  }

  private static void says(Step step, long job, String runner) {
    Instant now = Instant.now();
    boolean ended = step == Step.COMPLETED;
    String conclusion = runner == null ? "cancelled" : "success";
    var item =
        new SetMessage.Item(
            step,
            "of-" + job,
            facts(job),
            runner,
            ended ? conclusion : null,
            runner == null ? null : now,
            ended ? now : null);
    append(new SetMessage(POOL.set(), 1, ++messages, null, List.of(item)));
  }

  private static void webhook(long job, JobUpdate.Status status, String runner) {
    append(
        new JobUpdate(
            job,
            status,
            facts(job),
            runner,
            null,
            null,
            null,
            JobUpdate.Source.WEBHOOK,
            "guid-" + job,
            null));
  }

  private static JobFacts facts(long id) {
    var job = github.jobs().get(id);
    return new JobFacts(
        job.spec().name(),
        "CI",
        null,
        job.runId(),
        1,
        "acme/app",
        false,
        null,
        List.of("builders"),
        job.createdAt());
  }

  private static void append(Event.Input input) {
    events.append("cloud", input).join();
  }
}
