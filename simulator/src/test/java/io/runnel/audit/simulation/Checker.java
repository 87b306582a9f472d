package io.runnel.audit.simulation;

import io.runnel.audit.simulation.PodModel.Activity;
import io.runnel.scaler.rules.Step;
import io.runnel.schemas.JobState;
import io.runnel.schemas.PoolId;
import io.runnel.schemas.PoolSpec;
import io.runnel.schemas.Reason;
import io.runnel.schemas.RunnerPhase;
import io.runnel.schemas.Schedule;
import io.runnel.schemas.command.Command;
import io.runnel.schemas.event.ClusterReport;
import io.runnel.schemas.event.Event;
import io.runnel.schemas.event.JobUpdate;
import io.runnel.schemas.event.JobUpdate.Status;
import io.runnel.schemas.event.SetMessage;
import io.runnel.schemas.event.Tick;
import io.runnel.schemas.state.Fleet;
import io.runnel.schemas.state.Job;
import io.runnel.schemas.state.Pool;
import io.runnel.schemas.state.Stored;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.BinaryOperator;
import java.util.function.Supplier;

/**
 * Keeps its own books of what the log has been told, with none of the rules' code, and holds the
 * stored state and the commands against them after each event.
 */
final class Checker {
  private static final Duration LATELY = Duration.ofSeconds(10);

  private record Heard(long term, Instant at) {}

  private final FleetModel fleet;
  private final World world;
  private final FallibleScaler scaler;
  private final Map<String, Stored.Entry> stored;
  private final Map<Long, Set<Status>> heard = new HashMap<>();
  private final Set<Long> open = new TreeSet<>();

  /** How far the scale set has told each of its jobs. */
  private final Map<Long, SetMessage.Step> told = new TreeMap<>();

  private final Set<String> reported = new HashSet<>();

  /** The event after which the log knew both a runner's pod and its job. */
  private final Map<JobModel, Long> knownBusyAt = new HashMap<>();

  private final Map<PoolId, Command.Scale> commanded = new HashMap<>();
  private final Map<PoolId, Integer> highestMaximum = new HashMap<>();
  private final Map<String, Heard> lastHeard = new HashMap<>();
  private int ticksInARow;

  Checker(FleetModel fleet) {
    this.fleet = fleet;
    this.world = fleet.world;
    this.scaler = fleet.scaler;
    this.stored = scaler.stored;
  }

  void enter(Event.Input input, Trial.Logged logged) {
    Step step = logged.step();
    boolean news = false;
    for (Command command : step.commands()) {
      if (command.order() instanceof Command.Scale scale) {
        commanded.put(scale.pool(), scale);
      } else if (command.order() instanceof Command.Answer answer
          && answer.verdict() == Command.Verdict.ACCEPTED) {
        news = hear((ClusterReport) input, step);
      }
    }
    if (input instanceof SetMessage message) {
      message.items().stream()
          .filter(item -> item.step() == SetMessage.Step.ASSIGNED || item.runner() != null)
          .forEach(
              item ->
                  told.merge(
                      item.facts().runId(),
                      item.step(),
                      BinaryOperator.maxBy(Comparator.naturalOrder())));
      news = true;
    } else if (input instanceof JobUpdate update && !SetModel.owns(update.facts())) {
      heard
          .computeIfAbsent(update.jobId(), id -> EnumSet.noneOf(Status.class))
          .add(update.status());
      open.add(update.jobId());
      news = true;
    }
    ticksInARow = input instanceof Tick && step.writes().size() == 1 ? ticksInARow + 1 : 0;
    require(ticksInARow < 100, () -> "The rules keep asking for ticks that change nothing");
    require(
        ((Fleet) stored.get(Fleet.KEY)).setAside() == scaler.poisoned.size(),
        () -> "Not only the bad records were set aside: " + step.failures() + " on " + input);
    if (news || !step.decisions().isEmpty()) {
      open.removeIf(id -> checkJob(id, logged.offset()));
      List<Job> jobs =
          stored.values().stream().filter(Job.class::isInstance).map(Job.class::cast).toList();
      world.pools.forEach(pool -> checkPool(pool, jobs, step.at()));
      told.forEach(
          (id, reached) -> checkSetsJob(world.github.job(id), reached, jobs, logged.offset()));
    }
  }

