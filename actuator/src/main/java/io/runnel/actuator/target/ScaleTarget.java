package io.runnel.actuator.target;

import io.runnel.actuator.cluster.Api;
import io.runnel.actuator.cluster.RunnerPod;
import io.runnel.actuator.pool.Declaration;
import io.runnel.actuator.pool.Kind;
import io.runnel.actuator.pool.Manifests;
import io.runnel.actuator.pool.Ref;
import io.runnel.schemas.Reason;
import io.runnel.schemas.RunnerPhase;
import io.runnel.schemas.Trouble;
import io.runnel.schemas.command.Command;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * A Deployment or StatefulSet. Kubernetes picks the pods that go and drains none, so the target
 * shrinks only as far as those it would pick are known to be idle.
 */
public final class ScaleTarget extends ReplicaTarget {
  private static final String COST_OF_A_JOB = "1000000";

  private final Grace grace;
  private @Nullable Predicate<RunnerPod> selector;

  public ScaleTarget(Site site, Ref target) {
    super(site, target, target);
    this.grace = new Grace(site.timing());
  }

  /** The pods of a deleted target stay the pool's for as long as they last. */
  @Override
  public Predicate<RunnerPod> selector(Declaration pool) {
    JsonNode written = site.read(target).path("spec").path("selector");
    if (written.isObject()) {
      selector = Selector.of(written).and(this::isOwned);
    }
    return selector != null ? selector : pod -> false;
  }

  @Override
  public boolean knowsItsPods() {
    return selector != null;
  }

  /** Selectors may overlap, and then the owner decides. */
  private boolean isOwned(RunnerPod pod) {
    String owner = pod.owner();
    if (owner == null || target.kind() == Kind.STATEFUL_SET) {
      return owner == null || owner.equals(target.toString());
    }
    String replicaSet = "ReplicaSet/" + target.name();
    return owner.startsWith(replicaSet) && owner.lastIndexOf('-') == replicaSet.length();
  }

  @Override
  public void apply(Situation situation) {
    if (situation.pool().trouble() != null) {
      return;
    }
    suspects.replace(situation);
    JsonNode manifest = site.read(target);
    int replicas = replicas(manifest);
    writes.found(replicas, manifest, situation.now());
    Command.Scale order = situation.standing().order();
    int desired = order != null ? order.desired() : Math.max(replicas, situation.floor());
    boolean spared = grace.spares(desired < replicas, order, situation.now());
    int safe = smallestSafeSize(situation, manifest, spared);
    int wanted = Math.max(desired, Math.min(replicas, safe));
    if (wanted == replicas) {
      writes.settled(replicas, situation.now());
      return;
    }
    writes.attempt(
        wanted,
        situation.now(),
        () -> {
          if (wanted < replicas && target.kind() == Kind.DEPLOYMENT) {
            situation.live().forEach(pod -> price(pod, situation.isBusy(pod)));
          }
          scale(manifest, wanted);
        });
  }

  private int smallestSafeSize(Situation situation, JsonNode manifest, boolean spared) {
    List<RunnerPod> busy =
        situation.live().stream()
            .filter(pod -> situation.isBusy(pod) || (spared && pod.phase() == RunnerPhase.READY))
            .toList();
    if (target.kind() == Kind.STATEFUL_SET) {
      int first = manifest.at("/spec/ordinals/start").asInt(0);
      return busy.stream().mapToInt(pod -> ordinal(pod) - first + 1).max().orElse(0);
    }
    // The cost counts only among the ready pods of one ReplicaSet.
    boolean costDecides =
        busy.stream().allMatch(pod -> pod.phase() == RunnerPhase.READY)
            && situation.live().stream().map(RunnerPod::owner).distinct().count() <= 1;
    return busy.isEmpty() || costDecides ? busy.size() : Integer.MAX_VALUE;
  }

  private static int ordinal(RunnerPod pod) {
    String last = pod.name().substring(pod.name().lastIndexOf('-') + 1);
    return last.matches("\\d{1,9}") ? Integer.parseInt(last) : 0;
  }

  private void price(RunnerPod pod, boolean busy) {
    if (busy != COST_OF_A_JOB.equals(pod.annotations().get(RunnerPod.DELETION_COST))) {
      Map<String, String> cost = Map.of(RunnerPod.DELETION_COST, busy ? COST_OF_A_JOB : "0");
      site.patch(new Ref(Kind.POD, pod.name()), Map.of("metadata", Map.of("annotations", cost)));
    }
  }

  private void scale(JsonNode manifest, int replicas) {
    JsonNode scale =
        site.api()
            .patch(
                target.kind(),
                site.namespace(),
                target.name() + "/scale",
                Map.of("spec", Map.of("replicas", replicas)));
    JsonNode scaled = manifest.deepCopy();
    scaled.withObject("/spec").put("replicas", replicas);
    scaled.withObject("/metadata").set("resourceVersion", scale.at("/metadata/resourceVersion"));
    site.cluster().update(target.kind(), site.namespace(), scaled);
  }

  @Override
  public @Nullable Trouble trouble(Situation situation) {
    JsonNode failure =
        Manifests.find(
            site.read(target).path("status").path("conditions"), "type", "ReplicaFailure");
    if (writes.trouble() != null || !Manifests.text(failure, "status").equals("True")) {
      return writes.trouble();
    }
    // Each refusal names another pod, which would make it a new trouble each time.
    String cause =
        Api.brief(
            Manifests.text(failure, "message").replaceFirst("^pods \"[^\"]*\" is forbidden: ", ""));
    return new Trouble(
        cause.contains("exceeded quota") ? Reason.QUOTA_EXCEEDED : Reason.RUNNERS_FAILING,
        target
            + " cannot create a pod: "
            + cause
            + ". Change what refuses it, or the pod template.");
  }
}
