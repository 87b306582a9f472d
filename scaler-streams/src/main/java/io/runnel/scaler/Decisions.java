package io.runnel.scaler;

import static java.time.Duration.ofSeconds;
import static java.util.Objects.requireNonNull;

import io.runnel.scaler.rules.Decider;
import io.runnel.scaler.rules.JobWait;
import io.runnel.scaler.rules.Stay;
import io.runnel.schemas.Internal;
import io.runnel.schemas.decision.Change.JobChange;
import io.runnel.schemas.decision.Decision;
import io.runnel.schemas.event.Event;
import io.runnel.schemas.log.Log;
import io.runnel.schemas.log.PartitionReader;
import io.runnel.schemas.log.Topic;
import io.runnel.schemas.wire.Wire;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndTimestamp;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** Finds recorded decisions by their time. Calls take turns on one consumer. */
public final class Decisions implements AutoCloseable {
  private static final Duration PATIENCE = ofSeconds(5);
  private static final Duration POLL = Duration.ofMillis(50);
  private static final int OFFSETS_PER_TURN = 2_000;

  /**
   * A stray record or a wrong clock dates decisions ahead of those that follow them, so a period
   * has ended only after this many later ones in a row.
   */
  private static final int LOOK_AHEAD = 10_000;

  private final Log log;
  private final KafkaConsumer<String, byte[]> consumer;

  public Decisions(Log log) {
    this.log = log;
    this.consumer =
        log.consumer(
            Map.of(
                ConsumerConfig.FETCH_MAX_WAIT_MS_CONFIG,
                5,
                ConsumerConfig.MAX_PARTITION_FETCH_BYTES_CONFIG,
                262_144));
  }

  @Internal
  public Log log() {
    return log;
  }

  /** A job's story, from the moments that its record keeps. */
  public List<Entry> about(String fleet, long jobId, List<Instant> moments) {
    return about(fleet, List.of(jobId), moments);
  }

  /** The same for a job that has had several ids. */
  @Internal
  public synchronized List<Entry> about(String fleet, List<Long> ids, List<Instant> moments) {
    List<Entry> story = new ArrayList<>();
    try {
      for (Instant moment : new LinkedHashSet<>(moments)) {
        for (Decision decision : at(fleet, ids, moment)) {
          changesOf(ids, decision)
              .forEach(
                  job ->
                      story.add(
                          new Entry(
                              moment,
                              job,
                              decision.rulesVersion(),
                              startedAt(fleet, decision, job))));
        }
      }
    } catch (KafkaException e) {
      throw notReady(e);
    }
    return story;
  }

  private List<Decision> at(String fleet, List<Long> ids, Instant moment) {
    List<Decision> found = new ArrayList<>();
    Consumer<Decision> keep =
        decision -> {
          if (!changesOf(ids, decision).isEmpty()) {
            found.add(decision);
          }
        };
    // The stores run a commit ahead of what a reader of the log sees.
    for (int tries = 0; tries < 40; tries++) {
      if (read(fleet, moment, moment, keep, () -> !found.isEmpty()) || !found.isEmpty()) {
        break;
      }
      LockSupport.parkNanos(POLL.toNanos());
    }
    return found;
  }

  private static List<JobChange> changesOf(List<Long> ids, Decision decision) {
    return decision.changes().stream()
        .filter(change -> change instanceof JobChange job && ids.contains(job.jobId()))
        .map(JobChange.class::cast)
        .toList();
  }

  /** Only the event has GitHub's time of the start. */
  private @Nullable Instant startedAt(String fleet, Decision decision, JobChange change) {
    TopicPartition events = log.partition(Topic.EVENTS, fleet);
    long offset = decision.offset();
    if (!JobWait.tellsOfStart(decision, change) || offset < 0 || offset >= end(events)) {
      return null;
    }
    var record = new PartitionReader(consumer, events, offset, offset + 1, PATIENCE).next();
    Event event = record == null ? null : Wire.EVENT.tryDecode(record.value()).orElse(null);
    return event == null ? null : Stay.in(event.input(), change).startedAt();
  }

  /** The fleet's decisions from one time to another, both included, in the log's order. */
  public synchronized void between(
      String fleet, Instant from, Instant to, Consumer<Decision> action) {
    try {
      var unused = read(fleet, from, to, action, () -> false);
    } catch (KafkaException e) {
      throw notReady(e);
    }
  }

