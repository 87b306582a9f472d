package io.runnel.cli.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.runnel.actuator.yaml.Node;
import io.runnel.actuator.yaml.Problem;
import io.runnel.github.Trust;
import io.runnel.schemas.log.SchemaRegistry;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/**
 * How to reach the schema registry.
 *
 * @param authorization the value of the Authorization header
 * @param tls null for the CAs that the JVM trusts
 */
public record RegistryConfig(URI url, @Nullable Secret authorization, @Nullable SSLContext tls) {

  static @Nullable RegistryConfig read(Node registry, Values values, List<Problem> warnings) {
    if (!registry.only("url", "username", "password", "token", "caFile").isPresent()) {
      return null;
    }
    URI url = values.as(registry.get("url").required(), Forms::root);
    Secret authorization = authorization(registry, values);
    SSLContext tls = values.as(registry.get("caFile"), file -> trusting(values.path(file)));
    if (url == null) {
      return null;
    }
    if (authorization != null && url.getScheme().equals("http")) {
      warnings.add(
          registry
              .get("url")
              .here(url + " is not encrypted: credentials travel to it in the clear."));
    }
    return new RegistryConfig(url, authorization, tls);
  }

  /** With {@code register} false it only looks the schemas up. */
  public SchemaRegistry client(boolean register) {
    HttpClient.Builder http = HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1);
    if (tls != null) {
      http.sslContext(tls);
    }
    return new SchemaRegistry(
        url, authorization == null ? null : authorization.get(), register, http.build());
  }

  private static @Nullable Secret authorization(Node registry, Values values) {
    Secret token = values.secret(registry.get("token"));
    // The HTTP client would refuse it with a message that quotes it.
    if (token != null && !token.get().strip().matches("\\p{Graph}+")) {
      registry
          .get("token")
          .problem(
              "holds a space or a character that a header cannot carry. Give the token alone.");
    }
    if (!registry.get("username").isPresent() && !registry.get("password").isPresent()) {
      return token == null ? null : Secret.of("Bearer " + token.get().strip());
    }
    if (registry.get("token").isPresent()) {
      registry
          .get("token")
          .problem("stands beside a username and password. Keep one or the other.");
    }
    String username = values.text(registry.get("username").required());
    Secret password = values.secret(registry.get("password").required());
    return password == null
        ? null
        : Secret.of(
            "Basic "
                + Base64.getEncoder()
                    .encodeToString((username + ":" + password.get()).getBytes(UTF_8)));
  }

  private static SSLContext trusting(Path file) {
    try {
      return Trust.including(Secret.certificatesIn(file).get());
    } catch (IOException e) {
      throw new IllegalArgumentException(e.getMessage() + ".", e);
    }
  }
}
