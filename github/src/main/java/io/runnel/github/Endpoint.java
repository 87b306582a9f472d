package io.runnel.github;

import java.net.URI;
import java.util.Locale;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A server, and the way to it.
 *
 * @param url for GitHub, the root of its REST API
 * @param caCertificates PEM certificates to trust besides the JVM's own
 * @param environment where HTTPS_PROXY, HTTP_PROXY and NO_PROXY are looked up
 */
public record Endpoint(
    URI url, @Nullable Supplier<String> caCertificates, Map<String, String> environment) {
  /** Reached directly, with the JVM's own trust. */
  public static Endpoint of(URI url) {
    return new Endpoint(url, null, Map.of());
  }

  /** The API of github.com, of a ghe.com subdomain or of a GitHub Enterprise Server. */
  public static URI apiUrlOf(URI web) {
    String host = String.valueOf(web.getHost()).toLowerCase(Locale.ROOT);
    return isCloud(host)
        ? URI.create("https://api." + host.replaceFirst("^(www|api)\\.", ""))
        : URI.create(web.getScheme() + "://" + web.getRawAuthority() + "/api/v3");
  }

  /** The reverse of {@link #apiUrlOf}. */
  URI webUrl() {
    return isCloud()
        ? URI.create("https://" + url.getHost().replaceFirst("(?i)^api\\.", ""))
        : URI.create(url.toString().replaceFirst("(/api/v3)?/*$", ""));
  }

  /** Whether GitHub runs it. A GitHub Enterprise Server has no rate limits unless they are set. */
  boolean isCloud() {
    return isCloud(String.valueOf(url.getHost()).toLowerCase(Locale.ROOT));
  }

  private static boolean isCloud(String host) {
    return host.matches("((www|api)\\.)?github\\.com|.+\\.ghe\\.com");
  }

  @Override
  public String toString() {
    return url.getScheme() + "://" + url.getHost() + (url.getPort() < 0 ? "" : ":" + url.getPort());
  }
}
