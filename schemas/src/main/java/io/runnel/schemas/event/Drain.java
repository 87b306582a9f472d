package io.runnel.schemas.event;

import io.runnel.schemas.Doc;
import io.runnel.schemas.PoolId;
import io.runnel.schemas.Since;
import org.jspecify.annotations.Nullable;

@Doc("An operator's order to drain a cluster or one pool, or to stop draining it.")
public record Drain(
    String cluster,
    @Doc("Null for the whole cluster.") @Nullable PoolId pool,
    boolean draining,
    @Doc("Who asked, as far as is known.") String by,
    @Since(2) @Doc("Why, in their words.") @Nullable String reason)
    implements Event.Input {
  public Drain(String cluster, @Nullable PoolId pool, boolean draining, String by) {
    this(cluster, pool, draining, by, null);
  }
}
