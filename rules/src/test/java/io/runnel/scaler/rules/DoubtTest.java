package io.runnel.scaler.rules;

import static io.runnel.scaler.rules.Declared.pool;
import static java.time.Duration.ofDays;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.runnel.schemas.JobState;
import io.runnel.schemas.Reason;
import io.runnel.schemas.RunnerPhase;
import io.runnel.schemas.Schedule;
import io.runnel.schemas.command.Command;
import io.runnel.schemas.event.ClusterReport;
import io.runnel.schemas.event.JobUpdate.Source;
import io.runnel.schemas.event.JobUpdate.Status;
import io.runnel.schemas.event.Rejections;
import io.runnel.schemas.state.Fleet;
import io.runnel.schemas.state.Job;
import io.runnel.schemas.state.Pool;
import java.time.DayOfWeek;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What is merely uncertain is never recorded as final. */
class DoubtTest {
  private static Declared forbidden() {
    return pool("p").persistent().trouble(Reason.PERMISSION_MISSING, "Pods may not be listed.");
  }

  private static Scenario running(int format) {
    return new Scenario(format, pool("p").persistent()).ready("p-r1", "p-r2").started("a", "p-r1");
  }

  @Test
  void aSnapshotProvesNothingAboutAPoolWhosePodsCannotBeSeen() {
    var fleet = running(2).snapshot(forbidden().unobserved()).after(ofMinutes(20));

    fleet.expectJob("a", JobState.RUNNING, "p").expect("p", 1);
    assertThat(fleet.stored())
        .filteredOn(io.runnel.schemas.state.Runner.class::isInstance)
        .noneMatch(it -> it.toString().contains("GONE"));
  }

  @Test
  void anActuatorThatCannotSaySoLosesNoJobEither() {
    running(1)
        .snapshot(forbidden())
        .after(ofMinutes(20))
        .expectJob("a", JobState.RUNNING, "p")
        .expect("p", 1);
  }

  @Test
  void aRunnerThatWasKeptOnlyForItsJobGoesWithIt() {
    var fleet = running(2).snapshot(forbidden()).completed("a", "p-r1");

    assertThat(fleet.stored()).noneMatch(record -> record.key().endsWith("/p-r1"));
  }

  @Test
  void theSamePodRevivesAJobThatWasGivenUp() {
    var fleet = running(2).snapshot(pool("p").persistent()).expectJob("a", JobState.EXPIRED);

    fleet.ready("p-r1").expectJob("a", JobState.RUNNING, "p").expect("p", 1);

    assertThat(fleet.work("p-r1")).isEqualTo(Command.Work.BUSY);
    fleet.completed("a", "p-r1").expectJob("a", JobState.COMPLETED).expect("p", 0);
  }

  @Test
  void anotherPodOfThatNameRevivesNothing() {
    var fleet = running(2).gone("p-r1");
    fleet.generation++;

    fleet.ready("p-r1").expectJob("a", JobState.EXPIRED);
  }

  @Test
  void gitHubIsAskedAboutAJobWhosePodWentUnseenAndItsWordRevivesIt() {
    var fleet = running(1).withCredentials().snapshot(pool("p").persistent());
    assertThat(fleet.requests).last().asString().contains("CheckJobs", "" + fleet.id("a"));

    fleet
        .send(fleet.update("a", Status.IN_PROGRESS, "p-r1", Source.CHECK))
        .expectJob("a", JobState.RUNNING, "p");
  }

  @Test
  void gitHubsWordDoesNotReviveAJobWhosePodWasSeenToGo() {
    var fleet = running(2).gone("p-r1");

    fleet
        .send(fleet.update("a", Status.IN_PROGRESS, "p-r1", Source.POLL))
        .expectJob("a", JobState.EXPIRED);
    assertThat(fleet.said(Reason.RUNNER_LOST)).hasSize(1);
  }

