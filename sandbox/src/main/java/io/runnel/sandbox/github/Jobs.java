package io.runnel.sandbox.github;

import static java.time.Duration.ofSeconds;
import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;

/** The jobs, and the ledger of what truly happened to them. */
public final class Jobs {
  static final String FIRST_COMMIT = "5f3a1c9e7b2d4f6081a3c5e7092b4d6f8a1c3e50";
  private static final int MOST_RERUNS = 50;
  private static final Duration RERUN_WINDOW = Duration.ofDays(30);
  // One lock for jobs and runners, since an assignment changes both at once.
  private final Object lock = new Object();
  private final Accounts accounts;
  private final Runners runners;
  private final ScaleSets scaleSets;
  private final Timers timers;
  private final Random random;
  private final Consumer<Job> announce;
  private final Map<Long, Deque<Job>> histories = new LinkedHashMap<>();
  private final Set<Long> queue = new LinkedHashSet<>();
  private final Map<Long, Long> jobByRunner = new HashMap<>();
  private final Map<Long, Job> frozen = new HashMap<>();
  private final List<Interruption> interruptions = new ArrayList<>();
  private final Map<Long, String> commitOfRun = new HashMap<>();
  private String head = FIRST_COMMIT;
  private long lastId = 100_520_000_000L;
  private long lastRunId = 33_714_000_000L;
  private Duration lag = Duration.ZERO;
  private Duration noticeLossAfter = ofSeconds(3);

  Jobs(Accounts accounts, Timers timers, Random random, Consumer<Job> announce) {
    this.accounts = accounts;
    this.timers = timers;
    this.random = random;
    this.announce = announce;
    this.runners = new Runners(lock, accounts, this);
    this.scaleSets = new ScaleSets(lock, this, timers, random);
  }

  /** Queues a job, which any matching idle runner takes at once, and returns its id. */
  public long queue(JobSpec spec) {
    accounts.repository(spec.repository());
    synchronized (lock) {
      Instant now = Instant.now();
      long runId = spec.runId() == 0 ? ++lastRunId : spec.runId();
      Fate fate = spec.needsApproval() ? Fate.WAITING : Fate.QUEUED;
      long id = ++lastId;
      String commit = commitOfRun.computeIfAbsent(runId, run -> head);
      record(new Job(id, runId, spec, fate, null, now, null, now, commit, 1, 0));
      assign();
      return id;
    }
  }

  public void approve(long id) {
    synchronized (lock) {
      record(expect(id, Fate.WAITING).become(Fate.QUEUED));
      assign();
    }
  }

  /** Lets a running job succeed now. */
  public void finish(long id) {
    synchronized (lock) {
      expect(id, Fate.RUNNING);
      end(id, Fate.SUCCEEDED);
    }
  }

  public void cancel(long id) {
    end(id, Fate.CANCELLED);
  }

  /** Lets a step of a running job fail. Does nothing if its runner was stopped first. */
  public void fail(long id) {
    end(id, Fate.FAILED);
  }

  /** Cancels a job as fail-fast does. */
  public void abort(long id) {
    end(id, Fate.ABORTED);
  }

  /** Runs that begin from now on are of a new commit. */
  public void push() {
    synchronized (lock) {
      head = "%040x".formatted(++lastId);
    }
  }

  /** Begins the run's next attempt with the chosen jobs, under GitHub's rules for that. */
  void rerun(long runId, Function<Run, List<Job>> choice) {
    synchronized (lock) {
      Run run = new Run(all().stream().filter(job -> job.runId() == runId).toList());
      Instant now = Instant.now();
      if (!run.fate().isOver()) {
        throw new Refusal(403, "The workflow run containing this job is already running");
      }
      if (run.attempt() > MOST_RERUNS || run.first().createdAt().plus(RERUN_WINDOW).isBefore(now)) {
        throw new Refusal(403, "This workflow run cannot be retried");
      }
      for (Job old : choice.apply(run)) {
        record(
            new Job(
                ++lastId,
                runId,
                old.spec(),
                Fate.QUEUED,
                null,
                now,
                null,
                now,
                old.commit(),
                run.attempt() + 1,
                old.id()));
      }
      assign();
    }
  }

  public Job get(long id) {
    synchronized (lock) {
      return requireNonNull(histories.get(id), () -> "no job " + id).getLast();
    }
  }

  public List<Job> all() {
    synchronized (lock) {
      return histories.values().stream().map(Deque::getLast).toList();
    }
  }

  public List<Job> withFate(Fate fate) {
    return all().stream().filter(job -> job.fate() == fate).toList();
  }

