package io.runnel.scaler.rules;

import static io.runnel.scaler.rules.Declared.pool;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofDays;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.runnel.schemas.JobState;
import io.runnel.schemas.Reason;
import io.runnel.schemas.Schedule;
import io.runnel.schemas.Sha256;
import io.runnel.schemas.decision.Change;
import io.runnel.schemas.event.ClusterReport;
import io.runnel.schemas.event.ClusterReport.PoolReport;
import io.runnel.schemas.event.Drain;
import io.runnel.schemas.event.Event;
import io.runnel.schemas.event.JobUpdate;
import io.runnel.schemas.event.Tick;
import io.runnel.schemas.state.FinishedJob;
import io.runnel.schemas.state.Fleet;
import io.runnel.schemas.state.Stored;
import io.runnel.schemas.wire.Wire;
import java.time.DayOfWeek;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class DeciderTest {
  @Test
  void anUnreadableRecordIsSetAsideAndTheLogGoesOn() {
    var fleet =
        new Scenario(pool("p"))
            .send("garbage".getBytes(UTF_8))
            .send((byte[]) null)
            .queued("a")
            .expect("p", 1);

    assertThat(fleet.changes)
        .filteredOn(change -> change.reason() == Reason.SET_ASIDE)
        .hasSize(2)
        .first()
        .extracting(Change::message)
        .asString()
        .contains("not in Avro's single-object encoding");
  }

  @Test
  void anEventOnWhichARuleThrowsChangesNothing() {
    var fleet = new Scenario(pool("p")).queued("a", "gpu");
    List<PoolReport> pools =
        List.of(pool("other/gpu", "gpu").report(), pool("other/odd").namedBy("(").report());
    List<Stored.Entry> before = besidesTheFleet(fleet);

    fleet.send(
        new ClusterReport("other", "uid", 1, 0, true, pools, List.of(), List.of(), List.of()));

    assertThat(fleet.changes.get(fleet.changes.size() - 1).reason()).isEqualTo(Reason.SET_ASIDE);
    assertThat(besidesTheFleet(fleet)).isEqualTo(before);
    fleet
        .queued("b", "gpu")
        .expectJob("b", JobState.UNMATCHED)
        .declare(pool("gpu", "gpu"))
        .expect("gpu", 2);
  }

  @Test
  void aTimeZoneThatTheScalerDoesNotKnowStopsOnlyItsPool() {
    var nowhere =
        new Schedule(
            new Schedule.Weekly(List.of(DayOfWeek.MONDAY), 0, 1, "Mars/Olympus"), 1, null, null);

    var fleet = new Scenario(pool("odd").schedules(nowhere), pool("p")).queued("a").expect("p", 1);

    assertThat(fleet.command("odd").message()).contains("does not know the time zone Mars/Olympus");
  }

  @Test
  void aStoreThatFailsCostsNoEvent() {
    var broken =
        new FinishedJobs() {
          @Override
          public FinishedJob get(long id) {
            throw new IllegalStateException("The disk is full");
          }

          @Override
          public void put(FinishedJob job) {}
        };
    byte[] queued =
        Wire.EVENT.encode(
            new Event(
                new Scenario()
                    .update("a", JobUpdate.Status.QUEUED, null, JobUpdate.Source.WEBHOOK)));

    assertThatThrownBy(() -> new Decider(1, List.of(), broken).decide(0, Scenario.START, queued))
        .hasMessage("The disk is full");
  }

  @Test
  void timeNeverGoesBack() {
    Decider decider = new Decider();
    byte[] tick = Wire.EVENT.encode(new Event(new Tick()));
    var unused = decider.decide(0, Scenario.START, tick);

    assertThat(decider.decide(1, Scenario.START.minusSeconds(5), tick).at())
        .isEqualTo(Scenario.START);
  }

  @Test
  void aDecisionsHashCoversEarlierEventsThatDecidedNothing() {
    byte[] tick = Wire.EVENT.encode(new Event(new Tick()));
    byte[] drain = Wire.EVENT.encode(new Event(new Drain("a", null, true, "ops")));
    Decider decider = new Decider();
    assertThat(decider.decide(0, Scenario.START, tick).decisions()).isEmpty();

    Step.Recorded recorded = decider.decide(1, Scenario.START, drain).decisions().get(0);

    Sha256 events =
        Chain.afterEvent(
            Chain.afterEvent(Sha256.ZERO, 0, Scenario.START, tick), 1, Scenario.START, drain);
    assertThat(Wire.DECISION.decode(recorded.bytes())).isEqualTo(recorded.decision());
    assertThat(recorded.decision().hash()).isEqualTo(Chain.afterDecision(events, recorded.bytes()));
  }

  @Test
  void newRulesRecordTheStateThatTheyTakeOver() {
    var fleet = new Scenario(pool("p")).queued("a");
    List<Stored> live = fleet.stored().stream().map(Stored::new).toList();

    fleet.restart(Decider.RULES_VERSION + 1).queued("b").queued("c");

    assertThat(fleet.changes)
        .filteredOn(Change.Handover.class::isInstance)
        .flatMap(change -> ((Change.Handover) change).state())
        .isEqualTo(live);
  }

  @Test
  void aDecisionTooLargeForOneRecordComesInParts() {
    var fleet = new Scenario();
    IntStream.range(0, 20).forEach(job -> fleet.queued("j" + job, "x".repeat(40_000)));
    fleet.decisions.clear();

    fleet.after(ofDays(1)).expectJob("j0", JobState.EXPIRED).expectJob("j19", JobState.EXPIRED);

    assertThat(fleet.decisions).hasSize(2).allMatch(bytes -> bytes.length < 500_000);
  }

  @Test
  void aCompletedJobShrinksToAFewBytes() {
    var fleet =
        new Scenario(pool("p"))
            .queued("a")
            .after(ofSeconds(1))
            .started("a", "p-r1")
            .after(ofSeconds(1))
            .completed("a", "p-r1");

    assertThat(Wire.STORED.encode(new Stored(fleet.last("a").finished()))).hasSizeLessThan(50);
  }

  private static List<Stored.Entry> besidesTheFleet(Scenario fleet) {
    return fleet.stored().stream().filter(entry -> !(entry instanceof Fleet)).toList();
  }
}
