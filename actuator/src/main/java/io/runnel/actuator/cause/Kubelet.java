package io.runnel.actuator.cause;

import static io.runnel.actuator.pool.Manifests.text;

import io.runnel.actuator.cluster.ApiException;
import io.runnel.actuator.cluster.Cluster;
import io.runnel.actuator.cluster.Kubernetes;
import io.runnel.actuator.cluster.RunnerPod;
import io.runnel.actuator.cluster.Setback;
import io.runnel.schemas.Internal;
import java.util.Comparator;
import java.util.Optional;
import java.util.Set;

/** Asks for what the kubelet knows of a pod beyond its status. Its calls block. */
@Internal
public record Kubelet(Kubernetes api, String namespace) {
  private static final Set<String> BLOCKING =
      Set.of(
          "FailedMount",
          "FailedAttachVolume",
          "FailedMapVolume",
          "FailedCreatePodSandBox",
          "NetworkNotReady");

  /** Never throws, since a cause is worth telling without them too. */
  public LastWords lastWords(RunnerPod pod, Setback setback) {
    if (!setback.hasRun()) {
      return LastWords.NONE;
    }
    boolean previous = setback.state() == Setback.State.RESTARTED;
    try {
      return LastWords.of(api.endOfLog(namespace, pod.name(), setback.container(), previous));
    } catch (ApiException e) {
      return new LastWords("", e.status() == 403);
    }
  }

  /** A warning counts only while no sign of progress has followed it. */
  public Optional<Setback> obstacle(RunnerPod pod) {
    return api.eventsOf(namespace, pod.pod().uid()).stream()
        .filter(it -> BLOCKING.contains(text(it, "reason")) || text(it, "type").equals("Normal"))
        .filter(event -> !text(event, "reason").equals("Scheduled"))
        .max(Comparator.comparingLong(Cluster::versionOf))
        .filter(event -> BLOCKING.contains(text(event, "reason")))
        .map(event -> Setback.ofPod(Setback.State.WAITING, event));
  }
}
