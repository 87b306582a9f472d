package io.runnel.audit.report;

import io.runnel.audit.Waits;
import io.runnel.audit.report.Report.Row;
import io.runnel.schemas.JobFacts;
import io.runnel.schemas.PoolId;
import java.time.Duration;
import java.time.Instant;
import java.time.YearMonth;
import java.time.ZoneOffset;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SortedSet;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** A report's rows, as jobs and spans of time are booked to them. */
final class Ledger {
  /** The month is null unless the report is by month. */
  private record Line(@Nullable YearMonth month, String name) {}

  private record Source(@Nullable YearMonth month, String fleet, PoolId pool) {}

  /** What one pool's idle time came to, and how many minutes each row was busy there. */
  private static final class Use {
    private final Account idle = new Account();
    private final Map<String, Double> busyMinutes = new HashMap<>();
  }

  private final Report.Query query;
  private final Report.Billing billing;
  private final Map<Line, Account> rows = new HashMap<>();
  private final Map<Source, Use> uses = new HashMap<>();
  private final Map<String, String> payers = new HashMap<>();
  private final SortedSet<String> unpriced = new TreeSet<>();
  private final Account total = new Account();

  Ledger(Report.Query query, Report.Billing billing) {
    this.query = query;
    this.billing = billing;
  }

  void start(PoolId pool, JobFacts job, Instant at, @Nullable Duration wait) {
    if (covers(at)) {
      for (Account account : List.of(row(monthOf(at), nameOf(pool, job)), total)) {
        account.jobs++;
        if (wait != null) {
          account.waits.add(wait);
        }
      }
    }
  }

  void rerun(PoolId pool, JobFacts job, Instant at) {
    if (covers(at)) {
      row(monthOf(at), nameOf(pool, job)).reruns++;
      total.reruns++;
    }
  }

  private boolean covers(Instant at) {
    return (query.since() == null || !at.isBefore(query.since()))
        && (query.until() == null || at.isBefore(query.until()));
  }

  /**
   * Books so many runners from one time to another, which were idle if there is no job. Fewer than
   * none take idle time back.
   */
  void book(
      String fleet,
      PoolId pool,
      @Nullable JobFacts job,
      Instant from,
      Instant to,
      int runners,
      double costPerHour) {
    Instant start = query.since() != null && query.since().isAfter(from) ? query.since() : from;
    Instant end = query.until() != null && query.until().isBefore(to) ? query.until() : to;
    while (runners != 0 && start.isBefore(end)) {
      YearMonth month = monthOf(start);
      Instant next =
          month == null
              ? end
              : month.plusMonths(1).atDay(1).atStartOfDay().toInstant(ZoneOffset.UTC);
      next = next.isBefore(end) ? next : end;
      double minutes = runners * (double) (next.toEpochMilli() - start.toEpochMilli()) / 60_000;
      Use use = uses.computeIfAbsent(new Source(month, fleet, pool), unused -> new Use());
      if (job == null) {
        use.idle.idleMinutes += minutes;
        use.idle.cost += minutes / 60 * costPerHour;
      } else {
        String name = nameOf(pool, job);
        use.busyMinutes.merge(name, minutes, Double::sum);
        for (Account account : List.of(row(month, name), total)) {
          account.busyMinutes += minutes;
          account.cost += minutes / 60 * costPerHour;
        }
      }
      if (costPerHour == 0) {
        unpriced.add(pool.toString());
      }
      start = next;
    }
  }

  Report close() {
    uses.forEach(this::settleIdle);
    return new Report(
        query,
        rows.entrySet().stream()
            .map(row -> row.getValue().row(row.getKey()))
            .sorted(
                Comparator.comparing((Row row) -> String.valueOf(row.month()))
                    .thenComparing(
                        Comparator.comparingDouble(Row::cost)
                            .thenComparingDouble(Row::busyMinutes)
                            .reversed())
                    .thenComparing(Row::name))
            .toList(),
        total.row(new Line(null, "total")),
        List.copyOf(unpriced));
  }

  private void settleIdle(Source source, Use use) {
    // More may have been taken back than was seen, if the pod was reported late.
    if (Account.rounded(use.idle.idleMinutes) <= 0) {
      return;
    }
    total.addIdle(use.idle, 1);
    double busy = use.busyMinutes.values().stream().mapToDouble(Double::doubleValue).sum();
    if (billing.sharesIdle() && busy > 0) {
      use.busyMinutes.forEach(
          (name, minutes) -> row(source.month(), name).addIdle(use.idle, minutes / busy));
    } else {
      row(source.month(), nameOf(source.pool(), null)).addIdle(use.idle, 1);
    }
  }

  private @Nullable YearMonth monthOf(Instant time) {
    return billing.monthly() ? YearMonth.from(time.atOffset(ZoneOffset.UTC)) : null;
  }

  private Account row(@Nullable YearMonth month, String name) {
    return rows.computeIfAbsent(new Line(month, name), unused -> new Account());
  }

  private String nameOf(PoolId pool, @Nullable JobFacts job) {
    return switch (query.by()) {
      case POOL -> pool.toString();
      case CLUSTER -> pool.cluster();
      case REPOSITORY -> job == null ? Report.IDLE : job.repository();
      case WORKFLOW ->
          job == null
              ? Report.IDLE
              : job.repository() + ": " + Objects.toString(job.workflow(), "(unnamed)");
      case COST_CENTER ->
          job == null ? Report.IDLE : payers.computeIfAbsent(job.repository(), this::payerOf);
    };
  }

  private String payerOf(String repository) {
    return billing.costCenters().stream()
        .filter(center -> center.paysFor(repository))
        .map(CostCenter::name)
        .findFirst()
        .orElse(Report.UNCLAIMED);
  }

  private static final class Account {
    private final Waits waits = new Waits();
    private long jobs;
    private long reruns;
    private double busyMinutes;
    private double idleMinutes;
    private double cost;

    void addIdle(Account idle, double share) {
      idleMinutes += idle.idleMinutes * share;
      cost += idle.cost * share;
    }

    Row row(Line line) {
      return new Row(
          line.name(),
          jobs,
          waits.percentiles(),
          rounded(busyMinutes),
          rounded(idleMinutes),
          rounded(cost),
          Objects.toString(line.month(), null),
          reruns);
    }

    private static double rounded(double amount) {
      return Math.rint(amount * 10_000) / 10_000;
    }
  }
}
