package io.runnel.audit.simulation;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;

import io.runnel.audit.history.Raw;
import io.runnel.scaler.rules.Decider;
import io.runnel.scaler.rules.FinishedJobs;
import io.runnel.scaler.rules.Step;
import io.runnel.schemas.PoolId;
import io.runnel.schemas.PoolSpec;
import io.runnel.schemas.Scope;
import io.runnel.schemas.Timing;
import io.runnel.schemas.event.JobUpdate.Status;
import io.runnel.schemas.state.Stored;
import io.runnel.schemas.wire.Wire;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;

/** One seed's fleet, jobs and mishaps, and then a calm in which everything must come right. */
public final class Trial {
  private static final Instant START = Instant.parse("2026-03-02T08:00:00Z");
  private static final Duration STORM = ofMinutes(15);
  private static final Duration CALM = ofHours(3);
  private static final List<String> REPOSITORIES = List.of("acme/app", "Acme/Web", "acme/docs");
  private static final List<List<String>> RUNS_ON =
      List.of(
          List.of("self-hosted"),
          List.of("self-hosted", "Linux"),
          List.of("linux", "large"),
          List.of("self-hosted", "gpu"),
          List.of("self-hosted"),
          List.of("ubuntu-latest"));

  /** Every event with its decisions, for the tests that need a log. */
  public final List<Logged> log = new ArrayList<>();

  private final long seed;
  private final World world;
  private final Random random;
  private final Checker checker;
  private final RunnelModel runnel;
  private final Mishaps mishaps;
  private final FinishedJobs finished = FinishedJobs.inMemory();
  private int jobs;

  public Trial(long seed) {
    this.seed = seed;
    random = new Random(~seed * 0x9E3779B97F4A7C15L);
    // Without credentials nothing could bring back a lost delivery.
    boolean repair = random.nextInt(4) > 0;
    Conditions storm =
        new Conditions(
            ofSeconds(20),
            repair ? random.nextDouble(0.2) : 0,
            random.nextDouble(0.2),
            ofSeconds(random.nextInt(repair ? 120 : 40)),
            repair,
            seed);
    world = new World(START, pools(), storm);
    world.pools.forEach(pool -> pool.startup = ofSeconds(3 + random.nextInt(60)));
    checker = new Checker(world);
    runnel = RunnelModel.install(world, Timing.DEFAULTS, this::enter);
    runnel.scaler().decider = new Decider(Decider.RULES_VERSION, List.of(), finished);
    runnel.actuators().forEach(actuator -> actuator.beforeRemoving = checker::checkRemoval);
    mishaps = new Mishaps(world, runnel, this::restartFromTheStore);
  }

  /** Returns how much of each thing happened. A failure says how to repeat it. */
  public Map<String, Integer> run() {
    try {
      storm();
      calm();
      decideAgainWithoutRestarts();
    } catch (AssertionError | RuntimeException failure) {
      throw new AssertionError(
          "Seed %d fails at %s, after event %d: %s%nRepeat it, with every decision printed:%n  mvn -q -pl simulator -am test -Dtest=SimulationTest -Dsurefire.failIfNoSpecifiedTests=false -Drunnel.seed=%d"
              .formatted(seed, world.time.instant(), log.size() - 1, failure.getMessage(), seed),
          failure);
    }
    Map<String, Integer> totals = new TreeMap<>(mishaps.counts);
    totals.putAll(
        Map.of(
            "seeds",
            1,
            "events",
            log.size(),
            "jobs",
            jobs,
            "removals that GitHub refused",
            checker.refusedRemovals,
            "runners",
            world.pools.stream().mapToInt(pool -> pool.created).sum()));
    return totals;
  }

  private void storm() {
    for (int bursts = 3 + random.nextInt(10); bursts > 0; bursts--) {
      long at = random.nextLong(STORM.toMillis());
      for (int size = 1 + random.nextInt(6); size > 0; size--) {
        world.time.after(at + random.nextInt(3000), this::submit);
      }
    }
    for (int count = random.nextInt(14); count > 0; count--) {
      world.time.after(1000 + random.nextLong(STORM.toMillis()), mishaps::strike);
    }
    world.time.runFor(STORM.plus(Mishaps.LONGEST).plusMinutes(1));
  }

  /** Rest must last, or a late delivery or a timer could still spoil it. */
  private void calm() {
    runnel.ingest().deliveries.conditions =
        new Conditions(Duration.ZERO, 0, 0, Duration.ZERO, world.conditions.repair(), seed);
    Instant deadline = world.time.instant().plus(CALM);
    for (int minutesAtRest = 0; minutesAtRest < 3; world.time.runFor(ofMinutes(1))) {
      String unrest = checker.unrest();
      Checker.require(unrest == null || world.time.instant().isBefore(deadline), () -> unrest);
      minutesAtRest = unrest == null ? minutesAtRest + 1 : 0;
    }
  }

