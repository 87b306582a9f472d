package io.runnel.audit.simulation;

import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;

import io.runnel.audit.Waits;
import io.runnel.audit.simulation.PodModel.Activity;
import io.runnel.schemas.PoolId;
import io.runnel.schemas.PoolSpec;
import io.runnel.schemas.Timing;
import io.runnel.schemas.event.JobUpdate;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.DoubleConsumer;
import java.util.stream.Stream;

/** Plays a workload on some pools, under one autoscaler. */
public final class WhatIf {
  /** Long enough for minimums to be filled before the first job comes. */
  private static final Duration LEAD = ofMinutes(1);

  /** RUNNEL is the real rules. The others are models. */
  public enum Autoscaler {
    RUNNEL,
    ORACLE,
    ARC
  }

  /**
   * Minutes and cost are counted until the last job has ended.
   *
   * @param unmatched jobs that fit no pool
   * @param stranded jobs that fit one, and that GitHub gave up after a day in the queue
   * @param waitSeconds of the jobs that ran
   * @param idleMinutes of runners that were online with no job
   * @param startingMinutes of pods on their way up or down
   */
  public record Outcome(
      Autoscaler autoscaler,
      int jobs,
      int unmatched,
      int stranded,
      Waits.Percentiles waitSeconds,
      int runners,
      double busyMinutes,
      double idleMinutes,
      double startingMinutes,
      double cost) {}

  private final World world;
  private final Waits waits = new Waits();
  private int unmatched;
  private int stranded;

  private WhatIf(World world) {
    this.world = world;
    world.github.listeners.add(this::note);
  }

  public static Outcome play(
      Workload workload,
      Map<PoolId, PoolSpec> pools,
      Autoscaler autoscaler,
      Timing timing,
      Conditions conditions,
      DoubleConsumer progress) {
    List<Work> jobs = workload.jobs();
    Instant start = jobs.get(0).queuedAt().minus(LEAD).minus(conditions.startup());
    World world = new World(new Timeline(start), conditions);
    new TreeMap<>(pools).forEach(world::add);
    WhatIf game = new WhatIf(world);
    switch (autoscaler) {
      case RUNNEL -> ActuatorModel.install(world, timing);
      case ORACLE -> OracleModel.install(world);
      case ARC -> ArcModel.install(world);
    }
    for (int i = 0; i < jobs.size(); i++) {
      game.submit(jobs.get(i));
      progress.accept((double) i / jobs.size());
    }
    while (!world.github.unfinished().isEmpty()) {
      world.time.runFor(ofSeconds(1));
    }
    return game.outcome(autoscaler, jobs.size());
  }

  private void submit(Work work) {
    world.time.runUntil(work.queuedAt());
    if (world.pools.stream().anyMatch(pool -> pool.fits(work.repository(), work.labels()))) {
      world.github.queue(world.github.create(work.repository(), work.labels(), work.duration()));
    } else {
      unmatched++;
    }
  }

  private void note(JobModel job) {
    if (job.status == JobUpdate.Status.IN_PROGRESS) {
      waits.add(Duration.between(job.queuedAt, world.time.instant()));
    } else if (job.status == JobUpdate.Status.COMPLETED && job.pod == null) {
      stranded++;
    }
  }

  private Outcome outcome(Autoscaler autoscaler, int jobs) {
    double cost = 0;
    for (PoolModel pool : world.pools) {
      cost +=
          Stream.of(Activity.values()).mapToDouble(pool::minutes).sum()
              / 60
              * pool.spec.costPerHour();
    }
    return new Outcome(
        autoscaler,
        jobs,
        unmatched,
        stranded,
        waits.percentiles(),
        world.pools.stream().mapToInt(pool -> pool.created).sum(),
        minutes(Activity.BUSY),
        minutes(Activity.IDLE),
        minutes(Activity.STARTING, Activity.EXITING),
        rounded(cost));
  }

  private double minutes(Activity... activities) {
    return rounded(
        world.pools.stream()
            .flatMapToDouble(pool -> Stream.of(activities).mapToDouble(pool::minutes))
            .sum());
  }

  private static double rounded(double amount) {
    return Math.rint(amount * 100) / 100;
  }
}
