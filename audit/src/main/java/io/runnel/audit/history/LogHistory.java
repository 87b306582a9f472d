package io.runnel.audit.history;

import static java.time.Duration.ofSeconds;

import io.runnel.audit.AuditException;
import io.runnel.schemas.Internal;
import io.runnel.schemas.log.Log;
import io.runnel.schemas.log.LogException;
import io.runnel.schemas.log.PartitionReader;
import io.runnel.schemas.log.Replies;
import io.runnel.schemas.log.Topic;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.DoubleConsumer;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ListOffsetsOptions;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.GroupAuthorizationException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The log up to the moment of opening it. It joins no consumer group and commits nothing. */
public final class LogHistory implements History {
  private static final Duration PATIENCE = ofSeconds(30);

  /** Events in a row that must be past a time before it is over, since a clock can leap. */
  private static final int LOOK_AHEAD = 10_000;

  private static final long LONGEST_OPENING_FROM_ZERO = 100_000;
  private static final Logger LOG = LoggerFactory.getLogger(LogHistory.class);

  private final Log log;
  private final List<Span> spans;

  /** What leads up to the spans from a checkpoint, in the partitions that have one. */
  private final List<Span> opening;

  private final Instant until;

  /** Every event before {@code decidedUpTo} has its decisions within the span. */
  private record Span(Position start, Position end, long decidedUpTo) {}

  private LogHistory(Log log, List<Span> spans, List<Span> opening, Instant until) {
    this.opening = opening;
    this.until = until;
    this.log = log;
    this.spans = spans;
  }

  public static LogHistory of(Log log) {
    int patience = (int) PATIENCE.toMillis();
    try (Admin admin =
        Admin.create(
            log.settings()
                .client(
                    Map.of("default.api.timeout.ms", patience, "request.timeout.ms", patience)))) {
      Map<TopicPartition, OffsetAndMetadata> decided = progressOfScaler(admin, log);
      List<Span> spans = new ArrayList<>();
      for (int partition = 0; partition < log.partitions(); partition++) {
        spans.add(
            span(admin, log, partition, decided.get(partition(log, Topic.EVENTS, partition))));
      }
      return new LogHistory(log, spans, List.of(), Instant.MAX);
    } catch (KafkaException e) {
      throw unreadable(log, Objects.requireNonNullElse(e.getCause(), e));
    }
  }

  /** What follows the place where an archive ended. */
  public LogHistory after(List<Position> positions) {
    List<Span> rest = new ArrayList<>();
    List<Span> lead = new ArrayList<>();
    for (Span span : spans) {
      Position from = positions.size() == spans.size() ? positions.get(rest.size()) : null;
      if (from == null
          || from.event() > span.end().event()
          || from.decision() > span.end().decision()) {
        throw new AuditException(
            "The earlier part is not of this log, "
                + log.settings()
                + ". Check --after and --topic-prefix.");
      } else if (from.event() < span.start().event() || from.decision() < span.start().decision()) {
        throw new AuditException(
            "The earlier part ends before event %d of partition %d, and the log has since lost all before %d. Export without --after, and check history.keep and the topics' retention."
                .formatted(from.event(), from.partition(), span.start().event()));
      }
      rest.add(new Span(from, span.end(), span.decidedUpTo()));
      checkpointIn(span, span.start().decision(), from.decision(), List.of())
          .or(() -> Optional.of(span.start()).filter(start -> isShortWayFromZero(start, from)))
          .ifPresent(checkpoint -> lead.add(new Span(checkpoint, from, from.event())));
    }
    return new LogHistory(log, rest, lead, until);
  }

  /** The first events of a log give the state as well as a checkpoint does. */
  private static boolean isShortWayFromZero(Position start, Position to) {
    return start.event() == 0 && to.event() > 0 && to.event() <= LONGEST_OPENING_FROM_ZERO;
  }

  @Override
  public History since(Instant time) {
    List<Span> rest = new ArrayList<>();
    for (Span span : spans) {
      Position from =
          checkpointIn(span, span.start().decision(), firstDecisionAfter(span, time), List.of())
              .orElse(span.start());
      rest.add(new Span(from, span.end(), span.decidedUpTo()));
    }
    return new LogHistory(log, rest, List.of(), until);
  }

