package io.runnel.cli.run;

import io.runnel.audit.Wildcard;
import io.runnel.github.CheckRun;
import io.runnel.schemas.Finding;
import io.runnel.schemas.event.Event;
import io.runnel.schemas.event.JobUpdate;
import io.runnel.schemas.log.Events;
import io.runnel.schemas.log.FleetFormat;
import io.runnel.schemas.state.Pool;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Pattern;

/** Keeps the jobs for GitHub's own runners out of the log, as history.ignoreLabels asks. */
final class IgnoredJobs implements Events {
  /** How GitHub's standard runners are named. */
  private static final String HOSTED = "GitHub Actions ";

  private final List<Pattern> labels;
  private final Events events;

  IgnoredJobs(List<String> labels, Events events) {
    this.labels = labels.stream().map(Wildcard::of).toList();
    this.events = events;
  }

  @Override
  public CompletableFuture<Void> append(String fleet, Event.Input input) {
    return input instanceof JobUpdate job && (ignores(job) || isOwnCheck(job))
        ? CompletableFuture.completedFuture(null)
        : events.append(fleet, input);
  }

  /** GitHub has been known to announce a check run as a job without labels. */
  private static boolean isOwnCheck(JobUpdate job) {
    return job.facts().labels().isEmpty() && CheckRun.isNamed(job.facts().name());
  }

  /** A job on any other runner is recorded, since that runner may be a pool's and must be kept. */
  private boolean ignores(JobUpdate job) {
    return !job.facts().labels().isEmpty()
        && job.facts().labels().stream().allMatch(this::isListed)
        && (job.runner() == null || job.runner().startsWith(HOSTED));
  }

  Optional<Finding> conflictWith(Pool pool) {
    return pool.spec().labels().stream()
        .filter(this::isListed)
        .findFirst()
        .map(
            label ->
                Finding.warning(
                    "history",
                    "The pool %s has the label %s, and a job that asks only for that is ignored."
                        .formatted(pool.id(), label),
                    "Narrow history.ignoreLabels, or give the pool another label."));
  }

  private boolean isListed(String label) {
    return labels.stream().anyMatch(listed -> listed.matcher(label).matches());
  }

  @Override
  public FleetFormat format(String fleet) {
    return events.format(fleet);
  }

  @Override
  public void learn(String fleet, FleetFormat format) {
    events.learn(fleet, format);
  }
}
