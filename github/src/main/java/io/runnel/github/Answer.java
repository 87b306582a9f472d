package io.runnel.github;

import java.net.http.HttpHeaders;
import java.net.http.HttpResponse;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;

/** What GitHub said to one call. */
record Answer(Call call, HttpResponse<byte[]> response) {
  private static final Pattern NEXT = Pattern.compile("<[^>?]*\\?([^>]*)>\\s*;\\s*rel=\"next\"");

  private record Failure(@Nullable String message) {}

  int status() {
    return response.statusCode();
  }

  HttpHeaders headers() {
    return response.headers();
  }

  Optional<Long> number(String header) {
    return headers()
        .firstValue(header)
        .filter(value -> value.matches("\\d{1,12}"))
        .map(Long::valueOf);
  }

  /** Only the query of the link is used, so that no link can lead the token to another host. */
  @Nullable String nextQuery() {
    Matcher next = NEXT.matcher(String.join(",", headers().allValues("link")));
    return next.find() ? next.group(1) : null;
  }

  <T> T as(Class<T> type) {
    if (status() / 100 != 2) {
      throw failure();
    }
    try {
      T value = Json.MAPPER.readValue(response.body(), type);
      if (value != null && Shape.isWhole(value)) {
        return value;
      }
    } catch (JacksonException e) {
      // Jackson's message is left out: it quotes the body, which can hold a secret.
      throw unreadable();
    }
    throw unreadable();
  }

  /** GitHub's own words for a refusal. */
  String message() {
    try {
      Failure failure = Json.MAPPER.readValue(response.body(), Failure.class);
      return failure == null || failure.message() == null ? "" : Text.printable(failure.message());
    } catch (JacksonException e) {
      return "";
    }
  }

  GitHubException failure() {
    String said = message();
    String advice =
        switch (status()) {
          case 401 -> " Check the fleet's token, or its App's id and key.";
          case 403 ->
              headers()
                  .firstValue("x-accepted-github-permissions")
                  .map(needed -> " Grant the credentials " + Text.printable(needed) + ".")
                  .orElse(" Check the permissions of the fleet's credentials.");
          case 404 -> " It does not exist, or the fleet's credentials may not see it.";
          default -> "";
        };
    return new GitHubException(
        status(),
        "GitHub answered "
            + status()
            + (said.isEmpty() ? "" : " (" + said + ")")
            + " to "
            + call
            + "."
            + advice);
  }

  GitHubException unreadable() {
    return unreadable(call, status());
  }

  static GitHubException unreadable(Call call, int status) {
    return new GitHubException(
        502,
        "The answer to %s (%d) is not the JSON that GitHub sends. Check the fleet's url and apiUrl, and any proxy on the way."
            .formatted(call, status));
  }
}
