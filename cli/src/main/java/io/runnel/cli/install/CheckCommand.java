package io.runnel.cli.install;

import io.runnel.actuator.ServedFleet;
import io.runnel.actuator.pool.Declaration;
import io.runnel.actuator.pool.FleetReach;
import io.runnel.actuator.pool.Kind;
import io.runnel.actuator.pool.PoolFiles;
import io.runnel.actuator.pool.Surprises;
import io.runnel.actuator.yaml.Node;
import io.runnel.actuator.yaml.Problem;
import io.runnel.actuator.yaml.Problems;
import io.runnel.actuator.yaml.Source;
import io.runnel.actuator.yaml.YamlFile;
import io.runnel.cli.command.Console;
import io.runnel.cli.command.Failure;
import io.runnel.cli.command.ResultCommand;
import io.runnel.cli.config.Config;
import io.runnel.cli.config.ConfigFile;
import io.runnel.cli.config.FleetConfig;
import io.runnel.cli.migration.ImportedSet;
import io.runnel.cli.migration.Inputs;
import io.runnel.schemas.Durations;
import io.runnel.schemas.Internal;
import io.runnel.schemas.PoolSpec;
import io.runnel.schemas.Reason;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Parameters;

@Command(
    name = "check",
    description = {
      "Validate configuration and pool files, and show what Runnel makes of them.",
      "It reads nothing else: no cluster, broker or GitHub. Exits with 2 if a file is invalid."
    })
@Internal
public final class CheckCommand extends ResultCommand {
  @Parameters(
      paramLabel = "FILE",
      arity = "0..*",
      description =
          "A configuration file, RunnerPools, or anything that import reads. Also a folder, or - for standard input.")
  List<Path> files = new ArrayList<>();

  /** Fleets and pools are left empty if there are problems. */
  record Checked(
      boolean valid,
      List<Problem> problems,
      List<Problem> warnings,
      List<CheckedFleet> fleets,
      List<CheckedPool> pools) {}

  record CheckedFleet(
      String name,
      String apiUrl,
      @Nullable String credentials,
      List<String> hearsBy,
      List<String> namespaces) {}

  record CheckedPool(
      String namespace,
      String name,
      String kind,
      String target,
      @Nullable String scope,
      @Nullable String group,
      List<String> labels,
      int minRunners,
      int maxRunners,
      int minIdle,
      int priority,
      int weight,
      String scaleDownDelay,
      @Nullable String reservationTimeout,
      int schedules,
      boolean draining,
      @Nullable String scaleSet,
      boolean scaled) {}

  @Override
  protected int run(Console console) {
    if (files.isEmpty() && configFile == null) {
      throw Failure.wrongUse("Name a file to check: runnel check FILE...");
    }
    Checked checked = check();
    if (json) {
      console.json(checked);
    } else if (checked.valid()) {
      print(console, checked);
    }
    checked
        .warnings()
        .forEach(
            w ->
                stderr()
                    .line(new Problem(w.file(), w.line(), "warning: " + w.message()).toString()));
    checked.problems().forEach(problem -> stderr().line(problem.toString()));
    return checked.valid() ? ExitCode.OK : ExitCode.USAGE;
  }

  private Checked check() {
    Problems problems = new Problems();
    Problems warnings = new Problems();
    List<Path> paths = files.stream().filter(file -> !file.equals(configFile)).toList();
    Inputs inputs = Inputs.read(paths, System.in, Inputs.HelmFlags.NONE, problems, warnings);
    List<FleetConfig> fleets = new ArrayList<>();
    if (configFile != null) {
      fleets.addAll(
          fleets(
              new Source(configFile, true, YamlFile.read(configFile, problems)),
              problems,
              warnings));
    }
    inputs.configurations().forEach(source -> fleets.addAll(fleets(source, problems, warnings)));
    PoolFiles pools = PoolFiles.of(inputs.manifests());
    pools.problems().forEach(problems::add);
    List<Problem> misspellings = pools.misspellings();
    misspellings.forEach(problems::add);
    pools.notes().stream().filter(note -> !misspellings.contains(note)).forEach(warnings::add);
    if (!problems.isEmpty()) {
      return new Checked(false, problems.list(), warnings.list(), List.of(), List.of());
    }
    List<CheckedPool> described = new ArrayList<>();
    for (Declaration pool : pools.pools()) {
      Node place = pools.open(pool.manifest(), problems);
      Optional<String> unserved = fleets.isEmpty() ? Optional.empty() : whyUnserved(pool, fleets);
      unserved.ifPresent(why -> warnings.add(place.here(pool + " will not be scaled: " + why)));
      Surprises.of(pool).forEach(surprise -> warnings.add(place.here(pool + ": " + surprise)));
      boolean conflict = pool.trouble() != null && pool.trouble().reason() == Reason.CONFLICT;
      described.add(describe(pool, pool.kind().toString(), unserved.isEmpty() && !conflict));
    }
    for (ImportedSet set : inputs.sets()) {
      warnings.add(
          set.manifest()
              .here(
                  "%s is a scale set of ARC's. Runnel scales it once you apply the RunnerPool that runnel import prints."
                      .formatted(set.pool().spec().scaleSet())));
      set.notes().forEach(warnings::add);
      described.add(describe(set.pool(), Kind.AUTOSCALING_RUNNER_SET.toString(), false));
    }
    if (described.isEmpty()
        && (inputs.configurations().isEmpty() || !inputs.manifests().isEmpty())) {
      paths.stream()
          .filter(file -> inputs.configurations().stream().noneMatch(it -> it.file().equals(file)))
          .forEach(
              file ->
                  warnings.add(
                      new Problem(
                          file.toString(),
                          0,
                          "It has no RunnerPool, no scale set, and no HRA with a workflowJob trigger.")));
    }
    return new Checked(
        true,
        List.of(),
        warnings.list(),
        fleets.stream().map(CheckCommand::describe).toList(),
        described);
  }

