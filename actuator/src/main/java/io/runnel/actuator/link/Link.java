package io.runnel.actuator.link;

import static java.time.Duration.ofSeconds;

import io.micrometer.core.instrument.MeterRegistry;
import io.runnel.actuator.work.Loop;
import io.runnel.schemas.Internal;
import io.runnel.schemas.PoolId;
import io.runnel.schemas.Reason;
import io.runnel.schemas.Trouble;
import io.runnel.schemas.command.Command;
import io.runnel.schemas.command.Command.Answer;
import io.runnel.schemas.command.Command.Mark;
import io.runnel.schemas.command.Command.Scale;
import io.runnel.schemas.event.ClusterReport;
import io.runnel.schemas.event.ClusterReport.PoolReport;
import io.runnel.schemas.event.ClusterReport.RunnerAction;
import io.runnel.schemas.event.ClusterReport.RunnerReport;
import io.runnel.schemas.event.Event;
import io.runnel.schemas.log.Events;
import io.runnel.schemas.wire.Wire;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ScheduledExecutorService;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One fleet's line to the scaler. One report is under way at a time, and whatever changes meanwhile
 * is merged into the next. Safe from any thread.
 */
public final class Link {
  private static final Logger LOG = LoggerFactory.getLogger(Link.class);
  private static final Duration LONGEST_HEARTBEAT = ofSeconds(5);
  private static final Duration AFTER_A_FAILURE = ofSeconds(1);

  private final String fleet;
  private final String cluster;
  private final Events events;
  private final MeterRegistry meters;
  private final Consumer<PoolId> wake;
  private final Loop sender;
  private final Outbox outbox = new Outbox();
  private final Map<PoolId, Scale> scales = new HashMap<>();
  private final Map<PoolId, Map<String, Mark>> marks = new HashMap<>();
  private @Nullable Session session;
  private String clusterUid = "";
  private LongSupplier term = () -> 0;

  /** The format that could not hold one of this session's reports; 0 if all went out whole. */
  private int cutTo;

