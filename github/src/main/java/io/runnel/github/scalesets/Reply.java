package io.runnel.github.scalesets;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.runnel.github.GitHubException;
import io.runnel.github.Json;
import io.runnel.github.RateLimitedException;
import io.runnel.github.ScaleSetException;
import io.runnel.github.ScaleSetException.Problem;
import io.runnel.github.ServiceAccess.Admission;
import io.runnel.github.Shape;
import io.runnel.github.Text;
import java.net.http.HttpResponse;
import java.time.Instant;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.MapperFeature;
import tools.jackson.databind.PropertyNamingStrategies;
import tools.jackson.databind.json.JsonMapper;

/** What the service said to one request. */
record Reply(Request request, Admission admission, HttpResponse<byte[]> response) {
  /** The service spells its keys in more than one way, and its own client ignores their case. */
  static final JsonMapper MAPPER =
      Json.MAPPER
          .rebuild()
          .propertyNamingStrategy(PropertyNamingStrategies.LOWER_CAMEL_CASE)
          .enable(MapperFeature.ACCEPT_CASE_INSENSITIVE_PROPERTIES)
          .build();

  private static final long DEFAULT_PAUSE_SECONDS = 60;

  /** A list. Absence from it has a meaning, so it must hold as many as it counts. */
  interface Counted<T> {
    Integer count();

    @Nullable List<T> value();
  }

  private record Failure(@Nullable String typeName, @Nullable String message) {}

  int status() {
    return response.statusCode();
  }

  /** Whether it is an error that names this exception. A proxy's never does. */
  boolean names(String exception) {
    String type = status() < 400 ? null : said().typeName();
    return type != null && type.contains(exception);
  }

  void expect(int status) {
    if (status() != status) {
      throw failure();
    }
  }

  <T> T as(Class<T> type) {
    expect(200);
    T value = read(type);
    if (value == null || !Shape.isWhole(value)) {
      throw unusable("is not the JSON that GitHub sends");
    }
    return value;
  }

  <T> List<T> list(Class<? extends Counted<T>> type) {
    Counted<T> counted = as(type);
    List<T> value = counted.value();
    List<T> items = value == null ? List.of() : value;
    if (items.size() < counted.count()) {
      throw unusable("lists fewer than it counts");
    }
    return items;
  }

  GitHubException unusable(String fault) {
    return new GitHubException(
        502,
        "The answer (%d) of %s when asked to %s %s. If that lasts, check any proxy on the way.%s"
            .formatted(status(), admission, request.purpose(), fault, trace()));
  }

  GitHubException failure() {
    if (names("RunnerScaleSetSessionConflict")) {
      return failure(Problem.SESSION_TAKEN);
    } else if (names("RunnerScaleSetNotFound")) {
      return failure(Problem.SET_MISSING);
    } else if (names("SessionExpired") || names("SessionNotFound")) {
      return failure(Problem.SESSION_LOST);
    } else if (status() == 429) {
      long pause =
          response
              .headers()
              .firstValue("retry-after")
              .filter(seconds -> seconds.matches("\\d{1,6}"))
              .map(Long::valueOf)
              .orElse(DEFAULT_PAUSE_SECONDS);
      return new RateLimitedException(describe(""), Instant.now().plusSeconds(pause));
    } else if (status() < 400 || (status() == 404 && said().typeName() == null)) {
      return unusable("is not one that GitHub gives");
    }
    return new GitHubException(
        status(),
        describe(
            status() == 401 || status() == 403
                ? " Check that the fleet's credentials may manage self-hosted runners there."
                : ""));
  }

  ScaleSetException failure(Problem problem) {
    String advice =
        switch (problem) {
          case SESSION_TAKEN ->
              " A set has one listener at a time. Stop the other, such as ARC's. The session of one that crashed ends by itself within minutes.";
          case SESSION_LOST -> " The session has ended, and a new one must be opened.";
          case SET_MISSING -> " The set was deleted at GitHub, and must be made again.";
        };
    return new ScaleSetException(problem, status(), describe(advice));
  }

  private String describe(String advice) {
    String message = said().message();
    return "GitHub answered %d%s when asked to %s.%s%s"
        .formatted(
            status(),
            message == null || message.isBlank() ? "" : " (" + shown(message) + ")",
            request.purpose(),
            advice,
            trace());
  }

  /** What GitHub's support asks for. */
  private String trace() {
    return Stream.of("ActivityId", "X-GitHub-Request-Id")
        .flatMap(
            name ->
                response.headers().firstValue(name).stream()
                    .map(id -> " " + name + ": " + shown(id) + "."))
        .collect(Collectors.joining());
  }

  /** An error page may quote the request. */
  private String shown(String text) {
    String query = admission.url().getRawQuery();
    String safe = text.replace(admission.token(), "***");
    return Text.printable(
        (query == null || query.isEmpty() ? safe : safe.replace(query, "***")).strip());
  }

  private Failure said() {
    Failure failure = read(Failure.class);
    return failure == null ? new Failure(null, new String(response.body(), UTF_8)) : failure;
  }

  private <T> @Nullable T read(Class<T> type) {
    try {
      return MAPPER.readValue(response.body(), type);
    } catch (JacksonException e) {
      // Jackson's message quotes the body, which can hold a secret.
      return null;
    }
  }
}
