package io.runnel.actuator.cluster;

import io.runnel.actuator.pool.Declarations;
import io.runnel.actuator.pool.Kind;
import io.runnel.actuator.pool.Manifests;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Cuts a manifest down to what the actuator reads, so that its caches stay small. */
final class Trimmed {
  private static final List<String> METADATA =
      List.of(
          "name",
          "namespace",
          "uid",
          "generation",
          "resourceVersion",
          "creationTimestamp",
          "deletionTimestamp");
  private static final List<String> RUNNER =
      List.of(
          "repository",
          "organization",
          "enterprise",
          "group",
          "labels",
          "ephemeral",
          "nodeSelector");
  private static final List<String> TARGET =
      Stream.concat(
              RUNNER.stream(),
              Stream.of("replicas", "effectiveTime", "selector", "ordinals", "template"))
          .toList();

  private Trimmed() {}

  /** Changes the manifest in place. */
  static JsonNode of(Kind kind, JsonNode manifest) {
    if (manifest.path("metadata") instanceof ObjectNode metadata) {
      JsonNode annotations = metadata.path("annotations");
      String writer = lastOtherWriter(metadata.path("managedFields"));
      metadata.retain(METADATA).put(Cluster.LAST_OTHER_WRITER, writer);
      retain(annotations, List.of(Declarations.FLEET_ANNOTATION, Declarations.COST_ANNOTATION));
      if (!annotations.isEmpty()) {
        metadata.set("annotations", annotations);
      }
    }
    if (Kind.TARGETS.contains(kind)) {
      retain(manifest.path("spec"), TARGET);
      retain(manifest.at("/spec/template"), List.of("spec"));
      retain(manifest.at("/spec/template/spec"), RUNNER);
    }
    return manifest;
  }

  private static String lastOtherWriter(JsonNode managedFields) {
    return managedFields
        .valueStream()
        .filter(entry -> entry.path("fieldsV1").has("f:spec"))
        .filter(entry -> !Manifests.text(entry, "manager").equals(Api.FIELD_MANAGER))
        .filter(
            entry ->
                entry.at("/fieldsV1/f:spec").has("f:replicas")
                    || entry.at("/fieldsV1/f:spec").has("f:capacityReservations"))
        .max(Comparator.comparing(entry -> Manifests.text(entry, "time")))
        .map(entry -> Manifests.text(entry, "manager"))
        .orElse("");
  }

  private static void retain(JsonNode node, List<String> keys) {
    if (node instanceof ObjectNode object) {
      object.retain(keys);
    }
  }
}
