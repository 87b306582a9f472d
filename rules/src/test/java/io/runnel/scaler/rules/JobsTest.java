package io.runnel.scaler.rules;

import static io.runnel.scaler.rules.Declared.pool;
import static io.runnel.schemas.JobState.BACKLOG;
import static io.runnel.schemas.JobState.COMPLETED;
import static io.runnel.schemas.JobState.EXPIRED;
import static io.runnel.schemas.JobState.RESERVED;
import static io.runnel.schemas.JobState.RUNNING;
import static java.time.Duration.ofDays;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.runnel.schemas.Pod;
import io.runnel.schemas.Reason;
import io.runnel.schemas.command.Command.Work;
import io.runnel.schemas.event.JobUpdate.Source;
import io.runnel.schemas.event.JobUpdate.Status;
import io.runnel.schemas.state.Job;
import io.runnel.schemas.state.Runner;
import org.junit.jupiter.api.Test;

/** Events come twice, late, or never, and GitHub chooses the runner. */
class JobsTest {
  @Test
  void onlyThePoolThatRanAJobShrinks() {
    var fleet =
        new Scenario(
            pool("small", "default", "small").minIdle(1).max(5),
            pool("medium", "medium").max(8),
            pool("large", "large").max(8));
    for (int i = 1; i <= 6; i++) {
      fleet.queued("j" + i, "self-hosted");
    }
    for (int i = 1; i <= 3; i++) {
      fleet.started("j" + i, "small-r" + i).started("j" + (i + 3), "medium-r" + i);
    }
    fleet.expect("small", 4).expect("medium", 3).expect("large", 0);

    for (int i = 1; i <= 3; i++) {
      fleet.completed("j" + (i + 3), "medium-r" + i).expect("medium", 3 - i).expect("small", 4);
    }
    for (int i = 1; i <= 3; i++) {
      fleet.completed("j" + i, "small-r" + i);
    }
    fleet.expect("small", 1).expect("medium", 0).expect("large", 0);
    assertThat(fleet.stored()).noneMatch(Job.class::isInstance);
  }

  @Test
  void aJobCountsWhereItRunsAndNotWhereItWasReserved() {
    var fleet = new Scenario(pool("a"), pool("b")).queued("job").expect("a", 1).expect("b", 0);

    fleet.started("job", "b-r1").expectJob("job", RUNNING, "b").expect("a", 0).expect("b", 1);
  }

  @Test
  void completionsOfJobsThatWereNeverQueuedTakeNothingAway() {
    var fleet = new Scenario(pool("p")).queued("a");
    for (int i = 1; i <= 4; i++) {
      fleet.completed("passed" + i, "p-r" + i);
    }
    fleet.completed("skipped", null).expect("p", 1).expectJob("a", RESERVED);
  }

  @Test
  void lateEventsDoNotReviveACancelledJob() {
    var fleet = new Scenario(pool("p")).queued("a").completed("a", null).expect("p", 0);

    fleet.started("a", "p-r1").queued("a").expect("p", 0).expectJob("a", COMPLETED);
    fleet.afterAGapOf(ofDays(7)).queued("a").expect("p", 0);
  }

  @Test
  void aFinishedJobIsForgottenAfterEightDays() {
    var fleet = new Scenario(pool("p")).completed("a", null);

    fleet.afterAGapOf(ofDays(8)).queued("a").expect("p", 1);
  }

  @Test
  void aRedeliveryAndASecondHookGetNoSecondRunner() {
    var fleet = new Scenario(pool("p"));
    var delivery = fleet.update("a", Status.QUEUED, null, Source.WEBHOOK);

    fleet.send(delivery).send(delivery).queued("a").expect("p", 1);
    assertThat(fleet.last("a").reason()).isEqualTo(Reason.REPEAT);
  }

  @Test
  void aJobThatPollsListAsWellCountsOnce() {
    var fleet = new Scenario(pool("p")).queued("a");
    for (int poll = 0; poll < 3; poll++) {
      fleet
          .after(ofSeconds(30))
          .send(fleet.update("a", Status.QUEUED, null, Source.POLL))
          .expect("p", 1);
    }
  }

  @Test
  void aJobFirstSeenRunningIsAdopted() {
    new Scenario(pool("p"))
        .started("a", "p-r1")
        .expect("p", 1)
        .queued("a")
        .expectJob("a", RUNNING, "p")
        .expect("p", 1);
  }

  @Test
  void aForeignRunnerCountsInNoPool() {
    new Scenario(pool("p"))
        .queued("a")
        .started("a", "GitHub Actions 7")
        .expectJob("a", RUNNING, null)
        .expect("p", 0);
  }

