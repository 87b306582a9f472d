package io.runnel.audit.report;

import io.runnel.audit.history.Entry;
import io.runnel.audit.history.Raw;
import io.runnel.scaler.rules.CheckpointReader;
import io.runnel.schemas.JobFacts;
import io.runnel.schemas.PoolId;
import io.runnel.schemas.Reason;
import io.runnel.schemas.Size;
import io.runnel.schemas.decision.Change;
import io.runnel.schemas.decision.Decision;
import io.runnel.schemas.event.ClusterReport;
import io.runnel.schemas.event.RerunAnswer;
import io.runnel.schemas.state.Job;
import io.runnel.schemas.state.Pool;
import io.runnel.schemas.state.Runner;
import io.runnel.schemas.state.Stored;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Follows a history's jobs and pools, and books their time. */
final class Accounts {
  /** No rules date a decision this far ahead of all events so far. */
  private static final Duration STRAY_AFTER = Duration.ofHours(1);

  /** Far more than a pool books while a checkpoint is written. */
  private static final int MOST_AWAITING_A_PRICE = 10_000;

  private final Report.Query query;
  private final Ledger ledger;
  private final Map<String, Books> fleets = new TreeMap<>();
  private boolean opened;

  Accounts(Report.Query query, Report.Billing billing) {
    this.query = query;
    this.ledger = new Ledger(query, billing);
  }

  void take(Entry entry) {
    Raw event = entry.event();
    if (event != null
        && entry.decided()
        && (query.fleet() == null || query.fleet().equals(event.fleet()))) {
      fleets
          .computeIfAbsent(event.fleet(), Books::new)
          .take(
              event, entry.decisions().stream().flatMap(raw -> raw.asDecision().stream()).toList());
    }
  }

  /** What has been taken so far was the opening, which the part before has booked. */
  void open() {
    fleets.values().forEach(Books::open);
    opened = true;
  }

  Report close() {
    fleets.values().forEach(Books::close);
    return ledger.close();
  }

  /** A pool's prices, and how many of its pods have had a node and no job since when. */
  private static final class Meter {
    private final NavigableMap<Instant, Double> prices = new TreeMap<>(Map.of(Instant.MIN, 0.0));
    private final List<Runnable> awaitingPrice = new ArrayList<>();
    private boolean priced;
    private int jobless;
    private int idle;
    private Instant since = Instant.EPOCH;

    /** The first price that is heard of stands for the time before, too. */
    void price(Instant from, double costPerHour) {
      prices.tailMap(from, true).clear();
      prices.put(priced ? from : Instant.MIN, costPerHour);
      settle();
    }

    void settle() {
      priced = true;
      awaitingPrice.forEach(Runnable::run);
      awaitingPrice.clear();
    }

    void size(Size size) {
      jobless = size.observed() - size.running();
    }
  }

  /** One fleet's jobs and pools. */
  private final class Books {
    private final String fleet;
    private final Runs runs = new Runs(this::bookRun);
    private final Map<PoolId, Meter> pools = new TreeMap<>();
    private final PendingPods pending = new PendingPods();
    private @Nullable CheckpointReader firstCheckpoint = new CheckpointReader(runs::resume);

    /** The fleet's time, as the rules keep it. */
    private Instant clock = Instant.EPOCH;

    private Instant openedAt = Instant.MIN;

    Books(String fleet) {
      this.fleet = fleet;
    }

    void take(Raw event, List<Decision> decisions) {
      Instant latest = Collections.max(List.of(clock, event.time()));
      boolean leapt =
          decisions.stream()
              .flatMap(decision -> decision.changes().stream())
              .anyMatch(change -> change.reason() == Reason.CLOCK_LEAPT);
      for (Decision decision : decisions) {
        if (!decision.at().isAfter(latest.plus(STRAY_AFTER))) {
          if (leapt) {
            leapTo(decision.at());
          }
          take(event, decision);
        }
      }
      if (leapt) {
        leapTo(event.time());
      } else {
        clock = latest;
      }
      // A pod that gets a node changes no size, and so leads to no decision.
      if (event.asEvent().orElse(null) instanceof ClusterReport report) {
        pending.take(report);
        if (report.endsSnapshot()) {
          pools.keySet().forEach(pool -> bookIdle(pool, clock));
        }
        report.runners().forEach(runner -> bookIdle(runner.pool(), clock));
      }
    }

