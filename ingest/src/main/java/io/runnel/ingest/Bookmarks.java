package io.runnel.ingest;

import static java.time.Duration.ofSeconds;

import io.runnel.schemas.log.Log;
import io.runnel.schemas.log.Topic;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.CommitFailedException;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.RebalanceInProgressException;
import org.apache.kafka.common.errors.RetriableException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * How far each fleet's requests have been read. A partition has one committed offset, and may have
 * several readers, so each fleet's own is kept in that offset's metadata. Two commits that cross
 * put one fleet back, which repeats questions and skips none.
 */
final class Bookmarks {
  private static final Logger LOG = LoggerFactory.getLogger(Bookmarks.class);
  private static final Duration PATIENCE = ofSeconds(5);
  private static final Pattern MARK = Pattern.compile("([^=,]+)=(\\d{1,18})");

  /** Where a fleet without a mark begins. */
  private static final String OTHERS = "*";

  /** A broker's default. Beyond it, a partition's fleets share the one offset. */
  private static final int MAX_METADATA = 4_096;

  private final Log log;
  private final Consumer<String, byte[]> requests;
  private final Map<String, Long> next = new HashMap<>();
  private final Set<TopicPartition> unsaved = new HashSet<>();

  Bookmarks(Log log, Consumer<String, byte[]> requests) {
    this.log = log;
    this.requests = requests;
  }

  /** Seeks to the first request that one of these fleets has not had, and forgets all others. */
  void resume(Set<String> fleets) {
    next.keySet().retainAll(fleets);
    for (String fleet : fleets) {
      if (!next.containsKey(fleet)) {
        TopicPartition partition = partitionOf(fleet);
        Map<String, Long> marks = committed(partition);
        long mark = marks.getOrDefault(fleet, marks.getOrDefault(OTHERS, 0L));
        long end = requests.endOffsets(Set.of(partition), PATIENCE).getOrDefault(partition, 0L);
        next.put(fleet, mark <= end ? mark : 0);
      }
    }
    for (TopicPartition partition : requests.assignment()) {
      own(partition).values().stream()
          .min(Long::compare)
          .ifPresent(offset -> requests.seek(partition, offset));
    }
  }

  /** The fleets that have not yet read this far. If none is, the topic has lost its tail. */
  Set<String> behind(TopicPartition partition, long offset) {
    Map<String, Long> marks = own(partition);
    marks.values().removeIf(mark -> mark > offset);
    return (marks.isEmpty() ? own(partition) : marks).keySet();
  }

  void pass(String fleet, long offset) {
    next.put(fleet, offset + 1);
    unsaved.add(partitionOf(fleet));
  }

  /** What cannot be committed now is committed by a later call. */
  void commit() {
    unsaved.removeIf(partition -> own(partition).isEmpty());
    try {
      for (TopicPartition partition : Set.copyOf(unsaved)) {
        Map<String, Long> marks = committed(partition);
        marks.putAll(own(partition));
        String text =
            marks.entrySet().stream()
                .map(mark -> mark.getKey() + "=" + mark.getValue())
                .collect(Collectors.joining(","));
        var offset =
            new OffsetAndMetadata(
                Collections.min(own(partition).values()), text.length() > MAX_METADATA ? "" : text);
        requests.commitSync(Map.of(partition, offset), PATIENCE);
        unsaved.remove(partition);
      }
    } catch (RebalanceInProgressException | CommitFailedException | RetriableException e) {
      LOG.debug("The offsets of the requests are not committed yet: {}", e.getMessage());
    }
  }

  /** For a reader that stops, and can do nothing about a failure. */
  void commitIfPossible() {
    try {
      commit();
    } catch (KafkaException e) {
      LOG.debug("The last requests will be read again: {}", e.getMessage());
    }
  }

  private Map<String, Long> committed(TopicPartition partition) {
    return marksIn(requests.committed(Set.of(partition), PATIENCE).get(partition));
  }

  /** A commit of 0.1.0 has no marks, and holds for every fleet. */
  private static Map<String, Long> marksIn(@Nullable OffsetAndMetadata commit) {
    Map<String, Long> marks = new TreeMap<>(Map.of(OTHERS, commit == null ? 0 : commit.offset()));
    Matcher mark = MARK.matcher(commit == null ? "" : commit.metadata());
    while (mark.find()) {
      marks.put(mark.group(1), Long.valueOf(mark.group(2)));
    }
    return marks;
  }

  private Map<String, Long> own(TopicPartition partition) {
    Map<String, Long> marks = new HashMap<>(next);
    marks.keySet().removeIf(fleet -> !partitionOf(fleet).equals(partition));
    return marks;
  }

  private TopicPartition partitionOf(String fleet) {
    return log.partition(Topic.REQUESTS, fleet);
  }
}
