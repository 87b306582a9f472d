package io.runnel.sandbox.github;

import org.jspecify.annotations.Nullable;

/**
 * What has truly become of a job, whatever the webhooks and the API have said so far. A run ends as
 * the last of these that one of its jobs has.
 */
public enum Fate {
  WAITING("waiting", null),
  QUEUED("queued", null),
  RUNNING("in_progress", null),
  SUCCEEDED("completed", "success"),
  /** Cancelled by GitHub, because another job of its matrix failed. */
  ABORTED("completed", "cancelled"),
  /** Its runner was stopped under it: an {@link Interruption} says why. */
  LOST("completed", "failure"),
  /** One of its own steps failed. */
  FAILED("completed", "failure"),
  /** By a person. */
  CANCELLED("completed", "cancelled");

  final String status;
  final @Nullable String conclusion;

  Fate(String status, @Nullable String conclusion) {
    this.status = status;
    this.conclusion = conclusion;
  }

  public boolean isOver() {
    return conclusion != null;
  }
}
