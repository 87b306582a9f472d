package io.runnel.actuator.link;

import io.runnel.schemas.Internal;
import io.runnel.schemas.PoolId;
import io.runnel.schemas.event.ClusterReport;
import java.util.List;

/** A fleet's link, as far as a pass over one pool uses it. */
@Internal
public interface Line {
  void declare(ClusterReport.PoolReport pool);

  void observe(PoolId pool, List<ClusterReport.RunnerReport> runners);

  /** In place of {@link #observe}, while the pool's pods cannot be known. */
  @Internal
  void lose(PoolId pool);

  Standing standing(PoolId pool);

  /** Whether the scaler has been out of reach for longer than a start or a new session takes. */
  boolean isHolding();
}
