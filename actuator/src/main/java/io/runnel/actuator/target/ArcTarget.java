package io.runnel.actuator.target;

import io.runnel.actuator.cluster.RunnerPod;
import io.runnel.actuator.pool.Declaration;
import io.runnel.actuator.pool.Kind;
import io.runnel.actuator.pool.Manifests;
import io.runnel.actuator.pool.Ref;
import io.runnel.schemas.command.Command;
import java.time.Instant;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;
import tools.jackson.databind.JsonNode;

/** A RunnerDeployment or RunnerSet. ARC drains the runners that it removes. */
public final class ArcTarget extends ReplicaTarget {
  private final EffectiveTime effectiveTime;
  private final StuckPods stuckPods;

  public ArcTarget(Site site, Ref target) {
    super(site, target, target);
    this.effectiveTime = new EffectiveTime(site.loop());
    this.stuckPods = new StuckPods(site);
  }

  static Predicate<RunnerPod> podsOf(Ref target) {
    String label = target.kind() == Kind.RUNNER_SET ? "runnerset-name" : "runner-deployment-name";
    return pod -> target.name().equals(pod.labels().get(label));
  }

  @Override
  public Predicate<RunnerPod> selector(Declaration pool) {
    return podsOf(target);
  }

  @Override
  public void apply(Situation situation) {
    if (situation.pool().trouble() == null) {
      resize(situation);
      suspects.replace(situation);
    }
    stuckPods.clear(situation);
  }

  private void resize(Situation situation) {
    JsonNode manifest = site.read(target);
    int replicas = replicas(manifest);
    writes.found(replicas, manifest, situation.now());
    Command.Scale order = situation.standing().order();
    int wanted = order != null ? order.desired() : Math.max(replicas, situation.floor());
    Instant present = Manifests.time(manifest.path("spec").path("effectiveTime"));
    Instant stamp = effectiveTime.next(situation, present, wanted > replicas);
    if (wanted == replicas && Objects.equals(stamp, present)) {
      writes.settled(replicas, situation.now());
      return;
    }
    Map<String, ?> spec =
        stamp == null
            ? Map.of("replicas", wanted)
            : Map.of("replicas", wanted, "effectiveTime", stamp.toString());
    if (writes.attempt(wanted, situation.now(), () -> site.patch(target, Map.of("spec", spec)))) {
      effectiveTime.written(situation);
    }
  }
}
