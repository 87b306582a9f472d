package io.runnel.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.runnel.cli.broker.EmbeddedBroker;
import io.runnel.schemas.event.Event;
import io.runnel.schemas.event.Upgrade;
import io.runnel.schemas.log.FleetFormat;
import io.runnel.schemas.log.KafkaSettings;
import io.runnel.schemas.log.Log;
import io.runnel.schemas.log.Topic;
import io.runnel.schemas.wire.Wire;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.Produced;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/**
 * Events per second for one fleet, in this build and in the last release. Each is a scaler process
 * as shipped, which finds the same events on a new broker. A topology that only copies them shows
 * what Kafka allows.
 */
class ScalerBenchmark {
  private static final int EVENTS = Integer.getInteger("runnel.events", 900_000);

  private static final int WARM_UP = EVENTS / 2;

  /** What this build's ingest puts on each event. */
  private static final List<Header> READS =
      List.of(new RecordHeader(FleetFormat.HEADER, Integer.toString(Wire.FORMAT).getBytes(UTF_8)));

  @RegisterExtension final Testbed bed = new Testbed();

  private record Pace(double perSecond, double cpuMicros) {}

  private record Sample(long events, long nanos, long cpuMillis) {}

  @Test
  void throughput() throws Exception {
    Path config = bed.config(FleetYaml.bare("cloud", bed.github(), "ci").withWebhook());
    Traffic traffic =
        new Traffic(50, 200, 1_000, 4_000).lifelike(() -> Traffic.CREATED, 1_000).withActuator();
    List<byte[]> newest =
        Stream.concat(
                Stream.of(Wire.EVENT.encode(new Event(new Upgrade(Wire.FORMAT)))),
                Stream.generate(traffic::next).limit(EVENTS))
            .toList();
    // The release's format has no place for a job's commit.
    List<byte[]> oldest =
        newest.stream()
            .skip(1)
            .map(event -> Wire.EVENT.encode(Wire.EVENT.decode(event), 1))
            .toList();

    List<Double> released = new ArrayList<>();
    List<Double> today = new ArrayList<>();
    for (int round = 1; round <= Figures.RUNS; round++) {
      released.add(
          scale("release-" + round, config, oldest, List.of(), RunnelProcess::startReleased));
      today.add(scale("build-" + round, config, newest, READS, RunnelProcess::start));
    }
    double base = Figures.percentile(released, 50);
    double scaler = Figures.percentile(today, 50);
    Figures.print("the release, median: %,.0f events/s", base);
    Figures.judge(
        scaler >= 1.6 * base,
        "this build, median: %,.0f events/s, %.2f times (target 1.6)",
        scaler,
        scaler / base);

    try (EmbeddedBroker broker = EmbeddedBroker.start(bed.dir().resolve("copy-kafka"))) {
      Log log = fill(broker, newest, READS);
      // A copy is over so soon that it needs a whole pass to warm up.
      double unused = copy(log, "warm-up");
      Figures.print("copy topology: %,.0f events/s", copy(log, "copy"));
    }
  }

  private Log fill(EmbeddedBroker broker, List<byte[]> events, List<Header> headers) {
    Log log = Log.create(KafkaSettings.of(broker.bootstrapServers(), bed.topicPrefix()));
    String topic = log.settings().name(Topic.EVENTS);
    try (var producer = log.producer()) {
      for (byte[] event : events) {
        var unused =
            producer.send(
                new ProducerRecord<>(topic, log.partitionOf("cloud"), "cloud", event, headers));
      }
    }
    return log;
  }

  private double scale(
      String name,
      Path config,
      List<byte[]> events,
      List<Header> headers,
      Consumer<RunnelProcess> start)
      throws IOException, InterruptedException {
    try (EmbeddedBroker broker = EmbeddedBroker.start(bed.dir().resolve(name + "-kafka"));
        RunnelProcess scaler = bed.process(name, config)) {
      fill(broker, events, headers);
      start.accept(scaler.with("--kafka", broker.bootstrapServers()).roles("scaler").asShipped());
      await()
          .ignoreExceptions()
          .pollInterval(Duration.ofSeconds(1))
          .until(() -> Replicas.metric(scaler, "runnel_events_total") > 0);
      Pace pace =
          pace(
              () -> (long) Replicas.metric(scaler, "runnel_events_total"),
              scaler.pid(),
              Duration.ofMillis(500));
      assertThat(Replicas.metric(scaler, "runnel_records_set_aside_total")).isZero();
      Figures.print(
          "%s: %,.0f events/s, %.1f us of its process's CPU an event",
          name, pace.perSecond(), pace.cpuMicros());
      return pace.perSecond();
    }
  }

  private double copy(Log log, String name) throws InterruptedException {
    AtomicLong copied = new AtomicLong();
    StreamsBuilder builder = new StreamsBuilder();
    builder.stream(
            log.settings().name(Topic.EVENTS), Consumed.with(Serdes.String(), Serdes.ByteArray()))
        .peek((key, value) -> copied.incrementAndGet())
        .to(
            log.settings().name(Topic.REQUESTS),
            Produced.with(Serdes.String(), Serdes.ByteArray()));
    Map<String, Object> asTheScaler =
        log.settings()
            .client(
                Map.of(
                    "application.id",
                    name,
                    "processing.guarantee",
                    "exactly_once_v2",
                    "producer.linger.ms",
                    1,
                    "producer.batch.size",
                    131_072,
                    "state.dir",
                    bed.dir().resolve(name).toString()));
    try (KafkaStreams streams = new KafkaStreams(builder.build(), new StreamsConfig(asTheScaler))) {
      streams.start();
      return pace(copied::get, ProcessHandle.current().pid(), Duration.ofMillis(10)).perSecond();
    }
  }

  /** From the first look after the warm-up to the last one before the end. */
  private static Pace pace(LongSupplier done, long pid, Duration every)
      throws InterruptedException {
    long start = System.nanoTime();
    List<Sample> samples = new ArrayList<>();
    for (long events; (events = done.getAsLong()) < EVENTS; Thread.sleep(every.toMillis())) {
      assertThat(Figures.secondsSince(start)).as("seconds to reach the last event").isLessThan(600);
      if (events >= WARM_UP) {
        samples.add(new Sample(events, System.nanoTime(), Figures.cpuMillis(pid)));
      }
    }
    assertThat(samples).hasSizeGreaterThan(1);
    Sample first = samples.get(0);
    Sample last = samples.get(samples.size() - 1);
    double events = (double) (last.events() - first.events());
    return new Pace(
        1e9 * events / (last.nanos() - first.nanos()),
        1e3 * (last.cpuMillis() - first.cpuMillis()) / events);
  }
}
