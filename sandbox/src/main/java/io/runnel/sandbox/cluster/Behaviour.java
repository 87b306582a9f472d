package io.runnel.sandbox.cluster;

/** What the runner in a pod does. */
public enum Behaviour {
  /** Comes online, and exits with 0 once it is deregistered, as it is after its one job. */
  NORMAL,
  /** Exits with 0 at once, as an outdated image does. */
  EXIT_WITHOUT_JOB,
  /** The pod runs and is Ready, but GitHub never sees the runner. */
  NEVER_ONLINE,
  /** Runs its job, and then the pod runs on. */
  LINGER,
  /** Exits with 7 at once, as an outdated image does when it is asked to say so. */
  EXIT_OUTDATED
}
