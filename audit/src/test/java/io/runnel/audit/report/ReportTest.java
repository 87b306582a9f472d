package io.runnel.audit.report;

import static io.runnel.audit.Recording.QUIET;
import static io.runnel.schemas.event.JobUpdate.Status.COMPLETED;
import static io.runnel.schemas.event.JobUpdate.Status.IN_PROGRESS;
import static io.runnel.schemas.event.JobUpdate.Status.QUEUED;
import static io.runnel.schemas.event.JobUpdate.Status.WAITING;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.runnel.audit.Recording;
import io.runnel.audit.Script;
import io.runnel.audit.Waits.Percentiles;
import io.runnel.audit.history.Entry;
import io.runnel.audit.report.Report.By;
import io.runnel.audit.report.Report.Row;
import io.runnel.schemas.Pod;
import io.runnel.schemas.RunnerPhase;
import io.runnel.schemas.event.Checkpoint;
import io.runnel.schemas.event.ClusterReport;
import io.runnel.schemas.event.SetMessage.Step;
import io.runnel.schemas.event.Tick;
import io.runnel.schemas.event.Upgrade;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class ReportTest {
  private final Script script = new Script();

  @Test
  void addsUpWaitsMinutesAndCost() {
    twoJobs();

    assertThat(report(By.REPOSITORY).rows())
        .containsExactly(
            new Row("acme/web", 1, new Percentiles(180.0, 180.0, 180.0, 180.0), 20, 0, 0.2),
            new Row("acme/app", 1, new Percentiles(60.0, 60.0, 60.0, 60.0), 10, 0, 0.1),
            new Row(Report.IDLE, 0, new Percentiles(null, null, null, null), 0, 4, 0.04));
    assertThat(report(By.POOL).rows())
        .containsExactly(
            new Row("local/ci/linux", 2, new Percentiles(60.0, 180.0, 180.0, 180.0), 30, 4, 0.34));
    assertThat(report(By.WORKFLOW).rows()).map(Row::name).startsWith("acme/web: CI");
    assertThat(report(By.CLUSTER).rows()).map(Row::name).containsExactly("local");
    assertThat(Stream.of(By.values()).map(by -> report(by).total()).distinct()).hasSize(1);
  }

  @Test
  void aPeriodTakesItsShareOfTheMinutesAndTheJobsThatStartedInIt() {
    twoJobs();

    Report report =
        Report.of(
            script.recorded(),
            new Report.Query(
                By.POOL,
                "cloud",
                Script.START.plus(ofMinutes(2)),
                Script.START.plus(ofMinutes(13))),
            QUIET);

    assertThat(report.rows())
        .extracting(Row::jobs, Row::busyMinutes, Row::idleMinutes)
        .containsExactly(tuple(1L, 19.0, 1.0));
  }

  @Test
  void aJobCountsOnceThoughItsPodGoesFirstAndItsEndComesTwice() {
    script.pod("linux-1", RunnerPhase.READY).job(1, "acme/app", IN_PROGRESS, "linux-1");
    script.at(5).pod("linux-1", RunnerPhase.GONE);
    script
        .at(6)
        .job(1, "acme/app", COMPLETED, "linux-1", ofMinutes(5))
        .job(1, "acme/app", COMPLETED, "linux-1", ofMinutes(5));

    assertThat(report(By.POOL).rows())
        .extracting(Row::jobs, Row::busyMinutes)
        .containsExactly(tuple(1L, 5.0));
  }

  @Test
  void aLostStartIsMadeUpFromGitHubsTimesAndApprovalIsNoWait() {
    script.job(1, "acme/app", WAITING, null).at(30).job(1, "acme/app", QUEUED, null);
    script.at(40).job(1, "acme/app", COMPLETED, "linux-1", ofMinutes(8));

    assertThat(report(By.POOL).total())
        .isEqualTo(new Row("total", 1, new Percentiles(120.0, 120.0, 120.0, 120.0), 8, 0, 0.08));
  }

  @Test
  void aPodWhoseStartWasLostIsNotIdleAsWell() {
    script.job(1, "acme/app", QUEUED, null).pod("linux-1", RunnerPhase.READY);
    script.at(10).job(1, "acme/app", COMPLETED, "linux-1", ofMinutes(8));

    assertThat(report(By.POOL).rows())
        .extracting(Row::busyMinutes, Row::idleMinutes)
        .containsExactly(tuple(8.0, 2.0));
  }

  @Test
  void aRunningJobCountsSoFarAndAJobOnAForeignRunnerNotAtAll() {
    script
        .job(1, "acme/app", IN_PROGRESS, "linux-1")
        .job(2, "acme/web", IN_PROGRESS, "GitHub Actions 4")
        .at(7)
        .add(new Tick());

    assertThat(report(By.REPOSITORY).rows())
        .extracting(Row::name, Row::busyMinutes)
        .containsExactly(tuple("acme/app", 7.0));
  }

  @Test
  void aWaitRunsFromGitHubsCreationToGitHubsStartHoweverLateTheyAreHeardOf() {
    script.at(60).job(1, "acme/app", QUEUED, null);
    script.at(65).job(1, "acme/app", IN_PROGRESS, "linux-1", ofMinutes(4));

    assertThat(report(By.POOL).total().waitSeconds().max()).isEqualTo(61 * 60.0);
  }

  @Test
  void aPodCostsNothingUntilItHasANode() {
    for (String name : List.of("linux-1", "linux-2")) {
      script.report(
          List.of(),
          List.of(
              new ClusterReport.RunnerReport(
                  Script.POOL,
                  name,
                  RunnerPhase.UNSCHEDULABLE,
                  new Pod(name, "uid-" + name, null, null),
                  null)));
    }
    script.at(5).pod("linux-1", RunnerPhase.STARTING).at(7).add(new Tick());

    assertThat(report(By.POOL).total())
        .extracting(Row::idleMinutes, Row::cost)
        .containsExactly(2.0, 0.02);
  }

  @Test
  void theFirstCostCenterThatNamesARepositoryPaysAndIdleTimeCanBeSharedOut() {
    twoJobs();
    var centers =
        List.of(
            new CostCenter("apps", List.of("ACME/a*")),
            new CostCenter("late", List.of("acme/app", "other")));

    Report report =
        Report.of(
            script.recorded(),
            new Report.Query(By.COST_CENTER, null, null, null),
            new Report.Billing(centers, true, true),
            QUIET);

    assertThat(report.rows())
        .extracting(Row::month, Row::name, Row::idleMinutes, Row::cost)
        .containsExactly(
            tuple("2026-03", Report.UNCLAIMED, 2.6667, 0.2267),
            tuple("2026-03", "apps", 1.3333, 0.1133));
    assertThat(report.total().cost()).isEqualTo(0.34);
    assertThat(report.csv().get(0)).startsWith("month,cost_center,jobs,");
  }

  @Test
  void aHistoryThatStartsLateTakesItsPricesFromItsFirstCheckpointOrNamesThePool() {
    script.add(new Upgrade(2));
    twoJobs();
    script.add(new Checkpoint(0));
    List<Entry> log = script.recorded().entries();
    var query = new Report.Query(By.POOL, null, null, null);

    Report priced = Report.of(new Recording(log.subList(1, log.size())), query, QUIET);
    Report unpriced = Report.of(new Recording(log.subList(1, log.size() - 1)), query, QUIET);

    assertThat(priced.total().cost()).isEqualTo(0.34);
    assertThat(priced.unpriced()).isEmpty();
    assertThat(unpriced.total()).extracting(Row::busyMinutes, Row::cost).containsExactly(30.0, 0.0);
    assertThat(unpriced.unpriced()).containsExactly("local/ci/linux");
  }

  @Test
  void aLeapOfTheClockIsNotBilled() {
    int week = 7 * 24 * 60;
    script.pod("linux-1", RunnerPhase.READY).pod("linux-2", RunnerPhase.READY);
    script.job(1, "acme/app", IN_PROGRESS, "linux-1").at(1).add(new Tick());
    script.leapTo(week).add(new Tick());
    assertThat(report(By.POOL).total())
        .extracting(Row::busyMinutes, Row::idleMinutes)
        .containsExactly(1.0, 1.0);

    script.leapTo(1).add(new Tick()).at(2).add(new Tick());
    script.leapTo(week).add(new Tick()).at(week + 1).add(new Tick());
    assertThat(report(By.POOL).total())
        .extracting(Row::busyMinutes, Row::idleMinutes)
        .containsExactly(3.0, 3.0);
  }

  /**
   * Q, P and C are webhooks, A, S and E the set's assigned, started and ended, and G the pod's end.
   */
  static Stream<String> everyOrder() {
    return Stream.of("QPC", "C", "")
        .flatMap(webhooks -> shuffles(webhooks, "ASE"))
        .flatMap(told -> shuffles(told, "G"));
  }

  @ParameterizedTest
  @MethodSource("everyOrder")
  void aScaleSetsJobCountsOnceWhicheverWayItIsToldOf(String order) {
    script.inScaleSet().pod("linux-1", RunnerPhase.READY).at(1);
    for (int i = 0; i < order.length(); i++) {
      switch (order.charAt(i)) {
        case 'Q' -> script.job(1, "acme/app", QUEUED, null);
        case 'P' -> script.job(1, "acme/app", IN_PROGRESS, "linux-1");
        case 'C' -> script.job(1, "acme/app", COMPLETED, "linux-1");
        case 'A' -> script.setSays(Step.ASSIGNED, "a", null, 0);
        case 'S' -> script.setSays(Step.STARTED, "a", "linux-1", 1);
        case 'E' -> script.setSays(Step.COMPLETED, "a", "linux-1", 1);
        default -> script.pod("linux-1", RunnerPhase.GONE);
      }
    }
    script.at(20).add(new Tick());

    assertThat(report(By.REPOSITORY).total())
        .extracting(Row::jobs, Row::busyMinutes)
        .containsExactly(1L, 0.0);
  }

  @Test
  void aScaleSetsJobKeepsItsWaitAndItsMinutesWhenItGetsGitHubsId() {
    script.inScaleSet().setSays(Step.ASSIGNED, "a", null, 0);
    script.at(3).setSays(Step.STARTED, "a", "linux-1", 2);
    script.at(8).job(1, "acme/app", IN_PROGRESS, "linux-1");
    script.at(13).setSays(Step.COMPLETED, "a", "linux-1", 2);

    assertThat(report(By.POOL).total())
        .isEqualTo(new Row("total", 1, new Percentiles(120.0, 120.0, 120.0, 120.0), 10, 0, 0.1));
  }

  @Test
  void aJobThatIsAssignedTwiceAndWhoseStartIsLostCountsOnceByGitHubsTimes() {
    script.inScaleSet().setSays(Step.ASSIGNED, "a", null, 0);
    script.at(5).setSays(Step.ASSIGNED, "b", null, 0).setSays(Step.COMPLETED, "a", null, 0);
    script.at(14).setSays(Step.COMPLETED, "b", "linux-1", 6);

    assertThat(report(By.POOL).total())
        .isEqualTo(new Row("total", 1, new Percentiles(360.0, 360.0, 360.0, 360.0), 8, 0, 0.08));
  }

  @Test
  void twoOfAScaleSetsJobsWithOneNameAreTwo() {
    script.inScaleSet().job(1, "acme/app", COMPLETED, "linux-1");
    script.setSays(Step.ASSIGNED, "a", null, 0).setSays(Step.ASSIGNED, "b", null, 0);
    script.setSays(Step.STARTED, "a", "linux-1", 0).setSays(Step.STARTED, "b", "linux-2", 0);

    assertThat(report(By.POOL).total().jobs()).isEqualTo(2);
  }

  @Test
  void noNameBecomesAFormula() {
    Percentiles none = new Percentiles(null, null, null, null);
    List<Row> rows =
        Stream.of("=1+1", " @SUM(A1)", "a;-2", "a,\"b\"\n+c", "acme/my-app")
            .map(name -> new Row(name, 0, none, 1e7, 0.5, 0))
            .toList();

    assertThat(new Report(report(By.WORKFLOW).query(), rows, rows.get(0)).csv().subList(1, 6))
        .map(line -> line.replace(",0,,,,,10000000,0.5,0", ""))
        .containsExactly("'=1+1", "' @SUM(A1)", "a;'-2", "\"a,\"\"b\"\" +c\"", "acme/my-app");
  }

  /** Each way to merge two sequences that keeps the order of both. */
  private static Stream<String> shuffles(String one, String other) {
    return one.isEmpty() || other.isEmpty()
        ? Stream.of(one + other)
        : Stream.concat(
            shuffles(one.substring(1), other).map(rest -> one.charAt(0) + rest),
            shuffles(one, other.substring(1)).map(rest -> other.charAt(0) + rest));
  }

  private void twoJobs() {
    script.job(1, "acme/app", QUEUED, null).job(2, "acme/web", QUEUED, null);
    script.pod("linux-1", RunnerPhase.READY).pod("linux-2", RunnerPhase.STARTING);
    script.at(1).job(1, "acme/app", IN_PROGRESS, "linux-1");
    script.at(3).pod("linux-2", RunnerPhase.READY).job(2, "acme/web", IN_PROGRESS, "linux-2");
    script.at(11).job(1, "acme/app", COMPLETED, "linux-1").pod("linux-1", RunnerPhase.GONE);
    script.at(23).job(2, "acme/web", COMPLETED, "linux-2").pod("linux-2", RunnerPhase.GONE);
  }

  private Report report(By by) {
    return Report.of(script.recorded(), new Report.Query(by, null, null, null), QUIET);
  }
}
