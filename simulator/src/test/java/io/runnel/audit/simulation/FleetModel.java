package io.runnel.audit.simulation;

import io.runnel.schemas.PoolId;
import io.runnel.schemas.PoolSpec;
import io.runnel.schemas.Timing;
import io.runnel.schemas.event.Event;
import io.runnel.schemas.event.JobUpdate;
import io.runnel.schemas.event.Settings;
import java.time.Duration;
import java.util.List;

/** One fleet of a trial: its GitHub, ingest and scaler, with a checker of its own. */
final class FleetModel {
  private static final Duration MISSING_RUNNER_NOTICED = Duration.ofMinutes(3);
  private static final List<String> REPOSITORIES = List.of("acme/app", "Acme/Web", "acme/docs");
  private static final List<List<String>> RUNS_ON =
      List.of(
          List.of("self-hosted"),
          List.of("self-hosted", "Linux"),
          List.of("linux", "large"),
          List.of("self-hosted", "gpu"),
          List.of("self-hosted"),
          List.of("ubuntu-latest"));

  final String name;
  final Timing timing;
  final World world;
  final FallibleScaler scaler;
  final IngestModel ingest;
  final Checker checker;
  int jobs;

  /** Null in a fleet that has only classic pools. */
  SetModel set;

  private final Dice dice;

  FleetModel(String name, Timing timing, Timeline time, CommandsModel commands, Dice dice) {
    this.name = name;
    this.timing = timing;
    this.dice = dice;
    // Without credentials nothing could bring back a lost delivery.
    boolean repair = !dice.oneIn(4);
    world =
        new World(
            time,
            new Conditions(
                Duration.ZERO,
                repair ? dice.nextDouble(0.2) : 0,
                dice.nextDouble(0.2),
                Duration.ofSeconds(dice.nextInt(repair ? 120 : 40)),
                repair,
                dice.nextLong()));
    scaler = new FallibleScaler(time, dice);
    ingest = new IngestModel(world, scaler);
    checker = new Checker(this);
    scaler.observer =
        (input, logged) -> {
          checker.enter(input, logged);
          commands.write(name, logged.offset(), logged.step().commands());
        };
    scaler.append(new Settings(timing, repair));
  }

  boolean hasCredentials() {
    return world.conditions.repair();
  }

  PoolModel add(PoolId id, PoolSpec spec) {
    PoolModel pool = world.add(id, spec);
    pool.startup = Duration.ofSeconds(3 + dice.nextInt(60));
    pool.listeners.add(
        pod -> {
          JobModel job = pod.job;
          if (pod.activity == PodModel.Activity.GONE && job != null) {
            world.time.after(MISSING_RUNNER_NOTICED, () -> world.github.end(job, "failure"));
          }
        });
    return pool;
  }

  /** Appends an event that its writer repeats until it is stored. */
  void insist(Event.Input input) {
    if (!scaler.append(input)) {
      world.time.after(Duration.ofSeconds(10), () -> insist(input));
    }
  }

  void submit() {
    if (set != null && dice.nextBoolean()) {
      submitToSet();
      return;
    }
    GitHubModel github = world.github;
    JobModel job = create(dice.any(REPOSITORIES), dice.any(RUNS_ON));
    switch (dice.nextInt(16)) {
      case 0 -> awaitApproval(job);
      case 1 -> {
        github.announce(job, JobUpdate.Status.QUEUED);
        awaitApproval(job);
      }
      case 2 -> github.end(job, "skipped");
      case 3 -> {
        github.queue(job);
        world.time.after(dice.nextInt(90_000), () -> github.end(job, "cancelled"));
      }
      case 4 -> queueIn(job.pools.isEmpty() ? null : dice.any(job.pools), job);
      default -> github.queue(job);
    }
  }

  void submitTo(PoolModel pool) {
    if (pool.spec.set() != null) {
      submitToSet();
    } else {
      queueIn(pool, create(REPOSITORIES.get(0), pool.spec.labels()));
    }
  }

  private void submitToSet() {
    set.submit(create(dice.any(REPOSITORIES), List.of(SetModel.ID.name())));
  }

  /** The job needs a runner group that its deliveries do not show. */
  private void queueIn(PoolModel only, JobModel job) {
    job.pools.removeIf(pool -> !pool.equals(only));
    world.github.queue(job);
  }

  private JobModel create(String repository, List<String> labels) {
    jobs++;
    return world.github.create(
        repository,
        labels,
        Duration.ofMillis(1 + dice.nextInt(dice.nextBoolean() ? 20_000 : 400_000)));
  }

  private void awaitApproval(JobModel job) {
    world.github.announce(job, JobUpdate.Status.WAITING);
    world.time.after(dice.nextInt(300_000), () -> world.github.queue(job));
  }
}
