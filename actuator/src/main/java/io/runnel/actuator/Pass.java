package io.runnel.actuator;

import io.runnel.actuator.cause.Inquiry;
import io.runnel.actuator.cluster.RunnerPod;
import io.runnel.actuator.link.Line;
import io.runnel.actuator.link.Standing;
import io.runnel.actuator.pool.Declaration;
import io.runnel.actuator.pool.Kind;
import io.runnel.actuator.target.Means;
import io.runnel.actuator.target.Situation;
import io.runnel.actuator.target.Target;
import io.runnel.schemas.Internal;
import io.runnel.schemas.PoolId;
import io.runnel.schemas.Reason;
import io.runnel.schemas.RunnerPhase;
import io.runnel.schemas.Schedules;
import io.runnel.schemas.Trouble;
import io.runnel.schemas.command.Command;
import io.runnel.schemas.event.ClusterReport;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One pool's round of deciding: report what is seen, then apply what the scaler wants. It reaches
 * the world only through what it is given, so the simulation runs it as the pool's loop does.
 */
@Internal
public record Pass(Means means, Line link, Target target, Inquiry inquiry) {
  /** The pods of the pool's namespace. Every change up to the resource version shows in them. */
  public record Pods(long version, List<RunnerPod> all) {}

  /** Unless it is writing, it only reports. */
  public Summary run(Declaration pool, Supplier<Pods> cache, boolean writing, Instant now) {
    PoolId id = means.id();
    Predicate<RunnerPod> selector = target.selector(pool);
    // Asked before the pods are read: a refusal ends only when they have all been listed.
    boolean observed = means.sees(Kind.POD) && target.knowsItsPods() && !hasUnreadableTarget(pool);
    Pods listed = cache.get();
    List<RunnerPod> pods = listed.all().stream().filter(selector).toList();

    // Reported first, so that the standing already waits for the answer to what has just changed.
    Situation seen = new Situation(pool, pods, listed.version(), link.standing(id), 0, now);
    int size = target.size(seen);
    inquiry.pursue(seen);
    Trouble trouble = declare(seen);
    if (observed) {
      link.observe(id, pods.stream().map(pod -> pod.report(id)).toList());
    } else {
      link.lose(id);
    }

    Standing standing = link.standing(id);

    Situation situation =
        new Situation(
            pool, pods, listed.version(), standing, floor(pool, standing, now), now, listed.all());
    if (writing && observed) {
      target.apply(situation);
      trouble = declare(situation);
    }
    return new Summary(
        pool,
        means.fleetName(),
        size,
        situation.live().size(),
        standing.order(),
        trouble != null ? trouble : capOf(situation),
        target.overwritten(now));
  }

  /** Such a pool looks like one with a template, which has no pods. */
  private static boolean hasUnreadableTarget(Declaration pool) {
    return pool.target() == null
        && (pool.kind() == Kind.HRA || pool.manifest().path("spec").has("targetRef"));
  }

  private @Nullable Trouble declare(Situation situation) {
    Declaration pool = situation.pool();
    Trouble trouble = pool.trouble() != null ? pool.trouble() : target.trouble(situation);
    // Pods that do not start are why runners fail, and what fills a quota.
    if (inquiry.trouble() != null
        && (trouble == null
            || trouble.reason() == Reason.RUNNERS_FAILING
            || trouble.reason() == Reason.QUOTA_EXCEEDED)) {
      trouble = inquiry.trouble();
    }
    link.declare(
        new ClusterReport.PoolReport(means.id(), pool.spec(), target.found(situation), trouble));
    return trouble;
  }

  /** The one trouble that the scaler finds by itself. */
  private static @Nullable Trouble capOf(Situation situation) {
    Command.Scale order = situation.standing().order();
    if (order == null || order.reason() != Reason.UNSCHEDULABLE) {
      return null;
    }
    return situation.pods().stream()
        .filter(pod -> pod.phase() == RunnerPhase.UNSCHEDULABLE)
        .min(Comparator.comparing(RunnerPod::since).thenComparing(RunnerPod::name))
        .map(pod -> new Trouble(order.reason(), "Its pods cannot be scheduled: " + pod.detail()))
        .orElse(null);
  }

  /** The minimum that is filled in a hold. The last order is the only news of a drain. */
  private int floor(Declaration pool, Standing standing, Instant now) {
    Command.Scale last = standing.scale();
    boolean drained = last != null && last.reason() == Reason.DRAINING;
    return standing.current() || !link.isHolding()
        ? 0
        : Schedules.size(Schedules.inForce(pool.spec(), drained, now), 0);
  }
}
