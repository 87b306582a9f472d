package io.runnel.actuator.link;

import static org.assertj.core.api.Assertions.assertThat;

import io.runnel.schemas.PoolId;
import io.runnel.schemas.Reason;
import io.runnel.schemas.command.Command;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class RisesTest {
  private static final PoolId POOL = PoolId.parse("local/ci/linux");

  private final Rises rises = new Rises();

  @BeforeEach
  void fiveAreCommittedForEventTen() {
    assertThat(rises.committed(10, scale(5))).containsExactly(scale(5));
  }

  @Test
  void onlyARiseIsObeyedBeforeItsCommit() {
    assertThat(rises.early(11, scale(4))).isEmpty();
    assertThat(rises.early(12, scale(5))).isEmpty();
    assertThat(rises.early(13, new Command.Retire(POOL))).isEmpty();
    assertThat(rises.early(14, new Command.Mark(POOL, "a", Command.Work.NONE, Instant.EPOCH)))
        .isEmpty();
    assertThat(rises.early(15, scale(6).withSuspects(List.of("a")))).containsExactly(scale(6));
  }

  @Test
  void anEarlierCommitDoesNotUndoItButALaterOneDoes() {
    assertThat(rises.early(12, scale(7))).containsExactly(scale(7));

    assertThat(rises.committed(11, scale(6))).isEmpty();
    assertThat(rises.committed(12, scale(7))).containsExactly(scale(7));
    assertThat(rises.committed(13, scale(2))).containsExactly(scale(2));
  }

  @Test
  void aHigherSizeThatASuccessorCommitsForAnEarlierEventWinsAtOnce() {
    assertThat(rises.early(12, scale(6))).containsExactly(scale(6));

    assertThat(rises.committed(11, scale(9))).containsExactly(scale(9));
  }

  @Test
  void anAbortedRiseEndsWhenAnyCommittedRecordPassesIt() {
    var answer = new Command.Answer("local", "uid", 1, 1, Command.Verdict.ACCEPTED, Duration.ZERO);
    assertThat(rises.early(12, scale(6))).containsExactly(scale(6));
    assertThat(rises.committed(11, scale(2))).isEmpty();

    assertThat(rises.committed(13, answer)).containsExactly(scale(2), answer);
  }

  @Test
  void aRiseThatALaterCommitHasOvertakenIsNotObeyed() {
    assertThat(rises.committed(20, scale(3))).containsExactly(scale(3));

    assertThat(rises.early(12, scale(7))).as("read late").isEmpty();
  }

  @Test
  void aRetiredPoolDoesNotRise() {
    assertThat(rises.committed(11, new Command.Retire(POOL))).hasSize(1);

    assertThat(rises.early(12, scale(7))).isEmpty();
  }

  private static Command.Scale scale(int desired) {
    return new Command.Scale(POOL, desired, 0, desired, Instant.EPOCH, Reason.DEMAND, "");
  }
}