  /** Every runner that was stopped while it was busy. */
  public List<Interruption> interruptions() {
    synchronized (lock) {
      return List.copyOf(interruptions);
    }
  }

  /** Makes the API describe each job as it was this long ago. */
  public void lagBy(Duration lag) {
    synchronized (lock) {
      this.lag = lag;
    }
  }

  /** Makes the API describe the job as it is now for ever, while its run moves on. */
  public void freeze(long id) {
    synchronized (lock) {
      frozen.put(id, get(id));
    }
  }

  /** How long a runner on a lost node stays busy and offline before its job fails. */
  public void noticeLostRunnersAfter(Duration delay) {
    synchronized (lock) {
      noticeLossAfter = delay;
    }
  }

  Runners runners() {
    return runners;
  }

  ScaleSets scaleSets() {
    return scaleSets;
  }

  /** What the API says of a job. */
  Job shown(Job job) {
    synchronized (lock) {
      Instant asOf = Instant.now().minus(lag);
      Deque<Job> history = requireNonNull(histories.get(job.id()));
      Job lagging =
          history.stream()
              .reduce((older, newer) -> newer.changedAt().isAfter(asOf) ? older : newer)
              .orElseThrow();
      return frozen.getOrDefault(job.id(), lagging);
    }
  }

  /** Gives queued jobs to idle runners, and those that are left to scale sets. */
  void assign() {
    startOnIdleRunners();
    if (scaleSets.assignments.distribute(queue)) {
      startOnIdleRunners();
    }
  }

  /** Gives each queued job, oldest first, to any one of the idle runners that match it. */
  private void startOnIdleRunners() {
    var idle =
        new ArrayList<>(runners.all().stream().filter(r -> r.online() && !r.busy()).toList());
    if (idle.isEmpty()) {
      return;
    }
    Collections.shuffle(idle, random);
    for (long id : List.copyOf(queue)) {
      Job job = get(id);
      Optional<Runner> taker =
          idle.stream().filter(runner -> scaleSets.assignments.mayTake(runner, job)).findFirst();
      if (taker.isPresent()) {
        idle.remove(taker.get());
        start(job, taker.get().with(true, true));
      }
    }
  }

  void interrupt(Runner runner, Interruption.Cause cause) {
    Long id = jobByRunner.remove(runner.id());
    if (id == null) {
      return;
    }
    interruptions.add(new Interruption(id, runner.name(), cause));
    if (cause == Interruption.Cause.NODE_LOST) {
      timers.after(noticeLossAfter, () -> end(id, Fate.LOST));
    } else {
      end(id, Fate.LOST);
    }
  }

  private void start(Job job, Runner runner) {
    runners.put(runner);
    jobByRunner.put(runner.id(), job.id());
    record(job.startOn(runner));
    Duration duration = job.spec().duration();
    if (duration != null) {
      timers.after(duration, () -> end(job.id(), Fate.SUCCEEDED));
    }
  }

  private void end(long id, Fate fate) {
    synchronized (lock) {
      Job job = get(id);
      boolean interrupted =
          (fate == Fate.SUCCEEDED || fate == Fate.FAILED) && !jobByRunner.containsValue(id);
      if (job.fate().isOver() || interrupted) {
        return;
      }
      record(job.become(fate));
      Runner runner = job.runner();
      if (runner != null) {
        jobByRunner.remove(runner.id());
        runners.release(runner.id());
      }
      assign();
    }
  }

  private void record(Job job) {
    histories.computeIfAbsent(job.id(), id -> new ArrayDeque<>()).add(job);
    if (job.fate() == Fate.QUEUED) {
      queue.add(job.id());
    } else {
      queue.remove(job.id());
    }
    announce.accept(job);
    scaleSets.assignments.changed(job);
  }

  /** Whether a runner or a set of this scope and group, and with these labels, can run it. */
  boolean fits(JobSpec spec, Scope scope, long groupId, List<String> labels) {
    if (!spec.labels().stream()
        .allMatch(label -> labels.stream().anyMatch(label::equalsIgnoreCase))) {
      return false;
    }
    Repository repository = accounts.repository(spec.repository());
    Group group = accounts.group(scope, groupId).orElseThrow();
    boolean asked =
        spec.group() == null
            ? !spec.labels().isEmpty()
            : group.name().equalsIgnoreCase(spec.group());
    return asked && accounts.contains(scope, repository) && group.admits(repository);
  }

  private Job expect(long id, Fate fate) {
    Job job = get(id);
    if (job.fate() != fate) {
      throw new IllegalStateException("job " + id + " is " + job.fate() + ", not " + fate);
    }
    return job;
  }
}
