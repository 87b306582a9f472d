package io.runnel.scaler.rules;

import static io.runnel.scaler.rules.Declared.pool;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.runnel.schemas.JobFacts;
import io.runnel.schemas.JobState;
import io.runnel.schemas.Reason;
import io.runnel.schemas.Scope;
import io.runnel.schemas.SetId;
import io.runnel.schemas.command.Command;
import io.runnel.schemas.command.Command.Work;
import io.runnel.schemas.command.Request;
import io.runnel.schemas.event.Drain;
import io.runnel.schemas.event.ListenerStarted;
import io.runnel.schemas.event.SetMessage;
import io.runnel.schemas.event.SetMessage.Item;
import io.runnel.schemas.event.SetMessage.Step;
import io.runnel.schemas.event.SetSession;
import io.runnel.schemas.state.Job;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ScaleSetsTest {
  private static final SetId SET =
      SetId.of(new Scope(Scope.Kind.ORGANIZATION, "Acme"), "Default", "builders");

  private final Scenario fleet = new Scenario(builders("p").max(10)).withCredentials();
  private long number = 7;
  private long messageId = 100_000_000;

  private static Declared builders(String name) {
    return pool(name).scaleSet("builders");
  }

  @Test
  void aJobIsAssignedStartsAndCompletesWithNoQuestionToTheRestApi() {
    says(1, 0, assigned("a")).expect("p", 1).ready("p-r1");
    says(1, 1, started("a", "p-r1")).after(ofHours(1)).expect("p", 1);
    assertThat(fleet.work("p-r1")).isEqualTo(Work.BUSY);

    says(0, 0, completed("a", "p-r1")).expect("p", 0);

    assertThat(fleet.requests).map(Request::question).hasOnlyElementsOfType(Request.Listen.class);
    assertThat(fleet.said(Reason.COMPLETED)).containsExactly("Completed (success) on p-r1.");
  }

  @Test
  void oneSetIsServedFromSeveralClustersAndAdvertisesOnlyWhatCanStart() {
    fleet.declare(builders("p").max(1).priority(1), builders("east/q").max(5));
    assertThat(listen().capacity()).isEqualTo(6);
    says(2, 0, assigned("a"), assigned("b")).expect("p", 1).expect("east/q", 1);

    fleet.send(new Drain("east", null, true, "ops"));
    assertThat(listen().capacity()).isEqualTo(1);

    fleet.send(new Drain("local", null, true, "ops"));
    assertThat(listen().capacity()).as("never 0").isEqualTo(1);
  }

  @Test
  void aNewListenerIsToldAtOnceWithTheSessionThatWasLeftOpen() {
    fleet.send(new SetSession(SET, SetSession.Condition.OPEN, "session-1", "pod-1 listens."));
    fleet.requests.clear();

    fleet.send(new ListenerStarted());

    assertThat(listen())
        .isEqualTo(new Request.Listen(SET, "builders", null, List.of("builders"), 10, "session-1"));
  }

  @Test
  void poolsThatAreDeclaredDrainingLeaveTheSetAndItsQueueToAnotherListener() {
    says(2, 0, assigned("a"), assigned("b")).ready("p-r1");
    says(2, 1, started("a", "p-r1"));

    fleet.declare(builders("p").max(10).draining());
    assertThat(fleet.requests).last().isEqualTo(new Request(new Request.StopListening(SET)));

    fleet.after(ofMinutes(11)).expect("p", 1);
    assertThat(fleet.said(Reason.UNCOUNTED)).hasSize(1);
    assertThat(fleet.work("p-r1")).isEqualTo(Work.BUSY);

    fleet.declare(builders("p").max(10));
    assertThat(fleet.requests)
        .last()
        .extracting(Request::question)
        .isInstanceOf(Request.Listen.class);
  }

  @Test
  void listeningEndsWithTheLastPool() {
    assertThat(fleet.remove("p").requests)
        .last()
        .isEqualTo(new Request(new Request.StopListening(SET)));
  }

  @Test
  void aMessageThatComesAgainChangesNothingUnlessTheSetWasMadeAnew() {
    says(1, 0, assigned("a"));
    says(0, 0, started("a", "p-r1"), completed("a", "p-r1"));
    messageId -= 2;
    says(1, 0, assigned("a")).expect("p", 0);

    number++;
    messageId -= 1;
    says(1, 0, assigned("b")).expect("p", 1);
  }

  /** Q, P and C are webhooks, and A, S and E the set's assigned, started and ended. */
  @ParameterizedTest
  @ValueSource(
      strings = {
        "QASPEC", "AQPSCE", "ASQPCE", "ASEQPC", "AQSEPC", "QPASCE", "QAPCSE", "ASCE", "APQSEC"
      })
  void aJobThatAlsoComesByWebhookCountsOnceAndEndsUnderItsOwnId(String order) {
    fleet.describe("a", "acme/app", List.of("builders")).ready("p-r1");

    for (int i = 0; i < order.length(); i++) {
      fleet.after(ofSeconds(1));
      switch (order.charAt(i)) {
        case 'Q' -> fleet.queued("a");
        case 'P' -> fleet.started("a", "p-r1");
        case 'C' -> fleet.completed("a", "p-r1");
        case 'A' -> says(1, 0, assigned("a"));
        case 'S' -> says(1, 1, started("a", "p-r1"));
        default -> says(0, 0, completed("a", "p-r1"));
      }
      assertThat(fleet.command("p").desired())
          .as("after " + order.charAt(i))
          .isLessThanOrEqualTo(1);
    }

    fleet.expect("p", 0).expectJob("a", JobState.COMPLETED);
    assertThat(fleet.said(Reason.COMPLETED)).hasSize(1);
    assertThat(fleet.stored()).noneMatch(Job.class::isInstance);
  }

  @Test
  void aReRunIsAnotherJobAndGetsARunnerThoughItIsNeverAssigned() {
    says(1, 0, assigned("a"));
    says(0, 0, started("a", "p-r1"), completed("a", "p-r1")).after(ofMinutes(1));

    fleet.queued("a", "builders").expectJob("a", JobState.RESERVED, "p");
  }

  @Test
  void aSetWinsOverAClassicPoolUntilItIsFullAndAnAssignmentSettlesIt() {
    fleet.declare(builders("p").max(1), pool("classic", "builders").priority(9));

    fleet.queued("a", "builders").expectJob("a", JobState.RESERVED, "p");
    fleet.queued("b", "builders").expectJob("b", JobState.RESERVED, "classic");

    says(1, 0, assigned("b")).expectJob("b", JobState.BACKLOG).expect("classic", 0);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aJobThatIsAssignedThreeTimesCountsOnce(boolean lapseFirst) {
    says(1, 0, item(Step.ASSIGNED, "a", "a-1", null));

    for (int nth = 2; nth <= 3; nth++) {
      Item lapse = item(Step.COMPLETED, "a", "a-" + (nth - 1), null);
      Item again = item(Step.ASSIGNED, "a", "a-" + nth, null);
      fleet.after(ofMinutes(2));
      says(lapseFirst ? 0 : 2, 0, lapseFirst ? lapse : again).after(ofSeconds(1));
      says(1, 0, lapseFirst ? again : lapse);
      assertThat(fleet.command("p").reserved()).isEqualTo(1);
    }

    says(0, 0, item(Step.STARTED, "a", "a-3", "p-r1"), item(Step.COMPLETED, "a", "a-3", "p-r1"))
        .after(ofMinutes(1))
        .expect("p", 0);
    assertThat(fleet.said(Reason.COMPLETED)).hasSize(1);
  }

  @Test
  void aCancelledJobGivesUpItsRunner() {
    says(1, 0, assigned("a"));

    says(0, 0, completed("a", null)).expect("p", 1).after(ofSeconds(30)).expect("p", 0);
  }

  @Test
  void anAssignmentThatTheStatisticsLeaveOutCountsForABoundedTime() {
    says(0, 0, assigned("a")).expect("p", 1).after(ofMinutes(9));
    assertThat(fleet.command("p").reserved()).isEqualTo(1);

    fleet.after(ofMinutes(1)).expect("p", 0);
  }

  @Test
  void jobsThatOnlyTheStatisticsTellOfGetRunnersUnlessTheyHaveOneAlready() {
    says(7, 5).expect("p", 2).ready("p-r1", "p-r2");

    says(7, 6, started("x", "p-r1")).expect("p", 2);
    says(7, 7, started("y", "arc-runner")).expect("p", 1);
  }

  @Test
  void statisticsThatStayWrongCostOneRunnerEachAndNoMore() {
    says(2, 0).ready("p-r1", "p-r2").after(ofMinutes(7)).expect("p", 0);

    says(2, 0).expect("p", 0);
    says(3, 0, assigned("a")).expect("p", 1);
    assertThat(fleet.orders)
        .noneMatch(it -> it.order() instanceof Command.Scale scale && !scale.suspects().isEmpty());
  }

  @Test
  void aRunnerThatTakesAnotherJobAfterACancelledOneIsBusy() {
    says(2, 0, assigned("a"), assigned("b")).ready("p-r1");

    says(1, 0, started("a", "p-r1"), completed("a", "p-r1"));
    says(1, 1, started("b", "p-r1"));

    assertThat(fleet.work("p-r1")).isEqualTo(Work.BUSY);
  }

  @Test
  void aCompletionAfterThePodHasGoneEndsTheJobAsCompleted() {
    says(1, 0, assigned("a")).ready("p-r1");
    says(1, 1, started("a", "p-r1")).gone("p-r1");

    says(0, 0, completed("a", "p-r1"));

    assertThat(fleet.said(Reason.COMPLETED)).hasSize(1);
  }

  @Test
  void twoJobsOfOneNameAreTwo() {
    says(2, 0, item(Step.ASSIGNED, "a", "a-1", null), item(Step.ASSIGNED, "a", "a-2", null))
        .expect("p", 2);

    fleet.restart(Decider.RULES_VERSION).queued("a", "builders").expect("p", 2);
  }

  @Test
  void aRunnersNameSettlesWhichOfTwoNamesakesHasStarted() {
    fleet.describe("a", "acme/app", List.of("builders")).ready("p-r1").queued("a");
    says(2, 0, item(Step.ASSIGNED, "a", "a-1", null), item(Step.ASSIGNED, "a", "a-2", null));
    says(2, 1, item(Step.STARTED, "a", "a-2", "p-r1"));

    fleet.started("a", "p-r1");

    assertThat(fleet.command("p").running()).isEqualTo(1);
    assertThat(fleet.command("p").reserved()).isEqualTo(1);
  }

  @Test
  void aJobThatIsAssignedToASetMadeAnewCountsOnce() {
    says(1, 0, assigned("a"));
    number++;

    says(1, 0, item(Step.ASSIGNED, "a", "a-2", null)).expect("p", 1);
  }

  @Test
  void aCancelledAssignmentDoesNotEndAJobThatRunsElsewhere() {
    fleet.describe("a", "acme/app", List.of("builders")).queued("a");
    says(1, 0, assigned("a")).started("a", "classic-1");

    says(0, 0, completed("a", null)).expectJob("a", JobState.RUNNING);
  }

  @Test
  void aPoolKeepsNoSpareRunnerWhileAnotherListenerWouldGetItsJob() {
    Scenario spare = new Scenario(builders("p").max(10).minIdle(2)).expect("p", 0);

    spare.send(new SetSession(SET, SetSession.Condition.CONTESTED, null, "Taken.")).expect("p", 0);
    assertThat(spare.command("p").reason()).isEqualTo(Reason.SET_CONTESTED);
    spare.send(new SetSession(SET, SetSession.Condition.OPEN, "id", "Open.")).expect("p", 2);
    spare.send(new SetSession(SET, SetSession.Condition.FAILING, "id", "502.")).expect("p", 2);
    assertThat(spare.command("p").reason()).isEqualTo(Reason.SET_UNHEARD);
  }

  private Scenario says(int assigned, int running, Item... items) {
    return fleet.send(
        new SetMessage(
            SET,
            number,
            ++messageId,
            new SetMessage.Statistics(assigned, running),
            List.of(items)));
  }

  private Item assigned(String job) {
    return item(Step.ASSIGNED, job, job, null);
  }

  private Item started(String job, String runner) {
    return item(Step.STARTED, job, job, runner);
  }

  private Item completed(String job, String runner) {
    return item(Step.COMPLETED, job, job, runner);
  }

  private Item item(Step step, String job, String assignment, String runner) {
    var facts =
        new JobFacts(
            job, null, null, 1, 0, "acme/app", false, null, List.of("builders"), fleet.now);
    String conclusion = step != Step.COMPLETED ? null : runner == null ? "cancelled" : "success";
    return new Item(
        step, assignment, facts, runner, conclusion, runner == null ? null : fleet.now, null);
  }

  private Request.Listen listen() {
    return (Request.Listen) fleet.requests.get(fleet.requests.size() - 1).question();
  }
}
