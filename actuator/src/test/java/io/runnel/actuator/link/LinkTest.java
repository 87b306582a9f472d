package io.runnel.actuator.link;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.runnel.schemas.Pod;
import io.runnel.schemas.PoolId;
import io.runnel.schemas.PoolSpec;
import io.runnel.schemas.Reason;
import io.runnel.schemas.RunnerPhase;
import io.runnel.schemas.Trouble;
import io.runnel.schemas.command.Command;
import io.runnel.schemas.command.Command.Verdict;
import io.runnel.schemas.event.ClusterReport;
import io.runnel.schemas.event.Event;
import io.runnel.schemas.log.Events;
import io.runnel.schemas.log.FleetFormat;
import io.runnel.schemas.wire.Wire;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class LinkTest {
  private static final PoolId POOL = new PoolId("local", "ci", "linux");
  private static final Duration TIMEOUT = ofSeconds(30);

  private record Sent(ClusterReport report, CompletableFuture<Void> stored) {}

  private final BlockingQueue<Sent> sent = new LinkedBlockingQueue<>();
  private final ScheduledExecutorService executor = Executors.newSingleThreadScheduledExecutor();
  private volatile int format = Wire.FORMAT;
  private final Events events =
      new Events() {
        @Override
        public CompletableFuture<Void> append(String fleet, Event.Input input) {
          return LinkTest.this.append(input);
        }

        @Override
        public FleetFormat format(String fleet) {
          return new FleetFormat(format, "");
        }
      };
  private final Link link =
      new Link("cloud", "local", TIMEOUT, events, new SimpleMeterRegistry(), executor, pool -> {});

  @AfterEach
  void stop() {
    executor.shutdownNow();
  }

  private CompletableFuture<Void> append(Event.Input input) {
    Sent report = new Sent((ClusterReport) input, new CompletableFuture<>());
    sent.add(report);
    return report.stored();
  }

  private ClusterReport next() throws InterruptedException {
    Sent report = sent.poll(30, TimeUnit.SECONDS);
    report.stored().complete(null);
    return report.report();
  }

  private void answer(ClusterReport report, Verdict verdict) {
    link.accept(
        List.of(
            new Command.Answer(
                "local", "uid", report.session(), report.sequence(), verdict, TIMEOUT)));
  }

  private void declare(PoolId id) {
    PoolSpec spec =
        new PoolSpec(
            "template",
            null,
            null,
            List.of(),
            List.of(),
            new PoolSpec.Runners(true, "r", ".*"),
            new PoolSpec.Limits(0, 1, 0, null),
            List.of(),
            0,
            1,
            Duration.ZERO,
            null,
            false,
            0);
    link.declare(new ClusterReport.PoolReport(id, spec, 0, null));
  }

  private static ClusterReport.RunnerReport ready(int number) {
    String name = "runner-" + number;
    return new ClusterReport.RunnerReport(
        POOL, name, RunnerPhase.READY, new Pod(name, "uid", "node", "i".repeat(200)), null);
  }

  private ClusterReport openWithOneRunner() throws InterruptedException {
    declare(POOL);
    link.observe(POOL, List.of(ready(1)));
    link.open("uid");
    ClusterReport snapshot = next();
    answer(snapshot, Verdict.ACCEPTED);
    return snapshot;
  }

  @Test
  void aLargeSnapshotComesInSmallReportsWithPoolsFirstAndCountsOnlyOnceItsEndIsAnswered()
      throws Exception {
    declare(POOL);
    IntStream.range(0, 1_000).forEach(i -> declare(new PoolId("local", "ci", "pool-" + i)));
    link.observe(POOL, IntStream.range(0, 10_000).mapToObj(LinkTest::ready).toList());

    link.open("uid");

    int pools = 0;
    int runners = 0;
    for (boolean ended = false; !ended; ) {
      ClusterReport report = next();
      pools += report.pools().size();
      runners += report.runners().size();
      assertThat(runners == 0 || pools == 1_001).isTrue();
      assertThat(Wire.EVENT.encode(new Event(report))).hasSizeLessThan(200_000);
      ended = report.endsSnapshot();
      answer(report, Verdict.ACCEPTED);
      assertThat(link.standing(POOL).current()).isEqualTo(ended);
    }
    assertThat(runners).isEqualTo(10_000);
  }

  @Test
  void aRunnerThatHasGoneIsNotReplacedUntilItsReportIsAnswered() throws Exception {
    openWithOneRunner();

    link.observe(POOL, List.of());

    ClusterReport gone = next();
    assertThat(gone.runners())
        .extracting(ClusterReport.RunnerReport::phase)
        .containsExactly(RunnerPhase.GONE);
    assertThat(link.standing(POOL).unanswered()).isEqualTo(1);
    answer(gone, Verdict.ACCEPTED);
    assertThat(link.standing(POOL).unanswered()).isZero();
  }

  @Test
  void aStandbyRemembersOnlyThePresentRunners() throws Exception {
    declare(POOL);
    IntStream.rangeClosed(1, 100).forEach(i -> link.observe(POOL, List.of(ready(i))));
    assertThat(link.standing(POOL).unanswered()).isZero();

    link.open("uid");

    assertThat(next().runners()).containsExactly(ready(100));
  }

  @Test
  void aFormerLeaderRemembersOnlyThePresentRunners() throws Exception {
    openWithOneRunner();
    link.close();
    IntStream.rangeClosed(2, 100).forEach(i -> link.observe(POOL, List.of(ready(i))));

    link.open("uid");

    assertThat(next().runners()).containsExactly(ready(100));
  }

  @Test
  void aNewPoolHoldsUntilItsDeclarationIsAnswered() throws Exception {
    openWithOneRunner();
    PoolId added = new PoolId("local", "ci", "added");

    declare(added);

    ClusterReport declaration = next();
    assertThat(link.standing(added).current()).isFalse();
    assertThat(link.standing(POOL).current()).isTrue();
    answer(declaration, Verdict.ACCEPTED);
    assertThat(link.standing(added).current()).isTrue();
  }

  @Test
  void aResyncOpensANewSessionWhichAnOldAnswerDoesNotConfirm() throws Exception {
    ClusterReport first = openWithOneRunner();

    answer(first, Verdict.RESYNC);

    ClusterReport second = next();
    assertThat(second.session()).isNotEqualTo(first.session());
    assertThat(second).usingRecursiveComparison().ignoringFields("session").isEqualTo(first);
    answer(first, Verdict.ACCEPTED);
    assertThat(link.isCurrent()).isFalse();
  }

  @Test
  void aFailedAppendOpensANewSessionAndLosesNoAction() throws Exception {
    openWithOneRunner();
    var action = new ClusterReport.RunnerAction(POOL, "runner-1", Reason.SCALED_DOWN, "Removed.");

    link.record(action);
    sent.poll(30, TimeUnit.SECONDS).stored().completeExceptionally(new IOException("down"));

    ClusterReport snapshot = next();
    assertThat(snapshot.sequence()).isZero();
    assertThat(snapshot.actions()).containsExactly(action);
  }

  @Test
  void aPoolWhosePodsCannotBeSeenKeepsItsRunnersAndGetsASnapshotOnceTheyCan() throws Exception {
    openWithOneRunner();

    link.lose(POOL);
    ClusterReport blind = next();
    link.observe(POOL, List.of(ready(1)));
    ClusterReport seeing = next();

    assertThat(blind.pools()).singleElement().matches(ClusterReport.PoolReport::unobserved);
    assertThat(blind.runners()).isEmpty();
    assertThat(seeing.endsSnapshot()).isTrue();
    assertThat(seeing.pools()).noneMatch(ClusterReport.PoolReport::unobserved);
    assertThat(seeing.runners()).containsExactly(ready(1));
  }

  @Test
  void aScalerThatCannotBeToldSoGetsNoEndOfTheSnapshotUntilItCan() throws Exception {
    format = 1;
    declare(POOL);
    link.lose(POOL);
    link.open("uid");
    ClusterReport open = next();
    answer(open, Verdict.ACCEPTED);
    assertThat(open.endsSnapshot()).isFalse();
    assertThat(link.isCurrent()).isTrue();

    format = 2;
    declare(new PoolId("local", "ci", "added"));

    assertThat(next())
        .matches(ClusterReport::endsSnapshot)
        .matches(it -> it.session() != open.session());
  }

  @Test
  void anActuatorThatIsNotSureOfItsLeaseReportsNothingUntilItIs() throws Exception {
    AtomicInteger asked = new AtomicInteger();
    declare(POOL);

    link.open("uid", () -> asked.incrementAndGet() == 1 ? -1 : 4);

    assertThat(next().term()).isEqualTo(4);
  }

  @Test
  void afterAnUnreadableCommandThePoolsHoldUntilANewSnapshotIsAnswered() throws Exception {
    ClusterReport first = openWithOneRunner();

    link.resync();

    assertThat(link.standing(POOL).current()).isFalse();
    ClusterReport second = next();
    assertThat(second)
        .matches(ClusterReport::endsSnapshot)
        .matches(it -> it.session() != first.session());
    answer(second, Verdict.ACCEPTED);
    assertThat(link.standing(POOL).current()).isTrue();
  }

  @Test
  void anOldScalerHearsOfPodsThatDoNotStartAsAShortageThatItKnows() throws Exception {
    format = 1;
    PoolSpec spec = openWithOneRunner().pools().get(0).spec();

    link.declare(
        new ClusterReport.PoolReport(
            POOL, spec, 0, new Trouble(Reason.PODS_NOT_STARTING, "No image.")));

    assertThat(next().pools().get(0).trouble())
        .isEqualTo(new Trouble(Reason.UNSCHEDULABLE, "No image."));
  }
}
