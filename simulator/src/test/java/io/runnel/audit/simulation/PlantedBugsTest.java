package io.runnel.audit.simulation;

import static io.runnel.audit.PatchedProduct.ACTUATOR;
import static io.runnel.audit.PatchedProduct.RULES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.argumentSet;

import io.runnel.audit.PatchedProduct;
import java.lang.reflect.InvocationTargetException;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Shows that the simulation can fail: each bug goes into a copy of one file, and must be caught.
 */
class PlantedBugsTest {
  private static final int SEEDS = 200;

  @TempDir Path copy;

  static Stream<Arguments> bugs() {
    return Stream.of(
        argumentSet(
            "no de-duplication",
            RULES + "JobUpdates.java",
            "if (finished != null && finished.deferred() == null && !overturns(turn, update, finished))",
            "if (finished != null && update == null)",
            "job counts again",
            1),
        argumentSet(
            "completion charged to the reserved pool",
            RULES + "Runners.java",
            "runner == null ? job.pool() : owner(",
            "runner == null || job.pool() != null ? job.pool() : owner(",
            "charged to a pool that does not run it",
            1),
        argumentSet(
            "no re-placement at the maximum",
            RULES + "Placement.java",
            "if (excess > 0)",
            "if (excess > 0 && !Availability.isAvailable(turn, pool))",
            "over its maximum",
            3),
        argumentSet(
            "no help for an overdue job",
            RULES + "Sizes.java",
            "Math.max(usual + help, needed + Math.min(usual, suspects.names().size()))",
            "usual",
            "is stranded",
            1),
        argumentSet(
            "a scale-down delay that never ends",
            RULES + "Sizes.java",
            "roseAt.plus(pool.spec().scaleDownDelay())",
            "roseAt.plusSeconds(100_000)",
            "should rest at",
            1),
        argumentSet(
            "busy runners are not marked",
            RULES + "Runners.java",
            "if (work != workOf(write.before()))",
            "if (work != workOf(write.before()) && work != Work.BUSY)",
            "A busy runner was to be removed",
            10),
        argumentSet(
            "pods that may not be listed are taken for gone",
            ACTUATOR + "Pass.java",
            "means.sees(Kind.POD) && ",
            "",
            "was ended while it runs",
            40),
        argumentSet(
            "a suspect runner is not replaced",
            ACTUATOR + "template/Sizing.java",
            "order.suspects().contains(runner.name())",
            "false",
            "is stranded",
            63),
        argumentSet(
            "a 404 is believed without access",
            ACTUATOR + "target/Registrar.java",
            "confirmAccess(priority);",
            "",
            "A running job was killed",
            28),
        argumentSet(
            "an aborted rise stays",
            ACTUATOR + "link/Rises.java",
            "orders.add(requireNonNull(committed.get(rise.getKey())));",
            "",
            "should rest at",
            104),
        argumentSet(
            "a deposed actuator is believed",
            RULES + "Clusters.java",
            "known != null && isDeposed(known, report)",
            "false",
            "A deposed actuator was believed",
            4));
  }

  /**
   * The search starts at a seed that is known to show the bug, and goes round if that has changed.
   */
  @ParameterizedTest
  @MethodSource("bugs")
  void theSimulationCatches(String file, String right, String wrong, String complaint, int known)
      throws Exception {
    Class<?> trial =
        PatchedProduct.in(copy, file, right, wrong)
            .load(Trial.class, "io.runnel.audit.simulation.");
    String failure = "";
    for (int tried = 0; tried < SEEDS && !failure.contains(complaint); tried++) {
      long seed = (known - 1L + tried) % SEEDS + 1;
      try {
        trial.getMethod("run").invoke(trial.getConstructor(long.class).newInstance(seed));
      } catch (InvocationTargetException e) {
        failure = e.getCause().getMessage();
      }
    }

    assertThat(failure).contains(complaint).containsPattern("mvn .* -Drunnel.seed=\\d+");
  }
}
