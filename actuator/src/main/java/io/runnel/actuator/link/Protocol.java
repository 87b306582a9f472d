package io.runnel.actuator.link;

import static java.time.Duration.ofSeconds;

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
import io.runnel.schemas.event.ClusterReport.RunnerReport;
import io.runnel.schemas.event.Event;
import io.runnel.schemas.wire.Wire;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * What an actuator tells one fleet's scaler, and what it makes of the orders. One report is under
 * way at a time, and whatever changes meanwhile is merged into the next. It does no I/O, reads no
 * clock and has no lock: {@link Link} adds those, and the simulation has its own.
 */
@Internal
public final class Protocol {
  private static final Duration LONGEST_HEARTBEAT = ofSeconds(5);
  private static final Duration AFTER_A_FAILURE = ofSeconds(1);

  /** Takes what is true of the pools. Their runners go through {@link #observe}. */
  public final Outbox outbox = new Outbox();

  private final String cluster;
  private final RandomGenerator sessionIds;
  private final Map<PoolId, Scale> scales = new HashMap<>();
  private final Map<PoolId, Map<String, Mark>> marks = new HashMap<>();
  private @Nullable Session session;
  private String clusterUid = "";

  /** The format that could not hold one of this session's reports; 0 if all went out whole. */
  private int cutTo;

  private Duration clusterTimeout;
  private Instant notBefore = Instant.MIN;
  private Instant heartbeatAt = Instant.MIN;
  private Instant lastCurrentAt = Instant.MIN;
  private boolean underWay;
  private boolean refused;

  public Protocol(String cluster, Duration clusterTimeout, RandomGenerator sessionIds) {
    this.cluster = cluster;
    this.clusterTimeout = clusterTimeout;
    this.sessionIds = sessionIds;
  }

  /** Starts to report. Every pool must have been declared, since a snapshot retires the rest. */
  public void open(String uid, Instant now) {
    clusterUid = uid;
    lastCurrentAt = now;
    reopen(now);
  }

  /** Holds until a new snapshot is answered, which brings the sizes and the busy runners again. */
  public void resync(Instant now) {
    if (session != null) {
      reopen(now.plus(AFTER_A_FAILURE));
    }
  }

  public void close() {
    session = null;
    outbox.pause();
  }

  public void observe(PoolId pool, List<RunnerReport> runners, Instant now) {
    boolean regained = outbox.isUnobserved(pool);
    outbox.observe(pool, runners);
    if (regained && session != null) {
      // Only a snapshot tells the scaler of runners that went before this actuator first saw them.
      reopen(now);
    }
  }

  public Standing standing(PoolId pool, Instant now) {
    return new Standing(
        session != null && isCurrent(now) && outbox.isDeclaredBy(pool, session.answered()),
        scales.get(pool),
        Map.copyOf(marks.getOrDefault(pool, Map.of())),
        outbox.unanswered(pool));
  }

  /** Whether the scaler has accepted a recent report. */
  public boolean isCurrent(Instant now) {
    boolean current = session != null && session.isCurrent(now.minus(clusterTimeout));
    lastCurrentAt = current ? now : lastCurrentAt;
    return current;
  }

  /** Whether the scaler has been out of reach for longer than a start or a new session takes. */
  public boolean isHolding(Instant now) {
    return session != null && !isCurrent(now) && lastCurrentAt.plus(heartbeat()).isBefore(now);
  }

  /** Whether another cluster is live under this one's name. */
  public boolean isRefused() {
    return refused;
  }

  /** Applies a whole batch, and returns the pools that it concerns. */
  public Set<PoolId> accept(List<Command.Order> orders, Instant now) {
    Set<PoolId> concerned = new TreeSet<>();
    for (Command.Order order : orders) {
      if (order instanceof Scale scale) {
        // A rise comes twice: when it is written, and when it is committed.
        if (!scale.equals(scales.put(scale.pool(), scale))) {
          concerned.add(scale.pool());
        }
      } else if (order instanceof Mark mark) {
        marks
            .computeIfAbsent(mark.pool(), unused -> new HashMap<>())
            .compute(mark.runner(), (name, old) -> mark.work() == Command.Work.NONE ? null : mark);
        marks.remove(mark.pool(), Map.of());
        concerned.add(mark.pool());
      } else if (order instanceof Command.Retire retire) {
        scales.remove(retire.pool());
      } else if (order instanceof Answer answer && session != null) {
        concerned.addAll(hear(answer, session, now));
      }
    }
    return concerned;
  }

