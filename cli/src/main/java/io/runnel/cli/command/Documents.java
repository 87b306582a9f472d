package io.runnel.cli.command;

import io.runnel.cli.api.Json;
import io.runnel.schemas.Internal;
import java.util.List;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.ObjectWriter;
import tools.jackson.dataformat.yaml.YAMLMapper;
import tools.jackson.dataformat.yaml.YAMLWriteFeature;

/** Manifests as a result. In JSON they are a List, which kubectl takes too. */
@Internal
public record Documents(String apiVersion, String kind, List<? extends JsonNode> items) {
  private static final ObjectWriter YAML =
      YAMLMapper.shared().writer().without(YAMLWriteFeature.SPLIT_LINES);

  public static void print(Console console, List<? extends JsonNode> manifests, boolean json) {
    if (json) {
      console.json(new Documents("v1", "List", manifests));
    } else {
      manifests.forEach(manifest -> print(console, manifest, false));
    }
  }

  public static void print(Console console, JsonNode document, boolean json) {
    // Every text is quoted: to kubectl a bare 18:00 or "no" is not text.
    (json ? Json.MAPPER.writerWithDefaultPrettyPrinter() : YAML)
        .writeValueAsString(document)
        .lines()
        .forEach(console::line);
  }
}
