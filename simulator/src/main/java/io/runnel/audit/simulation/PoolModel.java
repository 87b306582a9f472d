package io.runnel.audit.simulation;

import static java.time.Duration.ofSeconds;

import io.runnel.audit.simulation.PodModel.Activity;
import io.runnel.schemas.PoolId;
import io.runnel.schemas.PoolSpec;
import io.runnel.schemas.RunnerPhase;
import io.runnel.schemas.Scope;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.Consumer;

/** The pods of one pool, what its cluster lets them do, and the time that they have spent. */
final class PoolModel {
  static final int UNLIMITED = Integer.MAX_VALUE;
  private static final Duration EXIT = ofSeconds(2);

  /** Without it runners would come online in the order of their jobs, and each get its own. */
  private static final int JITTER_MILLIS = 1000;

  final PoolId id;

  /** The queued jobs that its runners may take, oldest first. */
  final Set<JobModel> queue = new LinkedHashSet<>();

  /** Oldest first. */
  final Set<PodModel> pods = new LinkedHashSet<>();

  /** Told of each change of a pod's phase. */
  final List<Consumer<PodModel>> listeners = new ArrayList<>();

  PoolSpec spec;
  Duration startup;

  /** Whether its runners exit instead of coming online. */
  boolean broken;

  /** Pods in a row that have done so. */
  int failures;

  int created;

  private final Timeline time;
  private final Random random;
  private final GitHubModel github;
  private final Map<Activity, Long> spent = new EnumMap<>(Activity.class);
  private int schedulable = UNLIMITED;

  PoolModel(
      PoolId id,
      PoolSpec spec,
      Duration startup,
      Timeline time,
      Random random,
      GitHubModel github) {
    this.random = random;
    this.id = id;
    this.spec = spec;
    this.startup = startup;
    this.time = time;
    this.github = github;
  }

  /** GitHub's rule, written apart from Runnel's own so that each checks the other. */
  boolean fits(String repository, List<String> labels) {
    Scope scope = spec.scope();
    return scope != null
        && switch (scope.kind()) {
          case REPOSITORY -> scope.name().equalsIgnoreCase(repository);
          case ORGANIZATION ->
              repository.regionMatches(true, 0, scope.name() + "/", 0, scope.name().length() + 1);
          case ENTERPRISE -> true;
        }
        && (spec.repositories().isEmpty()
            || spec.repositories().stream().anyMatch(repository::equalsIgnoreCase))
        && !labels.isEmpty()
        && labels.stream()
            .allMatch(label -> spec.labels().stream().anyMatch(label::equalsIgnoreCase));
  }

  List<PodModel> doing(Activity activity) {
    return pods.stream().filter(pod -> pod.activity == activity).toList();
  }

  /** The pods that have a job, or may yet get one. */
  int useful() {
    return pods.size() - doing(Activity.EXITING).size();
  }

  double minutes(Activity activity) {
    long ongoing = doing(activity).stream().mapToLong(pod -> time.now() - pod.since).sum();
    return (spent.getOrDefault(activity, 0L) + ongoing) / 60_000.0;
  }

  /** What its runners' names start with. Only digits follow. */
  String namePrefix() {
    return id.cluster() + "." + id.namespace() + "." + id.name() + "-";
  }

  void create() {
    PodModel pod = new PodModel(this, namePrefix() + ++created, time.now());
    pods.add(pod);
    schedule();
    if (pod.activity == Activity.UNSCHEDULABLE) {
      listeners.forEach(listener -> listener.accept(pod));
    }
  }

  /** Deregisters the runner first, which GitHub refuses while it is busy. */
  boolean remove(PodModel pod) {
    if (pod.activity == Activity.BUSY) {
      return false;
    }
    evict(pod);
    return true;
  }

  void evict(PodModel pod) {
    if (pods.remove(pod)) {
      if (pod.job != null) {
        github.loseRunnerOf(pod.job);
      }
      change(pod, Activity.GONE);
      schedule();
    }
  }

  void occupy(PodModel pod, JobModel job) {
    pod.job = job;
    change(pod, Activity.BUSY);
  }

  void release(PodModel pod) {
    pod.job = null;
    if (spec.runners().oneJob()) {
      change(pod, Activity.EXITING);
      time.after(EXIT, () -> evict(pod));
    } else {
      change(pod, Activity.IDLE);
      github.offer(pod);
    }
  }

  void setSchedulable(int most) {
    schedulable = most;
    schedule();
  }

  private void schedule() {
    List<PodModel> pending = doing(Activity.UNSCHEDULABLE);
    int room = Math.max(0, schedulable - (pods.size() - pending.size()));
    for (PodModel pod : pending.subList(0, Math.min(room, pending.size()))) {
      change(pod, Activity.STARTING);
      time.after(
          startup.toMillis() + random.nextInt(-JITTER_MILLIS, JITTER_MILLIS + 1), () -> boot(pod));
    }
  }

  private void boot(PodModel pod) {
    if (pod.activity != Activity.STARTING) {
      return;
    }
    failures = broken ? failures + 1 : 0;
    if (broken) {
      evict(pod);
    } else {
      change(pod, Activity.IDLE);
      github.offer(pod);
    }
  }

  private void change(PodModel pod, Activity activity) {
    RunnerPhase before = pod.phase();
    spent.merge(pod.activity, time.now() - pod.since, Long::sum);
    pod.activity = activity;
    pod.since = time.now();
    if (pod.phase() != before) {
      listeners.forEach(listener -> listener.accept(pod));
    }
  }
}
