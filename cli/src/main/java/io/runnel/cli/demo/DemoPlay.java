package io.runnel.cli.demo;

import static java.time.Duration.ofSeconds;
import static java.util.Objects.requireNonNull;

import io.runnel.cli.api.PoolInfo;
import io.runnel.cli.api.Pools;
import io.runnel.cli.api.Status;
import io.runnel.cli.command.AdminClient;
import io.runnel.cli.command.Console;
import io.runnel.cli.command.Failure;
import io.runnel.cli.operations.StatusCommand;
import io.runnel.sandbox.github.Fate;
import io.runnel.sandbox.github.HostedSet;
import io.runnel.sandbox.github.JobSpec;
import io.runnel.schemas.Durations;
import java.net.URI;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/**
 * Queues jobs at the stand-in GitHub, and prints what the admin API shows. Each step waits for its
 * effect, so the play fails if Runnel does. A stop throws a CancellationException.
 */
final class DemoPlay {
  private static final String SET = "builders";
  private static final String SPOT = "spot";
  private static final String ON_DEMAND = "on-demand";
  private static final String SMALL = "build-small";
  private static final String MEDIUM = "build-medium";
  private static final String GPU = "gpu";
  private static final int POOLS = 7;
  private static final Duration PATIENCE = ofSeconds(60);
  private static final Duration POLL = Duration.ofMillis(100);

  /** Long enough for the three jobs of the burst to start elsewhere first. */
  private static final Duration SLOW_POD = ofSeconds(6);

  private final DemoStage stage;
  private final AdminClient admin;
  private final Console console;
  private final CompletableFuture<Void> stop;
  private final Duration pause;
  private final Map<String, PoolInfo> pools = new TreeMap<>();
  private final Map<String, String> shown = new HashMap<>();
  private final List<Long> jobs = new ArrayList<>();
  private Predicate<PoolInfo> inView = pool -> pool.scaleSet() != null;

  /** By the stand-in GitHub's own ledger, and the pools as Runnel has them at the end. */
  record Outcome(int succeeded, int interrupted, List<Long> jobs, List<PoolInfo> pools) {}

  DemoPlay(
      DemoStage stage,
      AdminClient admin,
      Console console,
      CompletableFuture<Void> stop,
      Duration pause) {
    this.pause = pause;
    this.stage = stage;
    this.admin = admin;
    this.console = console;
    this.stop = stop;
  }

  Outcome play(URI webhook) throws InterruptedException {
    scaleSet();

    say(
        "Runnel also takes webhooks, and GitHub now sends them. The cluster has four of ARC's autoscalers, with overlapping labels.");
    console.line("Runnel has adopted them unchanged, beside a classic pool of its own.");
    stage.deliverTo(webhook);
    inView = pool -> true;
    until("the warm runner", () -> pool(SMALL).idle() == 1);
    sixJobs();
    say(
        "The jobs on "
            + MEDIUM
            + " finish. Their labels fit every pool, so only the runner's name tells which must shrink.");
    List<Long> staying = jobs.stream().filter(job -> runsOn(job, SMALL)).toList();
    jobs.stream().filter(job -> runsOn(job, MEDIUM)).forEach(stage.github.jobs()::finish);
    until(MEDIUM + " to empty", () -> pool(MEDIUM).desired() == 0 && stage.podsOf(MEDIUM) == 0);
    until(
        SMALL + " to keep its runners",
        () ->
            pool(SMALL).running() == staying.size() && pool(SMALL).desired() == staying.size() + 1);
    say(
        "Only "
            + MEDIUM
            + " shrank. "
            + SMALL
            + " kept its "
            + staying.size()
            + " busy runners and its warm one. Now those jobs finish too.");
    staying.forEach(stage.github.jobs()::finish);
    until("every pool to reach its minimum", this::isAtRest);
    withoutArc();
    return outcome();
  }

  void keepWatching() throws InterruptedException {
    while (true) {
      look();
    }
  }

  private void scaleSet() throws InterruptedException {
    say(
        "The pools "
            + SPOT
            + " and "
            + ON_DEMAND
            + " serve the scale set "
            + SET
            + ". Runnel makes the set at GitHub and listens to it, with no webhook.");
    until(
        "a session with the set",
        () ->
            pools.size() == POOLS
                && stage.github.scaleSets().named(SET).filter(HostedSet::isPolled).isPresent());

    say(
        "Three jobs have runs-on: "
            + SET
            + ". "
            + SPOT
            + " has the higher priority and room for two, so the third spills to "
            + ON_DEMAND
            + ".");
    IntStream.range(0, 3).forEach(i -> queue(SET));
    until(
        "the three jobs to start",
        () -> pool(SPOT).running() == 2 && pool(ON_DEMAND).running() == 1);
    StatusCommand.scaleSets(console, admin.get("status", Status.class).fleets().get(0).scaleSets());

    say("They finish. Each runner takes one job, and its pod goes with it.");
    jobs.forEach(stage.github.jobs()::finish);
    until(
        "their pods to go",
        () -> running() == 0 && stage.podsOf(SPOT) + stage.podsOf(ON_DEMAND) == 0);
  }

