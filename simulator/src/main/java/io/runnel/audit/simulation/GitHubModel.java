package io.runnel.audit.simulation;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofSeconds;
import static java.util.Objects.requireNonNull;

import io.runnel.audit.simulation.PodModel.Activity;
import io.runnel.schemas.JobFacts;
import io.runnel.schemas.Scope;
import io.runnel.schemas.event.JobUpdate.Status;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Gives a job to any idle runner that fits it, and a runner the oldest job that it fits. */
final class GitHubModel {
  static final Duration QUEUE_LIMIT = ofHours(24);
  private static final Duration DISPATCH = ofSeconds(1);

  /** Told of each change of a job's status. */
  final List<Consumer<JobModel>> listeners = new ArrayList<>();

  private final Timeline time;
  private final Random random;
  private final List<PoolModel> pools;
  private final Map<Long, JobModel> recent = new HashMap<>();
  private final Set<JobModel> unfinished = new LinkedHashSet<>();
  private long lastId;

  GitHubModel(Timeline time, Random random, List<PoolModel> pools) {
    this.time = time;
    this.random = random;
    this.pools = pools;
  }

  /** Oldest first. */
  Set<JobModel> unfinished() {
    return unfinished;
  }

  @Nullable JobModel job(long id) {
    return recent.get(id);
  }

  /** A job that nobody has been told of yet. */
  JobModel create(String repository, List<String> labels, Duration duration) {
    List<PoolModel> fitting =
        pools.stream()
            .filter(pool -> pool.fits(repository, labels))
            .collect(Collectors.toCollection(ArrayList::new));
    String enterprise =
        fitting.stream()
            .map(pool -> requireNonNull(pool.spec.scope()))
            .filter(scope -> scope.kind() == Scope.Kind.ENTERPRISE)
            .map(Scope::name)
            .findFirst()
            .orElse(null);
    long id = ++lastId;
    JobFacts facts =
        new JobFacts(
            "job " + id,
            "CI",
            "main",
            id,
            1,
            repository,
            false,
            enterprise,
            labels,
            time.instant());
    JobModel job = new JobModel(id, facts, duration, fitting);
    recent.put(id, job);
    unfinished.add(job);
    return job;
  }

  void queue(JobModel job) {
    job.queuedAt = time.instant();
    job.pools.forEach(pool -> pool.queue.add(job));
    announce(job, Status.QUEUED);
    time.after(DISPATCH, () -> offer(job));
    time.after(
        QUEUE_LIMIT,
        () -> {
          if (job.status == Status.QUEUED) {
            end(job, "timed_out");
          }
        });
  }

  void announce(JobModel job, Status status) {
    job.status = status;
    listeners.forEach(listener -> listener.accept(job));
  }

  void end(JobModel job, String conclusion) {
    if (!unfinished.remove(job)) {
      return;
    }
    job.pools.forEach(pool -> pool.queue.remove(job));
    job.conclusion = conclusion;
    job.completedAt = time.instant();
    PodModel pod = job.pod;
    if (pod != null && pod.activity == Activity.BUSY) {
      pod.pool.release(pod);
    }
    announce(job, Status.COMPLETED);
    time.after(QUEUE_LIMIT, () -> recent.remove(job.id));
  }

  /** The runner has come online, or is free again. */
  void offer(PodModel pod) {
    time.after(
        DISPATCH,
        () -> {
          if (pod.activity == Activity.IDLE && !pod.pool.queue.isEmpty()) {
            start(pod.pool.queue.iterator().next(), pod);
          }
        });
  }

  private void offer(JobModel job) {
    if (job.status == Status.QUEUED) {
      List<PodModel> idle =
          job.pools.stream().flatMap(pool -> pool.doing(Activity.IDLE).stream()).toList();
      if (!idle.isEmpty()) {
        start(job, idle.get(random.nextInt(idle.size())));
      }
    }
  }

  private void start(JobModel job, PodModel pod) {
    job.pools.forEach(pool -> pool.queue.remove(job));
    job.pod = pod;
    job.startedAt = time.instant();
    pod.pool.occupy(pod, job);
    announce(job, Status.IN_PROGRESS);
    time.after(
        job.duration,
        () -> {
          if (pod.activity == Activity.BUSY) {
            end(job, "success");
          }
        });
  }
}
