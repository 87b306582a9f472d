package io.runnel.actuator.target;

import io.runnel.actuator.cluster.Api;
import io.runnel.actuator.cluster.RunnerPod;
import io.runnel.actuator.pool.Declaration;
import io.runnel.actuator.pool.Kind;
import io.runnel.actuator.pool.Manifests;
import io.runnel.actuator.pool.Ref;
import io.runnel.schemas.Internal;
import io.runnel.schemas.Reason;
import io.runnel.schemas.RunnerPhase;
import io.runnel.schemas.Schedules;
import io.runnel.schemas.command.Command;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** A RunnerDeployment or RunnerSet. ARC drains the runners that it removes. */
public sealed class ArcTarget extends ReplicaTarget permits HraTarget {
  final EffectiveTime effectiveTime = new EffectiveTime();
  private final StuckPods stuckPods;

  public ArcTarget(Site site, Ref target) {
    this(site, target, target);
  }

  @Internal
  public ArcTarget(Means means, Ref target, Ref written) {
    super(means, target, written);
    this.stuckPods = new StuckPods(means);
  }

  @Override
  public Predicate<RunnerPod> selector(Declaration pool) {
    String label = target.kind() == Kind.RUNNER_SET ? "runnerset-name" : "runner-deployment-name";
    return pod -> target.name().equals(pod.labels().get(label));
  }

  @Override
  public void apply(Situation situation) {
    super.apply(situation);
    stuckPods.clear(situation);
  }

  @Override
  Plan plan(Situation situation, JsonNode manifest) {
    int replicas = replicas(manifest);
    int wanted = situation.wanted(replicas) + inTheWay(situation);
    Instant present = Manifests.time(manifest.path("spec").path("effectiveTime"));
    EffectiveTime.Stamp stamp = effectiveTime.next(situation, present, wanted > replicas);
    if (wanted == replicas && Objects.equals(stamp.time(), present)) {
      return new Plan(replicas, wanted, List.of(), stamp.again());
    }
    ObjectNode spec = Api.JSON.createObjectNode().put("replicas", wanted);
    if (stamp.time() != null) {
      spec.put("effectiveTime", stamp.time().toString());
    }
    Patch patch = new Patch(target, Map.of("spec", spec));
    return new Plan(replicas, wanted, List.of(patch), stamp.again());
  }

  /**
   * ARC counts a runner that it cannot remove, as when its job began before a cut-over. Once a job
   * is overdue, the size makes up for those.
   */
  static int inTheWay(Situation situation) {
    Command.Scale order = situation.standing().order();
    if (order == null || order.reason() != Reason.OVERDUE_HELP) {
      return 0;
    }
    long kept =
        situation.pods().stream()
            .filter(
                pod ->
                    pod.phase() == RunnerPhase.TERMINATING
                        && pod.deleteBy() == null
                        && !situation.isBusy(pod))
            .count();
    int room =
        Schedules.limits(situation.pool().spec(), situation.now()).maxRunners() - order.desired();
    return (int) Math.max(0, Math.min(kept, room));
  }

  @Override
  void write(Patch patch, JsonNode manifest, Situation situation) {
    super.write(patch, manifest, situation);
    effectiveTime.written(situation);
  }
}
