package io.runnel.scaler.rules;

import static io.runnel.scaler.rules.Declared.pool;
import static io.runnel.schemas.JobState.COMPLETED;
import static io.runnel.schemas.JobState.EXPIRED;
import static io.runnel.schemas.JobState.RUNNING;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;

import io.runnel.schemas.command.Request;
import io.runnel.schemas.command.Request.CheckJobs;
import io.runnel.schemas.event.JobUpdate.Status;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** The rules ask GitHub about doubtful jobs, and about no others. */
class ChecksTest {
  private final Scenario fleet = new Scenario(pool("p").max(10)).withCredentials();

  @Test
  void aLostCompletionIsFoundByAsking() {
    fleet.queued("a").after(ofMinutes(2));
    assertThat(checks()).containsExactly(new CheckJobs("acme/app", 1, List.of(fleet.id("a"))));

    fleet.apiSays("a", Status.COMPLETED).expectJob("a", COMPLETED).expect("p", 0);
  }

  @Test
  void aJobWhoseRunHasCompletedStaysEndedThoughItIsListedAsQueued() {
    fleet
        .queued("a")
        .apiSays("a", Status.RUN_ENDED)
        .expect("p", 0)
        .apiSays("a", Status.QUEUED)
        .expectJob("a", EXPIRED)
        .expect("p", 0);
  }

  @Test
  void aLaggingAnswerRewindsNothing() {
    fleet
        .started("a", "p-r1")
        .apiSays("a", Status.QUEUED)
        .apiSays("a", Status.WAITING)
        .expectJob("a", RUNNING, "p")
        .expect("p", 1);
  }

  @Test
  void checksBackOffAndAreBatchedByRun() {
    IntStream.range(0, 200).forEach(job -> fleet.after(Duration.ofMillis(100)).queued("j" + job));

    fleet.after(ofHours(1));

    // The ten reserved at 2, 6, 14, 30 and 46 minutes, and the backlog at 8, 24 and 56.
    assertThat(checks().stream().map(check -> check.jobIds().size()))
        .containsExactly(10, 10, 190, 10, 190, 10, 10, 190);
  }

  @Test
  void aRunningJobWithALivePodIsLeftAloneForAWhile() {
    fleet.ready("p-r1").started("a", "p-r1").after(ofMinutes(13));
    assertThat(checks()).isEmpty();

    fleet.after(ofMinutes(2));
    assertThat(checks()).hasSize(1);
  }

  @Test
  void jobsOfOtherRunnersCostNoCalls() {
    fleet
        .queued("hosted", "ubuntu-latest")
        .started("elsewhere", "GitHub Actions 2")
        .after(ofHours(1));

    assertThat(checks()).isEmpty();
  }

  private List<CheckJobs> checks() {
    return fleet.requests.stream()
        .map(Request::question)
        .filter(CheckJobs.class::isInstance)
        .map(CheckJobs.class::cast)
        .toList();
  }
}
