package io.runnel.github;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.InetSocketAddress;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.Base64;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * The proxy that HTTPS_PROXY or HTTP_PROXY names.
 *
 * @param authorization the value of Proxy-Authorization
 */
record Proxy(InetSocketAddress address, @Nullable String authorization) {
  /** Null if the endpoint is reached directly. */
  static @Nullable Proxy of(Endpoint endpoint) {
    URI url = endpoint.url();
    String variable = "https".equalsIgnoreCase(url.getScheme()) ? "HTTPS_PROXY" : "HTTP_PROXY";
    String value = lookUp(endpoint, variable);
    if (value.isEmpty()
        || NoProxy.isLoopback(url)
        || NoProxy.exempts(lookUp(endpoint, "NO_PROXY"), url)) {
      return null;
    }
    try {
      URI proxy = new URI(value.contains("://") ? value : "http://" + value).parseServerAuthority();
      if (!"http".equalsIgnoreCase(proxy.getScheme()) || proxy.getHost() == null) {
        throw malformed(variable);
      }
      String user = proxy.getUserInfo();
      return new Proxy(
          InetSocketAddress.createUnresolved(
              proxy.getHost(), proxy.getPort() < 0 ? 80 : proxy.getPort()),
          user == null
              ? null
              : "Basic " + Base64.getEncoder().encodeToString(user.getBytes(UTF_8)));
    } catch (URISyntaxException e) {
      throw malformed(variable);
    }
  }

  private static String lookUp(Endpoint endpoint, String variable) {
    String upper = endpoint.environment().getOrDefault(variable, "").strip();
    return upper.isEmpty()
        ? endpoint.environment().getOrDefault(variable.toLowerCase(Locale.ROOT), "").strip()
        : upper;
  }

  /** The value is left out, since it can hold a password. */
  private static IllegalArgumentException malformed(String variable) {
    return new IllegalArgumentException(
        variable + " must have the form http://[user:password@]host:port.");
  }

  @Override
  public String toString() {
    return address.getHostString() + ":" + address.getPort();
  }
}
