package io.runnel.sandbox.cluster;

import io.fabric8.kubernetes.api.model.ContainerState;
import io.fabric8.kubernetes.api.model.ContainerStateBuilder;
import io.fabric8.kubernetes.api.model.ContainerStatusBuilder;
import io.fabric8.kubernetes.api.model.EventBuilder;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodBuilder;
import io.fabric8.kubernetes.api.model.PodCondition;
import io.fabric8.kubernetes.api.model.PodConditionBuilder;
import io.fabric8.kubernetes.api.model.PodStatus;
import io.fabric8.kubernetes.api.model.PodStatusBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;

/** Writes the statuses that a scheduler and a kubelet give a pod. */
record PodStatuses(KubernetesClient client) {
  static final int KILLED = 137;
  private static final int NOT_STARTED = 128;

  static boolean hasEnded(Pod pod) {
    return pod.getStatus() != null
        && Arrays.asList("Succeeded", "Failed").contains(pod.getStatus().getPhase());
  }

  static String now() {
    return Instant.now().truncatedTo(ChronoUnit.SECONDS).toString();
  }

  void unschedulable(Pod pod) {
    PodCondition refused =
        condition("PodScheduled", false)
            .edit()
            .withReason("Unschedulable")
            .withMessage("0 nodes are available: Too many pods.")
            .build();
    write(pod, new PodStatusBuilder().withPhase("Pending").withConditions(refused).build());
  }

  void missingSecret(Pod pod, String secret) {
    waits(pod, "CreateContainerConfigError", "secret \"" + secret + "\" not found");
  }

  /** True if the pod has ended of it. */
  boolean suffer(Pod pod, Mishap mishap) {
    if (mishap instanceof Mishap.Crashes crash) {
      return fail(pod, crash.container(), terminated(crash.code()));
    }
    if (mishap instanceof Mishap.CannotRun refusal) {
      ContainerState end = terminated(NOT_STARTED);
      end.getTerminated().setReason("StartError");
      end.getTerminated().setMessage(refusal.message());
      return fail(pod, "runner", end);
    }
    if (mishap instanceof Mishap.Waits waits) {
      waits(pod, waits.reason(), waits.message());
    } else if (mishap instanceof Mishap.Warns warning) {
      waits(pod, "ContainerCreating", "");
      warn(pod, warning);
    }
    return false;
  }

  private void waits(Pod pod, String reason, String message) {
    write(pod, status(pod, "Pending", waiting(reason, message)).build());
  }

  private void warn(Pod pod, Mishap.Warns warning) {
    var event =
        new EventBuilder()
            .withNewMetadata()
            .withGenerateName(pod.getMetadata().getName() + ".")
            .withNamespace(pod.getMetadata().getNamespace())
            .endMetadata()
            .withType("Warning")
            .withReason(warning.reason())
            .withMessage(warning.message())
            .withNewInvolvedObject()
            .withKind("Pod")
            .withNamespace(pod.getMetadata().getNamespace())
            .withName(pod.getMetadata().getName())
            .withUid(pod.getMetadata().getUid())
            .endInvolvedObject();
    client.resource(event.build()).create();
  }

  private boolean fail(Pod pod, String container, ContainerState end) {
    boolean forGood = "Never".equals(pod.getSpec().getRestartPolicy());
    var failed = new ContainerStatusBuilder().withName(container).withImage("").withImageID("");
    if (forGood) {
      failed.withRestartCount(0).withState(end);
    } else {
      failed.withRestartCount(2).withState(waiting("CrashLoopBackOff", "back-off 20s"));
      failed.withLastState(end);
    }
    boolean succeeded = end.getTerminated().getExitCode() == 0;
    String phase = !forGood ? "Running" : succeeded ? "Succeeded" : "Failed";
    PodStatusBuilder status = status(pod, phase, waiting("PodInitializing", ""));
    if (pod.getSpec().getInitContainers().stream().anyMatch(c -> c.getName().equals(container))) {
      status.withInitContainerStatuses(failed.withReady(false).build());
    } else {
      status.withContainerStatuses(failed.withReady(false).build());
    }
    write(pod, status.build());
    return forGood;
  }

  private static ContainerState waiting(String reason, String message) {
    return new ContainerStateBuilder().withNewWaiting(message, reason).build();
  }

  void running(Pod pod) {
    write(
        pod,
        status(pod, "Running", new ContainerStateBuilder().withNewRunning(now()).build())
            .withStartTime(now())
            .build());
  }

  void exited(Pod pod, int code) {
    write(pod, status(pod, code == 0 ? "Succeeded" : "Failed", terminated(code)).build());
  }

  void evicted(Pod pod) {
    String why = "The node was low on resource: memory.";

    write(
        pod,
        status(pod, "Failed", terminated(KILLED))
            .withReason("Evicted")
            .withMessage(why)
            .addToConditions(disrupted("TerminationByKubelet", why))
            .build());
  }

  /** What the node controller says of a silent node's pods. Their containers still seem to run. */
  void unreachable(Pod pod) {
    write(
        pod,
        new PodStatusBuilder()
            .withConditions(
                condition("PodScheduled", true),
                condition("Ready", false),
                disrupted("DeletionByTaintManager", "The node has a NoExecute taint."))
            .build());
  }

  private static PodCondition disrupted(String reason, String message) {
    return condition("DisruptionTarget", true)
        .edit()
        .withReason(reason)
        .withMessage(message)
        .build();
  }

  private static ContainerState terminated(int code) {
    return new ContainerStateBuilder()
        .withNewTerminated()
        .withExitCode(code)
        .withReason(code == 0 ? "Completed" : "Error")
        .withFinishedAt(now())
        .endTerminated()
        .build();
  }

  private static PodStatusBuilder status(Pod pod, String phase, ContainerState state) {
    boolean ready = state.getRunning() != null;
    return new PodStatusBuilder()
        .withPhase(phase)
        .withConditions(
            condition("PodScheduled", true),
            condition("ContainersReady", ready),
            condition("Ready", ready))
        .withContainerStatuses(
            pod.getSpec().getContainers().stream()
                .map(
                    c ->
                        new ContainerStatusBuilder()
                            .withName(c.getName())
                            .withImage(c.getImage())
                            .withImageID(""))
                .map(
                    c ->
                        c.withReady(ready)
                            .withStarted(ready)
                            .withRestartCount(0)
                            .withState(state)
                            .build())
                .toList());
  }

  private static PodCondition condition(String type, boolean holds) {
    return new PodConditionBuilder()
        .withType(type)
        .withStatus(holds ? "True" : "False")
        .withLastTransitionTime(now())
        .build();
  }

  // The UID keeps a status from landing on a successor of the same name.
  private void write(Pod pod, PodStatus status) {
    Pod patch =
        new PodBuilder()
            .withNewMetadata()
            .withUid(pod.getMetadata().getUid())
            .endMetadata()
            .withStatus(status)
            .build();
    client
        .pods()
        .resource(pod)
        .subresource("status")
        .patch(
            PatchContext.of(PatchType.STRATEGIC_MERGE),
            client.getKubernetesSerialization().asJson(patch));
  }
}
