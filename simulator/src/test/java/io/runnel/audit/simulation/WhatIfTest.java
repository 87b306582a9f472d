package io.runnel.audit.simulation;

import static io.runnel.audit.Recording.QUIET;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.runnel.audit.Script;
import io.runnel.audit.simulation.WhatIf.Autoscaler;
import io.runnel.audit.simulation.WhatIf.Outcome;
import io.runnel.schemas.Timing;
import io.runnel.schemas.event.JobUpdate.Status;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class WhatIfTest {
  private static final List<String> LINUX = List.of("linux", "self-hosted");
  private static final Conditions CLEAN =
      new Conditions(ofSeconds(30), 0, 0, Duration.ZERO, true, 1);

  private final Workload workload = new Workload(null, null);

  @ParameterizedTest
  @EnumSource
  void aLoneJobWaitsForItsRunnerToStart(Autoscaler autoscaler) {
    job(0, 5, LINUX);
    job(0, 5, List.of("windows"));

    Outcome outcome = play(autoscaler, 0, 5, CLEAN);

    assertThat(outcome.waitSeconds().max()).isBetween(30.0, 36.0);
    assertThat(outcome)
        .extracting(
            Outcome::jobs,
            Outcome::unmatched,
            Outcome::stranded,
            Outcome::runners,
            Outcome::busyMinutes)
        .containsExactly(2, 1, 0, 1, 5.0);
    assertThat(outcome.cost()).isEqualTo(0.06);
  }

  @ParameterizedTest
  @EnumSource
  void aWarmRunnerBuysAShortWaitWithIdleMinutes(Autoscaler autoscaler) {
    job(0, 5, LINUX);
    job(60, 5, LINUX);

    Outcome warm = play(autoscaler, 1, 5, CLEAN);

    assertThat(warm.waitSeconds().max()).isEqualTo(1);
    assertThat(warm.idleMinutes()).isBetween(55.0, 66.0);
  }

  @Test
  void jobsThatOutlastTheirReservationsAreStrandedByArcsRuleAlone() {
    IntStream.range(0, 5).forEach(i -> job(0, 25, LINUX));

    assertThat(play(Autoscaler.RUNNEL, 0, 1, CLEAN).stranded()).isZero();
    assertThat(play(Autoscaler.ORACLE, 0, 1, CLEAN).stranded()).isZero();
    assertThat(play(Autoscaler.ARC, 0, 1, CLEAN).stranded()).isPositive();
  }

  @Test
  void whenEveryDeliveryIsLostOnlyRepairRunsTheJobs() {
    job(0, 5, LINUX);

    assertThat(
            play(
                    Autoscaler.RUNNEL,
                    0,
                    5,
                    new Conditions(ofSeconds(30), 1, 0, Duration.ZERO, true, 1))
                .stranded())
        .isZero();
    assertThat(
            play(
                    Autoscaler.RUNNEL,
                    0,
                    5,
                    new Conditions(ofSeconds(30), 1, 0, Duration.ZERO, false, 1))
                .stranded())
        .isOne();
  }

  @Test
  void recordedJobsArePlayedAsTheyCameAndRan() {
    Script script =
        new Script()
            .at(2)
            .job(1, "acme/app", Status.QUEUED, null)
            .job(2, "acme/app", Status.QUEUED, null);
    script
        .at(3)
        .job(1, "acme/app", Status.IN_PROGRESS, "someone-elses")
        .at(10)
        .job(1, "acme/app", Status.COMPLETED, "someone-elses");

    workload.addRecorded(script.recorded(), null, QUIET);

    assertThat(workload.jobs())
        .containsExactly(new Work(Script.START, ofMinutes(7), "acme/app", List.of("self-hosted")));
  }

  @Test
  void aMistypedYearIsRefusedAndNotPlayed() {
    job(0, 5, LINUX);
    job(60 * 24 * 3650, 5, LINUX);

    assertThatThrownBy(() -> play(Autoscaler.RUNNEL, 0, 5, CLEAN))
        .hasMessageContaining("at most 400 days");
  }

  private void job(int minute, int minutes, List<String> labels) {
    workload.add(
        new Work(Script.START.plus(ofMinutes(minute)), ofMinutes(minutes), "acme/app", labels));
  }

  private Outcome play(Autoscaler autoscaler, int minIdle, int maxRunners, Conditions conditions) {
    return WhatIf.play(
        workload,
        Map.of(Script.POOL, Script.pool(LINUX, minIdle, maxRunners)),
        autoscaler,
        Timing.DEFAULTS,
        conditions,
        QUIET);
  }
}
