package io.runnel.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.runnel.audit.history.Export;
import io.runnel.audit.history.LogHistory;
import io.runnel.audit.retention.Trim;
import io.runnel.cli.broker.EmbeddedBroker;
import io.runnel.cli.config.Config;
import io.runnel.scaler.NotReadyException;
import io.runnel.scaler.Scaler;
import io.runnel.schemas.Timing;
import io.runnel.schemas.event.Checkpoint;
import io.runnel.schemas.event.Drain;
import io.runnel.schemas.event.Event;
import io.runnel.schemas.event.JobUpdate;
import io.runnel.schemas.event.Settings;
import io.runnel.schemas.log.EventWriter;
import io.runnel.schemas.log.Log;
import io.runnel.schemas.log.Replies;
import io.runnel.schemas.log.Topic;
import io.runnel.schemas.state.Fleet;
import io.runnel.schemas.wire.Wire;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.header.Header;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** Whether a long history slows its readers, fills the disk, or holds up scaling. */
class HistoryBenchmark {
  private static final int EVENTS = Integer.getInteger("runnel.events", 10_000_000);
  private static final int LIVE_JOBS = Integer.getInteger("runnel.jobs", 100_000);
  private static final int JOBS_A_DAY = 30_000;
  private static final Duration KEEP = Duration.ofDays(10);
  private static final int ROUNDS = 3;
  private static final int STAGES = 5;

  @RegisterExtension final Testbed bed = new Testbed();
  @TempDir Path scratch;
  private EmbeddedBroker broker;
  private Admin admin;

  /** A log, with a time and a job from its end. */
  private record Sample(Log log, long events, long jobs, Instant end, long job) {}

  @BeforeEach
  void startBroker() throws Exception {
    broker = bed.own(EmbeddedBroker.start(scratch.resolve("kafka")));
    admin = bed.own(Admin.create(Map.of("bootstrap.servers", broker.bootstrapServers())));
  }

  @Test
  void lengthOfTheLog() throws Exception {
    var fleet =
        bed.own(
            new SimulatedLog(
                broker.bootstrapServers(),
                Instant.parse("2024-01-01T00:00:00Z"),
                "short",
                "long",
                "kept"));
    List<Log> logs = List.copyOf(fleet.copies);
    Traffic traffic = new Traffic(50, 200, 10, 60).withActuator().lifelike(fleet::now, 5);
    Trim trim = new Trim(logs.get(2), admin, List.of(SimulatedLog.FLEET), null);

    Sample small = play(fleet, traffic, trim, logs.get(0), EVENTS / 10);
    fleet.seal(small.log());
    Sample large = small;
    List<Long> kept = new ArrayList<>();
    for (int stage = 1; stage <= STAGES; stage++) {
      large = play(fleet, traffic, trim, logs.get(1), (long) EVENTS * stage / STAGES);
      Thread.sleep(12_000); // Until the broker has next looked for segments to delete.
      kept.add(bytesOf(logs.get(2)) >> 20);
    }
    fleet.seal(large.log());

    Figures.judge(
        Collections.max(kept) <= Collections.min(kept) + 128,
        "with keep, after each fifth: %s MB (target flat, within a segment of each topic); without it %,d MB",
        kept,
        bytesOf(large.log()) >> 20);
    Path part = scratch.resolve("part.avro");
    var unused = Export.write(LogHistory.of(small.log()), part, Export.Format.AVRO, done -> {});
    Figures.print(
        "bytes a job: %,d uncompressed, %,d in full batches, %,d in an archive",
        fleet.bytes() / large.jobs(),
        bytesOf(large.log()) / large.jobs(),
        Files.size(part) / small.jobs());
    compare(
        "replay --at", small, large, sample -> List.of("replay", "--at", sample.end()), "pool-49");
    compare("explain", small, large, sample -> List.of("explain", sample.job()), "has completed");
  }

