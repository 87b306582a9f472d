package io.runnel.sandbox.cluster;

import io.fabric8.zjsonpatch.JsonPatch;
import io.runnel.sandbox.cluster.ObjectStore.Address;
import io.runnel.sandbox.cluster.ObjectStore.Change;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.ServerWebSocket;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** The REST API of the in-memory API server. Watches use WebSockets, as fabric8's client does. */
final class ResourceRoutes {
  private static final JsonMapper JSON = new JsonMapper();
  private static final Pattern PATH =
      Pattern.compile(
          "/(?:api(?=/v1)|apis)/(?<api>v1|[^/]+/[^/]+)(?:(?:/namespaces/(?<namespace>[^/]+))?/(?<plural>[^/]+)(?:/(?<name>[^/]+)(?:/(?<part>status|binding))?)?)?/?");

  private final ObjectStore store = new ObjectStore();

  ResourceRoutes() {
    // The UID of kube-system is how a cluster is told from others.
    Stream.of("default", "kube-system")
        .forEach(
            name ->
                store.create(
                    Kind.NAMESPACE,
                    "",
                    JSON.valueToTree(Map.of("metadata", Map.of("name", name)))));
  }

  void handle(HttpServerRequest http) {
    if (http.canUpgradeToWebSocket()) {
      try {
        Address address = address(match(http));
        http.toWebSocket().onSuccess(socket -> watch(address, http, socket));
      } catch (StatusException e) {
        answer(http, e.code, status(e));
      }
      return;
    }
    http.body()
        .map(
            body ->
                serve(
                    http,
                    body.length() == 0 ? JSON.createObjectNode() : JSON.readTree(body.getBytes())))
        .onSuccess(result -> answer(http, http.method().name().equals("POST") ? 201 : 200, result))
        .onFailure(
            failure -> {
              var e =
                  failure instanceof StatusException known
                      ? known
                      : new StatusException(400, "BadRequest", failure.toString());
              answer(http, e.code, status(e));
            });
  }

  private JsonNode serve(HttpServerRequest http, JsonNode body) {
    Matcher path = match(http);
    if (path.group("plural") == null) {
      return discovery(path.group("api"));
    }
    Address address = address(path);
    if (http.getParam("dryRun") != null || !body.path("dryRun").isEmpty()) {
      return body;
    }
    boolean statusOnly = "status".equals(path.group("part"));
    return switch (http.method().name()) {
      case "GET" -> address.name().isEmpty() ? list(address, selection(http)) : store.get(address);
      case "POST" ->
          "binding".equals(path.group("part"))
              ? bind(address, body)
              : create(address, body.asObject());
      case "PUT" -> store.update(address, body.asObject(), statusOnly);
      case "PATCH" -> patch(address, http.getHeader("Content-Type"), body, statusOnly);
      case "DELETE" -> store.delete(address, body);
      default ->
          throw new StatusException(405, "MethodNotAllowed", http.method() + " is not served");
    };
  }

  private JsonNode create(Address address, ObjectNode object) {
    if (address.kind().equals(Kind.ACCESS_REVIEW)) {
      return object.set("status", JSON.createObjectNode().put("allowed", true));
    }
    return store.create(address.kind(), address.namespace(), object);
  }

  private JsonNode bind(Address address, JsonNode binding) {
    ObjectNode pod = store.get(address);
    pod.withObjectProperty("spec").set("nodeName", binding.at("/target/name"));
    return store.update(address, pod, false);
  }

  // Strategic merges and server-side applies are taken as plain merges, with no owners of fields.
  private JsonNode patch(Address address, String type, JsonNode patch, boolean statusOnly) {
    if (type.contains("apply-patch") && !statusOnly && !store.has(address)) {
      return create(address, patch.asObject());
    }
    JsonNode patched =
        type.contains("json-patch")
            ? JsonPatch.apply(patch, store.get(address))
            : merge(store.get(address), patch);
    return store.update(address, patched.asObject(), statusOnly);
  }

