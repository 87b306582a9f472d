package io.runnel.sandbox.github;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

class ScaleSetsTest {
  private static final String SET = "/rest/_apis/runtime/runnerscalesets/1";
  private static final String VERSION = "?api-version=6.0-preview";
  private static final JobSpec JOB = JobSpec.of("acme/app", "builders");

  @AutoClose private final StandInGitHub github = StandInGitHub.start();
  private final ScaleSets sets = github.scaleSets();
  private final Habits habits = sets.habits();
  private final Jobs jobs = github.jobs();
  private final HostedSet set = sets.create("orgs/acme", "builders");
  private final Rest admin =
      new Rest(github, sets.adminTokens.issue(new Scope("orgs/acme"), ofHours(1)));
  private Rest queue;

  @BeforeEach
  void listen() {
    habits.holdPollsFor(ofMillis(10));
    queue = open(SET);
  }

  @Test
  void aSetsJobIsTheJobOfTheRestApiAndOfTheWebhooks() {
    Hook hook = github.addHook("orgs/acme");
    long job = jobs.queue(JOB);
    assertThat(hear(5)).containsExactly("JobAssigned");
    startRunner("r1");
    Rest person = new Rest(github);

    assertThat(person.get("/orgs/acme/actions/runners").json().at("/runners/0/busy").asBoolean())
        .isTrue();
    assertThat(person.get("/repos/acme/app/actions/jobs/" + job).json().path("runner_name"))
        .hasToString("\"r1\"");
    jobs.finish(job);
    assertThat(hear(5)).containsExactly("JobStarted", "JobCompleted succeeded");
    await().until(() -> hook.deliveries().size() == 3);
    assertThat(github.calls().toRestApi()).isEqualTo(2);
  }

