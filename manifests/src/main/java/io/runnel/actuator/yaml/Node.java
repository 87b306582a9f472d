package io.runnel.actuator.yaml;

import io.runnel.schemas.Durations;
import io.runnel.schemas.Internal;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/**
 * A place in a document, which may be empty. An accessor never throws: given a wrong value it
 * records a problem and answers as if the value were absent, so that reading can go on.
 */
public final class Node {
  private static final int MAX_QUOTED = 80;

  private final JsonNode value;
  private final String path;
  private final int line;
  private final Lines lines;
  private final Problems problems;

  /** The children that come from other places. They keep their files, lines and paths. */
  private final Map<String, Node> grafts;

  Node(JsonNode value, String path, int line, Lines lines, Problems problems) {
    this(value, path, line, lines, problems, Map.of());
  }

  private Node(
      JsonNode value,
      String path,
      int line,
      Lines lines,
      Problems problems,
      Map<String, Node> grafts) {
    this.grafts = grafts;
    this.value = value;
    this.path = path;
    this.line = line;
    this.lines = lines;
    this.problems = problems;
  }

  /** A document that came from no file, and so has no lines. */
  public static Node of(JsonNode value, String name, Problems problems) {
    return new Node(value, "", 0, new Lines(name), problems);
  }

  /** This place as a document of its own, whose problems are gathered elsewhere. */
  public Node asDocument(Problems others) {
    return new Node(value, "", line, lines, others, grafts);
  }

  /** This place with another value. */
  @Internal
  public Node holding(JsonNode other) {
    return holding(other, Map.of());
  }

  @Internal
  public Node holding(String text) {
    return holding(JsonNodeFactory.instance.stringNode(text), Map.of());
  }

  @Internal
  public Node holding(int number) {
    return holding(JsonNodeFactory.instance.numberNode(number), Map.of());
  }

  /** This place with a mapping of other places, less those that are empty. */
  @Internal
  public Node holding(Map<String, Node> entries) {
    ObjectNode mapping = JsonNodeFactory.instance.objectNode();
    entries.forEach(
        (key, entry) -> {
          if (entry.isPresent()) {
            mapping.set(key, entry.value);
          }
        });
    return holding(mapping, Map.copyOf(entries));
  }

  @Internal
  public Node holding(List<Node> items) {
    ArrayNode list = JsonNodeFactory.instance.arrayNode();
    Map<String, Node> byIndex = new HashMap<>();
    for (Node item : items) {
      byIndex.put(Integer.toString(list.size()), item);
      list.add(item.value);
    }
    return holding(list, byIndex);
  }

  private Node holding(JsonNode other, Map<String, Node> children) {
    return new Node(other, path, line, lines, problems, children);
  }

  /** A copy of this mapping, with one more entry. */
  @Internal
  public Node with(String key, Node entry) {
    Map<String, Node> entries = entries();
    entries.put(key, entry);
    return holding(entries);
  }

  @Internal
  public Node without(String key) {
    Map<String, Node> entries = entries();
    entries.remove(key);
    return holding(entries);
  }

  /** A copy, in the order written. */
  @Internal
  public Map<String, Node> entries() {
    Map<String, Node> entries = new LinkedHashMap<>();
    keys().forEach(key -> entries.put(key, get(key)));
    return entries;
  }

  /** The documents that this text holds. Their lines are right if it is written as a block. */
  @Internal
  public List<Node> parsed() {
    return YamlFile.parse(lines.file(), text(""), line, problems);
  }

  public JsonNode json() {
    return value;
  }

  /** False for a missing key, and for one with no value. */
  public boolean isPresent() {
    return !value.isMissingNode() && !value.isNull();
  }

  public boolean isMapping() {
    return value.isObject();
  }

  public Node get(String key) {
    expect(value.isObject(), "a mapping of keys to values");
    return child(value.path(key), key, path.isEmpty() ? key : path + "." + key);
  }

