package io.runnel.audit.simulation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.argumentSet;

import io.runnel.audit.PatchedRules;
import java.lang.reflect.InvocationTargetException;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Shows that the simulation can fail: each bug goes into a copy of the rules, and must be caught.
 */
class PlantedBugsTest {
  private static final int SEEDS = 200;

  @TempDir Path copy;

  static Stream<Arguments> bugs() {
    return Stream.of(
        argumentSet(
            "no de-duplication",
            "JobUpdates.java",
            "if (finished != null && !overturns(turn, update, finished))",
            "if (finished != null && update == null)",
            "job counts again"),
        argumentSet(
            "completion charged to the reserved pool",
            "Runners.java",
            "runner == null ? job.pool() : owner(",
            "runner == null || job.pool() != null ? job.pool() : owner(",
            "charged to a pool that does not run it"),
        argumentSet(
            "no re-placement at the maximum",
            "Placement.java",
            "if (excess > 0)",
            "if (excess > 0 && !Availability.isAvailable(turn, pool))",
            "over its maximum"),
        argumentSet(
            "no help for an overdue job",
            "Sizes.java",
            "Math.max(usual + help, needed + Math.min(usual, suspects.names().size()))",
            "usual",
            "is stranded"),
        argumentSet(
            "a scale-down delay that never ends",
            "Sizes.java",
            "roseAt.plus(pool.spec().scaleDownDelay())",
            "roseAt.plusSeconds(100_000)",
            "should rest at"),
        argumentSet(
            "busy runners are not marked",
            "Runners.java",
            "if (work != workOf(write.before()))",
            "if (work != workOf(write.before()) && work != Work.BUSY)",
            "A busy runner was to be removed"));
  }

  @ParameterizedTest
  @MethodSource("bugs")
  void theSimulationCatches(String file, String right, String wrong, String complaint)
      throws Exception {
    Class<?> trial =
        PatchedRules.in(copy, file, right, wrong).load(Trial.class, "io.runnel.audit.simulation.");
    String failure = "";
    for (long seed = 1; seed <= SEEDS && !failure.contains(complaint); seed++) {
      try {
        trial.getMethod("run").invoke(trial.getConstructor(long.class).newInstance(seed));
      } catch (InvocationTargetException e) {
        failure = e.getCause().getMessage();
      }
    }

    assertThat(failure).contains(complaint).containsPattern("mvn .* -Drunnel.seed=\\d+");
  }
}
