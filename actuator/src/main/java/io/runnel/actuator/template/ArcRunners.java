package io.runnel.actuator.template;

import io.runnel.actuator.cluster.RunnerPod;
import io.runnel.actuator.target.Means;
import io.runnel.actuator.target.Situation;
import io.runnel.actuator.work.Chores;
import io.runnel.schemas.PoolSpec;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The runners that ARC has made for the pool's scale set, and that have no job. They will take the
 * set's next jobs, so Runnel starts as many fewer. They may never start, so that holds for a while
 * only.
 */
final class ArcRunners {
  private static final String LABEL = "actions-ephemeral-runner";
  private static final String KEY = "counting ARC's runners";

  private final Means means;
  private final Teardown teardown;
  private final Chores chores;
  private @Nullable Instant reliedOnSince;

  /** Null until GitHub has said which of the set's runners are free. */
  private @Nullable List<String> free;

  ArcRunners(Means means, Teardown teardown) {
    this.means = means;
    this.teardown = teardown;
    this.chores = means.newChores();
  }

  /** How many of the missing runners they stand in for. */
  int cover(int missing, Situation situation) {
    Instant now = situation.now();
    PoolSpec pool = situation.pool().spec();
    chores.settle(now);
    List<String> pods =
        missing <= 0 || pool.set() == null
            ? List.of()
            : situation.neighbours().stream()
                .filter(pod -> pod.labels().containsKey(LABEL) && pod.isAlive())
                .map(RunnerPod::name)
                .toList();
    if (pods.isEmpty()) {
      reliedOnSince = null;
      free = null;
      return 0;
    }
    reliedOnSince = Objects.requireNonNullElse(reliedOnSince, now);
    if (means.isDue(reliedOnSince.plus(means.timing().overdueAfter()), now)) {
      return 0;
    }
    chores.start(
        KEY,
        () -> teardown.registrar(pool).listFree(),
        names -> {
          free = names;
          chores.rest(KEY, Duration.ofSeconds(1));
        },
        failure -> {
          free = List.of();
          chores.rest(KEY, failure);
        });
    List<String> known = free;
    return (int)
        pods.stream().filter(pod -> known == null || known.contains(pod)).limit(missing).count();
  }
}
