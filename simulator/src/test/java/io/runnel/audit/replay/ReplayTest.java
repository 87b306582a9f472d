package io.runnel.audit.replay;

import static io.runnel.audit.Recording.QUIET;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import io.runnel.audit.AuditException;
import io.runnel.audit.PatchedProduct;
import io.runnel.audit.Recording;
import io.runnel.audit.Release;
import io.runnel.audit.Script;
import io.runnel.audit.Stores;
import io.runnel.audit.history.Entry;
import io.runnel.audit.history.Position;
import io.runnel.audit.history.Raw;
import io.runnel.audit.replay.Verification.Fault;
import io.runnel.audit.replay.Verification.Stretch;
import io.runnel.audit.simulation.Trial;
import io.runnel.scaler.rules.Decider;
import io.runnel.schemas.event.Checkpoint;
import io.runnel.schemas.event.Event;
import io.runnel.schemas.event.JobUpdate;
import io.runnel.schemas.event.Tick;
import io.runnel.schemas.event.Upgrade;
import io.runnel.schemas.wire.Wire;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class ReplayTest {
  private static final int TODAY = Decider.RULES_VERSION;
  private static final int OTHER = TODAY + 1;
  private static final List<Raw> EVENTS = Trial.eventsOf(11);

  /** Rules that keep one runner more than today's do. */
  private static Class<?> otherRules;

  @TempDir static Path folder;

  private final Stores stores = new Stores();

  @BeforeAll
  static void compileOtherRules() throws Exception {
    otherRules =
        PatchedProduct.in(
                folder,
                PatchedProduct.RULES + "Sizes.java",
                "load.jobs() + limits.minIdle()",
                "load.jobs() + 1 + limits.minIdle()")
            .load(Release.class, Release.class.getName());
  }

  @Test
  void anUntouchedLogVerifiesAndGivesTheLiveStateAndHead() {
    Replay replay = replay(Recording.of(EVENTS, stores));

    assertThat(replay.verification().verified()).isTrue();
    assertThat(replay.states())
        .singleElement()
        .extracting(Replay.State::pools)
        .isEqualTo(stores.pools());
    assertThat(replay.verification().fleets().get(0).head()).isEqualTo(stores.head().toString());
    assertThat(replay.verification().fleets().get(0).stretches())
        .containsExactly(
            new Stretch(TODAY, 0, EVENTS.size() - 1, EVENTS.size(), stores.decisions, true));
  }

  @Test
  void theStateAtAMomentIsThatOfALogWhichEndsThen() {
    Instant moment = EVENTS.get(EVENTS.size() / 3).time();
    Recording.of(EVENTS.stream().filter(event -> !event.time().isAfter(moment)).toList(), stores);

    Replay replay =
        Replay.of(
            Recording.of(EVENTS, new Stores()), new Replay.Options(null, moment, Set.of()), QUIET);

    assertThat(replay.states().get(0).pools()).isEqualTo(stores.pools());
  }

  @Test
  void theStateComesFromTheEventsAlone() {
    Recording log = Recording.of(EVENTS, stores);
    log.entries().replaceAll(entry -> with(entry, entry.event(), List.of()));

    assertThat(replay(log).states().get(0).pools()).isEqualTo(stores.pools());
    assertThat(replay(log).verification().faults()).map(Fault::offset).containsExactly(0L);
  }

  static Stream<Arguments> tamperings() {
    Map<String, BiConsumer<List<Entry>, Integer>> ways = new TreeMap<>();
    ways.put(
        "an event altered",
        (log, i) ->
            log.set(i, with(log.get(i), flipped(log.get(i).event()), log.get(i).decisions())));
    ways.put(
        "an event's time moved",
        (log, i) ->
            log.set(i, with(log.get(i), later(log.get(i).event()), log.get(i).decisions())));
    ways.put("an event removed with its decision", (log, i) -> log.remove((int) i));
    ways.put("two events swapped", (log, i) -> Collections.swap(log, i, i + 1));
    ways.put(
        "a decision altered",
        (log, i) ->
            log.set(
                i,
                with(
                    log.get(i),
                    log.get(i).event(),
                    List.of(flipped(log.get(i).decisions().get(0))))));
    ways.put(
        "a decision's time moved",
        (log, i) ->
            log.set(
                i,
                with(
                    log.get(i),
                    log.get(i).event(),
                    List.of(later(log.get(i).decisions().get(0))))));
    ways.put(
        "a decision removed",
        (log, i) -> log.set(i, with(log.get(i), log.get(i).event(), List.of())));
    ways.put(
        "a decision doubled",
        (log, i) ->
            log.set(
                i,
                with(
                    log.get(i),
                    log.get(i).event(),
                    Collections.nCopies(2, log.get(i).decisions().get(0)))));
    return ways.entrySet().stream()
        .flatMap(
            way ->
                Stream.of(TODAY, OTHER)
                    .map(
                        version ->
                            Arguments.argumentSet(
                                way.getKey() + " under version " + version,
                                version,
                                way.getValue())));
  }

  @ParameterizedTest
  @MethodSource("tamperings")
  void tamperingIsCaughtWhereItHappened(int version, BiConsumer<List<Entry>, Integer> tamper) {
    Recording log = recordedBy(version, EVENTS);
    int victim =
        IntStream.range(100, EVENTS.size())
            .filter(
                i ->
                    !log.entries().get(i).decisions().isEmpty()
                        && !log.entries().get(i + 1).decisions().isEmpty())
            .findFirst()
            .orElseThrow();

    tamper.accept(log.entries(), victim);

    Verification verification = replay(log).verification();
    assertThat(verification.verified()).isFalse();
    assertThat(verification.faults())
        .singleElement()
        .extracting(Fault::offset)
        .isIn((long) victim, victim + 1L);
  }

  @Test
  void aRemovedHeartbeatIsCaughtAtTheNextDecision() {
    Recording log = Recording.of(EVENTS, stores);
    int quiet =
        IntStream.range(100, EVENTS.size())
            .filter(i -> log.entries().get(i).decisions().isEmpty())
            .findFirst()
            .orElseThrow();

    log.entries().remove(quiet);

    assertThat(replay(log).verification().faults())
        .singleElement()
        .satisfies(
            fault -> {
              assertThat(fault.offset()).isGreaterThan(quiet);
              assertThat(fault.message()).contains("The log holds up to offset");
            });
  }

  @Test
  void eventsThatAreNotDecidedYetAreNoFaultAndCountInTheState() {
    Recording log = Recording.of(EVENTS, stores);
    log.entries()
        .subList(100, EVENTS.size())
        .replaceAll(entry -> new Entry(0, entry.event(), List.of(), false));

    Replay replay = replay(log);

    assertThat(replay.verification().verified()).isTrue();
    assertThat(replay.verification().undecided()).isEqualTo(EVENTS.size() - 100);
    assertThat(replay.verification().fleets().get(0).offset()).isEqualTo(99);
    assertThat(replay.states().get(0).pools()).isEqualTo(stores.pools());
  }

  @Test
  void onlyAnAnchorShowsThatTheWholeLogWasRewrittenOrItsEndCutOff() {
    Recording.of(EVENTS.subList(0, 200), stores);
    Replay.Options anchored = new Replay.Options(null, null, Set.of(stores.head()));
    List<Raw> forged = new ArrayList<>(EVENTS);
    forged.remove(50);

    assertThat(
            Replay.of(Recording.of(EVENTS, new Stores()), anchored, QUIET)
                .verification()
                .verified())
        .isTrue();
    for (List<Raw> events : List.of(forged, EVENTS.subList(0, 150))) {
      Recording log = Recording.of(events, new Stores());
      assertThat(replay(log).verification().verified()).isTrue();
      assertThat(Replay.of(log, anchored, QUIET).verification().faults())
          .singleElement()
          .extracting(Fault::message)
          .asString()
          .contains("No chain passes through the anchor " + stores.head());
    }
  }

  @Test
  void fleetsThatShareAPartitionHaveChainsOfTheirOwn() {
    Map<String, Release> scalers =
        Map.of("a", new Release(TODAY, stores), "b", new Release(TODAY, new Stores()));
    List<Entry> entries = new ArrayList<>();
    for (Raw event : EVENTS) {
      for (String fleet : List.of("a", "b")) {
        entries.add(
            scalers.get(fleet).apply(new Raw(fleet, entries.size(), event.time(), event.value())));
      }
    }
    entries.remove(101);

    assertThat(replay(new Recording(entries)).verification().faults())
        .map(Fault::fleet)
        .containsExactly("b");
    assertThat(
            Replay.of(new Recording(entries), new Replay.Options("a", null, Set.of()), QUIET)
                .verification()
                .verified())
        .isTrue();
  }

  @Test
  void aHistoryThatLacksItsStartIsRefused() {
    assertThatThrownBy(() -> replay(new Recording(List.of(new Position(0, 40, 9)), List.of())))
        .isInstanceOf(AuditException.class)
        .hasMessageContaining("starts at event 40");
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 60, 200, 300})
  void afterAnUpgradeTheOldStretchIsCheckedByItsChainAndTheNewOneDecidedAgain(int upgradeAt) {
    // Redeliveries of old jobs, which only the gathered ends of the old stretch show to be late.
    List<Raw> events = new ArrayList<>(EVENTS);
    EVENTS.stream()
        .filter(event -> event.asEvent().orElseThrow() instanceof JobUpdate)
        .forEach(
            old ->
                events.add(
                    new Raw(
                        old.key(),
                        events.size(),
                        EVENTS.get(EVENTS.size() - 1).time(),
                        old.value())));
    Recording log = recordedBy(OTHER, events.subList(0, upgradeAt));
    log.entries().addAll(recordedBy(TODAY, events.subList(upgradeAt, events.size())).entries());

    Replay replay = replay(log);

    assertThat(replay.verification().faults()).isEmpty();
    assertThat(replay.verification().fleets().get(0).stretches())
        .extracting(Stretch::rulesVersion, Stretch::from, Stretch::decidedAgain)
        .containsExactly(tuple(OTHER, 0L, false), tuple(TODAY, (long) upgradeAt, true));
    assertThat(replay.verification().fleets().get(0).head()).isEqualTo(stores.head().toString());
    assertThat(replay.states().get(0).pools()).isEqualTo(stores.pools());
  }

  /** As after a trim, with each of the simulated mishaps on either side of the cut. */
  @ParameterizedTest
  @ValueSource(ints = {3, 6, 11, 14})
  void aReplayFromAnyCheckpointDecidesTheRestAsTheScalerDid(int seed) {
    List<Raw> events = new ArrayList<>();
    for (Raw event : Trial.eventsOf(seed)) {
      events.add(new Raw(event.key(), events.size(), event.time(), event.value()));
      if (event.offset() % 200 == 50) {
        append(events, new Upgrade(2));
        append(events, new Checkpoint(events.size()));
      }
    }
    List<Entry> log = Recording.of(events, stores).entries();

    for (int cut = 1; cut < events.size(); cut++) {
      if (events.get(cut).asEvent().orElse(null) instanceof Checkpoint) {
        Replay replay =
            replay(new Recording(List.of(new Position(0, cut, 1)), log.subList(cut, log.size())));
        assertThat(replay.verification().faults()).isEmpty();
        assertThat(replay.verification().fleets().get(0).stretches())
            .last()
            .matches(Stretch::decidedAgain);
        assertThat(replay.states().get(0).pools()).isEqualTo(stores.pools());
      }
    }
  }

  @Test
  void aLargeStateIsHandedOverByTheCheckpointThatFollows() {
    Script script = new Script().add(new Upgrade(2));
    IntStream.range(0, 1_200)
        .forEach(id -> script.job(id + 1, "acme/app", JobUpdate.Status.QUEUED, null));
    int upgradeAt = script.events.size();
    script
        .add(new Checkpoint(0))
        .job(1, "acme/app", JobUpdate.Status.COMPLETED, null)
        .add(new Checkpoint(0));
    script
        .job(2, "acme/app", JobUpdate.Status.COMPLETED, null)
        .job(1, "acme/app", JobUpdate.Status.QUEUED, null);
    Recording log = recordedBy(OTHER, script.events.subList(0, upgradeAt));
    log.entries()
        .addAll(recordedBy(TODAY, script.events.subList(upgradeAt, upgradeAt + 5)).entries());

    Replay replay = replay(log);

    assertThat(replay.verification().faults()).isEmpty();
    assertThat(replay.verification().fleets().get(0).stretches())
        .extracting(Stretch::rulesVersion, Stretch::events, Stretch::decidedAgain)
        .containsExactly(
            tuple(OTHER, (long) upgradeAt, false), tuple(TODAY, 3L, false), tuple(TODAY, 2L, true));
    assertThat(replay.states().get(0).pools()).isEqualTo(stores.pools());
  }

  @Test
  void aCheckpointThatTheRulesCannotLoadIsAFault() {
    List<Raw> events = new ArrayList<>(EVENTS.subList(0, 100));
    append(events, new Upgrade(2));
    append(events, new Checkpoint(events.size()));
    Entry last = Recording.of(events, stores).entries().get(events.size() - 1);
    var start = new Position(0, last.event().offset(), 1);

    Replay replay = replay(new Recording(List.of(start), List.of(withBrokenPattern(last))));

    assertThat(replay.verification().faults())
        .singleElement()
        .extracting(Fault::offset)
        .isEqualTo(start.event());
    assertThat(replay.states()).isEmpty();
  }

  @Test
  void aHandoverThatTheRulesCannotLoadIsAFault() {
    Recording log = recordedBy(OTHER, EVENTS.subList(0, 100));
    log.entries()
        .add(withBrokenPattern(recordedBy(TODAY, EVENTS.subList(100, 101)).entries().get(0)));

    assertThat(replay(log).verification().faults())
        .singleElement()
        .extracting(Fault::message)
        .asString()
        .contains("offset 100", "cannot load");
  }

  /** In the pattern of a pool's runner names. */
  private static Entry withBrokenPattern(Entry entry) {
    Raw raw = entry.decisions().get(0);
    byte[] value = new String(raw.value(), ISO_8859_1).replace("0-9]", "0-9[").getBytes(ISO_8859_1);
    return with(entry, entry.event(), List.of(new Raw(raw.key(), raw.offset(), raw.time(), value)));
  }

  private static void append(List<Raw> events, Event.Input input) {
    Raw last = events.get(events.size() - 1);
    events.add(
        new Raw(last.key(), events.size(), last.time(), Wire.EVENT.encode(new Event(input))));
  }

  @Test
  void anUpgradeThatIsRolledBackVerifiesToo() {
    Recording log = recordedBy(TODAY, EVENTS.subList(0, 100));
    log.entries().addAll(recordedBy(OTHER, EVENTS.subList(100, 250)).entries());
    assertThat(replay(log).states().get(0).byOtherRules()).isTrue();
    log.entries().addAll(recordedBy(TODAY, EVENTS.subList(250, EVENTS.size())).entries());

    Verification verification = replay(log).verification();

    assertThat(verification.faults()).isEmpty();
    assertThat(verification.fleets().get(0).stretches())
        .map(Stretch::decidedAgain)
        .containsExactly(true, false, true);
  }

  @Test
  void anUpgradeFromTheFirstRulesThatIsRolledBackAndRepeatedVerifies() {
    Recording log = recordedBy(1, EVENTS.subList(0, 80));
    log.entries().addAll(recordedBy(TODAY, EVENTS.subList(80, 160)).entries());
    log.entries().addAll(recordedBy(1, EVENTS.subList(160, 240)).entries());
    log.entries().addAll(recordedBy(TODAY, EVENTS.subList(240, EVENTS.size())).entries());

    Verification verification = replay(log).verification();

    assertThat(verification.faults()).isEmpty();
    assertThat(verification.fleets().get(0).stretches())
        .map(Stretch::rulesVersion)
        .containsExactly(1, TODAY, 1, TODAY);
  }

  @Test
  void anEventFarAheadDoesNotEndAReplayUpToAMoment() {
    Script script = new Script().job(1, "acme/app", JobUpdate.Status.QUEUED, null);
    script.leapTo(10_000).add(new Tick());
    script.leapTo(1).job(2, "acme/app", JobUpdate.Status.QUEUED, null);
    script.at(3).job(3, "acme/app", JobUpdate.Status.QUEUED, null);
    var options = new Replay.Options(null, Script.START.plusSeconds(61), Set.of());

    Replay replay = Replay.of(script.recorded(), options, QUIET);

    assertThat(replay.verification().fleets().get(0).offset()).isEqualTo(3);
  }

  @Test
  void decisionsStampedByAScalerWhoseClockIsFarBehindTheBrokersVerify() {
    Recording log = Recording.of(EVENTS, stores);
    UnaryOperator<Raw> stamped =
        raw -> new Raw(raw.key(), raw.offset(), raw.time().minusSeconds(3_600), raw.value());
    log.entries()
        .replaceAll(it -> with(it, it.event(), it.decisions().stream().map(stamped).toList()));

    assertThat(replay(log).verification().faults()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"event", "decision", "unpaired decision"})
  void aRecordInANewerFormatAsksForAnUpgrade(String record) {
    Recording log = new Script().job(1, "acme/app", JobUpdate.Status.QUEUED, null).recorded();
    Entry last = log.entries().remove(1);
    byte[] value = last.event().value().clone();
    value[5] ^= 1;
    Raw newer = new Raw("cloud", 1, Script.START, value);
    log.entries()
        .addAll(
            switch (record) {
              case "event" -> List.of(with(last, newer, last.decisions()));
              case "decision" -> List.of(with(last, last.event(), List.of(newer)));
              default ->
                  List.of(with(last, null, List.of(newer)), with(last, last.event(), List.of()));
            });

    assertThat(replay(log).verification().faults())
        .singleElement()
        .extracting(Fault::message)
        .asString()
        .contains("Upgrade Runnel")
        .doesNotContain("altered");
  }

  @Test
  void otherRulesUnderTodaysVersionAreCaught() {
    Recording log = new Recording(EVENTS.stream().map(otherRules(TODAY)).toList());

    assertThat(replay(log).verification().faults())
        .singleElement()
        .extracting(Fault::message)
        .asString()
        .contains("is decided otherwise");
  }

  @Test
  void aChangeOfVersionWithoutItsHandoverIsCaught() {
    Recording log = recordedBy(OTHER, EVENTS.subList(0, 100));
    log.entries().addAll(recordedBy(TODAY, EVENTS.subList(100, EVENTS.size())).entries());

    log.entries().remove(100);

    assertThat(replay(log).verification().faults())
        .singleElement()
        .extracting(Fault::message)
        .asString()
        .contains("no handover");
  }

  private Recording recordedBy(int version, List<Raw> events) {
    return new Recording(
        events.stream()
            .map(version == TODAY ? new Release(TODAY, stores) : otherRules(version))
            .toList());
  }

  @SuppressWarnings("unchecked")
  private Function<Raw, Entry> otherRules(int version) {
    try {
      return (Function<Raw, Entry>)
          otherRules.getConstructor(int.class, Stores.class).newInstance(version, stores);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("The other rules cannot be started", e);
    }
  }

  private static Replay replay(Recording log) {
    return Replay.of(log, Replay.Options.ALL, QUIET);
  }

  private static Entry with(Entry entry, Raw event, List<Raw> decisions) {
    return new Entry(entry.partition(), event, decisions, true);
  }

  private static Raw flipped(Raw raw) {
    byte[] value = raw.value().clone();
    value[value.length / 2] ^= 1;
    return new Raw(raw.key(), raw.offset(), raw.time(), value);
  }

  private static Raw later(Raw raw) {
    return new Raw(raw.key(), raw.offset(), raw.time().plusMillis(1), raw.value());
  }
}
