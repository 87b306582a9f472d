package io.runnel.scaler.rules;

import static java.util.Objects.requireNonNull;

import io.runnel.schemas.JobState;
import io.runnel.schemas.PoolId;
import io.runnel.schemas.PoolSpec;
import io.runnel.schemas.RunnerPhase;
import io.runnel.schemas.command.Command.Work;
import io.runnel.schemas.state.Job;
import io.runnel.schemas.state.Pool;
import io.runnel.schemas.state.Runner;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** One pool with the jobs and runners that are in it, and the queued jobs that it could take. */
final class PoolLoad {
  static final Comparator<Job> OLDEST_FIRST =
      (a, b) -> {
        int order = a.standing().queuedAt().compareTo(b.standing().queuedAt());
        return order != 0 ? order : Long.compare(a.id(), b.id());
      };
  private static final Comparator<Runner> LONGEST_FIRST =
      Comparator.comparing(Runner::since).thenComparing(Runner::name);

  private final PoolId id;
  private @Nullable Pool pool;

  final NavigableSet<Job> reserved = new TreeSet<>(OLDEST_FIRST);

  /** The reservations of jobs that may be waiting for approval after all. */
  final NavigableSet<Job> doubted = new TreeSet<>(OLDEST_FIRST);

  final NavigableSet<Runner> idle = new TreeSet<>(LONGEST_FIRST);
  final NavigableSet<Runner> unschedulable = new TreeSet<>(LONGEST_FIRST);

  /** The oldest backlog job of each lane that this pool matches. Kept by {@link Lanes}. */
  final NavigableSet<Job> backlogHeads = new TreeSet<>(OLDEST_FIRST);

  /** The overdue and the backlog jobs that this pool matches. Kept by {@link Lanes}. */
  final NavigableSet<Job> overdue = new TreeSet<>(OLDEST_FIRST);

  int backlog;

  private final SortedMap<String, Runner> runners = new TreeMap<>();
  private final Map<String, Integer> jobsByRepository = new HashMap<>();
  private final int[] pods = new int[RunnerPhase.values().length];
  private int running;
  private int observed;

  PoolLoad(PoolId id) {
    this.id = id;
  }

  PoolId id() {
    return id;
  }

  Pool pool() {
    return requireNonNull(pool, "an undeclared pool");
  }

  PoolSpec spec() {
    return pool().spec();
  }

  int running() {
    return running;
  }

  int jobs() {
    return running + reserved.size();
  }

  int jobsOf(Job like) {
    return jobsByRepository.getOrDefault(Demand.repositoryOf(like.facts()), 0);
  }

  int observed() {
    return observed;
  }

  @SuppressWarnings("EnumOrdinal")
  int pods(RunnerPhase phase) {
    return pods[phase.ordinal()];
  }

  @Nullable Runner runner(@Nullable String name) {
    return name == null ? null : runners.get(name);
  }

  List<Runner> runners() {
    return List.copyOf(runners.values());
  }

  boolean isDeclared() {
    return pool != null;
  }

  boolean isVacant() {
    return pool == null && jobs() == 0 && runners.isEmpty();
  }

  void declare(@Nullable Pool declared) {
    pool = declared;
  }

  void add(Job job) {
    jobsByRepository.merge(Demand.repositoryOf(job.facts()), 1, Integer::sum);
    if (job.state() == JobState.RUNNING) {
      running++;
    } else {
      reserved.add(job);
      if (job.evidence().doubtedAt() != null) {
        doubted.add(job);
      }
    }
  }

  void remove(Job job) {
    jobsByRepository.computeIfPresent(
        Demand.repositoryOf(job.facts()), (name, count) -> count == 1 ? null : count - 1);
    if (job.state() == JobState.RUNNING) {
      running--;
    } else {
      reserved.remove(job);
      doubted.remove(job);
    }
  }

  void replace(@Nullable Runner before, @Nullable Runner after) {
    if (before != null) {
      runners.remove(before.name());
      idle.remove(before);
      unschedulable.remove(before);
      count(before, -1);
    }
    if (after != null) {
      runners.put(after.name(), after);
      if (after.phase() == RunnerPhase.READY && after.work() == Work.NONE) {
        idle.add(after);
      } else if (after.phase() == RunnerPhase.UNSCHEDULABLE) {
        unschedulable.add(after);
      }
      count(after, 1);
    }
  }

  @SuppressWarnings("EnumOrdinal")
  private void count(Runner runner, int by) {
    pods[runner.phase().ordinal()] += by;
    boolean going =
        runner.phase() == RunnerPhase.TERMINATING
            || runner.phase() == RunnerPhase.GONE
            || runner.work() == Work.DONE;
    observed += going ? 0 : by;
  }
}
