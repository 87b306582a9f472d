package io.runnel.ingest;

import static java.time.Duration.ofDays;
import static java.time.Duration.ofMinutes;

import io.runnel.github.Attempts;
import io.runnel.github.Attempts.Latest;
import io.runnel.github.Attempts.Try;
import io.runnel.github.GitHub;
import io.runnel.github.GitHubException;
import io.runnel.github.RateLimitedException;
import io.runnel.schemas.command.Request.RunAgain;
import io.runnel.schemas.event.RerunAnswer;
import io.runnel.schemas.event.RerunAnswer.Fate;
import io.runnel.schemas.state.Job;
import io.runnel.schemas.state.Rerun;
import io.runnel.schemas.state.Rerun.Loss;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Has GitHub run jobs again. It remembers nothing: a job is run again only while its attempt is the
 * run's latest, and that ends with the first request that GitHub grants.
 */
final class Rerunner implements Routines.Step {
  /** More are dropped, as is one that fails or has to wait: the rules ask again. */
  private static final int MAX_RUNS = 10_000;

  private static final Duration GITHUB_ALLOWS = ofDays(30);

  /** The time within which fail-fast has cancelled the rest of a matrix. */
  private static final Duration FAIL_FAST = ofMinutes(5);

  private final GitHub github;
  private final Appender answers;
  private final boolean dryRun;
  private final Map<String, RunAgain> wishes = new LinkedHashMap<>();

  Rerunner(GitHub github, Appender answers, boolean dryRun) {
    this.github = github;
    this.answers = answers;
    this.dryRun = dryRun;
  }

  synchronized void ask(RunAgain wish) {
    if (wishes.size() < MAX_RUNS) {
      wishes.put(Rerun.key(wish.repository(), wish.runId()), wish);
    }
  }

  private synchronized @Nullable RunAgain next() {
    return wishes.isEmpty() ? null : wishes.remove(wishes.keySet().iterator().next());
  }

  @Override
  public boolean run() {
    RunAgain wish = next();
    if (wish == null) {
      return false;
    }
    List<Fate> fates;
    try {
      fates = dryRun ? declined(wish.losses(), "This is a dry run.") : settle(wish);
    } catch (GitHubException e) {
      // Credentials that are refused as a whole are likely to be mended.
      if (e.isTemporary() || e instanceof RateLimitedException || e.status() == 401) {
        throw e;
      }
      fates = declined(wish.losses(), String.valueOf(e.getMessage()));
    }
    if (!fates.isEmpty()) {
      answers.store(new RerunAnswer(wish.repository(), wish.runId(), fates));
    }
    return true;
  }

  /** Leaves out those that have to wait. */
  private List<Fate> settle(RunAgain wish) {
    Attempts attempts = github.attempts(wish.repository(), wish.runId());
    Latest run = attempts.latest();
    if (!run.hasEnded() && run.runAttempt() <= 1) {
      return List.of();
    }
    List<Try> jobs = attempts.jobs();
    if (jobs.stream().anyMatch(job -> job.runAttempt() > run.runAttempt())) {
      return List.of(); // The run's answer lags.
    }
    List<Fate> fates = new ArrayList<>();
    Map<Loss, Try> deserving = new LinkedHashMap<>();
    for (Loss loss : wish.losses()) {
      Try job = find(loss, jobs);
      if (job == null) {
        fates.add(new Fate(loss, false, "GitHub does not list it in its run."));
      } else if (job.runAttempt() < run.runAttempt()) {
        fates.add(overtaken(loss, job, jobs));
      } else if (!run.hasEnded() || job.conclusion() == null) {
        return fates;
      } else {
        objection(loss, job, run)
            .ifPresentOrElse(
                why -> fates.add(new Fate(loss, false, why)), () -> deserving.put(loss, job));
      }
    }
    if (!deserving.isEmpty()) {
      fates.addAll(
          attempts.isSuperseded(run)
              ? declined(deserving.keySet(), "A newer commit of its branch has a run of its own.")
              : rerun(attempts, run, deserving, jobs));
    }
    return fates;
  }

  /** A scale set tells no id, but each of its runners takes one job. */
  private static @Nullable Try find(Loss loss, List<Try> jobs) {
    return jobs.stream()
        .filter(
            job ->
                Job.isProvisional(loss.jobId())
                    ? loss.runner().equals(job.runnerName())
                    : job.id() == loss.jobId())
        .min(Comparator.comparingInt(Try::runAttempt))
        .orElse(null);
  }

