package io.runnel.cli.api;

import io.runnel.github.GitHub;
import io.runnel.github.Priority;
import io.runnel.scaler.rules.SameJobs;
import io.runnel.schemas.Internal;
import io.runnel.schemas.event.JobUpdate;
import io.runnel.schemas.state.Job;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/**
 * Finds the story of a job that Runnel knows only under a provisional id. A scale set calls a job
 * by its repository, run and name, so GitHub's API is asked for those.
 */
@Internal
public final class Namesakes {
  /** For whoever has asked for a job in vain. */
  public static final String HINT =
      "A scale set's job for which no webhook came is found by its address, if the fleet's credentials have Actions: read on its repository, or by the id that runnel jobs lists.";

  private Namesakes() {}

  /**
   * Throws a GitHubException if GitHub cannot be asked.
   *
   * @param stories gives the stories that are known under any of some ids
   */
  public static Optional<Story> find(
      GitHub github, String repository, long jobId, Function<List<Long>, List<Story>> stories) {
    return github
        .runs(repository)
        .job(jobId, Priority.PULL)
        .flatMap(
            job -> likeliest(job, stories.apply(SameJobs.idsFor(job.facts()).boxed().toList())));
  }

  /** The runner's name is exact. Until there is one, only the times tell namesakes apart. */
  private static Optional<Story> likeliest(JobUpdate job, List<Story> namesakes) {
    return namesakes.stream()
        .filter(story -> Job.isProvisional(story.job().id()) && couldBe(job, story.job()))
        .min(
            Comparator.comparing((Story story) -> story.job().runner() == null)
                .thenComparing(
                    story ->
                        Duration.between(job.facts().createdAt(), story.job().queuedAt()).abs()));
  }

  private static boolean couldBe(JobUpdate job, JobInfo known) {
    if (known.runner() != null) {
      return known.runner().equals(job.runner());
    }
    boolean earlier = known.state().hasEnded() && known.since().isBefore(job.facts().createdAt());
    boolean later = job.completedAt() != null && known.queuedAt().isAfter(job.completedAt());
    return !earlier && !later;
  }
}
