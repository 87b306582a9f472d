package io.runnel.cli.admin;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.net.HostAndPort;
import java.security.MessageDigest;
import java.util.Locale;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Decides who may use the API. On loopback there is no token to tell a user from a web page in that
 * user's browser, so the guard reads the headers that a page cannot forge.
 */
final class Guard {
  private static final String BEARER = "Bearer ";
  private static final Pattern LOOPBACK_NAME =
      Pattern.compile("localhost|127(\\.\\d{1,3}){3}|\\[?::1]?", Pattern.CASE_INSENSITIVE);

  private final boolean onLoopback;
  private final @Nullable Supplier<String> token;

  Guard(boolean onLoopback, @Nullable Supplier<String> token) {
    this.onLoopback = onLoopback;
    this.token = token;
  }

  void admit(HttpServerRequest request) {
    if (!bearsToken(request)) {
      if (!onLoopback) {
        throw new Refusal(
            401,
            token == null
                ? "Off loopback the API needs a token, and this Runnel has none. Set admin.token in its configuration."
                : "Send admin.token as Authorization: Bearer. The runnel command reads it from --token-file.");
      }
      refuseOtherSites(request);
    }
    // A page on another site cannot send this type without a preflight, which is never granted.
    String type = Objects.toString(request.getHeader("Content-Type"), "").toLowerCase(Locale.ROOT);
    if (request.method().equals(HttpMethod.POST) && !type.startsWith("application/json")) {
      throw new Refusal(415, "Send JSON, with Content-Type: application/json.");
    }
  }

  private boolean bearsToken(HttpServerRequest request) {
    String header = request.getHeader("Authorization");
    if (token == null
        || header == null
        || !header.regionMatches(true, 0, BEARER, 0, BEARER.length())) {
      return false;
    }
    String given = header.substring(BEARER.length()).strip();
    return !given.isEmpty()
        && MessageDigest.isEqual(given.getBytes(UTF_8), token.get().getBytes(UTF_8));
  }

  private static void refuseOtherSites(HttpServerRequest request) {
    // A site that points its own name at 127.0.0.1 counts as the same origin, but keeps that name.
    HostAndPort host = request.authority();
    if (host == null || !LOOPBACK_NAME.matcher(host.host()).matches()) {
      throw new Refusal(
          403,
          "Call this API as localhost or 127.0.0.1, or send admin.token as Authorization: Bearer.");
    }
    String origin = request.getHeader("Origin");
    String site = request.getHeader("Sec-Fetch-Site");
    if ((origin != null && !origin.equalsIgnoreCase("http://" + request.getHeader("Host")))
        || (site != null && !site.equals("same-origin") && !site.equals("none"))) {
      throw new Refusal(403, "A page on another site may not use this API.");
    }
  }
}
