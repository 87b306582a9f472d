package io.runnel.cli.api;

import io.runnel.schemas.Internal;
import io.runnel.schemas.JobState;
import io.runnel.schemas.state.Cluster;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** How everything stands at one moment. */
public record Status(Instant at, List<PoolInfo> pools, List<FleetInfo> fleets) {

  /**
   * One fleet, apart from its pools.
   *
   * @param jobs how many jobs are in each state that is not an ending
   * @param longestQueued the oldest jobs that some pool matches
   * @param setAside records that were unreadable, or on which a rule threw
   * @param releases null if the server is of a release that does not say
   * @param jobLimit null also for a reader who sees only some repositories
   */
  public record FleetInfo(
      String name,
      @Nullable Instant lastDeliveryAt,
      List<ClusterInfo> clusters,
      Map<JobState, Integer> jobs,
      List<JobInfo> longestQueued,
      List<Unmatched> unmatched,
      List<Rejected> rejected,
      long setAside,
      @Nullable Releases releases,
      List<ScaleSetInfo> scaleSets,
      @Nullable JobLimit jobLimit) {

    /** A server of an earlier release names no scale sets. */
    public FleetInfo {
      scaleSets = Objects.requireNonNullElse(scaleSets, List.of());
    }

    public FleetInfo(
        String name,
        @Nullable Instant lastDeliveryAt,
        List<ClusterInfo> clusters,
        Map<JobState, Integer> jobs,
        List<JobInfo> longestQueued,
        List<Unmatched> unmatched,
        List<Rejected> rejected,
        long setAside) {
      this(
          name,
          lastDeliveryAt,
          clusters,
          jobs,
          longestQueued,
          unmatched,
          rejected,
          setAside,
          null,
          List.of(),
          null);
    }
  }

  /** How many jobs the fleet may hold in memory, and how many more wait on disk. */
  @Internal
  public record JobLimit(int maxJobs, long overflow) {}

  /** A cluster whose actuator has reported. A second one under its name has the refused UID. */
  public record ClusterInfo(
      String name,
      Cluster.Liveness liveness,
      Instant heardAt,
      boolean drained,
      @Nullable String refusedUid) {}

  /** The jobs of one repository that ask for the same labels and fit no pool. */
  public record Unmatched(int count, JobInfo oldest) {}

  /** The deliveries that were refused for one cause, and the latest of them. */
  public record Rejected(
      int status, long count, Instant at, String message, @Nullable String delivery) {}
}
