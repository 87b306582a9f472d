package io.runnel.cli.admin;

import io.runnel.cli.api.JobInfo;
import io.runnel.cli.api.JobReference;
import io.runnel.cli.api.Namesakes;
import io.runnel.cli.api.Stories;
import io.runnel.cli.api.Story;
import io.runnel.schemas.JobState;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Finds the stories that a job's id or address, or a run's address, stands for. */
record Search(JobQueries jobs) {
  private static final int MOST_STORIES = 50;

  Stories find(List<String> fleets, JobReference wanted) {
    return wanted.isRun() ? ofRun(fleets, wanted) : ofJob(fleets, wanted);
  }

  private Stories ofJob(List<String> fleets, JobReference wanted) {
    List<Story> found = ask(fleets, wanted, null);
    if (found.isEmpty() && wanted.repository() != null) {
      // Only now, so that no fleet's trouble with GitHub hides a job that another one knows.
      found = ask(fleets, wanted, wanted.repository());
    }
    if (found.isEmpty()) {
      throw new Refusal(
          404,
          "Job %d is unknown in fleet %s. Either it ended over 8 days ago, and runnel explain with --kafka or --from will find it, or nothing was heard of it: runnel doctor looks for the cause. %s"
              .formatted(wanted.id(), String.join(" and ", fleets), Namesakes.HINT));
    }
    return new Stories(found.size(), found);
  }

  /** Two GitHub hosts count their jobs apart, so an address must also agree on the repository. */
  private List<Story> ask(List<String> fleets, JobReference wanted, @Nullable String atGitHub) {
    return fleets.stream()
        .flatMap(fleet -> jobs.seek(fleet, wanted.id(), atGitHub).stream())
        .filter(
            story ->
                wanted.repository() == null
                    || story.job().repository() == null
                    || wanted.isIn(story.job().repository()))
        .toList();
  }

  private Stories ofRun(List<String> fleets, JobReference run) {
    List<JobInfo> members = new ArrayList<>();
    fleets.forEach(fleet -> members.addAll(jobs.ofRun(fleet, run)));
    if (members.isEmpty()) {
      throw new Refusal(
          404,
          "No job of run %d is known in fleet %s. If the run has ended, give the address of one of its jobs, which is remembered for longer."
              .formatted(run.id(), String.join(" and ", fleets)));
    }
    return new Stories(
        members.size(),
        members.stream()
            .sorted(
                Comparator.comparing((JobInfo job) -> job.state().hasEnded())
                    .thenComparing(job -> job.state() == JobState.RUNNING)
                    .thenComparing(Oldest.FIRST))
            .limit(MOST_STORIES)
            .flatMap(job -> jobs.seek(job.fleet(), job.id(), null).stream())
            .toList());
  }
}
