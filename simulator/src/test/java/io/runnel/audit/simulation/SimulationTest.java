package io.runnel.audit.simulation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import io.runnel.scaler.rules.Step;
import io.runnel.schemas.decision.Change;
import io.runnel.schemas.decision.Decision;
import io.runnel.schemas.wire.Wire;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Runs -Drunnel.seeds (200) from -Drunnel.firstSeed (1). -Drunnel.seed=7 tells the story of one.
 */
class SimulationTest {
  private static final int FAILURES_SHOWN = 5;
  private static final int PROGRESS_EVERY = 1000;

  @Test
  void throughEveryMishapEachJobRunsAndEachSurplusRunnerGoes() {
    Long only = Long.getLong("runnel.seed");
    if (only != null) {
      narrate(new Trial(only));
      return;
    }
    Map<String, Integer> totals = new TreeMap<>();
    List<String> failures = new ArrayList<>();
    long first = Long.getLong("runnel.firstSeed", 1);
    long end = first + Long.getLong("runnel.seeds", 200);
    for (long seed = first; seed < end && failures.size() < FAILURES_SHOWN; seed++) {
      try {
        new Trial(seed).run().forEach((what, count) -> totals.merge(what, count, Integer::sum));
      } catch (AssertionError failure) {
        failures.add(failure.getMessage());
        System.out.println(failure.getMessage());
      }
      if (seed % PROGRESS_EVERY == 0) {
        System.out.println("Reached seed " + seed + ", with " + failures.size() + " failures");
      }
    }
    System.out.println("Simulated " + totals);
    assertThat(failures).withFailMessage(() -> String.join("\n\n", failures)).isEmpty();
    assertThat(totals).as("every kind of mishap happened").isNotEmpty().doesNotContainValue(0);
  }

  @ParameterizedTest(name = "{0}: {1}")
  @CsvSource({
    "3565, writes to the API server fail while a suspect is replaced",
    "4791, a suspect is deregistered and GitHub answers with an error",
    "52700, commands are lost and format 1 leaves the next snapshot open"
  })
  void aRareCoincidenceBreaksNoPromise(long seed, String coincidence) {
    assertThatCode(new Trial(seed)::run).as(coincidence).doesNotThrowAnyException();
  }

  @Test
  void aSeedGivesTheSameLogEachTime() {
    assertThat(decisionsOf(3)).isNotEmpty().isEqualTo(decisionsOf(3)).isNotEqualTo(decisionsOf(4));
  }

  private static List<Decision> decisionsOf(long seed) {
    Trial trial = new Trial(seed);
    trial.run();
    return trial.fleets.stream()
        .flatMap(fleet -> fleet.scaler.log.stream())
        .flatMap(logged -> logged.step().decisions().stream())
        .map(Step.Recorded::decision)
        .toList();
  }

  private static void narrate(Trial trial) {
    try {
      trial.run();
    } finally {
      for (FleetModel fleet : trial.fleets) {
        System.out.println("Fleet " + fleet.name);
        fleet.scaler.log.stream()
            .filter(logged -> !logged.step().decisions().isEmpty())
            .forEach(SimulationTest::narrate);
      }
    }
  }

  private static void narrate(Trial.Logged logged) {
    System.out.println(
        logged.offset()
            + " "
            + logged.appendedAt()
            + " "
            + Wire.EVENT.decode(logged.event()).input());
    for (Step.Recorded recorded : logged.step().decisions()) {
      recorded.decision().changes().forEach(change -> System.out.println("    " + line(change)));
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
