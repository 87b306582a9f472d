package io.runnel.cli.audit;

import io.runnel.audit.history.History;
import io.runnel.audit.history.Raw;
import io.runnel.cli.api.Story;
import io.runnel.scaler.Decisions;
import io.runnel.scaler.rules.JobWait;
import io.runnel.schemas.decision.Change;
import io.runnel.schemas.decision.Change.JobChange;
import io.runnel.schemas.decision.Decision;
import io.runnel.schemas.state.Job;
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

  /** The fleet is null for all. */
  RecordedStories(History history, @Nullable String fleet) {
    this.history = history;
    this.fleet = fleet;
  }

  /** A story for each job that has had one of these ids, in any fleet. */
  List<Story> under(List<Long> asked) {
    Set<Long> ids = new HashSet<>(asked);
    // A job's other id is learned only by reading, and then the history is read again.
    do {
      read(ids);
    } while (ids.addAll(otherIds()));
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

  private void read(Set<Long> ids) {
    changes.clear();
    var unused =
        ProgressLine.during(
            "Reading",
            progress -> {
              history.readDecisions((event, decision) -> take(event, decision, ids), progress);
              return changes;
            });
  }

  private void take(Raw event, Decision decision, Set<Long> ids) {
    String of = event.fleet();
    // The last and not the latest, since a stray or a leap may be dated far ahead.
    ends.put(of, Collections.min(List.of(decision.at(), event.time())));
    for (Change change : decision.changes()) {
      if (change instanceof JobChange job && (fleet == null || fleet.equals(of))) {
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
