package io.runnel.actuator.pool;

import static java.time.Duration.ofSeconds;

import io.runnel.actuator.yaml.Node;
import io.runnel.schemas.PoolSpec;
import io.runnel.schemas.Schedule;
import java.time.DateTimeException;
import java.time.DayOfWeek;
import java.time.Duration;
import java.time.ZoneId;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads a RunnerPool's spec. The CRD states the same rules for the API server. */
final class RunnerPools {
  static final String TEMPLATE = "template";
  static final int MAX_RUNNERS = 100_000;
  static final int MAX_SCHEDULES = 100;
  private static final int MAX_REPOSITORIES = 1_000;
  private static final int MAX_RANK = 1_000_000;

  /** GitHub's own limit. */
  private static final int MAX_RERUNS = 50;

  private static final Pattern TIME = Pattern.compile("([01]?\\d|2[0-3]):([0-5]\\d)|24:00");

  private static final List<String> TEMPLATE_ONLY =
      List.of("scaleSet", "containerMode", "proxy", "certificateAuthority");
  private static final Pattern SET_NAME = Pattern.compile("(?!\\s)[^,\\p{Cc}]{1,255}(?<!\\s)");

  private RunnerPools() {}

  /** Null for a pool with a template, and for a wrong reference. */
  static @Nullable Ref target(Node spec) {
    Node ref = spec.get("targetRef").only("apiVersion", "kind", "name");
    if (ref.isPresent() == spec.get(TEMPLATE).isPresent()) {
      spec.problem(
          "needs either targetRef or template, and not both. For GitHub's own runner image, write"
              + " template: {}.");
    }
    if (!ref.isPresent()) {
      return null;
    }
    Ref target = reference(ref, Kind.TARGETS, ref.get("kind").required().text(""));
    Node version = ref.get("apiVersion");
    if (target != null
        && !version.text(target.kind().apiVersion()).equals(target.kind().apiVersion())) {
      version.refuse(target.kind().apiVersion() + " for a " + target.kind());
    }
    return target;
  }

  static @Nullable Ref reference(Node ref, List<Kind> allowed, String title) {
    String name = Names.read(ref.get("name").required());
    for (Kind kind : allowed) {
      if (kind.toString().equals(title)) {
        return name == null ? null : new Ref(kind, name);
      }
    }
    if (ref.get("kind").isPresent()) {
      ref.get("kind").refuse("one of " + allowed);
    }
    return null;
  }

  static Workload template(Node spec, PoolSpec.Runners runners) {
    Node podSpec = spec.get(TEMPLATE).only("metadata", "spec").get("spec");
    List<Node> containers = podSpec.get("containers").items();
    if (!containers.isEmpty()
        && containers.stream().noneMatch(it -> it.get("name").text("").equals("runner"))) {
      podSpec
          .get("containers")
          .problem("has no container named runner. Give the runner's that name.");
    }
    if (!podSpec.get("restartPolicy").text("Never").equals("Never")) {
      podSpec.get("restartPolicy").refuse("Never, since a runner's configuration works only once");
    }
    return new Workload(Offer.UNKNOWN, podSpec, runners);
  }

  static PoolSpec spec(String name, Node spec, @Nullable Ref target, Workload workload) {
    spec.only(
        "fleet",
        "repository",
        "organization",
        "enterprise",
        "group",
        "repositories",
        "labels",
        "maxRunners",
        "minRunners",
        "minIdle",
        "maxRunnersPerRepository",
        "schedules",
        "priority",
        "weight",
        "scaleDownDelay",
        "reservationTimeout",
        "costPerHour",
        "draining",
        "targetRef",
        TEMPLATE,
        "scaleSet",
        "impliedLabels",
        "rerun",
        "containerMode",
        "proxy",
        "certificateAuthority");
    for (String field : TEMPLATE_ONLY) {
      if (target != null && spec.get(field).isPresent()) {
        spec.get(field)
            .problem(
                "is only for a pool with a template. Remove it, or replace targetRef with a template.");
      }
    }

    String set = scaleSet(spec, name);
    Offer offer = Offer.read(spec).or(workload.offer());
    if (offer.scope() == null && (target == null || !target.kind().isArcTarget())) {
      spec.problem("needs one of repository, organization and enterprise.");
    }
    PoolSpec.Limits limits = limits(spec);
    Duration timeout = spec.get("reservationTimeout").duration(Duration.ZERO);
    return new PoolSpec(
        target == null ? TEMPLATE : target.toString(),
        offer.scope(),
        offer.group(),
        atMost(MAX_REPOSITORIES, spec.get("repositories")).stream().map(Offer::repository).toList(),
        set != null
            ? offer.labelsOfSet(set)
            : spec.get("impliedLabels").flag(true)
                ? offer.allLabels(workload.podSpec())
                : offer.exactLabels(spec),
        workload.runners(),
        limits,
        atMost(MAX_SCHEDULES, spec.get("schedules")).stream()
            .map(schedule -> schedule(schedule, limits.maxRunners()))
            .toList(),
        spec.get("priority").integer(-MAX_RANK, MAX_RANK, 0),
        spec.get("weight").integer(1, MAX_RANK, 1),
        spec.get("scaleDownDelay").duration(ofSeconds(60)),
        timeout.isZero() ? null : timeout,
        spec.get("draining").flag(false),
        cost(spec.get("costPerHour")),
        set,
        rerunLimit(spec));
  }

