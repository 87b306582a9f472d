package io.runnel.audit.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.runnel.scaler.rules.Step;
import io.runnel.schemas.decision.Change;
import io.runnel.schemas.decision.Decision;
import io.runnel.schemas.wire.Wire;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;

/** Runs 200 seeds; -Drunnel.seeds=10000 runs more, and -Drunnel.seed=7 tells the story of one. */
class SimulationTest {
  private static final int FAILURES_SHOWN = 5;

  @Test
  void throughEveryMishapEachJobRunsAndEachSurplusRunnerGoes() {
    Long only = Long.getLong("runnel.seed");
    if (only != null) {
      narrate(new Trial(only));
      return;
    }
    Map<String, Integer> totals = new TreeMap<>();
    List<String> failures = new ArrayList<>();
    for (long seed = 1;
        seed <= Long.getLong("runnel.seeds", 200) && failures.size() < FAILURES_SHOWN;
        seed++) {
      try {
        new Trial(seed).run().forEach((what, count) -> totals.merge(what, count, Integer::sum));
      } catch (AssertionError failure) {
        failures.add(failure.getMessage());
      }
    }
    System.out.println("Simulated " + totals);
    assertThat(failures).withFailMessage(() -> String.join("\n\n", failures)).isEmpty();
    assertThat(totals).as("every kind of mishap happened").hasSize(15).doesNotContainValue(0);
  }

  @Test
  void aSeedGivesTheSameLogEachTime() {
    assertThat(decisionsOf(3)).isNotEmpty().isEqualTo(decisionsOf(3)).isNotEqualTo(decisionsOf(4));
  }

  private static List<Decision> decisionsOf(long seed) {
    Trial trial = new Trial(seed);
    trial.run();
    return trial.log.stream()
        .flatMap(logged -> logged.step().decisions().stream())
        .map(Step.Recorded::decision)
        .toList();
  }

  private static void narrate(Trial trial) {
    try {
      trial.run();
    } finally {
      for (Trial.Logged logged : trial.log) {
        if (!logged.step().decisions().isEmpty()) {
          System.out.println(
              logged.offset()
                  + " "
                  + logged.appendedAt()
                  + " "
                  + Wire.EVENT.decode(logged.event()).input());
          logged
              .step()
              .decisions()
              .forEach(
                  recorded ->
                      recorded
                          .decision()
                          .changes()
                          .forEach(change -> System.out.println("    " + line(change))));
        }
      }
    }
  }

  private static String line(Change change) {
    if (change instanceof Change.JobChange job) {
      return "job " + job.jobId() + " is " + job.state().code() + ": " + job.message();
    }
    return change instanceof Change.PoolChange pool
        ? pool.pool() + " wants " + pool.size().desired() + ": " + pool.message()
        : change.message();
  }
}
