package io.runnel.cli.audit;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofSeconds;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import io.runnel.actuator.pool.PoolFiles;
import io.runnel.audit.AuditException;
import io.runnel.audit.history.History;
import io.runnel.audit.simulation.Conditions;
import io.runnel.audit.simulation.JobsCsv;
import io.runnel.audit.simulation.WhatIf;
import io.runnel.audit.simulation.WhatIf.Autoscaler;
import io.runnel.audit.simulation.Workload;
import io.runnel.cli.command.Console;
import io.runnel.cli.command.Failure;
import io.runnel.cli.command.ResultCommand;
import io.runnel.cli.config.InvalidFiles;
import io.runnel.schemas.Durations;
import io.runnel.schemas.Internal;
import io.runnel.schemas.PoolId;
import io.runnel.schemas.PoolSpec;
import io.runnel.schemas.Timing;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "simulate",
    description =
        "Show what would have happened to recorded jobs, or to those of a CSV, with other pools.")
@Internal
public final class SimulateCommand extends ResultCommand {
  private static final Duration LONGEST_DELAY = ofHours(1);

  @Option(
      names = "--pools",
      paramLabel = "FILE",
      required = true,
      description =
          "Manifests of RunnerPools, or of HRAs and their targets. Repeat it to compare several such files.")
  List<Path> poolFiles = new ArrayList<>();

  @Option(
      names = "--jobs",
      paramLabel = "CSV",
      description =
          "Has the columns queued_at, duration_seconds, repository and labels. Default: the jobs of the log or of --from.")
  @Nullable Path jobs;

  @Option(
      names = "--date-order",
      paramLabel = "ORDER",
      description = "dmy or mdy, for a CSV with dates such as 03/04/2026.")
  JobsCsv.@Nullable DateOrder dateOrder;

  @Option(
      names = "--autoscalers",
      paramLabel = "NAME",
      split = ",",
      description =
          "Of runnel, oracle (which sees GitHub's true queue) and arc (a model of its rule). Default: all.")
  List<Autoscaler> autoscalers = List.of(Autoscaler.values());

  @Option(
      names = "--startup",
      paramLabel = "DURATION",
      description = "From creating a pod until its runner is online. Default: 30s.")
  Duration startup = ofSeconds(30);

  @Option(
      names = "--loss",
      paramLabel = "PERCENT",
      description = "Of deliveries that never arrive. Default: 0.")
  String loss = "0";

  @Option(
      names = "--repeats",
      paramLabel = "PERCENT",
      description = "Of deliveries that arrive twice. Default: 0.")
  String repeats = "0";

  @Option(
      names = "--reordering",
      paramLabel = "DURATION",
      description = "Each delivery is late by a random time up to this. Default: 0s.")
  Duration reordering = Duration.ZERO;

  @Option(
      names = "--no-repair",
      description = "Runnel has no credentials, so it neither polls nor checks jobs.")
  boolean noRepair;

  @Option(
      names = "--seed",
      paramLabel = "NUMBER",
      description = "The same seed gives the same result. Default: 1.")
  long seed = 1;

  @Mixin PeriodFlags period = new PeriodFlags();
  @Mixin HistoryFlags source = new HistoryFlags();

  @Option(
      names = "--fleet",
      paramLabel = "NAME",
      order = LAST - 2,
      description = "Whose recorded jobs to play, if there are several.")
  @Nullable String fleet;

  record Simulated(List<Result> results) {}

  record Result(String pools, @JsonUnwrapped WhatIf.Outcome outcome) {}

