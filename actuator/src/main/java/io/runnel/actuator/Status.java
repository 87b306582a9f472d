package io.runnel.actuator;

import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;

import io.runnel.actuator.cluster.Api;
import io.runnel.actuator.cluster.ApiException;
import io.runnel.actuator.cluster.Cluster;
import io.runnel.actuator.pool.Declaration;
import io.runnel.actuator.pool.Kind;
import io.runnel.actuator.pool.Manifests;
import io.runnel.actuator.pool.Names;
import io.runnel.actuator.work.Backoff;
import io.runnel.actuator.work.Loop;
import io.runnel.schemas.Reason;
import io.runnel.schemas.Trouble;
import io.runnel.schemas.command.Command;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Shows one manifest's state in the log, in Kubernetes Events and in a RunnerPool's status. */
final class Status {
  private static final Logger LOG = LoggerFactory.getLogger(Status.class);
  private static final Duration NUMBERS_EVERY = ofSeconds(3);
  private static final Duration BUSY_NUMBERS_EVERY = ofSeconds(30);
  private static final Duration EVENTS_EVERY = ofMinutes(1);
  private static final Duration IN_A_BURST_EVERY = ofSeconds(15);

  /** Why a pool is or is not being scaled. */
  record Readiness(String reason, String message) {
    static final Readiness READY = new Readiness("Scaling", "Runnel scales this pool.");
    static final Readiness RECOVERING =
        new Readiness(
            READY.reason(),
            "Runnel scales this pool, under a cap that is being lifted. status.message names the trouble that caused it.");
    static final Readiness HOLDING =
        new Readiness(
            "Holding",
            "The scaler has not answered lately, so the pool keeps its size. Check Kafka and the scaler.");

    static Readiness under(Command.Scale order) {
      return switch (order.reason()) {
        case POOL_RECOVERING -> RECOVERING;
        case SET_CONTESTED ->
            new Readiness(
                "SetContested",
                "Another listener has the scale set's session. If it is ARC's, run runnel cutover.");
        case SET_UNHEARD ->
            new Readiness(
                "SetUnheard", "Ingest has no session with the scale set. runnel doctor says why.");
        default -> READY;
      };
    }

    static Readiness of(Trouble trouble) {
      String reason =
          Arrays.stream(trouble.reason().code().split("_"))
              .map(word -> word.substring(0, 1).toUpperCase(Locale.ROOT) + word.substring(1))
              .collect(Collectors.joining());
      return new Readiness(reason, trouble.message());
    }

    boolean isReady() {
      return reason.equals(READY.reason());
    }
  }

  private final Api api;
  private final Cluster cluster;
  private final Loop loop;
  private final boolean inCluster;
  private final Backoff backoff = new Backoff(ofMinutes(1));
  private Readiness shown = Readiness.READY;
  private boolean wasShown;
  private boolean shownOverwritten;
  private String shownUnknown = "";
  private @Nullable Integer announced;
  private Instant numbersAt = Instant.EPOCH;
  private Duration numbersGap = NUMBERS_EVERY;
  private Instant eventAt = Instant.EPOCH;

  /** A pool that comes from a file has no object in the cluster, and only the log shows it. */
  Status(Api api, Cluster cluster, Loop loop, boolean inCluster) {
    this.api = api;
    this.cluster = cluster;
    this.loop = loop;
    this.inCluster = inCluster;
  }

  void show(Summary summary, Readiness found, boolean inABurst, Instant now) {
    Declaration pool = summary.pool();
    Readiness readiness = withUnknownFields(pool, found, now);
    if (!readiness.equals(shown)) {
      // A new set has no session for a moment, which is no news.
      boolean opening =
          !wasShown && summary.order() != null && summary.order().reason() == Reason.SET_UNHEARD;
      if (!readiness.isReady() && !readiness.equals(Readiness.HOLDING) && !opening) {
        LOG.warn("{}: {}", pool, readiness.message());
        event(pool, "Warning", readiness.reason(), readiness.message(), now);
      }
      shown = readiness;
    }
    wasShown |= summary.order() != null;
    String overwritten = summary.overwritten();
    if (overwritten != null && !shownOverwritten) {
      LOG.warn("{}: {} {}", pool, overwritten, Summary.OVERWRITTEN_FIX);
      event(pool, "Warning", "Overwritten", overwritten + " " + Summary.OVERWRITTEN_FIX, now);
    }
    shownOverwritten = overwritten != null;
    if (pool.kind() == Kind.RUNNER_POOL && isWritable(pool, now)) {
      write(summary, readiness, inABurst, now);
    }
    announce(summary, now);
  }

  /** The pool stays ready, since it may have run well without them for a long time. */
  private Readiness withUnknownFields(Declaration pool, Readiness readiness, Instant now) {
    String unknown = String.join(" ", pool.unknownFields());
    if (!unknown.isEmpty() && !unknown.equals(shownUnknown)) {
      LOG.warn("{}: {}", pool, unknown);
      event(pool, "Warning", "UnknownField", unknown, now);
    }
    shownUnknown = unknown;
    return unknown.isEmpty() || !readiness.isReady()
        ? readiness
        : new Readiness(readiness.reason(), readiness.message() + " " + unknown);
  }

  /** Notes the size that the first order changes. */
  void found(int size) {
    announced = Objects.requireNonNullElse(announced, size);
  }

