package io.runnel.cli.admin;

import static org.assertj.core.api.Assertions.assertThat;

import io.runnel.cli.api.Activity;
import io.runnel.schemas.JobState;
import io.runnel.schemas.PoolId;
import io.runnel.schemas.Reason;
import io.runnel.schemas.Size;
import io.runnel.schemas.decision.Change;
import io.runnel.schemas.decision.Decision;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** What is made of decisions that are read newest first. Times are seconds. */
class PastReadersTest {
  private static final PoolId LINUX = PoolId.parse("local/ci/linux");
  private static final PoolId ARM = PoolId.parse("local/ci/arm");

  private final Deque<Decision> newestFirst = new ArrayDeque<>();

  @Test
  void aStepKeepsItsPeakAndASizeHoldsUntilTheNext() {
    decide(0, sized(LINUX, 1));
    decide(1_032, sized(LINUX, 9));
    decide(1_033, sized(LINUX, 2));
    decide(1_045, sized(ARM, 4));

    Activity activity = activity(1_000, 2_199, true);

    assertThat(activity.pools().get(1).desired())
        .hasSizeBetween(119, 120)
        .contains(1, 9)
        .containsOnlyOnce(9)
        .endsWith(2, 2);
    int peak = activity.pools().get(1).desired().indexOf(9);
    assertThat(
            activity
                .from()
                .plusMillis(
                    peak * activity.stepMillis() + activity.pools().get(1).peakMillis().get(peak)))
        .isEqualTo(second(1_032));
    assertThat(activity.pools().get(0).desired()).startsWith((Integer) null).endsWith(4);
    assertThat(activity.cut()).isFalse();
  }

  @Test
  void theBacklogCountsAJobOnceAndUntilItLeaves() {
    decide(0, job(1, JobState.BACKLOG, Reason.POOLS_FULL));
    decide(20, job(2, JobState.BACKLOG, Reason.POOLS_FULL));
    decide(30, job(2, JobState.BACKLOG, Reason.REPEAT));
    decide(40, job(1, JobState.RESERVED, Reason.RESERVED));
    decide(
        50,
        job(3, JobState.BACKLOG, Reason.POOLS_FULL),
        job(3, JobState.RESERVED, Reason.RESERVED));

    List<Integer> backlog = activity(10, 130, true).backlog();

    assertThat(backlog.subList(0, 9)).containsOnly(1);
    assertThat(backlog.subList(9, 29)).containsOnly(2);
    assertThat(backlog.subList(29, 120)).containsOnly(1);
  }

  @Test
  void aPeriodIsCutOnlyIfTheLogGoesFurtherBackThanWasRead() {
    decide(600, sized(LINUX, 1));

    assertThat(activity(0, 660, true).cut()).isFalse();
    assertThat(activity(0, 660, false).cut()).isTrue();
    assertThat(activity(0, 660, false).from()).isBetween(second(600), second(601));
    assertThat(activity(600, 660, false).cut()).isFalse();
  }

  @Test
  void readingEndsSoonAfterThePeriodDoes() {
    var reader = new ActivityReader(second(100), second(200), Viewer.ADMIN, pool -> true);
    Decision inside = decision(150, sized(LINUX, 1));
    Decision before = decision(50, sized(LINUX, 1));

    assertThat(IntStream.range(0, 20_000).allMatch(i -> reader.read(inside))).isTrue();
    assertThat(IntStream.range(0, 20_000).takeWhile(i -> reader.read(before)).count())
        .isEqualTo(9_999);
  }

  private Activity activity(int from, int to, boolean wholeLog) {
    var reader = new ActivityReader(second(from), second(to), Viewer.ADMIN, pool -> true);
    newestFirst.forEach(reader::read);
    return reader.activity(wholeLog);
  }

  private void decide(int at, Change... changes) {
    newestFirst.push(decision(at, changes));
  }

  private static Decision decision(int at, Change... changes) {
    return new Decision(at, second(at), 1, List.of(changes), null);
  }

  private static Change sized(PoolId pool, int desired) {
    return new Change.PoolChange(
        Reason.DEMAND, "", pool, new Size(desired, 0, 0, 0, 0, true), null);
  }

  private static Change job(long id, JobState state, Reason reason) {
    return new Change.JobChange(
        reason, "", id, state, null, null, null, null, null, List.of(), null);
  }

  private static Instant second(int second) {
    return Instant.ofEpochSecond(second);
  }
}
