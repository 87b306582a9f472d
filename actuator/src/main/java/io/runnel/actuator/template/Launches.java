package io.runnel.actuator.template;

import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;

import io.runnel.actuator.cluster.ApiException;
import io.runnel.actuator.target.Means;
import io.runnel.actuator.target.Situation;
import io.runnel.actuator.work.Backoff;
import io.runnel.actuator.work.Chores;
import io.runnel.github.GitHubException;
import io.runnel.github.RateLimitedException;
import io.runnel.schemas.Reason;
import io.runnel.schemas.Trouble;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tools.jackson.databind.JsonNode;

/** The runners that a pool is starting, and the pauses when that fails. */
final class Launches {
  private static final Logger LOG = LoggerFactory.getLogger(Launches.class);
  private static final Duration TROUBLING_PAUSE = ofMinutes(2);
  private static final long UNFINISHED = Long.MAX_VALUE;

  private final Means means;
  private final Launcher launcher;
  private final HookAccount account;
  private final Chores chores;
  private final Backoff backoff = new Backoff(ofSeconds(30));

  /** Runners that the cache cannot show yet, each with the resource version from which it will. */
  private final Map<String, Long> unseen = new HashMap<>();

  private boolean probing;

  Launches(Means means, Teardown teardown) {
    this.means = means;
    this.launcher = new Launcher(means, teardown);
    this.account = new HookAccount(means);
    this.chores = means.newChores();
  }

  /** Returns how many runners are on their way, besides the pods of the situation. */
  int settle(Situation situation) {
    chores.settle(situation.now());
    unseen.values().removeIf(version -> version <= situation.podsVersion());
    situation.pods().forEach(pod -> unseen.remove(pod.name()));
    return unseen.size();
  }

  boolean includes(String runner) {
    return unseen.containsKey(runner) || chores.isRunning(runner);
  }

  boolean isIdle() {
    return unseen.isEmpty() && chores.isIdle();
  }

  void start(int missing, Blueprint blueprint, Anchor anchors, Instant now) {
    if (!means.isDue(backoff.until(), now)) {
      return;
    }
    JsonNode anchor;
    try {
      anchor = anchors.ensure(blueprint.spec(), blueprint.scope());
      if (blueprint.needsAccount()) {
        account.ensure(anchor);
      }
    } catch (ApiException | Anchor.TakenException e) {
      failed(e);
      return;
    }
    if (missing <= 0 && isIdle()) {
      recovered();
    }
    for (int i = 0; i < missing && (probing ? chores.isIdle() : !chores.isFull()); i++) {
      String name = launcher.nextName(blueprint.spec().runners());
      unseen.put(name, UNFINISHED);
      chores.start(
          name,
          () -> launcher.launch(name, blueprint, anchor),
          version -> {
            unseen.replace(name, version);
            // One that began before a failure says nothing about what has happened since.
            if (backoff.hasPassed(now)) {
              recovered();
            }
          },
          failure -> {
            unseen.remove(name);
            failed(failure);
          });
    }
  }

  /** A pod that has gone leaves room in a quota. */
  void podLeft() {
    Trouble trouble = backoff.trouble();
    if (trouble != null && trouble.reason() == Reason.QUOTA_EXCEEDED) {
      backoff.restart();
    }
  }

  @Nullable Trouble trouble() {
    return backoff.trouble();
  }

  private void recovered() {
    backoff.reset();
    probing = false;
  }

  private void failed(RuntimeException failure) {
    Instant now = means.now();
    String message = String.valueOf(failure.getMessage());
    Trouble failing = new Trouble(Reason.RUNNERS_FAILING, message);
    Trouble lasting = lasting(failure);
    if (backoff.hasPassed(now) && lasting == null) {
      LOG.warn("{}: starting runners has to wait. {}", means.id(), message);
    }
    if (failure instanceof RateLimitedException limit) {
      if (limit.retryAt().isAfter(now.plus(TROUBLING_PAUSE))) {
        backoff.fail(failing, now);
      }
      backoff.pauseUntil(limit.retryAt());
    } else if (lasting != null) {
      backoff.fail(lasting, now);
    } else {
      backoff.stumble(failing, now);
    }
    probing = true;
    account.doubt();
    means.wakeAt(backoff.until());
  }

  /** Null for a failure that may pass by itself. */
  private static @Nullable Trouble lasting(RuntimeException failure) {
    String message = String.valueOf(failure.getMessage());
    if (failure instanceof ApiException refusal) {
      return refusal.trouble();
    }
    if (failure instanceof GitHubException refusal && !refusal.isTemporary()) {
      boolean forbidden = refusal.status() == 401 || refusal.status() == 403;
      return new Trouble(forbidden ? Reason.PERMISSION_MISSING : Reason.RUNNERS_FAILING, message);
    }
    return failure instanceof Anchor.TakenException ? new Trouble(Reason.CONFLICT, message) : null;
  }
}
