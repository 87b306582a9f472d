package io.runnel.scaler;

import io.runnel.scaler.rules.CheckpointReader;
import io.runnel.scaler.rules.Decider;
import io.runnel.scaler.rules.FinishedJobs;
import io.runnel.schemas.Reason;
import io.runnel.schemas.decision.Change;
import io.runnel.schemas.decision.Decision;
import io.runnel.schemas.log.Log;
import io.runnel.schemas.log.PartitionReader;
import io.runnel.schemas.log.Topic;
import io.runnel.schemas.state.FinishedJob;
import io.runnel.schemas.state.Fleet;
import io.runnel.schemas.state.Stored;
import io.runnel.schemas.wire.Wire;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Finds what a store held before a foreign producer put garbage under its key. The changelog has
 * that until it is compacted, and after that the fleet's events are decided again.
 */
final class Salvage {
  private static final Logger LOG = LoggerFactory.getLogger(Scaler.class);
  private static final Duration PATIENCE = Duration.ofMinutes(1);

  private final Log log;
  private final int partition;

  /** A long replay outlasts its transaction, and the try after that must not begin it again. */
  private final Map<String, Optional<Found>> replayed = new ConcurrentHashMap<>();

  /** The entry is null where the key rightly has none. */
  private record Found(Stored.@Nullable Entry entry, String where) {}

  Salvage(Log log, int partition) {
    this.log = log;
    this.partition = partition;
  }

  Stored.@Nullable Entry recover(Store store, String key) {
    String topic = Changelogs.name(log.settings(), store);
    // The group is named only to read its offsets.
    try (var consumer =
        log.consumer(Map.of(ConsumerConfig.GROUP_ID_CONFIG, log.settings().group("scaler")))) {
      Optional<Found> found =
          inChangelog(consumer, topic, store, key).or(() -> inEvents(consumer, store, key));
      LOG.error(
          "Something wrote garbage under the key {} in {}. {} Let only scalers write to that topic.",
          key.replace('\0', '/'),
          topic,
          found
              .map(it -> "The record was recovered from " + it.where() + ".")
              .orElse(
                  "Neither that topic nor the events still give the record, so it is dropped, and replay --verify may differ from here on."));
      return found.map(Found::entry).orElse(null);
    }
  }

  private Optional<Found> inChangelog(
      KafkaConsumer<String, byte[]> consumer, String topic, Store store, String key) {
    List<Found> last = new ArrayList<>();
    read(
        consumer,
        topic,
        0,
        Long.MAX_VALUE,
        record -> {
          if (key.equals(record.key())) {
            Stored.Entry entry = record.value() == null ? null : store.read(key, record.value());
            if (entry != null || record.value() == null) {
              last.clear();
              last.add(new Found(entry, "its earlier value"));
            }
          }
        });
    return last.stream().findFirst();
  }

  private Optional<Found> inEvents(
      KafkaConsumer<String, byte[]> consumer, Store store, String key) {
    var events = new TopicPartition(log.settings().name(Topic.EVENTS), partition);
    OffsetAndMetadata decided = consumer.committed(Set.of(events)).get(events);
    if (decided == null) {
      return Optional.empty();
    }
    return replayed.computeIfAbsent(
        decided.offset() + " " + store + " " + key,
        unused -> replay(consumer, store, key, decided));
  }

  private Optional<Found> replay(
      KafkaConsumer<String, byte[]> consumer, Store store, String key, OffsetAndMetadata decided) {
    String fleet = Store.fleetOf(key);
    Rebuild rebuild = new Rebuild();
    read(
        consumer,
        log.settings().name(Topic.DECISIONS),
        0,
        Long.MAX_VALUE,
        record -> {
          if (fleet.equals(record.key())) {
            Wire.DECISION
                .tryDecode(record.value())
                .filter(it -> it.offset() < decided.offset())
                .ifPresent(rebuild::note);
          }
        });
    Decider decider = rebuild.decider();
    rebuild.check(decider.fleet().head());
    read(
        consumer,
        log.settings().name(Topic.EVENTS),
        decider.fleet().head().offset() + 1,
        decided.offset(),
        record -> {
          if (fleet.equals(Store.fleetNamed(record.key()))) {
            var unused =
                decider.decide(
                    record.offset(), Instant.ofEpochMilli(record.timestamp()), record.value());
            rebuild.check(decider.fleet().head());
          }
        });
    if (!rebuild.agrees) {
      return Optional.empty();
    }
    List<Stored.Entry> entries = new ArrayList<>(decider.live());
    String job = Store.key(fleet, "job/");
    if (key.startsWith(job) && key.substring(job.length()).matches("\\d{1,18}")) {
      Optional.ofNullable(rebuild.finished.get(Long.parseLong(key.substring(job.length()))))
          .ifPresent(entries::add);
    }
    return Optional.of(
        new Found(
            entries.stream().filter(entry -> store.holds(key, entry)).findFirst().orElse(null),
            "the events"));
  }

  private void read(
      KafkaConsumer<String, byte[]> consumer,
      String topic,
      long from,
      long before,
      Consumer<ConsumerRecord<String, byte[]>> action) {
    var source = new TopicPartition(topic, partition);
    long end = Math.min(before, PartitionReader.end(consumer, source, PATIENCE));
    var records = new PartitionReader(consumer, source, from, end, PATIENCE);
    for (var record = records.next(); record != null; record = records.next()) {
      action.accept(record);
    }
  }

  /**
   * Where this release's rules last took over or made a checkpoint, and whether they reach the last
   * recorded hash.
   */
  private static final class Rebuild {
    private final FinishedJobs finished = FinishedJobs.inMemory();
    private final List<Stored.Entry> handedOver = new ArrayList<>();

    /** Those of a checkpoint count once it is whole, since the replay starts before any other. */
    private final List<FinishedJob> listed = new ArrayList<>();

    private final CheckpointReader checkpoints = new CheckpointReader(listed::add);
    private @Nullable Decision last;
    private boolean agrees;

    void note(Decision decision) {
      if (last != null && last.rulesVersion() != decision.rulesVersion()) {
        handedOver.clear();
      }
      last = decision;
      for (Change change : decision.changes()) {
        if (change.reason() == Reason.CHECKPOINT_BEGUN) {
          listed.clear();
        } else if (change instanceof Change.Handover part
            && part.reason() == Reason.RULES_CHANGED) {
          part.state().forEach(stored -> handedOver.add(stored.entry()));
        } else if (change instanceof Change.JobChange job
            && job.finished() != null
            && decision.rulesVersion() != Decider.RULES_VERSION) {
          finished.put(job.finished());
        }
      }
      checkpoints
          .take(decision)
          .ifPresent(
              state -> {
                listed.forEach(finished::put);
                handedOver.clear();
                handedOver.addAll(state);
              });
    }

    Decider decider() {
      return new Decider(Decider.RULES_VERSION, handedOver, finished);
    }

    void check(Fleet.Head head) {
      agrees |= last != null && head.hash().equals(last.hash());
    }
  }
}
