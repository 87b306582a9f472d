package io.runnel.cli.hub;

import io.runnel.cli.api.Json;
import io.runnel.github.Endpoint;
import io.runnel.github.Transport;
import io.runnel.schemas.Finding;
import io.runnel.schemas.Internal;
import io.runnel.schemas.wire.Wire;
import java.net.URI;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;

/** A joined cluster's calls to its hub. Each fails with a {@link Failed}, and none is repeated. */
@Internal
public final class HubClient {
  /** Why a call failed, and what to do about it. The problem is null unless the hub answered. */
  static final class Failed extends RuntimeException {
    private static final long serialVersionUID = 1;

    final transient Finding finding;
    final transient Routes.@Nullable Problem problem;
    final int status;

    Failed(String what, String message, String fix, int status, Routes.@Nullable Problem problem) {
      super(message, null, false, false);
      this.finding = Finding.fault("hub: " + what, message, fix);
      this.status = status;
      this.problem = problem;
    }
  }

  private final URI url;
  private final Transport transport;
  private final Supplier<String> token;
  private final String cluster;
  private final String version;
  private final String process;

  /** Throws an IllegalArgumentException, fit to show, if the proxy is malformed. */
  public HubClient(Endpoint hub, Supplier<String> token, String cluster, String version) {
    this.url = hub.url();
    this.transport = new Transport(hub);
    this.token = token;
    this.cluster = cluster;
    this.version = version;
    this.process =
        hub.environment().getOrDefault("HOSTNAME", "localhost").replaceAll("[^\\w.-]", "-");
  }

  <T> CompletableFuture<T> get(String route, Class<T> type, Duration deadline) {
    return send(request(route), type, deadline);
  }

  <T> CompletableFuture<T> post(String route, byte[] body, Class<T> type, Duration deadline) {
    return send(
        request(route)
            .header("Content-Type", "application/octet-stream")
            .POST(HttpRequest.BodyPublishers.ofByteArray(body)),
        type,
        deadline);
  }

  /** Waits for a call, and throws its {@link Failed}. */
  static <T> T await(CompletableFuture<T> call) {
    try {
      return call.join();
    } catch (CompletionException e) {
      throw e.getCause() instanceof Failed failed ? failed : e;
    }
  }

  @Override
  public String toString() {
    return "the hub at " + url;
  }

  private HttpRequest.Builder request(String route) {
    return HttpRequest.newBuilder(URI.create(url + Routes.ROOT + route))
        .header(Routes.CLUSTER, cluster)
        .header(Routes.PROCESS, process)
        .header(Routes.FORMAT, Integer.toString(Wire.FORMAT))
        .header(Routes.VERSION, version);
  }

  private <T> CompletableFuture<T> send(
      HttpRequest.Builder request, Class<T> type, Duration deadline) {
    // While a token rotates, the file may have the old one below the new.
    String bearer = token.get().lines().findFirst().orElse("").strip();
    if (!bearer.matches("[!-~]+")) {
      return CompletableFuture.failedFuture(
          new Failed(
              "token",
              "The hub's token has a space or a character that no header can carry.",
              "Correct the file of --hub-token-file.",
              401,
              null));
    }
    return transport
        .sendAsync(request.header("Authorization", "Bearer " + bearer), deadline)
        .handle(
            (answer, failure) -> {
              if (failure != null) {
                throw unanswered(Objects.toString(failure.getMessage(), ""));
              }
              return read(answer, type);
            });
  }

  private <T> T read(HttpResponse<byte[]> answer, Class<T> type) {
    int status = answer.statusCode();
    String theirs =
        answer
            .headers()
            .firstValue(Routes.VERSION)
            .filter(it -> it.matches(Routes.WORD))
            .orElse(null);
    if (theirs == null) {
      throw new Failed(
          "proxy",
          "Something other than %s answered, with status %d.".formatted(this, status),
          status == 407
              ? "Put the proxy's user and password into HTTPS_PROXY."
              : "Check that the hub is up, that --hub leads to its --hub-addr, and that any proxy or Ingress lets the requests through.",
          0,
          null);
    }
    Routes.Problem problem;
    try {
      if (status == 200) {
        return Json.MAPPER.readValue(answer.body(), type);
      }
      problem = Json.MAPPER.readValue(answer.body(), Routes.Problem.class);
    } catch (JacksonException e) {
      // The parser's message could quote a runner's configuration.
      throw versions(theirs, "Its answer cannot be read.");
    }
    throw switch (status) {
      case 400, 404 -> versions(theirs, problem.error());
      case 401 ->
          new Failed(
              "token",
              problem.error(),
              "Check that hub.clusters lists %s, with the token that --hub-token-file has."
                  .formatted(cluster),
              status,
              problem);
      default ->
          new Failed("refusal", problem.error(), "Run runnel doctor at the hub.", status, problem);
    };
  }

  private Failed versions(String theirs, String why) {
    return new Failed(
        "version",
        "This actuator has version %s, and %s has %s. %s".formatted(version, this, theirs, why),
        "Check that --hub has no path, and upgrade the hub before its clusters.",
        0,
        null);
  }

  private Failed unanswered(String why) {
    String message = "The actuator " + why + ".";
    if (why.contains("private CA")) {
      return new Failed(
          "certificate",
          message,
          "Give --hub-ca-file the CA of the hub, or of a proxy that ends TLS, and use a name that the certificate has.",
          0,
          null);
    }
    return why.contains("through proxy")
        ? new Failed(
            "proxy",
            message,
            "Check HTTPS_PROXY, that the proxy allows the hub's host and port, and that the hub is up.",
            0,
            null)
        : new Failed(
            "network",
            message,
            "Check --hub and that the hub is up. If this cluster must use a proxy, set HTTPS_PROXY.",
            0,
            null);
  }
}
