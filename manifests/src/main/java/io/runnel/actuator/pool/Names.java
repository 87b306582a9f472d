package io.runnel.actuator.pool;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.runnel.actuator.yaml.Node;
import io.runnel.schemas.Internal;
import io.runnel.schemas.PoolSpec;
import io.runnel.schemas.Scope;
import io.runnel.schemas.Sha256;
import java.util.Locale;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The names of runners, as each kind of target makes them, and of what Runnel creates. */
public final class Names {
  private static final String RANDOM = "[a-z0-9]";
  private static final int RANDOM_LENGTH = 8;

  /** Kubernetes cuts a generateName to this, and adds five characters. */
  private static final int MAX_GENERATED_PREFIX = 58;

  private static final int MAX_LABEL = 63;

  private static final Pattern OBJECT =
      Pattern.compile("[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*");
  private static final Pattern OWNER = Pattern.compile("\\w[\\w.-]{0,99}");
  private static final Pattern REPOSITORY = Pattern.compile(OWNER + "/(?!\\.+$)[\\w.-]{1,100}");

  private Names() {}

  static PoolSpec.Runners ofTarget(Ref target, boolean oneJob) {
    String whole = target.name() + "-";
    if (target.kind() == Kind.STATEFUL_SET) {
      return new PoolSpec.Runners(oneJob, whole, "[0-9]+");
    }
    String prefix = cut(whole, MAX_GENERATED_PREFIX);
    int room = MAX_GENERATED_PREFIX - prefix.length();
    String middle =
        switch (target.kind()) {
          case RUNNER_SET -> "";
          case RUNNER_DEPLOYMENT -> room > 5 ? RANDOM + "{5}-" : RANDOM + "{" + room + "}";
          default -> room > 10 ? RANDOM + "{1,10}-" : RANDOM + "{0," + room + "}-?";
        };
    String ordinal = target.kind() == Kind.RUNNER_SET ? "-0" : "";
    return new PoolSpec.Runners(oneJob, prefix, middle + RANDOM + "{5}" + ordinal);
  }

  /**
   * The mark in the middle tells this pool's registrations from any other's. The container hooks
   * name a job's pod by the first 54 characters of its runner's name.
   */
  static PoolSpec.Runners ofTemplate(
      String cluster, String tag, String namespace, String pool, boolean hooks) {
    String mark = digest(cluster + "/" + namespace + "/" + pool);
    String prefix =
        cut(pool.replace('.', '-'), (hooks ? 36 : 44) - tag.length()) + tag + "-" + mark + "-";
    return new PoolSpec.Runners(true, prefix, RANDOM + "{" + RANDOM_LENGTH + "}");
  }

  /**
   * By this a hub knows a joined cluster's runners. The mark would not do, since a cluster could
   * search for a pool's name that gives another's.
   */
  @Internal
  public static String tagOf(String cluster) {
    return "-" + digest(cluster);
  }

  @Internal
  public static Predicate<String> taggedFor(String cluster) {
    return Pattern.compile(
            "[a-z0-9-]{1,44}"
                + tagOf(cluster)
                + "-[0-9a-f]{8}-"
                + RANDOM
                + "{"
                + RANDOM_LENGTH
                + "}")
        .asMatchPredicate();
  }

  /** Whether it could be the pattern of some kind of target, none of which is slow to match. */
  @Internal
  public static boolean isUsual(PoolSpec.Runners runners) {
    return runners
        .nameSuffix()
        .matches("(\\[a-z0-9]\\{\\d\\d?(,\\d\\d?)?}|\\[0-9]\\+$|-[?0]?){0,5}");
  }

  public static String newRunner(PoolSpec.Runners runners) {
    return runners.namePrefix() + UUID.randomUUID().toString().substring(0, RANDOM_LENGTH);
  }

  public static Predicate<String> madeBy(PoolSpec.Runners runners) {
    return Pattern.compile(Pattern.quote(runners.namePrefix()) + runners.nameSuffix())
        .asMatchPredicate();
  }

  /** The text itself if it is valid as a label's value and as a name; else a stand-in that is. */
  public static String safe(String text) {
    if (text.length() <= MAX_LABEL && isValid(text)) {
      return text;
    }
    String plain = text.toLowerCase(Locale.ROOT).replaceAll("[^a-z0-9]+", "-");
    return (cut(plain, MAX_LABEL - 9) + "-" + digest(text)).replaceFirst("^-+", "");
  }

  public static String digest(String text) {
    return Sha256.of(text.getBytes(UTF_8)).toString().substring(0, 8);
  }

  /** Whether Kubernetes takes this as an object's name. */
  public static boolean isValid(String name) {
    return name.length() <= 253 && OBJECT.matcher(name).matches();
  }

  /** Whether GitHub could have a scope of this name. */
  public static boolean isValid(Scope scope) {
    Pattern form = scope.kind() == Scope.Kind.REPOSITORY ? REPOSITORY : OWNER;
    return form.matcher(scope.name()).matches();
  }

  private static String cut(String text, int length) {
    return text.substring(0, Math.min(text.length(), length));
  }

  /** Null if the field is absent or wrong. */
  static @Nullable String read(Node field) {
    String name = field.text();
    if (name != null && !isValid(name)) {
      field.refuse("the name of a Kubernetes object");
      return null;
    }
    return name;
  }
}