  @Test
  void theCapacityIsATotalThatEachPollSets() {
    long first = jobs.queue(JOB);
    jobs.queue(JOB);
    jobs.queue(JOB);

    assertThat(hear(0)).isEmpty();
    assertThat(hear(1)).containsExactly("JobAssigned");
    assertThat(hear(1)).isEmpty();
    assertThat(hear(2)).containsExactly("JobAssigned");
    jobs.cancel(first);
    assertThat(hear(2)).containsExactly("JobCompleted canceled", "JobAssigned");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aJobThatQueuesAtCapacityZeroWaitsOrIsNeverOffered(boolean strands) {
    habits.strandJobsQueuedAtZeroCapacity(strands);
    hear(0);
    jobs.queue(JOB);

    assertThat(hear(5)).hasSize(strands ? 0 : 1);
  }

  @Test
  void anAssignmentThatNobodyTakesIsMadeAgainThreeTimes() {
    habits.reassignAfter(Duration.ZERO);
    jobs.queue(JOB);
    List<JsonNode> items = new ArrayList<>();
    await().until(() -> items.addAll(items(5)) && items.size() >= 7);

    assertThat(hear(5)).isEmpty();
    assertThat(items).hasSize(7);
    assertThat(items.stream().map(item -> item.path("jobId")).distinct()).hasSize(4);
    assertThat(items.stream().map(item -> item.path("workflowRunId")).distinct()).hasSize(1);
    assertThat(set.statistics().totalAssignedJobs()).isOne();
  }

  @Test
  void aNewAssignmentMayBeToldOfBeforeTheEndOfTheOld() {
    long job = jobs.queue(JOB);
    hear(1);
    sets.reassign(job);
    assertThat(hear(1)).containsExactly("JobCompleted canceled", "JobAssigned");
    habits.reassignBeforeCancelling(true);
    sets.reassign(job);
    assertThat(hear(1)).containsExactly("JobAssigned", "JobCompleted canceled");
  }

  @Test
  void aMessageHoldsFiftyItems() {
    IntStream.range(0, 60).forEach(n -> jobs.queue(JOB));

    assertThat(hear(100)).hasSize(50);
    assertThat(hear(100)).hasSize(10);
  }

  @Test
  void anAbandonedSessionKeepsOthersOutUntilItHasLingered() {
    assertThat(tryToOpen(SET).status()).isEqualTo(409);
    habits.letSessionsLingerFor(ofMillis(1));

    await().until(() -> tryToOpen(SET).status() == 200);
    assertThat(queue.get("/scalesets/message").status()).isEqualTo(401);
  }

  @Test
  void ofTwoSetsThatFitOneGetsTheJobAndEitherCarriesOnAlone() {
    HostedSet rival = sets.create("orgs/acme", "others", "builders");
    hear(10);
    open(SET.replace("/1", "/2")).get("/scalesets/message");
    IntStream.range(0, 10).forEach(n -> jobs.queue(JOB));
    int won = set.statistics().totalAssignedJobs();
    assertThat(won).isBetween(1, 9).isEqualTo(10 - rival.statistics().totalAssignedJobs());

    set.endSession();
    jobs.queue(JOB);
    assertThat(rival.statistics().totalAssignedJobs()).isEqualTo(11 - won);
  }

  @Test
  void aGroupKeepsAPublicRepositoryFromItsSets() {
    github.accounts().putGroup("orgs/acme", "Default");
    github.accounts().addRepository("acme/app", true);
    jobs.queue(JOB);

    assertThat(hear(5)).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aClassicRunnerTakesAnAssignedJobOnlyIfThatIsAllowed(boolean allowed) {
    habits.letClassicRunnersTakeAssignedJobs(allowed);
    long job = jobs.queue(JOB);
    hear(5);
    github.runners().connect(github.runners().register("orgs/acme", "classic", "builders").id());

    assertThat(jobs.get(job).fate()).isEqualTo(allowed ? Fate.RUNNING : Fate.QUEUED);
    assertThat(hear(5)).isEqualTo(allowed ? List.of("JobCompleted canceled") : List.of());
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void theJobsOfADeletedSetReachItsSuccessorOrAreStranded(boolean strands) {
    habits.strandJobsOfDeletedSets(strands);
    jobs.queue(JOB);
    hear(5);
    sets.delete(set);
    assertThat(admin.get(SET + VERSION).json().path("typeName").asString())
        .contains("RunnerScaleSetNotFoundException");

    sets.create("orgs/acme", "builders");
    queue = open(SET.replace("/1", "/2"));
    assertThat(hear(5)).hasSize(strands ? 0 : 1);
  }

  @Test
  void aSetWithoutRunnersCanBeSkipped() {
    habits.skipSetsWithoutRunners(true);
    jobs.queue(JOB);
    assertThat(hear(5)).isEmpty();
    startRunner("r1");
    assertThat(hear(5)).containsExactly("JobAssigned", "JobStarted");
  }

  @Test
  void messagesCanBeWrongWhileTheJobGoesOn() {
    habits.distortStatistics(truth -> truth.withAssignedJobs(0));
    habits.loseItems("JobStarted");
    long job = jobs.queue(JOB);
    assertThat(poll(5).json().at("/statistics/totalAssignedJobs")).hasToString("0");
    startRunner("r1");
    sets.claimCompleted(job, "canceled");

    assertThat(hear(5)).containsExactly("JobAssigned");
    assertThat(hear(5)).containsExactly("JobCompleted canceled");
    assertThat(jobs.get(job).fate()).isEqualTo(Fate.RUNNING);
    assertThat(set.statistics()).isEqualTo(new Statistics(0, 0, 1, 1, 1, 1, 0));
  }

  @Test
  void anOfferStandsUntilItIsAcquired() {
    habits.flavour(Habits.Flavour.ACQUIRING);
    assertThat(admin.get(SET + "/acquirablejobs" + VERSION).status()).isEqualTo(204);
    long job = jobs.queue(JOB);
    String session = "?sessionId=" + set.session().orElseThrow().id;
    assertThat(queue.get("/scalesets/message").status()).isEqualTo(400);
    assertThat(queue.get("/scalesets/message" + session).status()).isEqualTo(200);
    startRunner("r1");
    assertThat(jobs.get(job).fate()).isEqualTo(Fate.QUEUED);

    JsonNode offers = admin.get(SET + "/acquirablejobs" + VERSION).json();
    String wanted = "[" + offers.at("/value/0/runnerRequestId") + "]";
    assertThat(admin.send("POST", SET + "/acquirejobs" + VERSION, wanted).status()).isEqualTo(401);
    assertThat(queue.send("POST", SET + "/acquirejobs" + VERSION, wanted).json().path("value"))
        .hasToString(wanted);
    assertThat(jobs.get(job).fate()).isEqualTo(Fate.RUNNING);
  }

  @Test
  void aSetCanBeRenamedAndMoved() {
    long group = github.accounts().putGroup("orgs/acme", "large");
    admin.send("PATCH", SET + VERSION, "{\"name\":\"big\",\"runnerGroupId\":" + group + "}");

    assertThat(List.of(set.name(), set.groupId(), set.labels()))
        .containsExactly("big", group, List.of("builders"));
  }

  private Rest.Answer tryToOpen(String path) {
    return admin.send("POST", path + "/sessions" + VERSION, "{\"ownerName\":\"me\"}");
  }

  private Rest open(String path) {
    return new Rest(github, tryToOpen(path).json().path("messageQueueAccessToken").asString());
  }

  private void startRunner(String name) {
    JsonNode granted =
        admin
            .send("POST", SET + "/generatejitconfig" + VERSION, "{\"name\":\"" + name + "\"}")
            .json();
    assertThat(github.runners().connect(granted.path("encodedJITConfig").asString(), name))
        .isPresent();
  }

  private Rest.Answer poll(int capacity) {
    return queue.get("/scalesets/message", "X-ScaleSetMaxCapacity", Integer.toString(capacity));
  }

  /** The items of the next message, which it acknowledges. */
  private List<JsonNode> items(int capacity) {
    Rest.Answer answer = poll(capacity);
    if (answer.status() == 202) {
      return List.of();
    }
    queue.send("DELETE", "/scalesets/message/" + answer.json().path("messageId").asLong(), "");
    return Json.MAPPER.readTree(answer.json().path("body").asString()).valueStream().toList();
  }

  private List<String> hear(int capacity) {
    return items(capacity).stream()
        .map(item -> item.path("messageType").asString() + " " + item.path("result").asString(""))
        .map(String::strip)
        .toList();
  }
}
