package io.runnel.cli.command;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofSeconds;

import io.runnel.cli.api.Json;
import io.runnel.cli.api.Problem;
import io.runnel.cli.config.Secret;
import io.runnel.schemas.Internal;
import java.io.IOException;
import java.net.ConnectException;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.Collectors;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLHandshakeException;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;

/** Calls the admin API, for one fleet or for all. Each method throws a {@link Failure}. */
@Internal
public final class AdminClient {
  /** Doctor waits for GitHub, Kafka and a cluster, any of which may be down. */
  private static final Duration PATIENCE = ofSeconds(90);

  private final HttpClient http;
  private final URI server;
  private final @Nullable Secret token;
  private final @Nullable String fleet;

  public AdminClient(
      URI server, @Nullable Secret token, @Nullable String fleet, @Nullable SSLContext trust) {
    HttpClient.Builder builder =
        HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).connectTimeout(ofSeconds(5));
    this.http = (trust == null ? builder : builder.sslContext(trust)).build();
    this.server = server;
    this.token = token;
    this.fleet = fleet;
  }

  public <T> T get(String path, Class<T> type) throws InterruptedException {
    return get(path, Map.of(), type);
  }

  public <T> T get(String path, Map<String, String> query, Class<T> type)
      throws InterruptedException {
    return read(send(request(path, query)), type);
  }

  public <T> T post(String path, Record body, Class<T> type) throws InterruptedException {
    return read(
        send(
            request(path, Map.of())
                .header("Content-Type", "application/json")
                .POST(HttpRequest.BodyPublishers.ofString(Json.MAPPER.writeValueAsString(body)))),
        type);
  }

  private HttpRequest.Builder request(String path, Map<String, String> query) {
    Map<String, String> parameters = new TreeMap<>(query);
    if (fleet != null) {
      parameters.put("fleet", fleet);
    }
    String encoded =
        parameters.entrySet().stream()
            .map(p -> p.getKey() + "=" + URLEncoder.encode(p.getValue(), UTF_8))
            .collect(Collectors.joining("&"));
    var request =
        HttpRequest.newBuilder(
                URI.create(server + "/api/v1/" + path + (encoded.isEmpty() ? "" : "?" + encoded)))
            .timeout(PATIENCE);
    if (token != null) {
      String bearer = token.get().strip();
      // The HTTP client would quote it in its own complaint.
      if (!bearer.matches("[ -~]+")) {
        throw Failure.wrongUse("The token must be one line of ASCII text.");
      }
      request.header("Authorization", "Bearer " + bearer);
    }
    return request;
  }

  private HttpResponse<String> send(HttpRequest.Builder request) throws InterruptedException {
    try {
      return http.send(request.build(), HttpResponse.BodyHandlers.ofString());
    } catch (ConnectException e) {
      throw Failure.failed(
          "Nothing answers at "
              + server
              + ". Start Runnel with `runnel run`, or give its admin port as --server URL.");
    } catch (SSLHandshakeException e) {
      throw Failure.failed(
          "The certificate of "
              + server
              + " is not accepted: "
              + e.getMessage()
              + ". For a private CA, give --ca-file.");
    } catch (IOException e) {
      throw Failure.failed(
          "No answer from " + server + ": " + Objects.toString(e.getMessage(), e.toString()) + ".");
    }
  }

  private <T> T read(HttpResponse<String> response, Class<T> type) {
    try {
      if (response.statusCode() / 100 == 2) {
        if (response.headers().firstValue("Runnel-Api").isPresent()) {
          return Json.MAPPER.readValue(response.body(), type);
        }
      } else if (response.headers().firstValue("Runnel-Api").isPresent()) {
        String error = Json.MAPPER.readValue(response.body(), Problem.class).error();
        throw response.statusCode() == 400 ? Failure.wrongUse(error) : Failure.failed(error);
      }
    } catch (JacksonException e) {
      throw Failure.failed(
          "The answer of "
              + server
              + " cannot be read. Use the same version of runnel as runs there.");
    }
    throw Failure.failed(
        server
            + " answers with status "
            + response.statusCode()
            + ", but not as Runnel's API. Give the admin port as --server, not the webhook port.");
  }
}