  /**
   * The same for one fleet, with a limit to the work. Empty if it takes more decisions than that.
   */
  @Internal
  public Optional<History> since(Instant time, String fleet, long limit) {
    Span span = spans.get(log.partitionOf(fleet));
    long to = firstDecisionAfter(span, time);
    long from = Math.max(span.start().decision(), to - limit);
    return checkpointIn(span, from, to, List.of(fleet))
        .or(() -> Optional.of(span.start()).filter(start -> start.decision() == from))
        .map(
            start ->
                new LogHistory(
                    log,
                    List.of(new Span(start, span.end(), span.decidedUpTo())),
                    List.of(),
                    until));
  }

  @Override
  public History until(Instant time) {
    return new LogHistory(log, spans, opening, time);
  }

  /**
   * In each partition of these fleets, the place before which nothing is needed to know their state
   * at this time, or to open the part that follows an archive.
   *
   * @param archived where that archive ends; null if none is kept
   */
  @Internal
  public List<Position> dispensable(
      Instant time, @Nullable List<Position> archived, Collection<String> fleets) {
    List<Position> places = new ArrayList<>();
    for (Span span : spans) {
      int partition = span.start().partition();
      List<String> own =
          fleets.stream().filter(fleet -> log.partitionOf(fleet) == partition).toList();
      if (!own.isEmpty()) {
        long to =
            Math.min(
                firstDecisionAfter(span, time),
                archived == null ? Long.MAX_VALUE : archived.get(partition).decision());
        checkpointIn(span, span.start().decision(), to, own).ifPresent(places::add);
      }
    }
    return places;
  }

  /** Whether the log has another event at the offset of this one. */
  @Internal
  public boolean contradicts(int partition, Raw event) {
    if (event.offset() < spans.get(partition).start().event()) {
      return false;
    }
    try (var consumer = consumer()) {
      Raw own =
          next(
              new PartitionReader(
                  consumer,
                  partition(log, Topic.EVENTS, partition),
                  event.offset(),
                  event.offset() + 1,
                  PATIENCE));
      return own == null
          || !own.time().equals(event.time())
          || !Arrays.equals(own.value(), event.value());
    } catch (KafkaException e) {
      throw unreadable(log, e);
    }
  }

  private Optional<Position> checkpointIn(Span span, long from, long to, List<String> fleets) {
    if (from >= to) {
      return Optional.empty();
    }
    try (var consumer = consumer()) {
      return CheckpointSearch.between(
              consumer,
              partition(log, Topic.DECISIONS, span.start().partition()),
              from,
              to,
              fleets,
              PATIENCE)
          .filter(
              found -> found.event() >= span.start().event() && found.event() < span.end().event());
    } catch (KafkaException e) {
      throw unreadable(log, e);
    }
  }

  private long firstDecisionAfter(Span span, Instant time) {
    if (span.start().decision() >= span.end().decision() || time.equals(Instant.MAX)) {
      return span.end().decision();
    }
    TopicPartition decisions = partition(log, Topic.DECISIONS, span.start().partition());
    try (var consumer = consumer()) {
      var first =
          consumer
              .offsetsForTimes(Map.of(decisions, Math.max(0, time.toEpochMilli() + 1)), PATIENCE)
              .get(decisions);
      return first == null
          ? span.end().decision()
          : Math.min(span.end().decision(), first.offset());
    } catch (KafkaException e) {
      throw unreadable(log, e);
    }
  }

  @Override
  public List<Position> start() {
    return spans.stream().map(Span::start).toList();
  }

  @Override
  public void readOpening(Consumer<Entry> action) {
    if (!opening.isEmpty()) {
      read(
          opening,
          entry -> {
            if (entry.event() != null) {
              action.accept(entry);
            }
          },
          share -> {});
    }
  }

  @Override
  public void read(Consumer<Entry> action, DoubleConsumer progress) {
    read(spans, action, progress);
  }

  /** What is trimmed away under a reader is an error, and not something to skip. */
  private KafkaConsumer<String, byte[]> consumer() {
    return log.consumer(
        Map.of(
            ConsumerConfig.FETCH_MAX_WAIT_MS_CONFIG,
            20,
            ConsumerConfig.MAX_POLL_RECORDS_CONFIG,
            10_000,
            ConsumerConfig.MAX_PARTITION_FETCH_BYTES_CONFIG,
            1 << 20,
            ConsumerConfig.AUTO_OFFSET_RESET_CONFIG,
            "none"));
  }

