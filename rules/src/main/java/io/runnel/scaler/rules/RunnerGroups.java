package io.runnel.scaler.rules;

import io.runnel.schemas.PoolSpec;
import io.runnel.schemas.Reason;
import io.runnel.schemas.RunnerGroup;
import io.runnel.schemas.Scope;
import io.runnel.schemas.Timing;
import io.runnel.schemas.command.Request;
import io.runnel.schemas.decision.Change.FleetChange;
import io.runnel.schemas.event.GroupsListed;
import io.runnel.schemas.state.Groups;
import io.runnel.schemas.state.Job;
import java.time.Instant;
import java.util.List;

/**
 * Keeps the runner groups of each organization that a pool serves, by asking GitHub now and then.
 */
final class RunnerGroups {
  private static final int CHECK_INTERVALS_APART = 5;

  private RunnerGroups() {}

  static void watch(Turn turn, PoolSpec pool) {
    Scope scope = pool.scope();
    // GitHub applies a set's group itself, before it assigns a job.
    if (scope != null && scope.kind() == Scope.Kind.ORGANIZATION && pool.scaleSet() == null) {
      watch(turn, Demand.lower(scope.name()));
    }
  }

  /** Only its jobs show which organizations an enterprise's pool serves. */
  static void watch(Turn turn, PoolSpec pool, Job job) {
    if (isEnterprise(pool) && pool.scaleSet() == null) {
      watch(turn, Demand.of(job).owner());
    }
  }

  static Instant deadline(Groups groups, Timing timing) {
    return groups.askedAt().plus(timing.jobCheckInterval().multipliedBy(CHECK_INTERVALS_APART));
  }

  static void refresh(Turn turn, Groups groups) {
    Scope organization = new Scope(Scope.Kind.ORGANIZATION, groups.organization());
    boolean served =
        turn.state
            .pools()
            .map(PoolLoad::spec)
            .anyMatch(
                pool ->
                    isEnterprise(pool)
                        || organization.toString().equalsIgnoreCase(String.valueOf(pool.scope())));
    if (served && turn.state.fleet().settings().credentials()) {
      ask(turn, groups.organization(), groups.groups());
    } else {
      turn.state.remove(groups);
      touchAll(turn);
    }
  }

  static void hear(Turn turn, GroupsListed listed) {
    String organization = Demand.lower(listed.organization());
    Groups known = turn.state.groups(organization);
    if (known == null || !known.groups().equals(listed.groups())) {
      turn.state.put(new Groups(organization, listed.groups(), turn.now));
      turn.record(
          new FleetChange(
              Reason.GROUPS_CHANGED,
              "The runner groups of "
                  + organization
                  + " are "
                  + Matching.name(listed.groups().stream().map(RunnerGroup::name).toList())
                  + "."));
      touchAll(turn);
    }
  }

  private static void watch(Turn turn, String organization) {
    if (turn.state.fleet().settings().credentials() && turn.state.groups(organization) == null) {
      ask(turn, organization, List.of());
    }
  }

  private static void ask(Turn turn, String organization, List<RunnerGroup> known) {
    turn.state.put(new Groups(organization, known, turn.now));
    turn.ask(new Request.ListGroups(organization));
  }

  /** Any pool may match jobs of the backlog that it did not. */
  private static void touchAll(Turn turn) {
    turn.state.pools().forEach(pool -> turn.touch(pool.id()));
  }

  private static boolean isEnterprise(PoolSpec pool) {
    return pool.scope() != null && pool.scope().kind() == Scope.Kind.ENTERPRISE;
  }
}
