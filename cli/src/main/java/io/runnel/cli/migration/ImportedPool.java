package io.runnel.cli.migration;

import static java.time.Duration.ofDays;
import static java.time.Duration.ofSeconds;
import static java.util.Objects.requireNonNull;

import io.runnel.actuator.pool.Declaration;
import io.runnel.actuator.pool.Hras;
import io.runnel.actuator.pool.Kind;
import io.runnel.actuator.pool.Names;
import io.runnel.actuator.pool.Ref;
import io.runnel.actuator.yaml.Node;
import io.runnel.actuator.yaml.Problems;
import io.runnel.schemas.Durations;
import io.runnel.schemas.PoolSpec;
import io.runnel.schemas.Schedule;
import io.runnel.schemas.Scope;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/**
 * The RunnerPool that scales an HRA's target as the HRA did. It has the HRA's name, and so the same
 * pool id and jobs.
 *
 * @param notes what did not carry over as it was
 */
public record ImportedPool(ObjectNode manifest, List<String> notes) {
  private static final int ARC_SCALE_DOWN_DELAY_SECONDS = 600;
  private static final Needs.Credential CONTROLLERS_SECRET =
      new Needs.Credential(null, "controller-manager", null, false);

  public static ImportedPool of(Declaration hra, Instant now) {
    ObjectNode manifest = JsonNodeFactory.instance.objectNode();
    manifest
        .put("apiVersion", Kind.RUNNER_POOL.apiVersion())
        .put("kind", Kind.RUNNER_POOL.toString());
    ObjectNode metadata = manifest.putObject("metadata").put("name", hra.name());
    // Without one, the namespace comes from whatever applies the manifest.
    if (namespace(hra) != null) {
      metadata.put("namespace", hra.namespace());
    }
    Node source = Node.of(hra.manifest(), hra.name(), new Problems());
    metadata.setAll((ObjectNode) Marks.of(source.get("metadata")).json());
    ImportedPool pool = new ImportedPool(manifest, new ArrayList<>());
    ObjectNode spec = manifest.putObject("spec");
    if (hra.fleet() != null) {
      spec.put("fleet", hra.fleet());
    }
    Ref target = requireNonNull(hra.target());
    spec.putObject("targetRef")
        .put("apiVersion", target.kind().apiVersion())
        .put("kind", target.kind().toString())
        .put("name", target.name());
    pool.scope(spec, hra);
    // ARC adds a runner for each job to its minimum. Without a trigger the minimum is only a floor.
    boolean triggered = isTriggered(hra);
    pool.limits(spec, hra, triggered);
    pool.schedules(spec, hra.spec(), triggered, now);
    return pool;
  }

  static Needs needs(Declaration hra) {
    List<String> polled = polled(hra);
    String own = hra.manifest().at("/spec/githubAPICredentialsFrom/secretRef/name").asString("");
    return new Needs(
        hra.fleet(),
        null,
        namespace(hra),
        hra.spec().scope(),
        Names.isValid(own)
            ? new Needs.Credential(namespace(hra), own, null, false)
            : CONTROLLERS_SECRET,
        polled.isEmpty(),
        polled,
        false,
        null,
        null);
  }

  private static @Nullable String namespace(Declaration hra) {
    boolean known =
        hra.manifest().at("/metadata/namespace").isString() || !hra.namespace().equals("default");
    return known ? hra.namespace() : null;
  }

  private static boolean isTriggered(Declaration hra) {
    return Hras.whyNotAdopted(hra.manifest(), null) == null;
  }

  /**
   * The only repositories whose jobs made the HRA grow. Empty if it had a webhook, or any could.
   */
  private static List<String> polled(Declaration hra) {
    Scope scope = hra.spec().scope();
    if (isTriggered(hra) || scope == null || scope.kind() == Scope.Kind.ENTERPRISE) {
      return List.of();
    }
    if (scope.kind() == Scope.Kind.REPOSITORY) {
      return List.of(scope.name());
    }
    return metrics(hra).anyMatch(ImportedPool::isOfBusyRunners)
        ? List.of()
        : counted(hra, scope.name());
  }

  private static List<String> counted(Declaration hra, String owner) {
    return metrics(hra)
        .flatMap(metric -> Hras.repositories(metric, owner).stream())
        .distinct()
        .toList();
  }

  private static Stream<JsonNode> metrics(Declaration hra) {
    return hra.manifest().at("/spec/metrics").valueStream();
  }

  private static boolean isOfBusyRunners(JsonNode metric) {
    return metric.path("type").asString("").equals("PercentageRunnersBusy");
  }

