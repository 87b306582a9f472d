package io.runnel.audit.simulation;

import io.runnel.actuator.Pass;
import io.runnel.actuator.Targets;
import io.runnel.actuator.cause.Inquiry;
import io.runnel.actuator.cause.Kubelet;
import io.runnel.actuator.cluster.Kubernetes;
import io.runnel.actuator.link.Inbox;
import io.runnel.actuator.link.Line;
import io.runnel.actuator.link.Protocol;
import io.runnel.actuator.link.Standing;
import io.runnel.actuator.pool.Kind;
import io.runnel.actuator.pool.Ref;
import io.runnel.actuator.target.Means;
import io.runnel.actuator.target.Registrar;
import io.runnel.actuator.template.Sweeps;
import io.runnel.actuator.work.Chores;
import io.runnel.schemas.PoolId;
import io.runnel.schemas.PoolSpec;
import io.runnel.schemas.Reason;
import io.runnel.schemas.Timing;
import io.runnel.schemas.command.Command;
import io.runnel.schemas.event.ClusterReport;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import tools.jackson.databind.JsonNode;

/**
 * One life of an actuator. It decides nothing: it gives the real {@link Inbox}, {@link Protocol}
 * and {@link Pass} simulated time in place of threads.
 */
final class ActuatorProcess {
  private static final long HOP_MILLIS = 20;
  private static final int LONGEST_CALL_MILLIS = 400;

  /**
   * A real pool looks again after 5 seconds. Most such passes find nothing, and cost a seed time.
   */
  private static final Duration RESYNC = Duration.ofSeconds(15);

  private static final Duration APPEND_TIMEOUT = Duration.ofSeconds(10);

  private final ClusterModel cluster;
  private final Timeline time;
  private final long term;
  private final Inbox inbox;
  private final Map<String, FleetLine> lines = new TreeMap<>();
  private final Map<PoolId, PoolMeans> pools = new TreeMap<>();

  ActuatorProcess(ClusterModel cluster, long term) {
    this.cluster = cluster;
    this.time = cluster.time;
    this.term = term;
    cluster.fleets.forEach(fleet -> lines.put(fleet.name, new FleetLine(fleet)));
    cluster.pools.forEach(
        api -> pools.put(api.pool.id, new PoolMeans(api, lines.get(api.fleet.name))));
    inbox = new Inbox(cluster.name, lines.keySet());
  }

  void start() {
    pools.values().forEach(pool -> pool.run(false));
    for (FleetLine line : lines.values()) {
      line.protocol.open(cluster.name, time.instant());
      line.scheduleReport();
    }
    pools.keySet().forEach(this::wake);
  }

  void wake(PoolId pool) {
    if (pools.containsKey(pool)) {
      pools.get(pool).wake();
    }
  }

  void read(List<CommandsModel.Written> records, boolean early) {
    Map<FleetLine, List<Command.Order>> batches = new LinkedHashMap<>();
    for (CommandsModel.Written record : records) {
      Inbox.Reading reading =
          inbox.read(record.key(), record.value(), Long.toString(record.event()), early);
      FleetLine line = lines.get(record.fleet());
      if (reading != null) {
        line.readUpTo = early ? line.readUpTo : record.event();
        batches
            .computeIfAbsent(lines.get(reading.fleet()), unused -> new ArrayList<>())
            .addAll(reading.orders());
        if (reading.garbage() != null) {
          line.protocol.resync(time.instant());
        }
      }
    }
    batches.forEach(
        (line, orders) -> {
          line.protocol.accept(orders, time.instant()).forEach(this::wake);
          line.scheduleReport();
        });
  }

  /** The snapshot that it was about to send when it froze; null if a report was under way. */
  ClusterReport freeze(FleetModel fleet) {
    Protocol protocol = lines.get(fleet.name).protocol;
    protocol.open(cluster.name, time.instant());
    return protocol.report(term, fleet.scaler.format(), time.instant());
  }

  private Runnable whileAlive(Runnable action) {
    return () -> {
      if (equals(cluster.actuator)) {
        action.run();
      }
    };
  }

