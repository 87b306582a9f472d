package io.runnel.cli.released;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.function.BiConsumer;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.dataformat.yaml.YAMLMapper;

/**
 * What the CRD, the chart's schema, openapi.yaml and metrics.md offer. AdminDocsTest holds the last
 * two to a running Runnel.
 */
public final class Documents {
  private static final Pattern METRIC =
      Pattern.compile("(?m)^\\| `(runnel_\\w+)` \\| (\\w+) \\|([^|]*)");

  private final JsonNode root;
  private final Promises promises = new Promises();

  private Documents(Path file) throws IOException {
    root = new YAMLMapper().readTree(Files.readString(file));
  }

  public static Promises ofCrd(Path file) throws IOException {
    Documents crd = new Documents(file);
    JsonNode spec = crd.root.path("spec");
    for (JsonNode version : spec.path("versions")) {
      if (version.path("served").asBoolean()) {
        String kind = spec.at("/names/kind").asString() + "/" + version.path("name").asString();
        crd.promises.offer(
            kind, crd.root.at("/metadata/name").asString(), spec.path("scope").asString());
        crd.input(kind, version.at("/schema/openAPIV3Schema"));
      }
    }
    return crd.promises;
  }

  public static Promises ofChart(Path file) throws IOException {
    Documents chart = new Documents(file);
    chart.input("values", chart.root);
    return chart.promises;
  }

  public static Promises ofRoutes(Path file) throws IOException {
    Documents api = new Documents(file);
    for (var path : api.root.path("paths").properties()) {
      for (var method : path.getValue().properties()) {
        api.route(
            method.getKey().toUpperCase(Locale.ROOT) + " " + path.getKey(), method.getValue());
      }
    }
    return api.promises;
  }

  public static Promises ofMetrics(Path file) throws IOException {
    Promises promises = new Promises();
    for (var row : METRIC.matcher(Files.readString(file)).results().toList()) {
      promises.offer(row.group(1), row.group(2));
      Pattern.compile("\\w+")
          .matcher(row.group(3))
          .results()
          .forEach(label -> promises.offer(row.group(1), "label " + label.group()));
    }
    return promises;
  }

  private void route(String route, JsonNode operation) {
    promises.offer(route);
    for (JsonNode reference : operation.path("parameters")) {
      JsonNode parameter = resolved(reference);
      String name = parameter.path("name").asString();
      input(route + " parameter " + name, parameter.path("schema"));
      if (parameter.path("required").asBoolean(false)) {
        promises.need(route, name);
      }
    }
    for (JsonNode body : operation.at("/requestBody/content")) {
      input(route + " body", body.path("schema"));
    }
    for (var answer : operation.path("responses").properties()) {
      for (JsonNode body : resolved(answer.getValue()).path("content")) {
        walk(
            "",
            body.path("schema"),
            (field, schema) ->
                promises.offer(
                    route,
                    (answer.getKey() + " " + field).strip()
                        + ": "
                        + String.join(" or ", texts(schema.path("type")).toList())));
      }
    }
  }

  private void input(String name, JsonNode root) {
    walk(
        name,
        root,
        (field, schema) -> {
          promises.offer(field);
          texts(schema.path("type")).forEach(type -> promises.offer(field, type));
          texts(schema.path("enum")).forEach(value -> promises.offer(field, "may be " + value));
          texts(schema.at("/propertyNames/enum"))
              .forEach(key -> promises.offer(field, "may have " + key));
          texts(schema.path("required")).forEach(key -> promises.need(field, key));
        });
  }

  private void walk(String field, JsonNode reference, BiConsumer<String, JsonNode> visitor) {
    JsonNode schema = resolved(reference);
    if (schema.has("type") || schema.has("enum") || schema.has("propertyNames")) {
      visitor.accept(field, schema);
    }
    for (var property : schema.path("properties").properties()) {
      walk(field + "." + property.getKey(), property.getValue(), visitor);
    }
    schema.optional("items").ifPresent(items -> walk(field + "[]", items, visitor));
    schema.optional("additionalProperties").ifPresent(any -> walk(field + ".*", any, visitor));
    Stream.of("allOf", "anyOf", "oneOf")
        .flatMap(parts -> schema.path(parts).valueStream())
        .forEach(part -> walk(field, part, visitor));
  }

  private JsonNode resolved(JsonNode node) {
    return node.has("$ref") ? root.requiredAt(node.get("$ref").asString().substring(1)) : node;
  }

  private static Stream<String> texts(JsonNode oneOrMany) {
    return (oneOrMany.isValueNode() ? Stream.of(oneOrMany) : oneOrMany.valueStream())
        .map(JsonNode::asString);
  }
}
