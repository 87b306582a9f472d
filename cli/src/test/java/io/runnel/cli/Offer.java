package io.runnel.cli;

import io.runnel.cli.command.Stop;
import io.runnel.cli.released.Documents;
import io.runnel.cli.released.Promises;
import io.runnel.cli.released.PublicClasses;
import io.runnel.cli.released.Settings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Map;

/** The parts of what a release offers. Each has a list in the release's folder. */
enum Offer {
  CLASSES,
  COMMANDS,
  CONFIGURATION,
  CRD,
  CHART,
  ROUTES,
  METRICS;

  static final Path ROOT = Path.of(System.getProperty("runnel.root"));
  static final Path RELEASES = ROOT.resolve("cli/src/test/resources/released");

  Promises today(Path scratch) throws IOException, ClassNotFoundException {
    return switch (this) {
      case CLASSES -> PublicClasses.of(PublicClasses.all());
      case COMMANDS -> Settings.ofCommands(new Runnel(Map.of(), new Stop()).commandLine());
      case CONFIGURATION -> Settings.ofConfiguration(scratch.resolve("runnel.yaml"));
      case CRD -> Documents.ofCrd(ROOT.resolve("deploy/crds/runnerpools.yaml"));
      case CHART -> Documents.ofChart(ROOT.resolve("deploy/helm/runnel/values.schema.json"));
      case ROUTES -> Documents.ofRoutes(ROOT.resolve("docs/openapi.yaml"));
      case METRICS -> Documents.ofMetrics(ROOT.resolve("docs/metrics.md"));
    };
  }

  Promises in(Path release) throws IOException {
    return Promises.parse(Files.readAllLines(list(release)));
  }

  /** Refuses a folder that exists, since a release is frozen once. */
  static void freeze(Path release, Path scratch) throws IOException, ClassNotFoundException {
    Files.createDirectory(release);
    for (Offer offer : values()) {
      Files.write(offer.list(release), offer.today(scratch).lines());
    }
  }

  private Path list(Path release) {
    return release.resolve(name().toLowerCase(Locale.ROOT) + ".txt");
  }
}
