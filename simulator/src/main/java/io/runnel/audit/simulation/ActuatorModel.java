package io.runnel.audit.simulation;

import io.runnel.actuator.link.Protocol;
import io.runnel.actuator.link.Standing;
import io.runnel.scaler.rules.Step;
import io.runnel.schemas.Pod;
import io.runnel.schemas.PoolId;
import io.runnel.schemas.Timing;
import io.runnel.schemas.command.Command;
import io.runnel.schemas.event.ClusterReport;
import io.runnel.schemas.event.ClusterReport.PoolReport;
import io.runnel.schemas.event.ClusterReport.RunnerReport;
import io.runnel.schemas.event.Settings;
import io.runnel.schemas.event.Upgrade;
import io.runnel.schemas.wire.Wire;
import java.time.Instant;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;

/** The real protocol in front of a cluster where nothing fails, so each size is simply taken on. */
final class ActuatorModel {
  private static final long HOP_MILLIS = 20;

  private final String cluster;
  private final Timeline time;
  private final ScalerModel scaler;
  private final Protocol protocol;
  private final Alarm alarm;
  private final List<PoolModel> pools;
  private final Set<PoolId> changed = new TreeSet<>();

  private ActuatorModel(String cluster, World world, Timing timing, ScalerModel scaler) {
    this.cluster = cluster;
    this.time = world.time;
    this.scaler = scaler;
    this.protocol = new Protocol(cluster, timing.clusterTimeout(), new Random(0));
    this.alarm = new Alarm(time, this::work);
    this.pools = world.pools.stream().filter(pool -> pool.id.cluster().equals(cluster)).toList();
  }

  /** Installs all three of Runnel's roles. */
  static void install(World world, Timing timing) {
    ScalerModel scaler = new ScalerModel(world.time);
    scaler.append(new Upgrade(Wire.FORMAT));
    scaler.append(new Settings(timing, world.conditions.repair()));
    var unused = new IngestModel(world, scaler);
    world.pools.stream()
        .map(pool -> pool.id.cluster())
        .distinct()
        .forEach(cluster -> new ActuatorModel(cluster, world, timing, scaler).start());
  }

  private void start() {
    for (PoolModel pool : pools) {
      protocol.outbox.declare(new PoolReport(pool.id, pool.declared(), 0, null));
      pool.listeners.add(pod -> wake(pool.id));
      wake(pool.id);
    }
    protocol.open(cluster, time.instant());
    scaler.listeners.add(this::read);
  }

  private void read(Step step) {
    List<Command.Order> orders =
        step.commands().stream()
            .map(Command::order)
            .filter(order -> order.key().startsWith(cluster + "/"))
            .toList();
    protocol.accept(orders, time.instant()).forEach(this::wake);
  }

  private void wake(PoolId pool) {
    changed.add(pool);
    alarm.set(time.instant(), HOP_MILLIS);
  }

  private void work() {
    Instant now = time.instant();
    for (PoolModel pool : pools) {
      if (changed.remove(pool.id)) {
        protocol.observe(pool.id, pool.pods.stream().map(ActuatorModel::describe).toList(), now);
        obey(pool, protocol.standing(pool.id, now));
      }
    }
    ClusterReport report = protocol.report(0, Wire.FORMAT, now);
    if (report != null) {
      protocol.sent(report, scaler.append(report), now);
    }
    alarm.set(protocol.nextDue(), HOP_MILLIS);
  }

  private static void obey(PoolModel pool, Standing standing) {
    Command.Scale order = standing.order();
    if (order != null && standing.unanswered() == 0) {
      pool.resize(order.desired(), pod -> standing.workOf(pod.name) != Command.Work.DONE);
    }
  }

  private static RunnerReport describe(PodModel pod) {
    Pod described = new Pod(pod.name, pod.name, null, null);
    return new RunnerReport(pod.pool.id, pod.name, pod.phase(), described, null);
  }
}