  /** By a person, or by a request of Runnel's whose answer was lost. */
  private static Fate overtaken(Loss loss, Try job, List<Try> jobs) {
    int next = job.runAttempt() + 1;
    boolean copied =
        jobs.stream()
            .anyMatch(
                other ->
                    other.runAttempt() == next
                        && loss.runner().equals(other.runnerName())
                        && Objects.equals(other.startedAt(), job.startedAt()));
    return copied
        ? new Fate(loss, false, "Attempt " + next + " of its run was begun without it.")
        : runAgain(loss, next);
  }

  private static Optional<String> objection(Loss loss, Try job, Latest run) {
    if ("cancelled".equals(run.conclusion())) {
      return Optional.of("Its run was cancelled.");
    } else if (!"failure".equals(job.conclusion())) {
      return Optional.of("Its conclusion is " + job.conclusion() + ".");
    } else if (failedByItself(job, loss.at())) {
      return Optional.of("One of its steps had failed before its pod was taken.");
    } else if (run.runAttempt() > loss.limit()) {
      return Optional.of(
          "Its run is at attempt %d, and the pool's rerun.limit is %d."
              .formatted(run.runAttempt(), loss.limit()));
    } else if (run.createdAt().plus(GITHUB_ALLOWS).isBefore(Instant.now())) {
      return Optional.of("GitHub allows that only for 30 days after a run began.");
    }
    return Optional.empty();
  }

  /** A step that fails once its pod is being taken may have been killed. */
  private static boolean failedByItself(Try job, Instant takenAt) {
    return job.steps() != null
        && job.steps().stream()
            .anyMatch(
                step ->
                    "failure".equals(step.conclusion())
                        && (step.completedAt() == null || !step.completedAt().isAfter(takenAt)));
  }

  /** GitHub runs either one job again or all that failed, and none must be among those unjustly. */
  private static List<Fate> rerun(
      Attempts attempts, Latest run, Map<Loss, Try> lost, List<Try> jobs) {
    List<Try> others =
        jobs.stream()
            .filter(job -> job.runAttempt() == run.runAttempt() && !lost.containsValue(job))
            .filter(
                job ->
                    !Set.of("success", "skipped", "neutral")
                        .contains(String.valueOf(job.conclusion())))
            .toList();
    boolean all =
        lost.size() + others.size() > 1
            && others.stream()
                .allMatch(other -> lost.values().stream().anyMatch(job -> fellWith(other, job)));
    try {
      if (all) {
        attempts.rerunFailedJobs();
      } else {
        attempts.rerun(lost.values().iterator().next().id());
      }
    } catch (GitHubException e) {
      if (e.status() == 403
          && !(e instanceof RateLimitedException)
          && !attempts.latest().equals(run)) {
        return List.of(); // Somebody was quicker, as the next round will find.
      }
      throw e;
    }
    List<Fate> fates = new ArrayList<>();
    for (Loss loss : lost.keySet()) {
      fates.add(
          all || fates.isEmpty()
              ? runAgain(loss, run.runAttempt() + 1)
              : new Fate(
                  loss,
                  false,
                  "GitHub runs one job again or all that failed, and another job of its run failed by itself."));
    }
    return fates;
  }

  private static boolean fellWith(Try other, Try lost) {
    Instant failed = lost.completedAt();
    Instant cancelled = other.completedAt();
    return "cancelled".equals(other.conclusion())
        && matrixOf(other).equals(matrixOf(lost))
        && failed != null
        && cancelled != null
        && !cancelled.isBefore(failed)
        && cancelled.isBefore(failed.plus(FAIL_FAST));
  }

  /** GitHub names the jobs of a matrix "NAME (VALUES)", unless their workflow says otherwise. */
  private static String matrixOf(Try job) {
    return job.name().split(" \\(", 2)[0];
  }

  private static Fate runAgain(Loss loss, int attempt) {
    return new Fate(
        loss,
        true,
        "The job is run again in attempt "
            + attempt
            + " of its run, since the cluster took its runner away.");
  }

  private static List<Fate> declined(Collection<Loss> losses, String why) {
    return losses.stream().map(loss -> new Fate(loss, false, why)).toList();
  }
}
