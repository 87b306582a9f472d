package io.runnel.cli.config;

import io.runnel.actuator.yaml.Node;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Reads single values, in which ${VAR} and ${file:PATH} stand for their contents. */
final class Values {
  private static final Pattern REFERENCE = Pattern.compile("\\$\\$\\{|\\$\\{([^}]*)(}?)");
  private static final Pattern VARIABLE = Pattern.compile("[A-Za-z_]\\w*");
  private static final String FILE = "file:";

  private final Path file;
  private final Map<String, String> environment;

  /** Whether the file is for a pod, whose files and variables cannot be had here. */
  final boolean forAPod;

  Values(Path file, Map<String, String> environment, boolean forAPod) {
    this.forAPod = forAPod;
    this.file = file;
    this.environment = environment;
  }

  /** A path in the file is relative to the file. */
  Path path(String text) {
    return file.resolveSibling(text);
  }

  @Nullable String text(Node node) {
    return as(node, text -> text);
  }

  <T> @Nullable T as(Node node, Function<String, T> parser) {
    return isInThePod(node)
        ? null
        : node.as(text -> parser.apply(resolve(text, Secret::inFile).get()));
  }

  private boolean isInThePod(Node node) {
    return forAPod && (node.text("").startsWith("/") || REFERENCE.matcher(node.text("")).find());
  }

  <T> T as(Node node, Function<String, T> parser, T fallback) {
    T value = as(node, parser);
    return value == null ? fallback : value;
  }

  <T> List<T> list(Node node, Function<String, T> parser) {
    List<T> values = new ArrayList<>();
    for (Node item : node.items()) {
      T value = as(item.required(), parser);
      if (value != null) {
        values.add(value);
      }
    }
    return values;
  }

  @Nullable Secret secret(Node node) {
    if (isInThePod(node)) {
      return new Secret(() -> node.text(""));
    }
    return node.as(
        text -> {
          Secret secret = new Secret(resolve(text, Secret::inFile));
          if (secret.get().isBlank()) {
            throw new IllegalArgumentException("it is empty. Give it a value, or leave it out.");
          }
          return secret;
        });
  }

  /** A secret that is empty while its file is missing or empty, so that deleting it revokes it. */
  Secret revocable(Node node) {
    Secret secret =
        isInThePod(node)
            ? Secret.of(node.text(""))
            : node.as(text -> new Secret(resolve(text, WatchedFile::revocable)));
    return secret == null ? Secret.of("") : secret;
  }

  /** The scopes of a mapping; empty for all. */
  List<String> scopes(Node holder) {
    if (holder.json().has("scopes") && holder.get("scopes").items().isEmpty()) {
      holder
          .get("scopes")
          .problem("is empty. List the scopes to grant, or leave it out to grant all.");
    }
    return list(holder.get("scopes"), Forms::scope);
  }

  private Supplier<String> resolve(String text, Function<Path, Supplier<String>> files) {
    List<Supplier<String>> parts = new ArrayList<>();
    List<String> faults = new ArrayList<>();
    Matcher reference = REFERENCE.matcher(text);
    int at = 0;
    while (reference.find()) {
      parts.add(Secret.of(text.substring(at, reference.start())));
      at = reference.end();
      try {
        parts.add(lookUp(reference, files));
      } catch (IllegalArgumentException e) {
        faults.add(e.getMessage());
      }
    }
    parts.add(Secret.of(text.substring(at)));
    if (!faults.isEmpty()) {
      throw new IllegalArgumentException(String.join(" Also, ", faults));
    }
    return () -> parts.stream().map(Supplier::get).collect(Collectors.joining());
  }

  private Supplier<String> lookUp(Matcher reference, Function<Path, Supplier<String>> files) {
    String name = reference.group(1);
    if (name == null) {
      return Secret.of("${");
    }
    // The text is not quoted back, since it may be part of a secret.
    if (reference.group(2).isEmpty()
        || !(name.startsWith(FILE) || VARIABLE.matcher(name).matches())) {
      throw new IllegalArgumentException(
          "write ${VARIABLE} or ${file:PATH}, or $${ to mean those two characters.");
    }
    if (name.startsWith(FILE)) {
      return files.apply(path(name.substring(FILE.length())));
    }
    String value = environment.get(name);
    if (value == null) {
      throw new IllegalArgumentException("the variable " + name + " is not set.");
    }
    return Secret.of(value);
  }
}
