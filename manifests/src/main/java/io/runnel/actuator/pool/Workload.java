package io.runnel.actuator.pool;

import io.runnel.actuator.yaml.Node;
import io.runnel.schemas.PoolSpec;

/** What a target's own manifest says about its runners. */
record Workload(Offer offer, Node podSpec, PoolSpec.Runners runners) {
  /** The manifest is empty if the target is missing. */
  static Workload read(Ref target, Node manifest) {
    Node podSpec = manifest.get("spec").get("template").get("spec");
    if (!target.kind().isArcTarget()) {
      return new Workload(Offer.UNKNOWN, podSpec, Names.ofTarget(target, false));
    }
    Node runner = target.kind() == Kind.RUNNER_SET ? manifest.get("spec") : podSpec;
    Offer offer = Offer.read(runner);
    if (manifest.isPresent() && offer.scope() == null) {
      runner.problem("of " + target + " needs one of repository, organization and enterprise.");
    }
    return new Workload(offer, podSpec, Names.ofTarget(target, runner.get("ephemeral").flag(true)));
  }
}
