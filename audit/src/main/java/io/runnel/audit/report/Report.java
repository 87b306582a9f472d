package io.runnel.audit.report;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.runnel.audit.Waits;
import io.runnel.audit.history.History;
import io.runnel.schemas.Internal;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.DoubleConsumer;
import org.apache.commons.csv.CSVFormat;
import org.jspecify.annotations.Nullable;

/**
 * Jobs, waits, runner-minutes and cost over a period.
 *
 * @param rows the costliest first, and then the busiest; by month, the earliest month first
 * @param unpriced the pools that had runners at no price, or at one that this history does not give
 */
public record Report(Query query, List<Row> rows, Row total, List<String> unpriced) {
  public Report(Query query, List<Row> rows, Row total) {
    this(query, rows, total, List.of());
  }

  static final String UNCLAIMED = "(no cost center)";

  /** An idle runner belongs to no repository or workflow, so there it has a row of this name. */
  static final String IDLE = "(idle runners)";

  /** What a row stands for. */
  public enum By {
    REPOSITORY,
    WORKFLOW,
    POOL,
    CLUSTER,
    COST_CENTER;

    @Override
    public String toString() {
      return name().replace('_', '-');
    }
  }

  /**
   * How costs are booked.
   *
   * @param costCenters the first that names a repository pays for it
   * @param monthly whether each calendar month, in UTC, has rows of its own
   * @param sharesIdle whether a pool's idle time goes to its jobs, by their minutes in it
   */
  @Internal
  public record Billing(List<CostCenter> costCenters, boolean monthly, boolean sharesIdle) {
    public static final Billing PLAIN = new Billing(List.of(), false, false);
  }

  /** The period includes {@code since} and excludes {@code until}. Null leaves a limit out. */
  public record Query(
      By by, @Nullable String fleet, @Nullable Instant since, @Nullable Instant until) {}

  /**
   * @param jobs those that started in the period, whose waits these are
   * @param idleMinutes of pods with no job, starting ones included
   * @param month such as 2026-03; null unless the report is by month
   * @param reruns the jobs that were run again because the cluster took their runners away
   */
  public record Row(
      String name,
      long jobs,
      Waits.Percentiles waitSeconds,
      double busyMinutes,
      double idleMinutes,
      double cost,
      @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable String month,
      long reruns) {
    public Row(
        String name,
        long jobs,
        Waits.Percentiles waitSeconds,
        double busyMinutes,
        double idleMinutes,
        double cost) {
      this(name, jobs, waitSeconds, busyMinutes, idleMinutes, cost, null, 0);
    }
  }

  public static Report of(History history, Query query, DoubleConsumer progress) {
    return of(history, query, Billing.PLAIN, progress);
  }

  @Internal
  public static Report of(History history, Query query, Billing billing, DoubleConsumer progress) {
    Accounts accounts = new Accounts(query, billing);
    history.readVouchedOpening(accounts::take);
    accounts.open();
    history.read(accounts::take, progress);
    return accounts.close();
  }

  /** A heading and a line for each row. No cell can be taken for a formula. */
  public List<String> csv() {
    List<String> lines = new ArrayList<>();
    boolean monthly = rows.stream().anyMatch(row -> row.month() != null);
    lines.add(
        (monthly ? "month," : "")
            + query.by().name().toLowerCase(Locale.ROOT)
            + ",jobs,wait_p50_seconds,wait_p95_seconds,wait_p99_seconds,wait_max_seconds,busy_minutes,idle_minutes,cost");
    for (Row row : rows) {
      Waits.Percentiles waits = row.waitSeconds();
      lines.add(
          (monthly ? row.month() + "," : "")
              + CSVFormat.DEFAULT.format(
                  inert(row.name()),
                  row.jobs(),
                  plain(waits.p50()),
                  plain(waits.p95()),
                  plain(waits.p99()),
                  plain(waits.max()),
                  plain(row.busyMinutes()),
                  plain(row.idleMinutes()),
                  plain(row.cost())));
    }
    return lines;
  }

  /** A spreadsheet may be set to split at semicolons, so a formula could also start after one. */
  private static String inert(String text) {
    return text.replaceAll("\\p{Cntrl}", " ").replaceAll("(^|;)(?=[\\s\"]*[-=+@])", "$1'");
  }

  private static @Nullable String plain(@Nullable Double number) {
    return number == null ? null : BigDecimal.valueOf(number).stripTrailingZeros().toPlainString();
  }
}
