package io.runnel.e2e;

import static org.awaitility.Awaitility.await;

import io.runnel.scaler.rules.Decider;
import io.runnel.scaler.rules.Step;
import io.runnel.schemas.event.Checkpoint;
import io.runnel.schemas.event.Event;
import io.runnel.schemas.event.Tick;
import io.runnel.schemas.event.Upgrade;
import io.runnel.schemas.log.CheckpointMark;
import io.runnel.schemas.log.KafkaSettings;
import io.runnel.schemas.log.Log;
import io.runnel.schemas.log.Replies;
import io.runnel.schemas.log.Topic;
import io.runnel.schemas.state.Fleet;
import io.runnel.schemas.wire.Wire;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.serialization.StringSerializer;

/** One fleet's log on a real broker, written as a scaler would, but by a clock that a test sets. */
final class SimulatedLog implements AutoCloseable {
  static final String FLEET = "cloud";

  /** Each of these gets every record. */
  final List<Log> copies = new ArrayList<>();

  private final Decider decider = new Decider();
  private final Admin admin;
  private final Producer<String, byte[]> producer;
  private Instant now;
  private long events;
  private long bytes;

  SimulatedLog(String broker, Instant start, String... prefixes) {
    for (String prefix : prefixes) {
      copies.add(new Log(KafkaSettings.of(broker, prefix), 1));
    }
    admin = Admin.create(Map.of("bootstrap.servers", broker));
    for (Log log : copies) {
      for (Topic topic : Topic.values()) {
        Map<String, String> settings = topic.settings();
        settings.remove("message.timestamp.type"); // Or the broker would date the events.
        Replies.await(
            admin
                .createTopics(
                    List.of(
                        new NewTopic(log.settings().name(topic), 1, (short) 1).configs(settings)))
                .all());
      }
    }
    producer =
        new KafkaProducer<>(
            Map.of(
                "bootstrap.servers",
                broker,
                "compression.type",
                "zstd",
                "compression.zstd.level",
                Log.PRODUCER_DEFAULTS.get("compression.zstd.level"),
                "batch.size",
                131_072,
                "linger.ms",
                200,
                "max.in.flight.requests.per.connection",
                1),
            new StringSerializer(),
            new ByteArraySerializer());
    now = start;
    append(new Upgrade(Wire.FORMAT));
  }

  Instant now() {
    return now;
  }

  long events() {
    return events;
  }

  /** Of the values in one copy, before compression. */
  long bytes() {
    return bytes;
  }

  Admin admin() {
    return admin;
  }

  Fleet fleet() {
    return decider.fleet();
  }

  /** With the ticks that the rules ask for on the way. */
  void advanceTo(Instant time) {
    for (Instant due = decider.nextDue();
        due != null && due.isBefore(time);
        due = decider.nextDue()) {
      now = due.isAfter(now) ? due : now;
      append(new Tick());
    }
    now = time;
  }

  void append(Event.Input input) {
    append(Wire.EVENT.encode(new Event(input)));
  }

  /** Follows it with one piece of a checkpoint, if one is due. */
  void append(byte[] event) {
    decide(event);
    Checkpoint piece = decider.checkpointDue();
    if (piece != null) {
      decide(Wire.EVENT.encode(new Event(piece)));
    }
  }

  void checkpoint() {
    append(new Checkpoint(events));
    while (decider.checkpointDue() != null) {
      append(new Tick());
    }
    producer.flush();
  }

  /** Makes a copy one that Runnel's commands open. It takes no more records. */
  void seal(Log log) {
    producer.flush();
    copies.remove(log);
    var appendTime =
        new AlterConfigOp(
            new ConfigEntry("message.timestamp.type", "LogAppendTime"), AlterConfigOp.OpType.SET);
    var topic = new ConfigResource(ConfigResource.Type.TOPIC, log.settings().name(Topic.EVENTS));
    Replies.await(admin.incrementalAlterConfigs(Map.of(topic, List.of(appendTime))).all());
    await().ignoreExceptions().until(() -> Log.open(log.settings()).partitions() == 1);
  }

  void flush() {
    producer.flush();
  }

  private void decide(byte[] event) {
    Step step = decider.decide(events++, now, event);
    send(Topic.EVENTS, now, event, List.of());
    List<Header> marks =
        CheckpointMark.of(
            step.decisions().stream().map(Step.Recorded::decision).toList(), () -> List.of(FLEET));
    for (Step.Recorded decision : step.decisions()) {
      send(Topic.DECISIONS, step.at(), decision.bytes(), marks);
      marks = List.of();
    }
  }

  private void send(Topic topic, Instant at, byte[] value, List<Header> headers) {
    bytes += value.length;
    for (Log log : copies) {
      var unused =
          producer.send(
              new ProducerRecord<>(
                  log.settings().name(topic), 0, at.toEpochMilli(), FLEET, value, headers));
    }
  }

  @Override
  public void close() {
    producer.close();
    admin.close();
  }
}