  private void read(List<Span> spans, Consumer<Entry> action, DoubleConsumer progress) {
    double total =
        spans.stream().mapToLong(span -> span.end().event() - span.start().event()).sum();
    long[] done = {0};
    try (var events = consumer();
        var decisions = consumer()) {
      for (Span span : spans) {
        int partition = span.start().partition();
        pair(
            span,
            new PartitionReader(
                events,
                partition(log, Topic.EVENTS, partition),
                span.start().event(),
                span.end().event(),
                PATIENCE),
            new PartitionReader(
                decisions,
                partition(log, Topic.DECISIONS, partition),
                span.start().decision(),
                span.end().decision(),
                PATIENCE),
            action.andThen(entry -> progress.accept(Math.min(1, ++done[0] / total))));
      }
    } catch (KafkaException e) {
      throw unreadable(log, e);
    }
  }

  private void pair(
      Span span, PartitionReader events, PartitionReader records, Consumer<Entry> action) {
    int partition = span.start().partition();
    DecisionQueue decisions = new DecisionQueue(() -> next(records), span.end().event());
    int lateInARow = 0;
    for (Raw event = next(events); event != null; event = next(events)) {
      lateInARow = event.time().isAfter(until) ? lateInARow + 1 : 0;
      if (lateInARow > LOOK_AHEAD) {
        return;
      }
      List<Raw> strays = new ArrayList<>(0);
      List<Raw> own = decisions.takeUpTo(event.offset(), strays::add);
      action.accept(
          new Entry(
              partition,
              event,
              own,
              !own.isEmpty() || !decisions.isEmpty() || event.offset() < span.decidedUpTo()));
      strays.forEach(stray -> action.accept(Entry.stray(partition, stray)));
    }
    var unused =
        decisions.takeUpTo(Long.MAX_VALUE, stray -> action.accept(Entry.stray(partition, stray)));
  }

  private static @Nullable Raw next(PartitionReader records) {
    var record = records.next();
    return record == null
        ? null
        : new Raw(
            record.key(),
            record.offset(),
            Instant.ofEpochMilli(record.timestamp()),
            record.value());
  }

  /** Taken in this order, each decision has its event, and each decided event its decisions. */
  private static Span span(
      Admin admin, Log log, int partition, @Nullable OffsetAndMetadata decided) {
    TopicPartition events = partition(log, Topic.EVENTS, partition);
    TopicPartition decisions = partition(log, Topic.DECISIONS, partition);
    long written = offset(admin, decisions, OffsetSpec.latest(), IsolationLevel.READ_UNCOMMITTED);
    long committed = offset(admin, decisions, OffsetSpec.latest(), IsolationLevel.READ_COMMITTED);
    // A transaction ends in one topic a moment before it does in another.
    for (int tries = 0; committed < written && tries < 40; tries++) {
      LockSupport.parkNanos(Duration.ofMillis(50).toNanos());
      committed = offset(admin, decisions, OffsetSpec.latest(), IsolationLevel.READ_COMMITTED);
    }
    return new Span(
        new Position(
            partition,
            offset(admin, events, OffsetSpec.earliest(), IsolationLevel.READ_COMMITTED),
            offset(admin, decisions, OffsetSpec.earliest(), IsolationLevel.READ_COMMITTED)),
        new Position(
            partition,
            offset(admin, events, OffsetSpec.latest(), IsolationLevel.READ_COMMITTED),
            committed),
        decided == null || committed < written ? 0 : decided.offset());
  }

  private static Map<TopicPartition, OffsetAndMetadata> progressOfScaler(Admin admin, Log log) {
    String group = log.settings().group("scaler");
    var offsets =
        Replies.unless(
            GroupAuthorizationException.class,
            admin.listConsumerGroupOffsets(group).partitionsToOffsetAndMetadata());
    if (offsets.isEmpty()) {
      LOG.warn(
          "The group {} may not be described, so events after the last decision count as not decided yet.",
          group);
    }
    return offsets.orElse(Map.of());
  }

  private static long offset(
      Admin admin, TopicPartition partition, OffsetSpec spec, IsolationLevel isolation) {
    var offsets = admin.listOffsets(Map.of(partition, spec), new ListOffsetsOptions(isolation));
    return Replies.await(offsets.partitionResult(partition)).offset();
  }

  private static TopicPartition partition(Log log, Topic topic, int partition) {
    return new TopicPartition(log.settings().name(topic), partition);
  }

  private static LogException unreadable(Log log, Throwable cause) {
    return new LogException(
        "The log at " + log.settings() + " cannot be read: " + cause.getMessage(), cause);
  }
}
