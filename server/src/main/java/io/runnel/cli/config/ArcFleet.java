package io.runnel.cli.config;

import io.runnel.actuator.ServedFleet;
import io.runnel.github.Credentials;
import io.runnel.github.Endpoint;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Option;

/** The fleet {@code default}, from the flags and variables of ARC's webhook server. */
public final class ArcFleet {
  private static final String NAME = "default";
  private static final Logger LOG = LoggerFactory.getLogger(ArcFleet.class);

  /** The flags that were given, under the names of their variables. */
  private final Map<String, String> flags = new TreeMap<>();

  @Option(
      names = "--github-webhook-secret-token",
      order = 1,
      paramLabel = "SECRET",
      description = "The webhook's secret. Variable: GITHUB_WEBHOOK_SECRET_TOKEN.")
  @Nullable String secret;

  @Option(
      names = "--github-token",
      order = 2,
      paramLabel = "TOKEN",
      description = "A token for GitHub's API. Variable: GITHUB_TOKEN.")
  @Nullable String token;

  @Option(
      names = "--github-app-id",
      order = 3,
      paramLabel = "ID",
      description = "A GitHub App, used if there is no token. Variable: GITHUB_APP_ID.")
  @Nullable String appId;

  @Option(
      names = "--github-app-installation-id",
      order = 4,
      paramLabel = "ID",
      description =
          "Its installation; discovered if left out. Variable: GITHUB_APP_INSTALLATION_ID.")
  @Nullable String installationId;

  @Option(
      names = "--github-app-private-key",
      order = 5,
      paramLabel = "KEY",
      description = "Its key, as a file's path or as PEM text. Variable: GITHUB_APP_PRIVATE_KEY.")
  @Nullable String privateKey;

  @Option(
      names = "--github-url",
      order = 6,
      paramLabel = "URL",
      description =
          "The root of GitHub's API. Variable: GITHUB_URL, or GITHUB_ENTERPRISE_URL for a server's own address.")
  @Nullable String url;

  @Option(
      names = "--watch-namespace",
      order = 7,
      paramLabel = "NAME",
      description = "Take pools from this namespace only.")
  @Nullable String namespace;

  @Option(names = "--github-upload-url", hidden = true)
  @Nullable String uploadUrl;

  @Option(names = "--github-basicauth-username", hidden = true)
  @Nullable String username;

  @Option(names = "--github-basicauth-password", hidden = true)
  @Nullable String password;

  @Option(names = "--runner-github-url", hidden = true)
  @Nullable String runnerUrl;

  @Option(names = "--queue-limit", hidden = true)
  @Nullable String queueLimit;

  /**
   * The file's fleets, or else this one. Says which flags and variables have no effect.
   *
   * @throws IllegalArgumentException with a message that can be shown
   */
  public List<FleetConfig> unless(Config config, Map<String, String> environment) {
    for (OptionSpec option : CommandSpec.forAnnotatedObject(this).options()) {
      String variable =
          option.longestName().substring(2).toUpperCase(Locale.ROOT).replace('-', '_');
      flags.compute(variable, (key, old) -> option.getValue());
    }
    if (!config.fleets().isEmpty()) {
      flags
          .keySet()
          .forEach(
              key -> LOG.warn("{} does not apply: the configuration file has fleets.", flag(key)));
      return config.fleets();
    }
    Map<String, String> given = new HashMap<>(environment);
    given.keySet().removeIf(key -> !key.startsWith("GITHUB_"));
    given.putAll(flags);
    // ARC's chart sets what is unused to nothing, and its flags default to 0.
    given
        .entrySet()
        .removeIf(
            entry ->
                entry.getValue().isBlank()
                    || (entry.getKey().endsWith("_ID") && entry.getValue().equals("0")));
    sayWhatDoesNotApply(given);
    Secret secret = read(given, "GITHUB_WEBHOOK_SECRET_TOKEN", Secret::of);
    String namespace = read(given, "WATCH_NAMESPACE", Forms::namespace);
    return List.of(
        new FleetConfig(
            NAME,
            new Endpoint(api(given), null, environment),
            secret == null ? List.of() : List.of(secret),
            credentials(given),
            namespace == null
                ? List.of()
                : List.of(new ServedFleet.Namespace(namespace, List.of())),
            null,
            null));
  }

  private void sayWhatDoesNotApply(Map<String, String> given) {
    String basic =
        "GitHub's API takes no password. Give a token or an App, and for a proxy set HTTPS_PROXY.";
    new TreeMap<>(
            Map.of(
                "GITHUB_UPLOAD_URL", "Runnel uploads nothing.",
                "GITHUB_BASICAUTH_USERNAME", basic,
                "GITHUB_BASICAUTH_PASSWORD", basic,
                "RUNNER_GITHUB_URL",
                    "a runner gets that address from ARC, or in its just-in-time configuration.",
                "QUEUE_LIMIT", "deliveries wait in Kafka, not in memory."))
        .forEach(
            (key, why) -> {
              if (given.containsKey(key)) {
                LOG.warn("{} does not apply: {}", spelling(key), why);
              }
            });
  }

  private URI api(Map<String, String> given) {
    URI server =
        flags.containsKey("GITHUB_URL") && given.containsKey("GITHUB_URL")
            ? null
            : read(given, "GITHUB_ENTERPRISE_URL", Forms::root);
    URI api = server != null ? Endpoint.apiUrlOf(server) : read(given, "GITHUB_URL", Forms::root);
    if (api == null || "github.com".equalsIgnoreCase(api.getHost())) {
      return URI.create("https://api.github.com");
    }
    if (api.getScheme().equals("http")) {
      LOG.warn("{} is not encrypted: credentials travel to it in the clear.", api);
    }
    return api;
  }

  private @Nullable Credentials credentials(Map<String, String> given) {
    Secret token = read(given, "GITHUB_TOKEN", text -> Secret.of(text.strip()));
    if (token != null) {
      return new Credentials.Token(token);
    }
    String id = read(given, "GITHUB_APP_ID", String::strip);
    Long installation = read(given, "GITHUB_APP_INSTALLATION_ID", Forms::id);
    if (id == null && installation == null && !given.containsKey("GITHUB_APP_PRIVATE_KEY")) {
      return null;
    }
    if (id == null || !given.containsKey("GITHUB_APP_PRIVATE_KEY")) {
      throw new IllegalArgumentException(
          "A GitHub App needs both GITHUB_APP_ID and GITHUB_APP_PRIVATE_KEY, or their flags.");
    }
    return read(
        given,
        "GITHUB_APP_PRIVATE_KEY",
        key -> {
          var app =
              new Credentials.App(
                  id, isFile(key) ? Secret.inFile(Path.of(key)) : Secret.of(key), installation);
          app.checkKey();
          return app;
        });
  }

  private static boolean isFile(String text) {
    try {
      return Files.exists(Path.of(text));
    } catch (InvalidPathException e) {
      return false;
    }
  }

  private <T> @Nullable T read(Map<String, String> given, String key, Function<String, T> parser) {
    String text = given.get(key);
    try {
      return text == null ? null : parser.apply(text);
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(spelling(key) + " is wrong: " + e.getMessage(), e);
    }
  }

  private String spelling(String key) {
    return flags.containsKey(key) ? flag(key) : key;
  }

  private static String flag(String key) {
    return "--" + key.toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
