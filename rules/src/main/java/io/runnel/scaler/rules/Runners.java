package io.runnel.scaler.rules;

import static java.time.Duration.ofDays;
import static java.time.Duration.ofMinutes;

import io.runnel.schemas.JobState;
import io.runnel.schemas.PoolId;
import io.runnel.schemas.Reason;
import io.runnel.schemas.RunnerPhase;
import io.runnel.schemas.command.Command;
import io.runnel.schemas.command.Command.Work;
import io.runnel.schemas.event.ClusterReport.RunnerReport;
import io.runnel.schemas.state.Job;
import io.runnel.schemas.state.Job.Standing;
import io.runnel.schemas.state.Runner;
import io.runnel.schemas.state.Stored;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Ties jobs to runners. GitHub chooses the runner, so a job counts where it runs. */
final class Runners {
  /** How long a late start can still be matched with a pod that has gone. */
  private static final Duration GONE_REMEMBERED = ofDays(1);

  /** How far GitHub's clock may be ahead of the log's. */
  private static final Duration CLOCK_SKEW = ofMinutes(1);

  private Runners() {}

  static @Nullable Runner of(Turn turn, Job job) {
    PoolLoad pool = turn.state.pool(job.pool());
    return pool == null ? null : pool.runner(job.runner());
  }

  static @Nullable Instant deadline(Runner runner) {
    return runner.phase() == RunnerPhase.GONE ? runner.since().plus(GONE_REMEMBERED) : null;
  }

  /** The job's standing on this runner. With none named, it counts where it was reserved. */
  static Standing runningOn(Turn turn, Job job, @Nullable String runner) {
    PoolId pool = runner == null ? job.pool() : owner(turn, job, runner);
    return Jobs.standing(
        turn,
        job,
        JobState.RUNNING,
        pool == null ? Reason.FOREIGN_RUNNER : Reason.STARTED,
        pool,
        runner);
  }

  static void assign(Turn turn, Job job, @Nullable String name) {
    Standing standing = runningOn(turn, job, name);
    PoolId owner = standing.pool();
    String where = owner == null ? ", which belongs to no pool" : " in " + owner;
    String freed =
        job.pool() == null || job.pool().equals(owner)
            ? ""
            : " Its slot in " + job.pool() + " is free again.";
    Job running =
        Jobs.move(
            turn,
            job,
            standing,
            "Started on " + (name == null ? "an unnamed runner" : name) + where + "." + freed,
            List.of());
    review(turn, job);
    if (owner == null || name == null) {
      return;
    }
    Runner runner = of(turn, running);
    Instant startedAt = running.evidence().startedAt();
    if (runner != null && runner.phase() == RunnerPhase.GONE) {
      if (!isBefore(runner.since().plus(CLOCK_SKEW), startedAt)) {
        Losses.lose(turn, running, runner);
        return;
      }
      turn.state.remove(runner); // A StatefulSet has used the name again.
    }
    for (Job other : jobsOn(turn, owner, name)) {
      if (isBefore(other.evidence().startedAt(), startedAt)) {
        Jobs.end(
            turn,
            other,
            Reason.RUNNER_MOVED_ON,
            name + " has started another job, so this one has ended.");
      }
    }
    review(turn, running);
  }

  /** After the job that was on this runner has ended. */
  static void release(Turn turn, Job ended) {
    PoolLoad pool = turn.state.pool(ended.pool());
    if (pool == null || ended.state() != JobState.RUNNING) {
      return;
    }
    turn.touch(pool.id());
    Runner runner = pool.runner(ended.runner());
    boolean keptInDoubt =
        runner != null
            && runner.session() != pool.pool().session()
            && !pool.pool().report().unobserved();
    if (runner != null && keptInDoubt && !pool.spec().runners().oneJob()) {
      // The last snapshot left it out, and it was kept only for its job.
      turn.state.remove(runner);
    } else if (!pool.spec().runners().oneJob()) {
      review(turn, ended);
    } else if (runner != null && runner.phase() == RunnerPhase.GONE) {
      turn.state.remove(runner);
    } else {
      Sizes.lowerHeld(turn, pool);
      if (runner != null) {
        turn.state.put(new Runner(runner.report(), runner.session(), turn.now, Work.DONE));
      }
    }
  }

  /** Makes the runner that this job names busy or idle, as the jobs on it say. */
  static void review(Turn turn, Job job) {
    Runner runner = of(turn, job);
    if (runner != null && runner.phase() != RunnerPhase.GONE) {
      Work work =
          !jobsOn(turn, runner.pool(), runner.name()).isEmpty()
              ? Work.BUSY
              : runner.work() == Work.DONE ? Work.DONE : Work.NONE;
      if (work != runner.work()) {
        turn.state.put(new Runner(runner.report(), runner.session(), turn.now, work));
        turn.touch(runner.pool());
      }
    }
  }

