package io.runnel.actuator.template;

import io.runnel.actuator.cluster.RunnerPod;
import io.runnel.actuator.pool.Kind;
import io.runnel.actuator.pool.Names;
import io.runnel.actuator.target.Means;
import io.runnel.actuator.target.Situation;
import io.runnel.actuator.work.Chores;
import io.runnel.github.Priority;
import io.runnel.github.RateLimitedException;
import io.runnel.github.Runners;
import io.runnel.schemas.PoolSpec;
import io.runnel.schemas.Reason;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds the Secrets, registrations and job pods that a crash or a lost node left without a runner.
 * It touches only names that carry the pool's mark.
 */
final class Janitor {
  private static final String REGISTRATIONS = "looking for dead registrations";
  private static final String SECRETS = "looking for orphaned Secrets";
  private static final String HOOKS = "looking for what container hooks left";
  private static final String CLEARING = "clearing up";

  /** Something to remove if its runner has no pod. The removal says whether it was still there. */
  private record Leftover(String runner, Reason reason, String what, Supplier<Boolean> removal) {}

  private final Means means;
  private final Teardown teardown;
  private final Sweeps sweeps;
  private final Chores chores;
  private final Deque<Leftover> leftovers = new ArrayDeque<>();
  private Instant sweptAt = Instant.EPOCH;
  private Instant noOlderThan = Instant.EPOCH;
  private boolean missedSome;
  private @Nullable String failure;

  Janitor(Means means, Teardown teardown, Sweeps sweeps) {
    this.means = means;
    this.teardown = teardown;
    this.sweeps = sweeps;
    this.chores = new Chores(means.id().toString(), sweeps.executor, means);
  }

  /** Asks for one more sweep, on lists that are newer than now. */
  void sweepAgain(Instant now) {
    sweptAt = Instant.EPOCH;
    noOlderThan = now;
  }

  /** Whether a sweep has ended, and every step of it succeeded. */
  boolean isDone() {
    return chores.isIdle() && leftovers.isEmpty() && !sweptAt.equals(Instant.EPOCH) && !missedSome;
  }

  /** Why the last sweep that ended was not whole. */
  @Nullable String failure() {
    return failure;
  }

  /** A name is in use from before its registration until its pod has gone. */
  void tend(Situation situation, Predicate<String> inUse) {
    PoolSpec spec = situation.pool().spec();
    Instant now = situation.now();
    chores.settle(now);
    Duration interval = means.timing().cleanupAfter();
    leftovers.removeIf(leftover -> inUse.test(leftover.runner()));
    if (isDone()) {
      failure = null;
    }
    Leftover next = leftovers.peekFirst();
    if (next != null) {
      clear(next);
    } else if (chores.isIdle() && !now.isBefore(sweptAt.plus(interval))) {
      sweptAt = now;
      Instant oldest = Collections.max(List.of(noOlderThan, now.minus(interval.dividedBy(2))));
      // Secrets come and go with each job, and one that has gone since costs a needless delete.
      Instant recent = Collections.max(List.of(noOlderThan, now.minus(interval.dividedBy(20))));
      missedSome = false;
      look(SECRETS, () -> secrets(spec, recent));
      look(HOOKS, () -> hookObjects(spec, situation.neighbours(), recent));
      // A deleted pool has only this sweep, so there a scope that is out of reach is a failure.
      if (means.registrars().of(spec) != null || (spec.draining() && spec.scope() != null)) {
        look(REGISTRATIONS, () -> registrations(spec, oldest));
      }
    } else if (chores.isIdle()) {
      means.wakeAt(sweptAt.plus(interval));
    }
  }

  private void look(String key, Supplier<List<Leftover>> search) {
    missedSome |= !chores.start(key, search, leftovers::addAll, cause -> missed(key, cause));
  }

  private void missed(String key, RuntimeException cause) {
    missedSome = true;
    failure = cause.getMessage();
    chores.rest(key, cause);
  }

  /** One at a time: there is no hurry, and a rate limit then stops the rest. */
  private void clear(Leftover leftover) {
    chores.start(
        CLEARING,
        // The cache may trail the server, as after an outage.
        () ->
            means.api().get(Kind.POD, means.namespace(), leftover.runner()) == null
                && leftover.removal().get(),
        removed -> {
          leftovers.remove(leftover);
          if (removed) {
            means.record(leftover.runner(), leftover.reason(), "Removed " + leftover.what() + ".");
          }
        },
        cause -> {
          if (cause instanceof RateLimitedException) {
            chores.rest(CLEARING, cause);
          } else {
            leftovers.remove(leftover);
            missed(CLEARING, cause);
          }
        });
  }

  private List<Leftover> secrets(PoolSpec spec, Instant oldest) {
    return sweeps.withSecrets(oldest, means).stream()
        .filter(Names.madeBy(spec.runners()))
        .map(
            name ->
                new Leftover(
                    name,
                    Reason.ORPHANED_SECRET,
                    "its Secret, which had no pod",
                    () -> means.api().delete(Kind.SECRET, means.namespace(), name)))
        .toList();
  }

  private List<Leftover> hookObjects(PoolSpec spec, List<RunnerPod> pods, Instant oldest) {
    return Stream.concat(
            pods.stream().filter(pod -> pod.deleteBy() == null).map(RunnerPod::madeBy),
            sweeps.withHookSecrets(oldest, means).stream())
        .filter(Names.madeBy(spec.runners()))
        .distinct()
        .map(
            runner ->
                new Leftover(
                    runner,
                    Reason.ORPHANED_SECRET,
                    "what its container hooks had left behind",
                    () -> teardown.deleteHookObjects(runner)))
        .toList();
  }

  private List<Leftover> registrations(PoolSpec spec, Instant oldest) {

    Predicate<String> ours = Names.madeBy(spec.runners());
    return sweeps.offline.since(oldest, spec, teardown.registrar(spec), means).stream()
        .filter(runner -> ours.test(runner.name()))
        .map(
            runner ->
                new Leftover(
                    runner.name(),
                    Reason.DEAD_REGISTRATION,
                    "its offline registration, which had no pod",
                    () ->
                        teardown.registrar(spec).remove(runner.id(), Priority.CLEANUP)
                            == Runners.Removal.REMOVED))
        .toList();
  }
}