  /** When to ask for the next report; null without a session, or while one is under way. */
  public @Nullable Instant nextDue() {
    return session == null || underWay ? null : outbox.hasUnsent() ? notBefore : heartbeatAt;
  }

  /**
   * The report to send now, if one is due. Its fate must be told to {@link #sent}.
   *
   * @param term that of the Lease while this actuator is sure that it holds it, and else -1
   * @param format the newest that the fleet's scalers read
   */
  public @Nullable ClusterReport report(long term, int format, Instant now) {
    Instant due = nextDue();
    if (session == null || due == null || now.isBefore(due)) {
      return null;
    } else if (term < 0) {
      // A process that thaws must not tell what it saw before it froze.
      notBefore = now.plus(AFTER_A_FAILURE);
      heartbeatAt = notBefore;
      return null;
    } else if (cutTo > 0 && format > cutTo) {
      reopen(now);
      return null;
    }
    long sequence = session.send(now);
    Outbox.Changes changes = outbox.take(sequence);
    boolean caughtUp = !outbox.hasUnsentState() && session.caughtUp(sequence);
    ClusterReport report =
        new ClusterReport(
            cluster,
            clusterUid,
            session.id,
            sequence,
            // Format 1 cannot say that a pool is unobserved, so there the snapshot is left open.
            caughtUp && (format > 1 || !outbox.hasUnobserved()),
            format > 1 ? changes.pools() : changes.pools().stream().map(this::inFormat1).toList(),
            changes.runners(),
            changes.actions(),
            changes.removed(),
            format > 1 ? term : 0);
    cutTo = Wire.EVENT.fits(new Event(report), format) ? cutTo : format;
    heartbeatAt = now.plus(heartbeat());
    underWay = true;
    return report;
  }

  /** A report that was not confirmed may be missing from the log, so its session is over. */
  public void sent(ClusterReport report, boolean confirmed, Instant now) {
    underWay = false;
    if (!confirmed) {
      report.actions().forEach(outbox::add);
      if (session != null && session.id == report.session()) {
        resync(now);
      }
    }
  }

  private Set<PoolId> hear(Answer answer, Session current, Instant now) {
    if (!answer.clusterUid().equals(clusterUid)) {
      return Set.of();
    }
    if (answer.session() != current.id || answer.sequence() < current.answered()) {
      current.doubt();
      return Set.of();
    }
    clusterTimeout = answer.clusterTimeout();
    refused = answer.verdict() == Command.Verdict.REFUSED;
    if (answer.verdict() != Command.Verdict.ACCEPTED) {
      reopen(now.plus(refused ? heartbeat() : AFTER_A_FAILURE));
      return outbox.pools();
    }
    boolean wasCurrent = isCurrent(now);
    Set<PoolId> released = outbox.answer(current.answered(), answer.sequence());
    current.accept(answer.sequence());
    return isCurrent(now) == wasCurrent ? released : outbox.pools();
  }

  private void reopen(Instant from) {
    session = new Session(sessionIds.nextLong());
    outbox.rewind();
    cutTo = 0;
    notBefore = from;
    heartbeatAt = from;
  }

  /** To 0.1.0 an unknown trouble shuts the whole pool, where this one should only cap it. */
  private PoolReport inFormat1(PoolReport pool) {
    Trouble trouble = pool.trouble();
    if (trouble == null || trouble.reason() != Reason.PODS_NOT_STARTING) {
      return pool;
    }
    cutTo = 1;
    Trouble known = new Trouble(Reason.UNSCHEDULABLE, trouble.message());
    return new PoolReport(pool.id(), pool.spec(), pool.found(), known, pool.unobserved());
  }

  private Duration heartbeat() {
    return Collections.min(List.of(LONGEST_HEARTBEAT, clusterTimeout.dividedBy(6)));
  }
}