    void open() {
      openedAt = clock;
      runs.cut(clock, clock);
      pools.keySet().forEach(pool -> bookIdle(pool, clock));
    }

    void close() {
      runs.finish(clock);
      pools.values().forEach(Meter::settle);
      pools.keySet().forEach(pool -> bookIdle(pool, clock));
    }

    private void leapTo(Instant time) {
      runs.cut(clock, time);
      pools.keySet().forEach(pool -> bookIdle(pool, clock));
      pools.values().forEach(meter -> meter.since = time);
      clock = time;
      openedAt = Collections.min(List.of(openedAt, time));
    }

    private void take(Raw event, Decision decision) {
      runs.take(event, decision);
      if (opened
          && decision.changes().stream().anyMatch(change -> change.reason() == Reason.RERUN)
          && event.asEvent().orElse(null) instanceof RerunAnswer answer) {
        answer.fates().stream()
            .filter(RerunAnswer.Fate::runAgain)
            .forEach(fate -> ledger.rerun(fate.loss().pool(), fate.loss().facts(), decision.at()));
      }
      for (Change change : decision.changes()) {
        if (change instanceof Change.PoolChange pool) {
          Meter meter = meterOf(pool.pool());
          if (pool.spec() != null) {
            meter.price(decision.at(), pool.spec().costPerHour());
          }
          meter.size(pool.size());
          bookIdle(pool.pool(), decision.at());
        }
      }
      if (firstCheckpoint != null) {
        firstCheckpoint.take(decision).ifPresent(state -> resume(state, decision.at()));
      }
    }

    /** Learns what a history that starts late has missed. */
    private void resume(List<Stored.Entry> state, Instant at) {
      firstCheckpoint = null;
      for (Stored.Entry entry : state) {
        if (entry instanceof Job job) {
          runs.resume(job);
        } else if (entry instanceof Runner runner) {
          pending.take(runner.report(), runner.session());
        } else if (entry instanceof Pool pool) {
          meterOf(pool.id()).price(at, pool.spec().costPerHour());
          meterOf(pool.id()).size(pool.sizing().size());
        }
      }
      pools.keySet().forEach(pool -> bookIdle(pool, at));
    }

    private void bookRun(Runs.Run run) {
      PoolId pool = run.pool();
      if (pool == null || !opened) {
        return;
      }
      if (!run.continued()) {
        ledger.start(
            pool,
            run.facts(),
            run.startedAt(),
            run.queuedAt() == null ? null : Duration.between(run.queuedAt(), run.startedAt()));
      }
      Instant from = Collections.max(List.of(run.startedAt(), openedAt));
      book(pool, run.facts(), from, run.endedAt(), 1);
      if (run.seemedIdle()) {
        book(pool, null, from, run.endedAt(), -1);
      }
    }

    /** Books the pods that were idle until then, and counts those that are from then on. */
    private void bookIdle(PoolId pool, Instant until) {
      Meter meter = pools.get(pool);
      if (meter != null) {
        if (opened) {
          book(pool, null, meter.since, until, meter.idle);
        }
        meter.idle = Math.max(0, meter.jobless - pending.in(pool));
        meter.since = until;
      }
    }

    private void book(PoolId pool, @Nullable JobFacts job, Instant from, Instant to, int runners) {
      Meter meter = meterOf(pool);
      // A history that starts late learns its prices only at the end of its first checkpoint.
      if (!meter.priced && meter.awaitingPrice.size() < MOST_AWAITING_A_PRICE) {
        meter.awaitingPrice.add(() -> book(pool, job, from, to, runners));
        return;
      }
      NavigableMap<Instant, Double> prices = meter.prices;
      for (Instant start = from; start.isBefore(to); ) {
        Instant change = prices.higherKey(start);
        Instant end = change == null || change.isAfter(to) ? to : change;
        ledger.book(fleet, pool, job, start, end, runners, prices.floorEntry(start).getValue());
        start = end;
      }
    }

    private Meter meterOf(PoolId pool) {
      return pools.computeIfAbsent(pool, unused -> new Meter());
    }
  }
}
