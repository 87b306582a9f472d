package io.runnel.actuator.pool;

import io.runnel.actuator.yaml.Node;
import io.runnel.actuator.yaml.Problem;
import io.runnel.actuator.yaml.Problems;
import io.runnel.actuator.yaml.Source;
import io.runnel.actuator.yaml.Spelling;
import io.runnel.actuator.yaml.YamlFile;
import io.runnel.schemas.Internal;
import io.runnel.schemas.Reason;
import io.runnel.schemas.Trouble;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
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

  private static final String DEFAULT_NAMESPACE = "default";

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
    Problems unread = new Problems();
    PoolFiles read = of(objectsIn(files, unread));
    unread.list().forEach(read.problems::add);
    return read;
  }

  @Internal
  public static PoolFiles of(List<Node> objects) {
    PoolFiles read = shelved(objects);
    read.declare();
    return read;
  }

  /** With no pools yet, for {@link #hras}. */
  @Internal
  public static PoolFiles shelved(List<Node> objects) {
    PoolFiles read = new PoolFiles();
    read.shelve(objects);
    return read;
  }

  /** Every HRA in the files, by namespace and name, be it a pool or not. Targets may be missing. */
  public static List<Declaration> readHras(List<Path> files, Problems problems) {
    return shelved(objectsIn(files, problems)).hras(problems);
  }

  @Internal
  public List<Declaration> hras(Problems found) {
    problems().forEach(found::add);
    Declarations declarations = new Declarations(this, "", true);
    List<Declaration> hras =
        shelves.keySet().stream()
            .filter(shelf -> shelf.kind() == Kind.HRA)
            .flatMap(
                shelf ->
                    list(Kind.HRA, shelf.namespace()).stream()
                        .map(hra -> declarations.read(Kind.HRA, hra, shelf.namespace(), found)))
            .sorted(Comparator.comparing(Declaration::namespace).thenComparing(Declaration::name))
            .toList();
    hras.forEach(hra -> mistypedTarget(hra).ifPresent(found::add));
    return hras;
  }

  private static List<Node> objectsIn(List<Path> files, Problems problems) {
    return files.stream()
        .distinct()
        .flatMap(file -> Source.objectsOf(YamlFile.read(file, problems), problems).stream())
        .toList();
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

  private void shelve(List<Node> objects) {
    objects.forEach(object -> add(object.asDocument(problems)));
    for (Shelf shelf : List.copyOf(shelves.keySet())) {
      if (shelf.kind() == Kind.HRA || shelf.kind() == Kind.RUNNER_POOL) {
        List.copyOf(list(shelf.kind(), shelf.namespace())).forEach(it -> join(shelf, it));
      }
    }
  }

  /** Where only one of a pool and its ARC target names a namespace, both are applied there. */
  private void join(Shelf shelf, JsonNode pool) {
    Node spec = open(pool, new Problems()).get("spec");
    Ref target = shelf.kind() == Kind.HRA ? Hras.target(spec) : RunnerPools.target(spec);
    if (target == null
        || !target.kind().isArcTarget()
        || get(target.kind(), shelf.namespace(), target.name()) != null) {
      return;
    }
    if (hasNamespace(pool)) {
      JsonNode homeless = get(target.kind(), DEFAULT_NAMESPACE, target.name());
      if (homeless != null && !hasNamespace(homeless)) {
        move(target.kind(), homeless, shelf.namespace(), shelf.kind());
      }
      return;
    }
    List<String> homes =
        shelves.keySet().stream()
            .filter(it -> it.kind() == target.kind())
            .map(Shelf::namespace)
            .filter(namespace -> get(target.kind(), namespace, target.name()) != null)
            .toList();
    if (homes.size() == 1 && get(shelf.kind(), homes.get(0), Manifests.nameOf(pool)) == null) {
      move(shelf.kind(), pool, homes.get(0), target.kind());
    }
  }

  private void move(Kind kind, JsonNode manifest, String namespace, Kind partner) {
    String name = Manifests.nameOf(manifest);
    shelf(kind, DEFAULT_NAMESPACE).remove(name);
    shelf(kind, namespace).put(name, manifest);
    String message = "It names no namespace, and is taken to be in %s, like its %s.";
    notes.add(about(manifest, kind + " " + name, message.formatted(namespace, partner)));
  }

  private static boolean hasNamespace(JsonNode manifest) {
    return manifest.path("metadata").hasNonNull("namespace");
  }

  private Map<String, JsonNode> shelf(Kind kind, String namespace) {
    return shelves.computeIfAbsent(new Shelf(kind, namespace), unused -> new LinkedHashMap<>());
  }

  private void add(Node document) {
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
    } else if (title.equals(Kind.AUTOSCALING_RUNNER_SET.toString())) {
      notes.add(
          document.here(
              "A scale set of ARC's is skipped. runnel import makes a RunnerPool of it."));
    }
  }

  private void shelve(Kind kind, Node document) {
    if (kind == Kind.RUNNER_POOL) {
      document.only("apiVersion", "kind", "metadata", "spec", "status");
      TemplateFields.retype(document.json());
      for (TemplateFields.Unknown field : TemplateFields.unknownIn(document)) {
        notes.add(field.problem());
        if (field.misspelt()) {
          misspellings.add(field.problem());
        }
      }
    }
    Node metadata = document.get("metadata");
    String name = name(metadata.get("name").required(), "");
    String namespace = name(metadata.get("namespace"), DEFAULT_NAMESPACE);
    if (name.isEmpty()) {
      return;
    }
    places.put(document.json(), document);
    JsonNode earlier = shelf(kind, namespace).putIfAbsent(name, document.json());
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
          judgeTarget(declarations.read(Kind.HRA, hra, namespace, new Problems()));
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
      boolean known = pool.spec().scope() != null;
      String advice = known ? "" : " Add it, since its scope and labels come from there.";
      (known ? notes : problems).add(mistypedTarget(pool).orElse(missingTarget(pool, advice)));
    } else {
      boolean metrics =
          trouble.message().equals(Hras.metricsAdvice(pool.manifest(), pool.spec().scope()));
      (metrics ? notes : problems)
          .add(
              about(
                  pool.manifest(),
                  pool + (metrics ? " will not be scaled" : ""),
                  trouble.message()));
    }
  }

  /** An HRA that is no pool cannot be invalid, but import would make a pool of it. */
  private void judgeTarget(Declaration hra) {
    if (hra.trouble() != null && hra.trouble().reason() == Reason.TARGET_MISSING) {
      Optional<Problem> mistyped = mistypedTarget(hra);
      notes.add(mistyped.orElse(missingTarget(hra, "")));
      mistyped.ifPresent(misspellings::add);
    }
  }

  /** Present if the target is missing, and one that nothing scales has nearly its name. */
  private Optional<Problem> mistypedTarget(Declaration pool) {
    Ref target = pool.target();
    if (target == null || get(target.kind(), pool.namespace(), target.name()) != null) {
      return Optional.empty();
    }
    SortedSet<String> unscaled = new TreeSet<>();
    list(target.kind(), pool.namespace()).forEach(it -> unscaled.add(Manifests.nameOf(it)));
    list(Kind.HRA, pool.namespace())
        .forEach(hra -> unscaled.remove(hra.at("/spec/scaleTargetRef/name").asString("")));
    return Spelling.nearest(target.name(), unscaled)
        .filter(name -> Spelling.isSlip(target.name(), name))
        .map(name -> missingTarget(pool, " Did you mean " + name + "?"));
  }

  private Problem missingTarget(Declaration pool, String advice) {
    String message = "Its target %s is not in these files.".formatted(pool.target());
    return about(pool.manifest(), pool.toString(), message + advice);
  }

  private Problem about(JsonNode manifest, String subject, String message) {
    return open(manifest, problems).here(subject + ": " + message);
  }
}
