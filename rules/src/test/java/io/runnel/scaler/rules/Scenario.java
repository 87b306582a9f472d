package io.runnel.scaler.rules;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;

import io.runnel.schemas.JobFacts;
import io.runnel.schemas.JobState;
import io.runnel.schemas.Pod;
import io.runnel.schemas.PoolId;
import io.runnel.schemas.Reason;
import io.runnel.schemas.RunnerPhase;
import io.runnel.schemas.Timing;
import io.runnel.schemas.command.Command;
import io.runnel.schemas.command.Command.Answer;
import io.runnel.schemas.command.Command.Scale;
import io.runnel.schemas.command.Command.Work;
import io.runnel.schemas.command.Request;
import io.runnel.schemas.decision.Change;
import io.runnel.schemas.decision.Change.JobChange;
import io.runnel.schemas.event.ClusterReport;
import io.runnel.schemas.event.ClusterReport.PoolReport;
import io.runnel.schemas.event.ClusterReport.RunnerReport;
import io.runnel.schemas.event.Event;
import io.runnel.schemas.event.JobUpdate;
import io.runnel.schemas.event.JobUpdate.Source;
import io.runnel.schemas.event.JobUpdate.Status;
import io.runnel.schemas.event.Settings;
import io.runnel.schemas.event.Tick;
import io.runnel.schemas.event.Upgrade;
import io.runnel.schemas.state.Job;
import io.runnel.schemas.state.Pool;
import io.runnel.schemas.state.Stored;
import io.runnel.schemas.wire.Wire;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * A fleet under test, seen as its actuators and its users see it: through commands and decisions.
 * Jobs go by name, a runner is named "pool-r1", and the invariants are checked after each event.
 */
final class Scenario {
  /** A Monday. */
  static final Instant START = Instant.parse("2026-03-23T07:00:00Z");

  final List<Request> requests = new ArrayList<>();
  final List<Change> changes = new ArrayList<>();
  final List<byte[]> decisions = new ArrayList<>();
  final List<Command> orders = new ArrayList<>();
  final List<RuntimeException> failures = new ArrayList<>();
  Instant now = START;
  Answer answer;

  /** Raised when each name stands for a new pod. */
  int generation;

  FinishedJobs finished = FinishedJobs.inMemory();
  private final Map<String, Stored.Entry> stored = new TreeMap<>();
  private final Map<String, Command.Order> commands = new HashMap<>();
  private final Map<String, Long> ids = new HashMap<>();
  private final Map<String, JobFacts> facts = new HashMap<>();
  private final Map<String, Long> sequences = new TreeMap<>();
  private final Set<String> silent = new HashSet<>();
  private Decider decider = new Decider(Decider.RULES_VERSION, List.of(), finished);
  private long offset;
  private long session = 1;

  Scenario(Declared... pools) {
    this(Wire.FORMAT, pools);
  }

  Scenario(int format, Declared... pools) {
    if (format > 1) {
      send(new Upgrade(format));
    }
    declare(pools);
  }

  Scenario withCredentials() {
    return send(new Settings(Timing.DEFAULTS, true));
  }

  // What GitHub says.

  Scenario queued(String job, String... labels) {
    return queuedIn("acme/app", job, labels);
  }

  Scenario queuedIn(String repository, String job, String... labels) {
    return describe(job, repository, labels.length == 0 ? List.of("self-hosted") : List.of(labels))
        .say(job, Status.QUEUED, null);
  }

  Scenario describe(String job, String repository, List<String> labels) {
    facts.putIfAbsent(
        job, new JobFacts(job, "CI", "main", 1, 1, repository, false, "acme-inc", labels, now));
    return this;
  }

  Scenario waiting(String job) {
    return say(job, Status.WAITING, null);
  }

  Scenario started(String job, String runner) {
    return say(job, Status.IN_PROGRESS, runner);
  }

  Scenario completed(String job, String runner) {
    return say(job, Status.COMPLETED, runner);
  }

  Scenario say(String job, Status status, String runner) {
    return send(update(job, status, runner, Source.WEBHOOK));
  }

  Scenario apiSays(String job, Status status) {
    return send(update(job, status, null, Source.CHECK));
  }

