package io.runnel.cli.config;

import io.runnel.schemas.Durations;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.URISyntaxException;
import java.time.Duration;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The forms of values, which are the same in the file and on the command line. Each method throws
 * an IllegalArgumentException whose message can be shown.
 */
public final class Forms {
  private static final Pattern ADDRESS = Pattern.compile("(?:\\[([^]]+)]|([^:/\\s]*)):(\\d{1,5})");
  private static final int MAX_PORT = 65_535;

  private Forms() {}

  /** Of a fleet or a cluster. It becomes part of URLs, keys and Kubernetes names. */
  public static String name(String text) {
    return matching(
        text,
        "[A-Za-z0-9]([A-Za-z0-9._-]{0,61}[A-Za-z0-9])?",
        "a name of up to 63 letters, digits, dots, dashes and underscores, with a letter or digit at each end");
  }

  public static String topicPrefix(String text) {
    return matching(
        text,
        "[A-Za-z0-9._-]{1,150}",
        "a topic prefix of up to 150 letters, digits, dots, dashes and underscores");
  }

  public static String namespace(String text) {
    return matching(
        text,
        "[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?",
        "a namespace: up to 63 lower-case letters, digits and dashes");
  }

  static String organization(String text) {
    return matching(text, "[\\w.-]+", "an organization's name, such as acme");
  }

  static String owner(String text) {
    return matching(
        text, "(enterprises/)?[\\w.-]+", "an owner, such as acme or enterprises/acme-inc");
  }

  public static String repository(String text) {
    return matching(text, "[\\w.-]+/[\\w.-]+", "a repository, such as acme/app");
  }

  static String repositories(String text) {
    if (!text.strip().matches("[\\w.*-]+(/[\\w.*-]+)?")) {
      throw new IllegalArgumentException(
          "\""
              + text
              + "\" is not an owner or a repository, such as acme, acme/app or acme/billing-*.");
    }
    return text.strip();
  }

  static String scope(String text) {
    return matching(
        text, "[\\w.-]+(/[\\w.-]+)?", "a scope, such as acme, acme/app or enterprises/acme-inc");
  }

  public static String servers(String text) {
    for (String server : text.split(",", -1)) {
      if (!ADDRESS.matcher(server.strip().replaceFirst("^\\w+://", "")).matches()) {
        throw new IllegalArgumentException(
            "\"" + text + "\" is not HOST:PORT, or several with commas.");
      }
    }
    return text;
  }

  /** As Go writes it: no host means every interface. */
  @SuppressWarnings("AddressSelection") // A listener binds one address.
  public static InetSocketAddress address(String text) {
    Matcher parts = ADDRESS.matcher(text);
    if (!parts.matches() || Integer.parseInt(parts.group(3)) > MAX_PORT) {
      throw new IllegalArgumentException(
          "\"" + text + "\" is not an address. Write HOST:PORT, or :PORT for every interface.");
    }
    String host = Objects.requireNonNullElse(parts.group(1), parts.group(2));
    int port = Integer.parseInt(parts.group(3));
    var address = host.isEmpty() ? new InetSocketAddress(port) : new InetSocketAddress(host, port);
    if (address.isUnresolved()) {
      throw new IllegalArgumentException("the host \"" + host + "\" is unknown.");
    }
    return address;
  }

  /** The text is not quoted back, since a URL can hold a password. */
  public static URI url(String text) {
    String rule =
        "write a URL that starts with https:// or http://, with no user name or password in it.";
    try {
      URI url = new URI(text.strip());
      if (url.getHost() == null
          || url.getRawUserInfo() != null
          || !Objects.toString(url.getScheme(), "").matches("https?")) {
        throw new IllegalArgumentException(rule);
      }
      return url;
    } catch (URISyntaxException e) {
      throw new IllegalArgumentException(rule);
    }
  }

  /** A URL that paths are appended to. */
  public static URI root(String text) {
    return url(text.strip().replaceFirst("/+$", ""));
  }

  public static Duration duration(String text) {
    Duration duration = Durations.parse(text);
    if (duration.isNegative()) {
      throw new IllegalArgumentException("\"" + text + "\" is negative.");
    }
    return duration;
  }

  /** Something repeats, or is given up on, after this long. */
  static Duration period(String text) {
    Duration duration = Durations.parse(text);
    if (duration.toMillis() < 100) {
      throw new IllegalArgumentException("\"" + text + "\" is too short. The least is 100ms.");
    }
    return duration;
  }

  static long id(String text) {
    return number(text, Long.MAX_VALUE);
  }

  static long number(String text, long max) {
    try {
      long number = Long.parseLong(text.strip());
      if (number >= 1 && number <= max) {
        return number;
      }
    } catch (NumberFormatException e) {
      // The same answer as for a number out of range.
    }
    throw new IllegalArgumentException(
        "\""
            + text
            + "\" is not a whole number from 1"
            + (max == Long.MAX_VALUE ? " up." : " to " + max + "."));
  }

  private static String matching(String text, String pattern, String what) {
    if (!text.matches(pattern)) {
      throw new IllegalArgumentException("\"" + text + "\" is not " + what + ".");
    }
    return text;
  }

  static int jobs(String text) {
    if (!text.strip().matches("[1-9]\\d{2,8}")) {
      throw new IllegalArgumentException(
          "write a whole number of at least 100 in digits alone, such as 100000.");
    }
    return Integer.parseInt(text.strip());
  }
}
