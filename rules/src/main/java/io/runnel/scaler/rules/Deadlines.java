package io.runnel.scaler.rules;

import io.runnel.schemas.event.Settings;
import io.runnel.schemas.state.Cluster;
import io.runnel.schemas.state.Groups;
import io.runnel.schemas.state.Job;
import io.runnel.schemas.state.Pool;
import io.runnel.schemas.state.Rerun;
import io.runnel.schemas.state.Runner;
import io.runnel.schemas.state.ScaleSet;
import io.runnel.schemas.state.Stored;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The records that time alone will change, the soonest first. */
final class Deadlines {
  private final NavigableMap<Deadline, Stored.Entry> pending = new TreeMap<>();

  static @Nullable Instant earlier(@Nullable Instant one, @Nullable Instant other) {
    return one == null || (other != null && other.isBefore(one)) ? other : one;
  }

  static Instant later(Instant one, Instant other) {
    return other.isAfter(one) ? other : one;
  }

  @Nullable Instant next() {
    return pending.isEmpty() ? null : pending.firstKey().at();
  }

  List<Stored.Entry> due(Instant now, int most) {
    List<Stored.Entry> due = new ArrayList<>();
    for (Map.Entry<Deadline, Stored.Entry> next : pending.entrySet()) {
      if (due.size() == most || next.getKey().at().isAfter(now)) {
        break;
      }
      due.add(next.getValue());
    }
    return due;
  }

  void replace(
      String key, Stored.@Nullable Entry before, Stored.@Nullable Entry after, Settings settings) {
    Instant was = of(before, settings);
    if (was != null) {
      pending.remove(new Deadline(was, key));
    }
    Instant is = of(after, settings);
    if (is != null) {
      pending.put(new Deadline(is, key), after);
    }
  }

  void reset(Collection<Stored.Entry> entries, Settings settings) {
    pending.clear();
    entries.forEach(entry -> replace(entry.key(), null, entry, settings));
  }

  private static @Nullable Instant of(Stored.@Nullable Entry entry, Settings settings) {
    if (entry instanceof Job job) {
      return JobTimers.deadline(job, settings);
    } else if (entry instanceof Pool pool) {
      return pool.sizing().due();
    } else if (entry instanceof Runner runner) {
      return Runners.deadline(runner);
    } else if (entry instanceof Cluster cluster) {
      return Clusters.deadline(cluster, settings.timing());
    } else if (entry instanceof ScaleSet set) {
      return ScaleSets.deadline(set);
    } else if (entry instanceof Rerun rerun) {
      return rerun.due();
    } else if (entry instanceof Groups groups) {
      return RunnerGroups.deadline(groups, settings.timing());
    }
    return null;
  }

  private record Deadline(Instant at, String key) implements Comparable<Deadline> {
    @Override
    public int compareTo(Deadline other) {
      int order = at.compareTo(other.at);
      return order != 0 ? order : key.compareTo(other.key);
    }
  }
}
