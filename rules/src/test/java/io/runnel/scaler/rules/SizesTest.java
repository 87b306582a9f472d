package io.runnel.scaler.rules;

import static io.runnel.scaler.rules.Declared.pool;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.runnel.schemas.JobState;
import io.runnel.schemas.Reason;
import io.runnel.schemas.Schedule;
import io.runnel.schemas.Schedule.Frequency;
import java.time.DayOfWeek;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class SizesTest {
  private static final List<DayOfWeek> WEEKDAYS = List.of(DayOfWeek.values()).subList(0, 5);

  @Test
  void theScaleDownDelayStartsNoRunnerInPlaceOfOneThatHasFinished() {
    var fleet = new Scenario(pool("p").scaleDownDelay(ofSeconds(60)));
    IntStream.range(0, 20)
        .forEach(i -> fleet.queued("j" + i).ready("p-r" + i).started("j" + i, "p-r" + i));
    fleet.after(ofSeconds(5)).expect("p", 20);

    for (int i = 0; i < 20; i++) {
      fleet.completed("j" + i, "p-r" + i).expect("p", 19 - i).gone("p-r" + i).expect("p", 19 - i);
    }
  }

  @Test
  void theScaleDownDelayKeepsARunnerThatHasHadNoJob() {
    var fleet =
        new Scenario(pool("p").scaleDownDelay(ofSeconds(60)))
            .queued("a")
            .ready("p-r1")
            .completed("a", null);

    fleet.after(ofSeconds(59)).expect("p", 1).after(ofSeconds(1)).expect("p", 0);
  }

  @Test
  void theScaleDownDelayKeepsLastingRunners() {
    var fleet =
        new Scenario(pool("p").persistent().scaleDownDelay(ofSeconds(60)))
            .ready("p-r1")
            .started("a", "p-r1");

    fleet.completed("a", "p-r1").expect("p", 1).after(ofSeconds(60)).expect("p", 0);
  }

  @Test
  void aNewJobIsAskedForAlthoughTheSizeStays() {
    var fleet =
        new Scenario(pool("p").max(1)).started("a", "p-r1").queued("b").after(ofSeconds(30));

    fleet.completed("a", "p-r1").expect("p", 1);

    assertThat(fleet.command("p").wantedAt()).isEqualTo(fleet.now);
    assertThat(fleet.command("p").reserved()).isEqualTo(1);
  }

  @Test
  void aNewlyFoundPoolKeepsItsReplicasForTheAdoptionHold() {
    var fleet = new Scenario(pool("p").foundWith(20)).expect("p", 20).completed("unknown", "p-r1");

    fleet
        .snapshot(pool("p").foundWith(20))
        .after(ofSeconds(599))
        .expect("p", 20)
        .after(ofSeconds(1))
        .expect("p", 0);
    fleet.snapshot(pool("p").foundWith(7)).expect("p", 0);
  }

  @Test
  void theAdoptionHoldBeginsWhenTheTargetIsFound() {
    var fleet =
        new Scenario(pool("p").persistent().trouble(Reason.TARGET_MISSING, "No such Deployment."))
            .after(ofMinutes(30));

    fleet
        .declare(pool("p").persistent().foundWith(20))
        .expect("p", 20)
        .after(ofMinutes(10))
        .expect("p", 0);
  }

  @Test
  void aLoweredMaximumSparesRunningJobs() {
    var fleet = new Scenario(pool("p")).started("a", "p-r1").started("b", "p-r2").queued("c");

    fleet.declare(pool("p").max(1)).expect("p", 2).expectJob("c", JobState.BACKLOG);
  }

  @Test
  void aScheduleFollowsLocalTimeAcrossAClockChangeAndSparesBusyRunners() {
    var officeHours =
        new Schedule(
            new Schedule.Weekly(WEEKDAYS, 9 * 60, 18 * 60, "Europe/Berlin"), 10, null, null);
    var fleet = new Scenario(pool("p").schedules(officeHours)).expect("p", 0);

    // In winter, 09:00 in Berlin is 08:00 UTC.
    fleet.after(ofMinutes(59)).expect("p", 0).after(ofMinutes(1)).expect("p", 10);
    fleet.started("a", "p-r1").started("b", "p-r2").after(ofHours(9)).expect("p", 2);
    fleet.completed("a", "p-r1").completed("b", "p-r2").expect("p", 0);

    at(fleet, "2026-03-28T12:00:00Z").expect("p", 0);
    at(fleet, "2026-03-30T06:59:00Z").expect("p", 0).after(ofMinutes(1)).expect("p", 10);
    at(fleet, "2026-03-30T15:59:00Z").expect("p", 10).after(ofMinutes(1)).expect("p", 0);
  }

  @Test
  void aScheduledMaximumHoldsBackTheBacklogOverNight() {
    var night =
        new Schedule(
            new Schedule.Weekly(List.of(DayOfWeek.SUNDAY), 22 * 60, 8 * 60, "UTC"), null, 1, null);
    var fleet =
        new Scenario(pool("p").max(2).schedules(night)).queued("a").queued("b").expect("p", 1);

    fleet.after(ofHours(1)).expect("p", 2).expectJob("b", JobState.RESERVED);
  }

  @Test
  void aMonthlyOverrideSkipsShortMonthsAndStopsAtItsEnd() {
    var window =
        new Schedule.Recurring(
            Instant.parse("2026-01-31T10:00:00Z"),
            Instant.parse("2026-01-31T12:00:00Z"),
            Frequency.MONTHLY,
            Instant.parse("2026-05-31T10:00:00Z"));
    var fleet = new Scenario(pool("p").minIdle(1).schedules(new Schedule(window, null, null, 4)));

    at(fleet, "2026-03-31T10:00:00Z").expect("p", 4).after(ofHours(2)).expect("p", 1);
    at(fleet, "2026-04-30T11:00:00Z").expect("p", 1);
    at(fleet, "2026-05-31T11:00:00Z").expect("p", 4);
    at(fleet, "2026-07-31T11:00:00Z").expect("p", 1);
  }

  private static Scenario at(Scenario fleet, String time) {
    return fleet.afterAGapOf(Duration.between(fleet.now, Instant.parse(time))).after(Duration.ZERO);
  }
}
