package io.runnel.scaler.rules;

import static java.time.Duration.ofMinutes;
import static java.util.Objects.requireNonNullElse;

import io.runnel.schemas.Durations;
import io.runnel.schemas.Reason;
import io.runnel.schemas.RunnerPhase;
import io.runnel.schemas.decision.Change.FleetChange;
import io.runnel.schemas.event.JobUpdate;
import io.runnel.schemas.state.Cluster;
import io.runnel.schemas.state.Fleet;
import io.runnel.schemas.state.Groups;
import io.runnel.schemas.state.Job;
import io.runnel.schemas.state.Job.Evidence;
import io.runnel.schemas.state.Job.Standing;
import io.runnel.schemas.state.Pool;
import io.runnel.schemas.state.Rerun;
import io.runnel.schemas.state.Runner;
import io.runnel.schemas.state.ScaleSet;
import io.runnel.schemas.state.Stored;
import io.runnel.schemas.wire.UnreadableException;
import io.runnel.schemas.wire.Wire;
import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * An append time far from the last may be an outage or one broker's bad clock, and the log cannot
 * tell which. So the fleet's time follows the leap, and every timer moves with it: nothing falls
 * due because of it, and a leap back undoes a leap forward.
 */
final class Leaps {
  private static final Duration TOLERANCE = ofMinutes(10);

  private Leaps() {}

  /** A long silence is no leap if nothing was due in it, since then nobody owed the log a tick. */
  static boolean isLeap(FleetState state, Instant appendedAt) {
    Instant last = state.fleet().head().time();
    if (!appendedAt.isAfter(last.plus(TOLERANCE))) {
      return appendedAt.isBefore(last.minus(TOLERANCE));
    }
    Instant due = Rules.nextDue(state);
    return due != null && appendedAt.isAfter(due.plus(TOLERANCE));
  }

  /** The side of the leap on which its event is dated: one stray time then dates nothing. */
  static Instant likelier(Fleet fleet, Instant appendedAt, byte @Nullable [] event) {
    Instant last = fleet.head().time();
    Instant trusted =
        Deadlines.later(
            requireNonNullElse(fleet.lastDeliveryAt(), Instant.EPOCH), byGitHubsClock(event));
    return Duration.between(trusted, appendedAt)
                .abs()
                .compareTo(Duration.between(trusted, last).abs())
            < 0
        ? appendedAt
        : last;
  }

  private static Instant byGitHubsClock(byte @Nullable [] event) {
    try {
      return Wire.EVENT.decode(event).input() instanceof JobUpdate job
          ? requireNonNullElse(
              job.completedAt(), requireNonNullElse(job.startedAt(), job.facts().createdAt()))
          : Instant.EPOCH;
    } catch (UnreadableException e) {
      return Instant.EPOCH;
    }
  }

  static FleetChange describe(Instant from, Instant to) {
    return new FleetChange(
        Reason.CLOCK_LEAPT,
        "The log's clock leapt %s by %s, to %s. Either Runnel was down, or a broker's clock is wrong. No timer counts the leap."
            .formatted(
                to.isAfter(from) ? "ahead" : "back",
                Durations.format(Duration.between(from, to).abs()),
                to));
  }

  /** Moves the times from which timers run, and none of those that only record something. */
  static void carry(FleetState state, Instant from, Instant to) {
    Duration by = Duration.between(from, to);
    if (!by.isZero()) {
      state.sorted().forEach(entry -> state.put(carried(entry, by, to)));
    }
  }

  private static Stored.Entry carried(Stored.Entry entry, Duration by, Instant now) {
    if (entry instanceof Job job) {
      Standing was = job.standing();
      Evidence heard = job.evidence();
      Job.Assignment given = job.assignment();
      return job.with(
              new Standing(
                  was.state(),
                  was.reason(),
                  was.pool(),
                  was.runner(),
                  was.queuedAt().plus(by),
                  was.since().plus(by)))
          .with(heard.askedAt(heard.checkedAt().plus(by), heard.checks()))
          .withAssignment(
              given == null
                  ? null
                  : new Job.Assignment(
                      given.set(), given.id(), given.validity(), given.since().plus(by)));
    } else if (entry instanceof ScaleSet set) {
      return set.told(set.labels(), set.capacity(), set.toldAt().plus(by));
    } else if (entry instanceof Runner runner && runner.phase() != RunnerPhase.GONE) {
      // When a pod went is compared with GitHub's clock, and so stays.
      return new Runner(
          runner.report(),
          runner.session(),
          runner.since().plus(by),
          runner.work(),
          runner.ended());
    } else if (entry instanceof Pool pool) {
      return carried(pool, by, now);
    } else if (entry instanceof Cluster was) {
      return new Cluster(
          was.name(),
          was.uid(),
          was.session(),
          was.sequence(),
          was.heardAt().plus(by),
          was.liveness(),
          plus(was.returnedAt(), by),
          was.drained(),
          was.refusedUid(),
          was.term());
    } else if (entry instanceof Rerun rerun) {
      return rerun.dueAt(rerun.due().plus(by), rerun.asks());
    } else if (entry instanceof Groups groups) {
      return new Groups(groups.organization(), groups.groups(), groups.askedAt().plus(by));
    }
    return entry;
  }

  /** It is due at once, since its schedules follow the calendar. */
  private static Pool carried(Pool pool, Duration by, Instant now) {
    Pool.Cap cap = pool.cap();
    Pool.Sizing was = pool.sizing();
    return new Pool(
        pool.report(),
        pool.session(),
        pool.foundAt().plus(by),
        pool.drained(),
        cap == null
            ? null
            : new Pool.Cap(cap.jobs(), cap.cause(), cap.strikes(), plus(cap.raiseAt(), by)),
        pool.servedLast(),
        new Pool.Sizing(
            was.size(),
            was.reason(),
            was.message(),
            was.held(),
            was.roseAt().plus(by),
            was.wantedAt(),
            now,
            was.suspects()));
  }

  private static @Nullable Instant plus(@Nullable Instant time, Duration by) {
    return time == null ? null : time.plus(by);
  }
}
