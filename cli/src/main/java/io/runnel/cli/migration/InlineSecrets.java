package io.runnel.cli.migration;

import io.runnel.actuator.yaml.Node;
import io.runnel.actuator.yaml.Problems;
import java.util.Map;
import java.util.regex.Pattern;

/** Keeps the tokens and keys that are written into a manifest out of the pool that is printed. */
record InlineSecrets(String secret, Problems notes) {
  private static final Pattern VALUE =
      Pattern.compile(
          "gh[pousr]_\\w{20}|github_pat_\\w{20}|PRIVATE KEY-----|://[^/@:\\s]{0,200}:(?!\\$)[^/@\\s]{1,200}@");
  private static final Pattern VARIABLE =
      Pattern.compile("(?i)(.*_)?(TOKEN|PAT|PASSWORD|SECRET|(PRIVATE|API|ACCESS)_KEY)");

  /** A path, a switch, or a reference to another variable. */
  private static final Pattern HARMLESS =
      Pattern.compile("(?i)(/[\\w./-]*|true|false|\\$[({].*[)}])?");

  static boolean isSecret(String text) {
    return VALUE.matcher(text).find();
  }

  /** Variables come from the Secret instead. A secret in any other place is a problem. */
  Node remove(Node node) {
    if (node.json().isArray()) {
      return node.holding(node.items().stream().map(this::remove).toList());
    }
    if (node.isMapping()) {
      Map<String, Node> entries = node.entries();
      entries.replaceAll((key, value) -> remove(key.equals("env") ? variables(value) : value));
      return node.holding(entries);
    }
    if (isSecret(node.text(""))) {
      node.problem(
          "seems to hold a token, a password or a private key, which is never printed. Move it to a Secret.");
      return node.holding("hidden");
    }
    return node;
  }

  private Node variables(Node list) {
    return list.json().isArray()
        ? list.holding(list.items().stream().map(this::variable).toList())
        : list;
  }

  private Node variable(Node variable) {
    Node name = variable.get("name");
    String value = variable.get("value").text("");
    if (!isSecret(value)
        && (!VARIABLE.matcher(name.text("")).matches() || HARMLESS.matcher(value).matches())) {
      return variable;
    }
    notes.add(
        variable.here(
            "The variable %s seems to be secret, so the pool takes it from the Secret %s. Create that, with the key %1$s."
                .formatted(name.text(""), secret)));
    Node reference = variable.holding(Map.of("name", variable.holding(secret))).with("key", name);
    return variable
        .without("value")
        .with("valueFrom", variable.holding(Map.of("secretKeyRef", reference)));
  }
}
