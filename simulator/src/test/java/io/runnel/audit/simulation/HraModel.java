package io.runnel.audit.simulation;

import io.runnel.actuator.pool.Kind;
import io.runnel.actuator.pool.Manifests;
import io.runnel.actuator.pool.Ref;
import io.runnel.audit.simulation.PodModel.Activity;
import io.runnel.schemas.RunnerPhase;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import tools.jackson.databind.JsonNode;

/** An adopted HRA, and what ARC makes of its reservations. */
final class HraModel extends KubernetesModel {
  private static final Duration SYNC_PERIOD = Duration.ofMinutes(1);
  private static final Duration GATE = Duration.ofMinutes(10);

  private PoolDraft draft;
  private int scheduledMinimum;
  private int replicas;
  private Instant scaledOutAt = Instant.EPOCH;

  HraModel(ClusterModel cluster, FleetModel fleet, String name) {
    super(cluster, fleet, name);
    cluster.time.every(SYNC_PERIOD, this::reconcile);
  }

  @Override
  void apply(PoolDraft chosen) {
    draft = chosen;
    scheduledMinimum = dice.nextInt(draft.maximum() + 1);
    Map<String, Object> runner = new TreeMap<>(draft.offer());
    runner.put("ephemeral", !dice.oneIn(4));
    store(Kind.RUNNER_DEPLOYMENT, Map.of("replicas", 0, "template", Map.of("spec", runner)));
    store(
        Kind.HRA,
        Map.of(
            "scaleTargetRef", Map.of("name", name),
            "minReplicas", draft.minimum(),
            "maxReplicas", draft.maximum(),
            "scaleDownDelaySecondsAfterScaleOut", dice.any(List.of(0, 60, 600)),
            "scaleUpTriggers",
                List.of(Map.of("githubEvent", Map.of("workflowJob", Map.of()), "duration", "6h")),
            "scheduledOverrides",
                draft.from() == null
                    ? List.of()
                    : List.of(
                        Map.of(
                            "startTime",
                            draft.from().toString(),
                            "endTime",
                            draft.until().toString(),
                            "minReplicas",
                            scheduledMinimum))));
  }

  @Override
  void setMaximum(int runners) {
    edit(new Ref(Kind.HRA, name), Map.of("maxReplicas", runners));
  }

  @Override
  void reconcile() {
    Instant now = cluster.time.instant();
    JsonNode spec = read(new Ref(Kind.HRA, name)).path("spec");
    JsonNode reservation = spec.path("capacityReservations").path(0);
    boolean scheduled =
        draft.from() != null && !now.isBefore(draft.from()) && now.isBefore(draft.until());
    boolean counts =
        reservation.isObject()
            && Instant.parse(Manifests.text(reservation, "expirationTime")).isAfter(now);
    int wanted =
        Math.min(
            spec.path("maxReplicas").asInt(),
            (scheduled ? scheduledMinimum : draft.minimum())
                + (counts ? reservation.path("replicas").asInt() : 0));
    scaledOutAt = wanted > replicas ? now : scaledOutAt;
    if (wanted > replicas
        || !now.isBefore(
            scaledOutAt.plusSeconds(spec.path("scaleDownDelaySecondsAfterScaleOut").asInt()))) {
      replicas = wanted;
    }
    if (pool.pods.size() < replicas
        && !isGateShut(Manifests.time(reservation.path("effectiveTime")), now)) {
      while (pool.pods.size() < Math.min(replicas, quota)) {
        spawn(name + "-first-" + newSuffix(5), Map.of("runner-deployment-name", name), null);
      }
    }
    pool.pods.stream()
        .filter(pod -> pod.activity != Activity.BUSY)
        .sorted(Comparator.comparing(pod -> pod.phase() == RunnerPhase.READY))
        .limit(Math.max(0, pool.pods.size() - replicas))
        .forEach(this::evict);
  }

  /**
   * No runner is created while the newest is younger than both the effective time and ten minutes.
   */
  private boolean isGateShut(Instant effective, Instant now) {
    Instant newest =
        Instant.ofEpochSecond(
            pool.pods.stream().mapToLong(pod -> pod.createdAt / 1000).max().orElse(0));
    return pool.spec.runners().oneJob()
        && effective != null
        && newest.isAfter(effective)
        && now.isBefore(newest.plus(GATE));
  }
}
