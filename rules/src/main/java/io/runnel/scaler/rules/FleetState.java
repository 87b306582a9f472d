package io.runnel.scaler.rules;

import static java.util.Objects.requireNonNull;

import io.runnel.schemas.PoolId;
import io.runnel.schemas.SetId;
import io.runnel.schemas.Sha256;
import io.runnel.schemas.Timing;
import io.runnel.schemas.event.Settings;
import io.runnel.schemas.state.Cluster;
import io.runnel.schemas.state.FinishedJob;
import io.runnel.schemas.state.Fleet;
import io.runnel.schemas.state.Groups;
import io.runnel.schemas.state.Job;
import io.runnel.schemas.state.OverflowLine;
import io.runnel.schemas.state.Pool;
import io.runnel.schemas.state.Runner;
import io.runnel.schemas.state.ScaleSet;
import io.runnel.schemas.state.Stored;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A fleet's records, with the indexes that keep the work for one event small. Every index is a
 * function of the records alone, so a fleet that is loaded from its stores decides as one that
 * never stopped. Changes are journalled until they are committed or rolled back.
 */
final class FleetState {
  private static final Fleet NEW_FLEET =
      new Fleet(
          new Fleet.Head(-1, Instant.EPOCH, 0, Sha256.ZERO), Settings.DEFAULTS, null, List.of(), 0);

  private final Map<String, Stored.Entry> entries = new HashMap<>();
  private final NavigableSet<String> keys = new TreeSet<>();
  private final FinishedJobs finished;
  private Fleet fleet = NEW_FLEET;

  private final SortedMap<String, Cluster> clusters = new TreeMap<>();
  private final Map<String, Groups> groups = new HashMap<>();
  private final Map<PoolId, PoolLoad> loads = new HashMap<>();
  private final SortedMap<PoolId, PoolLoad> declared = new TreeMap<>();
  private final Lanes lanes = new Lanes(declared.values(), groups);
  private final RunnerNames names = new RunnerNames();
  private final SetLoads sets = new SetLoads(entries.values());
  private final Deadlines deadlines = new Deadlines();
  private final SortedMap<String, OverflowLine> lines = new TreeMap<>();
  private int jobs;

  private final Map<String, Step.Write> journal = new LinkedHashMap<>();
  private final Map<Long, FinishedJob> newlyFinished = new LinkedHashMap<>();

  FleetState(FinishedJobs finished) {
    this.finished = finished;
  }

  Fleet fleet() {
    return fleet;
  }

  Timing timing() {
    return fleet.settings().timing();
  }

  Lanes lanes() {
    return lanes;
  }

  SetLoads sets() {
    return sets;
  }

  @Nullable ScaleSet set(SetId id) {
    return (ScaleSet) entries.get(ScaleSet.key(id));
  }

  RunnerNames names() {
    return names;
  }

  Deadlines deadlines() {
    return deadlines;
  }

  Collection<OverflowLine> lines() {
    return lines.values();
  }

  /** Those that have not ended, and are not in the overflow. */
  int jobs() {
    return jobs;
  }

  /** Every record but the finished jobs, in the order of their keys. */
  List<Stored.Entry> sorted() {
    return liveAfter("", entries.size());
  }

  List<Stored.Entry> liveAfter(String key, int limit) {
    List<Stored.Entry> next = new ArrayList<>();
    for (String at = keys.higher(key); at != null && next.size() < limit; at = keys.higher(at)) {
      next.add(requireNonNull(entries.get(at)));
    }
    return next;
  }

  /** As they were at the last commit. */
  List<FinishedJob> finishedAfter(String key, int limit, Instant now) {
    return finished.after(key, limit, now);
  }

  Collection<FinishedJob> finishedSinceCommit() {
    return newlyFinished.values();
  }

  /** While this is false, the rules must make nothing that only that format holds. */
  boolean mayUseFormat(int format) {
    return fleet.format() >= format;
  }

  List<Cluster> clusters() {
    return List.copyOf(clusters.values());
  }

  @Nullable Cluster cluster(String name) {
    return clusters.get(name);
  }

  @Nullable Groups groups(String organization) {
    return groups.get(organization);
  }

  /** The declared pools, in the order of their ids. */
  Stream<PoolLoad> pools() {
    return declared.values().stream();
  }

  List<PoolLoad> poolsOf(String cluster) {
    return pools().filter(load -> load.id().cluster().equals(cluster)).toList();
  }

  /** Null unless the pool is declared. */
  @Nullable PoolLoad pool(@Nullable PoolId id) {
    PoolLoad load = id == null ? null : loads.get(id);
    return load != null && load.isDeclared() ? load : null;
  }