  @Test
  void anIdleRunnerBesideAnOverdueJobIsReplacedEvenAtTheMaximum() {
    var fleet = new Scenario(pool("p").min(1).max(1)).ready("p-r1").after(ofHours(1)).queued("a");
    assertThat(fleet.after(ofMinutes(2)).command("p").suspects()).isEmpty();

    fleet.after(ofMinutes(1)).expect("p", 1);

    assertThat(fleet.command("p").suspects()).containsExactly("p-r1");
    assertThat(fleet.command("p").reason()).isEqualTo(Reason.SUSPECT_RUNNERS);
    assertThat(fleet.gone("p-r1").ready("p-r2").command("p").suspects()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2})
  void theMinimumDoesNotSwallowTheHelp(int format) {
    var fleet =
        new Scenario(format, pool("p").min(3).max(10))
            .ready("p-r1", "p-r2", "p-r3")
            .after(ofHours(1));

    fleet.queued("a").queued("b").expect("p", 3).after(ofMinutes(3)).expect("p", 5);

    assertThat(fleet.command("p").suspects()).hasSize(format == 1 ? 0 : 3);
  }

  @Test
  void noRunnerIsSuspectWhileANewerJobMayJustHaveTakenIt() {
    var fleet =
        new Scenario(pool("p")).ready("p-r1").queued("held").after(ofSeconds(170)).queued("b");

    assertThat(fleet.after(ofSeconds(59)).command("p").suspects()).isEmpty();
    assertThat(fleet.after(ofSeconds(1)).command("p").suspects()).containsExactly("p-r1");
  }

  @Test
  void aJobThatNoRunnerTakesCostsEverFewerReplacements() {
    var fleet = new Scenario(pool("p").max(1)).queued("a").ready("p-r1");
    int runners = 1;

    for (int minute = 0; minute < 120; minute++) {
      if (!fleet.after(ofMinutes(1)).command("p").suspects().isEmpty()) {
        fleet.gone("p-r" + runners).ready("p-r" + ++runners);
      }
    }

    assertThat(runners).isBetween(4, 8);
  }

  @Test
  void podsThatCannotStartSendTheirJobsElsewhereAtOnce() {
    var fleet =
        new Scenario(pool("p").priority(1), pool("q"))
            .queued("a")
            .pods(RunnerPhase.STARTING, "p-r1");

    fleet.declare(pool("p").priority(1).trouble(Reason.PODS_NOT_STARTING, "ImagePullBackOff."));

    fleet.expectJob("a", JobState.RESERVED, "q");
    assertThat(fleet.last("a").message()).contains("ImagePullBackOff");
  }

  @Test
  void theStoryNamesAnEvictionThatIsHeardOfAfterTheFailure() {
    var fleet = new Scenario(pool("p")).ready("p-r1").started("a", "p-r1").completed("a", "p-r1");

    fleet.after(ofSeconds(5)).evicted("p-r1", RunnerPhase.GONE).expectJob("a", JobState.COMPLETED);

    assertThat(fleet.last("a").message()).contains("Evicted: The node was low on memory");
  }

  @Test
  void theStoryNamesAnEvictionOnceIfItIsHeardOfFirst() {
    var fleet = new Scenario(pool("p")).ready("p-r1").started("a", "p-r1");

    fleet
        .evicted("p-r1", RunnerPhase.TERMINATING)
        .completed("a", "p-r1")
        .evicted("p-r1", RunnerPhase.GONE);

    assertThat(fleet.said(Reason.RUNNER_DISRUPTED)).singleElement().asString().contains("Evicted");
  }

  @Test
  void aJobThatHasBeenQueuedForOverAYearGetsNoRunner() {
    var fleet = new Scenario(pool("p")).describe("a", "acme/app", List.of("linux"));
    fleet.afterAGapOf(ofDays(450)).heartbeat("local");

    for (int poll = 0; poll < 2; poll++) {
      fleet
          .send(fleet.update("a", Status.QUEUED, null, Source.POLL))
          .expectJob("a", JobState.EXPIRED)
          .expect("p", 0);
    }
  }

  @Test
  void aJobThatMayHaveBeenApprovedLatelyGetsOne() {
    var fleet = new Scenario(pool("p")).describe("a", "acme/app", List.of("linux"));
    fleet.afterAGapOf(ofDays(3)).heartbeat("local");

    fleet
        .send(fleet.update("a", Status.QUEUED, null, Source.POLL))
        .after(ofHours(1))
        .expectJob("a", JobState.RESERVED);
  }