  static void hear(Turn turn, PoolLoad pool, RunnerReport report, long session) {
    turn.touch(pool.id());
    Runner known = pool.runner(report.name());
    if (known != null && !known.report().pod().uid().equals(report.pod().uid())) {
      if (report.phase() == RunnerPhase.GONE) {
        return; // News of a pod that has been replaced already.
      }
      // If the actuator was away, the jobs on this name may be the new pod's, so they stay.
      if (known.session() == session) {
        vanish(turn, pool, known, "another pod took its name");
      }
      known = null;
    }
    Runner gone = known != null && known.phase() == RunnerPhase.GONE ? known : null;
    if (known != null && gone == null) {
      Losses.noteDisruption(turn, known, report, jobsOn(turn, pool.id(), report.name()));
    }
    if (report.phase() == RunnerPhase.GONE) {
      if (gone == null) {
        go(turn, pool, report, session);
      }
    } else if (known == null || gone != null) {
      turn.state.put(new Runner(report, session, turn.now, Work.NONE));
      claim(turn, pool, report.name());
      if (gone != null) {
        Losses.revive(turn, gone);
      }
    } else {
      boolean same = known.phase() == report.phase() || known.work() != Work.NONE;
      turn.state.put(
          new Runner(
              report, session, same ? known.since() : turn.now, known.work(), known.ended()));
    }
  }

  /** For a runner whose end no report told of. */
  static void vanish(Turn turn, PoolLoad pool, Runner runner, String detail) {
    if (runner.phase() != RunnerPhase.GONE) {
      turn.touch(pool.id());
      go(
          turn,
          pool,
          new RunnerReport(
              pool.id(), runner.name(), RunnerPhase.GONE, runner.report().pod(), detail),
          runner.session());
    }
  }

  /** Tells the actuator of each runner whose work has changed in this turn. */
  static void mark(Turn turn) {
    for (Step.Write write : turn.state.writes()) {
      Stored.Entry either = write.after() == null ? write.before() : write.after();
      if (either instanceof Runner runner) {
        Work work = workOf(write.after());
        if (work != workOf(write.before())) {
          turn.order(new Command.Mark(runner.pool(), runner.name(), work, turn.now));
        }
      }
    }
  }

  /** False unless both are known. */
  static boolean isBefore(@Nullable Instant one, @Nullable Instant other) {
    return one != null && other != null && one.isBefore(other);
  }

  private static void go(Turn turn, PoolLoad pool, RunnerReport report, long session) {
    Runner known = pool.runner(report.name());
    List<Job> jobs = jobsOn(turn, pool.id(), report.name());
    Runner gone = new Runner(report, session, turn.now, Work.NONE);
    if (known != null && known.work() == Work.DONE) {
      turn.state.remove(known);
      return;
    }
    // Kept until its job is known: the start may yet arrive.
    turn.state.put(gone);
    if (known != null || !jobs.isEmpty()) {
      Sizes.lowerHeld(turn, pool);
    }
    jobs.forEach(job -> Losses.lose(turn, job, gone));
  }

  /**
   * A report beats a guess from the name: jobs on this runner move to the pool that has its pod.
   */
  private static void claim(Turn turn, PoolLoad pool, String name) {
    for (Job job : turn.state.names().jobsOn(name)) {
      boolean here = pool.id().equals(job.pool());
      if (here || (of(turn, job) == null && Matching.couldServe(pool.spec(), Demand.of(job)))) {
        Standing was = job.standing();
        Job claimed =
            job.with(
                new Standing(
                    JobState.RUNNING,
                    Reason.STARTED,
                    pool.id(),
                    name,
                    was.queuedAt(),
                    was.since()));
        Jobs.note(
            turn,
            claimed,
            Reason.STARTED,
            "The pod of " + name + " was reported in " + pool.id() + ".");
        review(turn, claimed);
      }
    }
  }

  /** The pool that reported the pod, or else one whose runners are named like this. */
  private static @Nullable PoolId owner(Turn turn, Job job, String runner) {
    PoolId reported = likeliest(turn, job, turn.state.names().reportedIn(runner));
    return reported != null ? reported : likeliest(turn, job, turn.state.names().namedLike(runner));
  }

  private static @Nullable PoolId likeliest(Turn turn, Job job, List<PoolId> pools) {
    Demand demand = Demand.of(job);
    PoolId first = null;
    for (PoolId id : pools) {
      PoolLoad pool = turn.state.pool(id);
      if (pool != null && Matching.couldServe(pool.spec(), demand)) {
        // Pools of one name in two clusters name their runners alike.
        if (first == null || (id.equals(job.pool()) && id.name().equals(first.name()))) {
          first = id;
        }
      }
    }
    return first;
  }

  private static List<Job> jobsOn(Turn turn, PoolId pool, String runner) {
    return turn.state.names().jobsOn(runner).stream()
        .filter(job -> pool.equals(job.pool()))
        .toList();
  }

  private static Work workOf(Stored.@Nullable Entry entry) {
    return entry instanceof Runner runner ? runner.work() : Work.NONE;
  }
}
