package io.runnel.actuator.template;

import io.runnel.actuator.cluster.ApiException;
import io.runnel.actuator.cluster.RunnerPod;
import io.runnel.actuator.pool.Declaration;
import io.runnel.actuator.pool.Kind;
import io.runnel.actuator.target.Grace;
import io.runnel.actuator.target.Site;
import io.runnel.actuator.target.Situation;
import io.runnel.actuator.target.StuckPods;
import io.runnel.actuator.target.Suspects;
import io.runnel.actuator.target.Target;
import io.runnel.actuator.work.Backoff;
import io.runnel.schemas.Reason;
import io.runnel.schemas.RunnerPhase;
import io.runnel.schemas.Scope;
import io.runnel.schemas.Trouble;
import io.runnel.schemas.command.Command;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A pool whose pods Runnel creates. It decides how many start and which go. */
public final class TemplateTarget implements Target {
  private static final Logger LOG = LoggerFactory.getLogger(TemplateTarget.class);

  /** By then GitHub has removed offline runners itself. */
  private static final Duration SWEEP_FOR = Duration.ofDays(1);

  /** The least useful go first, and then the newest. */
  private static final Comparator<Runner> FIRST_TO_GO =
      Comparator.<Runner, Boolean>comparing(
              runner -> runner.pod.phase() != RunnerPhase.UNSCHEDULABLE)
          .thenComparing(runner -> runner.pod.phase() == RunnerPhase.READY)
          .thenComparing(runner -> runner.pod.since(), Comparator.reverseOrder())
          .thenComparing(Runner::name);

  private final Site site;
  private final Anchor anchor;
  private final Launches launches;
  private final Roster roster;
  private final Janitor janitor;
  private final StuckPods stuckPods;
  private final Access access;
  private final Grace grace;
  private final Renewal renewal = new Renewal();

  /** When a deleted pool's last runner had gone. */
  private @Nullable Instant drainedAt;

  /** Sweeps are slow, and have an executor of their own so that they delay no runner's start. */
  public TemplateTarget(Site site, String installation, OfflineRunners offline, Executor sweeps) {
    Teardown teardown = new Teardown(site);
    this.site = site;
    this.anchor = new Anchor(site, installation);
    this.launches = new Launches(site, teardown);
    this.access = new Access(site, teardown);
    this.grace = new Grace(site.timing());
    this.roster = new Roster(site, teardown, access);
    this.janitor = new Janitor(site, teardown, offline, sweeps);
    this.stuckPods = new StuckPods(site);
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
    if (pool.trouble() != null && site.read(Anchor.of(pool.name())).isMissingNode()) {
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
    janitor.tend(
        pool.spec(), name -> launches.includes(name) || roster.includes(name), situation.now());
    if (drainedAt != null
        && (janitor.isDone() || situation.now().isAfter(drainedAt.plus(SWEEP_FOR)))) {
      deleteAnchor();
    }
  }

  private void resize(Situation situation, Blueprint blueprint, int coming) {
    List<Runner> live = roster.live(situation);
    Command.Scale order = situation.standing().order();
    // A runner that has left may take its job's slot with it, which only the scaler knows.
    int missing =
        order == null
            ? situation.floor() - live.size() - coming
            : order.desired() - live.size() - coming - situation.standing().unanswered();
    launches.start(allowed(missing, coming, situation), blueprint, anchor, situation.now());
    if (order == null) {
      return;
    }
    List<Runner> suspects = idle(live).filter(it -> order.suspects().contains(it.name())).toList();
    suspects.forEach(runner -> roster.remove(runner, Reason.SUSPECT_REPLACED, Suspects.REPLACED));
    List<Runner> outdated = idle(live).filter(runner -> !blueprint.describes(runner.pod)).toList();
    Instant now = situation.now();
    Predicate<Runner> mayGo =
        mayGo(!outdated.isEmpty() || live.size() > order.desired(), situation);
    if (!outdated.isEmpty() && site.loop().isDue(renewal.dueFor(blueprint.version(), now), now)) {
      String message = "Removed while idle, since its pool has changed.";
      outdated.stream()
          .filter(mayGo)
          .forEach(runner -> roster.remove(runner, Reason.TEMPLATE_CHANGED, message));
    }
    shrink(live, order.desired(), mayGo);
  }

  private Predicate<Runner> mayGo(boolean removing, Situation situation) {
    boolean spared = grace.spares(removing, situation.standing().order(), situation.now());
    return runner -> !spared || runner.pod.phase() != RunnerPhase.READY;
  }

  /** While runners fail to start, one at a time tries, and only after a pause. */
  private int allowed(int missing, int coming, Situation situation) {
    Backoff starts = roster.starts();
    if (!site.loop().isDue(starts.until(), situation.now())) {
      return 0;
    }
    if (coming > 0 || !roster.haveAllStarted()) {
      return starts.trouble() == null ? missing : 0;
    }
    if (missing <= 0 && situation.standing().unanswered() == 0) {
      starts.reset();
    }
    return starts.trouble() == null ? missing : Math.min(missing, 1);
  }

  private void shrink(List<Runner> live, int desired, Predicate<Runner> mayGo) {
    long surplus =
        live.stream().filter(runner -> runner.stage == Runner.Stage.STAYING).count() - desired;
    for (Iterator<Runner> idle = idle(live).filter(mayGo).sorted(FIRST_TO_GO).iterator();
        surplus > 0 && idle.hasNext(); ) {
      if (roster.remove(
          idle.next(),
          Reason.SCALED_DOWN,
          "Removed while idle, since the pool wants " + desired + ".")) {
        surplus--;
      }
    }
  }

  private static Stream<Runner> idle(List<Runner> live) {
    return live.stream().filter(runner -> runner.stage == Runner.Stage.STAYING && !runner.hadJob);
  }

  private void drain(Situation situation) {
    if (situation.standing().current()) {
      shrink(roster.live(situation), 0, mayGo(true, situation));
    }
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
      LOG.warn("{}: the pool has drained, but its anchor stays. {}", site.id(), e.getMessage());
    }
  }

  @Override
  public @Nullable Trouble trouble(Situation situation) {
    if (drainedAt != null && janitor.failure() != null) {
      String message =
          "The pool has drained, but its last sweep failed: %s Runnel tries again for a day, unless you delete %s.";
      return new Trouble(
          Reason.RUNNERS_FAILING,
          message.formatted(janitor.failure(), Anchor.of(site.id().name())));
    }
    if (access.trouble() != null) {
      return access.trouble();
    }
    return launches.trouble() != null ? launches.trouble() : roster.starts().trouble();
  }
}
