package io.runnel.cli.api;

import org.jspecify.annotations.Nullable;

/**
 * An order to drain one cluster or one pool, or to stop.
 *
 * @param fleet null for every fleet that knows the cluster or pool
 * @param by who asks, for the record
 */
public record DrainOrder(
    @Nullable String fleet,
    @Nullable String cluster,
    @Nullable String pool,
    @Nullable Boolean draining,
    @Nullable String by) {}
