package io.runnel.cli.admin;

import io.runnel.cli.api.JobInfo;
import io.runnel.schemas.Durations;
import io.runnel.schemas.JobState;
import java.time.Duration;
import java.time.Instant;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Which jobs to list. A job's age counts from when it was queued. */
record JobFilter(
    Set<JobState> states,
    @Nullable String pool,
    @Nullable String repository,
    @Nullable Duration olderThan,
    @Nullable Duration newerThan,
    int limit) {
  private static final int DEFAULT_LIMIT = 100;
  private static final int MAX_LIMIT = 10_000;

  static JobFilter of(Call call) {
    return new JobFilter(
        call.parameter("state", JobFilter::states)
            .orElse(EnumSet.range(JobState.UNMATCHED, JobState.RUNNING)),
        call.parameter("pool").orElse(null),
        call.parameter("repository").orElse(null),
        call.parameter("olderThan", Durations::parse).orElse(null),
        call.parameter("newerThan", Durations::parse).orElse(null),
        call.parameter("limit", JobFilter::limit).orElse(DEFAULT_LIMIT));
  }

  boolean passes(JobInfo job, Instant now) {
    Duration age = Duration.between(job.queuedAt(), now);
    return states.contains(job.state())
        && (pool == null || (job.pool() != null && ("/" + job.pool()).endsWith("/" + pool)))
        && (repository == null || repository.equalsIgnoreCase(job.repository()))
        && (olderThan == null || age.compareTo(olderThan) >= 0)
        && (newerThan == null || age.compareTo(newerThan) < 0);
  }

  private static Set<JobState> states(String list) {
    Set<JobState> states = EnumSet.noneOf(JobState.class);
    for (String name : list.toLowerCase(Locale.ROOT).split(",", -1)) {
      List<JobState> meant =
          Stream.of(JobState.values())
              .filter(
                  state ->
                      state.code().equals(name)
                          || name.equals("all")
                          || (name.equals("queued") && state.isQueued()))
              .toList();
      if (meant.isEmpty()) {
        throw new IllegalArgumentException(
            "\"%s\" is not a state. Use %s, queued or all."
                .formatted(
                    name,
                    Stream.of(JobState.values())
                        .map(JobState::code)
                        .collect(Collectors.joining(", "))));
      }
      states.addAll(meant);
    }
    return states;
  }

  private static int limit(String text) {
    int limit = text.matches("\\d{1,9}") ? Integer.parseInt(text) : 0;
    if (limit < 1 || limit > MAX_LIMIT) {
      throw new IllegalArgumentException(
          "\"" + text + "\" is not a number from 1 to " + MAX_LIMIT + ".");
    }
    return limit;
  }

  boolean wantsEnded() {
    return states.stream().anyMatch(JobState::hasEnded);
  }
}
