package io.runnel.scaler;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofDays;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.runnel.schemas.JobFacts;
import io.runnel.schemas.Pod;
import io.runnel.schemas.PoolId;
import io.runnel.schemas.PoolSpec;
import io.runnel.schemas.Reason;
import io.runnel.schemas.RunnerPhase;
import io.runnel.schemas.Scope;
import io.runnel.schemas.Timing;
import io.runnel.schemas.command.Command;
import io.runnel.schemas.event.ClusterReport;
import io.runnel.schemas.event.Event;
import io.runnel.schemas.event.JobUpdate;
import io.runnel.schemas.event.JobUpdate.Status;
import io.runnel.schemas.event.Settings;
import io.runnel.schemas.event.Tick;
import io.runnel.schemas.event.Upgrade;
import io.runnel.schemas.log.EventWriter;
import io.runnel.schemas.log.Events;
import io.runnel.schemas.log.FleetFormat;
import io.runnel.schemas.log.KafkaSettings;
import io.runnel.schemas.log.Log;
import io.runnel.schemas.log.Member;
import io.runnel.schemas.state.Job;
import io.runnel.schemas.wire.Wire;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.TopologyTestDriver;
import org.apache.kafka.streams.test.TestRecord;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ScalerTopologyTest {
  private static final Instant START = Instant.parse("2026-03-23T07:00:00Z");
  private static final ClusterReport.PoolReport LINUX =
      new ClusterReport.PoolReport(
          PoolId.parse("local/ci/linux"),
          new PoolSpec(
              "template",
              new Scope(Scope.Kind.ORGANIZATION, "acme"),
              null,
              List.of(),
              List.of("linux"),
              new PoolSpec.Runners(true, "linux-", "r[0-9]+"),
              new PoolSpec.Limits(0, 100, 0, null),
              List.of(),
              0,
              1,
              Duration.ZERO,
              null,
              false,
              0),
          0,
          null);
  private static final Settings CONFIGURED = new Settings(Timing.DEFAULTS, true);

  private final Log log = new Log(KafkaSettings.of("127.0.0.1:1", "runnel"), 1);
  private final List<Event.Input> appended = new ArrayList<>();
  private Topology topology;
  private TopologyTestDriver driver;
  private Instant now = START;

  @BeforeEach
  @SuppressWarnings("deprecation")
  void start(@TempDir Path stateDir) {
    Events events =
        (fleet, input) -> {
          appended.add(input);
          return CompletableFuture.completedFuture(null);
        };
    topology =
        ScalerTopology.build(
            log,
            new Ticker(log, events, Map.of("cloud", CONFIGURED)),
            (fleet, step) -> {},
            Set.of(new ScalerOptions.Place(0, 2)),
            format -> new FleetFormat(format, "an old scaler"));
    Properties config = new Properties();
    config.put("state.dir", stateDir.toString());
    driver = new TopologyTestDriver(topology, config, START);
  }

  @AfterEach
  void stop() {
    driver.close();
  }

  @Test
  void theNamesOfItsStoresAndTopicsStay() {
    assertThat(topology.describe().toString())
        .contains(
            "(topics: [runnel.events])",
            "(topic: runnel.commands)",
            "(topic: runnel.decisions)",
            "(topic: runnel.requests)");
    assertThat(driver.getAllStateStores())
        .containsOnlyKeys("pools", "reservations", "assignments", "finished");
  }

  @Test
  void aCommandNamesTheEventThatCausedIt() {
    declare("cloud");
    say("cloud", 7, Status.QUEUED, null);

    var commands =
        driver
            .createOutputTopic(
                "runnel.commands", new StringDeserializer(), new ByteArrayDeserializer())
            .readRecordsToList();
    assertThat(commands.get(commands.size() - 1).headers().lastHeader("runnel.event").value())
        .asString(UTF_8)
        .isEqualTo(Long.toString(view("cloud").fleet().orElseThrow().head().offset()));
  }

  @Test
  void aJobMovesFromStoreToStore() {
    declare("cloud");
    say("cloud", 7, Status.QUEUED, null);
    assertThat(storesHolding(7)).containsExactly(Store.RESERVATIONS);
    say("cloud", 7, Status.IN_PROGRESS, "linux-r1");
    assertThat(storesHolding(7)).containsExactly(Store.ASSIGNMENTS);
    say("cloud", 7, Status.COMPLETED, "linux-r1");
    assertThat(storesHolding(7)).containsExactly(Store.FINISHED);

    assertThat(output("commands"))
        .filteredOn(record -> record.key.equals("cloud/local/ci/linux"))
        .extracting(record -> ((Command.Scale) Wire.COMMAND.decode(record.value).order()).desired())
        .containsExactly(0, 1, 1, 0);
  }

  @Test
  void fleetsOnOnePartitionKnowNothingOfEachOther() {
    declare("cloud");
    declare("ghes");

    say("cloud", 7, Status.COMPLETED, null);
    say("ghes", 7, Status.QUEUED, null);

    assertThat(view("cloud").pools())
        .extracting(pool -> pool.sizing().size().desired())
        .containsExactly(0);
    assertThat(view("ghes").pools())
        .extracting(pool -> pool.sizing().size().desired())
        .containsExactly(1);
    assertThat(view("ghes").finished(7)).isEmpty();
  }

  @Test
  void theWaitsOfADeletedPoolLeaveTheMetrics() {
    var meters = new SimpleMeterRegistry();
    var metrics = new ScalerMetrics(meters, Set.of("cloud"));
    declare("cloud");
    metrics.refresh(this::view, fleet -> 0);
    assertThat(meters.find("runnel_job_wait").timers()).hasSize(1);

    send(
        "cloud",
        new ClusterReport(
            "local", "uid", 1, 1, false, List.of(), List.of(), List.of(), List.of(LINUX.id())));
    metrics.refresh(this::view, fleet -> 0);
    assertThat(meters.getMeters()).noneMatch(meter -> meter.getId().getTag("pool") != null);
  }

  @Test
  void aRecordWithNoKeyOrNoValueIsSetAside() {
    pipe(null, new byte[] {1, 2, 3});
    pipe("cloud", null);

    assertThat(output("decisions"))
        .extracting(record -> Wire.DECISION.decode(record.value).changes().get(0).reason())
        .containsExactly(Reason.SET_ASIDE, Reason.SET_ASIDE);
    assertThat(view("cloud").fleet().orElseThrow().setAside()).isEqualTo(1);
  }

  @Test
  void thePunctuatorAppendsTheSettingsOnceAndThenTicksOnlyWhenSomethingIsDue() {
    pass(Ticker.PERIOD);
    pass(Ticker.PERIOD);
    assertThat(appended).containsExactly(CONFIGURED);

    send("cloud", CONFIGURED);
    say("cloud", 7, Status.QUEUED, null);
    pass(ofHours(23));
    assertThat(appended).hasSize(1);

    pass(ofHours(1));
    assertThat(appended).containsExactly(CONFIGURED, new Tick());
    assertThat(storesHolding(7)).containsExactly(Store.RESERVATIONS);
    send("cloud", new Tick());
    assertThat(storesHolding(7)).containsExactly(Store.FINISHED);
  }

  @Test
  void forgottenJobsLeaveTheDisk() {
    say("cloud", 1, Status.COMPLETED, null);
    now = now.plus(ofDays(8));

    LongStream.range(2, 502).forEach(id -> say("cloud", id, Status.COMPLETED, null));

    assertThat(storesHolding(1)).isEmpty();
    assertThat(storesHolding(2)).containsExactly(Store.FINISHED);
  }

  @Test
  void anEventOfALaterReleaseStallsTheScalerUnlessItIsNamedAsForeign() {
    byte[] later = Wire.EVENT.encode(new Event(new Tick()));
    later[5]++;
    send("cloud", new Tick());
    send("cloud", new Tick());
    pipe("cloud", later);
    assertThat(view("cloud").fleet().orElseThrow().setAside()).isEqualTo(1);

    assertThatThrownBy(() -> pipe("cloud", later))
        .satisfies(
            failure ->
                assertThat(Stalled.faultOf(failure).orElseThrow().message())
                    .contains("the event 0:3"));
    assertThat(view("cloud").fleet().orElseThrow().head().offset()).isEqualTo(2);
  }

  @Test
  void nothingIsStampedWithATimeThatABrokerWouldRefuse() {
    declare("cloud");
    now = Instant.now().plus(ofDays(7)).truncatedTo(ChronoUnit.MILLIS);

    say("cloud", 1, Status.QUEUED, null);
    say("cloud", 2, Status.QUEUED, null);

    assertThat(view("cloud").fleet().orElseThrow().head().time()).isEqualTo(now);
    for (String topic : driver.producedTopicNames()) {
      assertThat(records(topic)).allMatch(it -> it.timestamp() <= System.currentTimeMillis());
    }
  }

  @Test
  void aProcessThatAnnouncesItselfIsListedAndToldTheFormatAgainWhenItRises() {
    var ingest = new Member("pod-1", List.of("ingest"), "0.2.0", 2, now);
    pipeFromANewProcess(new Tick(), new RecordHeader(EventWriter.MEMBER_HEADER, ingest.json()));
    declare("cloud");
    pipeFromANewProcess(new Upgrade(2));

    assertThat(records("runnel.requests"))
        .extracting(it -> it.key() + " " + FleetFormat.numberIn(it.headers()))
        .containsExactly("cloud/#format 1", "cloud/#format 2");
    assertThat(view("cloud").members(now))
        .containsExactly(ingest, Member.unannounced("the actuator of local", "actuator", now));
    assertThat(view("cloud").members(now.plus(ofMinutes(3)))).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2})
  void anActuatorGetsOnlyCommandsThatItReads(int format) {
    PoolId pool = LINUX.id();
    var idle =
        new ClusterReport.RunnerReport(
            pool, "linux-r1", RunnerPhase.READY, new Pod("p", "u", null, null), null);
    var heartbeat =
        new ClusterReport(
            "local", "uid", 1, 1, false, List.of(), List.of(idle), List.of(), List.of());
    send("cloud", new Upgrade(2));
    declare("cloud");
    if (format == 1) {
      send("cloud", heartbeat);
    } else {
      pipeFromANewProcess(heartbeat);
    }
    say("cloud", 7, Status.QUEUED, null);
    now = now.plus(ofMinutes(3));

    send("cloud", new Tick());

    assertThat(output("commands"))
        .last()
        .satisfies(
            it ->
                assertThat(Wire.COMMAND.decode(it.value).order())
                    .extracting("reason")
                    .isEqualTo(Reason.SUSPECT_RUNNERS))
        .satisfies(
            it -> assertThat(it.value).startsWith(Wire.headerOf(Wire.COMMAND.schema(format))));
  }

  private void pipeFromANewProcess(Event.Input input, Header... more) {
    var headers = new RecordHeaders(more).add(FleetFormat.HEADER, "2".getBytes(UTF_8));
    driver
        .createInputTopic("runnel.events", new StringSerializer(), new ByteArraySerializer())
        .pipeInput(new TestRecord<>("cloud", Wire.EVENT.encode(new Event(input)), headers, now));
  }

  private List<TestRecord<String, byte[]>> records(String topic) {
    return driver
        .createOutputTopic(topic, new StringDeserializer(), new ByteArrayDeserializer())
        .readRecordsToList();
  }

  private void pass(Duration span) {
    now = now.plus(span);
    driver.advanceWallClockTime(span);
  }

  private void declare(String fleet) {
    send(
        fleet,
        new ClusterReport(
            "local", "uid", 1, 0, true, List.of(LINUX), List.of(), List.of(), List.of()));
  }

  private void say(String fleet, long id, Status status, String runner) {
    JobFacts facts =
        new JobFacts("build", null, null, 1, 1, "acme/app", false, null, List.of("linux"), now);
    send(
        fleet,
        new JobUpdate(
            id, status, facts, runner, null, null, null, JobUpdate.Source.WEBHOOK, null, null));
  }

  private void send(String fleet, Event.Input input) {
    pipe(fleet, Wire.EVENT.encode(new Event(input)));
  }

  private void pipe(String key, byte[] value) {
    driver
        .createInputTopic("runnel.events", new StringSerializer(), new ByteArraySerializer())
        .pipeInput(key, value, now);
  }

  private List<KeyValue<String, byte[]>> output(String topic) {
    return driver
        .createOutputTopic("runnel." + topic, new StringDeserializer(), new ByteArrayDeserializer())
        .readKeyValuesToList();
  }

  private FleetView view(String fleet) {
    return new FleetView(fleet, store -> driver.getKeyValueStore(store.storeName()));
  }

  private List<Store> storesHolding(long job) {
    return Stream.of(Store.values())
        .filter(
            store ->
                driver.getKeyValueStore(store.storeName()).get(Store.key("cloud", Job.key(job)))
                    != null)
        .toList();
  }
}
