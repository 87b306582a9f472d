package io.runnel.cli.migration;

import io.runnel.actuator.yaml.Node;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/** The labels and annotations that a pool takes over from the object that it replaces. */
final class Marks {
  static final String PART_OF = "app.kubernetes.io/part-of";
  static final String CHART = "gha-rs";

  /** With these a tool would take the pool for its own, and might prune it. */
  private static final Pattern OF_A_TOOL =
      Pattern.compile(
          String.join(
              "|",
              "kubectl\\.kubernetes\\.io/last-applied-configuration",
              "meta\\.helm\\.sh/.*",
              "helm\\.sh/chart",
              "app\\.kubernetes\\.io/(instance|managed-by)",
              "argocd\\.argoproj\\.io/(instance|tracking-id)",
              "(helm|kustomize)\\.toolkit\\.fluxcd\\.io/(name|namespace)",
              "actions\\.github\\.com/.*",
              "runner-scale-set-id",
              "runnel\\.io/fleet"));

  private static final Pattern OF_THE_CHART =
      Pattern.compile("app\\.kubernetes\\.io/(name|version|component|part-of)");

  private Marks() {}

  /** Those that a person wrote. */
  static Node of(Node metadata) {
    boolean rendered = metadata.get("labels").get(PART_OF).text("").equals(CHART);
    return only(
        metadata,
        key ->
            !OF_A_TOOL.matcher(key).matches()
                && !(rendered && OF_THE_CHART.matcher(key).matches()));
  }

  static Node all(Node metadata) {
    return only(metadata, key -> true);
  }

  /** A mapping with labels and annotations, of which an empty one is left out. */
  private static Node only(Node metadata, Predicate<String> wanted) {
    Map<String, Node> parts = new LinkedHashMap<>();
    for (String part : List.of("labels", "annotations")) {
      Map<String, Node> kept = metadata.get(part).entries();
      kept.keySet().removeIf(wanted.negate());
      kept.replaceAll((key, value) -> value.holding(value.text("")));
      if (!kept.isEmpty()) {
        parts.put(part, metadata.get(part).holding(kept));
      }
    }
    return metadata.holding(parts);
  }
}
