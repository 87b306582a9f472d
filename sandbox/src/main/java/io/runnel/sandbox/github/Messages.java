package io.runnel.sandbox.github;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Supplier;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;

/** A set's stream. It outlives sessions, and only an acknowledgement removes a message from it. */
final class Messages {
  private static final int MOST_ITEMS = 50;

  private final Supplier<Statistics> statistics;
  private final Deque<JsonNode> items = new ArrayDeque<>();
  private final NavigableMap<Long, JsonNode> unacknowledged = new TreeMap<>();
  private long lastId = 100_000_000;
  private boolean due;

  Messages(Supplier<Statistics> statistics) {
    this.statistics = statistics;
  }

  /** With no item, the next message has only statistics. */
  void add(List<? extends JsonNode> more) {
    items.addAll(more);
    due = true;
  }

  /** A message that comes again is the same, with the statistics that it had at first. */
  Optional<JsonNode> after(long cursor) {
    while (due && unacknowledged.higherKey(cursor) == null) {
      ArrayNode body = Json.MAPPER.createArrayNode();
      while (!items.isEmpty() && body.size() < MOST_ITEMS) {
        body.add(items.remove());
      }
      due = !items.isEmpty();
      lastId++;
      unacknowledged.put(
          lastId,
          Json.object("statistics", statistics.get())
              .put("messageId", lastId)
              .put("messageType", "RunnerScaleSetJobMessages")
              .put("body", body.isEmpty() ? "" : body.toString()));
    }
    return Optional.ofNullable(unacknowledged.higherEntry(cursor)).map(Map.Entry::getValue);
  }

  void acknowledge(long id) {
    unacknowledged.remove(id);
  }

  boolean isEmpty() {
    return !due && unacknowledged.isEmpty();
  }
}
