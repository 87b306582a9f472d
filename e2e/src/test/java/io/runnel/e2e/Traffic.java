package io.runnel.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofSeconds;

import io.runnel.schemas.JobFacts;
import io.runnel.schemas.Pod;
import io.runnel.schemas.PoolId;
import io.runnel.schemas.PoolSpec;
import io.runnel.schemas.RunnerPhase;
import io.runnel.schemas.Scope;
import io.runnel.schemas.Sha256;
import io.runnel.schemas.event.ClusterReport;
import io.runnel.schemas.event.ClusterReport.PoolReport;
import io.runnel.schemas.event.Event;
import io.runnel.schemas.event.JobUpdate;
import io.runnel.schemas.event.JobUpdate.Status;
import io.runnel.schemas.wire.Wire;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import java.util.function.Supplier;

/**
 * A fleet's events, as ingest would write them, for pools with a label each. Jobs are queued at one
 * end and complete at the other, so that the number alive stays as it was asked for.
 */
final class Traffic {
  private static final int REPOSITORIES_PER_POOL = 4;
  static final Instant CREATED = Instant.parse("2026-03-23T07:00:00Z");

  private final int pools;
  private final int maxRunners;
  private final int queued;
  private final int running;
  private final Deque<Event.Input> pending = new ArrayDeque<>();
  private long nextJob;
  private long reports;
  private int jobsPerHeartbeat = 1000;
  private int hostedInTen;
  private Supplier<Instant> clock = () -> CREATED;
  private Random random;

  Traffic(int pools, int maxRunners, int queued, int running) {
    this.pools = pools;
    this.maxRunners = maxRunners;
    this.queued = queued;
    this.running = running;
  }

  /** Also stands in for the actuator: declares the pools, and sends heartbeats. */
  Traffic withActuator() {
    for (int pool = 0; pool < pools; pool++) {
      pending.add(report(List.of(pool(pool))));
    }
    return this;
  }

  /** With dates from this clock, and commits and GUIDs that compress no better than real ones. */
  Traffic lifelike(Supplier<Instant> time, int jobsBetweenHeartbeats) {
    clock = time;
    jobsPerHeartbeat = jobsBetweenHeartbeats;
    random = new Random(Testbed.SEED);
    return this;
  }

  /** So many jobs in ten run on GitHub's own runners. */
  Traffic hosting(int inTen) {
    hostedInTen = inTen;
    return this;
  }

  /** A cluster's report of a pool that serves the scale set builders, and of its one runner. */
  static ClusterReport servingASet() {
    PoolReport classic = new Traffic(1, 3, 1, 1).pool(0);
    PoolSpec spec = classic.spec().inScaleSet("builders");
    return new ClusterReport(
        "local",
        "uid",
        1,
        0,
        false,
        List.of(new PoolReport(classic.id(), spec, 0, null)),
        List.of(
            new ClusterReport.RunnerReport(
                classic.id(),
                "pool-0-aaaaaa",
                RunnerPhase.READY,
                new Pod("pod", "uid", "node", "runner"),
                null)),
        List.of(),
        List.of());
  }

  long jobs() {
    return nextJob;
  }

  byte[] next() {
    if (pending.isEmpty()) {
      long job = nextJob++;
      pending.add(update(job, Status.QUEUED));
      if (job >= queued) {
        pending.add(update(job - queued, Status.IN_PROGRESS));
      }
      if (job >= queued + running) {
        pending.add(update(job - queued - running, Status.COMPLETED));
      }
      if (reports > 0 && job % jobsPerHeartbeat == 0) {
        pending.add(report(List.of()));
      }
    }
    return Wire.EVENT.encode(new Event(pending.remove()));
  }

  private JobUpdate update(long job, Status status) {
    long pool = job % pools;
    boolean hosted = job % 10 < hostedInTen;
    Instant now = clock.get();
    JobFacts facts =
        new JobFacts(
            "test (ubuntu, " + job % 20 + ")",
            "CI",
            "main",
            33_714_470_481L + job / 10,
            1,
            "acme/service-" + pool + "-" + job / pools % REPOSITORIES_PER_POOL,
            false,
            null,
            hosted ? List.of("ubuntu-latest") : List.of("self-hosted", "linux", "size-" + pool),
            now,
            random == null
                ? null
                : Sha256.of(("run " + job / 10).getBytes(UTF_8)).toString().substring(0, 40));
    boolean started = status != Status.QUEUED;
    boolean done = status == Status.COMPLETED;
    String delivery =
        (random == null
                ? new UUID(job, status.name().hashCode())
                : new UUID(random.nextLong(), random.nextLong()))
            .toString();
    String runner =
        hosted
            ? "GitHub Actions " + (1_000_000_000 + job)
            : "pool-" + pool + "-" + Long.toString(60_466_176 + job, 36);
    return new JobUpdate(
        100_520_616_165L + job,
        status,
        facts,
        started ? runner : null,
        done ? "success" : null,
        started ? now : null,
        done ? now : null,
        JobUpdate.Source.WEBHOOK,
        delivery,
        Sha256.of(delivery.getBytes(UTF_8)));
  }

  private ClusterReport report(List<PoolReport> declared) {
    return new ClusterReport(
        "local", "uid", 1, reports++, false, declared, List.of(), List.of(), List.of());
  }

  private PoolReport pool(int index) {
    String name = "pool-" + index;
    return new PoolReport(
        new PoolId("local", "ci", name),
        new PoolSpec(
            "RunnerDeployment/" + name,
            new Scope(Scope.Kind.ORGANIZATION, "acme"),
            null,
            List.of(),
            List.of("linux", "self-hosted", "size-" + index),
            new PoolSpec.Runners(true, name + "-", "[a-z0-9]{6}"),
            new PoolSpec.Limits(0, maxRunners, 0, null),
            List.of(),
            0,
            1,
            ofSeconds(60),
            null,
            false,
            0),
        0,
        null);
  }
}
