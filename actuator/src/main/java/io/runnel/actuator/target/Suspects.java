package io.runnel.actuator.target;

import static java.time.Duration.ofMinutes;

import io.runnel.actuator.cluster.RunnerPod;
import io.runnel.actuator.pool.Kind;
import io.runnel.actuator.work.Chores;
import io.runnel.github.Priority;
import io.runnel.github.Runners;
import io.runnel.schemas.Internal;
import io.runnel.schemas.Reason;
import io.runnel.schemas.command.Command;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/**
 * Deletes suspect pods that another controller made, so that it makes new ones. Runnel did not
 * register their runners, so one that GitHub does not know may be at work under another name. And
 * GitHub may let a busy runner go if that takes many jobs. So only an offline one is touched.
 */
@Internal
public final class Suspects {
  public static final String REPLACED =
      "Removed, since it stood idle beside an overdue job that it fits.";

  private static final Duration ASK_AGAIN = ofMinutes(1);

  /** Holds the scope in which GitHub had an offline runner under the pod's name. */
  private static final String OFFLINE_IN = "runnel.io/offline-in";

  private final Means means;
  private final Chores chores;

  Suspects(Means means) {
    this.means = means;
    this.chores = means.newChores();
  }

  void replace(Situation situation) {
    chores.settle(situation.now());
    Command.Scale order = situation.standing().order();
    Registrar runners = means.registrars().of(situation.pool().spec());
    if (order == null || runners == null) {
      return;
    }
    for (RunnerPod pod : situation.live()) {
      if (order.suspects().contains(pod.name()) && !situation.isBusy(pod)) {
        String key = "replacing " + pod.name();
        String scope = String.valueOf(situation.pool().spec().scope());
        chores.start(
            key,
            () -> replace(pod, runners, scope),
            replaced -> {
              chores.rest(key, ASK_AGAIN);
              if (replaced) {
                means.record(pod.name(), Reason.SUSPECT_REPLACED, REPLACED);
              }
            });
      }
    }
  }

  private boolean replace(RunnerPod pod, Registrar runners, String scope) {
    Runners.Registration runner = runners.find(pod.name(), Priority.REPAIR).orElse(null);
    if (runner == null) {
      return scope.equals(pod.annotations().get(OFFLINE_IN)) && delete(pod, List.of());
    }
    // The rehearsal keeps a pod that may not be deleted from losing its registration.
    if (runner.isOnline() || runner.busy() || !delete(pod, List.of("All"))) {
      return false;
    }
    // Deregistering destroys the proof, and a failed call or a crash may come before the deletion.
    Map<String, ?> metadata =
        Map.of("uid", pod.pod().uid(), "annotations", Map.of(OFFLINE_IN, scope));
    means.api().patch(Kind.POD, means.namespace(), pod.name(), Map.of("metadata", metadata));
    return runners.remove(runner.id(), Priority.REPAIR) == Runners.Removal.REMOVED
        && delete(pod, List.of());
  }

  private boolean delete(RunnerPod pod, List<String> dryRun) {
    Map<String, ?> options =
        Map.of("dryRun", dryRun, "preconditions", Map.of("uid", pod.pod().uid()));
    return means.api().delete(Kind.POD, means.namespace(), pod.name(), options);
  }
}
