package io.runnel.scaler.rules;

import static java.util.Objects.requireNonNull;

import io.runnel.schemas.Durations;
import io.runnel.schemas.Reason;
import io.runnel.schemas.Timing;
import io.runnel.schemas.command.Command;
import io.runnel.schemas.command.Command.Answer;
import io.runnel.schemas.command.Command.Verdict;
import io.runnel.schemas.decision.Change.FleetChange;
import io.runnel.schemas.decision.Change.RunnerChange;
import io.runnel.schemas.event.ClusterReport;
import io.runnel.schemas.event.ClusterReport.PoolReport;
import io.runnel.schemas.state.Cluster;
import io.runnel.schemas.state.Cluster.Liveness;
import io.runnel.schemas.state.Runner;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Takes actuators' reports in order, and notices when they stop. */
final class Clusters {
  /** A cluster that falls silent again within this many timeouts must prove itself for one. */
  private static final int RELAPSE_TIMEOUTS = 10;

  private Clusters() {}

  /** Null for a repeated report, which has had its answer. */
  static @Nullable Answer hear(Turn turn, ClusterReport report) {
    Cluster known = turn.state.cluster(report.cluster());
    boolean sameSession = known != null && known.session() == report.session();
    Verdict verdict;
    if (known != null
        && !known.uid().equals(report.clusterUid())
        && known.liveness() != Liveness.SILENT) {
      refuse(turn, known, report.clusterUid());
      verdict = Verdict.REFUSED;
    } else if (known != null && sameSession && report.sequence() <= known.sequence()) {
      return null;
    } else if (known != null && isDeposed(known, report)) {
      turn.record(
          new FleetChange(
              Reason.CLUSTER_REFUSED,
              "A report from the cluster "
                  + known.name()
                  + " is ignored: its actuator has lost the Lease to another."));
      verdict = Verdict.RESYNC;
    } else if (report.sequence() != (known != null && sameSession ? known.sequence() + 1 : 0)) {
      verdict = Verdict.RESYNC;
    } else {
      turn.state.put(heard(turn, known, report));
      take(turn, report);
      verdict = Verdict.ACCEPTED;
    }
    return new Answer(
        report.cluster(),
        report.clusterUid(),
        report.session(),
        report.sequence(),
        verdict,
        turn.state.timing().clusterTimeout());
  }

  /** When the whole log has stood still, Kafka was away, and no cluster is to blame. */
  static void forgiveGap(Turn turn) {
    Instant last = turn.state.fleet().head().time();
    if (turn.now.isAfter(last.plus(turn.state.timing().clusterTimeout().dividedBy(2)))) {
      for (Cluster cluster : turn.state.clusters()) {
        if (cluster.liveness() != Liveness.SILENT) {
          turn.state.put(cluster.with(cluster.liveness(), turn.now));
        }
      }
    }
  }

  /** Ticks keep the log moving, or the silence of the only cluster would pass for such a gap. */
  static @Nullable Instant nextSignOfTheLog(FleetState state) {
    boolean watched =
        state.clusters().stream().anyMatch(cluster -> cluster.liveness() != Liveness.SILENT);
    return watched
        ? state.fleet().head().time().plusMillis(state.timing().clusterTimeout().toMillis() / 4)
        : null;
  }

  static @Nullable Instant deadline(Cluster cluster, Timing timing) {
    return cluster.liveness() == Liveness.SILENT
        ? null
        : cluster.heardAt().plus(timing.clusterTimeout());
  }

  static void fallSilent(Turn turn, Cluster cluster) {
    turn.state.put(cluster.with(Liveness.SILENT, cluster.heardAt()));
    turn.record(
        new FleetChange(
            Reason.CLUSTER_SILENT,
            "The cluster "
                + cluster.name()
                + " has been silent for "
                + Durations.format(turn.state.timing().clusterTimeout())
                + ". Its reservations move; its running jobs stay."));
    touchPools(turn, cluster);
  }

  static void touchPools(Turn turn, Cluster cluster) {
    turn.state.poolsOf(cluster.name()).forEach(pool -> turn.touch(pool.id()));
  }

