package io.runnel.audit.simulation;

import static java.time.Duration.ofMinutes;

import io.runnel.audit.simulation.PodModel.Activity;
import io.runnel.schemas.PoolSpec;
import io.runnel.schemas.Schedules;
import io.runnel.schemas.event.JobUpdate;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The yardstick: an autoscaler that sees GitHub's true queue and each runner's true state, with no
 * delay. It does not see the future, and shares no code with the rules' placement.
 */
final class OracleModel {
  private final World world;
  private final Map<PoolModel, Long> grownAt = new HashMap<>();
  private boolean awake;

  private OracleModel(World world) {
    this.world = world;
  }

  static void install(World world) {
    OracleModel oracle = new OracleModel(world);
    world.github.listeners.add(job -> oracle.wake());
    world.pools.forEach(pool -> pool.listeners.add(pod -> oracle.wake()));
    world.time.every(ofMinutes(1), oracle::wake); // For schedules.
    oracle.wake();
  }

  private void wake() {
    if (!awake) {
      awake = true;
      world.time.after(
          0,
          () -> {
            plan().forEach(this::resize);
            awake = false;
          });
    }
  }

  /** Gives each queued job, oldest first, a runner that is there or coming, or else a new one. */
  private List<Share> plan() {
    Map<PoolModel, Share> shares = new LinkedHashMap<>();
    world.pools.forEach(
        pool ->
            shares.put(pool, new Share(pool, Schedules.limits(pool.spec, world.time.instant()))));
    int room =
        shares.values().stream().mapToInt(share -> Math.max(0, share.maximum - share.jobs)).sum();
    for (Iterator<JobModel> jobs = world.github.unfinished().iterator();
        room > 0 && jobs.hasNext(); ) {
      JobModel job = jobs.next();
      Optional<Share> best =
          job.status != JobUpdate.Status.QUEUED
              ? Optional.empty()
              : job.pools.stream()
                  .map(shares::get)
                  .filter(share -> share.jobs < share.maximum)
                  .min(Share.BEST_FIRST);
      if (best.isPresent()) {
        best.get().jobs++;
        room--;
      }
    }
    return List.copyOf(shares.values());
  }

  private void resize(Share share) {
    PoolModel pool = share.pool;
    int wanted = Math.min(share.maximum, Schedules.size(share.limits, share.jobs));
    if (share.pods < wanted) {
      grownAt.put(pool, world.time.now());
    }
    long delayLeft =
        grownAt.getOrDefault(pool, 0L) + pool.spec.scaleDownDelay().toMillis() - world.time.now();
    if (share.pods > wanted && delayLeft > 0) {
      world.time.after(delayLeft, this::wake);
    } else {
      pool.resize(wanted, pod -> pod.activity != Activity.EXITING);
    }
  }

  /** A pool with the jobs that the plan has given it so far. */
  private static final class Share {
    static final Comparator<Share> BEST_FIRST =
        Comparator.comparing((Share share) -> share.pods <= share.jobs)
            .thenComparingInt(share -> -share.pool.spec.priority())
            .thenComparingInt(share -> share.pool.spec.labels().size())
            .thenComparingDouble(share -> (double) share.jobs / share.pool.spec.weight());

    final PoolModel pool;
    final PoolSpec.Limits limits;
    final int maximum;
    final int pods;
    int jobs;

    Share(PoolModel pool, PoolSpec.Limits limits) {
      this.pool = pool;
      this.limits = limits;
      this.maximum = pool.spec.draining() ? 0 : limits.maxRunners();
      this.pods = pool.useful();
      this.jobs = pool.doing(Activity.BUSY).size();
    }
  }
}
