package io.runnel.audit.simulation;

import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;

import io.runnel.audit.simulation.PodModel.Activity;
import io.runnel.schemas.PoolSpec;
import io.runnel.schemas.RunnerPhase;
import io.runnel.schemas.Schedules;
import io.runnel.schemas.event.JobUpdate;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One pool under the webhook rule of actions-runner-controller, as its source reads: queued adds a
 * reservation that expires, and completed takes away the oldest, whichever job it was for.
 */
final class ArcModel {
  private static final Duration BATCH = ofSeconds(3);
  private static final Duration SYNC_PERIOD = ofMinutes(1);
  private static final Duration REACTION = Duration.ofMillis(100);
  private static final Duration USUAL_DURATION = ofMinutes(10);
  private static final long GATE_MILLIS = ofMinutes(10).toMillis();

  private final Timeline time;
  private final PoolModel pool;
  private final long durationMillis;

  /** The effective time of each. */
  private final List<Long> reservations = new ArrayList<>();

  /** True for queued, and false for completed. */
  private final List<Boolean> batch = new ArrayList<>();

  private final Set<PodModel> unregistering = new LinkedHashSet<>();
  private int replicas;
  private long scaledOutAt;
  private @Nullable Long effectiveSecond;

  private ArcModel(Timeline time, PoolModel pool) {
    this.time = time;
    this.pool = pool;
    this.durationMillis =
        Objects.requireNonNullElse(pool.spec.reservationTimeout(), USUAL_DURATION).toMillis();
    pool.listeners.add(pod -> time.after(REACTION, this::syncPods));
    time.after(0, this::reconcile);
    time.every(SYNC_PERIOD, this::reconcile);
  }

  /** ARC takes the first pool that fits, in no defined order. The model gives it the best one. */
  static void install(World world) {
    List<ArcModel> pools =
        world.pools.stream()
            .filter(pool -> !pool.spec.draining())
            .sorted(
                Comparator.comparingInt((PoolModel pool) -> -pool.spec.priority())
                    .thenComparingInt(pool -> pool.spec.labels().size()))
            .map(pool -> new ArcModel(world.time, pool))
            .toList();
    var unused =
        Deliveries.to(
            update ->
                pools.stream()
                    .filter(
                        arc -> arc.pool.fits(update.facts().repository(), update.facts().labels()))
                    .findFirst()
                    .ifPresent(arc -> arc.hear(update.status())),
            world);
  }

  private void hear(JobUpdate.Status status) {
    if (status == JobUpdate.Status.QUEUED || status == JobUpdate.Status.COMPLETED) {
      if (batch.isEmpty()) {
        time.after(BATCH.toMillis() - time.now() % BATCH.toMillis(), this::applyBatch);
      }
      batch.add(status == JobUpdate.Status.QUEUED);
    }
  }

  private void applyBatch() {
    for (int backlog = pool.spec.limits().maxRunners(); backlog < reservations.size(); backlog++) {
      reservations.set(backlog, time.now());
    }
    reservations.removeIf(this::hasExpired);
    for (boolean queued : batch) {
      if (queued) {
        reservations.add(time.now());
      } else if (!reservations.isEmpty()) {
        reservations.remove(0);
      }
    }
    batch.clear();
    reconcile();
  }

  private void reconcile() {
    PoolSpec.Limits limits = Schedules.limits(pool.spec, time.instant());
    long reserved = reservations.stream().filter(effective -> !hasExpired(effective)).count();
    int wanted = (int) Math.min(limits.maxRunners(), Schedules.size(limits, 0) + reserved);
    if (wanted > replicas) {
      scaledOutAt = time.now();
    }
    if (wanted > replicas || time.now() >= scaledOutAt + pool.spec.scaleDownDelay().toMillis()) {
      replicas = wanted;
    }
    if (!reservations.isEmpty()) {
      effectiveSecond = Collections.max(reservations) / 1000;
    }
    syncPods();
  }

  /**
   * Scaling down keeps the newest runners, busy or not. The rest go unless they are busy. A runner
   * counts until its pod has ended, since ARC cannot see that its job has.
   */
  private void syncPods() {
    List<PodModel> pods = List.copyOf(pool.pods);
    List<PodModel> running = pods.stream().filter(pod -> pod.phase() == RunnerPhase.READY).toList();
    if (replicas <= running.size()) {
      List<PodModel> kept = running.subList(running.size() - replicas, running.size());
      pods.stream().filter(pod -> !kept.contains(pod)).forEach(unregistering::add);
    } else if (!isGateShut(pods)) {
      for (int count = pods.size(); count < replicas; count++) {
        pool.create();
      }
    }
    unregistering.retainAll(pool.pods);
    unregistering.stream()
        .filter(pod -> pod.activity == Activity.IDLE || pod.phase() != RunnerPhase.READY)
        .toList()
        .forEach(pool::remove);
  }

  /**
   * No runner is created while the newest is younger than both the last reservation and ten
   * minutes.
   */
  private boolean isGateShut(List<PodModel> pods) {
    long lastSync = pods.stream().mapToLong(pod -> pod.createdAt).max().orElse(0);
    return pool.spec.runners().oneJob()
        && effectiveSecond != null
        && lastSync / 1000 > effectiveSecond
        && time.now() < lastSync + GATE_MILLIS;
  }

  private boolean hasExpired(long effective) {
    return time.now() >= effective + durationMillis;
  }
}
