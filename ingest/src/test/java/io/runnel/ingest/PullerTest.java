package io.runnel.ingest;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.runnel.github.Credentials;
import io.runnel.github.GitHub;
import io.runnel.github.GitHubException;
import io.runnel.github.Hook;
import io.runnel.github.RateLimitedException;
import io.runnel.sandbox.github.Call;
import io.runnel.sandbox.github.Fault;
import io.runnel.sandbox.github.Weather;
import io.runnel.schemas.event.JobUpdate;
import io.runnel.schemas.event.JobUpdate.Source;
import io.runnel.schemas.event.JobUpdate.Status;
import java.net.HttpURLConnection;
import java.net.URI;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PullerTest extends AgainstStandIn {
  private final io.runnel.sandbox.github.Hook hook = standIn.addHook("orgs/acme");
  private final StoppedClock clock = new StoppedClock();
  @TempDir private Path dir;
  @AutoClose private CursorFile cursors;

  @BeforeEach
  void openCursors() {
    cursors = new CursorFile(dir.resolve("cursors.json"));
  }

  @Test
  void besideAWebhookOnlyWhatFailedIsFetched() {
    try (WebhookServer server = listen("secret")) {
      hook.deliverTo(urlOf(server), "secret");
      Puller puller = puller(Instant.now());
      drain(puller);
      queue();
      hook.loseNext("queued");
      long lost = queue();
      drain(puller);
      drain(puller);

      assertThat(events.updates())
          .hasSize(2)
          .filteredOn(update -> update.source() == Source.PULL)
          .extracting(JobUpdate::jobId)
          .containsExactly(lost);
      assertThat(standIn.calls().count(Call.GET_DELIVERY)).isOne();
    }
  }

  @Test
  void everyEventArrivesThoughWebhooksAreLostRepeatedAndReordered() {
    try (WebhookServer server = listen("secret")) {
      Puller puller = puller(Instant.now());
      hook.deliverTo(urlOf(server), "secret")
          .weather(Weather.CALM.losing(0.1).repeating(0.3).delayingUpTo(ofMillis(200)));
      for (int n = 0; n < 200; n++) {
        startRunner("r" + n);
        standIn.jobs().finish(queue());
      }
      drain(puller);

      assertThat(
              events.updates().stream()
                  .map(update -> update.jobId() + " " + update.status())
                  .distinct())
          .hasSize(600);
      assertThat(standIn.calls().count(Call.GET_DELIVERY))
          .isPositive()
          .isEqualTo(hook.deliveries().stream().filter(delivery -> !delivery.succeeded()).count());
    }
  }

  @Test
  void aFailureThatWasRedeliveredIsNotFetched() throws Exception {
    try (WebhookServer server = listen("secret")) {
      Puller puller = puller(Instant.now());
      hook.deliverTo(urlOf(server), "secret").loseNext("queued");
      queue();
      settle(hook);
      var redeliver =
          (HttpURLConnection)
              URI.create(
                      "%s/orgs/acme/hooks/%d/deliveries/%d/attempts"
                          .formatted(standIn.url(), hook.id(), hook.deliveries().get(0).id()))
                  .toURL()
                  .openConnection();
      redeliver.setRequestMethod("POST");
      redeliver.setRequestProperty("Authorization", "Bearer " + standIn.credentials().token());
      assertThat(redeliver.getResponseCode()).isEqualTo(202);
      drain(puller);

      assertThat(events.updates()).extracting(JobUpdate::source).containsExactly(Source.WEBHOOK);
    }
  }

  @Test
  void theVeryFirstPullAlsoFindsWhatWentToThePreviousReceiver() {
    try (WebhookServer previous = listen("secret")) {
      hook.deliverTo(urlOf(previous), "secret");
      long before = queue();
      drain(puller(Instant.now().plusSeconds(60)));
      queue();
      drain(puller(Instant.now().plusSeconds(60)));

      assertThat(events.updates())
          .filteredOn(update -> update.source() == Source.PULL)
          .extracting(JobUpdate::jobId)
          .containsExactly(before);
    }
  }

  @Test
  void theVeryFirstPullWaitsForADeliveryThatStepsOutOfLine() {
    try (WebhookServer previous = listen("secret")) {
      hook.deliverTo(urlOf(previous), "secret");
      queue();
      Puller puller = puller(Instant.now().plusSeconds(60));
      standIn.calls().failAll(new Fault.Status(500), Call.GET_DELIVERY);
      stepOutOfLine(puller);

      standIn.calls().heal();
      clock.advance(ofSeconds(15));
      drain(puller);

      assertThat(events.updates())
          .extracting(JobUpdate::source)
          .containsExactly(Source.WEBHOOK, Source.PULL);
      assertThat(cursors.load(Hook.ofOrganization("acme", hook.id()))).isPresent();
    }
  }

  @Test
  void aPayloadThatAppearsMinutesLateIsStillFetched() {
    long job = queue();
    Puller puller = puller(null);
    standIn.calls().failAll(new Fault.Status(404), Call.GET_DELIVERY);
    stepOutOfLine(puller);
    for (int minute = 0; minute < Window.OVERLAP.toMinutes(); minute++) {
      clock.advance(ofMinutes(1));
      drain(puller);
    }

    standIn.calls().heal();
    clock.advance(ofMinutes(10));
    drain(puller);

    assertThat(events.updates()).extracting(JobUpdate::jobId).containsExactly(job);
  }

  @Test
  void aBurstWithALateRowAndARestartMidwayArrivesOnce() {
    Puller first = puller(null);
    drain(first);
    hook.ping();
    hook.listNextLate(ofSeconds(3));
    List<Long> jobs = LongStream.range(0, 250).map(n -> queue()).boxed().toList();
    settle(hook);
    assertThat(first.run()).as("there is more to fetch").isTrue();

    cursors.close();
    openCursors();
    Puller second = puller(null);
    await().pollInterval(ofMillis(20)).until(() -> !second.run() && events.updates().size() >= 250);

    assertThat(Long.toString(hook.deliveries().get(0).id())).hasSize(19);
    assertThat(events.updates())
        .extracting(JobUpdate::jobId)
        .containsExactlyInAnyOrderElementsOf(jobs);
    assertThat(standIn.calls().count(Call.GET_DELIVERY)).isEqualTo(250);
  }

  @Test
  void theCursorPassesADeliveryOnlyOnceItIsDurable() {
    Puller puller = puller(null);
    long job = queue();
    events.down = true;
    clock.advance(ofMinutes(20));
    assertThatThrownBy(() -> drain(puller)).hasMessageContaining("Kafka did not confirm");

    events.down = false;
    drain(puller(null));
    assertThat(events.updates()).extracting(JobUpdate::jobId).containsExactly(job);
  }

  @Test
  void theCursorForgetsWhatHasLeftTheOverlap() {
    Puller puller = puller(null);
    queue();
    drain(puller);
    Instant nextSecond = Instant.now().plusSeconds(1);
    await().until(() -> Instant.now().isAfter(nextSecond));
    queue();
    clock.advance(Window.OVERLAP.plusMinutes(2));
    drain(puller);
    drain(puller);
    drain(puller(null));

    assertThat(cursors.load(Hook.ofOrganization("acme", hook.id())).orElseThrow().handled())
        .containsExactly(hook.deliveries().get(1).id());
    assertThat(events.updates()).hasSize(2);
  }

  @Test
  void oldNewsIsToldBackwards() {
    standIn.jobs().cancel(queue());
    clock.advance(ofMinutes(30));
    drain(puller(null));
    assertThat(events.updates())
        .extracting(JobUpdate::status)
        .containsExactly(Status.COMPLETED, Status.QUEUED);
  }

  @Test
  void whenQuotaIsShortQueuedJobsGoFirst() {
    Puller puller = puller(null);
    drain(puller);
    IntStream.range(0, 10).forEach(n -> standIn.jobs().cancel(queue()));
    standIn.limits().primary(12, ofHours(1));

    assertThatThrownBy(() -> drain(puller)).isInstanceOf(RateLimitedException.class);
    assertThat(events.updates())
        .hasSize(10)
        .extracting(JobUpdate::status)
        .containsOnly(Status.QUEUED);
  }

  @Test
  void theLastOfTheQuotaIsKeptForJobsThatAreYetToBeQueued() {
    Puller puller = puller(null);
    standIn.limits().primary(100, ofHours(1));
    for (int n = 0; n < 31; n++) {
      standIn.jobs().cancel(queue());
      drain(puller);
    }

    for (int n = 0; n < 3; n++) {
      standIn.jobs().cancel(queue());
      assertThatThrownBy(() -> drain(puller)).isInstanceOf(RateLimitedException.class);
    }

    assertThat(events.updates())
        .extracting(JobUpdate::status)
        .endsWith(Status.COMPLETED, Status.QUEUED, Status.QUEUED, Status.QUEUED);
  }

  @Test
  void aDeliveryThatKeepsFailingHoldsUpNoOtherAndIsNotLost() {
    Puller puller = puller(null);
    long stuck = queue();
    long next = queue();
    IntStream.rangeClosed(1, 3)
        .forEach(n -> standIn.calls().fail(Call.GET_DELIVERY, n, new Fault.Status(500)));

    stepOutOfLine(puller);
    clock.advance(ofSeconds(15));
    drain(puller);
    assertThat(events.updates()).extracting(JobUpdate::jobId).containsExactly(next, stuck);
  }

  @ParameterizedTest
  @CsvSource({"200,{}", "404,<html>"})
  void aDeliveryIsNotGivenUpForAnswersThatAreNotGitHubs(int status, String body) {
    long job = queue();
    Puller puller = puller(null);
    standIn.calls().failAll(new Fault.Answer(status, body), Call.GET_DELIVERY);
    stepOutOfLine(puller);
    tryAgain(puller, 10);
    standIn.calls().failAll(new Fault.Status(404), Call.GET_DELIVERY);
    tryAgain(puller, 1);

    standIn.calls().heal();
    tryAgain(puller, 1);

    assertThat(events.updates()).extracting(JobUpdate::jobId).containsExactly(job);
  }

  @Test
  void aDeliveryThatGitHubKeepsDenyingIsGivenUp() {
    queue();
    Puller puller = puller(null);
    standIn.calls().failAll(new Fault.Status(404), Call.GET_DELIVERY);
    stepOutOfLine(puller);
    tryAgain(puller, 10);

    assertThat(standIn.calls().count(Call.GET_DELIVERY)).isEqualTo(9);
  }

  @Test
  void anEmptyPageMidwayThroughTheLogDoesNotMoveTheCursor() {
    Puller puller = puller(null);
    drain(puller);
    long oldest = queue();
    settle(hook);
    Instant nextSecond = Instant.now().plusSeconds(1);
    await().until(() -> Instant.now().isAfter(nextSecond));
    IntStream.range(0, 100).forEach(n -> hook.ping());
    clock.advance(ofMinutes(20));
    standIn.calls().fail(Call.LIST_DELIVERIES, 2, new Fault.Answer(200, "[]"));
    drain(puller);

    drain(puller(null));

    assertThat(events.updates()).extracting(JobUpdate::jobId).containsExactly(oldest);
  }

  private void tryAgain(Puller puller, int times) {
    for (int n = 0; n < times; n++) {
      clock.advance(ofHours(2));
      drain(puller);
    }
  }

  @Test
  void repositoryAndAppHooksArePulledToo() {
    var ofRepository = standIn.addHook("repos/acme/app");
    var ofApp = standIn.addHook("app");
    GitHub app =
        client(
            new Credentials.App(
                standIn.credentials().appId(), standIn.credentials()::appPrivateKey, null));
    long job = queue();
    settle(ofRepository);
    settle(ofApp);
    drain(
        new Puller(
            app,
            Hook.ofRepository("acme/app", ofRepository.id()),
            cursors,
            new PulledEvents(updates),
            null,
            clock));
    drain(new Puller(app, Hook.APP, cursors, new PulledEvents(updates), null, clock));
    assertThat(events.updates()).extracting(JobUpdate::jobId).containsExactly(job, job);
  }

  @Test
  void pullingEverythingCostsLittleMoreThanThreeCallsAJob() {
    assertThat(callsPerJob(puller(null))).isBetween(3.0, 3.5);
  }

  @Test
  void besideAHealthyWebhookAJobCostsUnderHalfACall() {
    try (WebhookServer server = listen("secret")) {
      hook.deliverTo(urlOf(server), "secret");
      assertThat(callsPerJob(puller(Instant.now()))).isLessThanOrEqualTo(0.5);
    }
  }

  /** Runs 300 jobs, three between two pulls: 2,160 an hour at the default interval. */
  private double callsPerJob(Puller puller) {
    int jobs = 300;
    for (int n = 1; n <= jobs; n++) {
      startRunner("r" + n);
      standIn.jobs().finish(queue());
      if (n % 3 == 0) {
        drain(puller);
      }
    }
    assertThat(events.updates()).hasSize(3 * jobs);
    return (double) standIn.calls().answeredWith(200) / jobs;
  }

  private Puller puller(Instant listeningSince) {
    return new Puller(
        github,
        Hook.ofOrganization("acme", hook.id()),
        cursors,
        new PulledEvents(updates),
        listeningSince,
        clock);
  }

  private void stepOutOfLine(Puller puller) {
    assertThatThrownBy(() -> drain(puller)).isInstanceOf(GitHubException.class);
    assertThatThrownBy(() -> drain(puller)).isInstanceOf(GitHubException.class);
    drain(puller);
  }

  private void drain(Puller puller) {
    settle(hook);
    boolean more = true;
    while (more) {
      more = puller.run();
    }
  }
}
