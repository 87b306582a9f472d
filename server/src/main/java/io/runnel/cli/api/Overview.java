package io.runnel.cli.api;

import io.runnel.schemas.Finding;
import java.time.Instant;
import java.util.List;

/**
 * One fleet now, with what can be said of its health without a call to GitHub or a cluster.
 *
 * @param obstacles what keeps this process from being ready
 */
public record Overview(
    Instant at,
    List<String> obstacles,
    List<Finding> findings,
    List<PoolInfo> pools,
    Status.FleetInfo fleet) {}
