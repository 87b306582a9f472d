package io.runnel.scaler;

import static java.time.Duration.ofSeconds;

import io.runnel.schemas.log.Log;
import io.runnel.schemas.log.Topic;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.errors.StreamsException;

/** How far this process's stores have got, so that it never answers from half a restore. */
final class Progress {
  private static final Duration PATIENCE = ofSeconds(3);
  private static final Duration PAUSE = Duration.ofMillis(10);
  private static final Duration MEASURED_EVERY = ofSeconds(2);

  /** Changelog records that a standby may be behind. Commit markers count, so it is never none. */
  private static final int STANDBY_SLACK = 200;

  private final Log log;
  private final Admin admin;
  private final KafkaStreams streams;
  private final Set<String> fleets;
  private final Function<String, FleetView> stores;

  /** The end of each fleet's log when the stores were last (re)opened. */
  private final Map<String, Long> goals = new ConcurrentHashMap<>();

  private final Set<String> caughtUp = ConcurrentHashMap.newKeySet();
  private final Map<String, Long> lags = new ConcurrentHashMap<>();
  private volatile boolean kafkaAnswers;
  private long measuredAt;

  Progress(
      Log log,
      Admin admin,
      KafkaStreams streams,
      Set<String> fleets,
      Function<String, FleetView> stores) {
    this.log = log;
    this.admin = admin;
    this.streams = streams;
    this.fleets = fleets;
    this.stores = stores;
  }

  boolean hasCaughtUp(String fleet) {
    return caughtUp.contains(fleet) && streams.state() == KafkaStreams.State.RUNNING;
  }

  boolean isReady() {
    return kafkaAnswers && fleets.stream().allMatch(this::hasCaughtUp);
  }

  /** Events in the fleet's partition that had not been decided at the last measurement. */
  long lag(String fleet) {
    return lags.getOrDefault(fleet, 0L);
  }

  void reset() {
    caughtUp.clear();
    goals.clear();
  }

  /** Called from one thread, often; it asks Kafka less often once all is well. */
  void measure() {
    if (streams.state() != KafkaStreams.State.RUNNING
        || (isReady() && System.nanoTime() - measuredAt < MEASURED_EVERY.toNanos())) {
      return;
    }
    measuredAt = System.nanoTime();
    for (String fleet : fleets) {
      try {
        long end = end(fleet);
        kafkaAnswers = true;
        long goal = goals.computeIfAbsent(fleet, name -> end);
        long position = position(fleet);
        lags.put(fleet, Math.max(0, end - position));
        if (!caughtUp.contains(fleet) && position >= goal && storesAreLevel(fleet, STANDBY_SLACK)) {
          caughtUp.add(fleet);
        }
      } catch (NotReadyException | StreamsException | IllegalStateException e) {
        // Measured again in a moment. Until then the fleet's last verdict stands.
      }
    }
  }

  void awaitEnd(String fleet) {
    long end = end(fleet);
    long giveUpAt = System.nanoTime() + PATIENCE.toNanos();
    while (position(fleet) < end) {
      if (System.nanoTime() > giveUpAt) {
        throw new NotReadyException(
            "The scaler is behind the log of the fleet " + fleet + ". Try again in a moment.",
            null);
      }
      LockSupport.parkNanos(PAUSE.toNanos());
    }
    // Under steady traffic a standby is never quite level, but by then it has these events.
    for (int tries = 0; tries < 20 && !storesAreLevel(fleet, 1); tries++) {
      LockSupport.parkNanos(PAUSE.toNanos());
    }
  }

  private long position(String fleet) {
    return fleets.stream()
        .filter(other -> log.partitionOf(other) == log.partitionOf(fleet))
        .flatMap(other -> stores.apply(other).fleet().stream())
        .mapToLong(known -> known.head().offset() + 1)
        .max()
        .orElse(0);
  }

  /** A standby fills its stores one by one, so the position in one says little of the others. */
  private boolean storesAreLevel(String fleet, int slack) {
    return streams.allLocalStorePartitionLags().values().stream()
        .map(byPartition -> byPartition.get(log.partitionOf(fleet)))
        .allMatch(lag -> lag != null && lag.offsetLag() <= slack);
  }

  private long end(String fleet) {
    TopicPartition partition = log.partition(Topic.EVENTS, fleet);
    try {
      return admin
          .listOffsets(Map.of(partition, OffsetSpec.latest()))
          .partitionResult(partition)
          .get(PATIENCE.toMillis(), TimeUnit.MILLISECONDS)
          .offset();
    } catch (ExecutionException | TimeoutException e) {
      kafkaAnswers = false;
      throw new NotReadyException(
          "Kafka at " + log.settings().bootstrapServers() + " does not answer.", e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new NotReadyException("The scaler is stopping.", e);
    }
  }
}
