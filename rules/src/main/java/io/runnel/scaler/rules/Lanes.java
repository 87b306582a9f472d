package io.runnel.scaler.rules;

import io.runnel.schemas.JobFacts;
import io.runnel.schemas.JobState;
import io.runnel.schemas.Reason;
import io.runnel.schemas.decision.Change.Considered;
import io.runnel.schemas.state.Groups;
import io.runnel.schemas.state.Job;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * The queued jobs, grouped by their demand. Matching is done once for a lane and not for each job,
 * and a pool with a free slot finds the oldest job that it can take without a search.
 */
final class Lanes {
  /** Empty lanes are kept up to this number, to spare the next job its matching. */
  private static final int KEPT = 10_000;

  private final Collection<PoolLoad> pools;
  private final Map<String, Groups> groups;
  private final Map<Demand, Lane> lanes = new HashMap<>();
  private final NavigableSet<Job> misplaced = new TreeSet<>(PoolLoad.OLDEST_FIRST);
  private @Nullable JobFacts lastFacts;
  private @Nullable Lane lastLane;

  /** Both are live views of the fleet's state. */
  Lanes(Collection<PoolLoad> pools, Map<String, Groups> groups) {
    this.pools = pools;
    this.groups = groups;
  }

  /** In the order of their ids. */
  List<PoolLoad> matching(Job job) {
    return laneOf(job).matching;
  }

  /** Makes no lane, since the job may never join one. */
  List<PoolLoad> wouldMatch(Job job) {
    Demand demand = Demand.of(job);
    Lane lane = lanes.get(demand);
    return (lane == null ? new Lane(demand) : lane).matching;
  }

  /** The pools that come nearest to matching, with what keeps each from it. */
  List<Considered> misses(Job job) {
    Lane lane = laneOf(job);
    if (lane.misses == null) {
      Groups known = groups.get(lane.demand.owner());
      lane.misses =
          pools.stream()
              .filter(pool -> !lane.matching.contains(pool))
              .map(pool -> Matching.miss(pool, lane.demand, known))
              .sorted(Matching.Miss.NEAREST_FIRST)
              .limit(Placement.MAX_CONSIDERED)
              .map(miss -> new Considered(miss.pool(), miss.why()))
              .toList();
    }
    return lane.misses;
  }

  /** The oldest job whose state no longer agrees with the pools that match it. */
  @Nullable Job oldestMisplaced() {
    return misplaced.isEmpty() ? null : misplaced.first();
  }

  void add(Job job) {
    if (job.state().isQueued()) {
      laneOf(job).add(job);
    }
  }

  void remove(Job job) {
    if (job.state().isQueued()) {
      Lane lane = laneOf(job);
      lane.remove(job);
      if (lane.jobs.isEmpty() && lanes.size() > KEPT) {
        lanes.remove(lane.demand);
        lastLane = null;
      }
    }
  }

  /** After a pool was declared, changed or retired. */
  void rematch(PoolLoad pool) {
    for (Lane lane : lanes.values()) {
      lane.misses = null;
      if (lane.matching.contains(pool) != (pool.isDeclared() && matches(pool, lane.demand))) {
        lane.rematch();
      }
    }
  }

  /** After an organization's runner groups were listed. */
  void rematch(String organization) {
    lanes.values().stream()
        .filter(lane -> lane.demand.owner().equals(organization))
        .forEach(Lane::rematch);
  }

  @SuppressWarnings("ReferenceEquality")
  private Lane laneOf(Job job) {
    // One event asks for the same job's lane many times over.
    if (lastLane == null
        || job.facts() != lastFacts
        || !Objects.equals(Demand.setOf(job), lastLane.demand.set())) {
      lastFacts = job.facts();
      lastLane = lanes.computeIfAbsent(Demand.of(job), Lane::new);
    }
    return lastLane;
  }

  private boolean matches(PoolLoad pool, Demand demand) {
    return Matching.matches(pool.spec(), demand, groups.get(demand.owner()));
  }

  private final class Lane {
    final Demand demand;
    final Map<Long, Job> jobs = new HashMap<>();
    final NavigableSet<Job> backlog = new TreeSet<>(PoolLoad.OLDEST_FIRST);
    List<PoolLoad> matching = List.of();
    @Nullable List<Considered> misses;

    Lane(Demand demand) {
      this.demand = demand;
      rematch();
    }

    void rematch() {
      misses = null;
      List<PoolLoad> now = pools.stream().filter(pool -> matches(pool, demand)).toList();
      if (!now.equals(matching)) {
        List<Job> queued = List.copyOf(jobs.values());
        queued.forEach(this::remove);
        matching = now;
        queued.forEach(this::add);
      }
    }

    void add(Job job) {
      jobs.put(job.id(), job);
      count(job, 1, () -> backlog.add(job));
      boolean agrees =
          job.state() == JobState.RESERVED
              ? matching.stream().anyMatch(pool -> pool.id().equals(job.pool()))
              : matching.isEmpty() == (job.state() == JobState.UNMATCHED);
      if (!agrees) {
        misplaced.add(job);
      }
    }

    void remove(Job job) {
      jobs.remove(job.id());
      count(job, -1, () -> backlog.remove(job));
      misplaced.remove(job);
    }

    @SuppressWarnings("ReferenceEquality")
    private void count(Job job, int by, Runnable changeBacklog) {
      if (job.standing().reason() == Reason.OVERDUE) {
        for (PoolLoad pool : matching) {
          var unused = by > 0 ? pool.overdue.add(job) : pool.overdue.remove(job);
        }
      } else if (job.state() == JobState.BACKLOG) {
        Job before = head();
        changeBacklog.run();
        Job after = head();
        for (PoolLoad pool : matching) {
          pool.backlog += by;
          if (before != null && before != after) {
            pool.backlogHeads.remove(before);
          }
          if (after != null && after != before) {
            pool.backlogHeads.add(after);
          }
        }
      }
    }

    private @Nullable Job head() {
      return backlog.isEmpty() ? null : backlog.first();
    }
  }
}
