package io.runnel.actuator.template;

import io.runnel.actuator.cluster.ApiException;
import io.runnel.actuator.cluster.RunnerPod;
import io.runnel.actuator.pool.Declaration;
import io.runnel.actuator.pool.Kind;
import io.runnel.actuator.target.Means;
import io.runnel.actuator.target.Site;
import io.runnel.actuator.target.Situation;
import io.runnel.actuator.target.StuckPods;
import io.runnel.actuator.target.Target;
import io.runnel.schemas.Internal;
import io.runnel.schemas.Reason;
import io.runnel.schemas.Scope;
import io.runnel.schemas.Trouble;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.Executor;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A pool whose pods Runnel creates. It carries out what {@link Sizing} plans. */
public final class TemplateTarget implements Target {
  private static final Logger LOG = LoggerFactory.getLogger(TemplateTarget.class);

  /** By then GitHub has removed offline runners itself. */
  private static final Duration SWEEP_FOR = Duration.ofDays(1);

  private final Means means;
  private final Anchor anchor;
  private final Launches launches;
  private final Roster roster;
  private final Janitor janitor;
  private final StuckPods stuckPods;
  private final Access access;
  private final Sizing sizing;
  private final ArcRunners arc;

  /** When a deleted pool's last runner had gone. */
  private @Nullable Instant drainedAt;

  public TemplateTarget(Site site, String installation, OfflineRunners offline, Executor sweeps) {
    this(site, installation, new Sweeps(offline, sweeps));
  }

  @Internal
  public TemplateTarget(Means means, String installation, Sweeps sweeps) {
    Teardown teardown = new Teardown(means);
    this.means = means;
    this.anchor = new Anchor(means, installation);
    this.launches = new Launches(means, teardown);
    this.access = new Access(means, teardown);
    this.roster = new Roster(means, teardown, access);
    this.sizing = new Sizing(roster, means.timing());
    this.janitor = new Janitor(means, teardown, sweeps);
    this.arc = new ArcRunners(means, teardown);
    this.stuckPods = new StuckPods(means);
  }

  @Override
  public Predicate<RunnerPod> selector(Declaration pool) {
    String owner = Anchor.of(pool.name()).toString();
    return pod -> owner.equals(pod.owner());
  }

  @Override
  public int size(Situation situation) {
    return situation.live().size();
  }

  @Override
  public void apply(Situation situation) {
    Declaration pool = situation.pool();
    if (pool.trouble() != null && means.read(Anchor.of(pool.name())).isMissingNode()) {
      return;
    }
    int coming = launches.settle(situation);
    if (roster.update(situation)) {
      launches.podLeft();
    }
    Scope scope = pool.spec().scope();
    if (pool.kind() == Kind.CONFIG_MAP) {
      drain(situation);
    } else if (pool.trouble() == null && scope != null) {
      drainedAt = null;
      resize(situation, new Blueprint(pool, scope), coming);
    }
    roster.tend(situation);
    access.tend(pool.spec(), situation.now());
    stuckPods.clear(situation);
    janitor.tend(situation, name -> launches.includes(name) || roster.includes(name));
    if (drainedAt != null
        && (janitor.isDone() || situation.now().isAfter(drainedAt.plus(SWEEP_FOR)))) {
      deleteAnchor();
    }
  }

  private void resize(Situation situation, Blueprint blueprint, int coming) {
    Sizing.Plan plan = sizing.plan(situation, blueprint, coming);
    plan.deadlines().stream().filter(situation.now()::isBefore).forEach(means::wakeAt);
    launches.start(
        plan.start() - arc.cover(plan.start(), situation), blueprint, anchor, situation.now());
    plan.removals().forEach(it -> roster.remove(it.runner(), it.reason(), it.message()));
  }

  private void drain(Situation situation) {
    sizing.drain(situation).forEach(it -> roster.remove(it.runner(), it.reason(), it.message()));
    boolean empty = roster.isIdle() && launches.isIdle();
    if (!empty) {
      drainedAt = null;
    } else if (drainedAt == null) {
      drainedAt = situation.now();
      janitor.sweepAgain(drainedAt);
    }
  }

  private void deleteAnchor() {
    try {
      anchor.deleteIfUnused();
    } catch (ApiException e) {
      LOG.warn("{}: the pool has drained, but its anchor stays. {}", means.id(), e.getMessage());
    }
  }

  @Override
  public @Nullable Trouble trouble(Situation situation) {
    if (drainedAt != null && janitor.failure() != null) {
      String message =
          "The pool has drained, but its last sweep failed: %s Runnel tries again for a day, unless you delete %s.";
      return new Trouble(
          Reason.RUNNERS_FAILING,
          message.formatted(janitor.failure(), Anchor.of(means.id().name())));
    }
    if (access.trouble() != null) {
      return access.trouble();
    }
    return launches.trouble() != null ? launches.trouble() : roster.starts().trouble();
  }
}
