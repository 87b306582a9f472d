package io.runnel.cli.admin;

import io.runnel.cli.api.Story;
import io.runnel.scaler.FleetView;
import io.runnel.schemas.JobState;
import io.runnel.schemas.PoolId;
import io.runnel.schemas.RunnerPhase;
import io.runnel.schemas.command.Command.Work;
import io.runnel.schemas.state.Job;
import io.runnel.schemas.state.Runner;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** What lies between a queued job and its start. */
final class Outlook {
  private static final Comparator<Job> OLDEST_FIRST =
      Comparator.comparing((Job job) -> job.standing().queuedAt()).thenComparingLong(Job::id);

  private Outlook() {}

  /** Null unless the job is reserved or in the backlog. */
  static Story.@Nullable Line of(Job job, FleetView view) {
    if (job.state() != JobState.RESERVED && job.state() != JobState.BACKLOG) {
      return null;
    }
    int[] aheadAndBehind = {0, 0};
    view.forEachJob(
        other -> {
          if (other.id() != job.id() && sharesLine(job, other)) {
            aheadAndBehind[OLDEST_FIRST.compare(other, job) < 0 ? 0 : 1]++;
          }
        });
    int ahead = aheadAndBehind[0];
    PoolId pool = job.pool();
    return new Story.Line(
        ahead + 1,
        ahead + 1 + aheadAndBehind[1],
        pool == null ? null : pod(view.runners(pool), ahead));
  }

  private static boolean sharesLine(Job job, Job other) {
    return other.state() == job.state()
        && (job.pool() == null
            ? labels(job).equals(labels(other))
            : job.pool().equals(other.pool()));
  }

  private static Set<String> labels(Job job) {
    return job.facts().labels().stream()
        .map(label -> label.toLowerCase(Locale.ROOT))
        .collect(Collectors.toSet());
  }

  /** GitHub chooses the runner, so this is the pod that is left once those ahead have theirs. */
  private static String pod(List<Runner> runners, int ahead) {
    return runners.stream()
        .filter(
            runner ->
                runner.work() == Work.NONE
                    && runner.phase() != RunnerPhase.GONE
                    && runner.phase() != RunnerPhase.TERMINATING)
        .sorted(
            Comparator.comparing((Runner runner) -> runner.phase() != RunnerPhase.READY)
                .thenComparing(runner -> runner.phase() != RunnerPhase.STARTING)
                .thenComparing(Runner::since))
        .skip(ahead)
        .findFirst()
        .map(Outlook::doing)
        .orElse("No pod has been made for it yet.");
  }

  private static String doing(Runner runner) {
    String detail = runner.report().detail();
    return runner.name()
        + switch (runner.phase()) {
          case READY -> " is ready, and waits for GitHub to give it a job";
          case UNSCHEDULABLE -> " fits on no node";
          default -> " is starting";
        }
        + (detail == null ? "." : " (" + detail + ").");
  }
}
