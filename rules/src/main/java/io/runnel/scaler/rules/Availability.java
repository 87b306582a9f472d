package io.runnel.scaler.rules;

import static java.util.Objects.requireNonNull;

import io.runnel.schemas.PoolSpec.Limits;
import io.runnel.schemas.Reason;
import io.runnel.schemas.Schedules;
import io.runnel.schemas.SetId;
import io.runnel.schemas.decision.Change.FleetChange;
import io.runnel.schemas.event.Drain;
import io.runnel.schemas.event.SetSession;
import io.runnel.schemas.event.SetSession.Condition;
import io.runnel.schemas.state.Cluster;
import io.runnel.schemas.state.Job;
import io.runnel.schemas.state.Pool;
import io.runnel.schemas.state.ScaleSet;
import org.jspecify.annotations.Nullable;

/** How many jobs a pool may hold now, and why no more. */
final class Availability {
  private Availability() {}

  static boolean isDraining(Turn turn, PoolLoad pool) {
    return pool.spec().draining() || pool.pool().drained() || clusterOf(turn, pool).drained();
  }

  static boolean isSilent(Turn turn, PoolLoad pool) {
    return clusterOf(turn, pool).liveness() != Cluster.Liveness.LIVE;
  }

  static boolean isAvailable(Turn turn, PoolLoad pool) {
    Pool.Cap cap = pool.pool().cap();
    return !isDraining(turn, pool) && !isSilent(turn, pool) && (cap == null || cap.jobs() > 0);
  }

  static Limits limits(Turn turn, PoolLoad pool) {
    Condition session = sessionOf(turn, pool);
    // A spare runner would take another listener's job, and never be known to be busy.
    boolean keepsNoSpare = session == null || session == Condition.CONTESTED;
    Limits limits = Schedules.inForce(pool.spec(), isDraining(turn, pool), turn.now);
    return keepsNoSpare ? new Limits(0, limits.maxRunners(), 0, null) : limits;
  }

  /** Open for a classic pool. Null until ingest has told of the set. */
  static @Nullable Condition sessionOf(Turn turn, PoolLoad pool) {
    SetId id = pool.spec().set();
    if (id == null) {
      return Condition.OPEN;
    }
    ScaleSet set = turn.state.set(id);
    SetSession session = set == null ? null : set.session();
    return session == null ? null : session.condition();
  }

  static int capacity(Turn turn, PoolLoad pool) {
    Pool.Cap cap = pool.pool().cap();
    int maximum = limits(turn, pool).maxRunners();
    return !isAvailable(turn, pool) ? 0 : cap == null ? maximum : Math.min(maximum, cap.jobs());
  }

  static boolean hasRoom(Turn turn, PoolLoad pool, Job job) {
    Integer perRepository = pool.spec().limits().maxRunnersPerRepository();
    return pool.jobs() < capacity(turn, pool)
        && (perRepository == null || pool.jobsOf(job) < perRepository);
  }

  /** Continues a sentence that starts with the pool's id. */
  static String whyNoRoom(Turn turn, PoolLoad pool) {
    Pool.Cap cap = pool.pool().cap();
    int maximum = limits(turn, pool).maxRunners();
    if (isDraining(turn, pool)) {
      return "is draining";
    } else if (isSilent(turn, pool)) {
      return "is in a cluster that fell silent";
    } else if (cap != null && pool.jobs() >= cap.jobs() && cap.jobs() < maximum) {
      return Caps.describe(cap);
    } else if (pool.jobs() >= maximum) {
      return "is at its maximum of " + maximum;
    }
    return "is at its limit of "
        + pool.spec().limits().maxRunnersPerRepository()
        + " for the repository";
  }

  /** An order is kept in the log and not in a manifest, so a GitOps sync does not undo it. */
  static void drain(Turn turn, Drain drain) {
    Cluster cluster = turn.state.cluster(drain.cluster());
    PoolLoad pool = turn.state.pool(drain.pool());
    String what = drain.pool() == null ? "cluster " + drain.cluster() : "pool " + drain.pool();
    String outcome = drain.by() + (drain.draining() ? " drained the " : " undrained the ") + what;
    if (pool != null) {
      turn.state.put(pool.pool().withDrained(drain.draining()));
      turn.touch(pool.id());
    } else if (drain.pool() == null && cluster != null) {
      turn.state.put(cluster.withDrained(drain.draining()));
      Clusters.touchPools(turn, cluster);
    } else {
      outcome += ", which is unknown, so nothing changes";
    }
    String why = drain.reason() == null ? "" : " Reason: " + drain.reason();
    turn.record(
        new FleetChange(drain.draining() ? Reason.DRAINED : Reason.UNDRAINED, outcome + "." + why));
  }

  private static Cluster clusterOf(Turn turn, PoolLoad pool) {
    return requireNonNull(turn.state.cluster(pool.id().cluster()));
  }
}
