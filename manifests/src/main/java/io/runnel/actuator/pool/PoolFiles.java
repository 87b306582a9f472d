package io.runnel.actuator.pool;

import io.runnel.actuator.yaml.Node;
import io.runnel.actuator.yaml.Problem;
import io.runnel.actuator.yaml.Problems;
import io.runnel.actuator.yaml.YamlFile;
import io.runnel.schemas.Reason;
import io.runnel.schemas.Trouble;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** The pools that some manifest files declare, and all that is to be said about them. */
public final class PoolFiles implements Manifests {
  private static final List<Kind> READ =
      Stream.concat(Stream.of(Kind.RUNNER_POOL, Kind.HRA, Kind.HPA), Kind.TARGETS.stream())
          .toList();

  private record Shelf(Kind kind, String namespace) {}

  private final Map<Shelf, Map<String, JsonNode>> shelves = new LinkedHashMap<>();
  private final IdentityHashMap<JsonNode, Node> places = new IdentityHashMap<>();
  private final List<Declaration> pools = new ArrayList<>();
  private final Problems problems = new Problems();
  private final Problems notes = new Problems();
  private final Problems misspellings = new Problems();

  private PoolFiles() {}

  /** Never throws: what cannot be read is among the problems. */
  public static PoolFiles read(List<Path> files) {
    PoolFiles read = shelved(files);
    read.declare();
    return read;
  }

  /** Every HRA in the files, by namespace and name, be it a pool or not. Targets may be missing. */
  public static List<Declaration> readHras(List<Path> files, Problems problems) {
    PoolFiles read = shelved(files);
    read.problems().forEach(problems::add);
    Declarations declarations = new Declarations(read, "", true);
    return read.shelves.keySet().stream()
        .filter(shelf -> shelf.kind() == Kind.HRA)
        .flatMap(
            shelf ->
                read.list(Kind.HRA, shelf.namespace()).stream()
                    .map(hra -> declarations.read(Kind.HRA, hra, shelf.namespace(), problems)))
        .sorted(Comparator.comparing(Declaration::namespace).thenComparing(Declaration::name))
        .toList();
  }

  private static PoolFiles shelved(List<Path> files) {
    PoolFiles read = new PoolFiles();
    for (Path file : new LinkedHashSet<>(files)) {
      YamlFile.read(file, read.problems).forEach(read::add);
    }
    return read;
  }

  /** By namespace and name. Only to be used if there are no problems. */
  public List<Declaration> pools() {
    return List.copyOf(pools);
  }

  /** What must be mended. */
  public List<Problem> problems() {
    return problems.list();
  }

  /** What is valid, but may not do what its author expects. */
  public List<Problem> notes() {
    return notes.list();
  }

  /** The notes that are almost surely mistakes, though a pool scales in spite of them. */
  public List<Problem> misspellings() {
    return misspellings.list();
  }

  @Override
  public @Nullable JsonNode get(Kind kind, String namespace, String name) {
    return shelves.getOrDefault(new Shelf(kind, namespace), Map.of()).get(name);
  }

  @Override
  public Collection<JsonNode> list(Kind kind, String namespace) {
    return shelves.getOrDefault(new Shelf(kind, namespace), Map.of()).values();
  }

  @Override
  public Node open(JsonNode manifest, Problems others) {
    Node place = places.get(manifest);
    return place == null ? Manifests.super.open(manifest, others) : place.asDocument(others);
  }

