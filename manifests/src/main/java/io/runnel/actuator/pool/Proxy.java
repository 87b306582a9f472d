package io.runnel.actuator.pool;

import io.runnel.actuator.yaml.Node;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The proxy that a pool's runners go out through, written as ARC has it. */
record Proxy(List<Server> servers, List<String> exceptions) {

  /**
   * @param scheme of the requests that it takes
   * @param credentials a Secret with the keys username and password
   */
  record Server(String scheme, URI url, @Nullable String credentials) {}

  static Proxy read(Node proxy) {
    proxy.only("http", "https", "noProxy");
    List<Server> servers = new ArrayList<>();
    for (String scheme : List.of("http", "https")) {
      Node server = proxy.get(scheme).only("url", "credentialSecretRef");
      URI url = server.isPresent() ? url(server.get("url").required()) : null;
      if (url != null) {
        servers.add(new Server(scheme, url, Names.read(server.get("credentialSecretRef"))));
      }
    }
    return new Proxy(
        servers, proxy.get("noProxy").items().stream().map(it -> it.text("")).toList());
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
