package io.runnel.sandbox.cluster;

import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.informers.SharedIndexInformer;
import io.runnel.sandbox.github.Interruption.Cause;
import io.runnel.sandbox.github.Runner;
import io.runnel.sandbox.github.Runners;
import io.runnel.sandbox.github.StandInGitHub;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A scheduler and kubelet for the pods of one namespace. It runs no container: it writes statuses,
 * and plays each pod's runner at the stand-in GitHub. Pods are unschedulable until {@link
 * #addNode}.
 */
public final class StandInKubelet implements AutoCloseable {
  private enum Stage {
    NEW,
    UNSCHEDULABLE,
    BOUND,
    LACKS_SECRET,
    SPOILED,
    RUNNING,
    ENDED,
    DELETED
  }

  /** What this kubelet has done for a pod, which the cache shows only later. */
  private static final class Progress {
    Stage stage = Stage.NEW;
    String node = "";
    Instant notBefore = Instant.EPOCH;
    Behaviour behaviour = Behaviour.NORMAL;
    @Nullable Runner runner;
    @Nullable Instant exitsAt;

    boolean takesRoom() {
      return stage != Stage.ENDED && stage != Stage.DELETED;
    }
  }

  private static final Duration SECRET_RETRY = Duration.ofMillis(250);
  private static final int OUTDATED = 7;

  private final KubernetesClient client;
  private final Runners runners;
  private final SharedIndexInformer<Pod> pods;
  private final PodStatuses statuses;
  private final Nodes nodes;
  private final Map<String, Progress> byUid = new HashMap<>();
  private final List<String> started = new ArrayList<>();
  private final Loop loop = new Loop("stand-in-kubelet", this::pass);
  private Function<Pod, Behaviour> behaviours = pod -> Behaviour.NORMAL;
  private Duration startDelay = Duration.ZERO;
  private Duration exitDelay = Duration.ZERO;
  private @Nullable Mishap mishap;
  private @Nullable ContainerLogs logs;

  private StandInKubelet(KubernetesClient client, String namespace, StandInGitHub github) {
    this.client = client;
    this.runners = github.runners();
    this.statuses = new PodStatuses(client);
    this.nodes = new Nodes(client);
    this.pods = client.pods().inNamespace(namespace).inform();
  }

  public static StandInKubelet start(
      KubernetesClient client, String namespace, StandInGitHub github) {
    var kubelet = new StandInKubelet(client, namespace, github);
    kubelet.loop.start();
    return kubelet;
  }

  /** Adds a Node with room for so many pods, and returns its name. */
  public synchronized String addNode(int capacity) {
    return nodes.add(capacity);
  }

  /** Chooses, as each pod starts from now on, what its runner will do. */
  public synchronized void behave(Function<Pod, Behaviour> choice) {
    behaviours = choice;
  }

  /** Keeps pods from starting until {@link #mend}. A crash's log is served for today's nodes. */
  public synchronized void spoil(Mishap what) {
    mishap = what;
    if (what instanceof Mishap.Crashes crash) {
      closeLogs();
      logs = new ContainerLogs(crash.container(), crash.log());
      nodes.serveAt(logs.port());
    }
  }

  public synchronized void mend() {
    mishap = null;
  }

  /** The time from scheduling a pod to running it, as if its image were being pulled. */
  public synchronized void startPodsAfter(Duration delay) {
    startDelay = delay;
  }

  /** How long a runner's process takes to end once it has nothing more to do. */
  public synchronized void endPodsAfter(Duration delay) {
    exitDelay = delay;
  }

  /** The names of all pods ever started, in order. */
  public synchronized List<String> started() {
    return List.copyOf(started);
  }

  /** The names of the pods that run now. */
  public synchronized List<String> running() {
    return podsAt(Stage.RUNNING).map(pod -> pod.getMetadata().getName()).toList();
  }

  /** Evicts a pod as memory pressure does, whatever protects it. False if it is not running. */
  public synchronized boolean evict(String name) {
    Optional<Pod> victim =
        podsAt(Stage.RUNNING).filter(pod -> pod.getMetadata().getName().equals(name)).findFirst();
    victim.ifPresent(
        pod -> {
          stop(progress(pod), Cause.EVICTED);
          statuses.evicted(pod);
        });
    return victim.isPresent();
  }

  /** The node falls silent. Its runners go offline, and its pods hang in Terminating. */
  public synchronized void loseNode(String node) {
    nodes.lose(node);
    for (Pod pod : pods.getStore().list()) {
      Progress progress = progress(pod);
      if (progress.node.equals(node) && progress.takesRoom()) {
        stop(progress, Cause.NODE_LOST);
        Loop.attempt(() -> statuses.unreachable(pod));
        client.resource(pod).delete();
      }
    }
  }

  /** The node is lost and its Node object deleted, as when a spot instance is reclaimed. */
  public synchronized void reclaimNode(String node) {
    loseNode(node);
    client.nodes().withName(node).delete();
  }

  @Override
  public void close() {
    loop.close();
    pods.close();
    closeLogs();
  }

