package io.runnel.e2e;

import io.fabric8.kubernetes.api.model.ContainerStateBuilder;
import io.fabric8.kubernetes.api.model.ContainerStatusBuilder;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodStatusBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.informers.SharedIndexInformer;
import io.runnel.sandbox.ChildProcess;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.TimeUnit;

/**
 * A kubelet for the pods of ARC's listeners, which it runs as local processes under their own
 * service accounts. A pod with a scheduling gate, or that selects more than the system, waits.
 */
final class ListenerPods implements AutoCloseable {
  // The listener reads its token from a fixed path, so it gets a /var/run that only it sees.
  private static final String MOUNT = "mount --bind \"$1\" /var/run && exec \"$2\"";
  private static final int GRACE_SECONDS = 60;

  private final Path listener = Peer.ARC_LISTENER.path();
  private final Program unshare = Program.find("unshare", "install Debian's package util-linux");
  private final KubernetesClient client;
  private final String namespace;
  private final Path dir;
  private final SharedIndexInformer<Pod> pods;
  private final Map<String, ChildProcess> byUid = new HashMap<>();
  private final ScheduledExecutorService loop = Executors.newSingleThreadScheduledExecutor();
  private final ScheduledFuture<?> passes;

  ListenerPods(KubernetesClient client, String namespace, Path dir) {
    this.client = client;
    this.namespace = namespace;
    this.dir = dir;
    pods = client.pods().inNamespace(namespace).inform();
    passes = loop.scheduleWithFixedDelay(this::pass, 0, 100, TimeUnit.MILLISECONDS);
  }

  /** Kills every listener, as the loss of its node does: its session lingers. */
  synchronized void kill() {
    byUid.values().forEach(ChildProcess::close);
  }

  synchronized long[] pids() {
    return byUid.values().stream().mapToLong(child -> child.process().pid()).toArray();
  }

  private synchronized void pass() {
    List<Pod> present = pods.getStore().list();
    for (String uid : List.copyOf(byUid.keySet())) {
      if (present.stream().noneMatch(pod -> pod.getMetadata().getUid().equals(uid))) {
        terminate(byUid.remove(uid));
      }
    }
    for (Pod pod : present) {
      try {
        advance(pod);
      } catch (KubernetesClientException overtaken) {
        // The pod or its Secret has changed, and the next pass sees how.
      }
    }
  }

  private void advance(Pod pod) {
    ChildProcess child = byUid.get(pod.getMetadata().getUid());
    String phase = pod.getStatus().getPhase();
    if (child == null) {
      if (pod.getSpec().getSchedulingGates().isEmpty()
          && pod.getSpec().getNodeSelector().keySet().stream()
              .allMatch("kubernetes.io/os"::equals)) {
        byUid.put(pod.getMetadata().getUid(), start(pod));
      }
    } else if (child.process().isAlive()) {
      if (phase.equals("Pending")) {
        report(pod, "Running", new ContainerStateBuilder().withNewRunning().endRunning());
      }
    } else if (!phase.equals("Failed")) {
      int code = child.process().exitValue();
      report(
          pod,
          "Failed",
          new ContainerStateBuilder().withNewTerminated().withExitCode(code).endTerminated());
    }
  }

  private ChildProcess start(Pod pod) {
    String secret = pod.getSpec().getVolumes().get(0).getSecret().getSecretName();
    String config =
        client
            .secrets()
            .inNamespace(namespace)
            .withName(secret)
            .require()
            .getData()
            .get("config.json");
    String token =
        client
            .serviceAccounts()
            .inNamespace(namespace)
            .withName(pod.getSpec().getServiceAccountName())
            .tokenRequest()
            .getStatus()
            .getToken();
    try {
      Path root = dir.resolve("listener-" + pod.getMetadata().getUid());
      Path account = Files.createDirectories(root.resolve("secrets/kubernetes.io/serviceaccount"));
      var base64 = Base64.getDecoder();
      Files.writeString(account.resolve("token"), token);
      Files.write(
          account.resolve("ca.crt"), base64.decode(client.getConfiguration().getCaCertData()));
      Program program =
          unshare
              .with(
                  "LISTENER_CONFIG_PATH",
                  Files.write(root.resolve("config.json"), base64.decode(config)))
              .with("KUBERNETES_SERVICE_HOST", client.getMasterUrl().getHost())
              .with("KUBERNETES_SERVICE_PORT", client.getMasterUrl().getPort());
      return ChildProcess.start(
          program.builder("--map-root-user", "--mount", "sh", "-c", MOUNT, "sh", root, listener),
          dir.resolve("arc-listener.log"));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void report(Pod pod, String phase, ContainerStateBuilder state) {
    var container = new ContainerStatusBuilder().withName("listener").withState(state.build());
    var status = new PodStatusBuilder().withPhase(phase).withContainerStatuses(container.build());
    client.resource(pod.edit().withStatus(status.build()).build()).updateStatus();
  }

  private static void terminate(ChildProcess child) {
    // Process.destroy would also close the pipe whose end kills the child at once.
    child.process().toHandle().destroy();
    child.process().onExit().completeOnTimeout(null, GRACE_SECONDS, TimeUnit.SECONDS).join();
    child.close();
  }

  /** Throws what ended the passes early, if anything did. */
  @Override
  public void close() throws Exception {
    loop.shutdown();
    loop.awaitTermination(2L * GRACE_SECONDS, TimeUnit.SECONDS);
    pods.close();
    kill();
    if (passes.isDone() && !passes.isCancelled()) {
      passes.get();
    }
  }
}
