package io.runnel.ingest;

import static io.runnel.sandbox.github.Call.ACKNOWLEDGE;
import static io.runnel.sandbox.github.Call.ACQUIRE;
import static io.runnel.sandbox.github.Call.CLOSE_SESSION;
import static io.runnel.sandbox.github.Call.CREATE_SET;
import static io.runnel.sandbox.github.Call.DELETE_SET;
import static io.runnel.sandbox.github.Call.OPEN_SESSION;
import static io.runnel.sandbox.github.Call.POLL;
import static io.runnel.sandbox.github.Call.REFRESH_SESSION;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.runnel.github.Runners.Registered;
import io.runnel.github.scalesets.ScaleSets;
import io.runnel.sandbox.github.Calls;
import io.runnel.sandbox.github.Fault;
import io.runnel.sandbox.github.Habits;
import io.runnel.sandbox.github.Habits.Flavour;
import io.runnel.sandbox.github.HostedSet;
import io.runnel.sandbox.github.JobSpec;
import io.runnel.schemas.Scope;
import io.runnel.schemas.SetId;
import io.runnel.schemas.command.Request.Listen;
import io.runnel.schemas.event.ListenerStarted;
import io.runnel.schemas.event.SetMessage;
import io.runnel.schemas.event.SetMessage.Item;
import io.runnel.schemas.event.SetMessage.Step;
import io.runnel.schemas.event.SetSession;
import io.runnel.schemas.event.SetSession.Condition;
import io.runnel.schemas.log.FleetFormat;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class ListenersTest extends AgainstStandIn {
  private static final Scope ACME = new Scope(Scope.Kind.ORGANIZATION, "acme");
  private static final SetId SET = SetId.of(ACME, null, "builders");
  private static final JobSpec BUILD = JobSpec.of("acme/app", "builders");

  private final Habits habits = standIn.scaleSets().habits();
  private final Calls calls = standIn.calls();
  private final ScaleSets other = new ScaleSets(github, ACME);
  private final List<Listeners> running = new ArrayList<>();
  private Duration pollDeadline = ofMinutes(2);
  private boolean dryRun;

  @AfterEach
  void stop() {
    calls.heal();
    running.forEach(Listeners::close);
  }

  @Test
  void aListenerAnnouncesItselfOnceTheScalerCanReadItAndTheLogTakesIt() {
    events.format = FleetFormat.UNKNOWN;
    Listeners listeners = start("a");
    listeners.listen(wish(1, null));
    polled();
    assertThat(events.all(ListenerStarted.class)).isEmpty();

    events.format = FleetFormat.NEWEST;

    await(() -> events.all(ListenerStarted.class).size() == 1);
  }

  @ParameterizedTest
  @EnumSource
  void aJobIsRecordedFromItsAssignmentToItsEnd(Flavour flavour) {
    habits.flavour(flavour);
    HostedSet set = listening();
    long job = standIn.jobs().queue(BUILD.named("test (17)"));
    await(() -> items().size() == 1);
    var runner = (Registered) other.runners(set.id()).generateJitConfig("r1");
    standIn.runners().connect(runner.encodedJitConfig(), "r1");
    standIn.jobs().finish(job);

    await(() -> items().size() == 3 && set.isAcknowledged());

    assertThat(items())
        .extracting(Item::step, Item::runner, Item::conclusion)
        .containsExactly(
            tuple(Step.ASSIGNED, null, null),
            tuple(Step.STARTED, "r1", null),
            tuple(Step.COMPLETED, "r1", "success"));
    assertThat(items())
        .extracting(
            Item::assignment,
            it -> it.facts().name(),
            it -> it.facts().repository(),
            it -> it.facts().runId())
        .containsOnly(
            tuple(
                items().get(0).assignment(),
                "test (17)",
                "acme/app",
                standIn.jobs().get(job).runId()));
    assertThat(calls.count(ACQUIRE)).isEqualTo(flavour == Flavour.ACQUIRING ? 1 : 0);
    assertThat(calls.toRestApi()).isEqualTo(2);
    assertThat(events.appended.toString()).doesNotContain(standIn.secrets());
  }

  @Test
  void aMessageIsAcknowledgedOnlyOnceItIsDurable() {
    HostedSet set = listening();
    events.down = true;
    standIn.jobs().queue(BUILD);
    await(() -> calls.count(REFRESH_SESSION) >= 2);
    var confirmation = new CompletableFuture<Void>();
    events.confirmation = confirmation;
    int before = events.appended.size();
    events.down = false;
    await(() -> events.appended.size() > before);
    assertThat(calls.count(ACKNOWLEDGE)).isZero();

    confirmation.complete(null);

    await(set::isAcknowledged);
    assertThat(items()).hasSize(1);
  }

  @Test
  void aJobThatCouldNotBeAcquiredIsOfferedAgain() {
    habits.flavour(Flavour.ACQUIRING);
    calls.fail(ACQUIRE, 1, new Fault.Status(503));
    calls.fail(ACKNOWLEDGE, 1, new Fault.LostReply());
    listening();

    standIn.jobs().queue(BUILD);

    await(() -> items().size() == 1);
  }

  @Test
  void aNewCapacityIsAdvertisedWithoutWaitingForThePollToEnd() {
    habits.holdPollsFor(ofMinutes(10));
    Listeners listeners = start("a");
    listeners.listen(wish(1, null));
    HostedSet set = polled();
    IntStream.range(0, 3).forEach(nth -> standIn.jobs().queue(BUILD));
    await(() -> items().size() == 1 && set.isAcknowledged() && set.isPolled());

    listeners.listen(wish(3, session().id()));

    await(() -> items().size() == 3);
    assertThat(events.all(SetSession.class)).hasSize(1);
  }

  @Test
  void aSessionThatAnotherHoldsIsWaitedForAndNamed() {
    HostedSet set = standIn.scaleSets().create("orgs/acme", "builders");
    var arc = other.openSession(set.id(), "arc-listener").join();
    start("a").listen(wish(5, null));
    await(() -> calls.count(OPEN_SESSION, 409) > 12);
    assertThat(events.all(SetSession.class))
        .singleElement()
        .satisfies(
            session -> {
              assertThat(session.condition()).isEqualTo(Condition.CONTESTED);
              assertThat(session.message()).contains("arc-listener");
            });

    arc.close().join();

    assertThat(polled().owner()).contains("a");
    assertThat(session().condition()).isEqualTo(Condition.OPEN);
  }

  @Test
  void theSessionOfACrashedListenerIsClosedByItsSuccessor() {
    habits.letSessionsLingerFor(ofMinutes(10));
    HostedSet set = standIn.scaleSets().create("orgs/acme", "builders");
    String crashed = other.openSession(set.id(), "crashed").join().id().toString();
    calls.fail(CLOSE_SESSION, 1, new Fault.Status(503));

    start("b").listen(wish(5, crashed));

    assertThat(polled().owner()).contains("b");
    assertThat(calls.count(OPEN_SESSION, 409)).isZero();
  }

  @Test
  void aCleanStopClosesTheSessionAndLeavesTheSet() {
    HostedSet set = listening();

    running.remove(0).close();

    assertThat(set.owner()).isEmpty();
    assertThat(standIn.scaleSets().all()).containsExactly(set);
    assertThat(session())
        .extracting(SetSession::condition, SetSession::id)
        .containsExactly(Condition.CLOSED, null);
    assertThat(meters.find("runnel_set_silence_seconds").gauges()).isEmpty();
  }

  @Test
  void aSessionThatOpensDuringTheStopIsClosedToo() {
    Listeners listeners = start("a");
    calls.fail(OPEN_SESSION, 1, new Fault.Race(() -> listeners.stop(SET)));

    listeners.listen(wish(5, null));

    await(() -> calls.count(CLOSE_SESSION, 204) == 1);
    assertThat(standIn.scaleSets().named("builders").orElseThrow().owner()).isEmpty();
  }

  @Test
  void aLogThatDoesNotKnowTheSessionIsToldAgain() {
    listening();
    SetSession open = session();

    running.get(0).listen(wish(5, null));

    await(() -> events.all(SetSession.class).equals(List.of(open, open)));
  }

  @Test
  void aLostSessionIsOpenedAnew() {
    HostedSet set = listening();
    String first = session().id();

    set.endSession();
    standIn.jobs().queue(BUILD);

    await(() -> items().size() == 1);
    assertThat(session().id()).isNotNull().isNotEqualTo(first);
  }

  @Test
  void aSetThatFailsAndThenVanishesIsMadeAgainAndReadFromItsStart() {
    HostedSet set = listening();
    long job = standIn.jobs().queue(BUILD);
    await(() -> items().size() == 1 && set.isAcknowledged());
    calls.failAll(new Fault.Status(500), POLL);
    standIn.jobs().cancel(job);
    await(() -> session().condition() == Condition.FAILING);
    habits.omitQueueUrls(true);
    await(() -> session().message().contains("names no queue"));

    standIn.scaleSets().delete(set);
    habits.omitQueueUrls(false);
    calls.heal();
    await(() -> standIn.scaleSets().named("builders").filter(HostedSet::isPolled).isPresent());
    events.appended.clear();
    standIn.jobs().queue(BUILD);

    await(() -> items().size() == 1);
    assertThat(events.all(SetMessage.class))
        .extracting(SetMessage::number, SetMessage::messageId)
        .contains(tuple(set.id() + 1, 100_000_001L));
    assertThat(calls.count(DELETE_SET)).isZero();
  }

  @Test
  void aConnectionThatFallsSilentIsGivenUpAndReported() {
    pollDeadline = ofMillis(200);
    habits.holdPollsFor(ofMillis(10));
    calls.failAll(new Fault.Silence(), POLL);
    start("a").listen(wish(5, null));
    await(() -> events.all(SetSession.class).size() == 2);
    assertThat(session().message()).contains("no answer within 200ms");
    assertThat(meters.get("runnel_set_silence_seconds").gauge().value()).isGreaterThan(0.39);

    calls.heal();

    await(() -> session().condition() == Condition.OPEN);
  }

  @Test
  void aLateMessageOfARemovedRunnerIsRecordedAndAcknowledged() {
    HostedSet set = listening();

    set.say(
        "{\"messageType\":\"JobPaused\"}",
        "{\"messageType\":\"JobCompleted\",\"jobId\":\"a\",\"result\":\"canceled\",\"runnerName\":\"gone\"}");

    await(set::isAcknowledged);
    assertThat(items())
        .extracting(Item::runner, Item::conclusion)
        .containsExactly(tuple("gone", "cancelled"));
  }

  @Test
  void countsThatChangeWithNoMessageAreFetched() {
    habits.holdPollsFor(ofMillis(10));
    start("a").listen(wish(5, null));
    await(() -> calls.count(POLL) > 3);
    habits.distortStatistics(real -> real.withAssignedJobs(4));

    await(
        () ->
            events.all(SetMessage.class).stream().anyMatch(it -> it.statistics().assigned() == 4));
    assertThat(
            meters
                .get("runnel_set_jobs")
                .tags("set", "acme/builders", "state", "assigned")
                .gauge()
                .value())
        .isEqualTo(4);
  }

  @Test
  void aCredentialThatMayNotManageSetsIsNamed() {
    calls.failAll(new Fault.Status(403), CREATE_SET);

    start("a").listen(wish(5, null));

    await(() -> !events.all(SetSession.class).isEmpty());
    assertThat(session().condition()).isEqualTo(Condition.FAILING);
    assertThat(session().message()).contains("403", "may manage self-hosted runners");
  }

  @ParameterizedTest
  @CsvSource({
    "REPOSITORY,acme/app,",
    "ORGANIZATION,acme,gpu",
    "ENTERPRISE,acme-inc,",
    "ENTERPRISE,acme-inc,gpu"
  })
  void aSetIsMadeInItsScopeAndGroupWithItsLabels(Scope.Kind kind, String name, String group) {
    standIn.accounts().addEnterprise("acme-inc", "acme");
    long groupId =
        group == null
            ? 1
            : standIn
                .accounts()
                .putGroup((kind == Scope.Kind.ENTERPRISE ? "enterprises/" : "orgs/") + name, group);
    start("a")
        .listen(
            new Listen(
                SetId.of(new Scope(kind, name), group, "Builders"),
                "Builders",
                group,
                List.of("builders", "linux"),
                5,
                null));
    HostedSet set = polled();

    standIn.jobs().queue(JobSpec.of("acme/app", "linux", "builders"));

    await(() -> items().size() == 1);
    assertThat(set.groupId()).isEqualTo(groupId);
    assertThat(set.labels()).containsExactly("Builders", "linux");
  }

  @Test
  void labelsThatTheSetDoesNotHaveAtGitHubAreReported() {
    habits.dropExtraLabels(true);

    start("a").listen(new Listen(SET, "builders", null, List.of("builders", "gpu"), 5, null));
    polled();

    assertThat(session().caveat())
        .contains("labels [builders], and its pools have [builders, gpu]");
  }

  @Test
  void aDryRunCallsNothing() {
    dryRun = true;

    start("a").listen(wish(5, null));

    await(() -> !events.all(SetSession.class).isEmpty());
    assertThat(session().condition()).isEqualTo(Condition.CLOSED);
    assertThat(calls.counts()).isEmpty();
  }

  @Test
  void hundredsOfSetsAreListenedToByOneThreadAndClosedTogether() {
    Listeners listeners = start("a");
    List<String> names = IntStream.range(0, 200).mapToObj(nth -> "set-" + nth).toList();
    names.forEach(
        name ->
            listeners.listen(
                new Listen(SetId.of(ACME, null, name), name, null, List.of(name), 5, null)));
    await(() -> standIn.scaleSets().all().stream().filter(HostedSet::isPolled).count() == 200);
    long threads =
        Thread.getAllStackTraces().keySet().stream()
            .map(Thread::getName)
            .filter(name -> name.matches("listen-.*|github-http|HttpClient.*Worker.*"))
            .count();
    assertThat(threads).isLessThan(100);

    names.forEach(name -> standIn.jobs().queue(JobSpec.of("acme/app", name)));
    await(() -> items().size() == 200);
    running.remove(0).close();

    await(() -> standIn.scaleSets().all().stream().allMatch(set -> set.owner().isEmpty()));
    assertThat(calls.toRestApi()).isEqualTo(2);
  }

  private Listeners start(String owner) {
    var listeners =
        new Listeners(
            "cloud",
            github,
            events,
            meters,
            new Listeners.Manner(owner, dryRun, ofMillis(5), pollDeadline));
    running.add(listeners);
    return listeners;
  }

  private HostedSet listening() {
    start("a").listen(wish(5, null));
    return polled();
  }

  private HostedSet polled() {
    await(() -> standIn.scaleSets().named("builders").filter(HostedSet::isPolled).isPresent());
    return standIn.scaleSets().named("builders").orElseThrow();
  }

  private static Listen wish(int capacity, String session) {
    return new Listen(SET, "builders", null, List.of("builders"), capacity, session);
  }

  private List<Item> items() {
    return events.all(SetMessage.class).stream()
        .flatMap(message -> message.items().stream())
        .toList();
  }

  private SetSession session() {
    List<SetSession> all = events.all(SetSession.class);
    return all.get(all.size() - 1);
  }

  private static void await(Callable<Boolean> condition) {
    Awaitility.await().pollInterval(ofMillis(5)).atMost(ofSeconds(45)).until(condition);
  }
}
