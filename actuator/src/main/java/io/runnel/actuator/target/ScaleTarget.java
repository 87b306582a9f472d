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
import io.runnel.schemas.Trouble;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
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
    this((Means) site, target);
  }

  @Internal
  public ScaleTarget(Means means, Ref target) {
    super(means, target, target);
    this.grace = new Grace(means.timing());
  }

  /** The pods of a deleted target stay the pool's for as long as they last. */
  @Override
  public Predicate<RunnerPod> selector(Declaration pool) {
    JsonNode labels = means.read(target).path("spec").path("selector");
    if (labels.isObject()) {
      selector = Selector.of(labels).and(this::isOwned);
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
  Plan plan(Situation situation, JsonNode manifest) {
    int replicas = replicas(manifest);
    int desired = situation.wanted(replicas);
    boolean spared =
        grace.spares(desired < replicas, situation.standing().order(), situation.now());
    int safe = smallestSafeSize(situation, manifest, spared);
    int wanted = Math.max(desired, Math.min(replicas, safe));
    List<Patch> patches = new ArrayList<>();
    if (wanted < replicas && target.kind() == Kind.DEPLOYMENT) {
      situation.live().forEach(pod -> price(pod, situation.isBusy(pod)).ifPresent(patches::add));
    }
    if (wanted != replicas) {
      patches.add(new Patch(target, Map.of("spec", Map.of("replicas", wanted))));
    }
    return new Plan(replicas, wanted, patches, null);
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

  private static Optional<Patch> price(RunnerPod pod, boolean busy) {
    Map<String, String> cost = Map.of(RunnerPod.DELETION_COST, busy ? COST_OF_A_JOB : "0");
    Map<String, ?> body = Map.of("metadata", Map.of("annotations", cost));
    return busy == COST_OF_A_JOB.equals(pod.annotations().get(RunnerPod.DELETION_COST))
        ? Optional.empty()
        : Optional.of(new Patch(new Ref(Kind.POD, pod.name()), body));
  }

  /** The target is written through its scale, whose answer is not the object itself. */
  @Override
  void write(Patch patch, JsonNode manifest, Situation situation) {
    if (!patch.object().equals(target)) {
      super.write(patch, manifest, situation);
      return;
    }
    JsonNode scale =
        means.api().patch(target.kind(), means.namespace(), target.name() + "/scale", patch.body());
    JsonNode scaled = manifest.deepCopy();
    scaled.withObject("/spec").put("replicas", scale.at("/spec/replicas").asInt(0));
    scaled.withObject("/metadata").set("resourceVersion", scale.at("/metadata/resourceVersion"));
    means.cache(target.kind(), scaled);
  }

  @Override
  public @Nullable Trouble trouble(Situation situation) {
    JsonNode failure =
        Manifests.find(
            means.read(target).path("status").path("conditions"), "type", "ReplicaFailure");
    if (super.trouble(situation) != null || !Manifests.text(failure, "status").equals("True")) {
      return super.trouble(situation);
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