  @Test
  void aPoolDoesNotOwnTheRunnersOfOneWhoseNameItBegins() {
    var fleet = new Scenario(pool("build"), pool("build-large"));

    fleet.started("a", "build-large-r1").expectJob("a", RUNNING, "build-large");
    fleet.started("b", "build-other-r1").expectJob("b", RUNNING, null);
  }

  @Test
  void aReportedPodBeatsAGuessFromTheName() {
    var fleet =
        new Scenario(pool("east/p"), pool("west/p"))
            .queued("a")
            .started("a", "p-r1")
            .expect("east/p", 1);

    fleet.ready("west/p-r1").expect("east/p", 0).expect("west/p", 1);
    assertThat(fleet.last("a").pod())
        .isEqualTo(new Pod("p-r1", "uid-west/p-r1", "node-1", "runner:1"));
    assertThat(fleet.work("west/p-r1")).isEqualTo(Work.BUSY);
  }

  @Test
  void silenceDoesNotEndARunningJobBeforeGitHubWould() {
    var fleet =
        new Scenario(pool("p").reservationTimeout(ofMinutes(10)))
            .ready("p-r1")
            .started("a", "p-r1");

    fleet.after(ofHours(6)).expect("p", 1).expectJob("a", RUNNING);
    fleet.afterALull(ofDays(5)).expect("p", 0).expectJob("a", EXPIRED);
  }

  @Test
  void aJobWhoseRunnerWentBeforeItsStartArrivedIsEnded() {
    var fleet =
        new Scenario(pool("p").max(2))
            .queued("a")
            .queued("b")
            .queued("c")
            .queued("d")
            .ready("p-r1", "p-r2");

    fleet.gone("p-r1").expect("p", 2).started("a", "p-r1").expect("p", 2);

    fleet.expectJob("a", EXPIRED).expectJob("c", RESERVED).expectJob("d", BACKLOG);
    assertThat(fleet.last("a").reason()).isEqualTo(Reason.RUNNER_LOST);
  }

  @Test
  void aPodThatExitsAheadOfItsCompletionIsNotReplaced() {
    var fleet = new Scenario(pool("p").scaleDownDelay(ofMinutes(1))).queued("a").ready("p-r1");
    var start = fleet.update("a", Status.IN_PROGRESS, "p-r1", Source.WEBHOOK);

    fleet.send(start).gone("p-r1").expect("p", 0).send(start).expect("p", 0);
    fleet.after(ofSeconds(30)).completed("a", "p-r1").expect("p", 0).expectJob("a", COMPLETED, "p");
  }

  @Test
  void aRunnerIsMarkedBusyThenDoneThenNotAtAll() {
    var fleet = new Scenario(pool("p")).ready("p-r1");

    assertThat(fleet.started("a", "p-r1").work("p-r1")).isEqualTo(Work.BUSY);
    assertThat(fleet.completed("a", "p-r1").work("p-r1")).isEqualTo(Work.DONE);
    assertThat(fleet.gone("p-r1").work("p-r1")).isEqualTo(Work.NONE);
    assertThat(fleet.stored()).noneMatch(Runner.class::isInstance);
  }

  @Test
  void aLastingRunnerThatStartsAnotherJobHasEndedTheFirst() {
    var fleet =
        new Scenario(pool("p").persistent()).ready("p-r1").started("a", "p-r1").after(ofMinutes(1));

    fleet.started("b", "p-r1").expectJob("a", EXPIRED).expect("p", 1);
    assertThat(fleet.completed("a", "p-r1").work("p-r1")).isEqualTo(Work.BUSY);
    assertThat(fleet.completed("b", "p-r1").work("p-r1")).isEqualTo(Work.NONE);
  }

  @Test
  void newsFromGitHubOverturnsAnExpiryButARedeliveryDoesNot() {
    var fleet = new Scenario(pool("p"));
    var first = fleet.update("a", Status.QUEUED, null, Source.WEBHOOK);
    fleet.send(first).afterALull(ofHours(24)).expectJob("a", EXPIRED).expect("p", 0);

    fleet.send(first).expect("p", 0).queued("a").expect("p", 1);
  }

  @Test
  void aJobOnAPodThatTookItsNameUnseenIsKept() {
    var lasting = pool("p").persistent();
    var fleet = new Scenario(lasting).ready("p-r0").started("a", "p-r0");

    fleet.generation++;
    fleet.snapshot(lasting, "p-r0").expectJob("a", RUNNING).expect("p", 1);
    assertThat(fleet.work("p-r0")).isEqualTo(Work.BUSY);

    fleet.generation++;
    fleet.ready("p-r0").expectJob("a", EXPIRED);
  }
}
