package io.runnel.cli.admin;

import static java.util.Objects.requireNonNull;

import io.vertx.core.MultiMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** A request that the guard has admitted, as a route sees it. */
record Call(Map<String, String> path, MultiMap query, String body, String peer, Viewer viewer) {

  /** The part of the path that the route names after a colon. */
  String part(String name) {
    return requireNonNull(path.get(name), name);
  }

  Optional<String> parameter(String name) {
    return Optional.ofNullable(query.get(name));
  }

  /** The parser throws an IllegalArgumentException whose message can be shown. */
  <T> Optional<T> parameter(String name, Function<String, T> parser) {
    try {
      return parameter(name).map(parser);
    } catch (IllegalArgumentException e) {
      throw new Refusal(400, name + ": " + e.getMessage());
    }
  }
}
