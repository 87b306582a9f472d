package io.runnel.scaler.rules;

import io.runnel.schemas.Internal;
import io.runnel.schemas.state.FinishedJob;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Where ended jobs are remembered. There are too many for the heap of a live scaler. */
public interface FinishedJobs {
  @Nullable FinishedJob get(long id);

  void put(FinishedJob job);

  /** For a checkpoint: the next jobs that are not forgotten, in the order of their keys. */
  @Internal
  default List<FinishedJob> after(String key, int limit, Instant now) {
    throw new UnsupportedOperationException(
        "These finished jobs cannot be listed for a checkpoint");
  }

  /** For replay and simulation. It keeps each job encoded, and drops those that are forgotten. */
  static FinishedJobs inMemory() {
    return new FinishedInMemory();
  }
}
