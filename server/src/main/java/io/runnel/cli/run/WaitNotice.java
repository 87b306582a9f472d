package io.runnel.cli.run;

import io.runnel.cli.api.Waiting;
import io.runnel.github.CheckRun;
import io.runnel.schemas.JobState;
import io.runnel.schemas.PoolId;
import io.runnel.schemas.Reason;
import io.runnel.schemas.Trouble;
import io.runnel.schemas.state.Job;
import io.runnel.schemas.state.Pool;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** The text of a check run. It changes only when a reason does, since each change costs a call. */
final class WaitNotice {
  static final CheckRun.Output OVER =
      new CheckRun.Output(
          "No job is waiting any more",
          "Each job of this run that waited for a runner has started or ended.");

  private static final int MOST_JOBS = 20;
  private static final int MOST_CHARACTERS = 200;

  private WaitNotice() {}

  static CheckRun.Output of(List<Job> waiting, Map<PoolId, Pool> pools) {
    String lines =
        waiting.stream()
            .sorted(Comparator.comparingLong(Job::id))
            .limit(MOST_JOBS)
            .map(job -> "- " + code(job.facts().name()) + ": " + why(job, pools))
            .collect(Collectors.joining("\n"));
    return new CheckRun.Output(
        waiting.size() == 1 ? "A job is waiting for a runner" : "Jobs are waiting for runners",
        lines
            + (waiting.size() > MOST_JOBS ? "\n- More jobs wait as well." : "")
            + "\n\nThis check only informs, and never fails. For more, give the address of this run to `runnel explain` or to Runnel's dashboard.");
  }

  private static String why(Job job, Map<PoolId, Pool> pools) {
    if (job.state() == JobState.UNMATCHED) {
      return "No pool of runners has the labels "
          + code(String.join(", ", job.facts().labels()))
          + " and admits this repository. Check `runs-on`.";
    }
    Pool pool = job.pool() == null ? null : pools.get(job.pool());
    if (pool == null) {
      Reason reason = job.standing().reason();
      return "Every pool that could run it is full or unavailable. "
          + (reason == Reason.POOLS_FULL
              ? "It starts when one has room."
              : Waiting.because(reason));
    }
    Trouble trouble = pool.trouble();
    return "It has a place in the pool "
        + code(pool.id().name())
        + ". "
        + (trouble == null
            ? "No runner there has taken it yet."
            : Waiting.because(trouble.reason()));
  }

  /**
   * Nothing in a code span is markup, a link or a mention, and only a backtick or a line ends it.
   */
  private static String code(String text) {
    String inert =
        text.replace('`', '\'').replaceAll("[\\p{Cc}\\p{Cf}\\p{Zl}\\p{Zp}]", " ").strip();
    String cut =
        inert
            .codePoints()
            .limit(MOST_CHARACTERS)
            .mapToObj(Character::toString)
            .collect(Collectors.joining());
    return "`" + (cut.isEmpty() ? " " : cut) + "`";
  }
}
