package io.runnel.actuator.yaml;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.snakeyaml.engine.v2.api.LoadSettings;
import org.snakeyaml.engine.v2.api.lowlevel.Parse;
import org.snakeyaml.engine.v2.events.AliasEvent;
import org.snakeyaml.engine.v2.events.Event;
import org.snakeyaml.engine.v2.events.NodeEvent;
import org.snakeyaml.engine.v2.events.ScalarEvent;
import org.snakeyaml.engine.v2.exceptions.Mark;
import org.snakeyaml.engine.v2.exceptions.MarkedYamlEngineException;
import org.snakeyaml.engine.v2.exceptions.ReaderException;
import org.snakeyaml.engine.v2.exceptions.YamlEngineException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/** Builds trees from the parser's events, within limits that hold after aliases are expanded. */
final class Composer {
  private static final int MAX_DEPTH = 100;
  private static final int MAX_VALUES = 1_000_000;
  private static final JsonNodeFactory JSON = JsonNodeFactory.instance;
  private static final Pattern WHOLE_NUMBER = Pattern.compile("0|-?[1-9]\\d{0,17}");

  private final String text;
  private final Iterator<Event> events;
  private final Lines lines;
  private final Problems problems;
  private final Map<String, JsonNode> anchors = new HashMap<>();
  private final int linesBefore;
  private int line;
  private int values;

  Composer(String name, String text, int linesBefore, Problems problems) {
    LoadSettings settings =
        LoadSettings.builder().setCodePointLimit(YamlFile.MAX_BYTES).setBufferSize(1 << 16).build();
    this.text = text;
    this.linesBefore = linesBefore;
    this.line = linesBefore + 1;
    this.events = new Parse(settings).parseString(text).iterator();
    this.lines = new Lines(name);
    this.problems = problems;
  }

  List<Node> documents() {
    List<Node> documents = new ArrayList<>();
    try {
      while (events.hasNext()) {
        if (next() instanceof NodeEvent root) {
          int start = line;
          documents.add(new Node(value(root, 0), "", start, lines, problems));
        }
      }
    } catch (MarkedYamlEngineException e) {
      syntaxError(e);
    } catch (ReaderException e) {
      line =
          linesBefore
              + 1
              + (int) text.codePoints().limit(e.getPosition()).filter(c -> c == '\n').count();
      problem("The character U+%04X is not allowed in YAML.".formatted(e.getCodePoint()));
    } catch (YamlEngineException | IllegalArgumentException e) {
      problem(String.valueOf(e.getMessage()));
    }
    return documents.stream().filter(Node::isPresent).toList();
  }

  /** Leaves out the parser's excerpt of the file, which could show a secret. */
  private void syntaxError(MarkedYamlEngineException e) {
    line = e.getProblemMark().map(this::lineOf).orElse(line);
    String context =
        e.getContextMark().map(at -> ", " + e.getContext() + " from line " + lineOf(at)).orElse("");
    problem("This is not valid YAML: " + e.getProblem() + context + "." + unseenCause());
  }

  /** Text that was copied from a web page often has one, and no editor shows it. */
  private String unseenCause() {
    int at = text.indexOf('\u00A0');
    return at < 0
        ? ""
        : " Line %d has a no-break space, which YAML does not take for a space."
            .formatted(linesBefore + text.substring(0, at + 1).lines().count());
  }

  private JsonNode value(Event event, int depth) {
    if (event instanceof AliasEvent alias) {
      JsonNode anchored = anchors.get(alias.getAlias().getValue());
      if (anchored == null) {
        throw new YamlEngineException(
            "This alias names no anchor that ends before it. Quote a value that starts with *.");
      }
      countAll(anchored, depth);
      return anchored;
    }
    count(depth);
    JsonNode value =
        event instanceof ScalarEvent scalar
            ? scalar(scalar)
            : event.getEventId() == Event.ID.SequenceStart ? list(depth) : mapping(depth);
    ((NodeEvent) event).getAnchor().ifPresent(anchor -> anchors.put(anchor.getValue(), value));
    return value;
  }

  /** Only what prints back as it was written gets a type, so that 1.10 and 007 stay as they are. */
  private static JsonNode scalar(ScalarEvent scalar) {
    String written = scalar.getValue();
    if (!scalar.isPlain() || scalar.getTag().isPresent()) {
      return JSON.stringNode(written);
    }
    return switch (written) {
      case "", "~", "null", "Null", "NULL" -> JSON.nullNode();
      case "true", "false" -> JSON.booleanNode(written.equals("true"));
      default ->
          WHOLE_NUMBER.matcher(written).matches()
              ? JSON.numberNode(Long.parseLong(written))
              : JSON.stringNode(written);
    };
  }

  private JsonNode list(int depth) {
    ArrayNode list = JSON.arrayNode();
    for (Event item = next(); item.getEventId() != Event.ID.SequenceEnd; item = next()) {
      lines.put(list, Integer.toString(list.size()), line);
      list.add(value(item, depth + 1));
    }
    return list;
  }

  private JsonNode mapping(int depth) {
    ObjectNode mapping = JSON.objectNode();
    Set<String> written = new HashSet<>();
    for (Event event = next(); event.getEventId() != Event.ID.MappingEnd; event = next()) {
      JsonNode key = value(event, depth + 1);
      if (!key.isValueNode()) {
        throw new YamlEngineException(
            "A key must be a single value. If this is a {{ template }}, render it first.");
      }
      String name = key.asString();
      if (name.equals("<<")) {
        merge(value(next(), depth + 1), mapping);
        continue;
      }
      if (!written.add(name)) {
        problem("The key " + name + " is repeated. Remove one, or put --- between two documents.");
      }
      lines.put(mapping, name, line);
      mapping.set(name, value(next(), depth + 1));
    }
    return mapping;
  }

  private void merge(JsonNode merged, ObjectNode into) {
    for (JsonNode source : merged.isArray() ? merged.values() : List.of(merged)) {
      if (!source.isObject()) {
        problem("<< takes a mapping, or a list of mappings.");
      }
      for (Map.Entry<String, JsonNode> entry : source.properties()) {
        if (into.putIfAbsent(entry.getKey(), entry.getValue()) == null) {
          lines.put(into, entry.getKey(), lines.of(source, entry.getKey(), line));
        }
      }
    }
  }

  private void countAll(JsonNode value, int depth) {
    count(depth);
    value.forEach(child -> countAll(child, depth + 1));
  }

  private void count(int depth) {
    if (depth > MAX_DEPTH) {
      throw new YamlEngineException("Values are nested more than " + MAX_DEPTH + " deep.");
    }
    if (++values > MAX_VALUES) {
      throw new YamlEngineException(
          "The file has more than " + MAX_VALUES + " values, with its aliases expanded.");
    }
  }

  private Event next() {
    Event event = events.next();
    line = event.getStartMark().map(this::lineOf).orElse(line);
    return event;
  }

  private int lineOf(Mark mark) {
    return linesBefore + mark.getLine() + 1;
  }

  private void problem(String message) {
    problems.add(new Problem(lines.file(), line, message.replaceAll("\\p{Cc}", "?")));
  }
}