  @Test
  void aWaitStartsWhenGitHubMadeTheJob() {
    var fleet =
        new Scenario(pool("p"))
            .describe("a", "acme/app", List.of("linux"))
            .after(ofHours(1))
            .queued("a");

    assertThat(fleet.stored())
        .filteredOn(Job.class::isInstance)
        .extracting(job -> ((Job) job).standing().queuedAt())
        .containsExactly(Scenario.START);
  }

  @Test
  void refusalsAreCountedByCause() {
    var fleet =
        new Scenario()
            .send(new Rejections(401, "Wrong.", null, 5))
            .send(new Rejections(401, "Missing.", null, 1));

    assertThat(fleet.stored())
        .filteredOn(Fleet.class::isInstance)
        .flatMap(it -> ((Fleet) it).rejected())
        .extracting(it -> it.rejections().count() + " " + it.rejections().message())
        .containsExactly("5 Wrong.", "1 Missing.");
  }

  @Test
  void aDeposedActuatorsSnapshotIsRefused() {
    var fleet = running(2).send(snapshotOf(7, 2, false));

    fleet.send(snapshotOf(6, 1, true)).expectJob("a", JobState.RUNNING, "p");

    assertThat(fleet.answer.verdict()).isEqualTo(Command.Verdict.RESYNC);
    assertThat(fleet.said(Reason.POOL_RETIRED)).isEmpty();
  }

  @Test
  void aLeaseThatWasMadeAnewCountsOnceTheClusterHasFallenSilent() {
    var fleet = running(2).send(snapshotOf(7, 9, false)).silence("local").after(ofMinutes(1));

    assertThat(fleet.send(snapshotOf(8, 1, false)).answer.verdict())
        .isEqualTo(Command.Verdict.ACCEPTED);
  }

  @Test
  void sizesAndMarksAreSentAgainAfterASnapshot() {
    var fleet = running(2);
    fleet.orders.clear();

    fleet.snapshot(pool("p").persistent(), "p-r1", "p-r2");

    assertThat(fleet.orders)
        .extracting(it -> it.order().key())
        .containsExactly("local/ci/p/p-r1", "local/ci/p", "local/#uid-local");
  }

  @Test
  void sizesAndMarksAreSentAgainForASnapshotThatFormat1LeavesOpen() {
    var fleet = running(1);
    fleet.orders.clear();

    fleet.send(snapshotOf(7, 0, false));

    assertThat(fleet.orders)
        .extracting(it -> it.order().key())
        .containsExactly("local/ci/p/p-r1", "local/ci/p", "local/#uid-local");
  }

  @Test
  void aCommandIsNotSentForItsWordingAlone() {
    var fleet = new Scenario(pool("p").trouble(Reason.CONFLICT, "One way to say it."));
    fleet.orders.clear();

    fleet.declare(pool("p").trouble(Reason.CONFLICT, "Another way."));

    assertThat(fleet.orders).extracting(Command::order).hasOnlyElementsOfType(Command.Answer.class);
  }

  @Test
  void aRecordWhoseDeadlineThrowsIsSetAsideAloneAndOnce() {
    var fleet = new Scenario(pool("odd", "odd").scaleDownDelay(ofMinutes(1)), pool("p", "p"));
    fleet.queued("x", "odd").completed("x", null);
    Pool odd =
        (Pool)
            fleet.stored().stream()
                .filter(it -> it.key().endsWith("/odd"))
                .findFirst()
                .orElseThrow();
    // As when the scaler moves to a JDK that lacks the zone.
    var nowhere =
        new Schedule(
            new Schedule.Weekly(List.of(DayOfWeek.MONDAY), 0, 1, "Mars/Olympus"), 1, null, null);
    fleet.restartWith(
        new Pool(
            pool("odd", "odd").schedules(nowhere).report(),
            1,
            odd.foundAt(),
            false,
            null,
            null,
            odd.sizing()));
    fleet.now = fleet.now.plusSeconds(61);

    fleet.queued("a", "p").queued("b", "p").expect("p", 2);

    assertThat(fleet.said(Reason.SET_ASIDE))
        .singleElement()
        .asString()
        .contains("pool/local/ci/odd", "ZoneRulesException");
    assertThat(fleet.failures).singleElement().asString().contains("Mars/Olympus");
  }

  private static ClusterReport snapshotOf(long session, long term, boolean whole) {
    return new ClusterReport(
        "local", "uid-local", session, 0, whole, List.of(), List.of(), List.of(), List.of(), term);
  }
}