  @Override
  protected int run(Console console) {
    var conditions =
        new Conditions(
            delay("--startup", startup),
            share("--loss", loss),
            share("--repeats", repeats),
            delay("--reordering", reordering),
            !noRepair,
            seed);
    Map<Path, Map<PoolId, PoolSpec>> settings = new LinkedHashMap<>();
    poolFiles.forEach(file -> settings.put(file, poolsIn(file)));
    Timing timing = config().timing();
    Workload workload = workload();
    List<Result> results = new ArrayList<>();
    settings.forEach(
        (file, pools) ->
            autoscalers.stream()
                .distinct()
                .forEach(
                    autoscaler ->
                        results.add(
                            new Result(
                                file.toString(),
                                ProgressLine.during(
                                    "Simulating " + name(autoscaler),
                                    progress ->
                                        WhatIf.play(
                                            workload,
                                            pools,
                                            autoscaler,
                                            timing,
                                            conditions,
                                            progress))))));
    if (json) {
      console.json(new Simulated(results));
    } else {
      print(console, results);
    }
    return 0;
  }

  private Workload workload() {
    period.check();
    Workload workload = new Workload(period.since, period.until);
    if (jobs == null) {
      History history = source.open(this::config);
      return ProgressLine.during(
          "Reading",
          progress -> {
            workload.addRecorded(history, fleet, progress);
            return workload;
          });
    } else if (source.areGiven()) {
      throw Failure.wrongUse("Take the jobs either from --jobs, or from the log or an export.");
    }
    try {
      JobsCsv.read(jobs, dateOrder, workload::add);
      return workload;
    } catch (AuditException e) {
      throw Failure.wrongUse(String.valueOf(e.getMessage()));
    }
  }

  private Map<PoolId, PoolSpec> poolsIn(Path file) {
    PoolFiles read = PoolFiles.read(List.of(file));
    if (!read.problems().isEmpty()) {
      throw new InvalidFiles(read.problems());
    }
    read.notes().forEach(note -> stderr().line(note.toString()));
    if (read.pools().isEmpty()) {
      throw Failure.wrongUse(file + " has no RunnerPool, and no HRA with a workflowJob trigger.");
    }
    return read.pools().stream()
        .collect(Collectors.toMap(pool -> pool.id("local"), pool -> pool.spec()));
  }

  private void print(Console console, List<Result> results) {
    Console.Table table = console.table();
    BiConsumer<String, Function<Result, @Nullable Object>> row =
        (title, cell) ->
            table.row(Stream.concat(Stream.of(title), results.stream().map(cell)).toArray());
    if (poolFiles.size() > 1) {
      row.accept("Pools", Result::pools);
    }
    row.accept("Autoscaler", it -> name(it.outcome().autoscaler()));
    row.accept("Jobs", it -> it.outcome().jobs());
    row.accept("Fit no pool", it -> it.outcome().unmatched());
    row.accept("Stranded", it -> it.outcome().stranded());
    row.accept("Wait p50", it -> Figures.seconds(it.outcome().waitSeconds().p50()));
    row.accept("Wait p95", it -> Figures.seconds(it.outcome().waitSeconds().p95()));
    row.accept("Wait p99", it -> Figures.seconds(it.outcome().waitSeconds().p99()));
    row.accept("Longest wait", it -> Figures.seconds(it.outcome().waitSeconds().max()));
    row.accept("Runners started", it -> it.outcome().runners());
    row.accept("Busy minutes", it -> Figures.tenths(it.outcome().busyMinutes()));
    row.accept("Idle minutes", it -> Figures.tenths(it.outcome().idleMinutes()));
    row.accept("Starting minutes", it -> Figures.tenths(it.outcome().startingMinutes()));
    row.accept("Cost", it -> Figures.money(it.outcome().cost()));
    table.print();
  }

  private static String name(Autoscaler autoscaler) {
    return autoscaler.name().toLowerCase(Locale.ROOT);
  }

  private static double share(String flag, String percent) {
    if (!percent.matches("(100|\\d{0,2}\\.\\d{1,9}|\\d{1,2})%?")) {
      throw Failure.wrongUse(
          flag + " is \"" + percent + "\". Write a percentage from 0 to 100, such as 1 or 0.5%.");
    }
    return Double.parseDouble(percent.replace("%", "")) / 100;
  }

  private static Duration delay(String flag, Duration delay) {
    if (delay.compareTo(LONGEST_DELAY) > 0) {
      throw Failure.wrongUse(flag + " is " + Durations.format(delay) + ". The limit is 1h.");
    }
    return delay;
  }
}
