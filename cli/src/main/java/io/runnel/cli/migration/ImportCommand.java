package io.runnel.cli.migration;

import io.runnel.actuator.pool.Declaration;
import io.runnel.actuator.pool.PoolFiles;
import io.runnel.actuator.yaml.Problems;
import io.runnel.cli.command.Console;
import io.runnel.cli.command.Documents;
import io.runnel.cli.command.Failure;
import io.runnel.cli.command.ResultCommand;
import io.runnel.cli.config.InvalidFiles;
import io.runnel.schemas.Internal;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;
import tools.jackson.databind.JsonNode;

@Command(
    name = "import",
    description =
        "Print a RunnerPool for each of ARC's HorizontalRunnerAutoscalers. It changes nothing.")
@Internal
public final class ImportCommand extends ResultCommand {
  @Parameters(
      paramLabel = "FILE",
      arity = "1..*",
      description = "Manifests with HRAs, from Git or from kubectl get hra -A -o yaml.")
  List<Path> files = new ArrayList<>();

  @Override
  protected int run(Console console) {
    Problems problems = new Problems();
    List<Declaration> hras = PoolFiles.readHras(files, problems);
    if (!problems.isEmpty()) {
      throw new InvalidFiles(problems.list());
    }
    if (hras.isEmpty()) {
      throw Failure.failed(
          "There is no HorizontalRunnerAutoscaler in "
              + files
              + ". Save yours with: kubectl get hra -A -o yaml");
    }
    List<JsonNode> manifests = new ArrayList<>();
    for (Declaration hra : hras) {
      ImportedPool pool = ImportedPool.of(hra, Instant.now());
      manifests.add(pool.manifest());
      pool.notes().forEach(note -> stderr().line(hra + ": " + note));
    }
    Documents.print(console, manifests, json);
    stderr().line("Apply these first. Each RunnerPool takes over when you delete its HRA.");
    return 0;
  }
}
