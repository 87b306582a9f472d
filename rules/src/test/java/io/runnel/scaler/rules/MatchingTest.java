package io.runnel.scaler.rules;

import static io.runnel.scaler.rules.Declared.pool;
import static io.runnel.schemas.JobState.BACKLOG;
import static io.runnel.schemas.JobState.RESERVED;
import static io.runnel.schemas.JobState.UNMATCHED;
import static org.assertj.core.api.Assertions.assertThat;

import io.runnel.schemas.JobFacts;
import io.runnel.schemas.Reason;
import io.runnel.schemas.RunnerGroup;
import io.runnel.schemas.RunnerGroup.Visibility;
import io.runnel.schemas.Scope;
import io.runnel.schemas.command.Command;
import io.runnel.schemas.command.Request;
import io.runnel.schemas.event.GroupsListed;
import io.runnel.schemas.event.JobUpdate;
import io.runnel.schemas.event.JobUpdate.Status;
import java.util.List;
import org.junit.jupiter.api.Test;

class MatchingTest {
  @Test
  void twoJobsAndTheWarmRunnerMakeThree() {
    new Scenario(pool("small", "default").minIdle(1).max(5))
        .queued("a", "default")
        .queued("b", "default")
        .expect("small", 3);
  }

  @Test
  void aJobThatFitsNoPoolIsToldWhatEachLacks() {
    var fleet =
        new Scenario(
            pool("small", "default"),
            pool("big", "gpu"),
            pool("theirs", "gpu", "default").scope(Scope.Kind.ORGANIZATION, "other"));

    fleet.queued("a", "default", "GPU").expectJob("a", UNMATCHED);

    assertThat(fleet.considered("a"))
        .containsExactly(
            "big: lacks the label default",
            "small: lacks the label GPU",
            "theirs: serves only the organization other");
  }

  @Test
  void namesCompareIgnoringCase() {
    new Scenario(pool("p").scope(Scope.Kind.ORGANIZATION, "Acme"))
        .queuedIn("aCME/App", "a", "Self-Hosted", "LINUX")
        .expect("p", 1);
  }

  @Test
  void aPoolMustHaveEveryLabel() {
    var fleet = new Scenario(pool("p", "dind"));

    fleet.queued("a", "self-hosted", "linux", "dind").expectJob("a", RESERVED);
    fleet.queued("b", "windows", "dind").expectJob("b", UNMATCHED).expect("p", 1);
  }

  @Test
  void aJobWithNoLabelsMatchesNothing() {
    var fleet =
        new Scenario(pool("p"))
            .describe("a", "acme/app", List.of())
            .say("a", Status.QUEUED, null)
            .expect("p", 0);

    assertThat(fleet.last("a").reason()).isEqualTo(Reason.NO_LABELS);
  }

  @Test
  void anUnmatchedJobIsPlacedWhenItsPoolAppearsAndAgainWhenThatGoes() {
    var fleet = new Scenario(pool("p")).queued("a", "gpu").queued("b", "gpu");

    fleet
        .declare(pool("gpu", "gpu").max(1))
        .expectJob("a", RESERVED, "gpu")
        .expectJob("b", BACKLOG);
    fleet.remove("gpu").expectJob("a", UNMATCHED).expectJob("b", UNMATCHED);
    assertThat(fleet.order("gpu")).isInstanceOf(Command.Retire.class);
  }

  @Test
  void aRunnerGroupKeepsOutTheRepositoriesThatItDoesNotAdmit() {
    var fleet =
        new Scenario(pool("a").group("Only-X"), pool("b"))
            .withCredentials()
            .queuedIn("acme/y", "early")
            .expect("a", 1);
    assertThat(fleet.requests).containsExactly(new Request(new Request.ListGroups("acme")));

    fleet.send(
        new GroupsListed(
            "Acme",
            List.of(
                new RunnerGroup(
                    "only-x", false, false, Visibility.SELECTED, false, List.of("acme/x")),
                new RunnerGroup("Default", true, false, Visibility.ALL, false, List.of()))));

    fleet
        .expectJob("early", RESERVED, "b")
        .queuedIn("acme/y", "late")
        .expectJob("late", RESERVED, "b");
    assertThat(fleet.considered("late"))
        .contains("a: is in the runner group only-x, which does not admit the repository");
    fleet.queuedIn("acme/x", "admitted").expectJob("admitted", RESERVED, "a");
  }

  @Test
  void withoutCredentialsAPoolCanListItsRepositories() {
    new Scenario(pool("a").repositories("Acme/X"), pool("b"))
        .queuedIn("acme/y", "y")
        .expectJob("y", RESERVED, "b")
        .queuedIn("acme/x", "x")
        .expectJob("x", RESERVED, "a");
  }

  @Test
  void aPolledJobMovesOnceADeliveryNamesItsEnterprise() {
    var fleet =
        new Scenario(pool("full").max(0), pool("wide").scope(Scope.Kind.ENTERPRISE, "acme-inc"));
    var polled =
        new JobFacts("a", null, null, 1, 1, "acme/app", false, null, List.of("linux"), fleet.now);
    fleet
        .send(
            new JobUpdate(
                fleet.id("a"),
                Status.QUEUED,
                polled,
                null,
                null,
                null,
                null,
                JobUpdate.Source.POLL,
                null,
                null))
        .expectJob("a", BACKLOG);

    fleet.queued("a", "linux").expectJob("a", RESERVED, "wide");
  }
}
