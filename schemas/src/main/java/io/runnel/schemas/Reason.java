package io.runnel.schemas;

import java.util.Locale;

/**
 * Why something changed, or did not. A code never changes its meaning. It is stored as text, so
 * that a new one changes no schema.
 */
public enum Reason {
  // Jobs.
  RESERVED,
  MOVED,
  NO_LABELS,
  NO_MATCHING_POOL,
  POOLS_FULL,
  AWAITING_APPROVAL,
  APPROVAL_IN_DOUBT,
  OVERDUE,
  STARTED,
  FOREIGN_RUNNER,
  COMPLETED,
  REPEAT,
  LATE_EVENT,
  RUNNER_LOST,
  RUNNER_MOVED_ON,
  RUN_ENDED,
  RESERVATION_TIMED_OUT,
  GITHUB_TIME_LIMIT,
  RUNNER_DISRUPTED,
  RUNNER_FOUND,
  ASSIGNED,
  ASSIGNMENT_LAPSED,
  UNCOUNTED,
  SAME_JOB,
  // Sizes: the term of the formula that decided.
  DEMAND,
  MINIMUM,
  MAXIMUM,
  SCALE_DOWN_DELAY,
  ADOPTION_HOLD,
  OVERDUE_HELP,
  SUSPECT_RUNNERS,
  DRAINING,
  // Pools.
  POOL_DECLARED,
  POOL_CHANGED,
  POOL_RETIRED,
  UNSCHEDULABLE,
  QUOTA_EXCEEDED,
  RUNNERS_FAILING,
  PODS_NOT_STARTING,
  TARGET_MISSING,
  PERMISSION_MISSING,
  CONFLICT,
  INVALID_POOL,
  POOL_RECOVERING,
  // What an actuator did to a runner.
  SCALED_DOWN,
  TEMPLATE_CHANGED,
  RUNNER_EXITED,
  NODE_LOST,
  NEVER_ONLINE,
  OUTLIVED_JOB,
  ORPHANED_SECRET,
  DEAD_REGISTRATION,
  STUCK_FINALIZER,
  SUSPECT_REPLACED,
  // Fleets.
  CLUSTER_JOINED,
  CLUSTER_SILENT,
  CLUSTER_RETURNED,
  CLUSTER_REFUSED,
  DRAINED,
  UNDRAINED,
  SETTINGS_CHANGED,
  GROUPS_CHANGED,
  DELIVERY_REJECTED,
  SET_ASIDE,
  RULES_CHANGED,
  FORMAT_RAISED,
  CLOCK_LEAPT,
  SESSION_CHANGED,
  SET_CONTESTED,
  SET_UNHEARD,
  // One that a later release wrote.
  UNKNOWN;

  private final String code = name().toLowerCase(Locale.ROOT);

  /** The name that users see, in the log, the API and metrics. */
  public String code() {
    return code;
  }
}
