package io.runnel.actuator.pool;

import com.fasterxml.jackson.annotation.JsonProperty;
import io.fabric8.kubernetes.api.model.KubernetesResource;
import io.fabric8.kubernetes.api.model.PodTemplateSpec;
import io.runnel.actuator.yaml.Node;
import io.runnel.actuator.yaml.Problem;
import io.runnel.actuator.yaml.Spelling;
import java.lang.reflect.Field;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/**
 * Finds the fields of a pod template that the Kubernetes client's model lacks. The API server drops
 * one that it does not know either, without an error. It may well know one, being newer than the
 * model, so none of them is kept from the pod or stops a pool.
 */
final class TemplateFields {
  /**
   * @param misspelt whether it is so like a known field that it will hardly be a newer one
   */
  record Unknown(Problem problem, boolean misspelt) {}

  private static final ClassValue<Map<String, Type>> FIELDS =
      new ClassValue<>() {
        @Override
        protected Map<String, Type> computeValue(Class<?> model) {
          Map<String, Type> fields = new TreeMap<>();
          for (Field field : model.getDeclaredFields()) {
            JsonProperty property = field.getAnnotation(JsonProperty.class);
            if (property != null) {
              fields.put(property.value(), field.getGenericType());
            }
          }
          return fields;
        }
      };

  private static final Pattern WHOLE_NUMBER =
      Pattern.compile("[-+]?([1-9]\\d{0,17}|0|0o?[0-7]{1,20}|0x\\p{XDigit}{1,15})");

  private TemplateFields() {}

  static List<Unknown> unknownIn(Node pool) {
    List<Unknown> found = new ArrayList<>();
    Node template = pool.get("spec").get(RunnerPools.TEMPLATE);
    if (template.isMapping()) {
      // Any other key at this level makes the pool invalid.
      for (String part : List.of("metadata", "spec")) {
        visitField(template, part, PodTemplateSpec.class, found);
      }
    }
    return found;
  }

  /**
   * Gives the template's single values the types of their fields, in place. A file's 0755 and yes
   * are read as text, and the API server would refuse them as that.
   */
  static void retype(JsonNode pool) {
    typed(pool.at("/spec/template"), PodTemplateSpec.class);
  }

  private static JsonNode typed(JsonNode value, Type type) {
    if (type instanceof ParameterizedType many) {
      Type[] parts = many.getActualTypeArguments();
      if (value instanceof ArrayNode list) {
        for (int i = 0; i < list.size(); i++) {
          list.set(i, typed(list.get(i), parts[0]));
        }
      } else if (value instanceof ObjectNode mapping) {
        mapping
            .properties()
            .forEach(it -> it.setValue(typed(it.getValue(), parts[parts.length - 1])));
      }
    } else if (value instanceof ObjectNode mapping && type instanceof Class<?> model) {
      FIELDS
          .get(model)
          .forEach(
              (key, field) -> {
                if (mapping.has(key)) {
                  mapping.set(key, typed(mapping.get(key), field));
                }
              });
    }
    return value.isValueNode() && !value.isNull() ? single(value, type) : value;
  }

  private static JsonNode single(JsonNode value, Type type) {
    String text = value.asString();
    if (type == String.class) {
      return JsonNodeFactory.instance.stringNode(text);
    }
    if (type == Boolean.class && text.matches("(?i)true|yes|on|false|no|off")) {
      return JsonNodeFactory.instance.booleanNode(text.matches("(?i)true|yes|on"));
    }
    if ((type == Integer.class || type == Long.class) && WHOLE_NUMBER.matcher(text).matches()) {
      return JsonNodeFactory.instance.numberNode(Long.decode(text.replace("0o", "0")));
    }
    return value;
  }

  /** A value of the wrong shape is passed over, since the API server refuses it aloud. */
  private static void visit(Node node, Type type, List<Unknown> found) {
    if (type instanceof ParameterizedType list
        && list.getRawType() == List.class
        && node.json().isArray()) {
      node.items().forEach(item -> visit(item, list.getActualTypeArguments()[0], found));
    } else if (type instanceof Class<?> model
        && KubernetesResource.class.isAssignableFrom(model)
        && node.isMapping()
        && !FIELDS.get(model).isEmpty()) {
      node.keys().forEach(key -> visitField(node, key, model, found));
    }
  }

  private static void visitField(Node parent, String key, Class<?> model, List<Unknown> found) {
    Map<String, Type> fields = FIELDS.get(model);
    Type type = fields.get(key);
    if (type != null) {
      visit(parent.get(key), type, found);
      return;
    }
    String meant = Spelling.nearest(key, fields.keySet()).orElse(null);
    boolean misspelt = meant != null && Spelling.isSlip(key, meant);
    String message =
        (misspelt
                ? "is not a known field, so pods run without it."
                : "is not a known field in this place. Pods get it only if it is a newer one that the cluster knows.")
            + (meant == null ? "" : " Did you mean " + meant + "?");
    found.add(new Unknown(parent.get(key).remark(message), misspelt));
  }
}
