package io.runnel.cli.migration;

import io.runnel.actuator.pool.Manifests;
import io.runnel.actuator.yaml.Node;
import io.runnel.actuator.yaml.Problems;
import io.runnel.actuator.yaml.Source;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/**
 * Finds the releases of ARC's chart that Flux and Argo CD are told to install, and their values.
 */
final class HelmReleases {
  /** The notes name the sources of values that could not be read. */
  record Installed(Node values, String name, Node namespace, Problems notes) {}

  private static final int MAX_PATH = 20;

  private final List<Source> sources;
  private final List<Node> objects;
  private final Set<Path> used = new HashSet<>();

  HelmReleases(List<Source> sources, List<Node> objects) {
    this.sources = sources;
    this.objects = objects;
  }

  /** Whether a release has taken its values from this file, which is then no set of its own. */
  boolean hasUsed(Source source) {
    return used.contains(source.file());
  }

  List<Installed> in(Node object) {
    if (is(object, "helm.toolkit.fluxcd.io/", "HelmRelease")) {
      return isOfTheChart(object.json().path("spec")) ? List.of(flux(object)) : List.of();
    }
    if (!is(object, "argoproj.io/", "Application")) {
      return List.of();
    }
    Node spec = object.get("spec");
    return Stream.concat(Stream.of(spec.get("source")), spec.get("sources").items().stream())
        .filter(
            source ->
                Stream.of("chart", "path", "repoURL")
                    .anyMatch(key -> isChart(source.json().path(key))))
        .map(source -> argo(object, source.get("helm")))
        .toList();
  }

  static boolean is(Node object, String group, String kind) {
    return Manifests.text(object.json(), "kind").equals(kind)
        && Manifests.text(object.json(), "apiVersion").startsWith(group);
  }

  private boolean isOfTheChart(JsonNode spec) {
    JsonNode reference = spec.at("/chartRef/name");
    return isChart(spec.at("/chart/spec/chart"))
        || isChart(reference)
        || ChartValues.areIn(spec.path("values"))
        || (reference.isString()
            && named("OCIRepository", reference.asString())
                .anyMatch(it -> isChart(it.json().at("/spec/url"))));
  }

  private static boolean isChart(JsonNode name) {
    return ("/" + name.asString("") + "/").matches("(?s).*/" + ChartValues.CHART + "/+");
  }

  private Installed flux(Node release) {
    Problems notes = new Problems();
    Node spec = release.get("spec");
    Node values = spec.get("values").holding(Map.of());
    List<Node> single = new ArrayList<>();
    for (Node from : spec.get("valuesFrom").items()) {
      if (from.get("targetPath").isPresent()) {
        single.add(from);
      } else {
        List<Node> documents =
            data(from, release).map(Node::parsed).orElseGet(() -> generated(from));
        values = over(values, documents, from, notes);
      }
    }
    if (spec.get("values").isPresent()) {
      values = ChartValues.merge(values, spec.get("values"));
    }
    for (Node from : single) {
      Node path = from.get("targetPath");
      // Of a credential only the key matters.
      Optional<Node> value =
          path.text("").startsWith("githubConfigSecret.") ? Optional.of(path) : data(from, release);
      values =
          value.isPresent()
              ? set(values, path, value.get(), notes)
              : over(values, List.of(), from, notes);
    }
    leftOut(spec.get("postRenderers"), notes);
    Node target = spec.get("targetNamespace");
    String name =
        (target.isPresent() ? target.text("") + "-" : "")
            + release.get("metadata").get("name").required().text("");
    return new Installed(
        values,
        spec.get("releaseName").text(name),
        target.isPresent() ? target : release.get("metadata").get("namespace"),
        notes);
  }

  /** A Secret's values are never read, since they could end up in the pool. */
  private Optional<Node> data(Node from, Node release) {
    String namespace = release.json().at("/metadata/namespace").asString("");
    return named("ConfigMap", from.get("name").text(""))
        .filter(map -> from.get("kind").text("").equals("ConfigMap"))
        .filter(
            map ->
                namespace.isEmpty()
                    || map.json().at("/metadata/namespace").asString(namespace).equals(namespace))
        .map(map -> map.get("data").get(from.get("valuesKey").text("values.yaml")))
        .filter(Node::isPresent)
        .findFirst();
  }