  /** In the order written. */
  public List<String> keys() {
    return expect(value.isObject(), "a mapping of keys to values")
        ? List.copyOf(value.propertyNames())
        : List.of();
  }

  /** Records a problem for each other key. */
  public Node only(String... known) {
    List<String> allowed = List.of(known);
    for (String key : keys()) {
      if (!allowed.contains(key)) {
        get(key).problem("is not a known key. " + Spelling.advice(key, allowed));
      }
    }
    return this;
  }

  public Node required() {
    if (!isPresent()) {
      problem("is required.");
    }
    return this;
  }

  public List<Node> items() {
    List<Node> items = new ArrayList<>();
    if (expect(value.isArray(), "a list, such as [a, b]")) {
      for (int i = 0; i < value.size(); i++) {
        items.add(child(value.get(i), Integer.toString(i), path + "[" + i + "]"));
      }
    }
    return items;
  }

  /** Any single value, as it was written. */
  public @Nullable String text() {
    return expect(value.isValueNode(), "a single value") ? value.asString() : null;
  }

  public String text(String fallback) {
    return Objects.requireNonNullElse(text(), fallback);
  }

  /** The message of an IllegalArgumentException from the parser becomes a problem. */
  public <T> @Nullable T as(Function<String, T> parser) {
    String text = text();
    try {
      return text == null ? null : parser.apply(text);
    } catch (IllegalArgumentException e) {
      problem("is wrong: " + e.getMessage());
      return null;
    }
  }

  public @Nullable Integer integer(int min, int max) {
    String text = text();
    if (text == null) {
      return null;
    }
    if (text.matches("[-+]?\\d{1,18}")) {
      long number = Long.parseLong(text);
      if (number >= min && number <= max) {
        return (int) number;
      }
    }
    refuse("a whole number from " + min + " to " + max);
    return null;
  }

  public int integer(int min, int max, int fallback) {
    return Objects.requireNonNullElse(integer(min, max), fallback);
  }

  /** Takes the spellings that Kubernetes takes. */
  public boolean flag(boolean fallback) {
    return switch (text(Boolean.toString(fallback)).toLowerCase(Locale.ROOT)) {
      case "true", "yes", "on" -> true;
      case "false", "no", "off" -> false;
      default -> {
        refuse("true or false");
        yield fallback;
      }
    };
  }

  /** A Go duration that is not negative. */
  public @Nullable Duration duration() {
    Duration duration = as(Durations::parse);
    if (duration != null && duration.isNegative()) {
      refuse("a duration that is not negative");
      return null;
    }
    return duration;
  }

  public Duration duration(Duration fallback) {
    return Objects.requireNonNullElse(duration(), fallback);
  }

  /** Records that this value is not what it must be. It quotes the value: not for secrets. */
  public void refuse(String expected) {
    String text = text("");
    String quoted = text.length() > MAX_QUOTED ? text.substring(0, MAX_QUOTED) + "..." : text;
    problem("is \"" + quoted + "\", but must be " + expected + ".");
  }

  /** Records a problem. The message continues a sentence that starts with this place's path. */
  public void problem(String message) {
    problems.add(remark(message));
  }

  /** As {@link #problem}, but it is not recorded. */
  public Problem remark(String message) {
    return here((path.isEmpty() ? "The document" : path) + " " + message);
  }

  /** A message at this place's line. It is not recorded. */
  public Problem here(String message) {
    return new Problem(lines.file(), line, message.replaceAll("\\p{Cc}", "?"));
  }

  private Node child(JsonNode child, String key, String childPath) {
    Node graft = grafts.get(key);
    if (graft != null) {
      return new Node(graft.value, graft.path, graft.line, graft.lines, problems, graft.grafts);
    }
    return new Node(child, childPath, lines.of(value, key, line), lines, problems);
  }

  private boolean expect(boolean fits, String expected) {
    if (isPresent() && !fits) {
      String found = value.isObject() ? "a mapping" : value.isArray() ? "a list" : "a single value";
      problem("is " + found + ", but must be " + expected + ".");
    }
    return isPresent() && fits;
  }
}
