package io.runnel.cli.api;

import java.util.List;

/** Pools, by fleet and id. */
public record Pools(List<PoolInfo> pools) {}
