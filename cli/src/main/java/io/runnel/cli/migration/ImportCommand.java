package io.runnel.cli.migration;

import io.runnel.actuator.pool.Declaration;
import io.runnel.actuator.pool.Manifests;
import io.runnel.actuator.pool.PoolFiles;
import io.runnel.actuator.yaml.Problem;
import io.runnel.actuator.yaml.Problems;
import io.runnel.cli.command.Console;
import io.runnel.cli.command.Documents;
import io.runnel.cli.command.Failure;
import io.runnel.cli.command.ResultCommand;
import io.runnel.cli.config.Forms;
import io.runnel.cli.config.InvalidFiles;
import io.runnel.schemas.Internal;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import tools.jackson.databind.node.ObjectNode;

@Command(
    name = "import",
    description = {
      "Print a RunnerPool for each of ARC's scale sets and HorizontalRunnerAutoscalers. It changes nothing.",
      "What does not carry over, and the configuration that the pools need, go to standard error."
    })
@Internal
public final class ImportCommand extends ResultCommand {
  @Parameters(
      paramLabel = "FILE",
      arity = "1..*",
      description =
          "AutoscalingRunnerSets, values of gha-runner-scale-set, Flux HelmReleases, Argo CD Applications, or HRAs and their targets. Also a folder, or - for standard input.")
  List<Path> files = new ArrayList<>();

  @Option(
      names = "--values",
      description = "Print the values for Runnel's chart, in place of the pools.")
  boolean values;

  @Option(
      names = "--release",
      paramLabel = "NAME",
      description =
          "For a values file: its Helm release, which names the set unless runnerScaleSetName does.")
  @Nullable String release;

  @Option(
      names = "--namespace",
      paramLabel = "NAME",
      description = "For a values file: the namespace of its release.")
  @Nullable String namespace;

  @Option(
      names = "--secret-holds",
      paramLabel = "KIND",
      description =
          "app (the default) or token: what ARC's Secrets hold, where the files do not show it.")
  Needs.@Nullable Holds holds;

  /** The place is that of the object that it was made from. */
  private record Made(ObjectNode manifest, Needs needs, Problem place) {}

  @Override
  protected int run(Console console) {
    Problems problems = new Problems();
    Problems notes = new Problems();
    var helm =
        new Inputs.HelmFlags(
            release,
            namespace == null ? null : Failure.check("--namespace", namespace, Forms::namespace));
    Inputs inputs = Inputs.read(files, System.in, helm, problems, notes);
    PoolFiles legacy = PoolFiles.shelved(inputs.manifests());
    List<Declaration> hras = legacy.hras(problems);
    notes.list().forEach(note -> stderr().line(note.toString()));
    refuseIfAny(problems);

    List<Made> pools = new ArrayList<>();
    List<String> remarks = new ArrayList<>();
    for (ImportedSet set : inputs.sets()) {
      pools.add(new Made((ObjectNode) set.manifest().json(), set.needs(), set.manifest().here("")));
      set.notes().forEach(note -> remarks.add(note.toString()));
    }
    for (Declaration hra : hras) {
      ImportedPool pool = ImportedPool.of(hra, Instant.now());
      pools.add(
          new Made(
              pool.manifest(),
              ImportedPool.needs(hra),
              legacy.open(hra.manifest(), problems).here("")));
      pool.notes().forEach(note -> remarks.add(hra + ": " + note));
    }
    if (pools.isEmpty()) {
      throw Failure.failed(
          "There is no scale set and no HorizontalRunnerAutoscaler in %s. Save yours with: kubectl get autoscalingrunnersets -A -o yaml, or kubectl get hra,runnerdeployment,runnerset -A -o yaml"
              .formatted(files));
    }
    findNamesakes(pools, problems);
    refuseIfAny(problems);
    remarks.forEach(stderr()::line);
    print(
        console,
        pools,
        new Installation(pools.stream().map(Made::needs).toList(), inputs.objects(), holds));
    if (!inputs.sets().isEmpty()) {
      stderr()
          .line(
              "Do not delete an AutoscalingRunnerSet or uninstall its release yet: ARC then deletes the set at GitHub. See docs/cutover.md.");
    }
    if (!hras.isEmpty()) {
      stderr().line("Apply the pools first. Each takes over from its HRA when you delete that.");
    }
    return 0;
  }

  private void print(Console console, List<Made> pools, Installation installation) {
    if (values) {
      Documents.print(console, installation.values(), json);
    } else {
      for (Made pool : pools) {
        Optional.ofNullable(installation.fleetOf(pool.needs()))
            .ifPresent(fleet -> pool.manifest().withObjectProperty("spec").put("fleet", fleet));
      }
      Documents.print(console, pools.stream().map(Made::manifest).toList(), json);
      stderr().blank();
      stderr().line("The pools need these values for Runnel's chart, which --values prints alone:");
      Documents.print(stderr(), installation.values(), false);
      stderr().blank();
    }
    installation.steps().forEach(stderr()::line);
  }

  private static void findNamesakes(List<Made> pools, Problems problems) {
    Map<String, Problem> places = new HashMap<>();
    for (Made pool : pools) {
      String name = Manifests.nameOf(pool.manifest());
      Problem place = pool.place();
      Problem first = places.putIfAbsent(pool.needs().namespace() + "/" + name, place);
      if (first != null) {
        String message =
            "This would be the pool %s, and so would %s:%d. Import one cluster's files at a time, with any overlays rendered.";
        problems.add(
            new Problem(
                place.file(), place.line(), message.formatted(name, first.file(), first.line())));
      }
    }
  }

  private static void refuseIfAny(Problems problems) {
    if (!problems.isEmpty()) {
      throw new InvalidFiles(problems.list());
    }
  }
}
