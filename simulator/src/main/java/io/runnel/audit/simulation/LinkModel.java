package io.runnel.audit.simulation;

import io.runnel.schemas.Pod;
import io.runnel.schemas.PoolId;
import io.runnel.schemas.RunnerPhase;
import io.runnel.schemas.command.Command;
import io.runnel.schemas.event.ClusterReport;
import io.runnel.schemas.event.ClusterReport.PoolReport;
import io.runnel.schemas.event.ClusterReport.RunnerReport;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Predicate;

/** An actuator's side of the protocol: sessions of reports, and how far the scaler has answered. */
final class LinkModel {
  private static final long UNSENT = Long.MAX_VALUE;

  private final String cluster;
  private final Timeline time;
  private final Predicate<ClusterReport> log;
  private final Map<PoolId, PoolReport> pools = new LinkedHashMap<>();
  private final Map<PoolId, PoolReport> unsentPools = new LinkedHashMap<>();
  private final Map<String, RunnerReport> runners = new LinkedHashMap<>();
  private final Map<String, RunnerReport> unsentRunners = new LinkedHashMap<>();

  /** The report that tells of each, until it is answered. */
  private final Map<PoolId, Long> declarations = new HashMap<>();

  private final Map<RunnerReport, Long> departures = new HashMap<>();
  private final NavigableMap<Long, Long> sentAt = new TreeMap<>();
  private long session;
  private long sequence;
  private long currentUntil;

  /** The log says whether it has stored a report. */
  LinkModel(String cluster, Timeline time, Predicate<ClusterReport> log) {
    this.cluster = cluster;
    this.time = time;
    this.log = log;
  }

  void declare(PoolReport pool) {
    PoolReport before = pools.put(pool.id(), pool);
    if (!pool.equals(before)) {
      unsentPools.put(pool.id(), pool);
    }
    if (before == null || !pool.spec().equals(before.spec())) {
      declarations.put(pool.id(), UNSENT);
    }
  }

  void observe(PodModel pod) {
    RunnerReport runner =
        new RunnerReport(
            pod.pool.id, pod.name, pod.phase(), new Pod(pod.name, pod.name, null, null), null);
    unsentRunners.put(pod.name, runner);
    if (pod.phase() == RunnerPhase.GONE) {
      runners.remove(pod.name);
      departures.put(runner, UNSENT);
    } else {
      runners.put(pod.name, runner);
    }
  }

  /** Starts again with a snapshot, which says nothing of the pods that have gone. */
  void reopen() {
    session++;
    sequence = 0;
    currentUntil = 0;
    sentAt.clear();
    departures.clear();
    unsentPools.putAll(pools);
    unsentRunners.clear();
    unsentRunners.putAll(runners);
  }

  boolean hasNews() {
    return !unsentPools.isEmpty() || !unsentRunners.isEmpty();
  }

  void send() {
    ClusterReport report =
        new ClusterReport(
            cluster,
            cluster,
            session,
            sequence,
            sequence == 0,
            List.copyOf(unsentPools.values()),
            List.copyOf(unsentRunners.values()),
            List.of(),
            List.of());
    unsentPools.clear();
    unsentRunners.clear();
    declarations.replaceAll(
        (pool, told) -> report.endsSnapshot() ? sequence : Math.min(told, sequence));
    departures.replaceAll((runner, told) -> Math.min(told, sequence));
    sentAt.put(sequence++, time.now());
    if (!log.test(report)) {
      reopen();
    }
  }

  void hear(Command.Answer answer) {
    Long sent = answer.session() == session ? sentAt.get(answer.sequence()) : null;
    if (sent == null) {
      currentUntil = 0;
    } else if (answer.verdict() != Command.Verdict.ACCEPTED) {
      reopen();
    } else {
      currentUntil = sent + answer.clusterTimeout().toMillis();
      sentAt.headMap(answer.sequence(), true).clear();
      declarations.values().removeIf(told -> told <= answer.sequence());
      departures.values().removeIf(told -> told <= answer.sequence());
    }
  }

  /** False while the pool must hold. */
  boolean isCurrent(PoolId pool) {
    return time.now() < currentUntil && !declarations.containsKey(pool);
  }

  /** The pods that have gone, and that may not be replaced until the scaler has heard so. */
  int unanswered(PoolId pool) {
    return (int) departures.keySet().stream().filter(runner -> runner.pool().equals(pool)).count();
  }
}