  private void call(Runnable work) {
    time.after(cluster.dice.nextInt(LONGEST_CALL_MILLIS), whileAlive(work));
  }

  private final class FleetLine implements Line {
    private final FleetModel fleet;
    private final Protocol protocol;
    private final Targets targets = new Targets("runnel", new Sweeps(ActuatorProcess.this::call));
    private final Alarm alarm = new Alarm(time, whileAlive(this::send));
    private long readUpTo = -1;

    FleetLine(FleetModel fleet) {
      this.fleet = fleet;
      this.protocol = new Protocol(cluster.name, fleet.timing.clusterTimeout(), cluster.dice);
    }

    @Override
    public void declare(ClusterReport.PoolReport pool) {
      protocol.outbox.declare(pool);
    }

    @Override
    public void observe(PoolId pool, List<ClusterReport.RunnerReport> runners) {
      protocol.observe(pool, runners, time.instant());
    }

    @Override
    public void lose(PoolId pool) {
      protocol.outbox.lose(pool);
    }

    @Override
    public Standing standing(PoolId pool) {
      return protocol.standing(pool, time.instant());
    }

    @Override
    public boolean isHolding() {
      return protocol.isHolding(time.instant());
    }

    void scheduleReport() {
      alarm.set(protocol.nextDue(), HOP_MILLIS);
    }

    private void send() {
      ClusterReport report = protocol.report(term, fleet.scaler.format(), time.instant());
      if (report != null) {
        boolean stored = cluster.connected && fleet.scaler.append(report);
        time.after(
            stored ? HOP_MILLIS : APPEND_TIMEOUT.toMillis(),
            () -> {
              protocol.sent(report, stored, time.instant());
              scheduleReport();
            });
      }
      scheduleReport();
    }
  }

  private final class PoolMeans implements Means {
    private final KubernetesModel api;
    private final FleetLine line;
    private final Alarm alarm = new Alarm(time, whileAlive(() -> run(true)));
    private final Pass pass;

    PoolMeans(KubernetesModel api, FleetLine line) {
      this.api = api;
      this.line = line;
      Inquiry inquiry = new Inquiry(new Kubelet(api, id().namespace()), newChores());
      this.pass = new Pass(this, line, line.targets.create(api.declaration(), this), inquiry);
    }

    void run(boolean writing) {
      api.chosenAfter = line.readUpTo;
      var unused = pass.run(api.declaration(), api::pods, writing, now());
      line.scheduleReport();
      wakeAt(now().plus(RESYNC));
    }

    @Override
    public Instant now() {
      return time.instant();
    }

    @Override
    public void wake() {
      wakeAt(now());
    }

    @Override
    public void wakeAt(Instant due) {
      alarm.set(due, HOP_MILLIS);
    }

    @Override
    public PoolId id() {
      return api.pool.id;
    }

    @Override
    public Timing timing() {
      return line.fleet.timing;
    }

    @Override
    public String fleetName() {
      return line.fleet.name;
    }

    @Override
    public Kubernetes api() {
      return api;
    }

    @Override
    public Registrar.Choice registrars() {
      return api.registrar;
    }

    @Override
    public boolean sees(Kind kind) {
      return kind != Kind.POD || api.listsPods;
    }

    @Override
    public JsonNode read(Ref object) {
      return api.read(object);
    }

    /** The model's cache never trails. */
    @Override
    public void cache(Kind kind, JsonNode manifest) {}

    @Override
    public void record(String runner, Reason reason, String message) {
      line.protocol.outbox.add(new ClusterReport.RunnerAction(id(), runner, reason, message));
    }

    @Override
    public String newRunnerName(PoolSpec.Runners names) {
      return names.namePrefix() + api.newSuffix(8);
    }

    @Override
    public Chores newChores() {
      return new Chores(id().toString(), this::callAsChosenNow, this);
    }

    /** A mark that arrives while a call is under way cannot stop it. */
    private void callAsChosenNow(Runnable work) {
      long read = line.readUpTo;
      call(
          () -> {
            api.chosenAfter = read;
            work.run();
          });
    }
  }
}
