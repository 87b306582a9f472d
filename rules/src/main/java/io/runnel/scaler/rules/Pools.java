package io.runnel.scaler.rules;

import io.runnel.schemas.PoolId;
import io.runnel.schemas.PoolSpec;
import io.runnel.schemas.Reason;
import io.runnel.schemas.Schedule;
import io.runnel.schemas.Size;
import io.runnel.schemas.Trouble;
import io.runnel.schemas.command.Command;
import io.runnel.schemas.decision.Change.PoolChange;
import io.runnel.schemas.event.ClusterReport.PoolReport;
import io.runnel.schemas.state.Pool;
import io.runnel.schemas.state.Pool.Sizing;
import java.time.DateTimeException;
import java.time.ZoneId;

/** Pools come, change and go. */
final class Pools {
  private static final Size NOTHING = new Size(0, 0, 0, 0, 0, false);

  private Pools() {}

  static void declare(Turn turn, PoolReport declared, long session) {
    PoolReport report = usable(declared);
    PoolLoad load = turn.state.pool(report.id());
    PoolSpec spec = report.spec();
    if (load == null) {
      // No real sizing has this reason, so the first sizing is always sent.
      Sizing unsized = new Sizing(NOTHING, Reason.POOL_DECLARED, "", 0, turn.now, turn.now, null);
      turn.state.put(new Pool(report, session, turn.now, false, null, null, unsized));
      turn.record(
          new PoolChange(
              Reason.POOL_DECLARED, "Declared: " + describe(spec), report.id(), NOTHING, spec));
    } else {
      Pool was = load.pool();
      boolean firstFound = isNewlyReached(was.report(), report);
      PoolReport kept =
          firstFound
              ? report
              : new PoolReport(
                  report.id(), spec, was.report().found(), report.trouble(), report.unobserved());
      turn.state.put(
          new Pool(
              kept,
              session,
              firstFound ? turn.now : was.foundAt(),
              was.drained(),
              was.cap(),
              was.servedLast(),
              was.sizing()));
      if (!spec.equals(was.spec())) {
        turn.record(
            new PoolChange(
                Reason.POOL_CHANGED,
                "Changed: " + describe(spec),
                report.id(),
                was.sizing().size(),
                spec));
      }
    }
    turn.touch(report.id());
    RunnerGroups.watch(turn, spec);
  }

  /** Its reservations are placed again. Its running jobs run on, since their pods may. */
  static void retire(Turn turn, PoolId id) {
    retire(turn, id, "Retired: its cluster no longer declares it.");
  }

  static void retire(Turn turn, PoolId id, String message) {
    PoolLoad load = turn.state.pool(id);
    if (load != null) {
      load.runners().forEach(turn.state::remove);
      turn.state.remove(load.pool());
      turn.record(new PoolChange(Reason.POOL_RETIRED, message, id, NOTHING, null));
      turn.order(new Command.Retire(id));
    }
  }

  /** A pool that was declared ahead of its target is only found once the target is. */
  private static boolean isNewlyReached(PoolReport was, PoolReport is) {
    Trouble before = was.trouble();
    // Nothing but the hold protects the unknown jobs of lasting runners, so any mending counts.
    boolean mended =
        before != null
            && is.trouble() == null
            && (before.reason() == Reason.TARGET_MISSING
                || (!is.spec().runners().oneJob() && !Caps.mayFlap(before)));
    return mended
        || !was.spec().target().equals(is.spec().target())
        || (was.spec().scope() == null && is.spec().scope() != null);
  }

  /** A time zone that only the actuator's JDK knows must stop this pool, and not its cluster. */
  private static PoolReport usable(PoolReport report) {
    PoolSpec spec = report.spec();
    for (Schedule schedule : spec.schedules()) {
      if (schedule.window() instanceof Schedule.Weekly weekly && !isKnown(weekly.timeZone())) {
        Trouble trouble =
            new Trouble(
                Reason.INVALID_POOL,
                "The scaler does not know the time zone "
                    + weekly.timeZone()
                    + ". Update its JDK, or name another.");
        return new PoolReport(
            report.id(), spec.withoutSchedules(), report.found(), trouble, report.unobserved());
      }
    }
    return report;
  }

  private static boolean isKnown(String timeZone) {
    try {
      var unused = ZoneId.of(timeZone);
      return true;
    } catch (DateTimeException e) {
      return false;
    }
  }

  private static String describe(PoolSpec spec) {
    return spec.target()
        + (spec.scope() == null ? "" : " for the " + spec.scope())
        + ", with the labels "
        + String.join(", ", spec.labels())
        + " and at most "
        + spec.limits().maxRunners()
        + " runners.";
  }
}
