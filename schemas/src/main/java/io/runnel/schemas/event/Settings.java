package io.runnel.schemas.event;

import io.runnel.schemas.Doc;
import io.runnel.schemas.Internal;
import io.runnel.schemas.Since;
import io.runnel.schemas.Timing;

@Doc("The part of the configuration that the rules read, appended by the fleet's scaler.")
public record Settings(
    Timing timing,
    @Doc("Whether GitHub's API can be asked.") boolean credentials,
    @Since(2) @Doc("How many jobs the fleet may hold in memory; 0 for the default.") int maxJobs)
    implements Event.Input {
  /** With the other users of the heap, and room for a leap of the clock, this fits in 512 MB. */
  @Internal public static final int DEFAULT_MAX_JOBS = 100_000;

  public static final Settings DEFAULTS = new Settings(Timing.DEFAULTS, false);

  public Settings(Timing timing, boolean credentials) {
    this(timing, credentials, 0);
  }

  @Internal
  public int jobLimit() {
    return maxJobs == 0 ? DEFAULT_MAX_JOBS : maxJobs;
  }

  /** Half of the limit, from which an operator is warned. */
  @Internal
  public static boolean isNearing(int limit, long jobs) {
    return 2 * jobs >= limit;
  }
}
