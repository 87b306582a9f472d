package io.runnel.audit.simulation;

import io.runnel.audit.simulation.PodModel.Activity;
import io.runnel.schemas.PoolId;
import io.runnel.schemas.PoolSpec;
import io.runnel.schemas.Reason;
import io.runnel.schemas.command.Command;
import io.runnel.schemas.event.ClusterReport;
import io.runnel.schemas.event.Drain;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Predicate;

/**
 * Everything that goes wrong in a trial. Each mishap befalls a pool, or that pool's cluster or
 * fleet.
 */
final class Mishaps {
  static final Duration LONGEST = Duration.ofMinutes(6);

  /** How often each has struck. */
  final Map<String, Integer> counts = new TreeMap<>();

  private final List<ClusterModel> clusters;
  private final CommandsModel commands;
  private final Timeline time;
  private final Dice dice;

  /** Each says whether it could strike that pool now. */
  private final Map<String, Predicate<KubernetesModel>> kinds = new TreeMap<>();

  Mishaps(List<ClusterModel> clusters, CommandsModel commands, Timeline time, Dice dice) {
    this.clusters = clusters;
    this.commands = commands;
    this.time = time;
    this.dice = dice;
    passing("silent clusters", (at, well) -> at.cluster.setConnected(well));
    passing("actuator crashes", (at, well) -> at.cluster.setRunning(well));
    passing(
        "Kafka outages",
        (at, well) -> at.cluster.fleets.forEach(fleet -> fleet.scaler.setKafkaUp(well)));
    passing("scaler restarts", (at, well) -> at.fleet.scaler.setRunning(well));
    passing("node shortages", (at, well) -> at.nodes = limit(well));
    passing("quotas", (at, well) -> at.quota = limit(well));
    passing("broken images", (at, well) -> at.broken = !well);
    passing("failing API servers", (at, well) -> at.flaky = !well);
    passing("failing calls to GitHub", (at, well) -> at.registrar.flaky = !well);
    passing("pods that may not be listed", this::hidePods);
    kinds.put("evictions", this::evict);
    kinds.put("drains", this::drain);
    kinds.put("changed maximums", this::changeMaximum);
    kinds.put("vanished registrations", this::dropRegistrations);
    kinds.put("runners that go offline", this::takeOffline);
    kinds.put("losses of access", this::revokeAccess);
    kinds.put("power losses", this::cutPower);
    kinds.put("clock leaps", this::leap);
    kinds.put("unreadable commands", this::garble);
    kinds.put("aborted rises", this::abortRise);
    kinds.put("rules that throw", at -> at.fleet.scaler.poison());
    kinds.put("deposed actuators", this::depose);
    ofTheSet("listeners that are away", set -> interrupt(set::setListening));
    ofTheSet("wrong statistics", set -> interrupt(set::setCountRight));
    ofTheSet("deleted sets", SetModel::makeAnew);
    kinds.keySet().forEach(kind -> counts.put(kind, 0));
  }

  void strike() {
    String kind = dice.any(List.copyOf(kinds.keySet()));
    List<KubernetesModel> pools = new ArrayList<>();
    clusters.forEach(cluster -> pools.addAll(cluster.pools));
    Collections.shuffle(pools, dice);
    if (pools.stream().anyMatch(kinds.get(kind))) {
      counts.merge(kind, 1, Integer::sum);
    }
  }

  /** A mishap that mends itself. */
  private void passing(String kind, BiConsumer<KubernetesModel, Boolean> setWell) {
    kinds.put(
        kind,
        at ->
            interrupt(
                well -> {
                  setWell.accept(at, well);
                  at.changed();
                }));
  }

  private void ofTheSet(String kind, Consumer<SetModel> strike) {
    kinds.put(
        kind,
        at -> {
          if (at.fleet.set != null) {
            strike.accept(at.fleet.set);
            at.fleet.submitTo(at.fleet.set.pools.get(0).pool);
          }
          return at.fleet.set != null;
        });
  }

  private boolean interrupt(Consumer<Boolean> setWell) {
    setWell.accept(false);
    time.after(
        dice.nextLong(dice.nextBoolean() ? 45_000 : LONGEST.toMillis()),
        () -> setWell.accept(true));
    return true;
  }

