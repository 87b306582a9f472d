package io.runnel.audit.simulation;

import io.runnel.audit.simulation.PodModel.Activity;
import io.runnel.scaler.rules.Step;
import io.runnel.schemas.JobState;
import io.runnel.schemas.PoolId;
import io.runnel.schemas.PoolSpec;
import io.runnel.schemas.RunnerPhase;
import io.runnel.schemas.command.Command;
import io.runnel.schemas.event.ClusterReport;
import io.runnel.schemas.event.Event;
import io.runnel.schemas.event.JobUpdate;
import io.runnel.schemas.event.JobUpdate.Status;
import io.runnel.schemas.event.Tick;
import io.runnel.schemas.state.Fleet;
import io.runnel.schemas.state.Job;
import io.runnel.schemas.state.Pool;
import io.runnel.schemas.state.Stored;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Supplier;

/**
 * Keeps its own books of what the log has been told, with none of the rules' code, and holds the
 * stored state and the commands against them after each event.
 */
final class Checker {
  /** The live records, as a scaler's store has them. */
  final Map<String, Stored.Entry> stored = new TreeMap<>();

  private final World world;
  private final Map<Long, Set<Status>> heard = new HashMap<>();
  private final Set<Long> open = new TreeSet<>();
  private final Set<String> reported = new HashSet<>();

  /** The event after which the log knew both a runner's pod and its job. */
  private final Map<JobModel, Long> knownBusyAt = new HashMap<>();

  private final Map<PoolId, Command.Scale> commanded = new HashMap<>();
  private int ticksInARow;
  int refusedRemovals;

  Checker(World world) {
    this.world = world;
    world.pools.forEach(pool -> pool.listeners.add(this::checkCreation));
  }

  void enter(ScalerModel.Decided decided) {
    Step step = decided.step();
    step.writes().forEach(write -> stored.compute(write.key(), (key, old) -> write.after()));
    for (Command command : step.commands()) {
      if (command.order() instanceof Command.Scale scale) {
        commanded.put(scale.pool(), scale);
      }
    }
    boolean news = hear(decided.input());
    ticksInARow =
        decided.input() instanceof Tick && step.writes().size() == 1 ? ticksInARow + 1 : 0;
    require(ticksInARow < 100, () -> "The rules keep asking for ticks that change nothing");
    require(
        ((Fleet) stored.get(Fleet.KEY)).setAside() == 0,
        () -> "A rule threw on " + decided.input());
    if (news || !step.decisions().isEmpty()) {
      open.removeIf(id -> checkJob(id, decided.offset()));
      List<Job> jobs =
          stored.values().stream().filter(Job.class::isInstance).map(Job.class::cast).toList();
      world.pools.forEach(pool -> checkPool(pool, jobs));
    }
  }

  /** GitHub's refusal saves a runner whose start is late. It must never be needed otherwise. */
  void checkRemoval(PodModel pod, long readUpTo) {
    if (pod.activity == Activity.BUSY) {
      refusedRemovals++;
      require(
          readUpTo < knownBusyAt.getOrDefault(pod.job, Long.MAX_VALUE),
          () -> "A busy runner was to be removed: " + pod.name + ", with job " + pod.job.id);
    }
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
          || pool.doing(Activity.IDLE).size() != warm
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

  private boolean hear(Event.Input input) {
    if (input instanceof JobUpdate update) {
      heard
          .computeIfAbsent(update.jobId(), id -> EnumSet.noneOf(Status.class))
          .add(update.status());
      open.add(update.jobId());
      return true;
    } else if (input instanceof ClusterReport report) {
      if (report.endsSnapshot()) {
        reported.removeIf(name -> name.startsWith(report.cluster() + "."));
      }
      for (ClusterReport.RunnerReport runner : report.runners()) {
        if (runner.phase() == RunnerPhase.GONE) {
          reported.remove(runner.name());
        } else {
          reported.add(runner.name());
        }
      }
      return !report.runners().isEmpty();
    }
    return false;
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
      if (reported.contains(truth.pod.name) && truth.pod.job == truth) {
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

  private void checkPool(PoolModel truth, List<Job> jobs) {
    Pool pool = (Pool) stored.get("pool/" + truth.id);
    if (pool == null) {
      return;
    }
    List<Job> held = jobs.stream().filter(job -> truth.id.equals(job.pool())).toList();
    int running = (int) held.stream().filter(job -> job.state() == JobState.RUNNING).count();
    int reserved = held.size() - running;
    int maximum = pool.spec().limits().maxRunners();
    Command.Scale scale = commanded.get(truth.id);
    boolean available = pool.sizing().size().available();
    require(
        scale.running() == running && scale.reserved() == reserved,
        () -> scale + " does not count the jobs " + held);
    require(
        scale.desired() <= Math.max(maximum, running) && (reserved == 0 || held.size() <= maximum),
        () -> "A pool is over its maximum of " + maximum + ": " + scale);
    require(scale.desired() >= held.size(), () -> scale + " is too small for its jobs");
    require(available || reserved == 0, () -> "An unavailable pool holds reservations: " + scale);
    int room = pool.cap() == null ? maximum : Math.min(maximum, pool.cap().jobs());
    for (Job job : jobs) {
      boolean fits = truth.fits(job.facts().repository(), job.facts().labels());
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

  private void checkCreation(PodModel pod) {
    if (pod.createdAt == world.time.now() && pod.activity != Activity.GONE) {
      require(
          pod.pool.useful() <= pod.pool.spec.limits().maxRunners(),
          () -> "A pool is over its maximum: " + pod.name + " is runner " + pod.pool.useful());
    }
  }

  private boolean allDeclared() {
    return commanded.size() == world.pools.size();
  }

  static void require(boolean holds, Supplier<String> otherwise) {
    if (!holds) {
      throw new AssertionError(otherwise.get());
    }
  }
}
