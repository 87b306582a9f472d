package io.runnel.actuator.template;

import io.runnel.actuator.cluster.RunnerPod;
import java.time.Instant;

/** What a pool remembers of one runner beyond its pod. A restart forgets it at no risk. */
final class Runner {
  /** How far its removal has come. */
  enum Stage {
    STAYING,
    ASKED,
    REMOVED
  }

  RunnerPod pod;
  Stage stage = Stage.STAYING;
  boolean hadJob;
  boolean seenOnline;

  /** Whether its scale set no longer had it when last asked, though it is said to have a job. */
  boolean dropped;

  /** When GitHub is asked again about one that was online. */
  Instant trustedUntil = Instant.MAX;

  /** Until when GitHub's refusal to let it go is believed without a word from the scaler. */
  Instant busyUntil = Instant.EPOCH;

  /** What became of it before this time is not known. */
  final Instant firstSeen;

  Runner(RunnerPod pod, Instant firstSeen) {
    this.pod = pod;
    this.firstSeen = firstSeen;
  }

  String name() {
    return pod.name();
  }

  boolean isIdle() {
    return stage == Stage.STAYING && !hadJob;
  }

  /** A probe's runner is the probe's to remove, until it has a job or its time is up. */
  boolean isProbed(Instant now) {
    String until = pod.annotations().getOrDefault(Probe.UNTIL, "");
    return !hadJob && until.matches("\\d{1,12}") && now.getEpochSecond() < Long.parseLong(until);
  }

  boolean isInDoubt(Instant now) {
    return !seenOnline || now.isAfter(trustedUntil);
  }

  boolean hasStarted() {
    return hadJob || seenOnline;
  }

  boolean isBeingDeleted() {
    return pod.deleteBy() != null;
  }
}
