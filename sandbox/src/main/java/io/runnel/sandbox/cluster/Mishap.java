package io.runnel.sandbox.cluster;

/** What keeps a scheduled pod from running its runner. */
public sealed interface Mishap {
  /** Its containers wait with this reason, as for an image that cannot be pulled. */
  record Waits(String reason, String message) implements Mishap {}

  /** It stays in ContainerCreating, and only an Event says why, as for a missing volume. */
  record Warns(String reason, String message) implements Mishap {}

  /** The container or init container prints this and exits. It restarts if the pod allows. */
  record Crashes(String container, int code, String log) implements Mishap {}

  /** The runner's command cannot be run, and the runtime says so. */
  record CannotRun(String message) implements Mishap {}
}
