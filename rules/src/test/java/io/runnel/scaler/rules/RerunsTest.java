package io.runnel.scaler.rules;

import static io.runnel.scaler.rules.Declared.pool;
import static java.time.Duration.ofDays;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.runnel.schemas.Reason;
import io.runnel.schemas.RunnerPhase;
import io.runnel.schemas.command.Request;
import io.runnel.schemas.command.Request.RunAgain;
import io.runnel.schemas.event.RerunAnswer;
import io.runnel.schemas.state.Rerun;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RerunsTest {
  private static Scenario running(int limit) {
    return new Scenario(pool("spot").rerun(limit))
        .withCredentials()
        .queued("a")
        .ready("spot-r1")
        .started("a", "spot-r1");
  }

  private static List<RunAgain> asked(Scenario fleet) {
    return fleet.requests.stream()
        .map(Request::question)
        .filter(RunAgain.class::isInstance)
        .map(RunAgain.class::cast)
        .toList();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "Evicted: The node was low on resource: memory. | true",
        "Evicted (PreemptionByScheduler): preempting for a pod of higher priority | true",
        "Evicted (DeletionByTaintManager): deleting due to NoExecute taint | true",
        "Terminated: Pod was terminated in response to imminent node shutdown. | true",
        "Evicted: Pod ephemeral local storage usage exceeds the total limit of containers 1Gi. | false",
        "Evicted: Container runner exceeded its local ephemeral storage limit | false",
        "exit code 137 (OOMKilled) | false",
        "its pod was deleted | false"
      })
  void onlyWhatTheClusterTookAwayIsWantedAgain(String detail, boolean wanted) {
    assertThat(asked(running(1).going("spot-r1", RunnerPhase.GONE, detail).after(ofSeconds(6))))
        .hasSize(wanted ? 1 : 0);
  }

  @Test
  void aPoolThatDoesNotAskForItGetsNone() {
    assertThat(asked(running(0).evicted("spot-r1", RunnerPhase.GONE).after(ofMinutes(1))))
        .isEmpty();
  }

  @Test
  void itIsAskedForUntilAnsweredAndRecordedOnceAcrossRestarts() {
    Scenario fleet =
        running(1)
            .evicted("spot-r1", RunnerPhase.TERMINATING)
            .restart(Decider.RULES_VERSION)
            .after(ofSeconds(30));
    int times = asked(fleet).size();
    assertThat(times).isGreaterThan(1);
    var answer =
        new RerunAnswer(
            "acme/app",
            1,
            List.of(new RerunAnswer.Fate(asked(fleet).get(0).losses().get(0), true, "It runs.")));

    fleet
        .send(answer)
        .restart(Decider.RULES_VERSION)
        .send(answer)
        .evicted("spot-r1", RunnerPhase.GONE)
        .after(ofMinutes(10));

    assertThat(fleet.said(Reason.RERUN_WANTED)).hasSize(1);
    assertThat(fleet.said(Reason.RERUN)).containsExactly("It runs.");
    assertThat(asked(fleet)).hasSize(times);
    assertThat(fleet.afterALull(ofDays(1)).stored()).noneMatch(Rerun.class::isInstance);
  }

  @Test
  void theEvictionMayBeHeardOfAfterTheJobsEnd() {
    assertThat(
            asked(
                running(1)
                    .completed("a", "spot-r1")
                    .evicted("spot-r1", RunnerPhase.GONE)
                    .after(ofSeconds(6))))
        .hasSize(1);
  }

  @Test
  void withoutCredentialsTheStorySaysWhyNot() {
    Scenario fleet =
        new Scenario(pool("spot").rerun(1))
            .queued("a")
            .ready("spot-r1")
            .started("a", "spot-r1")
            .evicted("spot-r1", RunnerPhase.GONE);

    assertThat(fleet.said(Reason.RERUN_DECLINED))
        .singleElement()
        .asString()
        .contains("no credentials");
  }
}
