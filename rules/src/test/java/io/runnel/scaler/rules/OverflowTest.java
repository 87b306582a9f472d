package io.runnel.scaler.rules;

import static org.assertj.core.api.Assertions.assertThat;

import io.runnel.schemas.JobState;
import io.runnel.schemas.Reason;
import io.runnel.schemas.Timing;
import io.runnel.schemas.event.Checkpoint;
import io.runnel.schemas.event.Event;
import io.runnel.schemas.event.JobUpdate;
import io.runnel.schemas.event.JobUpdate.Status;
import io.runnel.schemas.event.Settings;
import io.runnel.schemas.state.FinishedJob;
import io.runnel.schemas.state.Fleet;
import io.runnel.schemas.state.Job;
import io.runnel.schemas.state.OverflowLine;
import io.runnel.schemas.state.Stored;
import io.runnel.schemas.wire.Wire;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class OverflowTest {
  private static final int LIMIT = 10;

  /** Eight jobs are held, two of them reserved, and the rest overflow. */
  private static Scenario flooded(int jobs) {
    Scenario fleet =
        new Scenario(Declared.pool("linux", "small").max(2), Declared.pool("gpu", "gpu").max(1))
            .send(new Settings(Timing.DEFAULTS, false, LIMIT));
    IntStream.range(0, jobs).forEach(job -> fleet.queued("job-" + job, "small"));
    return fleet;
  }

  @Test
  void everyJobOfAFloodGetsItsSlotInTurnAcrossRestarts() {
    Scenario fleet = flooded(50);
    assertThat(overflow(fleet)).isEqualTo(42);
    assertThat(fleet.last("job-8").reason()).isEqualTo(Reason.OVERFLOW);
    for (int job = 0; job < 50; job++) {
      assertThat(held(fleet)).isLessThanOrEqualTo(LIMIT);
      assertThat(held(fleet) + overflow(fleet)).isEqualTo(50 - job);
      fleet
          .expectJob("job-" + job, JobState.RESERVED, "linux")
          .restart(Decider.RULES_VERSION)
          .completed("job-" + job, null);
    }
    assertThat(fleet.stored()).noneMatch(OverflowLine.class::isInstance);
    assertThat(fleet.failures).isEmpty();
  }

  @Test
  void anotherPoolIsServedDuringTheFloodEvenOnceItsOwnJobsOverflow() {
    Scenario fleet = flooded(50);
    IntStream.range(0, 5).forEach(job -> fleet.queued("gpu-" + job, "gpu"));
    assertThat(fleet.last("gpu-4").reason()).isEqualTo(Reason.OVERFLOW);
    for (int job = 0; job < 5; job++) {
      fleet.expectJob("gpu-" + job, JobState.RESERVED, "gpu").completed("gpu-" + job, null);
    }
  }

  @Test
  void laterWordsOfAJobInTheOverflowAreTakenAndRepeatsCountOnce() {
    Scenario fleet = flooded(12).queued("job-8").apiSays("job-8", Status.QUEUED).waiting("job-8");
    assertThat(overflow(fleet)).isEqualTo(4);
    fleet
        .ready("linux-r1")
        .started("job-9", "linux-r1")
        .expectJob("job-9", JobState.RUNNING, "linux");
    fleet.completed("job-10", null);
    assertThat(overflow(fleet)).isEqualTo(2);
    IntStream.range(0, 8).forEach(job -> fleet.completed("job-" + job, null));
    fleet
        .expectJob("job-8", JobState.RESERVED)
        .expectJob("job-9", JobState.RUNNING)
        .expectJob("job-10", JobState.COMPLETED)
        .expectJob("job-11", JobState.BACKLOG);
    assertThat(overflow(fleet)).isZero();
  }

  @Test
  void anApprovalMovesAJobToItsPoolsLine() {
    Scenario fleet =
        flooded(8)
            .describe("deploy", "acme/app", List.of("gpu"))
            .waiting("deploy")
            .queued("hosted", "ubuntu-latest");
    fleet.expectJob("deploy", JobState.WAITING).expectJob("hosted", JobState.UNMATCHED);
    assertThat(overflow(fleet)).isEqualTo(2);
    fleet.queued("deploy").expectJob("deploy", JobState.RESERVED, "gpu");
    assertThat(overflow(fleet)).isOne();
  }

  @Test
  void ticksTakeInWhatAHigherLimitHasRoomFor() {
    Scenario fleet = flooded(1_200).send(new Settings(Timing.DEFAULTS, false, 2_000));
    assertThat(overflow(fleet)).isPositive();
    assertThat(held(fleet.after(Duration.ZERO))).isEqualTo(1_200);
  }

  @Test
  void aReplayFromACheckpointTakesTheSameJobsIn() {
    Scenario fleet = flooded(20).send(new Checkpoint(0));
    FinishedJobs listed = FinishedJobs.inMemory();
    var reader = new CheckpointReader(listed::put);
    List<Stored.Entry> live =
        fleet.decisions.stream()
            .flatMap(bytes -> reader.take(Wire.DECISION.decode(bytes)).stream())
            .findFirst()
            .orElseThrow();
    Decider replay = new Decider(Decider.RULES_VERSION, live, listed);
    byte[] event =
        Wire.EVENT.encode(
            new Event(fleet.update("job-0", Status.COMPLETED, null, JobUpdate.Source.WEBHOOK)));

    Step step = replay.decide(replay.fleet().head().offset() + 1, fleet.now, event);

    assertThat(fleet.send(event).last("job-8").reason()).isEqualTo(Reason.POOLS_FULL);
    assertThat(step.decisions().get(0).bytes())
        .isEqualTo(fleet.decisions.get(fleet.decisions.size() - 1));
  }

  @Test
  void aWaitStartsAtTheApprovalWhetherOrNotTheJobIsDeferredAgain() {
    Scenario fleet =
        flooded(8)
            .describe("gpu", "acme/app", List.of("gpu"))
            .describe("small", "acme/app", List.of("small"));
    Instant approved = fleet.waiting("gpu").waiting("small").after(Duration.ofHours(23)).now;
    fleet.queued("gpu").queued("small");
    assertThat(fleet.last("small").reason()).isEqualTo(Reason.OVERFLOW);

    fleet
        .after(Duration.ofHours(2))
        .expectJob("gpu", JobState.RESERVED)
        .expectJob("small", JobState.RESERVED);
    assertThat(
            fleet.stored().stream()
                .filter(Job.class::isInstance)
                .map(job -> ((Job) job).standing().queuedAt()))
        .containsExactly(approved, approved);
  }

  @Test
  void aJobThatAlsoFitsAnotherPoolDoesNotWaitBehindTheFlood() {
    Scenario fleet =
        new Scenario(
                Declared.pool("a-big", "big", "any").max(1), Declared.pool("b-small", "any").max(1))
            .send(new Settings(Timing.DEFAULTS, false, LIMIT));
    IntStream.range(0, 30).forEach(job -> fleet.queued("job-" + job, "big"));
    IntStream.range(0, 4).forEach(job -> fleet.queued("any-" + job, "any"));
    assertThat(fleet.last("any-3").reason()).isEqualTo(Reason.OVERFLOW);

    for (int job = 0; job < 4; job++) {
      fleet.expectJob("any-" + job, JobState.RESERVED, "b-small").completed("any-" + job, null);
    }
  }

  @Test
  void jobsOnWhichARuleThrowsAreSetAsideAndTheRestOfTheirLineIsServed() {
    Scenario fleet = flooded(13);
    breakStored(fleet, "job-9");
    breakStored(fleet, "job-11");
    fleet.send(new Settings(Timing.DEFAULTS, false, 100));

    assertThat(fleet.said(Reason.SET_ASIDE))
        .hasSize(2)
        .allMatch(it -> it.startsWith("The record job/"));
    assertThat(List.of("job-8", "job-10", "job-12"))
        .allMatch(job -> fleet.last(job).reason() == Reason.POOLS_FULL);
    assertThat(overflow(fleet)).isZero();
  }

  /** The store gives the job's deferred update back without a status. */
  private static void breakStored(Scenario fleet, String name) {
    FinishedJobs store = fleet.finished;
    FinishedJob sound = store.get(fleet.id(name));
    JobUpdate broken = fleet.update(name, null, null, JobUpdate.Source.WEBHOOK);
    fleet.finished =
        new FinishedJobs() {
          @Override
          public FinishedJob get(long id) {
            FinishedJob job = store.get(id);
            return sound.equals(job)
                ? new FinishedJob(
                    id, job.state(), job.reason(), null, List.of(), job.moments(), 0, broken)
                : job;
          }

          @Override
          public void put(FinishedJob job) {
            store.put(job);
          }
        };
    fleet.restart(Decider.RULES_VERSION);
  }

  private static long held(Scenario fleet) {
    return fleet.stored().stream().filter(Job.class::isInstance).count();
  }

  private static long overflow(Scenario fleet) {
    return fleet.stored().stream()
        .filter(Fleet.class::isInstance)
        .mapToLong(it -> ((Fleet) it).overflow())
        .sum();
  }
}
