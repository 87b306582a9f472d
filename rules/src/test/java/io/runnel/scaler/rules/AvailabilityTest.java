package io.runnel.scaler.rules;

import static io.runnel.scaler.rules.Declared.pool;
import static io.runnel.schemas.JobState.BACKLOG;
import static io.runnel.schemas.JobState.EXPIRED;
import static io.runnel.schemas.JobState.RESERVED;
import static io.runnel.schemas.JobState.RUNNING;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.runnel.schemas.Reason;
import io.runnel.schemas.RunnerPhase;
import io.runnel.schemas.command.Command;
import io.runnel.schemas.command.Command.Verdict;
import io.runnel.schemas.decision.Change;
import io.runnel.schemas.event.ClusterReport;
import io.runnel.schemas.event.Drain;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class AvailabilityTest {
  private final Declared preferred = pool("a/p").priority(1).max(10).scaleDownDelay(ofMinutes(1));
  private final Scenario fleet = new Scenario(preferred, pool("b/q"));

  @Test
  void jobsThatAClusterCannotScheduleSpillToAnother() {
    sixJobsOfWhichTwoFit().after(ofSeconds(179)).expect("a/p", 6).expect("b/q", 0);

    fleet.after(ofSeconds(1)).expect("a/p", 2).expect("b/q", 4);
    assertThat(fleet.last("j5").message())
        .contains("a/ci/p takes at most 2 (Its pods cannot be scheduled)");
  }

  @Test
  void aRecoveredPoolIsTriedAgainGently() {
    sixJobsOfWhichTwoFit().after(ofMinutes(3)).gone("a/p-r2", "a/p-r3", "a/p-r4", "a/p-r5");
    fleet.queued("soon").expectJob("soon", RESERVED, "b/q");

    fleet
        .after(ofMinutes(1))
        .queued("probe")
        .queued("next")
        .expectJob("probe", RESERVED, "a/p")
        .expectJob("next", RESERVED, "b/q");

    // The probe fails, so the next pause is twice as long.
    fleet
        .pods(RunnerPhase.UNSCHEDULABLE, "a/p-r6")
        .after(ofMinutes(3))
        .expectJob("probe", RESERVED, "b/q")
        .gone("a/p-r6");
    fleet.after(ofSeconds(119)).queued("early").expectJob("early", RESERVED, "b/q");
    fleet.after(ofMinutes(15));
    assertThat(fleet.command("a/p").reason()).isNotEqualTo(Reason.POOL_RECOVERING);
  }

  @Test
  void withNowhereToSpillAPoolKeepsItsPendingPods() {
    fleet.remove("b/q");
    sixJobsOfWhichTwoFit().after(ofMinutes(10)).expect("a/p", 6).expectJob("j5", BACKLOG);

    fleet.ready("a/p-r2", "a/p-r3", "a/p-r4", "a/p-r5").expectJob("j5", RESERVED).expect("a/p", 6);
  }

  @Test
  void aJobThatAQuotaHoldsBackSaysSoAndThenRuns() {
    fleet.remove("b/q").queued("a").queued("b").ready("a/p-r1").started("a", "p-r1");

    fleet
        .declare(preferred.trouble(Reason.QUOTA_EXCEEDED, "The quota pods admits 1."))
        .expectJob("b", BACKLOG);
    assertThat(fleet.last("b").reason()).isEqualTo(Reason.QUOTA_EXCEEDED);
    fleet.completed("a", "p-r1").expectJob("b", RESERVED).expect("a/p", 1);
  }

  @Test
  void jobsLeaveAPoolWhoseRunnersKeepFailing() {
    fleet
        .queued("a")
        .declare(preferred.trouble(Reason.RUNNERS_FAILING, "Runners exit without a job."));

    fleet.expectJob("a", RESERVED, "b/q").expect("a/p", 0);
    assertThat(fleet.command("a/p").message()).contains("Runners exit without a job");
  }

  @Test
  void reservationsLeaveASilentClusterAndDoNotComeBack() {
    oneRunningAndThreeReserved().silence("a").after(ofSeconds(29)).expect("a/p", 4);

    fleet
        .after(ofSeconds(1))
        .expect("a/p", 1)
        .expect("b/q", 3)
        .expectJob("running", RUNNING, "a/p");
    fleet
        .heartbeat("a")
        .expect("a/p", 1)
        .expect("b/q", 3)
        .queued("new")
        .expectJob("new", RESERVED, "a/p");
  }

  @Test
  void aClusterThatKeepsFallingSilentMustProveItself() {
    fleet
        .silence("a")
        .after(ofSeconds(30))
        .heartbeat("a")
        .silence("a")
        .after(ofSeconds(30))
        .heartbeat("a");

    fleet
        .queued("first")
        .expectJob("first", RESERVED, "b/q")
        .after(ofSeconds(30))
        .queued("second")
        .expectJob("second", RESERVED, "a/p");
  }

  @Test
  void theSilenceOfEveryClusterIsNoticedToo() {
    fleet.queued("a").silence("a").silence("b").after(ofSeconds(30)).expectJob("a", BACKLOG);
  }

  @Test
  void anOutageOfKafkaKillsNoCluster() {
    oneRunningAndThreeReserved().afterAGapOf(ofMinutes(20));

    assertThat(fleet.changes).extracting(Change::reason).doesNotContain(Reason.CLUSTER_SILENT);
    fleet.expectJob("j0", RESERVED, "a/p");
    assertThat(fleet.command("a/p").desired()).isGreaterThanOrEqualTo(4);
  }

  @Test
  void aDrainedClusterFinishesItsJobAndTakesNoMoreWhateverItDeclares() {
    fleet.declare(preferred.min(2));
    oneRunningAndThreeReserved()
        .send(new Drain("a", null, true, "ops"))
        .expect("a/p", 1)
        .expect("b/q", 3);

    fleet
        .declare(preferred)
        .queued("new")
        .expectJob("new", RESERVED, "b/q")
        .completed("running", "p-r1")
        .expect("a/p", 0);
    fleet.send(new Drain("a", null, false, "ops")).expect("a/p", 2);
  }

  @Test
  void onePoolCanBeDrained() {
    fleet
        .queued("a")
        .send(new Drain("a", preferred.id, true, "ops"))
        .declare(preferred)
        .expectJob("a", RESERVED, "b/q");
  }

  @Test
  void aSecondClusterUnderALiveNameIsRefused() {
    var impostor =
        new ClusterReport(
            "a", "another-uid", 9, 0, true, List.of(), List.of(), List.of(), List.of());

    assertThat(fleet.send(impostor).answer.verdict()).isEqualTo(Verdict.REFUSED);
    fleet.queued("job").expectJob("job", RESERVED, "a/p");
    assertThat(fleet.silence("a").after(ofSeconds(30)).send(impostor).answer.verdict())
        .isEqualTo(Verdict.ACCEPTED);
  }

  @Test
  void aReportAfterALostOneIsNotTaken() {
    fleet.send(
        new ClusterReport(
            "a", "uid-a", 1, 5, false, List.of(), List.of(), List.of(), List.of(preferred.id)));

    assertThat(fleet.answer.verdict()).isEqualTo(Verdict.RESYNC);
    fleet.expect("a/p", 0);
  }

  @Test
  void aSnapshotShowsWhatWentWhileTheActuatorWasAway() {
    var local =
        new Scenario(pool("kept"), pool("deleted"))
            .ready("kept-r1", "kept-r2")
            .started("a", "kept-r1")
            .started("b", "kept-r2");

    local
        .snapshot(pool("kept"), "kept-r2")
        .expectJob("a", EXPIRED)
        .expectJob("b", RUNNING)
        .expect("kept", 1);
    assertThat(local.order("deleted")).isInstanceOf(Command.Retire.class);
  }

  private Scenario sixJobsOfWhichTwoFit() {
    IntStream.range(0, 6).forEach(job -> fleet.queued("j" + job));
    return fleet
        .ready("a/p-r0", "a/p-r1")
        .started("j0", "p-r0")
        .started("j1", "p-r1")
        .pods(RunnerPhase.UNSCHEDULABLE, "a/p-r2", "a/p-r3", "a/p-r4", "a/p-r5");
  }

  private Scenario oneRunningAndThreeReserved() {
    return fleet
        .ready("a/p-r1")
        .started("running", "p-r1")
        .queued("j0")
        .queued("j1")
        .queued("j2")
        .expect("a/p", 4);
  }
}
