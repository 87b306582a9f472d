package io.runnel.sandbox.github;

import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** The jobs of one workflow run, oldest first. */
record Run(List<Job> jobs) {
  Job first() {
    return jobs.get(0);
  }

  long id() {
    return first().runId();
  }

  /** A run is in progress from its first start to its last end, with queued jobs inside or not. */
  Fate fate() {
    if (jobs.stream().allMatch(job -> job.fate().isOver())) {
      return current().stream().map(Job::fate).max(Comparator.naturalOrder()).orElseThrow();
    }
    if (jobs.stream().anyMatch(job -> job.fate() == Fate.WAITING)) {
      return Fate.WAITING;
    }
    return jobs.stream().allMatch(job -> job.fate() == Fate.QUEUED) ? Fate.QUEUED : Fate.RUNNING;
  }

  int attempt() {
    return jobs.get(jobs.size() - 1).attempt();
  }

  /** The jobs that no later one has replaced. */
  List<Job> current() {
    return asOf(attempt());
  }

  /** What GitHub lists for one attempt. */
  List<Job> listed(int attempt) {
    return asOf(attempt).stream()
        .map(job -> job.attempt() == attempt ? job : job.copyIn(attempt))
        .toList();
  }

  private List<Job> asOf(int attempt) {
    List<Job> begun = jobs.stream().filter(job -> job.attempt() <= attempt).toList();
    Set<Long> replaced = begun.stream().map(Job::rerunOf).collect(Collectors.toSet());
    return begun.stream().filter(job -> !replaced.contains(job.id())).toList();
  }

  Instant changedAt() {
    return jobs.stream().map(Job::changedAt).max(Comparator.naturalOrder()).orElseThrow();
  }
}