  /** The documents of the file from which Kustomize makes the ConfigMap. */
  private List<Node> generated(Node from) {
    String key = from.get("valuesKey").text("values.yaml");
    Path folder = Path.of(from.here("").file()).resolveSibling("");
    for (Source source : sources) {
      if (source.file().resolveSibling("").equals(folder) && !source.documents().isEmpty()) {
        JsonNode generators = source.documents().get(0).json().path("configMapGenerator");
        for (JsonNode entry :
            Manifests.find(generators, "name", from.get("name").text("")).path("files")) {
          String[] parts = entry.asString("").split("=", 2);
          if (("/" + parts[0]).endsWith("/" + key)) {
            return file(folder + "/" + parts[parts.length - 1], from);
          }
        }
      }
    }
    return List.of();
  }

  private Installed argo(Node application, Node helm) {
    Problems notes = new Problems();
    Node values = helm.holding(Map.of());
    for (Node file : helm.get("valueFiles").items()) {
      // Any other path starts in the chart, whose own values.yaml has the defaults.
      if (!file.text("").equals("values.yaml")) {
        values =
            over(values, file(file.text("").replaceFirst("^\\$[^/]*/", ""), file), file, notes);
      }
    }
    Node inline = helm.get(helm.get("valuesObject").isPresent() ? "valuesObject" : "values");
    for (Node document : inline.isMapping() ? List.of(inline) : inline.parsed()) {
      values = ChartValues.merge(values, document);
    }
    for (Node parameter : helm.get("parameters").items()) {
      values = set(values, parameter.get("name").required(), parameter.get("value"), notes);
    }
    leftOut(helm.get("fileParameters"), notes);
    String name =
        helm.get("releaseName").text(application.get("metadata").get("name").required().text(""));
    return new Installed(
        values, name, application.get("spec").get("destination").get("namespace"), notes);
  }

  /** The one file whose path ends like this, since the root of the repository is not known. */
  private List<Node> file(String path, Node place) {
    String end = "/" + path.replaceAll("(^|/)(\\.{0,2}/)++", "$1");
    List<Source> found =
        sources.stream()
            .filter(
                it ->
                    it.file()
                        .toAbsolutePath()
                        .normalize()
                        .toString()
                        .replace('\\', '/')
                        .endsWith(end))
            .toList();
    if (found.size() > 1) {
      place.problem(
          "could be any of %d files. Name only the one that it means.".formatted(found.size()));
    }
    found.forEach(source -> used.add(source.file()));
    return found.isEmpty() ? List.of() : found.get(0).documents();
  }

  private static Node over(Node values, List<Node> documents, Node from, Problems notes) {
    if (documents.isEmpty()) {
      notes.add(
          from.remark(
              "is LEFT OUT: it is a Secret, or is not among these files. To miss nothing, read the set from the cluster."));
    }
    return documents.stream().reduce(values, ChartValues::merge);
  }

  private static void leftOut(Node field, Problems notes) {
    if (ChartPod.says(field)) {
      notes.add(field.remark("is LEFT OUT. To miss nothing, read the set from the cluster."));
    }
  }

  /** As helm --set does, with a path such as a.b[0].c\.d */
  private static Node set(Node values, Node path, Node value, Problems notes) {
    List<String> steps = List.of(path.text("").split("(?<!\\\\)\\.|(?=\\[)", -1));
    if (steps.size() > MAX_PATH
        || (value.text("").startsWith("{") && !steps.get(0).equals("githubConfigSecret"))) {
      leftOut(path, notes);
      return values;
    }
    return set(values, steps, value);
  }

  private static Node set(Node place, List<String> steps, Node value) {
    if (steps.isEmpty()) {
      return value;
    }
    String step = steps.get(0).replace("\\.", ".");
    List<String> rest = steps.subList(1, steps.size());
    if (!step.matches("\\[\\d{1,4}]")) {
      Node mapping = place.isMapping() ? place : value.holding(Map.of());
      return mapping.with(step, set(mapping.get(step), rest, value));
    }
    List<Node> items = new ArrayList<>(place.items());
    int index = Integer.parseInt(step.substring(1, step.length() - 1));
    if (index < items.size()) {
      items.set(index, set(items.get(index), rest, value));
    } else {
      items.add(set(value.holding(Map.of()), rest, value));
    }
    return place.holding(items);
  }

  private Stream<Node> named(String kind, String name) {
    return objects.stream()
        .filter(it -> is(it, "", kind) && Manifests.nameOf(it.json()).equals(name));
  }
}
