package io.runnel.actuator.link;

import static java.util.Objects.requireNonNull;

import io.runnel.schemas.Internal;
import io.runnel.schemas.PoolId;
import io.runnel.schemas.RunnerPhase;
import io.runnel.schemas.event.ClusterReport.PoolReport;
import io.runnel.schemas.event.ClusterReport.RunnerAction;
import io.runnel.schemas.event.ClusterReport.RunnerReport;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What is true of a fleet's pools here, and which of it the scaler has yet to hear. No locks. */
@Internal
public final class Outbox {
  /** Measured in characters of text, which are more than the bytes that Avro needs. */
  private static final int MAX_REPORT = 150_000;

  private static final int MAX_WAITING_ACTIONS = 20_000;
  private static final long UNSENT = Long.MAX_VALUE;

  /** The content of one report. */
  record Changes(
      List<PoolReport> pools,
      List<RunnerReport> runners,
      List<RunnerAction> actions,
      List<PoolId> removed) {}

  private static final class Entry {
    private PoolReport report;
    private long declaredIn = UNSENT;
    private boolean unobserved;
    private Map<String, RunnerReport> runners = Map.of();
    private final Map<String, RunnerReport> unsent = new LinkedHashMap<>();

    /** The report in which each runner stopped being alive, until that is answered. */
    private final Map<String, Long> departures = new HashMap<>();

    Entry(PoolReport report) {
      this.report = report;
    }
  }

  private final Map<PoolId, Entry> pools = new HashMap<>();
  private final Set<PoolId> unsentPools = new LinkedHashSet<>();
  private final Set<PoolId> withUnsentRunners = new LinkedHashSet<>();
  private final Set<PoolId> removed = new LinkedHashSet<>();
  private final Deque<RunnerAction> actions = new ArrayDeque<>();
  private int room;

  /** False without a session: nothing is sent then, and the next one starts with a snapshot. */
  private boolean reporting;

  public void declare(PoolReport report) {
    Entry entry = pools.get(report.id());
    if (entry == null) {
      pools.put(report.id(), new Entry(report));
      removed.remove(report.id());
      unsentPools.add(report.id());
      return;
    }
    if (!entry.report.spec().equals(report.spec())) {
      entry.declaredIn = UNSENT;
      unsentPools.add(report.id());
    } else if (!Objects.equals(entry.report.trouble(), report.trouble())) {
      unsentPools.add(report.id());
    }
    entry.report = report;
  }

  /** Keeps the runners that were last seen, since nothing shows that they have gone. */
  public void lose(PoolId pool) {
    Entry entry = requireNonNull(pools.get(pool));
    if (!entry.unobserved) {
      entry.unobserved = true;
      unsentPools.add(pool);
    }
  }

  boolean isUnobserved(PoolId pool) {
    return requireNonNull(pools.get(pool)).unobserved;
  }

  boolean hasUnobserved() {
    return pools.values().stream().anyMatch(entry -> entry.unobserved);
  }

  /** Takes all the runners that a declared pool has now. */
  void observe(PoolId pool, List<RunnerReport> runners) {
    Entry entry = requireNonNull(pools.get(pool));
    entry.unobserved = false;
    Map<String, RunnerReport> now = new HashMap<>();
    for (RunnerReport runner : runners) {
      now.put(runner.name(), runner);
      note(entry, entry.runners.get(runner.name()), runner);
    }
    for (RunnerReport old : entry.runners.values()) {
      if (!now.containsKey(old.name()) && old.phase() != RunnerPhase.GONE) {
        String detail = old.phase() == RunnerPhase.TERMINATING ? old.detail() : null;
        note(
            entry,
            old,
            new RunnerReport(
                pool,
                old.name(),
                RunnerPhase.GONE,
                old.pod(),
                Objects.requireNonNullElse(detail, "its pod was deleted")));
      }
    }
    entry.runners = now;
  }

