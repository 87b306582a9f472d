package io.runnel.sandbox.github;

import io.vertx.core.http.HttpServerRequest;
import java.util.Optional;
import java.util.regex.Matcher;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;

/** A call to the Actions service. Its token says which scope it is about. */
record ServiceRequest(ScaleSets sets, Matcher path, HttpServerRequest http, String body) {

  /** Refuses any but an admin token. */
  Scope scope() {
    Scope scope = subject(sets.adminTokens).orElseThrow(ServiceRefusal::badToken);
    if (query("api-version").isEmpty()) {
      throw ServiceRefusal.badArgument("No api-version was supplied.");
    }
    return scope;
  }

  HostedSet set() {
    return sets.find(scope(), id());
  }

  /** Refuses any but the queue token of a session that lives. */
  Session session() {
    return subject(sets.queueTokens)
        .filter(session -> session.set.session().filter(session::equals).isPresent())
        .orElseThrow(ServiceRefusal::badToken);
  }

  <T> Optional<T> subject(ServiceTokens<T> tokens) {
    return tokens.subjectOf(http.getHeader("Authorization"));
  }

  long id() {
    return Long.parseLong(path.group("id"));
  }

  Optional<String> query(String name) {
    return Optional.ofNullable(http.getParam(name));
  }

  /** True also if the parameter is not given. */
  boolean selects(String parameter, Object value) {
    return query(parameter).map(value.toString()::equalsIgnoreCase).orElse(true);
  }

  JsonNode json() {
    try {
      return Json.MAPPER.readTree(body);
    } catch (JacksonException e) {
      throw ServiceRefusal.badArgument("The body is not JSON.");
    }
  }

  String required(String member) {
    String value = json().path(member).asString("");
    if (value.isEmpty()) {
      throw ServiceRefusal.badArgument("The body has no " + member + ".");
    }
    return value;
  }
}