  /** A new delivery. Sending the same one twice is a redelivery. */
  JobUpdate update(String job, Status status, String runner, Source source) {
    describe(job, "acme/app", List.of("self-hosted"));
    String delivery = source == Source.WEBHOOK ? "guid-" + offset + "-" + job + status : null;
    return new JobUpdate(
        id(job),
        status,
        facts.get(job),
        runner,
        null,
        runner == null ? null : now,
        null,
        source,
        delivery,
        null);
  }

  // What actuators report.

  Scenario declare(Declared... pools) {
    for (Declared pool : pools) {
      report(pool.id.cluster(), false, List.of(pool.report()), List.of(), List.of());
    }
    return this;
  }

  Scenario remove(String pool) {
    PoolId id = Declared.idOf(pool);
    return report(id.cluster(), false, List.of(), List.of(), List.of(id));
  }

  /** A runner is "pool-r1" or "cluster/pool-r1". */
  Scenario pods(RunnerPhase phase, String... runners) {
    for (String runner : runners) {
      RunnerReport pod = pod(runner, phase);
      report(pod.pool().cluster(), false, List.of(), List.of(pod), List.of());
    }
    return this;
  }

  Scenario ready(String... runners) {
    return pods(RunnerPhase.READY, runners);
  }

  Scenario evicted(String runner, RunnerPhase phase) {
    return going(runner, phase, "Evicted: The node was low on memory");
  }

  Scenario going(String runner, RunnerPhase phase, String detail) {
    RunnerReport pod = pod(runner, phase);
    var evicted = new RunnerReport(pod.pool(), pod.name(), phase, pod.pod(), detail);
    return report(pod.pool().cluster(), false, List.of(), List.of(evicted), List.of());
  }

  Scenario gone(String... runners) {
    return pods(RunnerPhase.GONE, runners);
  }

  /** The local actuator starts anew, and finds this pool with these ready runners and no more. */
  Scenario snapshot(Declared pool, String... runners) {
    session++;
    sequences.remove("local");
    return report(
        "local",
        true,
        List.of(pool.report()),
        Stream.of(runners).map(runner -> pod(runner, RunnerPhase.READY)).toList(),
        List.of());
  }

  Scenario silence(String cluster) {
    silent.add(cluster);
    return this;
  }

  Scenario heartbeat(String cluster) {
    silent.remove(cluster);
    return report(cluster, false, List.of(), List.of(), List.of());
  }

  // Time.

  /** Time passes, with heartbeats, and with ticks whenever the rules ask for one. */
  Scenario after(Duration span) {
    Instant until = now.plus(span);
    do {
      Instant due = decider.nextDue();
      now = due == null || due.isAfter(until) ? until : due.isAfter(now) ? due : now;
      send(new Tick());
      List.copyOf(sequences.keySet()).stream()
          .filter(cluster -> !silent.contains(cluster))
          .forEach(this::heartbeat);
    } while (now.isBefore(until) || (decider.nextDue() != null && !decider.nextDue().isAfter(now)));
    return this;
  }

  /** A long time passes, in few events: the only cluster is away for it. */
  Scenario afterALull(Duration span) {
    return silence("local").after(span).heartbeat("local");
  }

  /** Time passes, and nothing at all reaches the log. */
  Scenario afterAGapOf(Duration span) {
    now = now.plus(span);
    return send(new Tick());
  }

  /** The scaler starts anew from what it stored. */
  Scenario restart(int rulesVersion) {
    decider = new Decider(rulesVersion, stored.values(), finished);
    return this;
  }

  /** The scaler starts anew, and finds this record in its stores. */
  Scenario restartWith(Stored.Entry record) {
    stored.put(record.key(), record);
    return restart(Decider.RULES_VERSION);
  }

  Scenario send(Event.Input input) {
    return send(Wire.EVENT.encode(new Event(input)));
  }

  Scenario send(byte[] event) {
    Step step = decider.decide(offset++, now, event);
    for (Step.Write write : step.writes()) {
      stored.compute(
          write.key(),
          (key, old) ->
              write.after() == null
                  ? null
                  : Wire.STORED.decode(Wire.STORED.encode(new Stored(write.after()))).entry());
    }
    for (Command command : step.commands()) {
      commands.put(command.order().key(), command.order());
      answer = command.order() instanceof Answer given ? given : answer;
    }
    for (Step.Recorded recorded : step.decisions()) {
      decisions.add(recorded.bytes());
      changes.addAll(Wire.DECISION.decode(recorded.bytes()).changes());
    }
    requests.addAll(step.requests());
    orders.addAll(step.commands());
    failures.addAll(step.failures());
    // What keeps a roll-back open.
    for (Step.Write write : step.writes()) {
      assertThat(
              write.after() == null
                  || Wire.STORED.fits(new Stored(write.after()), decider.fleet().format()))
          .isTrue();
    }
    checkInvariants(step);
    return this;
  }

