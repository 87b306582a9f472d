package io.runnel.audit.simulation;

import java.time.Duration;

/**
 * The world that an autoscaler is tried in.
 *
 * @param startup from creating a pod until its runner is online, give or take a second
 * @param loss the share of deliveries that never arrive, and that no delivery log holds
 * @param repeats the share that arrive twice
 * @param reordering each delivery is late by a random time up to this
 * @param repair whether Runnel has credentials, and so polls and checks jobs
 */
public record Conditions(
    Duration startup,
    double loss,
    double repeats,
    Duration reordering,
    boolean repair,
    long seed) {}
