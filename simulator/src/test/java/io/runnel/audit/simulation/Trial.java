package io.runnel.audit.simulation;

import io.runnel.audit.history.Raw;
import io.runnel.scaler.rules.Step;
import io.runnel.schemas.Timing;
import io.runnel.schemas.event.Upgrade;
import io.runnel.schemas.wire.Wire;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;

/** One seed's fleets, jobs and mishaps, and then a calm in which everything must come right. */
public final class Trial {
  static final Instant START = Instant.parse("2026-03-02T08:00:00Z");
  private static final Duration STORM = Duration.ofMinutes(15);
  private static final Duration CALM = Duration.ofHours(3);
  private static final int SET_EVERY = 3;

  /** With these, a runner outlives its start and its pool its adoption early in the storm. */
  private static final Timing BRISK =
      new Timing(
          Duration.ofSeconds(30),
          Duration.ofMinutes(1),
          Duration.ofMinutes(2),
          Duration.ofMinutes(1),
          Duration.ofMinutes(2),
          Duration.ofMinutes(2),
          Duration.ofMinutes(1));

  /** One event of a fleet's log. */
  @SuppressWarnings("ArrayRecordComponent")
  public record Logged(long offset, Instant appendedAt, byte[] event, Step step) {}

  final List<FleetModel> fleets = new ArrayList<>();

  private final long seed;
  private final Dice dice;
  private final Timeline time = new Timeline(START);
  private final List<ClusterModel> clusters = new ArrayList<>();
  private final Mishaps mishaps;

  public Trial(long seed) {
    this.seed = seed;
    dice = new Dice(seed);
    CommandsModel commands = new CommandsModel(time);
    Timing timing = dice.oneIn(4) ? Timing.DEFAULTS : BRISK;
    for (String name : dice.oneIn(4) ? List.of("cloud", "server") : List.of("cloud")) {
      fleets.add(new FleetModel(name, timing, time, commands, dice));
    }
    for (int count = 1 + dice.nextInt(3); count > 0; count--) {
      clusters.add(new ClusterModel("cluster" + count, fleets, commands, time, dice));
    }
    for (int count = 2 + dice.nextInt(4); count > 0; count--) {
      anyKindOfPool(dice.any(clusters), fleets.get(count % fleets.size()), "pool" + count)
          .install(PoolDraft.of(dice));
    }
    if (seed % SET_EVERY == 0 && fleets.get(0).hasCredentials()) {
      addSet(fleets.get(0));
    }
    clusters.removeIf(cluster -> cluster.pools.isEmpty());
    mishaps = new Mishaps(clusters, commands, time, dice);
  }

  /** The events of one fleet's simulated mishaps. */
  public static List<Raw> eventsOf(long seed) {
    Trial trial = new Trial(seed);
    trial.run();
    return trial.fleets.get(0).scaler.log.stream()
        .map(logged -> new Raw("cloud", logged.offset(), logged.appendedAt(), logged.event()))
        .toList();
  }

  /** Returns how much of each thing happened. A failure says how to repeat it. */
  public Map<String, Integer> run() {
    try {
      storm();
      calm();
      fleets.forEach(fleet -> fleet.scaler.checkRestarts());
    } catch (AssertionError | RuntimeException failure) {
      throw new AssertionError(
          "Seed %d fails at %s: %s%nRepeat it, with every decision printed:%n  mvn -q -pl simulator -am test -Dtest=SimulationTest -Dsurefire.failIfNoSpecifiedTests=false -Drunnel.seed=%d"
              .formatted(seed, time.instant(), failure.getMessage(), seed),
          failure);
    }
    return totals();
  }

  private KubernetesModel anyKindOfPool(ClusterModel cluster, FleetModel fleet, String name) {
    return switch (dice.nextInt(fleet.hasCredentials() ? 4 : 2)) {
      case 0 -> new DeploymentModel(cluster, fleet, name);
      case 1 -> new HraModel(cluster, fleet, name);
      default -> new TemplateModel(cluster, fleet, name);
    };
  }

  private void addSet(FleetModel fleet) {
    fleet.set = new SetModel(fleet, dice);
    for (int count = 1 + dice.nextInt(3); count > 0; count--) {
      var pool = new TemplateModel(dice.any(clusters), fleet, "set" + count);
      pool.install(PoolDraft.of(dice).servingTheSet());
      fleet.set.pools.add(pool);
    }
  }

  private void storm() {
    for (FleetModel fleet : fleets) {
      // A set needs format 2, and the wait for that is not among the modelled decisions.
      time.after(
          dice.oneIn(4) && fleet.set == null ? anyMoment() : 0,
          () -> fleet.insist(new Upgrade(Wire.FORMAT)));
    }
    clusters.forEach(ClusterModel::restart);
    for (int bursts = 3 + dice.nextInt(10); bursts > 0; bursts--) {
      long at = anyMoment();
      FleetModel fleet = dice.any(fleets);
      for (int size = 1 + dice.nextInt(6); size > 0; size--) {
        time.after(at + dice.nextInt(3000), fleet::submit);
      }
    }
    for (int count = dice.nextInt(20); count > 0; count--) {
      time.after(1000 + anyMoment(), mishaps::strike);
    }
    time.runFor(STORM.plus(Mishaps.LONGEST).plusSeconds(15));
  }

  /** Rest must last, or a late delivery or a timer could still spoil it. */
  private void calm() {
    for (FleetModel fleet : fleets) {
      fleet.ingest.deliveries.conditions =
          new Conditions(Duration.ZERO, 0, 0, Duration.ZERO, fleet.hasCredentials(), seed);
    }
    Instant deadline = time.instant().plus(CALM);
    for (int minutesAtRest = 0; minutesAtRest < 3; time.runFor(Duration.ofMinutes(1))) {
      Optional<String> unrest =
          fleets.stream().map(fleet -> fleet.checker.unrest()).filter(Objects::nonNull).findFirst();
      Checker.require(unrest.isEmpty() || time.instant().isBefore(deadline), unrest::orElseThrow);
      minutesAtRest = unrest.isEmpty() ? minutesAtRest + 1 : 0;
    }
  }

  private long anyMoment() {
    return dice.nextLong(STORM.toMillis());
  }

  private Map<String, Integer> totals() {
    Map<String, Integer> totals = new TreeMap<>(mishaps.counts);
    totals.put("seeds", 1);
    totals.put("second fleets", fleets.size() - 1);
    for (FleetModel fleet : fleets) {
      totals.merge("events", fleet.scaler.log.size(), Integer::sum);
      totals.merge("jobs", fleet.jobs, Integer::sum);
      totals.merge("jobs of scale sets", fleet.set == null ? 0 : fleet.set.jobs, Integer::sum);
      totals.merge(
          "jobs assigned again", fleet.set == null ? 0 : fleet.set.reassigned.size(), Integer::sum);
    }
    for (ClusterModel cluster : clusters) {
      for (KubernetesModel api : cluster.pools) {
        totals.merge("runners", api.pool.created, Integer::sum);
        totals.merge("schedules", api.pool.spec.schedules().size(), Integer::sum);
        totals.merge("removals that GitHub refused", api.registrar.refusedRemovals, Integer::sum);
      }
    }
    return totals;
  }
}