  /** A runner whose start is late may be picked to go. No other busy one may. */
  void checkChoice(PodModel pod, long readUpTo) {
    require(
        pod.activity != Activity.BUSY
            || readUpTo < knownBusyAt.getOrDefault(pod.job, Long.MAX_VALUE),
        () -> "A busy runner was to be removed: " + pod.name + ", with job " + pod.job.id);
  }

  /** A pool that holds may still have the size of an earlier maximum. */
  void allow(PoolId pool, PoolSpec spec) {
    highestMaximum.merge(pool, spec.limits().maxRunners(), Math::max);
    spec.schedules().stream()
        .map(Schedule::maxRunners)
        .filter(Objects::nonNull)
        .forEach(most -> highestMaximum.merge(pool, most, Math::max));
  }

  void checkCreation(PodModel pod) {
    require(
        pod.pool.useful() <= highestMaximum.get(pod.pool.id),
        () -> "A pool is over its maximum: " + pod.name + " is runner " + pod.pool.useful());
  }

  /** Whether the log has lately heard from an actuator that took the Lease from this one. */
  boolean knowsASuccessorTo(ClusterReport report) {
    Heard last = lastHeard.get(report.cluster());
    return last != null
        && report.term() < last.term()
        && last.at().plus(LATELY).isAfter(world.time.instant());
  }

  /** What is still wrong once nothing more happens; null if all is at rest. */
  String unrest() {
    for (JobModel job : world.github.unfinished()) {
      if (!job.pools.isEmpty()) {
        return "Job "
            + job.id
            + " is stranded: "
            + job.status
            + " at GitHub, and here "
            + stored.get(Job.key(job.id));
      }
    }
    for (PoolModel pool : world.pools) {
      PoolSpec.Limits limits = pool.spec.limits();
      int warm = Math.min(limits.maxRunners(), Math.max(limits.minRunners(), limits.minIdle()));
      Command.Scale scale = commanded.get(pool.id);
      if (pool.pods.size() != warm
          || pool.pods.stream().anyMatch(pod -> pod.phase() != RunnerPhase.READY)
          || scale.desired() != warm
          || scale.running() + scale.reserved() > 0) {
        return pool.id
            + " should rest at "
            + warm
            + " runners, but has "
            + pool.pods.size()
            + " after "
            + scale;
      }
    }
    return null;
  }

  private boolean hear(ClusterReport report, Step step) {
    require(
        report.term() == 0 || !knowsASuccessorTo(report),
        () -> "A deposed actuator was believed: " + report);
    lastHeard.put(report.cluster(), new Heard(report.term(), step.at()));
    report.runners().forEach(runner -> reported.add(runner.name()));
    return !report.runners().isEmpty();
  }

  /** Returns whether the job is done with. */
  private boolean checkJob(long id, long offset) {
    Set<Status> said = heard.get(id);
    JobModel truth = world.github.job(id);
    Job job = (Job) stored.get(Job.key(id));
    if (said.contains(Status.COMPLETED)) {
      require(job == null, () -> "A completed job counts again: " + job);
      return true;
    } else if (said.contains(Status.IN_PROGRESS)) {
      require(
          job == null || job.state() == JobState.RUNNING,
          () -> "A started job counts again: " + job);
      require(
          job == null || truth.pod.pool.id.equals(job.pool()),
          () -> "A job is charged to a pool that does not run it: " + job);
      if (isBusyAndReported(truth)) {
        require(job != null, () -> "Job " + id + " was ended while it runs on " + truth.pod.name);
        knownBusyAt.putIfAbsent(truth, offset);
      }
    } else if (!said.contains(Status.WAITING)) {
      require(
          job != null && job.state().isQueued(), () -> "Queued job " + id + " was dropped: " + job);
      require(
          truth.pools.isEmpty() == (job.state() == JobState.UNMATCHED) || !allDeclared(),
          () -> "The rules and GitHub disagree on whether a pool fits " + job);
    }
    return false;
  }