  private synchronized void closeLogs() {
    if (logs != null) {
      logs.close();
      logs = null;
    }
  }

  private synchronized void pass() {
    var present = new ArrayList<>(pods.getStore().list());
    var gone = new HashMap<>(byUid);
    present.forEach(pod -> gone.remove(pod.getMetadata().getUid()));
    gone.values().forEach(progress -> stop(progress, Cause.POD_DELETED));
    byUid.keySet().removeAll(gone.keySet());
    present.sort(Comparator.comparing(pod -> pod.getMetadata().getCreationTimestamp()));
    // Deletions first: a job must not get to finish on a pod that was deleted under it.
    present.stream()
        .filter(Pod::isMarkedForDeletion)
        .forEach(pod -> stop(progress(pod), causeOfDeletion(pod)));
    present.forEach(pod -> Loop.attempt(() -> advance(pod, progress(pod))));
  }

  private void advance(Pod pod, Progress progress) {
    if (progress.node.isEmpty()) {
      schedule(pod, progress);
    } else if (!nodes.isAlive(progress.node) || progress.stage == Stage.DELETED) {
      return;
    } else if (pod.isMarkedForDeletion()) {
      if (!PodStatuses.hasEnded(pod)) {
        Loop.attempt(() -> statuses.exited(pod, PodStatuses.KILLED));
      }
      client.resource(pod).withGracePeriod(0).delete();
      progress.stage = Stage.DELETED;
    } else if (progress.stage == Stage.RUNNING) {
      if (progress.exitsAt == null && hasExited(progress)) {
        progress.exitsAt = Instant.now().plus(exitDelay);
      }
      if (progress.exitsAt != null && !Instant.now().isBefore(progress.exitsAt)) {
        statuses.exited(pod, progress.behaviour == Behaviour.EXIT_OUTDATED ? OUTDATED : 0);
        progress.stage = Stage.ENDED;
      }
    } else if (progress.takesRoom() && !Instant.now().isBefore(progress.notBefore)) {
      run(pod, progress);
    }
  }

  private void schedule(Pod pod, Progress progress) {
    if (pod.getSpec().getNodeName() != null) {
      progress.node = pod.getSpec().getNodeName();
      return;
    }
    List<String> taken =
        byUid.values().stream().filter(Progress::takesRoom).map(p -> p.node).toList();
    Optional<String> node =
        pod.isMarkedForDeletion() ? Optional.empty() : nodes.schedule(pod, taken);
    if (node.isPresent()) {
      progress.node = node.get();
      progress.stage = Stage.BOUND;
      progress.notBefore = Instant.now().plus(startDelay);
    } else if (progress.stage == Stage.NEW) {
      statuses.unschedulable(pod);
      progress.stage = Stage.UNSCHEDULABLE;
    }
  }

  private void run(Pod pod, Progress progress) {
    if (mishap != null) {
      if (progress.stage != Stage.SPOILED) {
        progress.stage = statuses.suffer(pod, mishap) ? Stage.ENDED : Stage.SPOILED;
      }
      return;
    }
    RunnerImage image;
    try {
      image = RunnerImage.of(pod, client);
    } catch (RunnerImage.MissingSecretException e) {
      if (progress.stage != Stage.LACKS_SECRET) {
        statuses.missingSecret(pod, e.secret);
      }
      progress.stage = Stage.LACKS_SECRET;
      progress.notBefore = Instant.now().plus(SECRET_RETRY);
      return;
    }
    statuses.running(pod);
    started.add(pod.getMetadata().getName());
    progress.stage = Stage.RUNNING;
    progress.behaviour = image.isRunner() ? behaviours.apply(pod) : Behaviour.NEVER_ONLINE;
    if (progress.behaviour == Behaviour.NORMAL || progress.behaviour == Behaviour.LINGER) {
      progress.runner = image.connect(runners).orElse(null);
    }
  }

  private boolean hasExited(Progress progress) {
    Runner runner = progress.runner;
    return switch (progress.behaviour) {
      case NORMAL -> runner == null || runners.get(runner.id()).isEmpty();
      case EXIT_WITHOUT_JOB, EXIT_OUTDATED -> true;
      case NEVER_ONLINE, LINGER -> false;
    };
  }

  private void stop(Progress progress, Cause cause) {
    if (progress.takesRoom()) {
      progress.stage = Stage.ENDED;
      if (progress.runner != null) {
        runners.disconnect(progress.runner.id(), cause);
      }
    }
  }

  private static Cause causeOfDeletion(Pod pod) {
    boolean drained =
        pod.getStatus().getConditions().stream()
            .anyMatch(c -> "EvictionByEvictionAPI".equals(c.getReason()));
    return drained ? Cause.EVICTED : Cause.POD_DELETED;
  }

  private Stream<Pod> podsAt(Stage stage) {
    return pods.getStore().list().stream().filter(pod -> progress(pod).stage == stage);
  }

  private Progress progress(Pod pod) {
    return byUid.computeIfAbsent(pod.getMetadata().getUid(), uid -> new Progress());
  }
}
