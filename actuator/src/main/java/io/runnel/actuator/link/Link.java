package io.runnel.actuator.link;

import io.micrometer.core.instrument.MeterRegistry;
import io.runnel.actuator.work.Loop;
import io.runnel.actuator.work.Pace;
import io.runnel.schemas.Internal;
import io.runnel.schemas.PoolId;
import io.runnel.schemas.command.Command;
import io.runnel.schemas.event.ClusterReport;
import io.runnel.schemas.log.Events;
import io.runnel.schemas.log.FleetFormat;
import java.security.SecureRandom;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ScheduledExecutorService;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One fleet's line to the scaler: its {@link Protocol} with a clock, a lock and the log. */
public final class Link implements Line {
  private static final Logger LOG = LoggerFactory.getLogger(Link.class);

  private final String fleet;
  private final String cluster;
  private final Events events;
  private final MeterRegistry meters;
  private final Consumer<PoolId> wake;
  private final Loop sender;
  private final Protocol protocol;

  /** Each report costs the scaler a commit, so the changes of a burst share them. */
  private final Pace pace = new Pace();

  private LongSupplier term = () -> 0;
  private Instant nextReportAt = now();
  private boolean failing;
  private volatile boolean refused;

  public Link(
      String fleet,
      String cluster,
      Duration clusterTimeout,
      Events events,
      MeterRegistry meters,
      ScheduledExecutorService executor,
      Consumer<PoolId> wake) {
    this.fleet = fleet;
    this.cluster = cluster;
    this.events = events;
    this.meters = meters;
    this.wake = wake;
    this.sender = new Loop(executor, this::send);
    this.protocol = new Protocol(cluster, clusterTimeout, new SecureRandom());
  }

  /** Starts to report. Every pool must have been declared, since a snapshot retires the rest. */
  public void open(String uid) {
    open(uid, () -> 0);
  }

  /** The term is that of the Lease while this actuator is sure that it holds it, and else -1. */
  @Internal
  public synchronized void open(String uid, LongSupplier leaseTerm) {
    term = leaseTerm;
    change(() -> protocol.open(uid, now()));
  }

  @Internal
  public void resync() {
    change(() -> protocol.resync(now()));
  }

  public void close() {
    change(protocol::close);
  }

  @Override
  public void declare(ClusterReport.PoolReport pool) {
    change(() -> protocol.outbox.declare(pool));
  }

  @Override
  public void observe(PoolId pool, List<ClusterReport.RunnerReport> runners) {
    change(() -> protocol.observe(pool, runners, now()));
  }

  @Override
  @Internal
  public void lose(PoolId pool) {
    change(() -> protocol.outbox.lose(pool));
  }

  public void remove(PoolId pool) {
    change(() -> protocol.outbox.remove(pool));
  }

  public void record(ClusterReport.RunnerAction action) {
    LOG.info("{}: {}: {}", action.pool(), action.runner(), action.message());
    meters
        .counter("runnel.actuator.actions", "fleet", fleet, "reason", action.reason().code())
        .increment();
    change(() -> protocol.outbox.add(action));
  }

  @Override
  public synchronized Standing standing(PoolId pool) {
    return protocol.standing(pool, now());
  }

  public synchronized boolean isCurrent() {
    return protocol.isCurrent(now());
  }

  @Override
  public synchronized boolean isHolding() {
    return protocol.isHolding(now());
  }

  @Internal
  public FleetFormat format() {
    return events.format(fleet);
  }

  public boolean isRefused() {
    return refused;
  }

  public String refusal() {
    return ("Another cluster is live in fleet %s under the name %s, so this actuator scales nothing."
            + " Give each cluster its own --cluster.")
        .formatted(fleet, cluster);
  }

  /** Applies a whole batch, and only then wakes the pools that it concerns. */
  public void accept(List<Command.Order> orders) {
    Set<PoolId> concerned;
    synchronized (this) {
      concerned = protocol.accept(orders, now());
      if (protocol.isRefused() && !refused) {
        LOG.error("{}", refusal());
      }
      refused = protocol.isRefused();
      scheduleReport();
    }
    concerned.forEach(wake);
  }

  private synchronized void change(Runnable change) {
    change.run();
    scheduleReport();
  }

  private void scheduleReport() {
    Instant due = protocol.nextDue();
    due = due != null && due.isBefore(nextReportAt) ? nextReportAt : due;
    if (due != null && due.isAfter(now())) {
      sender.wakeIn(Duration.between(now(), due));
    } else if (due != null) {
      sender.wake();
    }
  }

  private synchronized void send() {
    Instant now = now();
    Instant due = protocol.nextDue();
    if (due != null && !now.isBefore(due) && !now.isBefore(nextReportAt)) {
      nextReportAt = pace.ask(now);
    }
    ClusterReport report =
        now.isBefore(nextReportAt)
            ? null
            : protocol.report(term.getAsLong(), format().format(), now);
    if (report != null) {

      var unused = events.append(fleet, report).whenComplete((none, e) -> sent(report, e));
    }
    scheduleReport();
  }

  private synchronized void sent(ClusterReport report, @Nullable Throwable failure) {
    if (failure != null && !failing) {
      String warning = "Reports for fleet {} do not reach the log, so its pools hold: {}";
      LOG.warn(warning, fleet, failure.toString());
    }
    failing = failure != null;
    change(() -> protocol.sent(report, failure == null, now()));
  }

  /** The protocol only measures spans, which must not jump when the clock is set. */
  private static Instant now() {
    return Instant.EPOCH.plusNanos(System.nanoTime());
  }
}