  /** Such a job may be stored under any id. Each has a run of its own. */
  private void checkSetsJob(JobModel truth, SetMessage.Step reached, List<Job> jobs, long offset) {
    List<Job> live = jobs.stream().filter(job -> job.facts().runId() == truth.id).toList();
    if (!fleet.set.reassigned.contains(truth.id)) {
      require(live.size() <= 1, () -> "A set's job counts twice: " + live);
      require(
          reached != SetMessage.Step.COMPLETED || live.isEmpty(),
          () -> "A set's completed job counts again: " + live);
    }
    if (truth.status == Status.QUEUED) {
      require(
          fleet.set.wasEverWrong || !live.isEmpty(),
          () -> "The set's job " + truth.id + " was dropped");
    } else if (reached == SetMessage.Step.STARTED && isBusyAndReported(truth)) {
      require(
          live.stream()
              .anyMatch(
                  job -> job.state() == JobState.RUNNING && truth.pod.pool.id.equals(job.pool())),
          () -> "The set's job " + truth.id + " does not count where it runs: " + live);
      knownBusyAt.putIfAbsent(truth, offset);
    }
  }

  private boolean isBusyAndReported(JobModel job) {
    return reported.contains(job.pod.name)
        && job.pod.job == job
        && job.pod.activity == Activity.BUSY;
  }

  private void checkPool(PoolModel truth, List<Job> jobs, Instant now) {
    Pool pool = (Pool) stored.get("pool/" + truth.id);
    if (pool == null) {
      return;
    }
    List<Job> held = jobs.stream().filter(job -> truth.id.equals(job.pool())).toList();
    int running = (int) held.stream().filter(job -> job.state() == JobState.RUNNING).count();
    int reserved = held.size() - running;
    int maximum = maximum(pool.spec(), now);
    Command.Scale scale = commanded.get(truth.id);
    int adopted = scale.reason() == Reason.ADOPTION_HOLD ? pool.report().found() : 0;
    boolean available = pool.sizing().size().available();
    require(
        scale.running() == running && scale.reserved() == reserved,
        () -> scale + " does not count the jobs " + held);
    require(
        scale.desired() <= Math.max(maximum, Math.max(running, adopted))
            && (reserved == 0 || held.size() <= maximum),
        () -> "A pool is over its maximum of " + maximum + ": " + scale);
    require(scale.desired() >= held.size(), () -> scale + " is too small for its jobs");
    require(available || reserved == 0, () -> "An unavailable pool holds reservations: " + scale);
    int room = pool.cap() == null ? maximum : Math.min(maximum, pool.cap().jobs());
    for (Job job : jobs) {
      boolean fits =
          job.assignment() != null
              ? truth.spec.set() != null
              : truth.fits(job.facts().repository(), job.facts().labels());
      require(
          fits || !truth.id.equals(job.pool()),
          () -> "A job is in a pool that cannot run it: " + job);
      if (fits && job.state() == JobState.BACKLOG && available && held.size() < room) {
        Integer share = pool.spec().limits().maxRunnersPerRepository();
        long ofRepository =
            held.stream()
                .filter(other -> other.facts().repository().equals(job.facts().repository()))
                .count();
        require(
            share != null && ofRepository >= share,
            () -> "A job waits though " + truth.id + " has room: " + job);
      }
    }
  }

  /** A trial's schedules are daily, in UTC, and end before midnight. */
  private static int maximum(PoolSpec spec, Instant now) {
    long minute = now.getEpochSecond() / 60 % (24 * 60);
    for (Schedule schedule : spec.schedules()) {
      if (schedule.window() instanceof Schedule.Weekly window
          && minute >= window.startMinute()
          && minute < window.endMinute()) {
        return schedule.maxRunners();
      }
    }
    return spec.limits().maxRunners();
  }

  private boolean allDeclared() {
    return world.pools.stream().allMatch(pool -> commanded.containsKey(pool.id));
  }

  static void require(boolean holds, Supplier<String> otherwise) {
    if (!holds) {
      throw new AssertionError(otherwise.get());
    }
  }
}