  private void note(Entry entry, @Nullable RunnerReport old, RunnerReport runner) {
    // Why a pod is going may be known only later. Other details change too often to report.
    boolean going = runner.phase() == RunnerPhase.GONE || runner.phase() == RunnerPhase.TERMINATING;
    boolean same =
        old != null
            && old.phase() == runner.phase()
            && old.pod().equals(runner.pod())
            && (!going || Objects.equals(old.detail(), runner.detail()));
    if (same || !reporting) {
      return;
    }
    entry.unsent.put(runner.name(), runner);
    withUnsentRunners.add(runner.pool());
    if (going) {
      entry.departures.put(runner.name(), UNSENT);
    } else {
      entry.departures.remove(runner.name());
    }
  }

  public void remove(PoolId pool) {
    if (pools.containsKey(pool)) {
      pools.remove(pool);
      unsentPools.remove(pool);
      withUnsentRunners.remove(pool);
      if (reporting) {
        removed.add(pool);
      }
    }
  }

  /** In a long outage the oldest are dropped; the actuator's own log still has them. */
  public void add(RunnerAction action) {
    if (actions.size() == MAX_WAITING_ACTIONS) {
      actions.removeFirst();
    }
    actions.addLast(action);
  }

  /** Keeps only what is true, until the next rewind. */
  void pause() {
    reporting = false;
    pools.values().forEach(entry -> entry.unsent.clear());
  }

  /** Makes everything unsent, for a new session's snapshot. */
  void rewind() {
    reporting = true;
    removed.clear();
    unsentPools.addAll(pools.keySet());
    withUnsentRunners.addAll(pools.keySet());
    for (Entry entry : pools.values()) {
      entry.declaredIn = UNSENT;
      entry.departures.clear();
      entry.unsent.putAll(entry.runners);
    }
  }

  boolean hasUnsentState() {
    return !unsentPools.isEmpty() || !withUnsentRunners.isEmpty();
  }

  boolean hasUnsent() {
    return hasUnsentState() || !actions.isEmpty() || !removed.isEmpty();
  }

  /** As much as fits one report. Each part waits until those before it are all out. */
  Changes take(long sequence) {
    room = MAX_REPORT;
    List<PoolReport> declared = new ArrayList<>();
    for (Iterator<PoolId> ids = unsentPools.iterator(); room > 0 && ids.hasNext(); ids.remove()) {
      Entry entry = requireNonNull(pools.get(ids.next()));
      entry.declaredIn = Math.min(entry.declaredIn, sequence);
      PoolReport pool = entry.report;
      declared.add(
          new PoolReport(pool.id(), pool.spec(), pool.found(), pool.trouble(), entry.unobserved));
      room -= entry.report.toString().length();
    }
    List<RunnerReport> runners = new ArrayList<>();
    for (Iterator<PoolId> ids = withUnsentRunners.iterator(); room > 0 && ids.hasNext(); ) {
      Entry entry = requireNonNull(pools.get(ids.next()));
      for (RunnerReport runner : drain(entry.unsent.values())) {
        entry.departures.replace(runner.name(), sequence);
        runners.add(runner);
      }
      if (entry.unsent.isEmpty()) {
        ids.remove();
      }
    }
    return new Changes(declared, runners, drain(actions), drain(removed));
  }

  private <T> List<T> drain(Collection<T> waiting) {
    List<T> taken = new ArrayList<>();
    for (Iterator<T> items = waiting.iterator(); room > 0 && items.hasNext(); items.remove()) {
      T item = items.next();
      taken.add(item);
      room -= item.toString().length();
    }
    return taken;
  }

  /** Returns the pools that were waiting for one of the reports that are newly answered. */
  Set<PoolId> answer(long after, long upTo) {
    Set<PoolId> released = new HashSet<>();
    pools.forEach(
        (id, entry) -> {
          boolean departed = entry.departures.values().removeIf(sequence -> sequence <= upTo);
          if (departed || (entry.declaredIn > after && entry.declaredIn <= upTo)) {
            released.add(id);
          }
        });
    return released;
  }

  boolean isDeclaredBy(PoolId pool, long sequence) {
    Entry entry = pools.get(pool);
    return entry != null && entry.declaredIn <= sequence;
  }

  int unanswered(PoolId pool) {
    Entry entry = pools.get(pool);
    return entry == null ? 0 : entry.departures.size();
  }

  Set<PoolId> pools() {
    return Set.copyOf(pools.keySet());
  }
}