  private void announce(Summary summary, Instant now) {
    Command.Scale order = summary.order();
    if (order != null
        && summary.trouble() == null
        && !Objects.equals(announced, order.desired())
        && loop.isDue(eventAt.plus(EVENTS_EVERY), now)) {
      String message =
          "From %d to %d runners. %s".formatted(announced, order.desired(), order.message());
      announced = order.desired();
      eventAt = now;
      event(summary.pool(), "Normal", "Scaled", message, now);
    }
  }

  private void write(Summary summary, Readiness readiness, boolean inABurst, Instant now) {
    Declaration pool = summary.pool();
    JsonNode present = pool.manifest().path("status");
    ObjectNode status = status(summary, readiness, now);
    if (status.propertyStream().allMatch(it -> isSame(it.getValue(), present.path(it.getKey())))) {
      return;
    }
    boolean onlyNumbers = isSame(status.path("conditions"), present.path("conditions"));
    if (onlyNumbers && inABurst && now.isBefore(numbersAt.plus(IN_A_BURST_EVERY))) {
      loop.wakeIn(ofSeconds(1));
    } else if (!onlyNumbers || loop.isDue(numbersAt.plus(numbersGap), now)) {
      // The longer the numbers keep changing, the less any one of them is worth a write.
      boolean busy =
          onlyNumbers && now.isBefore(numbersAt.plus(BUSY_NUMBERS_EVERY.multipliedBy(2)));
      numbersGap =
          busy
              ? Collections.min(List.of(numbersGap.multipliedBy(2), BUSY_NUMBERS_EVERY))
              : NUMBERS_EVERY;
      numbersAt = now;
      attempt(
          pool,
          now,
          () ->
              cluster.update(
                  Kind.RUNNER_POOL,
                  pool.namespace(),
                  api.patch(
                      Kind.RUNNER_POOL,
                      pool.namespace(),
                      pool.name() + "/status",
                      Map.of("status", status))));
    }
  }

  private static ObjectNode status(Summary summary, Readiness readiness, Instant now) {
    JsonNode manifest = summary.pool().manifest();
    ObjectNode status = Api.JSON.createObjectNode();
    status.put("observedGeneration", manifest.at("/metadata/generation").asLong(0));
    if (summary.fleet() != null) {
      status
          .put("fleet", summary.fleet())
          .put("target", summary.pool().spec().target())
          .put("observed", summary.observed());
    }
    Command.Scale order = summary.order();
    if (order != null) {
      status
          .put("desired", order.desired())
          .put("reserved", order.reserved())
          .put("running", order.running());
      status.put("reason", order.reason().code()).put("message", order.message());
    }
    String overwritten = summary.overwritten();
    Readiness writers =
        overwritten == null
            ? new Readiness("OneWriter", "Nobody else keeps changing the size.")
            : new Readiness("AnotherWriter", overwritten + " " + Summary.OVERWRITTEN_FIX);
    status
        .putArray("conditions")
        .add(condition(manifest, "Ready", readiness.isReady(), readiness, now))
        .add(condition(manifest, "Overwritten", overwritten != null, writers, now));
    return status;
  }

  private static ObjectNode condition(
      JsonNode manifest, String type, boolean holds, Readiness why, Instant now) {
    JsonNode old = Manifests.find(manifest.path("status").path("conditions"), "type", type);
    String status = holds ? "True" : "False";
    String changed = now.truncatedTo(ChronoUnit.SECONDS).toString();
    return Api.JSON
        .createObjectNode()
        .put("type", type)
        .put("status", status)
        .put("reason", why.reason())
        .put("message", why.message())
        .put("observedGeneration", manifest.at("/metadata/generation").asLong(0))
        .put(
            "lastTransitionTime",
            Manifests.text(old, "status").equals(status)
                ? old.path("lastTransitionTime").asString(changed)
                : changed);
  }

  /** Jackson tells an int from a long of the same value. */
  private static boolean isSame(JsonNode one, JsonNode other) {
    return one.equals(
        (a, b) -> a.equals(b) || (a.isNumber() && b.isNumber() && a.asLong() == b.asLong()) ? 0 : 1,
        other);
  }

  private void event(Declaration pool, String type, String reason, String message, Instant now) {
    if (!isWritable(pool, now)) {
      return;
    }
    String time = now.truncatedTo(ChronoUnit.SECONDS).toString();
    ObjectNode event = Api.JSON.createObjectNode().put("apiVersion", "v1").put("kind", "Event");
    event.putObject("metadata").put("name", Names.safe(pool.name()) + "." + UUID.randomUUID());
    event.put("type", type).put("reason", reason).put("message", message).put("count", 1);
    event
        .put("firstTimestamp", time)
        .put("lastTimestamp", time)
        .putObject("source")
        .put("component", Api.FIELD_MANAGER);
    event
        .putObject("involvedObject")
        .put("apiVersion", pool.kind().apiVersion())
        .put("kind", pool.kind().toString())
        .put("namespace", pool.namespace())
        .put("name", pool.name())
        .put("uid", pool.manifest().at("/metadata/uid").asString(""));
    attempt(pool, now, () -> api.create(Kind.EVENT, pool.namespace(), event));
  }

  private boolean isWritable(Declaration pool, Instant now) {
    return inCluster
        && pool.kind() != Kind.CONFIG_MAP
        && api.mayWrite()
        && loop.isDue(backoff.until(), now);
  }

  private void attempt(Declaration pool, Instant now, Runnable write) {
    try {
      write.run();
      backoff.reset();
    } catch (ApiException e) {
      backoff.stumble(now);
      loop.wakeAt(backoff.until());
      if (e.status() != 404) {
        LOG.warn("{}: {}", pool, e.getMessage());
      }
    }
  }
}
