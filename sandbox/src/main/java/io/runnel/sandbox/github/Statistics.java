package io.runnel.sandbox.github;

/** A scale set's counts, named as on the wire. The assigned jobs include the running ones. */
public record Statistics(
    int totalAvailableJobs,
    int totalAcquiredJobs,
    int totalAssignedJobs,
    int totalRunningJobs,
    int totalRegisteredRunners,
    int totalBusyRunners,
    int totalIdleRunners) {

  public Statistics withAssignedJobs(int assigned) {
    return new Statistics(
        totalAvailableJobs,
        totalAcquiredJobs,
        assigned,
        totalRunningJobs,
        totalRegisteredRunners,
        totalBusyRunners,
        totalIdleRunners);
  }
}
