package io.runnel.cli.audit;

import io.runnel.actuator.pool.Declarations;
import io.runnel.audit.history.History;
import io.runnel.audit.report.CostCenter;
import io.runnel.audit.report.Report;
import io.runnel.cli.command.Console;
import io.runnel.cli.command.Failure;
import io.runnel.cli.command.ResultCommand;
import io.runnel.cli.config.ConfigFile;
import io.runnel.schemas.Internal;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "report",
    description = "Add up jobs, waits, runner-minutes and cost over a period.")
@Internal
public final class ReportCommand extends ResultCommand {
  @Option(
      names = "--by",
      paramLabel = "WHAT",
      description =
          "repository (the default), workflow, pool, cluster, or cost-center, which takes costCenters from --config.")
  Report.By by = Report.By.REPOSITORY;

  @Option(names = "--monthly", description = "Give each calendar month, in UTC, rows of its own.")
  boolean monthly;

  @Option(
      names = "--share-idle",
      description = "Share each pool's idle time out among its jobs, by their minutes there.")
  boolean shareIdle;

  @Mixin PeriodFlags period = new PeriodFlags();
  @Mixin HistoryFlags source = new HistoryFlags();

  @Option(
      names = "--fleet",
      paramLabel = "NAME",
      order = LAST - 3,
      description = "Only this fleet.")
  @Nullable String fleet;

  @Option(
      names = "--csv",
      order = LAST - 2,
      description = "Print the rows as CSV that is safe to open in a spreadsheet.")
  boolean csv;

  @Override
  protected int run(Console console) {
    period.check();
    if (csv && json) {
      throw Failure.wrongUse("Choose one of --csv and --json.");
    }
    var billing =
        new Report.Billing(
            by == Report.By.COST_CENTER ? costCenters() : List.of(), monthly, shareIdle);
    History history = source.open(this::config);
    var query = new Report.Query(by, fleet, period.since, period.until);
    Report report =
        ProgressLine.during("Reading", progress -> Report.of(history, query, billing, progress));
    if (json) {
      console.json(report);
    } else if (csv) {
      report.csv().forEach(console::line);
    } else if (!report.rows().isEmpty()) {
      print(console, report);
    }
    if (report.rows().isEmpty()) {
      (json || csv ? stderr() : console)
          .line(
              "No pool had a runner"
                  + (fleet == null ? "" : " in the fleet " + fleet)
                  + " in this period.");
    }
    if (!report.unpriced().isEmpty()) {
      stderr()
          .line(
              "Warning: these pools had runners with no price, which count as 0: %s. Give a RunnerPool a costPerHour, and an HRA the annotation %s. If the price was set before this history starts, give the earlier exports too."
                  .formatted(String.join(", ", report.unpriced()), Declarations.COST_ANNOTATION));
    }
    return 0;
  }

  private List<CostCenter> costCenters() {
    List<CostCenter> centers =
        configFile == null ? List.of() : ConfigFile.costCenters(configFile, environment());
    if (centers.isEmpty()) {
      throw Failure.wrongUse(
          "--by cost-center needs a --config that lists costCenters, such as: costCenters: [{name: payments, repositories: [acme/pay]}]");
    }
    return centers;
  }

  private void print(Console console, Report report) {
    Console.Table table =
        console.table(
            (monthly ? "MONTH " : "")
                + by
                + " JOBS WAIT-P50 WAIT-P95 WAIT-MAX BUSY-MIN IDLE-MIN COST");
    Stream.concat(report.rows().stream(), Stream.of(report.total()))
        .forEach(
            row ->
                table.row(
                    Stream.<@Nullable Object>of(
                            Objects.toString(row.month(), "all"),
                            row.name(),
                            row.jobs(),
                            Figures.seconds(row.waitSeconds().p50()),
                            Figures.seconds(row.waitSeconds().p95()),
                            Figures.seconds(row.waitSeconds().max()),
                            Figures.tenths(row.busyMinutes()),
                            Figures.tenths(row.idleMinutes()),
                            Figures.money(row.cost()))
                        .skip(monthly ? 0 : 1)
                        .toArray()));
    table.print();
    if (report.total().reruns() > 0) {
      console.blank();
      console.line(
          Console.count(report.total().reruns(), "job")
              + " ran again after losing a runner to the cluster:");
      Console.Table again = console.table();
      report.rows().stream()
          .filter(row -> row.reruns() > 0)
          .forEach(
              row ->
                  again.row(monthly ? row.month() + " " + row.name() : row.name(), row.reruns()));
      again.print("  ");
    }
  }
}