  /**
   * The fleet's decisions up to a time, newest first, for as long as the reader returns true. It
   * looks at no more than so many offsets, and lets other calls take their turn meanwhile.
   *
   * @return whether it read back to the start of the log
   */
  public boolean backFrom(String fleet, Instant to, int offsets, Predicate<Decision> reader) {
    TopicPartition partition = log.partition(Topic.DECISIONS, fleet);
    try {
      Range all = upTo(partition, to);
      long first = Math.max(all.from(), all.to() - offsets);
      for (long end = all.to(); end > first; end -= OFFSETS_PER_TURN) {
        Deque<byte[]> newestFirst = new ArrayDeque<>();
        var unused =
            scan(
                partition,
                new Range(Math.max(first, end - OFFSETS_PER_TURN), end),
                record -> {
                  if (fleet.equals(record.key())
                      && record.value() != null
                      && !isAfter(record, to)) {
                    newestFirst.push(record.value());
                  }
                  return true;
                });
        for (byte[] value : newestFirst) {
          if (!decisionUpTo(to, value).map(reader::test).orElse(true)) {
            return false;
          }
        }
      }
      return first == all.from();
    } catch (KafkaException e) {
      throw notReady(e);
    }
  }

  /**
   * Returns whether the log goes on past the period. Once it has enough, one later record will do.
   */
  private boolean read(
      String fleet, Instant from, Instant to, Consumer<Decision> action, BooleanSupplier enough) {
    TopicPartition partition = log.partition(Topic.DECISIONS, fleet);
    long end = end(partition);
    return scanUpTo(
        partition,
        new Range(firstAt(partition, from, end), end),
        to,
        enough,
        record -> {
          if (fleet.equals(record.key()) && record.timestamp() >= from.toEpochMilli()) {
            decisionUpTo(to, record.value()).ifPresent(action);
          }
        });
  }

  private synchronized Range upTo(TopicPartition partition, Instant to) {
    long end = end(partition);
    long[] last = {firstAt(partition, to.plusMillis(1), end)};
    var unused =
        scanUpTo(
            partition,
            new Range(last[0], end),
            to,
            () -> false,
            record -> last[0] = record.offset() + 1);
    return new Range(
        requireNonNull(consumer.beginningOffsets(List.of(partition), PATIENCE).get(partition)),
        last[0]);
  }

  private boolean scanUpTo(
      TopicPartition partition,
      Range range,
      Instant to,
      BooleanSupplier enough,
      Consumer<ConsumerRecord<String, byte[]>> action) {
    int[] laterInARow = {0};
    return !scan(
        partition,
        range,
        record -> {
          if (isAfter(record, to)) {
            return ++laterInARow[0] < LOOK_AHEAD && !enough.getAsBoolean();
          }
          laterInARow[0] = 0;
          action.accept(record);
          return true;
        });
  }

  private static boolean isAfter(ConsumerRecord<?, ?> record, Instant time) {
    return record.timestamp() > time.toEpochMilli();
  }

  /** A stray record is for {@code replay --verify} to report, and must not hide its neighbours. */
  private static Optional<Decision> decisionUpTo(Instant time, byte @Nullable [] value) {
    return Wire.DECISION.tryDecode(value).filter(decision -> !decision.at().isAfter(time));
  }

  private long end(TopicPartition partition) {
    return PartitionReader.end(consumer, partition, PATIENCE);
  }

  private long firstAt(TopicPartition partition, Instant time, long end) {
    OffsetAndTimestamp first =
        consumer
            .offsetsForTimes(Map.of(partition, Math.max(0, time.toEpochMilli())), PATIENCE)
            .get(partition);
    return first == null ? end : Math.min(end, first.offset());
  }

  /** Returns false as soon as the reader does. */
  private synchronized boolean scan(
      TopicPartition partition, Range range, Predicate<ConsumerRecord<String, byte[]>> reader) {
    var records = new PartitionReader(consumer, partition, range.from(), range.to(), PATIENCE);
    for (var record = records.next(); record != null; record = records.next()) {
      if (!reader.test(record)) {
        return false;
      }
    }
    return true;
  }

  private static NotReadyException notReady(KafkaException e) {
    return new NotReadyException(
        "The decisions cannot be read from Kafka just now: " + e.getMessage(), e);
  }

  @Override
  public synchronized void close() {
    consumer.close();
  }

  /** Offsets, without the last. */
  private record Range(long from, long to) {}

  /**
   * One line of a job's story.
   *
   * @param startedAt by GitHub's clock, if the event said when the job started
   */
  public record Entry(Instant at, JobChange change, int rulesVersion, @Nullable Instant startedAt) {
    public Entry(Instant at, JobChange change) {
      this(at, change, Decider.RULES_VERSION, null);
    }
  }
}
