package io.runnel.schemas;

import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

@Doc("What the rules need to know about a pool. It holds no pod template.")
public record PoolSpec(
    @Doc("What is scaled, for people: RunnerDeployment/linux, or template.") String target,
    @Doc("Null while unknown, as when the target is missing: nothing matches.")
        @Nullable Scope scope,
    @Doc("The runner group; null for the default one.") @Nullable String group,
    @Doc("If not empty, the only repositories (owner/name) that it serves.")
        List<String> repositories,
    @Doc("Lower case and sorted, the implied ones included.") List<String> labels,
    Runners runners,
    Limits limits,
    @Doc("The first one that is active replaces parts of the limits.") List<Schedule> schedules,
    int priority,
    int weight,
    Duration scaleDownDelay,
    @Nullable Duration reservationTimeout,
    boolean draining,
    @Doc("Of one runner, in any currency.") double costPerHour,
    @Since(2) @Doc("The name of the runner scale set that it serves, as written.")
        @Nullable String scaleSet,
    @Since(2) @Doc("How often a run may be re-run for jobs whose runners the cluster took away.")
        int rerunLimit) {

  public PoolSpec(
      String target,
      @Nullable Scope scope,
      @Nullable String group,
      List<String> repositories,
      List<String> labels,
      Runners runners,
      Limits limits,
      List<Schedule> schedules,
      int priority,
      int weight,
      Duration scaleDownDelay,
      @Nullable Duration reservationTimeout,
      boolean draining,
      double costPerHour) {
    this(
        target,
        scope,
        group,
        repositories,
        labels,
        runners,
        limits,
        schedules,
        priority,
        weight,
        scaleDownDelay,
        reservationTimeout,
        draining,
        costPerHour,
        null,
        0);
  }

  /** Null for a classic pool, and while the scope is unknown. */
  public @Nullable SetId set() {
    return scaleSet == null || scope == null ? null : SetId.of(scope, group, scaleSet);
  }

  public PoolSpec inScaleSet(String name) {
    return new PoolSpec(
        target,
        scope,
        group,
        repositories,
        labels,
        runners,
        limits,
        schedules,
        priority,
        weight,
        scaleDownDelay,
        reservationTimeout,
        draining,
        costPerHour,
        name,
        rerunLimit);
  }

  public PoolSpec withoutSchedules() {
    return with(scope, runners, limits, List.of());
  }

  public PoolSpec withoutScope() {
    return with(null, runners, limits, schedules);
  }

  public PoolSpec with(Runners runners, Limits limits) {
    return with(scope, runners, limits, schedules);
  }

  private PoolSpec with(
      @Nullable Scope scope, Runners runners, Limits limits, List<Schedule> schedules) {
    return new PoolSpec(
        target,
        scope,
        group,
        repositories,
        labels,
        runners,
        limits,
        schedules,
        priority,
        weight,
        scaleDownDelay,
        reservationTimeout,
        draining,
        costPerHour,
        scaleSet,
        rerunLimit);
  }

  @Doc("How a pool's runners behave, and how to know one by name before its pod is reported.")
  public record Runners(
      @Doc("Whether a runner ends with its first job.") boolean oneJob,
      @Doc("What each name starts with.") String namePrefix,
      @Doc("A regular expression for the rest of the name.") String nameSuffix) {}

  @Doc("The bounds on a pool's size.")
  public record Limits(
      int minRunners, int maxRunners, int minIdle, @Nullable Integer maxRunnersPerRepository) {}
}
