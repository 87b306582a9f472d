package io.runnel.cli.audit;

import static java.util.Objects.requireNonNull;

import io.runnel.audit.history.History;
import io.runnel.audit.history.Position;
import io.runnel.audit.history.Raw;
import io.runnel.cli.api.Story;
import io.runnel.scaler.Decisions;
import io.runnel.scaler.rules.JobWait;
import io.runnel.schemas.decision.Change;
import io.runnel.schemas.decision.Change.JobChange;
import io.runnel.schemas.decision.Decision;
import io.runnel.schemas.state.FinishedJob;
import io.runnel.schemas.state.Job;
import io.runnel.schemas.state.Stored;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What the log or an export says of some jobs. It keeps in memory only those jobs' changes. */
final class RecordedStories {
  private record Key(String fleet, long id) {}

  private final History history;
  private final @Nullable String fleet;
  private final Map<Key, List<Decisions.Entry>> changes = new LinkedHashMap<>();
  private final Map<Key, Long> formerIds = new HashMap<>();
  private final Set<String> withProvisionalJobs = new HashSet<>();
  private final Map<String, Instant> ends = new HashMap<>();
  private Instant begun = Instant.MAX;

  /** The fleet is null for all. */
  RecordedStories(History history, @Nullable String fleet) {
    this.history = history;
    this.fleet = fleet;
  }

  /** A story for each job that has had one of these ids, in any fleet. */
  List<Story> under(List<Long> asked) {
    Set<Long> ids = new HashSet<>(asked);
    // Most questions are about recent jobs, so the reading starts at the last checkpoint. It is
    // done again if it learns of a job's other id, or that a story began earlier.
    begun = Instant.MAX;
    Instant since = Instant.MAX;
    History read = history.since(since);
    boolean again = true;
    while (again) {
      read(read, ids);
      again = ids.addAll(otherIds());
      if (changes.isEmpty() || begun.isBefore(since)) {
        History more =
            changes.isEmpty() && !begun.isBefore(since)
                ? history
                : history.since(begun.minusMillis(1));
        since = begun;
        if (isEarlier(more, read)) {
          read = more;
          again = true;
        }
      }
    }
    return changes.keySet().stream()
        .filter(job -> asked.contains(job.id()))
        .map(this::current)
        .distinct()
        .sorted(Comparator.comparing(Key::fleet))
        .flatMap(job -> story(job).stream())
        .toList();
  }

  /** Known once anything has been read. */
  boolean hasProvisionalJobs(String fleet) {
    return withProvisionalJobs.contains(fleet);
  }

  /** The time of the last decision, up to which an unfinished job is known. */
  Instant end() {
    return Collections.max(ends.values());
  }

  private static boolean isEarlier(History one, History other) {
    return one.start().stream().mapToLong(Position::event).sum()
        < other.start().stream().mapToLong(Position::event).sum();
  }

  private void read(History part, Set<Long> ids) {
    changes.clear();
    var unused =
        ProgressLine.during(
            "Reading",
            progress -> {
              part.readVouchedOpening(
                  entry ->
                      entry
                          .decisions()
                          .forEach(
                              raw ->
                                  raw.asDecision()
                                      .ifPresent(
                                          decision ->
                                              take(requireNonNull(entry.event()), decision, ids))));
              part.readDecisions((event, decision) -> take(event, decision, ids), progress);
              return changes;
            });
  }

  private void take(Raw event, Decision decision, Set<Long> ids) {
    String of = event.fleet();
    // The last and not the latest, since a stray or a leap may be dated far ahead.
    ends.put(of, Collections.min(List.of(decision.at(), event.time())));
    if (fleet != null && !fleet.equals(of)) {
      return;
    }
    for (Change change : decision.changes()) {
      if (change instanceof Change.Handover piece) {
        piece.state().forEach(stored -> recall(of, stored.entry(), decision, ids));
      } else if (change instanceof JobChange job) {
        if (Job.isProvisional(job.jobId())) {
          withProvisionalJobs.add(of);
        }
        long heir = decision.heirOf(job);
        if (heir != 0 && ids.contains(heir)) {
          formerIds.put(new Key(of, heir), job.jobId());
        }
        if (ids.contains(job.jobId())) {
          Instant startedAt =
              JobWait.tellsOfStart(decision, job) ? event.stay(job).startedAt() : null;
          changes
              .computeIfAbsent(new Key(of, job.jobId()), first -> new ArrayList<>())
              .add(new Decisions.Entry(decision.at(), job, decision.rulesVersion(), startedAt));
        }
      }
    }
  }

  /** A checkpoint says when a job's story began, and stands in for that if it is not to be had. */
  private void recall(String of, Stored.Entry entry, Decision decision, Set<Long> ids) {
    if (entry instanceof FinishedJob job && ids.contains(job.id())) {
      job.moments().forEach(this::begunBy);
    } else if (entry instanceof Job job && ids.contains(job.id())) {
      job.evidence().moments().forEach(this::begunBy);
      Job.Standing standing = job.standing();
      var found =
          new JobChange(
              standing.reason(),
              "The job was %s by now. What led to that is in an earlier part of the history."
                  .formatted(job.state().code()),
              job.id(),
              job.state(),
              job.pool(),
              job.runner(),
              null,
              job.facts(),
              null,
              List.of(),
              null);
      changes.putIfAbsent(
          new Key(of, job.id()),
          new ArrayList<>(
              List.of(
                  new Decisions.Entry(standing.since(), found, decision.rulesVersion(), null))));
    }
  }

  private void begunBy(Instant moment) {
    begun = moment.isBefore(begun) ? moment : begun;
  }

  private List<Long> otherIds() {
    return Stream.concat(
            formerIds.values().stream(), changes.keySet().stream().map(job -> current(job).id()))
        .toList();
  }

  private Key current(Key job) {
    List<Decisions.Entry> known = changesOf(job);
    long successor = known.isEmpty() ? 0 : known.get(known.size() - 1).change().successor();
    return successor == 0 ? job : current(new Key(job.fleet(), successor));
  }

  private Optional<Story> story(Key job) {
    // A re-run may have had the provisional id since.
    Stream<Decisions.Entry> former =
        changesOf(new Key(job.fleet(), formerIds.getOrDefault(job, 0L))).stream()
            .takeWhile(entry -> entry.change().successor() != job.id());
    return Story.of(job.fleet(), job.id(), Stream.concat(former, changesOf(job).stream()).toList());
  }

  private List<Decisions.Entry> changesOf(Key job) {
    return changes.getOrDefault(job, List.of());
  }
}
