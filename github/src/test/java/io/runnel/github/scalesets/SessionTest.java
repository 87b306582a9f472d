package io.runnel.github.scalesets;

import static io.runnel.sandbox.github.Call.ACKNOWLEDGE;
import static io.runnel.sandbox.github.Call.ACQUIRE;
import static io.runnel.sandbox.github.Call.POLL;
import static io.runnel.sandbox.github.Call.REFRESH_SESSION;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.runnel.github.Runners.Registered;
import io.runnel.github.ScaleSetException;
import io.runnel.github.ScaleSetException.Problem;
import io.runnel.sandbox.github.Fault;
import io.runnel.sandbox.github.Habits.Flavour;
import io.runnel.sandbox.github.HostedSet;
import io.runnel.sandbox.github.JobSpec;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class SessionTest extends AgainstStandIn {
  private static final Duration PATIENCE = ofMinutes(1);

  private final HostedSet set = standIn.scaleSets().create("orgs/acme", "builders");

  @ParameterizedTest
  @EnumSource
  void aJobIsToldOfFromItsAssignmentToItsEnd(Flavour flavour) {
    habits.flavour(flavour);
    Session session = open();
    long id = standIn.jobs().queue(JOB.named("test (17)"));
    Message first = take(session);
    assertThat(session.acquire(first.available()).join()).isEqualTo(first.available());
    Message assigned = flavour == Flavour.ACQUIRING ? take(session) : first;
    var granted = (Registered) sets.runners(set.id()).generateJitConfig("r1");
    standIn.runners().connect(granted.encodedJitConfig(), "r1");
    standIn.jobs().finish(id);
    List<Item> rest = take(session).items();

    Item.Job job = ((Item.Assigned) assigned.items().get(0)).job();
    assertThat(List.of(job.repository(), job.name(), job.runId(), job.labels()))
        .containsExactly(
            "acme/app", "test (17)", standIn.jobs().get(id).runId(), List.of("builders"));
    assertThat(job.assignedAt()).isNotNull();
    assertThat(new Instant[] {job.queuedAt(), job.startedAt(), job.finishedAt()})
        .containsOnlyNulls();
    assertThat(assigned.statistics().totalAssignedJobs()).isOne();
    var runner = new Item.Runner(granted.id(), "r1");
    assertThat(rest)
        .containsExactly(
            new Item.Started(rest.get(0).job(), runner),
            new Item.Completed(rest.get(1).job(), "succeeded", runner))
        .extracting(item -> item.job().assignment())
        .containsOnly(first.items().get(0).job().assignment());
    assertThat(calls.count(ACQUIRE)).isEqualTo(flavour == Flavour.ACQUIRING ? 1 : 0);
    assertThat(set.isAcknowledged()).isTrue();
  }

  @Test
  void aJobThatIsGoneIsNotWon() {
    habits.flavour(Flavour.ACQUIRING);
    Session session = open();
    long gone = standIn.jobs().queue(JOB);
    standIn.jobs().queue(JOB);
    List<Long> available = take(session).available();
    standIn.jobs().cancel(gone);

    assertThat(session.acquire(available).join()).containsExactly(available.get(1));
  }

  @Test
  void aQuietPollIsEmptyAndNeverAdvertisesZero() {
    habits.holdPollsFor(ofMillis(10));
    assertThat(open().poll(0, 0, PATIENCE).join()).isEmpty();
    assertThat(set.capacity()).isOne();
  }

  @Test
  void whatIsNotAcknowledgedComesAgainToTheNextOwner() {
    habits.holdPollsFor(ofMillis(10));
    Session first = open();
    standIn.jobs().queue(JOB);
    Message message = poll(first).join().orElseThrow();
    assertThat(first.poll(message.id(), 5, PATIENCE).join()).isEmpty();
    assertThat(problemOf(sets.openSession(set.id(), "me"))).isEqualTo(Problem.SESSION_TAKEN);

    sets.closeSession(set.id(), first.id()).join();
    Session second = sets.openSession(set.id(), "successor").join();
    assertThat(second.statistics().totalAssignedJobs()).isOne();
    assertThat(take(second)).isEqualTo(message);
    assertThat(poll(second).join()).isEmpty();
    first.close().join();
    assertThat(set.owner()).contains("successor");
  }

  @Test
  void expiredTokensAreReplacedForEveryCallToTheQueue() {
    habits.flavour(Flavour.ACQUIRING);
    Session session = open();
    standIn.jobs().queue(JOB);
    revokeTokens();
    Message message = poll(session).join().orElseThrow();
    revokeTokens();
    assertThat(session.acquire(message.available()).join()).hasSize(1);
    revokeTokens();
    session.acknowledge(message.id()).join();

    assertThat(calls.count(REFRESH_SESSION, 200)).isEqualTo(3);
    assertThat(session.statistics().totalAssignedJobs()).isOne();
  }

  @Test
  void aQueueThatRefusesEveryTokenIsAskedTwice() {
    habits.issueQueueTokensLasting(Duration.ZERO);
    assertThat(failureOf(poll(open())::join).status()).isEqualTo(401);
    assertThat(calls.count(POLL)).isEqualTo(2);
  }

  @Test
  void aLostSessionIsToldFromADeletedSet() {
    Session lost = open();
    set.endSession();
    assertThat(problemOf(poll(lost))).isEqualTo(Problem.SESSION_LOST);

    Session session = open();
    var waiting = poll(session);
    await().atMost(PATIENCE).until(set::isPolled);
    standIn.scaleSets().delete(set);
    assertThat(problemOf(waiting)).isEqualTo(Problem.SET_MISSING);
    assertThat(problemOf(poll(session))).isEqualTo(Problem.SET_MISSING);
    assertThat(problemOf(sets.openSession(set.id(), "me"))).isEqualTo(Problem.SET_MISSING);
    session.close().join();
  }

  @Test
  void aSessionWithoutAQueueIsAnErrorAndKeepsNobodyOut() {
    habits.omitQueueUrls(true);
    assertThat(failureOf(this::open)).hasMessageContaining("names no queue");
    assertThat(set.owner()).isEmpty();
  }

  @Test
  void aConnectionThatFallsSilentEndsAtTheDeadline() {
    habits.flavour(Flavour.ACQUIRING);
    Session session = open();
    calls.failAll(new Fault.Silence(), POLL);

    assertThat(failureOf(session.poll(0, 5, ofMillis(200))::join))
        .hasMessageContainingAll("wait for a message of scale set 1", "no answer within 200ms")
        .hasMessageNotContaining("sessionId")
        .hasFieldOrPropertyWithValue("temporary", true);
  }

  @Test
  void aPollThatIsCancelledDropsItsConnection() {
    habits.holdPollsFor(ofMinutes(10));
    var waiting = open().poll(0, 5, ofMinutes(10));
    await().atMost(PATIENCE).until(set::isPolled);
    waiting.cancel(true);
    await().atMost(PATIENCE).until(() -> !set.isPolled());
  }

  @Test
  void aFailedAcknowledgementIsAnError() {
    Session session = open();
    calls.fail(ACKNOWLEDGE, 1, new Fault.Status(500));
    calls.fail(ACKNOWLEDGE, 2, new Fault.Answer(200, "<html>"));

    assertThat(failureOf(session.acknowledge(1)::join).status()).isEqualTo(500);
    assertThat(failureOf(session.acknowledge(1)::join).status()).isEqualTo(502);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "{}", "null", "<html>", "{\"messageType\":\"x\"}"})
  void aSuccessWithoutAMessageIsAnError(String body) {
    calls.fail(POLL, 1, new Fault.Answer(200, body));
    assertThat(failureOf(poll(open())::join).isTemporary()).isTrue();
  }

  @Test
  void itemsAreReadInAnyCaseAndOddOnesHoldUpNoOthers() {
    set.say(
        "{\"messageType\":\"JobPaused\",\"jobId\":\"a\"}",
        "{\"messageType\":\"JobAssigned\"}",
        "{\"messageType\":\"JobAssigned\",\"jobId\":\"b\",\"workflowRunId\":{}}",
        "null",
        """
        {"MessageType":"JobCompleted","JOBID":"c","Result":"Canceled","RunnerName":"","new":[1],
         "queueTime":"0001-01-01T00:00:00","finishTime":"2026-01-02T04:04:05.1234567+01:00"}
        """);
    Message message = take(open());

    var finished = Instant.parse("2026-01-02T03:04:05.1234567Z");
    var job = new Item.Job("c", 0, 0, "", "", "", List.of(), null, null, null, finished);
    assertThat(message.items()).containsExactly(new Item.Completed(job, "canceled", null));
    assertThat(message.skipped()).hasSize(4).first().asString().contains("JobPaused");
  }

  @Test
  void aMessageMayHoldOnlyStatisticsOrLackThem() {
    Session session = open();
    set.say();
    assertThat(take(session))
        .isEqualTo(
            new Message(100_000_001, new Statistics(0, 0, 0, 0, 0, 0, 0), List.of(), List.of()));

    String odd = "{\"MessageId\":7,\"messageType\":\"Other\",\"statistics\":{}}";
    calls.fail(POLL, 1, new Fault.Answer(200, odd));
    assertThat(take(session))
        .isEqualTo(new Message(7, null, List.of(), List.of("a message of type Other")));
  }

  @Test
  void hundredsOfPollsWaitWithoutAThreadEach() {
    habits.holdPollsFor(ofMinutes(10));
    habits.letSessionsLingerFor(ofMinutes(10));
    int threads = Thread.activeCount();
    List<HostedSet> many =
        IntStream.range(0, 300)
            .mapToObj(n -> standIn.scaleSets().create("orgs/acme", "set-" + n))
            .toList();
    var polls =
        many.stream()
            .map(one -> sets.openSession(one.id(), "me").join().poll(0, 5, ofMinutes(10)))
            .toList();
    await().atMost(PATIENCE).until(() -> many.stream().allMatch(HostedSet::isPolled));
    assertThat(Thread.activeCount() - threads).isLessThan(100);

    many.forEach(one -> standIn.jobs().queue(JobSpec.of("acme/app", one.name())));
    assertThat(polls).allMatch(poll -> poll.join().orElseThrow().items().size() == 1);
    assertThat(calls.toRestApi()).isEqualTo(2);
  }

  private Session open() {
    return sets.openSession(set.id(), "me").join();
  }

  private static CompletableFuture<Optional<Message>> poll(Session session) {
    return session.poll(0, 5, PATIENCE);
  }

  private static Message take(Session session) {
    Message message = poll(session).join().orElseThrow();
    session.acknowledge(message.id()).join();
    return message;
  }

  private Problem problemOf(CompletableFuture<?> call) {
    return ((ScaleSetException) failureOf(call::join)).problem();
  }

  private void revokeTokens() {
    standIn.scaleSets().revokeAdminTokens();
    standIn.scaleSets().revokeQueueTokens();
  }
}
