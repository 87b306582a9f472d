package io.runnel.audit.simulation;

import static java.time.Duration.ofDays;

import io.runnel.audit.AuditException;
import io.runnel.audit.history.History;
import io.runnel.audit.report.Runs;
import io.runnel.schemas.decision.Change;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.DoubleConsumer;
import org.jspecify.annotations.Nullable;

/** The jobs of a simulation. They must be sorted, so they are held in memory, up to a limit. */
public final class Workload {
  private static final int MAX_JOBS = 2_000_000;

  /** Each simulated day takes time, with jobs or without. */
  private static final Duration MAX_SPAN = ofDays(400);

  private final List<Work> jobs = new ArrayList<>();
  private final Map<String, String> repositories = new HashMap<>();
  private final Map<List<String>, List<String>> labels = new HashMap<>();
  private final Instant since;
  private final Instant until;

  /** Keeps the jobs that were queued from {@code since} and before {@code until}. */
  public Workload(@Nullable Instant since, @Nullable Instant until) {
    this.since = Objects.requireNonNullElse(since, Instant.MIN);
    this.until = Objects.requireNonNullElse(until, Instant.MAX);
  }

  public void add(Work work) {
    if (work.queuedAt().isBefore(since) || !work.queuedAt().isBefore(until)) {
      return;
    } else if (jobs.size() == MAX_JOBS) {
      throw new AuditException(
          "A simulation takes at most "
              + MAX_JOBS
              + " jobs. Choose a period with --since and --until.");
    }
    jobs.add(
        new Work(
            work.queuedAt(),
            work.duration(),
            repositories.computeIfAbsent(work.repository(), same -> same),
            labels.computeIfAbsent(work.labels(), same -> same)));
  }

  /** Adds the jobs that ran, on any runner. How long the others would have taken, nobody knows. */
  public void addRecorded(History history, @Nullable String fleet, DoubleConsumer progress) {
    Map<String, Runs> fleets = new TreeMap<>();
    Map<String, Instant> ends = new TreeMap<>();
    history.readDecisions(
        (event, decision) -> {
          if (fleet == null || fleet.equals(event.fleet())) {
            // The last and not the latest, since a stray or a leap may be dated far ahead.
            ends.put(event.fleet(), Collections.min(List.of(decision.at(), event.time())));
            if (decision.changes().stream().anyMatch(Change.JobChange.class::isInstance)) {
              fleets
                  .computeIfAbsent(event.fleet(), name -> new Runs(this::add))
                  .take(event, decision);
            }
          }
        },
        progress);
    if (fleets.size() > 1) {
      throw new AuditException(
          "The fleets "
              + String.join(" and ", fleets.keySet())
              + " each have jobs, and share no pool. Choose one with --fleet.");
    }
    fleets.forEach((name, runs) -> runs.finish(Objects.requireNonNull(ends.get(name))));
  }

  /** Oldest first, and never none. */
  List<Work> jobs() {
    if (jobs.isEmpty()) {
      throw new AuditException(
          "There is no job to play. Of recorded jobs only those that ran count; check --since, --until and --fleet too.");
    }
    jobs.sort(Comparator.comparing(Work::queuedAt));
    Instant first = jobs.get(0).queuedAt();
    Instant last = jobs.get(jobs.size() - 1).queuedAt();
    if (last.isAfter(first.plus(MAX_SPAN))) {
      throw new AuditException(
          "The jobs run from %s to %s, and a simulation takes at most %d days. Look for a mistyped year, or choose a period with --since and --until."
              .formatted(first, last, MAX_SPAN.toDays()));
    }
    return jobs;
  }

  private void add(Runs.Run run) {
    add(
        new Work(
            Objects.requireNonNullElse(run.queuedAt(), run.startedAt()),
            Duration.between(run.startedAt(), run.endedAt()),
            run.facts().repository(),
            run.facts().labels()));
  }
}