  private Duration clusterTimeout;
  private Instant notBefore = Instant.EPOCH;
  private Instant heartbeatAt = Instant.EPOCH;
  private Instant lastCurrentAt = Instant.now();
  private boolean underWay;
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
    this.clusterTimeout = clusterTimeout;
    this.events = events;
    this.meters = meters;
    this.wake = wake;
    this.sender = new Loop(executor, this::send);
  }

  /** Starts to report. Every pool must have been declared, since a snapshot retires the rest. */
  public synchronized void open(String uid) {
    open(uid, () -> 0);
  }

  /** The term is that of the Lease while this actuator is sure that it holds it, and else -1. */
  @Internal
  public synchronized void open(String uid, LongSupplier leaseTerm) {
    clusterUid = uid;
    term = leaseTerm;
    lastCurrentAt = Instant.now();
    reopen(Duration.ZERO);
  }

  /** Holds until a new snapshot is answered, which brings every size and mark again. */
  @Internal
  public synchronized void resync() {
    if (session != null) {
      reopen(AFTER_A_FAILURE);
    }
  }

  public synchronized void close() {
    session = null;
    outbox.pause();
  }

  public synchronized void declare(PoolReport pool) {
    outbox.declare(pool);
    sendSoon();
  }

  public synchronized void observe(PoolId pool, List<RunnerReport> runners) {
    boolean regained = outbox.isUnobserved(pool);
    outbox.observe(pool, runners);
    if (regained && session != null) {
      // Only a snapshot tells the scaler of runners that went before this actuator first saw them.
      reopen(Duration.ZERO);
    }
    sendSoon();
  }

  /** In place of {@link #observe}, while the pool's pods cannot be known. */
  @Internal
  public synchronized void lose(PoolId pool) {
    outbox.lose(pool);
    sendSoon();
  }

  public synchronized void remove(PoolId pool) {
    outbox.remove(pool);
    sendSoon();
  }

  public synchronized void record(RunnerAction action) {
    LOG.info("{}: {}: {}", action.pool(), action.runner(), action.message());
    meters
        .counter("runnel.actuator.actions", "fleet", fleet, "reason", action.reason().code())
        .increment();
    outbox.add(action);
    sendSoon();
  }

  public synchronized Standing standing(PoolId pool) {
    return new Standing(
        session != null && isCurrent() && outbox.isDeclaredBy(pool, session.answered()),
        scales.get(pool),
        Map.copyOf(marks.getOrDefault(pool, Map.of())),
        outbox.unanswered(pool));
  }

  /** Whether the scaler has accepted a recent report. */
  public synchronized boolean isCurrent() {
    boolean current = session != null && session.isCurrent(clusterTimeout);
    if (current) {
      lastCurrentAt = Instant.now();
    }
    return current;
  }

  /** Whether the scaler has been out of reach for longer than a start or a new session takes. */
  public synchronized boolean isHolding() {
    return session != null
        && !isCurrent()
        && lastCurrentAt.plus(heartbeat()).isBefore(Instant.now());
  }

  /** Whether another cluster is live under this one's name. */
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
    Set<PoolId> concerned = new HashSet<>();
    synchronized (this) {
      for (Command.Order order : orders) {
        if (order instanceof Scale scale) {
          // A rise comes twice: when it is written, and when it is committed.
          if (!scale.equals(scales.put(scale.pool(), scale))) {
            concerned.add(scale.pool());
          }
        } else if (order instanceof Mark mark) {
          mark(mark);
          concerned.add(mark.pool());
        } else if (order instanceof Command.Retire retire) {
          scales.remove(retire.pool());
        } else if (order instanceof Answer answer && session != null) {
          concerned.addAll(hear(answer, session));
        }
      }
    }
    concerned.forEach(wake);
  }

  private void mark(Mark mark) {
    Map<String, Mark> ofPool = marks.computeIfAbsent(mark.pool(), unused -> new HashMap<>());
    if (mark.work() != Command.Work.NONE) {
      ofPool.put(mark.runner(), mark);
    } else {
      ofPool.remove(mark.runner());
    }
    marks.remove(mark.pool(), Map.of());
  }

  private Set<PoolId> hear(Answer answer, Session current) {
    if (!answer.clusterUid().equals(clusterUid)) {
      return Set.of();
    }
    if (answer.session() != current.id() || answer.sequence() < current.answered()) {
      current.doubt();
      return Set.of();
    }
    clusterTimeout = answer.clusterTimeout();
    boolean wasRefused = refused;
    refused = answer.verdict() == Command.Verdict.REFUSED;
    if (refused && !wasRefused) {
      LOG.error("{}", refusal());
    }
    if (answer.verdict() != Command.Verdict.ACCEPTED) {
      reopen(refused ? heartbeat() : AFTER_A_FAILURE);
      return outbox.pools();
    }
    boolean wasCurrent = isCurrent();
    Set<PoolId> released = outbox.answer(current.answered(), answer.sequence());
    current.accept(answer.sequence());
    return isCurrent() == wasCurrent ? released : outbox.pools();
  }

  private void reopen(Duration pause) {
    session = new Session();
    outbox.rewind();
    cutTo = 0;
    notBefore = Instant.now().plus(pause);
    heartbeatAt = notBefore;
    sender.wake();
  }

  private void sendSoon() {
    if (session != null && !underWay && outbox.hasUnsent()) {
      sender.wake();
    }
  }

  private synchronized void send() {
    Session current = session;
    if (current == null || underWay) {
      return;
    }
    Instant now = Instant.now();
    Instant due = outbox.hasUnsent() ? notBefore : heartbeatAt;
    if (now.isBefore(due)) {
      sender.wakeAt(due);
      return;
    }
    long held = term.getAsLong();
    int format = events.format(fleet).format();
    if (held < 0) {
      // A process that thaws must not tell what it saw before it froze.
      sender.wakeIn(AFTER_A_FAILURE);
      return;
    } else if (cutTo > 0 && format > cutTo) {
      reopen(Duration.ZERO);
      return;
    }
    long sequence = current.send();
    Outbox.Changes changes = outbox.take(sequence);
    boolean caughtUp = !outbox.hasUnsentState() && current.caughtUp(sequence);
    // Format 1 cannot say that a pool is unobserved, so there the snapshot is left open instead.
    boolean endsSnapshot = caughtUp && (format > 1 || !outbox.hasUnobserved());
    ClusterReport report =
        new ClusterReport(
            cluster,
            clusterUid,
            current.id(),
            sequence,
            endsSnapshot,
            format > 1 ? changes.pools() : changes.pools().stream().map(this::inFormat1).toList(),
            changes.runners(),
            changes.actions(),
            changes.removed(),
            format > 1 ? held : 0);
    cutTo = Wire.EVENT.fits(new Event(report), format) ? cutTo : format;
    heartbeatAt = now.plus(heartbeat());
    underWay = true;
    var unused =
        events
            .append(fleet, report)
            .whenComplete((none, failure) -> sent(current, report, failure));
  }

  /** To 0.1.0 an unknown trouble shuts the whole pool, where this one should only cap it. */
  private PoolReport inFormat1(PoolReport pool) {
    Trouble trouble = pool.trouble();
    if (trouble == null || trouble.reason() != Reason.PODS_NOT_STARTING) {
      return pool;
    }
    cutTo = 1;
    return new PoolReport(
        pool.id(),
        pool.spec(),
        pool.found(),
        new Trouble(Reason.UNSCHEDULABLE, trouble.message()),
        pool.unobserved());
  }

  private synchronized void sent(Session from, ClusterReport report, @Nullable Throwable failure) {
    underWay = false;
    if (failure != null) {
      if (!failing) {
        LOG.warn(
            "Reports for fleet {} do not reach the log, so its pools hold: {}",
            fleet,
            failure.toString());
      }
      report.actions().forEach(outbox::add);
      if (from.equals(session)) {
        reopen(AFTER_A_FAILURE);
      }
    }
    failing = failure != null;
    sender.wake();
  }

  private Duration heartbeat() {
    return Collections.min(List.of(LONGEST_HEARTBEAT, clusterTimeout.dividedBy(6)));
  }
}
