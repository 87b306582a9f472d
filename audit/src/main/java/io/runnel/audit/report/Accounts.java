package io.runnel.audit.report;

import io.runnel.audit.Waits;
import io.runnel.audit.history.Entry;
import io.runnel.audit.history.Raw;
import io.runnel.audit.report.Report.Row;
import io.runnel.schemas.JobFacts;
import io.runnel.schemas.PoolId;
import io.runnel.schemas.Reason;
import io.runnel.schemas.decision.Change;
import io.runnel.schemas.decision.Decision;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Adds a history up into a report's rows. */
final class Accounts {
  private static final Logger LOG = LoggerFactory.getLogger(Accounts.class);

  /** No rules date a decision this far ahead of all events so far. */
  private static final Duration STRAY_AFTER = Duration.ofHours(1);

  private final Report.Query query;
  private final Map<String, Books> fleets = new TreeMap<>();
  private final Map<String, Account> rows = new HashMap<>();
  private final Account total = new Account();

  Accounts(Report.Query query) {
    this.query = query;
  }

  void take(Entry entry) {
    Raw event = entry.event();
    if (event != null
        && entry.decided()
        && (query.fleet() == null || query.fleet().equals(event.fleet()))) {
      fleets
          .computeIfAbsent(event.fleet(), name -> new Books())
          .take(
              event, entry.decisions().stream().flatMap(raw -> raw.asDecision().stream()).toList());
    }
  }

  Report close() {
    fleets.values().forEach(Books::close);
    return new Report(
        query,
        rows.entrySet().stream()
            .map(row -> row.getValue().row(row.getKey()))
            .sorted(
                Comparator.comparingDouble(Row::cost)
                    .thenComparingDouble(Row::busyMinutes)
                    .reversed()
                    .thenComparing(Row::name))
            .toList(),
        total.row("total"));
  }

  private void book(PoolId pool, @Nullable JobFacts job, Consumer<Account> booking) {
    String name =
        switch (query.by()) {
          case POOL -> pool.toString();
          case CLUSTER -> pool.cluster();
          case REPOSITORY -> job == null ? Report.IDLE : job.repository();
          case WORKFLOW ->
              job == null
                  ? Report.IDLE
                  : job.repository() + ": " + Objects.toString(job.workflow(), "(unnamed)");
        };
    booking.accept(rows.computeIfAbsent(name, key -> new Account()));
    booking.accept(total);
  }

  private double minutesInPeriod(Instant from, Instant to) {
    Instant start = query.since() != null && query.since().isAfter(from) ? query.since() : from;
    Instant end = query.until() != null && query.until().isBefore(to) ? query.until() : to;
    return Math.max(0, end.toEpochMilli() - start.toEpochMilli()) / 60_000.0;
  }

  private boolean isInPeriod(Instant moment) {
    return (query.since() == null || !moment.isBefore(query.since()))
        && (query.until() == null || moment.isBefore(query.until()));
  }

  /** A pool's price, and how many of its pods have had no job since when. */
  private record Meter(double costPerHour, int idle, Instant since) {}

  /** One fleet's jobs and pools. */
  private final class Books {
    private final Runs runs = new Runs(this::bookRun);
    private final Map<PoolId, Meter> pools = new TreeMap<>();
    private final Map<PoolId, Double> idleMinutes = new HashMap<>();

    /** Idle minutes that a lost start has turned out to be busy ones, still to be taken back. */
    private final Map<PoolId, Double> overcounted = new HashMap<>();

    /** The fleet's time, as the rules keep it. */
    private Instant clock = Instant.EPOCH;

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
    }

    private void leapTo(Instant time) {
      runs.skip(Duration.between(clock, time));
      pools.keySet().forEach(pool -> bookIdle(pool, clock));
      pools.replaceAll((pool, meter) -> new Meter(meter.costPerHour(), meter.idle(), time));
      clock = time;
    }

    private void take(Raw event, Decision decision) {
      runs.take(event, decision);
      for (Change change : decision.changes()) {
        if (change instanceof Change.PoolChange pool) {
          if (pool.spec() == null && !pools.containsKey(pool.pool())) {
            LOG.warn(
                "The pool {} was declared before this history starts, so its price is unknown and counts as 0. Give each earlier export a --from of its own, and choose the period with --since.",
                pool.pool());
          }
          bookIdle(pool.pool(), decision.at());
          double price = pool.spec() == null ? priceOf(pool.pool()) : pool.spec().costPerHour();
          pools.put(
              pool.pool(),
              new Meter(
                  price,
                  Math.max(0, pool.size().observed() - pool.size().running()),
                  decision.at()));
        }
      }
    }

    void close() {
      runs.finish(clock);
      pools.keySet().forEach(pool -> bookIdle(pool, clock));
    }

    private void bookRun(Runs.Run run) {
      PoolId pool = run.pool();
      double minutes = minutesInPeriod(run.startedAt(), run.endedAt());
      boolean started = isInPeriod(run.startedAt());
      if (pool != null && (started || minutes > 0)) {
        book(
            pool,
            run.facts(),
            account -> {
              account.jobs += started ? 1 : 0;
              if (started && run.queuedAt() != null) {
                account.waits.add(Duration.between(run.queuedAt(), run.startedAt()));
              }
              account.busyMinutes += minutes;
              account.cost += minutes / 60 * priceOf(pool);
            });
        if (run.seemedIdle()) {
          overcounted.merge(pool, minutes, Double::sum);
        }
      }
    }

    private void bookIdle(PoolId pool, Instant until) {
      Meter meter = pools.get(pool);
      double seen = meter == null ? 0 : meter.idle() * minutesInPeriod(meter.since(), until);
      double booked = idleMinutes.merge(pool, seen, Double::sum);
      double taken = Math.min(booked, Objects.requireNonNullElse(overcounted.remove(pool), 0.0));
      idleMinutes.put(pool, booked - taken);
      double minutes = seen - taken;
      if (minutes != 0) {
        book(
            pool,
            null,
            account -> {
              account.idleMinutes += minutes;
              account.cost += minutes / 60 * priceOf(pool);
            });
      }
    }

    private double priceOf(PoolId pool) {
      Meter meter = pools.get(pool);
      return meter == null ? 0 : meter.costPerHour();
    }
  }

  private static final class Account {
    private final Waits waits = new Waits();
    private long jobs;
    private double busyMinutes;
    private double idleMinutes;
    private double cost;

    Row row(String name) {
      return new Row(
          name,
          jobs,
          waits.percentiles(),
          rounded(busyMinutes),
          rounded(idleMinutes),
          rounded(cost));
    }

    private static double rounded(double amount) {
      return Math.rint(amount * 10_000) / 10_000;
    }
  }
}
