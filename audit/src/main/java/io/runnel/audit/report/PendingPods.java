package io.runnel.audit.report;

import io.runnel.schemas.PoolId;
import io.runnel.schemas.RunnerPhase;
import io.runnel.schemas.event.ClusterReport;
import io.runnel.schemas.event.ClusterReport.RunnerReport;
import java.util.HashMap;
import java.util.Map;

/** The pods that have no node. A pool's size counts them, but they cost nothing. */
final class PendingPods {
  /** The session that last reported each, by its runner's name. */
  private final Map<PoolId, Map<String, Long>> pools = new HashMap<>();

  void take(ClusterReport report) {
    report.runners().forEach(runner -> take(runner, report.session()));
    report.removedPools().forEach(pools::remove);
    if (report.endsSnapshot()) {
      pools.forEach(
          (pool, pods) -> {
            if (pool.cluster().equals(report.cluster())) {
              pods.values().removeIf(session -> session != report.session());
            }
          });
    }
  }

  void take(RunnerReport runner, long session) {
    boolean pending =
        runner.pod().node() == null
            && (runner.phase() == RunnerPhase.STARTING
                || runner.phase() == RunnerPhase.UNSCHEDULABLE);
    pools
        .computeIfAbsent(runner.pool(), pool -> new HashMap<>())
        .compute(runner.name(), (name, was) -> pending ? Long.valueOf(session) : null);
  }

  int in(PoolId pool) {
    return pools.getOrDefault(pool, Map.of()).size();
  }
}
