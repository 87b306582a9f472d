package io.runnel.cli.api;

import io.runnel.schemas.JobState;
import io.runnel.schemas.Reason;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One fleet at an earlier time, as the rules rebuild it from the checkpoint before.
 *
 * @param readBackTo always null, since nothing is left out
 * @param jobs how many jobs were in each state that is not an ending
 */
public record Moment(
    Instant at,
    @Nullable Instant readBackTo,
    List<PoolSize> pools,
    Map<JobState, Integer> jobs,
    List<JobInfo> longestQueued) {

  /** A pool's size as last decided, and why. */
  public record PoolSize(
      String id,
      int desired,
      int observed,
      int reserved,
      int running,
      int idle,
      boolean available,
      Reason reason,
      String message) {}
}
