package io.runnel.scaler.rules;

import io.runnel.schemas.JobFacts;
import io.runnel.schemas.PoolId;
import io.runnel.schemas.SetId;
import io.runnel.schemas.state.Job;
import io.runnel.schemas.state.Pool;
import io.runnel.schemas.state.Stored;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * The pools and the assigned jobs of each scale set, and all live jobs by what a message calls
 * them.
 */
final class SetLoads {
  /** All that a scale set's message says of which job it means. It need not be unique. */
  record JobName(String repository, long runId, String name) {
    static JobName of(JobFacts facts) {
      return new JobName(Demand.repositoryOf(facts), facts.runId(), facts.name());
    }
  }

  /** The queued jobs that have been assigned to one set. */
  static final class Queue {
    final NavigableSet<Job> open = new TreeSet<>(PoolLoad.OLDEST_FIRST);
    final NavigableSet<Job> uncounted = new TreeSet<>(PoolLoad.OLDEST_FIRST);
    final NavigableSet<Job> nameless = new TreeSet<>(PoolLoad.OLDEST_FIRST);
  }

  private final Map<SetId, SortedMap<PoolId, PoolLoad>> pools = new HashMap<>();
  private final Map<SetId, Queue> queues = new HashMap<>();
  private final Collection<Stored.Entry> entries;

  /** Null until it is first asked, so that a fleet without sets does not pay for it. */
  private @Nullable Map<JobName, SortedMap<Long, Job>> named;

  /** Takes a live view of the fleet's records. */
  SetLoads(Collection<Stored.Entry> entries) {
    this.entries = entries;
  }

  boolean isEmpty() {
    return pools.isEmpty();
  }

  List<SetId> served() {
    return pools.keySet().stream().sorted(Comparator.comparing(SetId::toString)).toList();
  }

  /** In the order of their ids. */
  Collection<PoolLoad> poolsOf(SetId set) {
    return pools.getOrDefault(set, Collections.emptySortedMap()).values();
  }

  Queue queueOf(SetId set) {
    return queues.computeIfAbsent(set, unused -> new Queue());
  }

  /** The oldest first. */
  List<Job> named(JobFacts like) {
    if (named == null) {
      named = new HashMap<>();
      entries.stream().filter(Job.class::isInstance).map(Job.class::cast).forEach(this::name);
    }
    return named.getOrDefault(JobName.of(like), Collections.emptySortedMap()).values().stream()
        .sorted(PoolLoad.OLDEST_FIRST)
        .toList();
  }

  void add(Job job) {
    name(job);
    placeOf(job).ifPresent(jobs -> jobs.add(job));
  }

  void remove(Job job) {
    if (named != null) {
      named.computeIfPresent(
          JobName.of(job.facts()), (name, jobs) -> RunnerNames.without(jobs, job.id()));
    }
    placeOf(job).ifPresent(jobs -> jobs.remove(job));
  }

  void replace(PoolLoad load, @Nullable Pool before, @Nullable Pool after) {
    SetId was = before == null ? null : before.spec().set();
    if (was != null) {
      pools.computeIfPresent(was, (set, members) -> RunnerNames.without(members, load.id()));
    }
    SetId is = after == null ? null : after.spec().set();
    if (is != null) {
      pools.computeIfAbsent(is, set -> new TreeMap<>()).put(load.id(), load);
    }
  }

  private void name(Job job) {
    if (named != null) {
      named.computeIfAbsent(JobName.of(job.facts()), name -> new TreeMap<>()).put(job.id(), job);
    }
  }

  private Optional<NavigableSet<Job>> placeOf(Job job) {
    Job.Assignment assignment = job.assignment();
    if (assignment == null || !job.state().isQueued()) {
      return Optional.empty();
    }
    Queue queue = queueOf(assignment.set());
    return switch (assignment.validity()) {
      case OPEN -> Optional.of(Assignments.isNameless(job) ? queue.nameless : queue.open);
      case UNCOUNTED -> Optional.of(queue.uncounted);
      case LAPSED -> Optional.empty();
    };
  }
}
