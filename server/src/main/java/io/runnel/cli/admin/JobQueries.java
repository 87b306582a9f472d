package io.runnel.cli.admin;

import static java.time.Duration.ofHours;

import io.runnel.cli.api.JobInfo;
import io.runnel.cli.api.Jobs;
import io.runnel.cli.api.Namesakes;
import io.runnel.cli.api.Story;
import io.runnel.github.GitHub;
import io.runnel.github.GitHubException;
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
import org.jspecify.annotations.Nullable;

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
        .orElseGet(() -> story(fleet, id, null).job());
  }

  /** With the repository, it also finds a job whose id only GitHub knows. */
  Story story(String fleet, long id, @Nullable String repository) {
    // Only a view that holds every acknowledged event can say that a job is unknown.
    return lookUp(fleet, id, backend.scaler().view(fleet))
        .or(() -> lookUp(fleet, id, backend.scaler().freshView(fleet)))
        .or(() -> repository == null ? Optional.empty() : askGitHub(fleet, repository, id))
        .orElseThrow(
            () ->
                new Refusal(
                    404,
                    "Fleet "
                        + fleet
                        + " knows no job "
                        + id
                        + ". Either nothing was heard of it, or it ended over 8 days ago."
                        + (backend.scaler().view(fleet).scaleSets().isEmpty()
                            ? ""
                            : " " + Namesakes.HINT)));
  }

  private Optional<Story> askGitHub(String fleet, String repository, long id) {
    FleetView view = backend.scaler().view(fleet);
    GitHub github = backend.github(fleet).orElse(null);
    if (github == null || view.scaleSets().isEmpty()) {
      return Optional.empty();
    }
    try {
      return Namesakes.find(
          github,
          repository,
          id,
          ids -> ids.stream().flatMap(each -> lookUp(fleet, each, view).stream()).toList());
    } catch (GitHubException e) {
      throw new Refusal(
          502,
          "No webhook has named job %d, and GitHub could not be asked for it. %s To find it without GitHub: runnel jobs --state all --repository %s"
              .formatted(id, e.getMessage(), repository));
    }
  }

  /** The id that a job has now. */
  private static long current(FleetView view, long id) {
    return !Job.isProvisional(id) || view.job(id).isPresent()
        ? id
        : view.finished(id)
            .filter(FinishedJob::isSuperseded)
            .map(former -> current(view, former.otherId()))
            .orElse(id);
  }

  private Optional<Story> lookUp(String fleet, long anyId, FleetView view) {
    long id = current(view, anyId);
    Optional<Job> live = view.job(id);
    if (live.isPresent()) {
      JobInfo job = JobInfo.of(fleet, live.get());
      return Optional.of(
          told(fleet, id, live.get().formerId(), live.get().evidence().moments())
              .orElseGet(() -> untold(job))
              .with(job));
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
        told(fleet, ended.id(), ended.otherId(), ended.moments())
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
                    && stands(view, current(view, job.jobId()), job)) {
                  var standing =
                      new Job.Standing(
                          job.state(),
                          job.reason(),
                          job.pool(),
                          job.runner(),
                          JobWait.start(job.facts(), job.finished().moments().get(0)),
                          decision.at());
                  consumer.accept(
                      JobInfo.of(fleet, current(view, job.jobId()), job.facts(), standing));
                }
              }
            });
  }

  /** An inferred ending may have been overturned since. */
  private static boolean stands(FleetView view, long id, JobChange ending) {
    return ending.state() == JobState.COMPLETED
        || (view.job(id).isEmpty()
            && view.finished(id).filter(job -> job.state() == JobState.COMPLETED).isEmpty());
  }

  private Optional<Story> told(String fleet, long id, long formerId, List<Instant> moments) {
    return Story.of(fleet, id, backend.decisions().about(fleet, List.of(id, formerId), moments));
  }

  private static Story untold(JobInfo job) {
    return new Story(job, null, null, null, List.of());
  }
}
