package io.runnel.scaler.rules;

import static org.assertj.core.api.Assertions.assertThat;

import io.runnel.schemas.Reason;
import io.runnel.schemas.decision.Change;
import io.runnel.schemas.event.Checkpoint;
import io.runnel.schemas.event.Tick;
import io.runnel.schemas.state.FinishedJob;
import io.runnel.schemas.state.Stored;
import io.runnel.schemas.wire.Wire;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CheckpointsTest {
  /** Enough for three pieces. */
  private static final int JOBS = 2_400;

  private final Map<Long, FinishedJob> listed = new HashMap<>();

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void thePiecesAddUpToTheStateAtTheLastThoughJobsGoOnBetweenThem(boolean crashing) {
    Scenario fleet = large(Wire.FORMAT);
    Random random = new Random(1);
    int pieces = 0;
    for (; fleet.said(Reason.CHECKPOINT_ENDED).isEmpty(); pieces++) {
      for (int i = 0; i < 20; i++) {
        fleet.queued("new-" + pieces + "-" + i).completed("job-" + random.nextInt(JOBS), null);
      }
      int before = fleet.changes.size();
      (crashing ? fleet.restart(Decider.RULES_VERSION) : fleet).send(new Checkpoint(0));
      assertThat(recordsIn(fleet.changes.subList(before, fleet.changes.size())))
          .isBetween(1, 1_001);
    }

    assertThat(pieces).isEqualTo(3);
    assertThat(statesIn(fleet)).singleElement().isEqualTo(Set.copyOf(fleet.stored()));
    assertThat(listed)
        .isEqualTo(
            fleet.changes.stream()
                .flatMap(
                    change ->
                        change instanceof Change.JobChange job
                            ? Stream.ofNullable(job.finished())
                            : Stream.empty())
                .collect(Collectors.toMap(FinishedJob::id, job -> job, (older, newer) -> newer)));
  }

  @Test
  void aRepeatedRequestBeginsNoSecondOneAndTheOldFormatNone() {
    Scenario fleet =
        new Scenario(Declared.pool("linux")).send(new Checkpoint(0)).send(new Checkpoint(0));

    assertThat(fleet.said(Reason.CHECKPOINT_BEGUN)).hasSize(1);
    assertThat(
            new Scenario(1, Declared.pool("linux"))
                .send(new Checkpoint(0))
                .said(Reason.CHECKPOINT_BEGUN))
        .isEmpty();
  }

  @Test
  void aLeapOfTheClockGivesOneUpAndTheNextIsWhole() {
    Scenario fleet = large(Wire.FORMAT).send(new Checkpoint(0)).afterAGapOf(Duration.ofHours(1));
    while (fleet.said(Reason.CHECKPOINT_ENDED).isEmpty()) {
      fleet.send(new Checkpoint(0));
    }

    assertThat(fleet.said(Reason.CHECKPOINT_BEGUN)).hasSize(2);
    assertThat(statesIn(fleet)).singleElement().isEqualTo(Set.copyOf(fleet.stored()));
  }

  @Test
  void newRulesLeaveALargeStateToTheNextCheckpoint() {
    Scenario fleet = large(1).restart(Decider.RULES_VERSION + 1).send(new Tick());

    assertThat(fleet.said(Reason.CHECKPOINT_AWAITED)).hasSize(1);
    assertThat(recordsIn(fleet.changes)).isOne();
  }

  private static Scenario large(int format) {
    Scenario fleet = new Scenario(format, Declared.pool("linux").max(5));
    for (int i = 0; i < JOBS; i++) {
      fleet = i % 2 == 0 ? fleet.completed("job-" + i, null) : fleet.queued("job-" + i);
    }
    return fleet;
  }

  private List<Set<Stored.Entry>> statesIn(Scenario fleet) {
    var reader = new CheckpointReader(job -> listed.put(job.id(), job));
    return fleet.decisions.stream()
        .flatMap(bytes -> reader.take(Wire.DECISION.decode(bytes)).stream())
        .map(Set::copyOf)
        .toList();
  }

  private static int recordsIn(List<Change> changes) {
    return changes.stream()
        .mapToInt(change -> change instanceof Change.Handover piece ? piece.state().size() : 0)
        .sum();
  }
}
