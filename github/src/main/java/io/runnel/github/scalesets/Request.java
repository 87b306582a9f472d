package io.runnel.github.scalesets;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.runnel.github.Transport;
import java.net.URI;
import java.net.URLEncoder;
import java.time.Duration;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One call to the service or to a queue.
 *
 * @param operation names it in metrics
 * @param purpose names it in errors, which show no URL: a queue's may hold a secret
 * @param path below the address that GitHub gave
 */
record Request(
    String operation,
    String purpose,
    String method,
    String path,
    String query,
    @Nullable Object body,
    Map<String, String> headers,
    Duration deadline) {

  static Request of(String operation, String purpose, String method, String path) {
    return new Request(operation, purpose, method, path, "", null, Map.of(), Transport.TIMEOUT);
  }

  Request with(String name, Object value) {
    String pair = name + "=" + URLEncoder.encode(value.toString(), UTF_8).replace("+", "%20");
    return new Request(
        operation, purpose, method, path, joined(query, pair), body, headers, deadline);
  }

  Request sending(Object json) {
    return new Request(operation, purpose, method, path, query, json, headers, deadline);
  }

  Request waiting(Duration limit, Map<String, String> told) {
    return new Request(operation, purpose, method, path, query, body, told, limit);
  }

  /** Keeps the path and the query that the address came with. */
  URI below(URI base) {
    String all = joined(base.getRawQuery(), query);
    return URI.create(
        base.getScheme()
            + "://"
            + base.getRawAuthority()
            + (path.isEmpty() ? base.getRawPath() : base.getRawPath().replaceFirst("/+$", ""))
            + path
            + (all.isEmpty() ? "" : "?" + all));
  }

  private static String joined(@Nullable String first, String second) {
    return Stream.of(first, second)
        .filter(part -> part != null && !part.isEmpty())
        .collect(Collectors.joining("&"));
  }
}
