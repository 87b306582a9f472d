package io.runnel.scaler;

import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import io.runnel.scaler.rules.Step;
import io.runnel.schemas.PoolId;
import io.runnel.schemas.Reason;
import io.runnel.schemas.Size;
import io.runnel.schemas.command.Command;
import io.runnel.schemas.command.Request;
import io.runnel.schemas.state.Pool;
import java.time.Instant;
import java.util.List;
import org.apache.kafka.streams.processor.api.MockProcessorContext;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class CommitsTest {
  private static final PoolId POOL = PoolId.parse("local/ci/linux");

  private final MockProcessorContext<Void, Void> context = new MockProcessorContext<>();
  private final Commits commits = new Commits(context);

  @BeforeEach
  void setTheClock() {
    context.setCurrentSystemTimeMs(10_000);
  }

  @Test
  void aRiseAndAnEventThatCommandsNothingAskForNone() {
    commits.after(resize(1, 2));
    commits.after(step(List.of(), List.of(), List.of()));

    assertThat(context.committed()).isFalse();
    assertThat(context.scheduledPunctuators()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2})
  void aSizeThatDoesNotRiseIsCommittedAtOnce(int desired) {
    commits.after(resize(2, desired));

    assertThat(context.committed()).isTrue();
  }

  @ParameterizedTest
  @CsvSource({"10200, true", "10400, false"})
  void aRiseIsCommittedOnlyIfItCouldOvertakeAFall(long at, boolean committed) {
    commits.after(resize(2, 1));
    context.resetCommit();
    context.setCurrentSystemTimeMs(at);
    commits.after(resize(1, 2));

    assertThat(context.committed()).isEqualTo(committed);
  }

  @Test
  void aRequestIsCommittedAtOnce() {
    commits.after(step(List.of(), List.of(new Request(new Request.ListGroups("acme"))), List.of()));

    assertThat(context.committed()).isTrue();
  }

  @Test
  void aScalerThatIsBehindLeavesThemToTheInterval() {
    context.setCurrentSystemTimeMs(12_001);
    commits.after(resize(9, 8));
    assertThat(context.committed()).isFalse();

    context.setCurrentSystemTimeMs(12_000);
    commits.after(resize(8, 7));
    assertThat(context.committed()).isTrue();
  }

  @Test
  void thoseThatFollowCloselyShareOne() {
    commits.after(resize(9, 8));
    context.resetCommit();
    context.setCurrentSystemTimeMs(10_030);
    commits.after(resize(8, 7));
    commits.after(resize(7, 6));

    assertThat(context.committed()).isFalse();
    assertThat(context.scheduledPunctuators()).hasSize(1);
    var deferred = context.scheduledPunctuators().get(0);
    assertThat(deferred.getInterval()).isEqualTo(ofMillis(70));
    deferred.getPunctuator().punctuate(10_100);
    assertThat(context.committed()).isTrue();
    assertThat(deferred.cancelled()).isTrue();
  }

  private static Step resize(int from, int to) {
    var scale = new Command.Scale(POOL, to, 0, to, Instant.EPOCH, Reason.DEMAND, "");
    return step(
        List.of(new Command(scale)), List.of(), List.of(new Step.Write("", pool(from), pool(to))));
  }

  private static Step step(
      List<Command> commands, List<Request> requests, List<Step.Write> writes) {
    return new Step(Instant.ofEpochMilli(10_000), List.of(), commands, requests, writes);
  }

  private static Pool pool(int desired) {
    var size = new Size(desired, 0, desired, 0, 0, true);
    var sizing = new Pool.Sizing(size, Reason.DEMAND, "", 0, Instant.EPOCH, Instant.EPOCH, null);
    return new Pool(null, 0, Instant.EPOCH, false, null, null, sizing);
  }
}