  // What came of it.

  Scenario expect(String pool, int desired) {
    assertThat(command(pool).desired())
        .as("desired size of %s (%s)", pool, command(pool).message())
        .isEqualTo(desired);
    return this;
  }

  Scenario expectJob(String job, JobState state) {
    assertThat(last(job).state()).as("state of %s (%s)", job, last(job).message()).isEqualTo(state);
    return this;
  }

  Scenario expectJob(String job, JobState state, String pool) {
    assertThat(last(job).pool())
        .as("pool of %s (%s)", job, last(job).message())
        .isEqualTo(pool == null ? null : Declared.idOf(pool));
    return expectJob(job, state);
  }

  Scale command(String pool) {
    return (Scale) order(pool);
  }

  Command.Order order(String pool) {
    return commands.get(Declared.idOf(pool).toString());
  }

  Work work(String runner) {
    RunnerReport pod = pod(runner, RunnerPhase.READY);
    return commands.get(pod.pool() + "/" + pod.name()) instanceof Command.Mark mark
        ? mark.work()
        : Work.NONE;
  }

  JobChange last(String job) {
    for (int i = changes.size() - 1; i >= 0; i--) {
      if (changes.get(i) instanceof JobChange change && change.jobId() == id(job)) {
        return change;
      }
    }
    throw new AssertionError("Nothing was decided about " + job);
  }

  List<String> said(Reason reason) {
    return changes.stream()
        .filter(change -> change.reason() == reason)
        .map(Change::message)
        .toList();
  }

  /** As "small: lacks the label gpu". */
  List<String> considered(String job) {
    return last(job).considered().stream()
        .map(pool -> pool.pool().name() + ": " + pool.why())
        .toList();
  }

  Collection<Stored.Entry> stored() {
    return stored.values();
  }

  long id(String job) {
    return ids.computeIfAbsent(job, name -> 1000L + ids.size());
  }

  private RunnerReport pod(String runner, RunnerPhase phase) {
    String name = runner.substring(runner.indexOf('/') + 1);
    PoolId pool = Declared.idOf(runner.substring(0, runner.lastIndexOf('-')));
    return new RunnerReport(
        pool,
        name,
        phase,
        new Pod(name, "uid-" + runner + "+".repeat(generation), "node-1", "runner:1"),
        null);
  }

  private Scenario report(
      String cluster,
      boolean endsSnapshot,
      List<PoolReport> pools,
      List<RunnerReport> runners,
      List<PoolId> removed) {
    long sequence = sequences.merge(cluster, 0L, (last, zero) -> last + 1);
    return send(
        new ClusterReport(
            cluster,
            "uid-" + cluster,
            cluster.equals("local") ? session : 1,
            sequence,
            endsSnapshot,
            pools,
            runners,
            List.of(),
            removed));
  }

  private void checkInvariants(Step step) {
    if (step.decisions().isEmpty()) {
      return;
    }
    List<Job> jobs =
        stored.values().stream()
            .filter(Job.class::isInstance)
            .map(Job.class::cast)
            .filter(job -> job.pool() != null)
            .toList();
    Map<List<Object>, Long> counts =
        jobs.stream().collect(groupingBy(job -> List.of(job.pool(), job.state()), counting()));
    for (Pool pool : decider.pools()) {
      Scale scale = (Scale) commands.get(pool.id().toString());
      // A job is one record with one pool, so counts that agree with the records hold it once.
      assertThat((long) scale.reserved())
          .isEqualTo(counts.getOrDefault(List.of(pool.id(), JobState.RESERVED), 0L));
      assertThat((long) scale.running())
          .isEqualTo(counts.getOrDefault(List.of(pool.id(), JobState.RUNNING), 0L));
      assertThat(scale.desired()).isGreaterThanOrEqualTo(scale.running());
    }
  }
}