  /** The target would supply the scope, but with it the pool can be checked alone. */
  private void scope(ObjectNode spec, Declaration hra) {
    Scope scope = hra.spec().scope();
    if (scope == null) {
      notes.add(
          "Its target %s is not in these files, so its scope and the repositories to poll are not known. Check the name, and import the two together."
              .formatted(hra.target()));
      return;
    }
    spec.put(scope.kind().name().toLowerCase(Locale.ROOT), scope.name());
    if (scope.kind() != Scope.Kind.ORGANIZATION || counted(hra, scope.name()).isEmpty()) {
      return;
    }
    if (polled(hra).isEmpty()) {
      notes.add(
          "repositoryNames is left out: the HRA also grew for the rest of %s, and so does the pool."
              .formatted(scope.name()));
    } else {
      polled(hra).forEach(spec.putArray("repositories")::add);
      notes.add(
          "repositoryNames became repositories. Remove that to scale for all of %s, which needs a webhook or pull."
              .formatted(scope.name()));
    }
  }

  private void limits(ObjectNode spec, Declaration hra, boolean triggered) {
    JsonNode source = hra.manifest().path("spec");
    PoolSpec.Limits limits = hra.spec().limits();
    int idle = triggered ? limits.minIdle() : 0;
    for (JsonNode metric : source.path("metrics")) {
      if (isOfBusyRunners(metric)) {
        idle =
            (int)
                Math.min(
                    limits.maxRunners(), Math.max(idle, Hras.headroom(hra.manifest(), metric)));
        notes.add(
            "PercentageRunnersBusy became minIdle: "
                + idle
                + ", the runners that it kept idle in a full pool. Lower that if it is too many.");
      }
    }
    if (!triggered) {
      notes.add(
          polled(hra).isEmpty()
              ? "It had no workflowJob trigger, and Runnel scales by jobs. Give the fleet a webhook, pull or poll."
              : "It had no workflowJob trigger, and Runnel scales by jobs, so the fleet has to poll "
                  + String.join(", ", polled(hra))
                  + ".");
    }
    spec.put("maxRunners", limits.maxRunners())
        .put("minRunners", limits.minRunners())
        .put("minIdle", idle);
    int delay =
        source.path("scaleDownDelaySecondsAfterScaleOut").asInt(ARC_SCALE_DOWN_DELAY_SECONDS);
    spec.put("scaleDownDelay", Durations.format(ofSeconds(Math.max(0, delay))));
    if (triggered) {
      spec.put(
          "reservationTimeout", Durations.format(requireNonNull(hra.spec().reservationTimeout())));
    }
  }

  private void schedules(ObjectNode spec, PoolSpec hra, boolean triggered, Instant now) {
    for (Schedule schedule : hra.schedules()) {
      Schedule.Recurring window = (Schedule.Recurring) schedule.window();
      String subject = "The scheduled override that starts at " + window.start();
      boolean once = window.frequency() == Schedule.Frequency.ONCE;
      Instant last = once ? window.start() : window.until();
      if (!window.end().isAfter(window.start())
          || (last != null
              && last.plus(Duration.between(window.start(), window.end())).isBefore(now))) {
        notes.add(subject + " is over, and was left out.");
      } else if (window.frequency() != Schedule.Frequency.DAILY
          && window.frequency() != Schedule.Frequency.WEEKLY) {
        notes.add(
            subject
                + " was LEFT OUT: a RunnerPool's schedules repeat by the day or the week. Keep the HRA if you need it.");
      } else {
        if (last != null || window.start().isAfter(now)) {
          notes.add(
              subject + " now applies at once and for ever: a schedule has no first or last day.");
        }
        Integer min = schedule.minRunners();
        days(
            spec, window, min == null ? null : Math.min(min, hra.limits().maxRunners()), triggered);
      }
    }
  }

  /** A schedule lasts a day at most, so a longer window becomes several. */
  private static void days(
      ObjectNode spec, Schedule.Recurring window, @Nullable Integer min, boolean triggered) {
    boolean daily = window.frequency() == Schedule.Frequency.DAILY;
    // 23:59:59 is a common way to write the end of a day.
    Instant end = window.end().plusSeconds(59).truncatedTo(ChronoUnit.MINUTES);
    Instant from = window.start().truncatedTo(ChronoUnit.MINUTES);
    for (int day = 0; day < (daily ? 1 : 7) && from.isBefore(end); day++) {
      Instant to = Collections.min(List.of(end, from.plus(ofDays(1))));
      ObjectNode schedule = spec.withArray("/schedules").addObject();
      if (!daily) {
        String name = from.atOffset(ZoneOffset.UTC).getDayOfWeek().name();
        schedule
            .putArray("days")
            .add(name.charAt(0) + name.substring(1, 3).toLowerCase(Locale.ROOT));
      }
      schedule.put("start", timeOfDay(from)).put("end", timeOfDay(to)).put("timeZone", "UTC");
      if (min != null) {
        schedule.put("minRunners", min);
        if (triggered) {
          schedule.put("minIdle", min);
        }
      }
      from = to;
    }
  }

  private static String timeOfDay(Instant time) {
    return LocalTime.ofInstant(time, ZoneOffset.UTC).toString();
  }
}
