package io.runnel.audit.simulation;

import io.runnel.actuator.pool.Kind;
import io.runnel.actuator.pool.Ref;
import java.util.Map;

/** A RunnerPool with a template. */
final class TemplateModel extends KubernetesModel {
  TemplateModel(ClusterModel cluster, FleetModel fleet, String name) {
    super(cluster, fleet, name);
  }

  @Override
  void apply(PoolDraft draft) {
    store(Kind.RUNNER_POOL, draft.asRunnerPool("template", Map.of(), dice));
  }

  @Override
  void setMaximum(int runners) {
    edit(new Ref(Kind.RUNNER_POOL, name), Map.of("maxRunners", runners));
  }

  /** The actuator is its only controller. */
  @Override
  void reconcile() {}
}
