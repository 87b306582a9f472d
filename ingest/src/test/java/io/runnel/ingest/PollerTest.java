package io.runnel.ingest;

import static java.time.Duration.ofDays;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.runnel.sandbox.github.Call;
import io.runnel.sandbox.github.Fault;
import io.runnel.schemas.event.JobUpdate;
import io.runnel.schemas.event.JobUpdate.Source;
import io.runnel.schemas.event.JobUpdate.Status;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class PollerTest extends AgainstStandIn {
  private final StoppedClock clock = new StoppedClock();
  private final Poller poller = new Poller(github.runs("acme/app"), updates, clock);

  @Test
  void aJobIsToldOnceForEachChangeAndFollowedToItsEnd() {
    long job = standIn.jobs().queue(JOB.needingApproval());
    for (Runnable step :
        List.<Runnable>of(
            () -> {},
            () -> standIn.jobs().approve(job),
            () -> startRunner("r1"),
            () -> standIn.jobs().finish(job))) {
      step.run();
      IntStream.range(0, 3).forEach(n -> poller.run());
    }
    assertThat(events.updates())
        .allMatch(update -> update.source() == Source.POLL && update.jobId() == job)
        .extracting(JobUpdate::status)
        .containsExactly(Status.WAITING, Status.QUEUED, Status.IN_PROGRESS, Status.COMPLETED);
    assertThat(standIn.calls().count(Call.GET_RUN)).isOne();
  }

  @Test
  void everyPageIsReadAndAnUnchangedPollCostsNoQuota() {
    startRunner("r1");
    long started = standIn.jobs().get(queue()).runId();
    standIn.jobs().queue(JOB.inRun(started));
    IntStream.range(0, 120).forEach(n -> queue());
    poller.run();
    long charged = standIn.calls().answeredWith(200);
    poller.run();

    assertThat(events.updates())
        .filteredOn(update -> update.status() == Status.QUEUED)
        .hasSize(121);
    assertThat(standIn.calls().answeredWith(200)).isEqualTo(charged);
  }

  @Test
  void aRunThatGitHubFailsOnHidesNoOther() {
    long failing = queue();
    long next = queue();
    standIn.calls().fail(Call.LIST_JOBS, 1, new Fault.Status(500));

    assertThatThrownBy(poller::run).hasMessageContaining("500");
    poller.run();

    assertThat(events.updates()).extracting(JobUpdate::jobId).containsExactly(next, failing);
  }

  @Test
  void aNewRunIsReadBeforeARateLimitEndsTheRound() {
    long known = queue();
    poller.run();
    long fresh = queue();
    standIn.calls().fail(Call.LIST_JOBS, 2, new Fault.Status(429));

    assertThatThrownBy(poller::run).hasMessageContaining("rate limited");

    assertThat(events.updates()).extracting(JobUpdate::jobId).containsExactly(known, fresh);
  }

  @Test
  void aRunQueuedForLongerThanGitHubAllowsIsReadOnceAnHourUntilItChanges() {
    queue();
    clock.advance(ofDays(450));
    IntStream.range(0, 5).forEach(n -> poller.run());
    assertThat(standIn.calls().count(Call.LIST_JOBS)).isOne();

    clock.advance(ofMinutes(61));
    IntStream.range(0, 5).forEach(n -> poller.run());
    assertThat(standIn.calls().count(Call.LIST_JOBS)).isEqualTo(2);

    startRunner("r1");
    poller.run();
    assertThat(events.updates())
        .extracting(JobUpdate::status)
        .containsExactly(Status.QUEUED, Status.IN_PROGRESS);
  }

  @Test
  void anApprovalAfterDaysIsHeardInTheNextRound() {
    long job = standIn.jobs().queue(JOB.needingApproval());
    clock.advance(ofDays(20));
    poller.run();
    standIn.jobs().approve(job);
    poller.run();

    assertThat(events.updates())
        .extracting(JobUpdate::status)
        .containsExactly(Status.WAITING, Status.QUEUED);
  }

  @Test
  void whatKafkaDidNotTakeIsToldAgain() {
    queue();
    events.down = true;
    assertThatThrownBy(poller::run).isInstanceOf(UncheckedIOException.class);
    events.down = false;
    poller.run();
    assertThat(events.updates()).hasSize(1);
  }
}