  Stored.@Nullable Entry entry(String key) {
    return entries.get(key);
  }

  @Nullable Job job(long id) {
    return (Job) entries.get(Job.key(id));
  }

  @Nullable FinishedJob finished(long id, Instant now) {
    FinishedJob job = newlyFinished.containsKey(id) ? newlyFinished.get(id) : read(id);
    return job == null || job.isForgottenAt(now) ? null : job;
  }

  void put(Stored.Entry entry) {
    if (entry instanceof FinishedJob job) {
      newlyFinished.put(job.id(), job);
      write(job.key(), null);
    } else {
      write(entry.key(), entry);
    }
  }

  void remove(Stored.Entry entry) {
    write(entry.key(), null);
  }

  /** What has changed since the last commit, in the order in which it first did. */
  Collection<Step.Write> writes() {
    return journal.values();
  }

  List<Step.Write> commit() {
    List<Step.Write> writes = List.copyOf(journal.values());
    newlyFinished.values().forEach(finished::put);
    journal.clear();
    newlyFinished.clear();
    return writes;
  }

  void rollBack() {
    journal.values().forEach(write -> set(write.key(), write.before()));
    journal.clear();
    newlyFinished.clear();
  }

  private void write(String key, Stored.@Nullable Entry after) {
    Step.Write earlier = journal.get(key);
    Stored.Entry before = earlier == null ? entries.get(key) : earlier.before();
    if (before == null && after == null) {
      journal.remove(key);
    } else {
      journal.put(key, new Step.Write(key, before, after));
    }
    set(key, after);
  }

  private void set(String key, Stored.@Nullable Entry after) {
    Stored.Entry before = after == null ? entries.remove(key) : entries.put(key, after);
    if (after == null) {
      keys.remove(key);
    } else if (before == null) {
      keys.add(key);
    }
    deadlines.replace(key, before, after, fleet.settings());
    Stored.Entry either = after == null ? before : after;
    if (either instanceof Job) {
      index((Job) before, (Job) after);
    } else if (either instanceof Runner runner) {
      change(runner.pool(), load -> load.replace((Runner) before, (Runner) after));
      names.replace((Runner) before, (Runner) after);
    } else if (either instanceof Pool pool) {
      change(pool.id(), load -> index(load, (Pool) before, (Pool) after));
    } else if (either instanceof Cluster cluster) {
      clusters.compute(cluster.name(), (name, old) -> (Cluster) after);
    } else if (either instanceof Groups listed) {
      groups.compute(listed.organization(), (name, old) -> (Groups) after);
      lanes.rematch(listed.organization());
    } else if (either instanceof OverflowLine) {
      lines.compute(key, (name, old) -> (OverflowLine) after);
    } else if (either instanceof Fleet) {
      Settings previous = fleet.settings();
      fleet = after == null ? NEW_FLEET : (Fleet) after;
      if (!fleet.settings().equals(previous)) {
        deadlines.reset(entries.values(), fleet.settings());
      }
    }
  }

  private void index(@Nullable Job before, @Nullable Job after) {
    if (before != null) {
      jobs--;
      lanes.remove(before);
      names.remove(before);
      sets.remove(before);
      change(before.pool(), load -> load.remove(before));
    }
    if (after != null) {
      jobs++;
      lanes.add(after);
      names.add(after);
      sets.add(after);
      change(after.pool(), load -> load.add(after));
    }
  }

  private void index(PoolLoad load, @Nullable Pool before, @Nullable Pool after) {
    load.declare(after);
    if (before == null || after == null || !before.spec().equals(after.spec())) {
      declared.compute(load.id(), (id, old) -> after == null ? null : load);
      names.replace(before, after);
      sets.replace(load, before, after);
      lanes.rematch(load);
    }
  }

  /** Jobs may outlive their pool's declaration, so a load lasts as long as anything is in it. */
  private void change(@Nullable PoolId id, Consumer<PoolLoad> change) {
    if (id != null) {
      PoolLoad load = loads.computeIfAbsent(id, PoolLoad::new);
      change.accept(load);
      if (load.isVacant()) {
        loads.remove(id);
      }
    }
  }

  private @Nullable FinishedJob read(long id) {
    try {
      return finished.get(id);
    } catch (RuntimeException e) {
      throw new StoreFailure(e);
    }
  }

  /** No fault of the event's, which must be decided again and not set aside. */
  static final class StoreFailure extends RuntimeException {
    private static final long serialVersionUID = 1;

    final RuntimeException failure;

    StoreFailure(RuntimeException failure) {
      super(failure);
      this.failure = failure;
    }
  }
}
