package io.runnel.cli.audit;

import io.runnel.audit.history.History;
import io.runnel.audit.report.Report;
import io.runnel.cli.command.Console;
import io.runnel.cli.command.Failure;
import io.runnel.cli.command.ResultCommand;
import io.runnel.schemas.Internal;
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
      description = "repository (the default), workflow, pool or cluster.")
  Report.By by = Report.By.REPOSITORY;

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
    History history = source.open(this::config);
    var query = new Report.Query(by, fleet, period.since, period.until);
    Report report = ProgressLine.during("Reading", progress -> Report.of(history, query, progress));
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
    return 0;
  }

  private void print(Console console, Report report) {
    Console.Table table =
        console.table(by + " JOBS WAIT-P50 WAIT-P95 WAIT-MAX BUSY-MIN IDLE-MIN COST");
    Stream.concat(report.rows().stream(), Stream.of(report.total()))
        .forEach(
            row ->
                table.row(
                    row.name(),
                    row.jobs(),
                    Figures.seconds(row.waitSeconds().p50()),
                    Figures.seconds(row.waitSeconds().p95()),
                    Figures.seconds(row.waitSeconds().max()),
                    Figures.tenths(row.busyMinutes()),
                    Figures.tenths(row.idleMinutes()),
                    Figures.money(row.cost())));
    table.print();
  }
}
