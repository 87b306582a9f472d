package io.runnel.audit.history;

import io.runnel.schemas.decision.Decision;
import io.runnel.schemas.log.CheckpointMark;
import io.runnel.schemas.log.PartitionReader;
import io.runnel.schemas.wire.Wire;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;

/** Reads a partition of the decisions backwards, until each of its fleets has had a checkpoint. */
final class CheckpointSearch {
  private static final int OFFSETS_PER_TURN = 20_000;

  private final Set<String> wanted;
  private final Set<String> ended = new HashSet<>();
  private final Set<String> whole = new HashSet<>();

  private CheckpointSearch(Collection<String> fleets) {
    this.wanted = new HashSet<>(fleets);
  }

  /**
   * The last place between two offsets that is followed, before the second, by a whole checkpoint
   * of these fleets and of those that the newest checkpoint names.
   */
  static Optional<Position> between(
      Consumer<String, byte[]> consumer,
      TopicPartition decisions,
      long from,
      long to,
      Collection<String> fleets,
      Duration patience) {
    var search = new CheckpointSearch(fleets);
    for (long end = to; end > from; end -= OFFSETS_PER_TURN) {
      Deque<ConsumerRecord<String, byte[]>> marked = new ArrayDeque<>();
      var records =
          new PartitionReader(
              consumer, decisions, Math.max(from, end - OFFSETS_PER_TURN), end, patience);
      for (var record = records.next(); record != null; record = records.next()) {
        if (CheckpointMark.begins(record.headers()) || CheckpointMark.ends(record.headers())) {
          marked.push(record);
        }
      }
      for (var record : marked) {
        Optional<Decision> decision = Wire.DECISION.tryDecode(record.value());
        if (decision.isPresent() && search.isOverAt(record)) {
          return Optional.of(
              new Position(decisions.partition(), decision.get().offset(), record.offset()));
        }
      }
    }
    return Optional.empty();
  }

  private boolean isOverAt(ConsumerRecord<String, byte[]> record) {
    if (CheckpointMark.ends(record.headers())) {
      if (ended.isEmpty()) {
        wanted.addAll(CheckpointMark.fleetsIn(record.headers()));
      }
      ended.add(record.key());
    }
    return CheckpointMark.begins(record.headers())
        && ended.contains(record.key())
        && whole.add(record.key())
        && whole.containsAll(wanted);
  }
}
