package io.runnel.cli.admin;

import static java.time.Duration.ofHours;

import io.runnel.cli.api.JobInfo;
import io.runnel.cli.api.JobReference;
import io.runnel.cli.api.Jobs;
import io.runnel.cli.api.Namesakes;
import io.runnel.cli.api.Story;
import io.runnel.github.GitHub;
import io.runnel.github.GitHubException;
import io.runnel.scaler.FleetView;
import io.runnel.scaler.rules.JobWait;
import io.runnel.schemas.JobFacts;
import io.runnel.schemas.JobState;
import io.runnel.schemas.decision.Change;
import io.runnel.schemas.decision.Change.JobChange;
import io.runnel.schemas.state.FinishedJob;
import io.runnel.schemas.state.Job;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Finds jobs in the stores, and in the decisions what the stores no longer hold. */
record JobQueries(Backend backend, Viewer viewer) {
  /** How far back ended jobs are listed, unless the filter says. */
  private static final Duration RECENT = ofHours(1);

  /** As long as an ended job is remembered. */
  private static final Duration RUN_SOUGHT = Duration.ofDays(8);

  private static final int MAX_OFFSETS = 100_000;

  /** A wrong clock dates some decisions before those that they follow. */
  private static final int LOOK_BEHIND = 1_000;

  JobInfo find(String fleet, long id) {
    return backend
        .scaler()
        .view(fleet)
        .job(id)
        .filter(job -> viewer.sees(job.facts().repository()))
        .map(job -> JobInfo.of(fleet, job))
        .orElseGet(() -> story(fleet, id, null).job());
  }

  /** With the repository, it also finds a job whose id only GitHub knows. */
  Story story(String fleet, long id, @Nullable String repository) {
    return seek(fleet, id, repository)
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

  Optional<Story> seek(String fleet, long id, @Nullable String repository) {
    // Only a view that holds every acknowledged event can say that a job is unknown.
    return lookUp(fleet, id, backend.scaler().view(fleet))
        .or(() -> lookUp(fleet, id, backend.scaler().freshView(fleet)))
        .or(
            () ->
                repository == null || !viewer.sees(repository)
                    ? Optional.empty()
                    : askGitHub(fleet, repository, id))
        .map(
            story ->
                viewer.seesAll()
                    ? story
                    : story.limitedTo(viewer.poolsIn(backend.scaler().view(fleet)), viewer::read));
  }

  /** Its live jobs, and those whose end is among the latest decisions. */
  Collection<JobInfo> ofRun(String fleet, JobReference run) {
    Map<Long, JobInfo> members = new HashMap<>();
    if (viewer.sees(run.repository())) {
      Predicate<JobFacts> inRun =
          facts -> facts.runId() == run.id() && run.isIn(facts.repository());
      backend
          .scaler()
          .freshView(fleet)
          .forEachJob(
              job -> {
                if (inRun.test(job.facts())) {
                  members.put(job.id(), JobInfo.of(fleet, job));
                }
              });
      Instant now = Instant.now();
      var unused =
          forEachEnded(
              fleet, now.minus(RUN_SOUGHT), now, inRun, job -> members.putIfAbsent(job.id(), job));
    }
    return members.values();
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
      if (!viewer.sees(job.repository())) {
        return Optional.empty();
      }
      return Optional.of(
          told(fleet, id, live.get().formerId(), live.get().evidence().moments())
              .orElseGet(() -> untold(job))
              .with(job)
              .in(Outlook.of(live.get(), view)));
    }
    return view.finished(id).flatMap(ended -> storyOfEnded(fleet, ended));
  }

  private Optional<Story> storyOfEnded(String fleet, FinishedJob ended) {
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
    if (!viewer.sees(story.job().repository())) {
      return Optional.empty();
    }
    if (story.job().state() != ended.state()) {
      throw new Unavailable(
          "The decision that ended job "
              + ended.id()
              + " is not committed yet. Try again in a moment.");
    }
    return Optional.of(story);
  }

  Jobs list(List<String> fleets, JobFilter filter) {
    Instant now = Instant.now();
    Oldest listed = new Oldest(filter.limit());
    Consumer<JobInfo> offer =
        job -> {
          if (filter.passes(job, now) && viewer.sees(job.repository())) {
            listed.add(job);
          }
        };
    List<Instant> cuts = new ArrayList<>();
    for (String fleet : fleets) {
      backend.scaler().view(fleet).forEachJob(job -> offer.accept(JobInfo.of(fleet, job)));
      if (filter.wantsEnded()) {
        forEachEnded(
                fleet,
                now.minus(Objects.requireNonNullElse(filter.newerThan(), RECENT)),
                now,
                facts -> true,
                offer)
            .ifPresent(cuts::add);
      }
    }
    return new Jobs(
        now,
        listed.count(),
        listed.jobs(),
        cuts.stream().max(Comparator.naturalOrder()).orElse(null));
  }

  /** Newest first. Returns how far back it came, if that is short of what was asked. */
  private Optional<Instant> forEachEnded(
      String fleet,
      Instant from,
      Instant to,
      Predicate<JobFacts> wanted,
      Consumer<JobInfo> consumer) {
    FleetView view = backend.scaler().view(fleet);
    Instant[] reached = {to};
    int[] earlierInARow = {0};
    boolean whole =
        backend
            .decisions()
            .backFrom(
                fleet,
                to,
                MAX_OFFSETS,
                decision -> {
                  reached[0] = decision.at();
                  if (decision.at().isBefore(from)) {
                    return ++earlierInARow[0] < LOOK_BEHIND;
                  }
                  earlierInARow[0] = 0;
                  for (Change change : decision.changes()) {
                    if (change instanceof JobChange job
                        && job.facts() != null
                        && job.finished() != null
                        && wanted.test(job.facts())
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
                  return true;
                });
    return whole || earlierInARow[0] > 0 ? Optional.empty() : Optional.of(reached[0]);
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
