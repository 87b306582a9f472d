package io.runnel.actuator.target;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;

import io.runnel.actuator.cluster.Api;
import io.runnel.actuator.pool.Kind;
import io.runnel.actuator.pool.Manifests;
import io.runnel.actuator.pool.Ref;
import io.runnel.schemas.Internal;
import io.runnel.schemas.Schedules;
import io.runnel.schemas.command.Command;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** An adopted HRA: one reservation of Runnel's stands for all its jobs, and ARC does the rest. */
public final class HraTarget extends ArcTarget {
  public static final String ENTRY = "runnel";

  /** Long enough to outlast a restart: on expiry ARC drains all the runners at once. */
  private static final Duration LIFETIME = ofHours(1);

  private static final Duration RENEW_AFTER = ofMinutes(5);

  public HraTarget(Site site, Ref target) {
    this((Means) site, target);
  }

  @Internal
  public HraTarget(Means means, Ref target) {
    super(means, target, new Ref(Kind.HRA, means.id().name()));
  }

  /** The reservations of others that ARC still counts. */
  public static List<JsonNode> foreignReservations(JsonNode hra, Instant now) {
    return hra.path("spec")
        .path("capacityReservations")
        .valueStream()
        .filter(entry -> !Manifests.text(entry, "name").equals(ENTRY) && expiry(entry).isAfter(now))
        .toList();
  }

  @Override
  public int found(Situation situation) {
    int foreign =
        foreignReservations(means.read(written), situation.now()).stream()
            .mapToInt(entry -> entry.path("replicas").asInt(0))
            .sum();
    return Math.max(0, size(situation) - foreign);
  }

  @Override
  Plan plan(Situation situation, JsonNode manifest) {
    Instant now = situation.now();
    JsonNode entry =
        Manifests.find(manifest.path("spec").path("capacityReservations"), "name", ENTRY);
    int reserved = expiry(entry).isAfter(now) ? entry.path("replicas").asInt(0) : 0;
    Command.Scale order = situation.standing().order();
    // ARC adds its minimum to the reservations.
    int minimum = Schedules.limits(situation.pool().spec(), now).minRunners();
    int wanted =
        order == null ? reserved : Math.max(0, order.desired() + inTheWay(situation) - minimum);
    Instant present = Manifests.time(entry.path("effectiveTime"));
    EffectiveTime.Stamp stamp = effectiveTime.next(situation, present, wanted > reserved);
    boolean ageing = wanted > 0 && expiry(entry).isBefore(now.plus(LIFETIME).minus(RENEW_AFTER));
    List<Patch> patches =
        wanted == reserved && Objects.equals(stamp.time(), present) && !ageing
            ? List.of()
            : List.of(new Patch(written, patch(manifest, wanted, stamp.time(), now)));
    return new Plan(reserved, wanted, patches, stamp.again());
  }

  /** The list can only be replaced whole, so the version guards the entries of others. */
  private static Map<String, ?> patch(
      JsonNode manifest, int replicas, @Nullable Instant stamp, Instant now) {
    ArrayNode entries = Api.JSON.createArrayNode().addAll(foreignReservations(manifest, now));
    ObjectNode own = entries.addObject().put("name", ENTRY).put("replicas", replicas);
    own.put("expirationTime", now.plus(LIFETIME).truncatedTo(ChronoUnit.SECONDS).toString());
    if (stamp != null) {
      own.put("effectiveTime", stamp.toString());
    }
    return Map.of(
        "metadata", Map.of("resourceVersion", manifest.at("/metadata/resourceVersion")),
        "spec", Map.of("capacityReservations", entries));
  }

  private static Instant expiry(JsonNode entry) {
    return Objects.requireNonNullElse(Manifests.time(entry.path("expirationTime")), Instant.EPOCH);
  }
}
