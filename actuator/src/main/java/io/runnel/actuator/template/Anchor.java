package io.runnel.actuator.template;

import io.runnel.actuator.cluster.Api;
import io.runnel.actuator.cluster.ApiException;
import io.runnel.actuator.cluster.Cluster;
import io.runnel.actuator.pool.Kind;
import io.runnel.actuator.pool.Manifests;
import io.runnel.actuator.pool.Names;
import io.runnel.actuator.pool.Ref;
import io.runnel.actuator.target.Means;
import io.runnel.schemas.PoolSpec;
import io.runnel.schemas.Scope;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * The ConfigMap that owns a pool's pods and Secrets. It has no owner itself, so deleting the
 * RunnerPool ends no job, and it remembers enough of the pool to drain it after a restart.
 */
public final class Anchor {
  private static final String LABEL = "runnel.io/anchor";

  private static final Duration CACHE_LAG = Duration.ofSeconds(3);

  private final Means means;
  private final String installation;
  private final Ref ref;
  private String budgeted = "";
  private Instant budgetedAt = Instant.EPOCH;

  Anchor(Means means, String installation) {
    this.means = means;
    this.installation = installation;
    this.ref = of(means.id().name());
  }

  public static Ref of(String pool) {
    return new Ref(Kind.CONFIG_MAP, Names.safe("runnel-" + pool));
  }

  /** Selects the anchors of one installation. */
  public static String selector(String installation) {
    return LABEL + "=" + Names.safe(installation);
  }

  /** Empty if the ConfigMap is not the anchor of any pool. */
  public static String poolOf(JsonNode anchor) {
    String pool = Manifests.text(anchor.path("data"), "pool");
    return Names.isValid(pool) && of(pool).name().equals(Manifests.nameOf(anchor)) ? pool : "";
  }

  /** The RunnerPool that is left when the real one has gone. */
  public static JsonNode asDrainingPool(JsonNode anchor) {
    JsonNode data = anchor.path("data");
    ObjectNode pool = Api.JSON.createObjectNode();
    pool.putObject("metadata").put("name", poolOf(anchor));
    ObjectNode spec = pool.putObject("spec").put("draining", true).put("scaleDownDelay", "0s");
    spec.putObject("template");
    for (String key :
        List.of("fleet", "repository", "organization", "enterprise", "group", "maxRunners")) {
      spec.set(key, data.get(key));
    }
    if (data.has("scaleSet")) {
      spec.putObject("scaleSet").set("name", data.get("scaleSet"));
    }
    spec.put("impliedLabels", false);
    Arrays.stream(Manifests.text(data, "labels").split(",")).forEach(spec.putArray("labels")::add);
    return pool;
  }

  /** Creates or updates the anchor and the disruption budget, and returns the anchor. */
  JsonNode ensure(PoolSpec spec, Scope scope) {
    ObjectNode data = data(spec, scope);
    JsonNode anchor = means.read(ref);
    if (anchor.isMissingNode()) {
      anchor = createOrFetch(data);
    } else if (!anchor.path("data").equals(data)) {
      ObjectNode patch = data.deepCopy();
      anchor.path("data").propertyNames().forEach(key -> patch.putIfAbsent(key, patch.nullNode()));
      means.patch(ref, Map.of("data", patch));
    }
    String uid = anchor.at("/metadata/uid").asString("");
    if (!budgeted.equals(uid) || hasLostItsBudget()) {
      createBudget(anchor);
      budgeted = uid;
      budgetedAt = means.now();
    }
    return anchor;
  }

  /** Takes the disruption budget with it, and any Secret that is left. */
  void deleteIfUnused() {
    // The garbage collector would kill a pod that the cache has missed, so the server is asked.
    boolean unused =
        means
            .api()
            .listMetadata(Kind.POD, means.namespace(), Blueprint.selector(means.id().name()))
            .stream()
            .noneMatch(
                pod -> pod.at("/metadata/ownerReferences/0/name").asString("").equals(ref.name()));
    if (unused) {
      means.api().delete(Kind.CONFIG_MAP, means.namespace(), ref.name());
    }
  }

  /** An anchor that the cache lacks may be a moment old, or another installation's. */
  private JsonNode createOrFetch(ObjectNode data) {
    JsonNode anchor = means.api().get(Kind.CONFIG_MAP, means.namespace(), ref.name());
    if (anchor == null) {
      Map<String, ?> metadata =
          Map.of("name", ref.name(), "labels", Map.of(LABEL, Names.safe(installation)));
      return means
          .api()
          .create(
              Kind.CONFIG_MAP,
              means.namespace(),
              Map.of("apiVersion", "v1", "kind", "ConfigMap", "metadata", metadata, "data", data));
    }
    if (!Manifests.text(anchor.at("/metadata/labels"), LABEL).equals(Names.safe(installation))) {
      throw new TakenException(
          "%s belongs to another installation or program. Rename the pool, or keep installations to namespaces of their own."
              .formatted(ref));
    }
    return anchor;
  }

  private boolean hasLostItsBudget() {
    Kind kind = Kind.DISRUPTION_BUDGET;
    try {
      return means.read(new Ref(kind, ref.name())).isMissingNode()
          && means.sees(kind)
          && budgetedAt.plus(CACHE_LAG).isBefore(means.now());
    } catch (Cluster.NotListedException e) {
      return false;
    }
  }

  /**
   * A budget with neither a minimum nor a maximum expects no pods. Kubernetes then allows no
   * eviction, even of a pod that is not ready, and never finds it short of pods. A maximum of 0
   * would need an owner with a scale, and a minimum that counts the busy pods would lag behind
   * them.
   */
  private void createBudget(JsonNode anchor) {
    ObjectNode budget =
        Blueprint.object(Kind.DISRUPTION_BUDGET, ref.name(), means.id().name(), anchor);
    budget
        .putObject("spec")
        .putNull("minAvailable")
        .putNull("maxUnavailable")
        .withObject("/selector/matchLabels")
        .put(Blueprint.POOL_LABEL, Names.safe(means.id().name()))
        .put(Blueprint.BUSY_LABEL, "true");
    try {
      means.api().create(Kind.DISRUPTION_BUDGET, means.namespace(), budget);
    } catch (ApiException e) {
      if (!e.isConflict()) {
        throw e;
      }
      // It may be the budget of an earlier anchor, which the garbage collector is about to take.
      // Or it has the minimum that 0.1.0 set, which a patch removes with no gap in the protection.
      means.api().patch(Kind.DISRUPTION_BUDGET, means.namespace(), ref.name(), budget);
    }
  }

  private ObjectNode data(PoolSpec spec, Scope scope) {
    ObjectNode data = Api.JSON.createObjectNode();
    if (spec.scaleSet() != null) {
      data.put("scaleSet", spec.scaleSet());
    }
    return data.put("pool", means.id().name())
        .put("fleet", means.fleetName())
        .put(scope.kind().name().toLowerCase(Locale.ROOT), scope.name())
        .put("group", Objects.requireNonNullElse(spec.group(), ""))
        .put("labels", String.join(",", spec.labels()))
        .put("maxRunners", Integer.toString(spec.limits().maxRunners()));
  }

  /** The anchor's name is in use. */
  static final class TakenException extends RuntimeException {
    private static final long serialVersionUID = 1;

    TakenException(String message) {
      super(message);
    }
  }
}