  private void add(Node document) {
    if (document.json().isArray() || document.json().path("items").isArray()) {
      Node items = document.isMapping() ? document.get("items") : document;
      items.items().forEach(item -> add(item.asDocument(problems)));
      return;
    }
    String title = document.get("kind").text("");
    String version = document.get("apiVersion").text("");
    Kind kind = READ.stream().filter(it -> it.toString().equals(title)).findFirst().orElse(null);
    if (kind != null && (version.isEmpty() || version.startsWith(kind.group() + "/"))) {
      if (kind != Kind.HPA && !version.equals(kind.apiVersion())) {
        document.get("apiVersion").refuse(kind.apiVersion());
      }
      shelve(kind, document);
    } else if (version.startsWith(Kind.RUNNER_POOL.group() + "/")) {
      document.get("kind").refuse(Kind.RUNNER_POOL.toString());
    } else if (title.isEmpty() && document.get("spec").isPresent()) {
      document.get("kind").required();
    } else if (kind == Kind.RUNNER_POOL || kind == Kind.HRA) {
      notes.add(
          document.here(
              "This %s is skipped: its apiVersion is not %s.".formatted(kind, kind.apiVersion())));
    } else if (title.equals("AutoscalingRunnerSet")) {
      notes.add(
          document.here(
              "A scale set is skipped: it has a listener of its own. A RunnerPool with a template can take its place."));
    }
  }

  private void shelve(Kind kind, Node document) {
    if (kind == Kind.RUNNER_POOL) {
      document.only("apiVersion", "kind", "metadata", "spec", "status");
      for (TemplateFields.Unknown field : TemplateFields.unknownIn(document)) {
        notes.add(field.problem());
        if (field.misspelt()) {
          misspellings.add(field.problem());
        }
      }
    }
    Node metadata = document.get("metadata");
    String name = name(metadata.get("name").required(), "");
    String namespace = name(metadata.get("namespace"), "default");
    if (name.isEmpty()) {
      return;
    }
    places.put(document.json(), document);
    JsonNode earlier =
        shelves
            .computeIfAbsent(new Shelf(kind, namespace), unused -> new LinkedHashMap<>())
            .putIfAbsent(name, document.json());
    if (earlier != null) {
      Problem first = open(earlier, problems).here("");
      problems.add(
          document.here(
              "%s %s/%s is already declared at %s:%d. Remove or rename one of the two."
                  .formatted(kind, namespace, name, first.file(), first.line())));
    }
  }

  private static String name(Node field, String fallback) {
    String name = field.text(fallback);
    if (field.isPresent() && !Names.isValid(name)) {
      field.refuse("a Kubernetes name: at most 253 lower-case letters, digits, - and .");
      return fallback;
    }
    return name;
  }

  private void declare() {
    Declarations declarations = new Declarations(this, "", true);
    for (String namespace :
        new TreeSet<>(shelves.keySet().stream().map(Shelf::namespace).toList())) {
      SortedSet<String> names = new TreeSet<>();
      list(Kind.RUNNER_POOL, namespace).forEach(pool -> names.add(Manifests.nameOf(pool)));
      for (JsonNode hra : list(Kind.HRA, namespace)) {
        names.add(Manifests.nameOf(hra));
        String why = declarations.whyNotAdopted(hra, namespace);
        if (why != null) {
          notes.add(about(hra, Kind.HRA + " " + namespace + "/" + Manifests.nameOf(hra), why));
        }
      }
      for (String name : names) {
        List<Declaration> claims = declarations.find(namespace, name, problems);
        claims.stream().limit(1).forEach(pools::add);
        claims.forEach(this::judge);
      }
    }
  }

  /** A trouble is only a note where the files still say all that the rules need. */
  private void judge(Declaration pool) {
    Trouble trouble = pool.trouble();
    if (trouble == null || trouble.reason() == Reason.INVALID_POOL) {
      return;
    }
    if (trouble.reason() == Reason.TARGET_MISSING) {
      String message = "Its target %s is not in these files.".formatted(pool.target());
      boolean known = pool.spec().scope() != null;
      String advice = known ? "" : " Add it, since its scope and labels come from there.";
      (known ? notes : problems).add(about(pool.manifest(), pool.toString(), message + advice));
    } else {
      boolean metrics =
          trouble.message().equals(Hras.metricsAdvice(pool.manifest(), pool.spec().scope()));
      (metrics ? notes : problems).add(about(pool.manifest(), pool.toString(), trouble.message()));
    }
  }

  private Problem about(JsonNode manifest, String subject, String message) {
    return open(manifest, problems).here(subject + ": " + message);
  }
}
