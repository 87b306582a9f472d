package io.runnel.cli.api;

import io.runnel.schemas.Internal;
import io.runnel.schemas.RunnerPhase;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The runners of one pool, those in trouble first.
 *
 * @param total how many there are, which may be more than are listed
 */
@Internal
public record PoolRunners(int total, List<Each> runners) {
  /** The job is null if the runner has none, or none that the caller may see. */
  public record Each(
      String name,
      RunnerPhase phase,
      boolean busy,
      Instant since,
      @Nullable String node,
      @Nullable String detail,
      @Nullable JobInfo job) {}
}
