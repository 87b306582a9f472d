package io.runnel.cli.admin;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.runnel.cli.config.AdminConfig;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.net.HostAndPort;
import java.security.MessageDigest;
import java.util.List;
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
  /** By these words the dashboard knows that a form for a token would be of no use. */
  private static final String SET_A_TOKEN = "Set admin.token in its configuration.";

  private static final String BEARER = "Bearer ";
  private static final Pattern LOOPBACK_NAME =
      Pattern.compile("localhost|127(\\.\\d{1,3}){3}|\\[?::1]?", Pattern.CASE_INSENSITIVE);

  private final boolean onLoopback;
  private final @Nullable Supplier<String> token;
  private final List<AdminConfig.Reader> readers;

  Guard(boolean onLoopback, @Nullable Supplier<String> token) {
    this(onLoopback, token, List.of());
  }

  Guard(boolean onLoopback, @Nullable Supplier<String> token, List<AdminConfig.Reader> readers) {
    this.onLoopback = onLoopback;
    this.token = token;
    this.readers = readers;
  }

  Viewer admit(HttpServerRequest request) {
    Viewer viewer = bearer(request);
    if (viewer == null) {
      if (!onLoopback) {
        throw new Refusal(
            401,
            hasTokens()
                ? "Send admin.token, or a reader's token, as Authorization: Bearer. The runnel command reads it from --token-file."
                : "Off loopback the API needs a token, and this Runnel has none. " + SET_A_TOKEN);
      }
      refuseOtherSites(request);
      viewer = Viewer.ADMIN;
    }
    // A page on another site cannot send this type without a preflight, which is never granted.
    String type = Objects.toString(request.getHeader("Content-Type"), "").toLowerCase(Locale.ROOT);
    if (request.method().equals(HttpMethod.POST) && !type.startsWith("application/json")) {
      throw new Refusal(415, "Send JSON, with Content-Type: application/json.");
    }
    return viewer;
  }

  private boolean hasTokens() {
    return token != null || !readers.isEmpty();
  }

  /** Should two files come to hold one token, it counts for the lesser. */
  private @Nullable Viewer bearer(HttpServerRequest request) {
    String header = request.getHeader("Authorization");
    if (header == null || !header.regionMatches(true, 0, BEARER, 0, BEARER.length())) {
      return null;
    }
    String given = header.substring(BEARER.length()).strip();
    for (AdminConfig.Reader reader : readers) {
      if (isSame(given, reader.token())) {
        return new Viewer(false, reader.repositories());
      }
    }
    return token != null && isSame(given, token) ? Viewer.ADMIN : null;
  }

  private static boolean isSame(String given, Supplier<String> known) {
    return !given.isEmpty()
        && MessageDigest.isEqual(given.getBytes(UTF_8), known.get().strip().getBytes(UTF_8));
  }

  private void refuseOtherSites(HttpServerRequest request) {
    // A site that points its own name at 127.0.0.1 counts as the same origin, but keeps that name.
    HostAndPort host = request.authority();
    if (host == null || !LOOPBACK_NAME.matcher(host.host()).matches()) {
      throw new Refusal(
          403,
          "Call this API as localhost or 127.0.0.1, or send admin.token as Authorization: Bearer."
              + (hasTokens() ? "" : " " + SET_A_TOKEN));
    }
    String origin = request.getHeader("Origin");
    String site = request.getHeader("Sec-Fetch-Site");
    if ((origin != null
            && !origin.equalsIgnoreCase(request.scheme() + "://" + request.getHeader("Host")))
        || (site != null && !site.equals("same-origin") && !site.equals("none"))) {
      throw new Refusal(403, "A page on another site may not use this API.");
    }
  }
}
