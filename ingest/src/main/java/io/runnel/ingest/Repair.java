package io.runnel.ingest;

import static java.util.Objects.requireNonNull;

import io.runnel.github.GitHub;
import io.runnel.github.GitHubException;
import io.runnel.github.Priority;
import io.runnel.github.RateLimitedException;
import io.runnel.github.Runs;
import io.runnel.github.Runs.Run;
import io.runnel.schemas.command.Request.CheckJobs;
import io.runnel.schemas.command.Request.ListGroups;
import io.runnel.schemas.command.Request.Question;
import io.runnel.schemas.event.GroupsListed;
import io.runnel.schemas.event.JobUpdate;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Answers the rules' questions with events. Questions about one run share their calls. */
final class Repair implements Routines.Step {
  /** More are dropped, as is a run that fails twice: the rules ask again. */
  private static final int MAX_RUNS = 10_000;

  private record RunKey(String repository, long id) {
    static RunKey of(CheckJobs check) {
      return new RunKey(check.repository(), check.runId());
    }
  }

  private final GitHub github;
  private final Appender updates;
  private final Health health;
  private final Set<String> organizations = new LinkedHashSet<>();
  private final Map<RunKey, Set<Long>> jobsByRun = new LinkedHashMap<>();
  private final Set<RunKey> failedOnce = new HashSet<>();
  private boolean lastWasGroups;

  Repair(GitHub github, Appender updates, Health health) {
    this.github = github;
    this.updates = updates;
    this.health = health;
  }

  synchronized void ask(Question question) {
    if (question instanceof ListGroups groups) {
      organizations.add(groups.organization());
    } else if (question instanceof CheckJobs check) {
      RunKey run = RunKey.of(check);
      if (jobsByRun.size() < MAX_RUNS || jobsByRun.containsKey(run)) {
        jobsByRun.computeIfAbsent(run, key -> new TreeSet<>()).addAll(check.jobIds());
      } else {
        health.failed("job checks", "More than " + MAX_RUNS + " runs are waiting to be checked.");
      }
    }
  }

  @Override
  public boolean run() {
    Question question = next();
    if (question == null) {
      return false;
    }
    String subject = question instanceof ListGroups ? "runner groups" : "job checks";
    RunKey run = question instanceof CheckJobs check ? RunKey.of(check) : null;
    boolean failedBefore = run != null && failedOnce.remove(run);
    try {
      answer(question);
      health.succeeded(subject);
    } catch (GitHubException e) {
      if (e.isTemporary()) {
        if (run == null || e instanceof RateLimitedException) {
          ask(question);
        } else if (!failedBefore) {
          failedOnce.add(run);
          ask(question);
        }
        throw e;
      }
      // One repository that is out of reach must not slow the checks of the others.
      health.failed(subject, String.valueOf(e.getMessage()));
    }
    return true;
  }

  /** Groups and runs take turns, so that neither a backlog nor a failing list starves the other. */
  private synchronized @Nullable Question next() {
    lastWasGroups = !organizations.isEmpty() && (!lastWasGroups || jobsByRun.isEmpty());
    if (lastWasGroups) {
      String organization = organizations.iterator().next();
      organizations.remove(organization);
      return new ListGroups(organization);
    }
    if (jobsByRun.isEmpty()) {
      return null;
    }
    RunKey run = jobsByRun.keySet().iterator().next();
    return new CheckJobs(
        run.repository(), run.id(), List.copyOf(requireNonNull(jobsByRun.remove(run))));
  }

  private void answer(Question question) {
    if (question instanceof ListGroups groups) {
      updates.store(
          new GroupsListed(
              groups.organization(), github.groups().of(groups.organization(), Priority.REPAIR)));
    } else if (question instanceof CheckJobs check) {
      check(check);
    }
  }

  private void check(CheckJobs check) {
    Runs runs = github.runs(check.repository());
    if (check.runId() == 0) {
      // Its delivery named no run.
      check
          .jobIds()
          .forEach(
              job ->
                  runs.runOf(job, Priority.REPAIR)
                      .filter(run -> run != 0)
                      .ifPresent(run -> ask(new CheckJobs(check.repository(), run, List.of(job)))));
      return;
    }
    Run run =
        runs.get(check.runId(), Priority.REPAIR)
            .orElseThrow(
                () ->
                    new GitHubException(
                        404,
                        "GitHub does not show run %d of %s. It was deleted, or the credentials lack Actions: read there."
                            .formatted(check.runId(), check.repository())));
    Set<Long> asked = Set.copyOf(check.jobIds());
    updates.store(
        runs.jobs(run, JobUpdate.Source.CHECK, Priority.REPAIR).stream()
            .filter(job -> asked.contains(job.jobId()))
            .toList());
  }
}
