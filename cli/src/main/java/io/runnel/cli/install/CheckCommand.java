package io.runnel.cli.install;

import io.runnel.actuator.ServedFleet;
import io.runnel.actuator.pool.Declaration;
import io.runnel.actuator.pool.FleetReach;
import io.runnel.actuator.pool.PoolFiles;
import io.runnel.actuator.yaml.Node;
import io.runnel.actuator.yaml.Problem;
import io.runnel.actuator.yaml.Problems;
import io.runnel.actuator.yaml.YamlFile;
import io.runnel.cli.command.Console;
import io.runnel.cli.command.Failure;
import io.runnel.cli.command.ResultCommand;
import io.runnel.cli.config.Config;
import io.runnel.cli.config.ConfigFile;
import io.runnel.cli.config.FleetConfig;
import io.runnel.schemas.Durations;
import io.runnel.schemas.Internal;
import io.runnel.schemas.PoolSpec;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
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
      description = "A configuration file, or manifests of RunnerPools or HRAs and their targets.")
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
      boolean draining) {}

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
    Set<Path> configs = new LinkedHashSet<>(configFile == null ? List.of() : List.of(configFile));
    files.stream().filter(CheckCommand::isConfiguration).forEach(configs::add);
    List<Path> manifests = files.stream().filter(file -> !configs.contains(file)).toList();
    Problems problems = new Problems();
    List<Problem> warnings = new ArrayList<>();
    List<FleetConfig> fleets = new ArrayList<>();
    for (Path file : configs) {
      Config config = ConfigFile.read(file, environment(), problems);
      fleets.addAll(config.fleets());
      warnings.addAll(config.warnings());
      if (problems.isEmpty()) {
        config.fleets().stream()
            .filter(fleet -> !fleet.hearsOfJobs())
            .map(
                fleet ->
                    "Fleet "
                        + fleet.name()
                        + " has no credentials and no webhookSecrets, so the ingest role will not start with it.")
            .forEach(message -> warnings.add(new Problem(file.toString(), 0, message)));
      }
    }
    manifests.stream()
        .filter(CheckCommand::isEmpty)
        .forEach(file -> problems.add(new Problem(file.toString(), 0, "The file is empty.")));
    PoolFiles pools = PoolFiles.read(manifests);
    pools.problems().forEach(problems::add);
    List<Problem> misspellings = pools.misspellings();
    misspellings.forEach(problems::add);
    pools.notes().stream().filter(note -> !misspellings.contains(note)).forEach(warnings::add);
    if (!problems.isEmpty()) {
      return new Checked(false, problems.list(), warnings, List.of(), List.of());
    }
    if (pools.pools().isEmpty()) {
      manifests.forEach(
          file ->
              warnings.add(
                  new Problem(
                      file.toString(),
                      0,
                      "It has no RunnerPool, and no HRA with a workflowJob trigger.")));
    }
    for (Declaration pool : fleets.isEmpty() ? List.<Declaration>of() : pools.pools()) {
      whyUnserved(pool, fleets)
          .ifPresent(
              why ->
                  warnings.add(
                      pools
                          .open(pool.manifest(), problems)
                          .here(pool + " will not be scaled: " + why)));
    }
    return new Checked(
        true,
        List.of(),
        warnings,
        fleets.stream().map(CheckCommand::describe).toList(),
        pools.pools().stream().map(CheckCommand::describe).toList());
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

  /** As an export that failed leaves it. */
  private static boolean isEmpty(Path file) {
    return Files.isRegularFile(file) && file.toFile().length() == 0;
  }

  /** Whatever does not look like Kubernetes is taken for a configuration, mistyped keys and all. */
  private static boolean isConfiguration(Path file) {
    // A pipe can be read only once, and what people pipe in is kubectl's or Helm's output.
    List<Node> documents =
        Files.isRegularFile(file) ? YamlFile.read(file, new Problems()) : List.of();
    return !documents.isEmpty()
        && documents.stream()
            .allMatch(
                document ->
                    document.isMapping()
                        && Stream.of("apiVersion", "kind", "items", "spec")
                            .noneMatch(document.json()::has));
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

  private static CheckedPool describe(Declaration pool) {
    PoolSpec spec = pool.spec();
    return new CheckedPool(
        pool.namespace(),
        pool.name(),
        pool.kind().toString(),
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
        spec.draining());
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
            pool.target(),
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
    console.line(
        "Valid: "
            + Console.count(checked.fleets().size(), "fleet")
            + ", "
            + Console.count(checked.pools().size(), "pool")
            + ".");
  }
}
