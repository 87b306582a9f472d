package io.runnel.scaler.rules;

import static io.runnel.scaler.rules.Declared.pool;
import static io.runnel.schemas.JobState.BACKLOG;
import static io.runnel.schemas.JobState.EXPIRED;
import static io.runnel.schemas.JobState.RESERVED;
import static io.runnel.schemas.JobState.WAITING;
import static java.time.Duration.ofDays;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.runnel.schemas.command.Request;
import io.runnel.schemas.event.JobUpdate.Source;
import io.runnel.schemas.event.JobUpdate.Status;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** An approved job always gets one runner, and a waiting one holds none for long. */
class ApprovalsTest {
  @ParameterizedTest
  @ValueSource(strings = {"QWQ", "WQ", "QQW", "WQQ"})
  void anApprovedJobKeepsItsRunnerHoweverSlowlyThatStarts(String order) {
    var fleet = new Scenario(pool("p"));
    order
        .chars()
        .forEach(event -> fleet.say("a", event == 'Q' ? Status.QUEUED : Status.WAITING, null));

    fleet.expect("p", 1).ready("p-r1").after(ofMinutes(2)).expect("p", 1).expectJob("a", RESERVED);
  }

  @Test
  void aJobFirstSeenWaitingHoldsNothing() {
    new Scenario(pool("p"))
        .waiting("a")
        .expect("p", 0)
        .after(ofHours(1))
        .expect("p", 0)
        .expectJob("a", WAITING);
  }

  @Test
  void aQueuedJobGivesUpItsPlaceOnceARunnerHasStoodIdleForIt() {
    var fleet = new Scenario(pool("p")).queued("a").waiting("a").after(ofMinutes(2)).expect("p", 1);

    fleet
        .ready("p-r1")
        .after(ofSeconds(59))
        .expect("p", 1)
        .after(ofSeconds(1))
        .expect("p", 0)
        .expectJob("a", WAITING);
  }

  @Test
  void withThePoolFullItKeepsItsTurnUntilThatCanBeTried() {
    var fleet =
        new Scenario(pool("p").max(1))
            .ready("p-r1")
            .started("busy", "p-r1")
            .queued("a")
            .waiting("a");
    fleet.after(ofMinutes(10)).expectJob("a", BACKLOG);

    fleet
        .completed("busy", "p-r1")
        .expectJob("a", RESERVED)
        .ready("p-r2")
        .after(ofSeconds(60))
        .expect("p", 0);
    fleet.queued("a").expect("p", 1);
  }

  @Test
  void anApprovalAfterThreeDaysGetsARunnerAndARedeliveryDoesNot() {
    var fleet = new Scenario(pool("p"));
    var created = fleet.update("a", Status.QUEUED, null, Source.WEBHOOK);
    fleet.send(created).waiting("a").afterALull(ofDays(3)).expect("p", 0).expectJob("a", WAITING);

    fleet
        .send(created)
        .expect("p", 0)
        .queued("a")
        .expect("p", 1)
        .after(ofHours(1))
        .expectJob("a", RESERVED);
  }

  @Test
  void withCredentialsGitHubIsAskedAtOnce() {
    var fleet =
        new Scenario(pool("p")).withCredentials().queued("a").waiting("a").after(Duration.ZERO);
    assertThat(fleet.requests)
        .contains(new Request(new Request.CheckJobs("acme/app", 1, List.of(fleet.id("a")))));

    fleet.apiSays("a", Status.WAITING).expect("p", 0).apiSays("a", Status.QUEUED).expect("p", 1);
  }

  @Test
  void anAnswerThatTheApprovalOvertookRewindsNothing() {
    var fleet =
        new Scenario(pool("p")).withCredentials().queued("a").waiting("a").after(Duration.ZERO);

    fleet.queued("a").apiSays("a", Status.WAITING).expect("p", 1).expectJob("a", RESERVED);
  }

  @Test
  void theDayInTheQueueBeginsWithTheApproval() {
    var fleet =
        new Scenario(pool("p").max(0))
            .queued("a")
            .waiting("a")
            .afterAGapOf(ofHours(23))
            .queued("a");

    fleet.afterAGapOf(ofHours(23)).expectJob("a", BACKLOG);
  }

  @Test
  void aWaitingJobExpiresAfter35Days() {
    var fleet = new Scenario(pool("p")).waiting("a");

    fleet
        .afterALull(ofDays(34))
        .expectJob("a", WAITING)
        .afterALull(ofDays(1))
        .expectJob("a", EXPIRED);
  }
}
