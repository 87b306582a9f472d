package io.runnel.github.scalesets;

import io.runnel.schemas.Internal;

/**
 * GitHub's counts for a set. They can be wrong for a while, or for good.
 *
 * @param totalAssignedJobs waiting and running; boxed so that its absence is not read as 0
 */
@Internal
public record Statistics(
    int totalAvailableJobs,
    int totalAcquiredJobs,
    Integer totalAssignedJobs,
    int totalRunningJobs,
    int totalRegisteredRunners,
    int totalBusyRunners,
    int totalIdleRunners) {}