  private static int rerunLimit(Node spec) {
    Node rerun = spec.get("rerun").only("limit");
    if (!rerun.isPresent() && spec.json().has("rerun")) {
      rerun.problem("is empty. For one re-run of each run, write rerun: {limit: 1}.");
    }
    return rerun.isPresent() ? rerun.get("limit").integer(0, MAX_RERUNS, 1) : 0;
  }

  /** Null for a classic pool. */
  private static @Nullable String scaleSet(Node spec, String pool) {
    Node set = spec.get("scaleSet").only("name");
    if (!set.isPresent()) {
      if (spec.json().has("scaleSet")) {
        set.problem("is empty. For a scale set with the pool's name, write scaleSet: {}.");
      }
      return null;
    }
    if (spec.get("impliedLabels").flag(false)) {
      spec.get("impliedLabels")
          .problem("cannot be true for a scale set. List each label under labels.");
    }
    for (String field : List.of("repositories", "reservationTimeout", "maxRunnersPerRepository")) {
      if (spec.get(field).isPresent()) {
        spec.get(field)
            .problem("is not for a scale set, since GitHub says which jobs a set gets. Remove it.");
      }
    }
    String name = set.get("name").text(pool);
    if (!SET_NAME.matcher(name).matches()) {
      set.get("name")
          .refuse("at most 255 characters long, with no comma and no space at either end");
    }
    return name;
  }

  static List<Node> atMost(int limit, Node list) {
    List<Node> items = list.items();
    if (items.size() > limit) {
      list.problem("has %d entries, but the limit is %d.".formatted(items.size(), limit));
      return List.of();
    }
    return items;
  }

  private static PoolSpec.Limits limits(Node spec) {
    Integer max = spec.get("maxRunners").required().integer(0, MAX_RUNNERS);
    return new PoolSpec.Limits(
        Objects.requireNonNullElse(minimum(spec.get("minRunners"), max), 0),
        Objects.requireNonNullElse(max, 0),
        Objects.requireNonNullElse(minimum(spec.get("minIdle"), max), 0),
        spec.get("maxRunnersPerRepository").integer(1, MAX_RUNNERS));
  }

  private static @Nullable Integer minimum(Node field, @Nullable Integer max) {
    Integer min = field.integer(0, MAX_RUNNERS);
    if (min != null && max != null && min > max) {
      field.problem(
          "is %d, but maxRunners is %d. Lower it, or raise maxRunners.".formatted(min, max));
    }
    return min;
  }

  static double cost(Node field) {
    String text = field.text("0");
    if (!text.matches("(\\d{1,12}(\\.\\d{0,20})?|\\.\\d{1,20})([eE][-+]?\\d{1,2})?")) {
      field.refuse("a number that is not negative, such as 0.48");
      return 0;
    }
    return Double.parseDouble(text);
  }

  private static Schedule schedule(Node schedule, int poolMax) {
    schedule.only("days", "start", "end", "timeZone", "minRunners", "maxRunners", "minIdle");
    EnumSet<DayOfWeek> days = EnumSet.noneOf(DayOfWeek.class);
    schedule.get("days").items().forEach(day -> days.add(day(day)));
    Integer max = schedule.get("maxRunners").integer(0, MAX_RUNNERS);
    Integer ceiling = Objects.requireNonNullElse(max, poolMax);
    return new Schedule(
        new Schedule.Weekly(
            List.copyOf(days.isEmpty() ? EnumSet.allOf(DayOfWeek.class) : days),
            minute(schedule.get("start")),
            minute(schedule.get("end")),
            zone(schedule.get("timeZone"))),
        minimum(schedule.get("minRunners"), ceiling),
        max,
        minimum(schedule.get("minIdle"), ceiling));
  }

  private static DayOfWeek day(Node field) {
    String text = field.text("").toUpperCase(Locale.ROOT);
    for (DayOfWeek day : DayOfWeek.values()) {
      if (text.length() >= 3 && day.name().startsWith(text)) {
        return day;
      }
    }
    field.refuse("a day of the week, such as Mon or Monday");
    return DayOfWeek.MONDAY;
  }

  private static int minute(Node field) {
    Matcher time = TIME.matcher(field.required().text("00:00"));
    if (!time.matches()) {
      field.refuse("a time of day, such as \"09:00\"");
      return 0;
    }
    return time.group(1) == null
        ? 0
        : Integer.parseInt(time.group(1)) * 60 + Integer.parseInt(time.group(2));
  }

  private static String zone(Node field) {
    try {
      return ZoneId.of(field.text("UTC")).getId();
    } catch (DateTimeException e) {
      field.refuse("an IANA time zone, such as Europe/Berlin");
      return "UTC";
    }
  }
}
