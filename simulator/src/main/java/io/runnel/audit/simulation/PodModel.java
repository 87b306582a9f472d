package io.runnel.audit.simulation;

import io.runnel.schemas.RunnerPhase;
import org.jspecify.annotations.Nullable;

/** A runner and its pod. */
final class PodModel {
  /** What the pod really does. A cluster cannot tell IDLE, BUSY and EXITING apart. */
  enum Activity {
    UNSCHEDULABLE,
    STARTING,
    IDLE,
    BUSY,
    EXITING,
    GONE
  }

  final PoolModel pool;
  final String name;
  final long createdAt;
  Activity activity = Activity.UNSCHEDULABLE;
  long since;
  @Nullable JobModel job;

  PodModel(PoolModel pool, String name, long createdAt) {
    this.pool = pool;
    this.name = name;
    this.createdAt = createdAt;
    this.since = createdAt;
  }

  RunnerPhase phase() {
    return switch (activity) {
      case UNSCHEDULABLE -> RunnerPhase.UNSCHEDULABLE;
      case STARTING -> RunnerPhase.STARTING;
      case IDLE, BUSY, EXITING -> RunnerPhase.READY;
      case GONE -> RunnerPhase.GONE;
    };
  }
}
