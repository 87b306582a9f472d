package io.runnel.scaler.rules;

import static io.runnel.scaler.rules.Declared.pool;
import static java.time.Duration.ofDays;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.runnel.schemas.JobState;
import io.runnel.schemas.Reason;
import io.runnel.schemas.event.JobUpdate.Source;
import io.runnel.schemas.event.JobUpdate.Status;
import io.runnel.schemas.wire.Wire;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LeapsTest {
  private final Scenario fleet =
      new Scenario(pool("p").reservationTimeout(ofMinutes(30)))
          .ready("p-r1", "p-r2")
          .started("a", "p-r1")
          .queued("b");

  @ParameterizedTest
  @ValueSource(ints = {7, 1, -7})
  void oneStrayAppendTimeEndsNoJobDatesNothingAndFreezesNothing(int days) {
    fleet.describe("c", "acme/app", List.of("linux"));
    fleet.now = Scenario.START.plus(ofDays(days));
    fleet.queued("c");
    fleet.now = Scenario.START.plusSeconds(1);
    fleet.queued("d").expectJob("a", JobState.RUNNING).expect("p", 4);

    assertThat(fleet.said(Reason.CLOCK_LEAPT))
        .hasSize(2)
        .allMatch(it -> it.contains("broker's clock"));
    assertThat(fleet.decisions)
        .map(bytes -> Wire.DECISION.decode(bytes).at())
        .allMatch(at -> Duration.between(Scenario.START, at).abs().toSeconds() <= 1);
    assertThat(fleet.after(ofSeconds(170)).said(Reason.OVERDUE)).isEmpty();
    assertThat(fleet.after(ofSeconds(20)).said(Reason.OVERDUE)).hasSize(3);
  }

  @Test
  void afterARealOutageEachTimerGoesOnWhereItStood() {
    fleet.after(ofMinutes(20)).afterAGapOf(ofDays(7)).after(ofMinutes(9));
    fleet.expectJob("a", JobState.RUNNING).expectJob("b", JobState.RESERVED);

    fleet.after(ofMinutes(2)).expectJob("b", JobState.EXPIRED);
    assertThat(fleet.said(Reason.CLUSTER_SILENT)).isEmpty();
  }

  @Test
  void aJobThatGitHubMadeAfterAnOutageIsDatedAfterIt() {
    fleet.now = Scenario.START.plus(ofHours(1));

    fleet.queued("c");

    assertThat(Wire.DECISION.decode(fleet.decisions.get(fleet.decisions.size() - 1)).at())
        .isEqualTo(fleet.now);
  }

  @Test
  void aJobThatStartedDuringAnOutageOnAReusedNameIsNotLost() {
    var lasting = new Scenario(pool("p").persistent()).ready("p-r0").gone("p-r0");
    lasting.now = Scenario.START.plus(ofHours(1));
    var start = lasting.update("a", Status.IN_PROGRESS, "p-r0", Source.PULL);

    lasting.afterAGapOf(ofHours(1)).send(start).expectJob("a", JobState.RUNNING, "p");
  }
}
