package io.runnel.actuator.pool;

import static java.util.stream.Collectors.joining;

import io.runnel.actuator.yaml.Node;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/** The proxy that a pool's runners go out through, written as ARC has it. */
record RunnerProxy(List<Server> servers, List<String> exceptions) {

  /**
   * @param scheme of the requests that it takes
   * @param credentials a Secret with the keys username and password
   */
  record Server(String scheme, URI url, @Nullable String credentials) {}

  static RunnerProxy read(Node proxy) {
    proxy.only("http", "https", "noProxy");
    List<Server> servers = new ArrayList<>();
    for (String scheme : List.of("http", "https")) {
      Node server = proxy.get(scheme).only("url", "credentialSecretRef");
      URI url = server.isPresent() ? url(server.get("url").required()) : null;
      if (url != null) {
        servers.add(new Server(scheme, url, Names.read(server.get("credentialSecretRef"))));
      }
    }
    return new RunnerProxy(
        servers, proxy.get("noProxy").items().stream().map(it -> it.text("")).toList());
  }

  /** As part of a container. Kubernetes expands each $(NAME). */
  ObjectNode variables(boolean callsKubernetes) {
    ObjectNode container = JsonNodeFactory.instance.objectNode();
    for (Server server : servers) {
      String user = "";
      if (server.credentials() != null) {
        String prefix = "RUNNEL_" + server.scheme().toUpperCase(Locale.ROOT) + "_PROXY_";
        for (String key : List.of("username", "password")) {
          variable(container, prefix + key.toUpperCase(Locale.ROOT))
              .withObject("/valueFrom/secretKeyRef")
              .put("name", server.credentials())
              .put("key", key);
        }
        user = "$(%sUSERNAME):$(%sPASSWORD)@".formatted(prefix, prefix);
      }
      variable(container, server.scheme() + "_proxy")
          .put("value", server.url().getScheme() + "://" + user + server.url().getRawAuthority());
    }
    Stream<String> api = callsKubernetes ? Stream.of("$(KUBERNETES_SERVICE_HOST)") : Stream.empty();
    String direct = Stream.concat(exceptions.stream(), api).collect(joining(","));
    if (!servers.isEmpty() && !direct.isEmpty()) {
      variable(container, "no_proxy").put("value", direct);
    }
    return container;
  }

  private static ObjectNode variable(ObjectNode container, String name) {
    return container.withArrayProperty("env").addObject().put("name", name);
  }

  /** The text is never quoted, since it may hold a password. */
  private static @Nullable URI url(Node field) {
    String text = field.text();
    if (text != null
        && !text.matches("https?://([\\w.-]+|\\[[\\p{XDigit}:]{2,39}])(:\\d{1,5})?/?")) {
      field.problem(
          "must be like http://proxy.example:3128. A user and a password belong in the Secret that credentialSecretRef names.");
      return null;
    }
    return field.as(URI::create);
  }
}
