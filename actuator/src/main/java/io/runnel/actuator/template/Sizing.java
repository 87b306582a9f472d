package io.runnel.actuator.template;

import io.runnel.actuator.target.Grace;
import io.runnel.actuator.target.Situation;
import io.runnel.actuator.target.Suspects;
import io.runnel.actuator.work.Backoff;
import io.runnel.schemas.Reason;
import io.runnel.schemas.RunnerPhase;
import io.runnel.schemas.Timing;
import io.runnel.schemas.command.Command;
import java.time.Instant;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/** Decides how many runners start and which go. It does no I/O and reads no clock. */
final class Sizing {
  /** The least useful go first, and then the newest. */
  private static final Comparator<Runner> FIRST_TO_GO =
      Comparator.<Runner, Boolean>comparing(
              runner -> runner.pod.phase() != RunnerPhase.UNSCHEDULABLE)
          .thenComparing(runner -> runner.pod.phase() == RunnerPhase.READY)
          .thenComparing(runner -> runner.pod.since(), Comparator.reverseOrder())
          .thenComparing(Runner::name);

  /** It will be another at the deadlines, even if nothing changes. */
  record Plan(int start, Collection<Removal> removals, List<Instant> deadlines) {}

  record Removal(Runner runner, Reason reason, String message) {}

  private final Roster roster;
  private final Grace grace;
  private final Renewal renewal = new Renewal();

  Sizing(Roster roster, Timing timing) {
    this.roster = roster;
    this.grace = new Grace(timing);
  }

  /** Those that are coming have been started, and have no pod in the situation yet. */
  Plan plan(Situation situation, Blueprint blueprint, int coming) {
    List<Runner> live = roster.live(situation);
    Command.Scale order = situation.standing().order();
    // A runner that has left may take its job's slot with it, which only the scaler knows.
    int wanted =
        order == null
            ? situation.floor()
            : situation.wanted(live.size()) - situation.standing().unanswered();
    int start = allowed(wanted - live.size() - coming, coming, situation);
    Instant pause = roster.starts().until();
    if (order == null) {
      return new Plan(start, List.of(), List.of(pause));
    }
    Instant now = situation.now();
    List<Runner> outdated =
        live.stream()
            .filter(Runner::isIdle)
            .filter(runner -> !blueprint.describes(runner.pod))
            .toList();
    Instant renewAt = outdated.isEmpty() ? now : renewal.dueFor(blueprint.version(), now);
    Predicate<Runner> mayGo =
        mayGo(!outdated.isEmpty() || live.size() > order.desired(), situation);
    Map<Runner, Removal> going = new LinkedHashMap<>();
    for (Runner runner : live) {
      if (runner.isIdle()
          && order.suspects().contains(runner.name())
          && roster.mayRemove(runner, now)) {
        going.put(runner, new Removal(runner, Reason.SUSPECT_REPLACED, Suspects.REPLACED));
      } else if (!now.isBefore(renewAt) && outdated.contains(runner) && mayGo.test(runner)) {
        String message = "Removed while idle, since its pool has changed.";
        going.put(runner, new Removal(runner, Reason.TEMPLATE_CHANGED, message));
      }
    }
    List<Runner> staying =
        live.stream()
            .filter(runner -> !going.containsKey(runner) && !runner.isProbed(now))
            .toList();
    surplus(staying, order.desired(), mayGo).forEach(it -> going.put(it.runner(), it));
    return new Plan(start, going.values(), List.of(pause, renewAt));
  }

  /** For a pool that has been deleted. */
  List<Removal> drain(Situation situation) {
    return situation.standing().current()
        ? surplus(roster.live(situation), 0, mayGo(true, situation))
        : List.of();
  }

  private Predicate<Runner> mayGo(boolean removing, Situation situation) {
    boolean spared = grace.spares(removing, situation.standing().order(), situation.now());
    return runner ->
        roster.mayRemove(runner, situation.now())
            && (!spared || runner.pod.phase() != RunnerPhase.READY);
  }

  /** While runners fail to start, one at a time tries, and only after a pause. */
  private int allowed(int missing, int coming, Situation situation) {
    Backoff starts = roster.starts();
    if (!starts.hasPassed(situation.now())) {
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

  private static List<Removal> surplus(List<Runner> live, int desired, Predicate<Runner> mayGo) {
    long staying = live.stream().filter(runner -> runner.stage == Runner.Stage.STAYING).count();
    String message = "Removed while idle, since the pool wants " + desired + ".";
    return live.stream()
        .filter(Runner::isIdle)
        .filter(mayGo)
        .sorted(FIRST_TO_GO)
        .limit(Math.max(0, staying - desired))
        .map(runner -> new Removal(runner, Reason.SCALED_DOWN, message))
        .toList();
  }
}