  @Test
  void checkpointOfALargeFleet() throws Exception {
    Log log = Log.create(broker.settings("runnel"));
    Scaler scaler = scalerOf(log);
    Traffic traffic =
        new Traffic(50, 10_000, LIVE_JOBS / 2, LIVE_JOBS / 2)
            .withActuator()
            .lifelike(Instant::now, 100);
    var producer = bed.own(log.producer());
    while (traffic.jobs() < LIVE_JOBS) {
      var unused =
          producer.send(new ProducerRecord<>("runnel.events", SimulatedLog.FLEET, traffic.next()));
    }
    var commands = bed.own(log.consumer(Map.of("fetch.max.wait.ms", 5)));
    commands.assign(List.of(log.partition(Topic.COMMANDS, SimulatedLog.FLEET)));
    long last =
        producer
            .send(new ProducerRecord<>("runnel.events", SimulatedLog.FLEET, traffic.next()))
            .get()
            .offset();
    var unused =
        delays(
            traffic,
            producer,
            commands,
            () ->
                fleetOf(scaler)
                    .filter(
                        it ->
                            it.head().offset() > last
                                && it.checkpoint() != null
                                && it.checkpoint().cursor() == null)
                    .isPresent());

    long calmUntil = System.nanoTime() + Duration.ofSeconds(20).toNanos();
    List<Long> before = delays(traffic, producer, commands, () -> System.nanoTime() > calmUntil);
    long since = fleetOf(scaler).orElseThrow().head().offset();
    long start = System.nanoTime();
    producer
        .send(
            new ProducerRecord<>(
                "runnel.events",
                SimulatedLog.FLEET,
                Wire.EVENT.encode(new Event(new Checkpoint(since)))))
        .get();
    List<Long> during =
        delays(
            traffic,
            producer,
            commands,
            () ->
                fleetOf(scaler)
                    .map(Fleet::checkpoint)
                    .filter(it -> it.offset() >= since && it.cursor() == null)
                    .isPresent());

    long records = fleetOf(scaler).orElseThrow().checkpoint().records();
    assertThat(records).isGreaterThanOrEqualTo(LIVE_JOBS);
    Figures.print("a checkpoint of %,d records took %.0f s", records, Figures.secondsSince(start));
    Figures.print(
        "%,d commands before it: median %.0f ms, longest %d ms",
        before.size(), Figures.percentile(before, 50), Collections.max(before));
    Figures.judge(
        Collections.max(during) <= 1000,
        "%,d commands during it: median %.0f ms, longest %d ms (target 1,000)",
        during.size(),
        Figures.percentile(during, 50),
        Collections.max(during));
  }

  /** As in a fleet of the usual size, each event has a batch to itself. */
  @Test
  void sizeOfATrickle() throws Exception {
    record Variant(String name, Log log, Traffic traffic, Producer<String, byte[]> producer) {}
    List<Variant> variants = new ArrayList<>();
    for (int hosted : List.of(0, 9)) {
      for (String compression : List.of("none", "zstd")) {
        String name = compression + "-" + hosted + "-in-10-hosted";
        Log log =
            Log.create(
                new Config.Kafka(
                        null, name, Map.of("compression.type", compression), 1, 1, true, null)
                    .at(broker.bootstrapServers(), name));
        var unused = scalerOf(log);
        variants.add(
            new Variant(
                name,
                log,
                new Traffic(10, 200, 1, 1).withActuator().lifelike(Instant::now, 5).hosting(hosted),
                bed.own(log.producer())));
      }
    }
    Map<String, Long> before = new HashMap<>();
    while (variants.get(0).traffic().jobs() < 110) {
      for (Variant it : variants) {
        if (it.traffic().jobs() == 10) {
          before.putIfAbsent(it.name(), bytesOf(it.log()));
        }
        it.producer()
            .send(
                new ProducerRecord<>(
                    it.name() + ".events", SimulatedLog.FLEET, it.traffic().next()))
            .get();
      }
      Thread.sleep(200);
    }
    variants.forEach(
        it ->
            Figures.print(
                "%s: %,d bytes a job",
                it.name(), (bytesOf(it.log()) - before.get(it.name())) / 100));
  }

  /** Stops half a day after a checkpoint, so that each sample has as much to replay. */
  private static Sample play(SimulatedLog fleet, Traffic traffic, Trim trim, Log log, long events) {
    long completed = 0;
    while (fleet.events() < events
        || Duration.between(fleet.fleet().checkpoint().at(), fleet.now()).toHours() != 12) {
      long jobs = traffic.jobs();
      byte[] event = traffic.next();
      if (traffic.jobs() > jobs) {
        fleet.advanceTo(fleet.now().plus(Duration.ofDays(1).dividedBy(JOBS_A_DAY)));
        if (jobs % JOBS_A_DAY == 0) {
          fleet.flush();
          trim.before(fleet.now().minus(KEEP));
        }
      }
      fleet.append(event);
      if (fleet.events() > events - 100
          && Wire.EVENT.decode(event).input() instanceof JobUpdate job
          && job.status() == JobUpdate.Status.COMPLETED) {
        completed = job.jobId();
      }
    }
    fleet.append(new Drain("local", null, false, "the benchmark")); // A decision closes the log.
    fleet.flush();
    return new Sample(log, fleet.events(), traffic.jobs(), fleet.now(), completed);
  }

