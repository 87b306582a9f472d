package io.runnel.github;

import io.runnel.schemas.Internal;
import java.math.BigInteger;
import java.net.InetAddress;
import java.net.URI;
import java.net.UnknownHostException;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads NO_PROXY. An entry that makes no sense matches nothing, and no name is looked up. */
@Internal
public final class NoProxy {
  private static final String OCTET = "(25[0-5]|2[0-4]\\d|1?\\d?\\d)";
  private static final Pattern IPV4 = Pattern.compile(OCTET + "(\\." + OCTET + "){3}");
  private static final Pattern RANGE = Pattern.compile("([^/]+)(?:/(\\d{1,3}))?");

  private NoProxy() {}

  public static boolean exempts(String list, URI url) {
    String host = hostOf(url);
    int port =
        url.getPort() >= 0 ? url.getPort() : "https".equalsIgnoreCase(url.getScheme()) ? 443 : 80;
    return Stream.of(list.toLowerCase(Locale.ROOT).split("[,\\s]+"))
        .map(entry -> entry.replaceFirst("^https?://", ""))
        .flatMap(entry -> Stream.of(entry, entry.replaceFirst(":" + port + "$", "")))
        .anyMatch(entry -> entry.equals("*") || matches(entry, host));
  }

  /** As in Go, no proxy from the environment is used for these. */
  public static boolean isLoopback(URI url) {
    return hostOf(url).matches("localhost|127(\\.\\d+){3}|\\[::1]");
  }

  private static String hostOf(URI url) {
    return String.valueOf(url.getHost()).toLowerCase(Locale.ROOT);
  }

  private static boolean matches(String entry, String host) {
    byte[] address = address(host);
    if (address == null) {
      String domain = entry.replaceFirst("^\\*?\\.", "");
      return host.equals(domain) || host.endsWith("." + domain);
    }
    Matcher range = RANGE.matcher(entry);
    byte[] network = range.matches() ? address(range.group(1)) : null;
    if (network == null || network.length != address.length) {
      return false;
    }
    int free = range.group(2) == null ? 0 : 8 * network.length - Integer.parseInt(range.group(2));
    return new BigInteger(1, network).xor(new BigInteger(1, address)).bitLength() <= free;
  }

  private static byte @Nullable [] address(String text) {
    boolean v6 = text.contains(":");
    if (!v6 && !IPV4.matcher(text).matches()) {
      return null;
    }
    try {
      // What stands in brackets is never taken for a name.
      return InetAddress.getByName(v6 && !text.startsWith("[") ? "[" + text + "]" : text)
          .getAddress();
    } catch (UnknownHostException e) {
      return null;
    }
  }
}
