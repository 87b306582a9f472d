package io.runnel.actuator.pool;

import io.runnel.actuator.yaml.Node;
import io.runnel.actuator.yaml.Problems;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.util.Collection;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.MissingNode;

/** Where declarations come from. The trees are shared: nobody may change them. */
public interface Manifests {
  @Nullable JsonNode get(Kind kind, String namespace, String name);

  Collection<JsonNode> list(Kind kind, String namespace);

  /** Opens one of these manifests for reading. */
  default Node open(JsonNode manifest, Problems problems) {
    return Node.of(manifest, nameOf(manifest), problems);
  }

  static String nameOf(JsonNode manifest) {
    return manifest.path("metadata").path("name").asString("");
  }

  /** Empty if the key is missing. */
  static String text(JsonNode object, String key) {
    return object.path(key).asString("");
  }

  static @Nullable Instant time(JsonNode text) {
    try {
      return text.isString() ? OffsetDateTime.parse(text.asString()).toInstant() : null;
    } catch (DateTimeException e) {
      return null;
    }
  }

  /** The first item of a list with this value under this key, or else a missing node. */
  static JsonNode find(JsonNode list, String key, String value) {
    return list.valueStream()
        .filter(item -> text(item, key).equals(value))
        .findFirst()
        .orElse(MissingNode.getInstance());
  }
}
