package io.runnel.scaler.rules;

import io.runnel.schemas.PoolId;
import io.runnel.schemas.command.Command;
import io.runnel.schemas.command.Request;
import io.runnel.schemas.decision.Change;
import io.runnel.schemas.event.Checkpoint;
import io.runnel.schemas.event.JobUpdate;
import io.runnel.schemas.state.Job;
import io.runnel.schemas.state.Stored;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** The handling of one event: the state that it changes, its time, and what it has to say. */
final class Turn {
  /** Jobs that one event may move unasked. Ticks carry on with the rest. */
  static final int BUDGET = 500;

  final FleetState state;
  final Instant now;

  /** Pools whose reservations may have to change. */
  final NavigableSet<PoolId> unsettled = new TreeSet<>();

  /** Pools whose size may have changed. */
  final NavigableSet<PoolId> touched = new TreeSet<>();

  /** Pools in which a job was reserved. */
  final Set<PoolId> wanted = new HashSet<>();

  /** The keys of the records that time alone has woken. */
  final Set<String> woken = new HashSet<>();

  /** Set if the event asks for a piece of a checkpoint, which is written after all else. */
  @Nullable Checkpoint checkpoint;

  private final List<Change> changes = new ArrayList<>();
  private final List<Command> commands = new ArrayList<>();
  private final Map<Run, List<Long>> checks = new LinkedHashMap<>();
  private final List<Request> requests = new ArrayList<>();
  private @Nullable JobUpdate unrecorded;
  private int budget = BUDGET;
  private Stored.@Nullable Entry subject;

  Turn(FleetState state, Instant now) {
    this.state = state;
    this.now = now;
  }

  boolean hasCome(@Nullable Instant deadline) {
    return deadline != null && !now.isBefore(deadline);
  }

  boolean spend() {
    return budget-- > 0;
  }

  /** Whether some work was left undone. */
  boolean isOverspent() {
    return budget < 0;
  }

  void touch(@Nullable PoolId pool) {
    if (pool != null) {
      unsettled.add(pool);
      touched.add(pool);
    }
  }

  /** Names the record that is being worked on, in case a rule throws; null for the event. */
  void workOn(Stored.@Nullable Entry record) {
    subject = record;
  }

  /** The key of the record being worked on, if it would be worked on at the next event too. */
  @Nullable String dueSubject() {
    Stored.Entry record = subject;
    return record != null && woken.contains(record.key()) ? record.key() : null;
  }

  void hear(JobUpdate update) {
    unrecorded = update;
  }

  /** What GitHub has just said of this job, for the first change that it causes. */
  Change.@Nullable Heard heardOf(long jobId) {
    JobUpdate update = unrecorded;
    if (update == null || update.jobId() != jobId) {
      return null;
    }
    unrecorded = null;
    return new Change.Heard(
        update.status(), update.source(), update.delivery(), update.conclusion());
  }

  void record(Change change) {
    changes.add(change);
  }

  void order(Command.Order order) {
    commands.add(new Command(order));
  }

  void ask(Request.Question question) {
    requests.add(new Request(question));
  }

  void askAbout(Job job) {
    if (Job.isProvisional(job.id())) {
      return;
    }
    checks
        .computeIfAbsent(
            new Run(job.facts().repository(), job.facts().runId()), run -> new ArrayList<>())
        .add(job.id());
  }

  List<Change> changes() {
    return changes;
  }

  List<Command> commands() {
    return commands;
  }

  List<Request> requests() {
    List<Request> all = new ArrayList<>(requests);
    checks.forEach(
        (run, jobs) ->
            all.add(new Request(new Request.CheckJobs(run.repository(), run.id(), jobs))));
    return all;
  }

  private record Run(String repository, long id) {}
}