  private void compare(
      String name,
      Sample small,
      Sample large,
      Function<Sample, List<Object>> command,
      String answer) {
    Map<Sample, List<Double>> seconds = Map.of(small, new ArrayList<>(), large, new ArrayList<>());
    for (int round = 0; round < ROUNDS; round++) {
      for (Sample sample : List.of(small, large)) {
        List<Object> words = new ArrayList<>(command.apply(sample));
        words.addAll(
            List.of(
                "--kafka",
                broker.bootstrapServers(),
                "--topic-prefix",
                sample.log().settings().topicPrefix()));
        long start = System.nanoTime();
        assertThat(Program.runnelAsShipped().output(words.toArray())).contains(answer);
        seconds.get(sample).add(Figures.secondsSince(start));
      }
    }
    double quick = Figures.percentile(seconds.get(small), 50);
    double slow = Figures.percentile(seconds.get(large), 50);
    Figures.judge(
        slow <= 1.5 * quick,
        "%s: %.1f s at %,d events, %.1f s at %,d (target within 1.5 times)",
        name,
        quick,
        small.events(),
        slow,
        large.events());
  }

  /** Sends 100 events a second, and times each until its command is committed, in ms. */
  private static List<Long> delays(
      Traffic traffic,
      Producer<String, byte[]> producer,
      Consumer<String, byte[]> commands,
      BooleanSupplier done)
      throws Exception {
    Map<Long, Long> sentAt = new ConcurrentHashMap<>();
    List<Long> delays = new ArrayList<>();
    long start = System.nanoTime();
    long sent = 0;
    // Two seconds more, for the commands that are still on their way.
    for (long end = Long.MAX_VALUE; System.nanoTime() < end; ) {
      assertThat(Figures.secondsSince(start)).isLessThan(300);
      if (end == Long.MAX_VALUE && done.getAsBoolean()) {
        end = System.nanoTime() + Duration.ofSeconds(2).toNanos();
      }
      for (; sent < 100 * Figures.secondsSince(start); sent++) {
        long now = System.nanoTime();
        var unused =
            producer.send(
                new ProducerRecord<>("runnel.events", SimulatedLog.FLEET, traffic.next()),
                (stored, failure) -> sentAt.put(stored.offset(), now));
      }
      for (var command : commands.poll(Duration.ofMillis(10))) {
        Header cause = command.headers().lastHeader(Topic.EVENT_HEADER);
        Long at =
            cause == null ? null : sentAt.remove(Long.valueOf(new String(cause.value(), UTF_8)));
        if (at != null) {
          delays.add((System.nanoTime() - at) / 1_000_000);
        }
      }
    }
    return delays;
  }

  private Scaler scalerOf(Log log) {
    Scaler scaler =
        bed.own(
            Scaler.start(
                log,
                bed.own(new EventWriter(log)),
                Map.of(SimulatedLog.FLEET, new Settings(Timing.DEFAULTS, false, 2 * LIVE_JOBS)),
                scratch.resolve(log.settings().topicPrefix()),
                new SimpleMeterRegistry(),
                Throwable::printStackTrace));
    await().until(() -> fleetOf(scaler).filter(fleet -> fleet.format() > 1).isPresent());
    return scaler;
  }

  private static Optional<Fleet> fleetOf(Scaler scaler) {
    try {
      return scaler.view(SimulatedLog.FLEET).fleet();
    } catch (NotReadyException e) {
      return Optional.empty();
    }
  }

  private long bytesOf(Log log) {
    Set<String> topics =
        Set.of(log.settings().name(Topic.EVENTS), log.settings().name(Topic.DECISIONS));
    int node = Replies.await(admin.describeCluster().nodes()).iterator().next().id();
    return Replies.await(admin.describeLogDirs(List.of(node)).allDescriptions())
        .get(node)
        .values()
        .stream()
        .flatMap(directory -> directory.replicaInfos().entrySet().stream())
        .filter(replica -> topics.contains(replica.getKey().topic()))
        .mapToLong(replica -> replica.getValue().size())
        .sum();
  }
}
