package io.runnel.actuator.pool;

import static java.time.Duration.ofMinutes;

import io.runnel.actuator.yaml.Node;
import io.runnel.schemas.Durations;
import io.runnel.schemas.Internal;
import io.runnel.schemas.PoolSpec;
import io.runnel.schemas.Schedule;
import io.runnel.schemas.Scope;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.MissingNode;

/** Reads ARC's HorizontalRunnerAutoscalers as ARC does. Unknown keys are ARC's business. */
public final class Hras {
  private static final Duration DEFAULT_DURATION = ofMinutes(10);
  private static final String COUNTS_JOBS = "TotalNumberOfQueuedAndInProgressWorkflowRuns";

  private Hras() {}

  /** Why an HRA is no pool, with the way out; null if it is one. */
  public static @Nullable String whyNotAdopted(JsonNode hra, @Nullable Scope scope) {
    if (!trigger(hra).isMissingNode()) {
      return null;
    }
    return ("It has no workflowJob trigger, so Runnel leaves it alone. To adopt it, add"
            + " scaleUpTriggers: [{githubEvent: {workflowJob: {}}}], or let runnel import make a RunnerPool of it. "
            + Objects.requireNonNullElse(metricsAdvice(hra, scope), ""))
        .strip();
  }

  /** ARC adds reservations to what its metrics give, so with both a job would count twice. */
  static @Nullable String metricsAdvice(JsonNode hra, @Nullable Scope scope) {
    List<String> advice = new ArrayList<>();
    for (JsonNode metric : hra.at("/spec/metrics")) {
      String type = metric.path("type").asString("");
      advice.add(
          type.equals(COUNTS_JOBS)
              ? "In place of %s, give the fleet a webhook or poll: {interval: 30s, repositories: %s}."
                  .formatted(type, polled(metric, scope))
              : "In place of %s, keep runners warm with minReplicas: %d (minIdle: %<d in a RunnerPool)."
                  .formatted(type, headroom(hra, metric)));
    }
    return advice.isEmpty()
        ? null
        : "Remove spec.metrics, or ARC would count each job twice. " + String.join(" ", advice);
  }

  static @Nullable Ref target(Node spec) {
    Node ref = spec.get("scaleTargetRef");
    String kind = ref.get("kind").text("");
    return RunnerPools.reference(
        ref,
        Kind.TARGETS.stream().filter(Kind::isArcTarget).toList(),
        kind.isEmpty() ? Kind.RUNNER_DEPLOYMENT.toString() : kind);
  }

  static PoolSpec spec(Node spec, Ref target, Workload workload, double costPerHour) {
    int max = spec.get("maxReplicas").required().integer(0, Integer.MAX_VALUE, 0);
    int min = Objects.requireNonNullElse(minimum(spec.get("minReplicas").required()), 0);
    if (min > max && spec.get("maxReplicas").isPresent()) {
      spec.get("minReplicas")
          .problem(
              "is %d, but maxReplicas is %d. Lower it, or raise maxReplicas.".formatted(min, max));
    }
    Offer offer = workload.offer();
    return new PoolSpec(
        target.toString(),
        offer.scope(),
        offer.group(),
        List.of(),
        offer.allLabels(workload.podSpec()),
        workload.runners(),
        new PoolSpec.Limits(min, Math.min(max, RunnerPools.MAX_RUNNERS), min, null),
        RunnerPools.atMost(RunnerPools.MAX_SCHEDULES, spec.get("scheduledOverrides")).stream()
            .map(Hras::override)
            .toList(),
        0,
        1,
        Duration.ZERO,
        duration(spec),
        false,
        costPerHour);
  }

  private static JsonNode trigger(JsonNode hra) {
    return hra.at("/spec/scaleUpTriggers")
        .valueStream()
        .filter(Hras::isForJobs)
        .findFirst()
        .orElse(MissingNode.getInstance());
  }

  private static boolean isForJobs(JsonNode trigger) {
    return trigger.at("/githubEvent/workflowJob").isObject();
  }

  /** How long ARC keeps the reservation of one job. */
  public static Duration duration(Node spec) {
    return spec.get("scaleUpTriggers").items().stream()
        .filter(trigger -> isForJobs(trigger.json()))
        .findFirst()
        .map(trigger -> trigger.get("duration").as(Durations::parse))
        .filter(duration -> duration.compareTo(Duration.ZERO) > 0)
        .orElse(DEFAULT_DURATION);
  }

  /** ARC takes a negative minimum as 1. */
  private static @Nullable Integer minimum(Node field) {
    Integer min = field.integer(-RunnerPools.MAX_RUNNERS, RunnerPools.MAX_RUNNERS);
    return min != null && min < 0 ? Integer.valueOf(1) : min;
  }

  private static Schedule override(Node override) {
    Node rule = override.get("recurrenceRule");
    Schedule.Frequency frequency =
        switch (rule.get("frequency").text("")) {
          case "" -> Schedule.Frequency.ONCE;
          case "Daily" -> Schedule.Frequency.DAILY;
          case "Weekly" -> Schedule.Frequency.WEEKLY;
          case "Monthly" -> Schedule.Frequency.MONTHLY;
          case "Yearly" -> Schedule.Frequency.YEARLY;
          default -> {
            rule.get("frequency").refuse("Daily, Weekly, Monthly or Yearly");
            yield Schedule.Frequency.ONCE;
          }
        };
    Integer min = minimum(override.get("minReplicas"));
    Schedule.Window window =
        new Schedule.Recurring(
            Objects.requireNonNullElse(time(override.get("startTime").required()), Instant.EPOCH),
            Objects.requireNonNullElse(time(override.get("endTime").required()), Instant.EPOCH),
            frequency,
            time(rule.get("untilTime")));
    return new Schedule(window, min, null, min);
  }

  private static @Nullable Instant time(Node field) {
    String text = field.text();
    if (text == null) {
      return null;
    }
    try {
      OffsetDateTime time = OffsetDateTime.parse(text);
      if (time.getYear() >= 0 && time.getYear() <= 9999) {
        return time.toInstant().truncatedTo(ChronoUnit.MILLIS);
      }
    } catch (DateTimeException e) {
      // Refused below, like a year that RFC 3339 cannot write.
    }
    field.refuse("a time such as 2026-05-01T09:00:00+02:00");
    return null;
  }

  private static List<String> polled(JsonNode metric, @Nullable Scope scope) {
    if (scope != null && scope.kind() == Scope.Kind.REPOSITORY) {
      return List.of(scope.name());
    }
    String owner = scope == null ? "OWNER" : scope.name();
    List<String> names = repositories(metric, owner);
    return names.isEmpty() ? List.of(owner + "/NAME") : names;
  }

  /** Those whose jobs a metric counts, as owner/name. */
  @Internal
  public static List<String> repositories(JsonNode metric, String owner) {
    return metric
        .path("repositoryNames")
        .valueStream()
        .map(name -> name.asString("").strip())
        .map(name -> name.contains("/") ? name : owner + "/" + name)
        .toList();
  }

  /** How many runners stand idle when the full pool is as busy as the metric lets it be. */
  public static long headroom(JsonNode hra, JsonNode metric) {
    double idleShare = 1 - metric.path("scaleUpThreshold").asDouble(0.8);
    return Math.max(1, Math.round(hra.at("/spec/maxReplicas").asInt(0) * idleShare));
  }
}
