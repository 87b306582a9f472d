package io.runnel.scaler.rules;

import static io.runnel.scaler.rules.Declared.pool;
import static io.runnel.schemas.JobState.BACKLOG;
import static io.runnel.schemas.JobState.EXPIRED;
import static io.runnel.schemas.JobState.RESERVED;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.runnel.schemas.Scope;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class PlacementTest {
  @Test
  void preferencesApplyInOrderAndEachLoserIsToldWhy() {
    var fleet =
        new Scenario(
                pool("spare").priority(-1).max(1),
                pool("first").priority(5).max(1),
                pool("narrow", "extra").scope(Scope.Kind.REPOSITORY, "acme/app").max(1),
                pool("lean").max(1),
                pool("fat", "extra").max(1),
                pool("wide").scope(Scope.Kind.ENTERPRISE, "acme-inc").max(1))
            .ready("spare-r1");

    for (String pool : List.of("spare", "first", "narrow")) {
      fleet.queued(pool).expectJob(pool, RESERVED, pool);
    }
    fleet.queued("job").expectJob("job", RESERVED, "lean");

    assertThat(fleet.considered("job"))
        .contains(
            "first: is at its maximum of 1",
            "fat: has more labels that the job does not need",
            "wide: has a wider scope");
  }

  @Test
  void aSpareRunnerDrawsOneJobAndNoMore() {
    var fleet = new Scenario(pool("cheap").priority(1), pool("warm").minIdle(1)).ready("warm-r1");

    fleet
        .queued("a")
        .queued("b")
        .expectJob("a", RESERVED, "warm")
        .expectJob("b", RESERVED, "cheap");
  }

  @Test
  void equalPoolsShareJobsByWeight() {
    var fleet = new Scenario(pool("east/p").weight(3), pool("west/p"));
    IntStream.range(0, 8).forEach(job -> fleet.queued("j" + job));

    fleet.expect("east/p", 6).expect("west/p", 2);
  }

  @Test
  void aLargeRunnerTakenByASmallJobIsReplaced() {
    var fleet =
        new Scenario(pool("large", "large"), pool("any"))
            .queued("big", "large")
            .queued("s")
            .ready("large-r1", "any-r2");

    fleet.started("s", "large-r1").expect("large", 2).expect("any", 0);
  }

  @Test
  void atTheMaximumTheDisplacedJobMovesAtOnce() {
    var fleet =
        new Scenario(pool("large", "large").max(1), pool("large2", "large"), pool("any"))
            .queued("big", "large")
            .queued("s");
    fleet.expectJob("big", RESERVED, "large");

    fleet
        .started("s", "large-r1")
        .expectJob("big", RESERVED, "large2")
        .expect("large", 1)
        .expect("large2", 1)
        .expect("any", 0);
  }

  @Test
  void aDisplacedJobKeepsItsAgeInTheBacklog() {
    var fleet =
        new Scenario(pool("p").max(1))
            .queued("first")
            .after(ofSeconds(1))
            .queued("second")
            .queued("third");

    fleet
        .started("third", "p-r1")
        .expectJob("first", BACKLOG)
        .completed("third", "p-r1")
        .expectJob("first", RESERVED);
  }

  @Test
  void longJobsBehindAShortReservationTimeoutAllRun() {
    var fleet = new Scenario(pool("p").max(1).reservationTimeout(ofMinutes(4)));
    IntStream.range(0, 5).forEach(job -> fleet.queued("j" + job));

    for (int i = 0; i < 5; i++) {
      fleet.expectJob("j" + i, RESERVED).expect("p", 1);
      assertThat(fleet.command("p").wantedAt()).isEqualTo(fleet.now);
      fleet
          .ready("p-r" + i)
          .started("j" + i, "p-r" + i)
          .after(ofMinutes(10))
          .completed("j" + i, "p-r" + i)
          .gone("p-r" + i);
    }
    fleet.expect("p", 0);
  }

  @Test
  void aReservationTimesOutOnlyWhileARunnerStandsIdleAndGitHubCannotBeAsked() {
    var blind =
        new Scenario(pool("p").reservationTimeout(ofMinutes(2)))
            .queued("a")
            .after(ofMinutes(30))
            .expectJob("a", RESERVED);
    blind.ready("p-r1").after(ofMinutes(2)).expectJob("a", EXPIRED).expect("p", 0);

    new Scenario(pool("p").reservationTimeout(ofMinutes(2)))
        .withCredentials()
        .queued("a")
        .ready("p-r1")
        .after(ofMinutes(30))
        .expectJob("a", RESERVED);
  }

  @Test
  void anOverdueJobGetsHelpFromThePoolThatCanReallyRunIt() {
    var fleet =
        new Scenario(pool("a-wrong"), pool("right").group("special"))
            .queued("job")
            .ready("a-wrong-r1");
    fleet.after(ofSeconds(179)).expect("right", 0).after(ofSeconds(1)).expect("right", 1);

    fleet.started("job", "right-r1").expect("right", 1).expect("a-wrong", 0);
  }

  @Test
  void oneRepositoryCannotFillAPoolThatCapsIt() {
    var fleet = new Scenario(pool("p").max(10).perRepository(5));
    IntStream.range(0, 30).forEach(job -> fleet.queuedIn("acme/x", "x" + job));

    fleet.expect("p", 5).queuedIn("acme/y", "y").expect("p", 6).expectJob("y", RESERVED);
    assertThat(fleet.considered("x29"))
        .containsExactly("p: is at its limit of 5 for the repository");
  }

  @Test
  void withACapTheBacklogTakesRepositoriesInTurn() {
    var fleet = new Scenario(pool("p").max(1).perRepository(1)).started("busy", "p-r0");
    List.of("x1", "x2", "x3", "y1", "y2", "z1")
        .forEach(job -> fleet.queuedIn("acme/" + job.charAt(0), job));

    fleet.completed("busy", "p-r0");
    for (String job : List.of("x1", "y1", "z1", "x2", "y2", "x3")) {
      fleet.expectJob(job, RESERVED).completed(job, null);
    }
  }

  @Test
  void ticksCarryOnWithALargeReplacement() {
    var fleet = new Scenario(pool("other"));
    int jobs = Turn.BUDGET + 100;
    IntStream.range(0, jobs).forEach(job -> fleet.queued("j" + job, "gpu"));

    fleet
        .declare(pool("gpu", "gpu").max(jobs))
        .expect("gpu", Turn.BUDGET)
        .after(Duration.ZERO)
        .expect("gpu", jobs);
  }
}
