package io.runnel.cli.migration;

import io.runnel.actuator.pool.Kind;
import io.runnel.actuator.pool.Manifests;
import io.runnel.actuator.yaml.Node;
import io.runnel.actuator.yaml.Problems;
import io.runnel.actuator.yaml.Source;
import io.runnel.schemas.Internal;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** What check and import find in the files that they are given, sorted by what it is. */
@Internal
public final class Inputs {
  /** What Helm is told on its command line, and a values file therefore lacks. */
  public record HelmFlags(@Nullable String release, @Nullable String namespace) {
    public static final HelmFlags NONE = new HelmFlags(null, null);
  }

  private final List<Source> configurations = new ArrayList<>();
  private final List<Node> objects = new ArrayList<>();
  private final List<Node> manifests = new ArrayList<>();
  private final List<ImportedSet> sets = new ArrayList<>();
  private final Problems problems;
  private final Problems notes;

  private Inputs(Problems problems, Problems notes) {
    this.problems = problems;
    this.notes = notes;
  }

  /** Never throws: what cannot be read is among the problems. */
  public static Inputs read(
      List<Path> paths, InputStream input, HelmFlags helm, Problems problems, Problems notes) {
    Inputs inputs = new Inputs(problems, notes);
    inputs.sort(Source.read(paths, input, problems, notes), helm);
    return inputs;
  }

  /** Runnel's own. */
  public List<Source> configurations() {
    return configurations;
  }

  /** The objects that may be pools or their targets. */
  public List<Node> manifests() {
    return manifests;
  }

  public List<ImportedSet> sets() {
    return sets;
  }

  /** Every object, whatever its kind. */
  List<Node> objects() {
    return objects;
  }

  private void sort(List<Source> sources, HelmFlags helm) {
    Set<Node> asked = new HashSet<>();
    for (Source source : sources) {
      for (Node object : Source.objectsOf(source.documents(), problems)) {
        if (valuesIn(object).isEmpty()
            && (isKubernetes(object) || !source.documents().stream().allMatch(Inputs::isPlain))) {
          objects.add(object);
          if (source.named()) {
            asked.add(object);
          }
        }
      }
    }
    Set<String> targets =
        objects.stream()
            .map(it -> it.json().at("/spec/targetRef/name").asString(""))
            .filter(name -> !name.isEmpty())
            .collect(Collectors.toSet());
    HelmReleases releases = new HelmReleases(sources, objects);
    for (Node object : objects) {
      if (HelmReleases.is(object, "actions.github.com/", Kind.AUTOSCALING_RUNNER_SET.toString())) {
        ImportedSet.of(object, new Problems(), problems).ifPresent(sets::add);
      } else if (asked.contains(object) || isOfAPool(object.json(), targets)) {
        manifests.add(object);
      }
      releases.in(object).forEach(this::add);
      noteUnrendered(object);
    }
    for (Source source : sources) {
      if (!releases.hasUsed(source)) {
        sortPlain(source, helm);
      }
    }
  }

  private void sortPlain(Source source, HelmFlags helm) {
    List<Node> documents = source.documents();
    List<Node> allValues = documents.stream().flatMap(it -> valuesIn(it).stream()).toList();
    for (Node values : allValues) {
      Problems own = new Problems();
      String release = helm.release() == null ? guessRelease(source.file()) : helm.release();
      if (helm.release() == null && !ChartPod.says(values.get("runnerScaleSetName"))) {
        own.add(
            values.here(
                "The set's name, which workflows have in runs-on, is that of the Helm release. It was GUESSED to be %s. Give import the real one with --release."
                    .formatted(release)));
      }
      Node namespace = values.holding(helm.namespace() == null ? "" : helm.namespace());
      add(new HelmReleases.Installed(values, release, namespace, own));
    }
    // A file that was asked for is taken for a configuration, mistyped keys and all.
    if (allValues.isEmpty()
        && !documents.isEmpty()
        && documents.stream().allMatch(Inputs::isPlain)
        && (source.named() || hasFleets(documents.get(0).json()))) {
      configurations.add(source);
    }
  }

  private static boolean hasFleets(JsonNode document) {
    return document.has("fleets") || document.path("config").has("fleets");
  }

  private void add(HelmReleases.Installed release) {
    Node values = release.values();
    if (!ChartPod.says(values.get("githubConfigUrl"))) {
      release.notes().list().forEach(notes::add);
      values
          .get("githubConfigUrl")
          .problem(
              "is required. If Helm gets it from elsewhere, pipe in what helm template or kubectl get autoscalingrunnersets -A -o yaml prints.");
      return;
    }
    Node set = ChartValues.runnerSet(values, release.name(), release.namespace(), release.notes());
    ImportedSet.of(set, release.notes(), problems).ifPresent(sets::add);
  }

  private void noteUnrendered(Node object) {
    JsonNode json = object.json();
    if ((json.has("helmCharts") || HelmReleases.is(object, "argoproj.io/", "ApplicationSet"))
        && json.toString().contains(ChartValues.CHART + "\"")) {
      notes.add(
          object.here(
              "The scale sets that this generates are LEFT OUT. Pipe in what it renders, or read them from the cluster."));
    }
  }

  /** A chart that depends on ARC's has those values under a key. */
  private static List<Node> valuesIn(Node document) {
    if (!isPlain(document)) {
      return List.of();
    }
    return ChartValues.areIn(document.json())
        ? List.of(document)
        : document.entries().values().stream().filter(it -> ChartValues.areIn(it.json())).toList();
  }

  private static boolean isPlain(Node document) {
    return document.isMapping() && !isKubernetes(document);
  }

  private static boolean isKubernetes(Node document) {
    return Stream.of("apiVersion", "kind", "items", "spec").anyMatch(document.json()::has);
  }

  /** The rest of a repository is none of Runnel's business, valid or not. */
  private static boolean isOfAPool(JsonNode object, Set<String> targets) {
    return Manifests.text(object, "apiVersion")
            .matches("(runnel\\.io|actions\\.summerwind\\.dev)/.*")
        || Manifests.text(object, "kind").equals("RunnerPool")
        || targets.contains(Manifests.nameOf(object))
        || targets.contains(object.at("/spec/scaleTargetRef/name").asString(""));
  }

  /** The file's name less the word values, or else its folder's. */
  private static String guessRelease(Path file) {
    String name =
        String.valueOf(file.getFileName())
            .replaceFirst("(?i)\\.(ya?ml|json)$", "")
            .replaceFirst("(?i)[-_.]?values$|^values[-_.]", "");
    Path folder = file.toAbsolutePath().resolve("..").normalize().getFileName();
    return (name.isEmpty() && folder != null ? folder.toString() : name).replace(' ', '-');
  }
}
