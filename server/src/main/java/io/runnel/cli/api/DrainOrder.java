package io.runnel.cli.api;

import com.fasterxml.jackson.annotation.JsonInclude;
import org.jspecify.annotations.Nullable;

/**
 * An order to drain one cluster or one pool, or to stop.
 *
 * @param fleet null for every fleet that knows the cluster or pool
 * @param by who asks, for the record
 * @param reason why, for the record
 */
public record DrainOrder(
    @Nullable String fleet,
    @Nullable String cluster,
    @Nullable String pool,
    @Nullable Boolean draining,
    @Nullable String by,
    @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable String reason) {
  public DrainOrder(
      @Nullable String fleet,
      @Nullable String cluster,
      @Nullable String pool,
      @Nullable Boolean draining,
      @Nullable String by) {
    this(fleet, cluster, pool, draining, by, null);
  }
}
