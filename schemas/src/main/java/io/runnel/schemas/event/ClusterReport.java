package io.runnel.schemas.event;

import io.runnel.schemas.Doc;
import io.runnel.schemas.Pod;
import io.runnel.schemas.PoolId;
import io.runnel.schemas.PoolSpec;
import io.runnel.schemas.Reason;
import io.runnel.schemas.RunnerPhase;
import io.runnel.schemas.Since;
import io.runnel.schemas.Trouble;
import java.util.List;
import org.jspecify.annotations.Nullable;

@Doc("What changed in a cluster since its actuator's last report. An empty one is a heartbeat.")
public record ClusterReport(
    String cluster,
    @Doc("Tells two clusters under one name apart.") String clusterUid,
    @Doc("Random. A session opens with a snapshot, which may take several reports.") long session,
    @Doc("From 0 in each session, with no gaps.") long sequence,
    @Doc("Whatever the session has not reported up to here no longer exists.") boolean endsSnapshot,
    List<PoolReport> pools,
    List<RunnerReport> runners,
    List<RunnerAction> actions,
    List<PoolId> removedPools,
    @Since(2) @Doc("Rises each time that the cluster's Lease changes hands; 0 if unknown.")
        long term)
    implements Event.Input {

  public ClusterReport(
      String cluster,
      String clusterUid,
      long session,
      long sequence,
      boolean endsSnapshot,
      List<PoolReport> pools,
      List<RunnerReport> runners,
      List<RunnerAction> actions,
      List<PoolId> removedPools) {
    this(
        cluster,
        clusterUid,
        session,
        sequence,
        endsSnapshot,
        pools,
        runners,
        actions,
        removedPools,
        0);
  }

  @Doc("A pool that is new, or whose spec or trouble changed.")
  public record PoolReport(
      PoolId id,
      PoolSpec spec,
      @Doc("The target's replicas. Read only when the pool is new to the log.") int found,
      @Nullable Trouble trouble,
      @Since(2) @Doc("Its pods cannot be seen, so a runner that is not reported may still exist.")
          boolean unobserved) {

    public PoolReport(PoolId id, PoolSpec spec, int found, @Nullable Trouble trouble) {
      this(id, spec, found, trouble, false);
    }
  }

  @Doc("A runner that is new, or whose phase or pod changed.")
  public record RunnerReport(
      PoolId pool,
      @Doc("As GitHub knows it.") String name,
      RunnerPhase phase,
      Pod pod,
      @Doc("Why it is unschedulable or gone, if the cluster says.") @Nullable String detail) {}

  @Doc("Something that the actuator did, to be recorded as a decision.")
  public record RunnerAction(PoolId pool, String runner, Reason reason, String message) {}
}
