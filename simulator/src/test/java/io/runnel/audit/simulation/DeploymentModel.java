package io.runnel.audit.simulation;

import io.runnel.actuator.cluster.RunnerPod;
import io.runnel.actuator.pool.Kind;
import io.runnel.actuator.pool.Ref;
import io.runnel.schemas.RunnerPhase;
import java.util.Collections;
import java.util.Comparator;
import java.util.Map;

/** A RunnerPool in front of a Deployment, whose controller drains no pod. */
final class DeploymentModel extends KubernetesModel {
  DeploymentModel(ClusterModel cluster, FleetModel fleet, String name) {
    super(cluster, fleet, name);
  }

  @Override
  void apply(PoolDraft draft) {
    store(
        Kind.DEPLOYMENT,
        Map.of(
            "replicas", dice.nextInt(2), "selector", Map.of("matchLabels", Map.of("app", name))));
    store(
        Kind.RUNNER_POOL,
        draft.asRunnerPool("targetRef", Map.of("kind", "Deployment", "name", name), dice));
  }

  @Override
  void setMaximum(int runners) {
    edit(new Ref(Kind.RUNNER_POOL, name), Map.of("maxRunners", runners));
  }

  @Override
  void reconcile() {
    int replicas = read(new Ref(Kind.DEPLOYMENT, name)).path("spec").path("replicas").asInt();
    while (pool.pods.size() < Math.min(replicas, quota)) {
      spawn(name + "-set-" + newSuffix(5), Map.of("app", name), "ReplicaSet/" + name + "-set");
    }
    while (pool.pods.size() > replicas) {
      PodModel first =
          Collections.min(
              pool.pods,
              Comparator.comparing((PodModel pod) -> pod.phase() != RunnerPhase.UNSCHEDULABLE)
                  .thenComparing(pod -> pod.phase() == RunnerPhase.READY)
                  .thenComparingInt(
                      pod ->
                          Integer.parseInt(
                              seen(pod).annotations().getOrDefault(RunnerPod.DELETION_COST, "0")))
                  .thenComparingLong(pod -> -pod.createdAt));
      checkChoice(first);
      evict(first);
    }
  }
}
