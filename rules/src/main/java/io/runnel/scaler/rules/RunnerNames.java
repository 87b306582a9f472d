package io.runnel.scaler.rules;

import io.runnel.schemas.PoolId;
import io.runnel.schemas.PoolSpec;
import io.runnel.schemas.state.Job;
import io.runnel.schemas.state.Pool;
import io.runnel.schemas.state.Runner;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** What is known by a runner's name: the pools that may own it, and the jobs that run on it. */
final class RunnerNames {
  private final Map<String, SortedSet<PoolId>> reported = new HashMap<>();
  private final Map<String, SortedMap<PoolId, Pattern>> byPrefix = new HashMap<>();
  private final Map<String, SortedMap<Long, Job>> running = new HashMap<>();

  /** No pool has ever had a longer one. */
  private int longestPrefix;

  List<PoolId> reportedIn(String runner) {
    return List.copyOf(reported.getOrDefault(runner, Collections.emptySortedSet()));
  }

  /** The pools whose runners are named like this, the longest prefix first. */
  List<PoolId> namedLike(String runner) {
    List<PoolId> pools = new ArrayList<>();
    for (int length = Math.min(runner.length(), longestPrefix); length > 0; length--) {
      SortedMap<PoolId, Pattern> candidates = byPrefix.get(runner.substring(0, length));
      if (candidates != null) {
        String rest = runner.substring(length);
        candidates.forEach(
            (pool, suffix) -> {
              if (suffix.matcher(rest).matches()) {
                pools.add(pool);
              }
            });
      }
    }
    return pools;
  }

  List<Job> jobsOn(String runner) {
    SortedMap<Long, Job> jobs = running.get(runner);
    return jobs == null ? List.of() : List.copyOf(jobs.values());
  }

  void add(Job job) {
    if (job.runner() != null) {
      running.computeIfAbsent(job.runner(), name -> new TreeMap<>()).put(job.id(), job);
    }
  }

  void remove(Job job) {
    if (job.runner() != null) {
      running.computeIfPresent(job.runner(), (name, jobs) -> without(jobs, job.id()));
    }
  }

  void replace(@Nullable Runner before, @Nullable Runner after) {
    if (after != null) {
      reported.computeIfAbsent(after.name(), name -> new TreeSet<>()).add(after.pool());
    } else if (before != null) {
      reported.computeIfPresent(
          before.name(),
          (name, pools) -> pools.remove(before.pool()) && pools.isEmpty() ? null : pools);
    }
  }

  void replace(@Nullable Pool before, @Nullable Pool after) {
    if (before != null) {
      byPrefix.computeIfPresent(
          before.spec().runners().namePrefix(), (prefix, pools) -> without(pools, before.id()));
    }
    if (after != null) {
      PoolSpec.Runners runners = after.spec().runners();
      Pattern suffix = Pattern.compile(runners.nameSuffix());
      longestPrefix = Math.max(longestPrefix, runners.namePrefix().length());
      byPrefix
          .computeIfAbsent(runners.namePrefix(), prefix -> new TreeMap<>())
          .put(after.id(), suffix);
    }
  }

  static <K, V> @Nullable SortedMap<K, V> without(SortedMap<K, V> map, K key) {
    map.remove(key);
    return map.isEmpty() ? null : map;
  }
}