  private static JsonNode merge(JsonNode target, JsonNode patch) {
    if (!patch.isObject()) {
      return patch;
    }
    ObjectNode merged = target instanceof ObjectNode object ? object : JSON.createObjectNode();
    patch.forEachEntry(
        (name, value) -> {
          if (value.isNull()) {
            merged.remove(name);
          } else {
            merged.set(name, merge(merged.path(name), value));
          }
        });
    return merged;
  }

  private JsonNode list(Address address, Predicate<JsonNode> selection) {
    ObjectNode list =
        JSON.createObjectNode()
            .put("apiVersion", address.kind().apiVersion())
            .put("kind", address.kind().name() + "List");
    list.putObject("metadata").put("resourceVersion", Long.toString(store.version()));
    list.putArray("items").addAll(store.list(address).stream().filter(selection).toList());
    return list;
  }

  private void watch(Address address, HttpServerRequest http, ServerWebSocket socket) {
    Predicate<JsonNode> selection = selection(http);
    BiConsumer<String, JsonNode> send =
        (type, object) ->
            socket.writeTextMessage(
                JSON.createObjectNode().put("type", type).set("object", object).toString());
    Consumer<Change> watcher =
        change -> {
          boolean was = change.before() != null && selection.test(change.before());
          boolean is = !change.removed() && selection.test(change.after());
          if (address.covers(change.address()) && (was || is)) {
            send.accept(!is ? "DELETED" : was ? "MODIFIED" : "ADDED", change.after());
          }
        };
    long after = Long.parseLong(http.getParam("resourceVersion", "0"));
    if (after == 0) {
      store.list(address).stream()
          .filter(selection)
          .forEach(object -> send.accept("ADDED", object));
    }
    try {
      Runnable stop = store.watch(after == 0 ? store.version() : after, watcher);
      socket.exceptionHandler(reset -> stop.run()).closeHandler(closed -> stop.run());
    } catch (StatusException e) {
      send.accept("ERROR", status(e));
    }
  }

  private static JsonNode discovery(String apiVersion) {
    ObjectNode list =
        JSON.createObjectNode()
            .put("apiVersion", "v1")
            .put("kind", "APIResourceList")
            .put("groupVersion", apiVersion);
    ArrayNode resources = list.putArray("resources");
    Kind.ALL.stream()
        .filter(kind -> kind.apiVersion().equals(apiVersion))
        .forEach(
            kind ->
                resources
                    .addObject()
                    .put("name", kind.plural())
                    .put("kind", kind.name())
                    .put("namespaced", kind.namespaced()));
    if (resources.isEmpty()) {
      throw StatusException.notFound(apiVersion);
    }
    return list;
  }

  private static Matcher match(HttpServerRequest http) {
    Matcher path = PATH.matcher(http.path());
    if (!path.matches()) {
      throw StatusException.notFound(http.path());
    }
    return path;
  }

  private static Address address(Matcher path) {
    Kind kind =
        Kind.ALL.stream()
            .filter(
                k ->
                    k.apiVersion().equals(path.group("api"))
                        && k.plural().equals(path.group("plural")))
            .findFirst()
            .orElseThrow(() -> StatusException.notFound(path.group()));
    return new Address(
        kind,
        Objects.toString(path.group("namespace"), ""),
        Objects.toString(path.group("name"), ""));
  }

  private static Predicate<JsonNode> selection(HttpServerRequest http) {
    return Selectors.labels(http.getParam("labelSelector"))
        .and(Selectors.fields(http.getParam("fieldSelector")));
  }

  private static JsonNode status(StatusException e) {
    return JSON.createObjectNode()
        .put("apiVersion", "v1")
        .put("kind", "Status")
        .put("status", "Failure")
        .put("code", e.code)
        .put("reason", e.reason)
        .put("message", e.getMessage());
  }

  private static void answer(HttpServerRequest http, int code, JsonNode body) {
    http.response()
        .setStatusCode(code)
        .putHeader("Content-Type", "application/json")
        .end(body.toString());
  }
}
