package io.runnel.actuator.yaml;

import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.Map;
import tools.jackson.databind.JsonNode;

/** The line of each key and list item in one file. */
final class Lines {
  private final String file;
  private final IdentityHashMap<JsonNode, Map<String, Integer>> byParent = new IdentityHashMap<>(2);

  Lines(String file) {
    this.file = file;
  }

  String file() {
    return file;
  }

  void put(JsonNode parent, String key, int line) {
    byParent.computeIfAbsent(parent, unused -> new HashMap<>()).put(key, line);
  }

  int of(JsonNode parent, String key, int fallback) {
    return byParent.getOrDefault(parent, Map.of()).getOrDefault(key, fallback);
  }
}
