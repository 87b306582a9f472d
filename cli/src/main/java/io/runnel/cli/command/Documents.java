package io.runnel.cli.command;

import io.runnel.schemas.Internal;
import java.util.List;
import tools.jackson.databind.JsonNode;
import tools.jackson.dataformat.yaml.YAMLMapper;

/** Manifests as a result. In JSON they are a List, which kubectl takes too. */
@Internal
public record Documents(String apiVersion, String kind, List<? extends JsonNode> items) {

  public static void print(Console console, List<? extends JsonNode> manifests, boolean json) {
    if (json) {
      console.json(new Documents("v1", "List", manifests));
    } else {
      // Every text is quoted: to kubectl a bare 18:00 or "no" is not text.
      manifests.forEach(
          manifest ->
              YAMLMapper.shared().writeValueAsString(manifest).lines().forEach(console::line));
    }
  }
}