  private static Cluster heard(Turn turn, @Nullable Cluster known, ClusterReport report) {
    if (known == null) {
      turn.record(
          new FleetChange(Reason.CLUSTER_JOINED, "The cluster " + report.cluster() + " joined."));
      return new Cluster(
          report.cluster(),
          report.clusterUid(),
          report.session(),
          report.sequence(),
          turn.now,
          Liveness.LIVE,
          null,
          false,
          null,
          report.term());
    }
    Duration timeout = turn.state.timing().clusterTimeout();
    Instant last = known.returnedAt();
    Liveness liveness =
        switch (known.liveness()) {
          case LIVE -> Liveness.LIVE;
          case SILENT ->
              last == null || turn.hasCome(last.plus(timeout.multipliedBy(RELAPSE_TIMEOUTS)))
                  ? Liveness.LIVE
                  : Liveness.PROBATION;
          case PROBATION ->
              turn.hasCome(requireNonNull(last).plus(timeout)) ? Liveness.LIVE : Liveness.PROBATION;
        };
    if (liveness != known.liveness()) {
      turn.record(
          new FleetChange(
              Reason.CLUSTER_RETURNED,
              "The cluster "
                  + known.name()
                  + (liveness == Liveness.LIVE
                      ? " is back, and takes jobs again."
                      : " is back once more. It takes jobs when it has stayed for "
                          + Durations.format(timeout)
                          + ".")));
      touchPools(turn, known);
    }
    Instant returnedAt = known.liveness() == Liveness.SILENT ? turn.now : last;
    String refused = report.clusterUid().equals(known.refusedUid()) ? null : known.refusedUid();
    return new Cluster(
        known.name(),
        report.clusterUid(),
        report.session(),
        report.sequence(),
        turn.now,
        liveness,
        returnedAt,
        known.drained(),
        refused,
        report.term());
  }

  /** A Lease that is made anew counts from the start, so a silence ends the comparison. */
  private static boolean isDeposed(Cluster known, ClusterReport report) {
    return report.term() > 0 && report.term() < known.term() && known.liveness() != Liveness.SILENT;
  }

  /**
   * An actuator that starts afresh may have missed orders, or obeyed one that was never committed.
   */
  static void repeatOrders(Turn turn, String cluster) {
    Set<String> given = new HashSet<>();
    turn.commands().forEach(command -> given.add(command.order().key()));
    for (PoolLoad pool : turn.state.poolsOf(cluster)) {
      Stream.concat(
              pool.runners().stream()
                  .filter(runner -> runner.work() != Command.Work.NONE)
                  .map(
                      runner ->
                          new Command.Mark(
                              pool.id(), runner.name(), runner.work(), runner.since())),
              Stream.of(Sizes.order(pool.id(), pool.pool().sizing())))
          .filter(order -> !given.contains(order.key()))
          .forEach(turn::order);
    }
  }

  private static void refuse(Turn turn, Cluster live, String uid) {
    if (!uid.equals(live.refusedUid())) {
      turn.state.put(live.withRefusedUid(uid));
      turn.record(
          new FleetChange(
              Reason.CLUSTER_REFUSED,
              "A second cluster ("
                  + uid
                  + ") calls itself "
                  + live.name()
                  + ", and is ignored. Give its actuator another --cluster."));
    }
  }

  private static void take(Turn turn, ClusterReport report) {
    report.pools().forEach(pool -> Pools.declare(turn, pool, report.session()));
    // Before the runners, so that the reason for a removal is recorded ahead of its effect.
    report
        .actions()
        .forEach(
            action ->
                turn.record(
                    new RunnerChange(
                        action.reason(), action.message(), action.pool(), action.runner())));
    for (ClusterReport.RunnerReport runner : report.runners()) {
      PoolLoad pool = turn.state.pool(runner.pool());
      if (pool != null) {
        Runners.hear(turn, pool, runner, report.session());
      }
    }
    report.removedPools().forEach(pool -> Pools.retire(turn, pool));
    if (report.endsSnapshot()) {
      turn.state
          .poolsOf(report.cluster())
          .forEach(pool -> dropUnreported(turn, pool, report.session()));
    }
  }

  private static void dropUnreported(Turn turn, PoolLoad pool, long session) {
    if (pool.pool().session() != session) {
      Pools.retire(turn, pool.id());
      return;
    }
    PoolReport report = pool.pool().report();
    // In format 1 only its trouble hints that a pool's pods could not be listed.
    boolean inDoubt = report.trouble() != null && !Caps.mayFlap(report.trouble());
    for (Runner runner : report.unobserved() ? List.<Runner>of() : pool.runners()) {
      if (runner.session() != session && !(inDoubt && runner.work() == Command.Work.BUSY)) {
        Runners.vanish(turn, pool, runner, Losses.UNREPORTED);
      }
    }
  }
}
