package io.runnel.actuator.target;

import static java.time.Duration.ofMinutes;

import io.runnel.actuator.cluster.ApiException;
import io.runnel.actuator.cluster.Kubernetes;
import io.runnel.actuator.cluster.RunnerPod;
import io.runnel.actuator.pool.Kind;
import io.runnel.actuator.pool.Manifests;
import io.runnel.actuator.work.Chores;
import io.runnel.github.Priority;
import io.runnel.github.Runners;
import io.runnel.schemas.Internal;
import io.runnel.schemas.PoolSpec;
import io.runnel.schemas.Reason;
import io.runnel.schemas.RunnerPhase;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * Clears pods that hang in Terminating, Runnel's own and ARC's. It needs proof that no job can
 * still be running there; a node that is merely not ready proves nothing.
 */
public final class StuckPods {
  private static final String LINKED = "actions.summerwind.dev/linked-resources";
  private static final List<String> ARC_FINALIZERS =
      List.of("actions.summerwind.dev/runner-pod", LINKED);
  private static final Duration LOOK_AGAIN = ofMinutes(1);

  private final Means means;
  private final Chores chores;
  private final Set<String> cleared = new HashSet<>();

  public StuckPods(Site site) {
    this((Means) site);
  }

  @Internal
  public StuckPods(Means means) {
    this.means = means;
    this.chores = means.newChores();
  }

  public void clear(Situation situation) {
    chores.settle(situation.now());
    Set<String> terminating = new HashSet<>();
    for (RunnerPod pod : situation.pods()) {
      Instant deleteBy = pod.deleteBy();
      if (deleteBy == null) {
        continue;
      }
      terminating.add(pod.pod().uid());
      Instant due = deleteBy.plus(means.timing().cleanupAfter());
      if (means.isDue(due, situation.now()) && !cleared.contains(pod.pod().uid())) {
        start(pod, situation.pool().spec());
      }
    }
    cleared.retainAll(terminating);
  }

  private void start(RunnerPod pod, PoolSpec pool) {
    String key = "clearing " + pod.name();
    chores.start(
        key,
        () -> clear(pod, pool),
        done -> {
          if (done) {
            cleared.add(pod.pod().uid());
          } else {
            chores.rest(key, Collections.min(List.of(LOOK_AGAIN, means.timing().cleanupAfter())));
          }
        });
  }

  private boolean clear(RunnerPod pod, PoolSpec pool) {
    Registrar runners =
        pod.scope() != null ? means.registrars().of(pod) : means.registrars().of(pool);
    String proof = proof(pod, runners);
    if (proof == null) {
      return false;
    }
    boolean heldByArc = !Collections.disjoint(pod.finalizers(), ARC_FINALIZERS);
    if (heldByArc) {
      releaseFromArc(pod);
    }
    // A pod that has gone meanwhile may have a successor of the same name, which answers 409.
    try {
      means
          .api()
          .delete(
              Kind.POD,
              means.namespace(),
              pod.name(),
              Map.of("gracePeriodSeconds", 0, "preconditions", Map.of("uid", pod.pod().uid())));
    } catch (ApiException e) {
      if (!e.isConflict()) {
        throw e;
      }
    }
    List<String> others =
        pod.finalizers().stream().filter(it -> !ARC_FINALIZERS.contains(it)).toList();
    means.record(
        pod.name(),
        heldByArc ? Reason.STUCK_FINALIZER : Reason.NODE_LOST,
        "Cleared its pod, which hung in Terminating although "
            + proof
            + "."
            + (others.isEmpty() ? "" : " It stays until the owners of " + others + " let it go."));
    if (runners != null && !pod.annotations().containsKey(RunnerPod.RUNNER_ID)) {
      deregister(pod, runners);
    }
    return true;
  }

  private @Nullable String proof(RunnerPod pod, @Nullable Registrar runners) {
    String node = pod.pod().node();
    if (pod.phase() == RunnerPhase.GONE || pod.exitCode() != null) {
      return "its runner had exited";
    }
    if (node == null) {
      return "it had never been scheduled";
    }
    if (isGone(node)) {
      return "its node " + node + " no longer exists";
    }
    if (runners == null) {
      return null;
    }
    Runners.Registration runner = runners.find(pod.name(), Priority.REPAIR).orElse(null);
    if (runner == null) {
      return "GitHub no longer knows its runner";
    }
    return runner.isOnline() || runner.busy() ? null : "GitHub has its runner offline with no job";
  }

  /** Reading nodes is an optional permission. */
  private boolean isGone(String node) {
    try {
      return means.api().get(Kind.NODE, "", node) == null;
    } catch (ApiException e) {
      if (e.status() == 403) {
        return false;
      }
      throw e;
    }
  }

  private void releaseFromArc(RunnerPod pod) {
    Kubernetes api = means.api();
    JsonNode fresh = api.get(Kind.POD, means.namespace(), pod.name());
    if (fresh == null || !fresh.at("/metadata/uid").asString("").equals(pod.pod().uid())) {
      return;
    }
    // A Runner that stays would create the pod again.
    if ((Kind.RUNNER + "/" + pod.name()).equals(pod.owner())) {
      api.delete(Kind.RUNNER, means.namespace(), pod.name());
    }
    for (Kind kind :
        pod.finalizers().contains(LINKED) ? List.of(Kind.POD, Kind.SECRET) : List.<Kind>of()) {
      for (JsonNode linked :
          api.listMetadata(kind, means.namespace(), "runner-pod=" + pod.name())) {
        api.delete(kind, means.namespace(), Manifests.nameOf(linked));
      }
    }
    List<JsonNode> kept =
        fresh
            .at("/metadata/finalizers")
            .valueStream()
            .filter(it -> !ARC_FINALIZERS.contains(it.asString()))
            .toList();
    api.patch(
        Kind.POD,
        means.namespace(),
        pod.name(),
        Map.of(
            "metadata",
            Map.of("finalizers", kept, "resourceVersion", fresh.at("/metadata/resourceVersion"))));
  }

  /** Only for ARC's runners: a pool with a template looks after its own registrations. */
  private void deregister(RunnerPod pod, Registrar runners) {
    runners
        .find(pod.name(), Priority.REPAIR)
        .filter(runner -> !runner.isOnline() && means.api().mayWrite())
        .filter(runner -> runners.remove(runner.id(), Priority.REPAIR) == Runners.Removal.REMOVED)
        .ifPresent(
            runner ->
                means.record(pod.name(), Reason.DEAD_REGISTRATION, "Removed its registration."));
  }
}