  private void sixJobs() throws InterruptedException {
    say(
        "Six jobs ask for [self-hosted]. Three come one by one, and each finds the warm runner of "
            + SMALL
            + ".");
    for (int i = 1; i <= 3; i++) {
      int count = i;
      until("a warm runner", () -> pool(SMALL).idle() == 1 && pool(SMALL).running() == count - 1);
      stage.kubelet.startPodsAfter(count == 3 ? SLOW_POD : DemoStage.POD_START);
      queue("self-hosted");
      until(
          "job " + count + " to start",
          () -> pool(SMALL).running() == count && stage.podsOf(SMALL) == count + 1);
    }
    stage.kubelet.startPodsAfter(DemoStage.POD_START);
    say(
        "Three more come at once, before the next warm runner is up. They go to "
            + MEDIUM
            + ", which has the fewest labels to spare.");
    IntStream.range(0, 3).forEach(i -> queue("self-hosted"));
    until("all six jobs to start", () -> running() == 6);
  }

  private void withoutArc() throws InterruptedException {
    say(
        "A job asks for [self-hosted, gpu]. That pool has no ARC: Runnel registers a runner and starts its pod.");
    queue("self-hosted", GPU);
    until("the last job to start", () -> pool(GPU).running() == 1);
    stage.github.jobs().finish(jobs.get(jobs.size() - 1));
    until("its pod to go", () -> isAtRest() && stage.podsOf(GPU) == 0);
  }

  private Outcome outcome() throws InterruptedException {
    var outcome =
        new Outcome(
            stage.github.jobs().withFate(Fate.SUCCEEDED).size(),
            stage.github.jobs().interruptions().size(),
            jobs,
            List.copyOf(pools.values()));
    String verdict =
        "%d of %d jobs succeeded, and %d were interrupted."
            .formatted(outcome.succeeded(), jobs.size(), outcome.interrupted());
    if (outcome.succeeded() != jobs.size()) {
      throw Failure.failed(verdict);
    }
    say("Outcome: " + verdict + " Every pool is back at its minimum.");
    StatusCommand.pools(console, outcome.pools());
    return outcome;
  }

  private void queue(String... labels) {
    jobs.add(
        stage
            .github
            .jobs()
            .queue(JobSpec.of("acme/app", labels).named("build " + (jobs.size() + 1))));
  }

  private boolean runsOn(long job, String pool) {
    return stage.github.jobs().get(job).runnerName().orElse("").startsWith(pool);
  }

  private int running() {
    return pools.values().stream().mapToInt(PoolInfo::running).sum();
  }

  private boolean isAtRest() {
    return pools.values().stream()
        .allMatch(
            pool ->
                pool.running() == 0
                    && pool.desired() == pool.minRunners()
                    && pool.observed() == pool.desired());
  }

  private PoolInfo pool(String name) {
    return requireNonNull(pools.get(name), name);
  }

  private void say(String text) throws InterruptedException {
    Thread.sleep(pause.toMillis());
    console.blank();
    console.line(text);
  }

  private void until(String what, BooleanSupplier condition) throws InterruptedException {
    Instant deadline = Instant.now().plus(PATIENCE);
    do {
      if (Instant.now().isAfter(deadline)) {
        StatusCommand.pools(console, List.copyOf(pools.values()));
        throw Failure.failed(
            "The demo waited "
                + Durations.format(PATIENCE)
                + " for "
                + what
                + ". Run it with --log-level info to see more.");
      }
      look();
    } while (!condition.getAsBoolean());
  }

  private void look() throws InterruptedException {
    Thread.sleep(POLL.toMillis());
    if (stop.isDone()) {
      throw new CancellationException();
    }
    List<PoolInfo> now;
    try {
      now = admin.get("pools", Pools.class).pools();
    } catch (Failure e) {
      // The scaler is busy for a moment. If that lasts, the step's patience runs out.
      return;
    }
    for (PoolInfo pool : now) {
      pools.put(pool.name(), pool);
      String line = "  %-13s size %d   %s".formatted(pool.name(), pool.desired(), pool.message());
      if (inView.test(pool) && !line.equals(shown.put(pool.name(), line))) {
        console.line(line);
      }
    }
  }
}
