package io.runnel.audit;

import static java.time.Duration.ofMinutes;

import io.runnel.audit.history.Raw;
import io.runnel.schemas.JobFacts;
import io.runnel.schemas.Pod;
import io.runnel.schemas.PoolId;
import io.runnel.schemas.PoolSpec;
import io.runnel.schemas.RunnerPhase;
import io.runnel.schemas.Scope;
import io.runnel.schemas.Sha256;
import io.runnel.schemas.event.ClusterReport;
import io.runnel.schemas.event.ClusterReport.PoolReport;
import io.runnel.schemas.event.ClusterReport.RunnerReport;
import io.runnel.schemas.event.Event;
import io.runnel.schemas.event.JobUpdate;
import io.runnel.schemas.event.JobUpdate.Status;
import io.runnel.schemas.event.Tick;
import io.runnel.schemas.wire.Wire;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;

/** Writes the events of one pool, local/ci/linux at 0.60 an hour, minute by minute. */
public final class Script {
  public static final Instant START = Instant.parse("2026-03-02T08:00:00Z");
  public static final PoolId POOL = new PoolId("local", "ci", "linux");

  public final List<Raw> events = new ArrayList<>();
  private Instant now = START;
  private long sequence;

  public Script() {
    report(
        List.of(new PoolReport(POOL, pool(List.of("linux", "self-hosted"), 0, 5), 0, null)),
        List.of());
  }

  public static PoolSpec pool(List<String> labels, int minIdle, int maxRunners) {
    return new PoolSpec(
        "template",
        new Scope(Scope.Kind.ORGANIZATION, "acme"),
        null,
        List.of(),
        labels,
        new PoolSpec.Runners(true, "linux-", "\\d+"),
        new PoolSpec.Limits(0, maxRunners, minIdle, null),
        List.of(),
        0,
        1,
        Duration.ZERO,
        null,
        false,
        0.6);
  }

  public Script at(int minute) {
    Instant then = START.plus(ofMinutes(minute));
    // A longer silence would be a leap of the clock.
    while (now.plus(ofMinutes(10)).isBefore(then)) {
      now = now.plus(ofMinutes(10));
      add(new Tick());
    }
    now = then;
    return this;
  }

  /** With no tick on the way. */
  public Script leapTo(int minute) {
    now = START.plus(ofMinutes(minute));
    return this;
  }

  public Script pod(String name, RunnerPhase phase) {
    return report(
        List.of(),
        List.of(
            new RunnerReport(
                POOL, name, phase, new Pod(name, "uid-" + name, "node-1", "runner:2"), null)));
  }

  public Script job(long id, String repository, Status status, String runner) {
    return job(id, repository, status, runner, null);
  }

  public Script job(long id, String repository, Status status, String runner, Duration ran) {
    JobFacts facts =
        new JobFacts(
            "build", "CI", "main", 7, 1, repository, false, null, List.of("self-hosted"), START);
    return add(
        new JobUpdate(
            id,
            status,
            facts,
            runner,
            ran == null ? null : "success",
            ran == null ? null : now.minus(ran),
            ran == null ? null : now,
            JobUpdate.Source.WEBHOOK,
            "delivery-" + events.size(),
            Sha256.of(new byte[] {1})));
  }

  public Script add(Event.Input input) {
    events.add(new Raw("cloud", events.size(), now, Wire.EVENT.encode(new Event(input))));
    return this;
  }

  public Recording recorded() {
    return Recording.of(events, new Stores());
  }

  private Script report(List<PoolReport> pools, List<RunnerReport> runners) {
    return add(
        new ClusterReport(
            "local", "uid", 1, sequence, sequence++ == 0, pools, runners, List.of(), List.of()));
  }
}
