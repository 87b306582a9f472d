package io.runnel.scaler.rules;

import io.runnel.schemas.Reason;
import io.runnel.schemas.command.Command;
import io.runnel.schemas.decision.Change.FleetChange;
import io.runnel.schemas.event.Checkpoint;
import io.runnel.schemas.event.ClusterReport;
import io.runnel.schemas.event.Drain;
import io.runnel.schemas.event.Event;
import io.runnel.schemas.event.GroupsListed;
import io.runnel.schemas.event.JobUpdate;
import io.runnel.schemas.event.ListenerStarted;
import io.runnel.schemas.event.Rejections;
import io.runnel.schemas.event.RerunAnswer;
import io.runnel.schemas.event.SetMessage;
import io.runnel.schemas.event.SetSession;
import io.runnel.schemas.event.Settings;
import io.runnel.schemas.event.Upgrade;
import io.runnel.schemas.state.Cluster;
import io.runnel.schemas.state.Fleet;
import io.runnel.schemas.state.Groups;
import io.runnel.schemas.state.Job;
import io.runnel.schemas.state.OverflowLine;
import io.runnel.schemas.state.Pool;
import io.runnel.schemas.state.Rerun;
import io.runnel.schemas.state.Runner;
import io.runnel.schemas.state.ScaleSet;
import io.runnel.schemas.state.Stored;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The course of one turn: what is due, then the event, then what follows for the pools. */
final class Rules {
  private static final int CAUSES_KEPT = 20;

  private Rules() {}

  static void apply(Turn turn, Event.Input input) {
    Clusters.forgiveGap(turn);
    turn.state.deadlines().due(turn.now, Turn.BUDGET).forEach(entry -> fire(turn, entry));
    turn.touched.forEach(pool -> turn.woken.add(Pool.key(pool)));
    // Settled first, so that a slot which time has freed goes to the backlog and not to a newcomer.
    Placement.settle(turn);
    turn.workOn(null);

    Command.Answer answer = null;
    if (input instanceof JobUpdate update) {
      JobUpdates.apply(turn, update);
    } else if (input instanceof ClusterReport report) {
      answer = Clusters.hear(turn, report);
    } else if (input instanceof GroupsListed listed) {
      RunnerGroups.hear(turn, listed);
    } else if (input instanceof Drain drain) {
      Availability.drain(turn, drain);
    } else if (input instanceof Settings settings) {
      adopt(turn, settings);
    } else if (input instanceof Rejections rejections) {
      count(turn, rejections);
    } else if (input instanceof SetMessage message) {
      ScaleSets.hear(turn, message);
    } else if (input instanceof SetSession session) {
      ScaleSets.hear(turn, session);
    } else if (input instanceof ListenerStarted) {
      turn.state.sets().served().forEach(set -> ScaleSets.tell(turn, set));
    } else if (input instanceof RerunAnswer given) {
      Reruns.hear(turn, given);
    } else if (input instanceof Upgrade upgrade) {
      raise(turn, upgrade.format());
    } else if (input instanceof Checkpoint asked) {
      turn.checkpoint = asked;
    }

    Placement.settle(turn);
    Overflow.admit(turn);
    Runners.mark(turn);
    turn.touched.forEach(pool -> Sizes.resize(turn, pool));
    turn.workOn(null);
    ScaleSets.review(turn);
    if (answer != null) {
      // At the start of a snapshot, since in format 1 an actuator may act on one that never ends.
      if (answer.verdict() == Command.Verdict.ACCEPTED && answer.sequence() == 0) {
        Clusters.repeatOrders(turn, answer.cluster());
      }
      turn.order(answer);
    }
  }

  static @Nullable Instant nextDue(FleetState state) {
    return state.lanes().oldestMisplaced() != null || Overflow.nextWithRoom(state) != null
        ? state.fleet().head().time()
        : Deadlines.earlier(state.deadlines().next(), Clusters.nextSignOfTheLog(state));
  }

  /** Takes out a record on which a rule throws, by no rule that could throw again. */
  static void drop(Turn turn, String key) {
    Stored.Entry entry = turn.state.entry(key);
    if (entry instanceof Pool pool) {
      Pools.retire(
          turn, pool.id(), "Retired: it was set aside. Declare it anew once the cause is mended.");
    } else if (entry instanceof Cluster cluster) {
      // Its pools need it.
      turn.state.put(cluster.with(Cluster.Liveness.SILENT, cluster.heardAt()));
    } else if (entry instanceof OverflowLine line) {
      Overflow.advance(turn.state, line);
    } else if (entry != null) {
      turn.state.remove(entry);
      turn.touch(entry instanceof Job job ? job.pool() : null);
    } else if (key.startsWith("job/")) {
      Overflow.drop(turn, Long.parseLong(key.substring("job/".length())));
    }
  }

  private static void fire(Turn turn, Stored.Entry entry) {
    turn.woken.add(entry.key());
    turn.workOn(entry);
    if (entry instanceof Job job) {
      JobTimers.fire(turn, job);
    } else if (entry instanceof Pool pool) {
      turn.touch(pool.id());
    } else if (entry instanceof Runner gone) {
      turn.state.remove(gone);
    } else if (entry instanceof Cluster cluster) {
      Clusters.fallSilent(turn, cluster);
    } else if (entry instanceof ScaleSet set) {
      ScaleSets.tell(turn, set.id());
    } else if (entry instanceof Rerun rerun) {
      Reruns.fire(turn, rerun);
    } else if (entry instanceof Groups groups) {
      RunnerGroups.refresh(turn, groups);
    }
  }

  private static void adopt(Turn turn, Settings settings) {
    if (settings.equals(turn.state.fleet().settings())) {
      return;
    }
    turn.state.put(turn.state.fleet().withSettings(settings));
    turn.record(
        new FleetChange(
            Reason.SETTINGS_CHANGED,
            "The settings changed. GitHub's API "
                + (settings.credentials() ? "can" : "cannot")
                + " be asked."));
    for (PoolLoad pool : turn.state.pools().toList()) {
      turn.touch(pool.id());
      RunnerGroups.watch(turn, pool.spec());
    }
  }

  private static void raise(Turn turn, int format) {
    if (!turn.state.mayUseFormat(format)) {
      turn.state.put(turn.state.fleet().withFormat(format));
      turn.record(
          new FleetChange(
              Reason.FORMAT_RAISED,
              "The fleet uses format "
                  + format
                  + " from here on. A scaler that does not read it can no longer serve it."));
      turn.state.pools().forEach(pool -> turn.touch(pool.id()));
    }
  }

  private static void count(Turn turn, Rejections latest) {
    Fleet fleet = turn.state.fleet();
    List<Fleet.Rejected> rejected = new ArrayList<>();
    long total = latest.count();
    for (Fleet.Rejected earlier : fleet.rejected()) {
      if (earlier.rejections().status() == latest.status()
          && earlier.rejections().message().equals(latest.message())) {
        total += earlier.rejections().count();
      } else {
        rejected.add(earlier);
      }
    }
    rejected.add(
        new Fleet.Rejected(
            new Rejections(latest.status(), latest.message(), latest.delivery(), total), turn.now));
    int oldest = Math.max(0, rejected.size() - CAUSES_KEPT);
    turn.state.put(fleet.withRejected(List.copyOf(rejected.subList(oldest, rejected.size()))));
    turn.record(
        new FleetChange(
            Reason.DELIVERY_REJECTED,
            (latest.count() == 1 ? "A delivery was" : latest.count() + " deliveries were")
                + " refused with "
                + latest.status()
                + ": "
                + latest.message()));
  }
}
