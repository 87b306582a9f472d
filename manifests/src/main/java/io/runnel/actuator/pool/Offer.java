package io.runnel.actuator.pool;

import io.runnel.actuator.yaml.Node;
import io.runnel.schemas.Scope;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Which jobs a pool's runners can take: what they register with at GitHub. */
record Offer(@Nullable Scope scope, @Nullable String group, List<String> labels) {
  private static final int MAX_LABELS = 100;
  private static final int MAX_NAME = 256;
  private static final Set<String> SYSTEMS = Set.of("linux", "windows", "macos");
  private static final Map<String, String> ARCHITECTURES =
      Map.of("amd64", "x64", "386", "x86", "arm64", "arm64", "arm", "arm");

  static final Offer UNKNOWN = new Offer(null, null, List.of());

  /** RunnerPools and ARC's kinds spell these fields alike. */
  static Offer read(Node spec) {
    Scope scope = null;
    for (Scope.Kind kind : Scope.Kind.values()) {
      Node field = spec.get(kind.name().toLowerCase(Locale.ROOT));
      if (field.text("").isEmpty()) {
        continue;
      }
      if (scope != null) {
        field.problem("is a second scope. Keep one of repository, organization and enterprise.");
      }
      scope = new Scope(kind, kind == Scope.Kind.REPOSITORY ? repository(field) : owner(field));
    }
    String group = name(spec.get("group"));
    return new Offer(scope, group.isEmpty() ? null : group, labels(spec.get("labels")));
  }

  /** Fills in what is left out here. */
  Offer or(Offer other) {
    return new Offer(
        scope != null ? scope : other.scope,
        group != null ? group : other.group,
        labels.isEmpty() ? other.labels : labels);
  }

  /** With those that every runner has, and those that its pod's node selector implies. */
  List<String> allLabels(Node podSpec) {
    Set<String> all = new TreeSet<>(labels);
    all.add("self-hosted");
    String system = selected(podSpec, "os");
    if (!system.isEmpty() || Collections.disjoint(all, SYSTEMS)) {
      all.add(SYSTEMS.contains(system) ? system : "linux");
    }
    Optional.ofNullable(ARCHITECTURES.get(selected(podSpec, "arch"))).ifPresent(all::add);
    return List.copyOf(all);
  }

  /** A scale set answers to its name, and GitHub implies no label. */
  List<String> labelsOfSet(String name) {
    Set<String> all = new TreeSet<>(labels);
    all.add(name.toLowerCase(Locale.ROOT));
    return List.copyOf(all);
  }

  List<String> exactLabels(Node spec) {
    if (labels.isEmpty()) {
      spec.get("impliedLabels")
          .problem("is false, so the runners would have no label. List some under labels.");
    }
    return List.copyOf(new TreeSet<>(labels));
  }

  static String repository(Node field) {
    String name = field.text("");
    if (!Names.isValid(new Scope(Scope.Kind.REPOSITORY, name))) {
      field.refuse("written owner/name, such as acme/app");
    }
    return name;
  }

  private static String owner(Node field) {
    String name = field.text("");
    if (!Names.isValid(new Scope(Scope.Kind.ORGANIZATION, name))) {
      field.refuse("a name alone, such as acme");
    }
    return name;
  }

  private static String name(Node field) {
    String name = field.text("").strip();
    if (name.length() > MAX_NAME) {
      field.refuse("at most " + MAX_NAME + " characters long");
      return "";
    }
    return name;
  }

  /** ARC hands its labels to the runner joined by commas, so a comma parts two labels. */
  private static List<String> labels(Node field) {
    List<String> labels =
        field.items().stream()
            .flatMap(item -> Arrays.stream(name(item).split(",")))
            .map(label -> label.strip().toLowerCase(Locale.ROOT))
            .filter(label -> !label.isEmpty())
            .distinct()
            .toList();
    if (labels.size() > MAX_LABELS) {
      field.problem("has %d labels, but GitHub allows %d.".formatted(labels.size(), MAX_LABELS));
      return List.of();
    }
    return labels;
  }

  private static String selected(Node podSpec, String key) {
    Node selector = podSpec.get("nodeSelector");
    return selector
        .get("kubernetes.io/" + key)
        .text(selector.get("beta.kubernetes.io/" + key).text(""));
  }
}
