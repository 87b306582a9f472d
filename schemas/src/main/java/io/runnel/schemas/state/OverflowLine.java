package io.runnel.schemas.state;

import io.runnel.schemas.Doc;
import io.runnel.schemas.Internal;
import io.runnel.schemas.PoolId;
import io.runnel.schemas.Since;
import org.jspecify.annotations.Nullable;

@Internal
@Since(2)
@Doc("The numbered places of the jobs that wait in the overflow for one pool.")
public record OverflowLine(
    @Doc("Null for jobs that fit no pool, or wait for approval.") @Nullable PoolId pool,
    @Doc("The place that is served next.") long first,
    @Doc("The place that is given out next.") long next)
    implements Stored.Entry {
  public static String key(@Nullable PoolId pool) {
    return "overflow/" + (pool == null ? "" : pool);
  }

  @Override
  public String key() {
    return key(pool);
  }
}
