package io.runnel.ingest;

import io.runnel.github.GitHubException;
import io.runnel.github.Priority;
import io.runnel.github.Runs;
import io.runnel.github.Runs.Run;
import io.runnel.schemas.event.JobUpdate;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Finds the jobs of one repository by listing its runs, and follows each to its end. */
final class Poller implements Routines.Step {
  private record Told(JobUpdate.Status status, @Nullable String runner) {
    static Told of(JobUpdate update) {
      return new Told(update.status(), update.runner());
    }
  }

  /** A run that GitHub forgot to end, and when its jobs are next read. */
  private record Rest(Run run, Instant until) {}

  /** GitHub gives no runner to a job that has been queued for longer. */
  private static final Duration MAX_QUEUED = Duration.ofHours(24);

  private static final Duration REST = Duration.ofHours(1);

  private final Runs runs;
  private final Clock clock;
  private final Appender updates;

  /** What the log has been told of each job, by run and job. */
  private final Map<Long, Map<Long, Told>> followed = new HashMap<>();

  private final Map<Long, Rest> resting = new HashMap<>();

  Poller(Runs runs, Appender updates, Clock clock) {
    this.clock = clock;
    this.runs = runs;
    this.updates = updates;
  }

  @Override
  public boolean run() {
    Set<Long> unlisted = new TreeSet<>(followed.keySet());
    List<GitHubException> failures = new ArrayList<>();
    List<Run> listed = new ArrayList<>(runs.unfinished(Priority.PULL));
    // New runs go first, since a rate limit can end the round before its last run.
    listed.sort(Comparator.comparing((Run run) -> followed.containsKey(run.id())));
    for (Run run : listed) {
      unlisted.remove(run.id());
      Rest rest = resting.get(run.id());
      if (rest == null || !rest.run().equals(run) || clock.instant().isAfter(rest.until())) {
        apart(failures, () -> tellChanges(run));
      }
    }
    resting.keySet().removeAll(unlisted);
    unlisted.forEach(id -> apart(failures, () -> followToItsEnd(id)));
    if (!failures.isEmpty()) {
      throw failures.get(0);
    }
    return false;
  }

  /** A run that was deleted, or that GitHub fails on, must not hide the runs after it. */
  private static void apart(List<GitHubException> failures, Runnable oneRun) {
    try {
      oneRun.run();
    } catch (GitHubException e) {
      if (e.status() >= 500) {
        failures.add(e);
      } else if (e.status() != 404) {
        throw e;
      }
    }
  }

  private void followToItsEnd(long id) {
    Optional<Run> run = runs.get(id, Priority.PULL);
    run.ifPresent(this::tellChanges);
    if (run.map(Run::completed).orElse(true)) {
      followed.remove(id);
    }
  }

  private void tellChanges(Run run) {
    Map<Long, Told> told = followed.computeIfAbsent(run.id(), id -> new HashMap<>());
    List<JobUpdate> jobs = runs.jobs(run, JobUpdate.Source.POLL, Priority.PULL);
    List<JobUpdate> changed =
        jobs.stream().filter(job -> !Told.of(job).equals(told.get(job.jobId()))).toList();
    updates.store(changed);
    changed.forEach(job -> told.put(job.jobId(), Told.of(job)));
    if (isForgotten(run, jobs)) {
      resting.put(run.id(), new Rest(run, clock.instant().plus(REST)));
    } else {
      resting.remove(run.id());
    }
  }

  /** A job that runs, or waits for approval, may be followed by new ones at any time. */
  private boolean isForgotten(Run run, List<JobUpdate> jobs) {
    return isLongAgo(run.queuedSince())
        && jobs.stream()
            .allMatch(
                job ->
                    switch (job.status()) {
                      case QUEUED, RUN_ENDED -> isLongAgo(job.facts().createdAt());
                      case COMPLETED -> isLongAgo(job.completedAt());
                      case WAITING, IN_PROGRESS -> false;
                    });
  }

  private boolean isLongAgo(@Nullable Instant time) {
    return time != null && time.isBefore(clock.instant().minus(MAX_QUEUED));
  }
}