  private List<FleetConfig> fleets(Source source, Problems problems, Problems warnings) {
    List<Node> documents = source.documents();
    boolean ofTheChart =
        !source.file().equals(configFile) && documents.get(0).json().path("config").isObject();
    Config config =
        ofTheChart
            ? ConfigFile.readFromChart(source.file(), documents.get(0))
            : ConfigFile.read(source.file(), documents, environment());
    config.warnings().forEach(warnings::add);
    for (FleetConfig fleet : config.fleets()) {
      if (problems.isEmpty() && !fleet.hearsOfJobs()) {
        String message =
            "Fleet %s has no credentials and no webhookSecrets, so the ingest role will not start with it.";
        warnings.add(new Problem(source.file().toString(), 0, message.formatted(fleet.name())));
      }
    }
    return config.fleets();
  }

  private static Optional<String> whyUnserved(Declaration pool, List<FleetConfig> fleets) {
    List<ServedFleet> serving =
        FleetReach.candidates(
            pool,
            fleets.stream().map(it -> new ServedFleet(it.name(), it.namespaces(), null)).toList());
    if (serving.size() != 1) {
      return Optional.of(
          serving.isEmpty()
              ? "no fleet "
                  + (pool.fleet() == null ? "" : "named " + pool.fleet() + " ")
                  + "lists namespace "
                  + pool.namespace()
                  + "."
              : "several fleets list its namespace. Name one in spec.fleet, or for an HRA in the annotation runnel.io/fleet.");
    }
    return Optional.ofNullable(pool.spec().scope())
        .filter(scope -> !serving.get(0).grants(pool.namespace(), scope))
        .map(
            scope ->
                "its namespace is not granted "
                    + scope
                    + ". Add that to its scopes in the configuration.");
  }

  private static CheckedFleet describe(FleetConfig fleet) {
    List<String> hearsBy = new ArrayList<>();
    if (!fleet.webhookSecrets().isEmpty()) {
      hearsBy.add("webhook");
    }
    if (fleet.pull() != null) {
      hearsBy.add("pull");
    }
    if (fleet.poll() != null) {
      hearsBy.add("poll");
    }
    return new CheckedFleet(
        fleet.name(),
        fleet.api().url().toString(),
        Objects.toString(fleet.credentials(), null),
        hearsBy,
        fleet.namespaces().stream()
            .map(it -> it.name() + (it.scopes().isEmpty() ? "" : it.scopes()))
            .toList());
  }

  private static CheckedPool describe(Declaration pool, String kind, boolean scaled) {
    PoolSpec spec = pool.spec();
    return new CheckedPool(
        pool.namespace(),
        pool.name(),
        kind,
        spec.target(),
        Objects.toString(spec.scope(), null),
        spec.group(),
        spec.labels(),
        spec.limits().minRunners(),
        spec.limits().maxRunners(),
        spec.limits().minIdle(),
        spec.priority(),
        spec.weight(),
        Durations.format(spec.scaleDownDelay()),
        spec.reservationTimeout() == null ? null : Durations.format(spec.reservationTimeout()),
        spec.schedules().size(),
        spec.draining(),
        spec.scaleSet(),
        scaled);
  }

  private static void print(Console console, Checked checked) {
    if (!checked.fleets().isEmpty()) {
      Console.Table table = console.table("FLEET API CREDENTIALS HEARS NAMESPACES");
      for (CheckedFleet fleet : checked.fleets()) {
        table.row(
            fleet.name(),
            fleet.apiUrl(),
            fleet.credentials(),
            fleet.hearsBy(),
            fleet.namespaces().isEmpty() ? "all" : fleet.namespaces());
      }
      table.print();
      console.blank();
    }
    if (!checked.pools().isEmpty()) {
      Console.Table table = console.table("POOL TARGET SCOPE GROUP MIN MAX IDLE LABELS");
      for (CheckedPool pool : checked.pools()) {
        table.row(
            pool.namespace() + "/" + pool.name(),
            pool.scaleSet() == null ? pool.target() : "scale set " + pool.scaleSet(),
            pool.scope(),
            pool.group(),
            pool.minRunners(),
            pool.maxRunners(),
            pool.minIdle(),
            pool.labels());
      }
      table.print();
      console.blank();
    }
    long unscaled = checked.pools().stream().filter(pool -> !pool.scaled()).count();
    console.line(
        "Valid: "
            + Console.count(checked.fleets().size(), "fleet")
            + ", "
            + Console.count(checked.pools().size(), "pool")
            + (unscaled == 0
                ? "."
                : ". As the files stand, Runnel will not scale %d: see the warnings."
                    .formatted(unscaled)));
  }
}
