package io.runnel.audit.simulation;

import static java.time.Duration.ofSeconds;

import io.runnel.audit.simulation.PodModel.Activity;
import io.runnel.schemas.PoolId;
import io.runnel.schemas.PoolSpec;
import io.runnel.schemas.RunnerPhase;
import io.runnel.schemas.Scope;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** The pods of one pool, and the time that they have spent. */
final class PoolModel {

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

  int created;

  private final Timeline time;
  private final Random random;
  private final GitHubModel github;
  private final Map<Activity, Long> spent = new EnumMap<>(Activity.class);

  PoolModel(PoolId id, PoolSpec spec, World world) {
    this.id = id;
    this.spec = spec;
    this.startup = world.conditions.startup();
    this.time = world.time;
    this.random = world.random;
    this.github = world.github;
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

  /** Its spec, with the names that {@link #create} gives. */
  PoolSpec declared() {
    return spec.with(
        new PoolSpec.Runners(spec.runners().oneJob(), id + "-", "\\d+"), spec.limits());
  }

  /** Of the pods that count, the newest go first. GitHub refuses to let a busy runner go. */
  void resize(int wanted, Predicate<PodModel> counts) {
    List<PodModel> counted = pods.stream().filter(counts).toList();
    for (int size = counted.size(); size < wanted; size++) {
      create();
    }
    counted.stream()
        .filter(pod -> pod.activity != Activity.BUSY)
        .sorted(Comparator.comparingLong(pod -> -pod.createdAt))
        .limit(Math.max(0, counted.size() - wanted))
        .forEach(this::remove);
  }

  void create() {
    start(add(id + "-" + (created + 1)));
  }

  /** A pod that waits for a node. */
  PodModel add(String name) {
    PodModel pod = new PodModel(this, name, time.now());
    created++;
    pods.add(pod);
    return pod;
  }

  void start(PodModel pod) {
    change(pod, Activity.STARTING);
    time.after(
        startup.toMillis() + random.nextInt(-JITTER_MILLIS, JITTER_MILLIS + 1), () -> boot(pod));
  }

  void remove(PodModel pod) {
    if (pods.remove(pod)) {
      change(pod, Activity.GONE);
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
      time.after(EXIT, () -> remove(pod));
    } else {
      change(pod, Activity.IDLE);
      github.offer(pod);
    }
  }

  private void boot(PodModel pod) {
    if (pod.activity == Activity.STARTING) {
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
