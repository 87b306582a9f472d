package io.runnel.cli.admin;

import io.runnel.cli.api.JobInfo;
import java.util.Comparator;
import java.util.List;
import java.util.NavigableSet;
import java.util.TreeSet;

/** Keeps the oldest few of any number of jobs, and counts them all. */
final class Oldest {
  static final Comparator<JobInfo> FIRST =
      Comparator.comparing(JobInfo::queuedAt)
          .thenComparingLong(JobInfo::id)
          .thenComparing(JobInfo::fleet);

  private final NavigableSet<JobInfo> kept = new TreeSet<>(FIRST);
  private final int limit;
  private int count;

  Oldest(int limit) {
    this.limit = limit;
  }

  void add(JobInfo job) {
    count++;
    kept.add(job);
    if (kept.size() > limit) {
      kept.pollLast();
    }
  }

  int count() {
    return count;
  }

  List<JobInfo> jobs() {
    return List.copyOf(kept);
  }
}