  private int limit(boolean well) {
    return well ? KubernetesModel.UNLIMITED : dice.nextInt(3);
  }

  private void hidePods(KubernetesModel at, boolean well) {
    at.listsPods = well;
    if (!well && !dice.oneIn(4)) {
      at.cluster.restart();
    }
  }

  private boolean evict(KubernetesModel at) {
    List<PodModel> victims = at.pool.pods.stream().filter(pod -> dice.nextBoolean()).toList();
    victims.forEach(at::evict);
    return !victims.isEmpty();
  }

  private boolean drain(KubernetesModel at) {
    PoolId only = dice.nextBoolean() ? at.pool.id : null;
    return interrupt(
        well -> {
          Drain drain = new Drain(at.cluster.name, only, !well, "An operator");
          if (well) {
            at.fleet.insist(drain);
          } else {
            at.fleet.scaler.append(drain);
          }
        });
  }

  private boolean changeMaximum(KubernetesModel at) {
    PoolSpec spec = at.pool.spec;
    int least = Math.max(spec.limits().minRunners(), spec.limits().minIdle());
    at.setMaximum(Math.max(least, 1 + dice.nextInt(6)));
    return true;
  }

  /** Runnel replaces a runner that GitHub does not know only where it has registered it. */
  private boolean dropRegistrations(KubernetesModel at) {
    return at.declaration().ownsPods() && spoilIdle(at, pod -> at.registrar.forget(pod.name));
  }

  private boolean takeOffline(KubernetesModel at) {
    return at.fleet.hasCredentials() && spoilIdle(at, RegistrarModel::deafen);
  }

  private boolean spoilIdle(KubernetesModel at, Consumer<PodModel> spoil) {
    List<PodModel> idle = at.pool.doing(Activity.IDLE);
    if (!idle.isEmpty()) {
      idle.forEach(spoil);
      at.fleet.submitTo(at.pool);
    }
    return !idle.isEmpty();
  }

  /** A job starts meanwhile, and the pool may shrink before Runnel hears of that. */
  private boolean revokeAccess(KubernetesModel at) {
    if (!at.fleet.hasCredentials() || at.pool.doing(Activity.IDLE).isEmpty()) {
      return false;
    }
    at.fleet.submitTo(at.pool);
    time.after(dice.nextInt(10_000), () -> drain(at));
    return interrupt(well -> at.registrar.hasAccess = well);
  }

  /** Every process stops. The events are whole, but the stores and the last commands are lost. */
  private boolean cutPower(KubernetesModel at) {
    commands.loseTail(dice.nextInt(100));
    at.cluster.fleets.forEach(fleet -> fleet.scaler.rebuild());
    clusters.forEach(ClusterModel::restart);
    return true;
  }

  private boolean leap(KubernetesModel at) {
    at.fleet.scaler.skew = Duration.ofDays(7);
    return true;
  }

  private boolean garble(KubernetesModel at) {
    commands.garbling = true;
    at.fleet.submitTo(at.pool);
    return true;
  }

  /** A scaler with other rules writes a rise for an event to come, and never commits it. */
  private boolean abortRise(KubernetesModel at) {
    int desired = 1 + dice.nextInt(at.pool.spec.limits().maxRunners());
    Command.Scale rise =
        new Command.Scale(
            at.pool.id, desired, 0, desired, time.instant(), Reason.DEMAND, "Aborted.");
    commands.writeUncommitted(
        at.fleet.name, at.fleet.scaler.log.size() + dice.nextInt(3), new Command(rise));
    return true;
  }

  /**
   * The actuator freezes, another takes over, and the first thaws. Format 1 cannot tell the two
   * apart.
   */
  private boolean depose(KubernetesModel at) {
    ActuatorProcess old = at.cluster.actuator;
    if (old == null || at.fleet.scaler.format() < 2) {
      return false;
    }
    ClusterReport snapshot = old.freeze(at.fleet);
    at.cluster.restart();
    time.after(
        dice.nextLong(LONGEST.toMillis()),
        () -> {
          if (snapshot != null
              && at.fleet.checker.knowsASuccessorTo(snapshot)
              && at.fleet.scaler.isUpToDate()) {
            at.fleet.scaler.append(snapshot);
          }
        });
    return snapshot != null;
  }
}
