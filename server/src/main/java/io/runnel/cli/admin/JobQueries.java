package io.runnel.cli.admin;

import static java.time.Duration.ofHours;

import io.runnel.cli.api.JobInfo;
import io.runnel.cli.api.Jobs;
import io.runnel.cli.api.Story;
import io.runnel.scaler.FleetView;
import io.runnel.scaler.rules.JobWait;
import io.runnel.schemas.JobState;
import io.runnel.schemas.decision.Change;
import io.runnel.schemas.decision.Change.JobChange;
import io.runnel.schemas.state.FinishedJob;
import io.runnel.schemas.state.Job;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;

/** Finds jobs in the stores, and in the decisions what the stores no longer hold. */
record JobQueries(Backend backend) {
  /** How far back ended jobs are listed, unless the filter says. */
  private static final Duration RECENT = ofHours(1);

  JobInfo find(String fleet, long id) {
    return backend
        .scaler()
        .view(fleet)
        .job(id)
        .map(job -> JobInfo.of(fleet, job))
        .orElseGet(() -> story(fleet, id).job());
  }

  Story story(String fleet, long id) {
    // Only a view that holds every acknowledged event can say that a job is unknown.
    return lookUp(fleet, id, backend.scaler().view(fleet))
        .or(() -> lookUp(fleet, id, backend.scaler().freshView(fleet)))
        .orElseThrow(
            () ->
                new Refusal(
                    404,
                    "Fleet "
                        + fleet
                        + " knows no job "
                        + id
                        + ". Either nothing was heard of it, or it ended over 8 days ago."));
  }

  private Optional<Story> lookUp(String fleet, long id, FleetView view) {
    Optional<Job> live = view.job(id);
    if (live.isPresent()) {
      JobInfo job = JobInfo.of(fleet, live.get());
      return Optional.of(
          told(fleet, id, live.get().evidence().moments()).orElseGet(() -> untold(job)).with(job));
    }
    return view.finished(id).map(ended -> storyOfEnded(fleet, ended));
  }

  private Story storyOfEnded(String fleet, FinishedJob ended) {
    var standing =
        new Job.Standing(
            ended.state(),
            ended.reason(),
            null,
            ended.runner(),
            ended.moments().get(0),
            ended.lastHeardAt());
    Story story =
        told(fleet, ended.id(), ended.moments())
            .orElseGet(() -> untold(JobInfo.of(fleet, ended.id(), null, standing)));
    if (story.job().state() != ended.state()) {
      throw new Unavailable(
          "The decision that ended job "
              + ended.id()
              + " is not committed yet. Try again in a moment.");
    }
    return story;
  }

  Jobs list(List<String> fleets, JobFilter filter) {
    Instant now = Instant.now();
    Oldest listed = new Oldest(filter.limit());
    Consumer<JobInfo> offer =
        job -> {
          if (filter.passes(job, now)) {
            listed.add(job);
          }
        };
    for (String fleet : fleets) {
      backend.scaler().view(fleet).forEachJob(job -> offer.accept(JobInfo.of(fleet, job)));
      if (filter.states().stream().anyMatch(JobState::hasEnded)) {
        forEachEnded(
            fleet, now.minus(Objects.requireNonNullElse(filter.newerThan(), RECENT)), now, offer);
      }
    }
    return new Jobs(now, listed.count(), listed.jobs());
  }

  private void forEachEnded(String fleet, Instant from, Instant to, Consumer<JobInfo> consumer) {
    FleetView view = backend.scaler().view(fleet);
    backend
        .decisions()
        .between(
            fleet,
            from,
            to,
            decision -> {
              for (Change change : decision.changes()) {
                if (change instanceof JobChange job
                    && job.facts() != null
                    && job.finished() != null
                    && stands(view, job)) {
                  var standing =
                      new Job.Standing(
                          job.state(),
                          job.reason(),
                          job.pool(),
                          job.runner(),
                          JobWait.start(job.facts(), job.finished().moments().get(0)),
                          decision.at());
                  consumer.accept(JobInfo.of(fleet, job.jobId(), job.facts(), standing));
                }
              }
            });
  }

  /** An inferred ending may have been overturned since. */
  private static boolean stands(FleetView view, JobChange ending) {
    return ending.state() == JobState.COMPLETED
        || (view.job(ending.jobId()).isEmpty()
            && view.finished(ending.jobId())
                .filter(job -> job.state() == JobState.COMPLETED)
                .isEmpty());
  }

  private Optional<Story> told(String fleet, long id, List<Instant> moments) {
    return Story.of(fleet, id, backend.decisions().about(fleet, id, moments));
  }

  private static Story untold(JobInfo job) {
    return new Story(job, null, null, null, List.of());
  }
}