  private void submit() {
    jobs++;
    GitHubModel github = world.github;
    JobModel job =
        github.create(
            any(REPOSITORIES),
            any(RUNS_ON),
            Duration.ofMillis(1 + random.nextInt(random.nextBoolean() ? 20_000 : 400_000)));
    switch (random.nextInt(16)) {
      case 0 -> awaitApproval(job);
      case 1 -> {
        github.announce(job, Status.QUEUED);
        awaitApproval(job);
      }
      case 2 -> github.end(job, "skipped");
      case 3 -> {
        github.queue(job);
        world.time.after(random.nextInt(90_000), () -> github.end(job, "cancelled"));
      }
      case 4 -> {
        // It needs a runner group that its deliveries do not show.
        if (!job.pools.isEmpty()) {
          job.pools.retainAll(List.of(any(job.pools)));
        }
        github.queue(job);
      }
      default -> github.queue(job);
    }
  }

  private void awaitApproval(JobModel job) {
    world.github.announce(job, Status.WAITING);
    world.time.after(random.nextInt(300_000), () -> world.github.queue(job));
  }

  private void enter(ScalerModel.Decided decided) {
    log.add(new Logged(decided.offset(), decided.appendedAt(), decided.bytes(), decided.step()));
    checker.enter(decided);
  }

  private void restartFromTheStore() {
    List<Stored.Entry> loaded = new ArrayList<>();
    checker
        .stored
        .values()
        .forEach(
            entry -> loaded.add(Wire.STORED.decode(Wire.STORED.encode(new Stored(entry))).entry()));
    Checker.require(
        loaded.equals(runnel.scaler().decider.live()),
        () -> "The store differs from the scaler's memory");
    Collections.shuffle(loaded, random);
    runnel.scaler().decider = new Decider(Decider.RULES_VERSION, loaded, finished);
  }

  private void decideAgainWithoutRestarts() {
    if (mishaps.counts.containsKey("scaler restarts")) {
      Decider unbroken = new Decider();
      for (Logged logged : log) {
        Step step = unbroken.decide(logged.offset(), logged.appendedAt(), logged.event());
        Checker.require(
            step.commands().equals(logged.step().commands()),
            () -> "A restart changed the commands of event " + logged.offset());
      }
      Checker.require(
          unbroken.live().equals(runnel.scaler().decider.live()),
          () -> "A restart changed a decision");
    }
  }

  private Map<PoolId, PoolSpec> pools() {
    Map<PoolId, PoolSpec> pools = new TreeMap<>();
    int clusters = 1 + random.nextInt(3);
    for (int count = 2 + random.nextInt(4); count > 0; count--) {
      List<String> labels =
          any(
              List.of(
                  List.of("linux", "self-hosted"),
                  List.of("large", "linux", "self-hosted"),
                  List.of("gpu", "large", "linux", "self-hosted"),
                  List.of("self-hosted", "windows")));
      Scope scope =
          any(
              List.of(
                  new Scope(Scope.Kind.ORGANIZATION, "ACME"),
                  new Scope(Scope.Kind.ORGANIZATION, "acme"),
                  new Scope(Scope.Kind.REPOSITORY, "acme/app"),
                  new Scope(Scope.Kind.ENTERPRISE, "acme-inc")));
      PoolSpec.Limits limits =
          new PoolSpec.Limits(
              rarely() ? 1 : 0,
              1 + random.nextInt(6),
              rarely() ? 1 : 0,
              rarely() ? 1 + random.nextInt(2) : null);
      pools.put(
          new PoolId("cluster" + random.nextInt(clusters), "ci", "pool" + count),
          new PoolSpec(
              "template",
              scope,
              null,
              List.of(),
              labels,
              new PoolSpec.Runners(!rarely(), "", ""),
              limits,
              List.of(),
              random.nextInt(2),
              1 + random.nextInt(3),
              ofSeconds(random.nextInt(3) * 45L),
              null,
              false,
              0.5));
    }
    return pools;
  }

  private boolean rarely() {
    return random.nextInt(5) == 0;
  }

  private <T> T any(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  /** One event of the trial's log. */
  @SuppressWarnings("ArrayRecordComponent")
  public record Logged(long offset, Instant appendedAt, byte[] event, Step step) {}

  /** The events of a simulated day of mishaps. */
  public static List<Raw> eventsOf(long seed) {
    Trial trial = new Trial(seed);
    trial.run();
    return trial.log.stream()
        .map(logged -> new Raw("cloud", logged.offset(), logged.appendedAt(), logged.event()))
        .toList();
  }
}
