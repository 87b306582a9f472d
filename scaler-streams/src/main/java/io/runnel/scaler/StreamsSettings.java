package io.runnel.scaler;

import static java.util.Objects.requireNonNull;

import io.runnel.schemas.log.Log;
import io.runnel.schemas.log.LogException;
import io.runnel.schemas.log.Replies;
import io.runnel.schemas.log.Topic;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.TimeoutException;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.streams.StreamsConfig;

/** How Kafka Streams is set up. */
final class StreamsSettings {
  /** Up to this many replicas hold every store, and so answer for every fleet. */
  private static final int MOST_REPLICAS = 5;

  private StreamsSettings() {}

  static StreamsConfig of(Log log, Admin admin, Path stateDir, int format) {
    Map<String, Object> config =
        log.settings()
            .client(
                Map.of(
                    StreamsConfig.APPLICATION_ID_CONFIG,
                    log.settings().group("scaler"),
                    StreamsConfig.PROCESSING_GUARANTEE_CONFIG,
                    StreamsConfig.EXACTLY_ONCE_V2,
                    StreamsConfig.STATE_DIR_CONFIG,
                    stateDir.toString(),
                    StreamsConfig.mainConsumerPrefix(ConsumerConfig.GROUP_INSTANCE_ID_CONFIG),
                    Upgrades.memberId(instanceId(stateDir), format)));
    int replicas = replicasOfEvents(log, admin);
    // Defaults, which kafka.properties may overrule.
    Map.of(
            // An actuator obeys a rise as soon as it is written.
            StreamsConfig.producerPrefix(ProducerConfig.LINGER_MS_CONFIG),
            0,
            StreamsConfig.producerPrefix(ProducerConfig.BATCH_SIZE_CONFIG),
            131_072,
            StreamsConfig.COMMIT_INTERVAL_MS_CONFIG,
            Commits.LATEST.toMillis(),
            ConsumerConfig.SESSION_TIMEOUT_MS_CONFIG,
            6_000,
            ConsumerConfig.HEARTBEAT_INTERVAL_MS_CONFIG,
            500,
            StreamsConfig.ROCKSDB_CONFIG_SETTER_CLASS_CONFIG,
            StoreMemory.class,
            StreamsConfig.NUM_STANDBY_REPLICAS_CONFIG,
            MOST_REPLICAS - 1,
            StreamsConfig.PROBING_REBALANCE_INTERVAL_MS_CONFIG,
            60_000,
            StreamsConfig.REPLICATION_FACTOR_CONFIG,
            replicas,
            StreamsConfig.topicPrefix(TopicConfig.MIN_IN_SYNC_REPLICAS_CONFIG),
            replicas >= 3 ? "2" : "1")
        .forEach(config::putIfAbsent);
    Log.PRODUCER_DEFAULTS.forEach(config::putIfAbsent);
    config.putIfAbsent(
        StreamsConfig.mainConsumerPrefix(ConsumerConfig.FETCH_MAX_WAIT_MS_CONFIG), 2_000);
    config.putIfAbsent(
        StreamsConfig.topicPrefix(TopicConfig.SEGMENT_BYTES_CONFIG), Changelogs.SEGMENT_BYTES);
    StreamsConfig streams = new StreamsConfig(config);
    Changelogs.createMissing(log, admin, streams);
    return streams;
  }

  /** Whether a new stream thread can be expected to get past this, once Kafka is back. */
  static boolean isPassing(Throwable failure) {
    for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
      if (cause instanceof RetriableException || cause instanceof TimeoutException) {
        return true;
      }
    }
    return false;
  }

  /** Kept beside the stores, so that a restarted scaler takes its own place without a rebalance. */
  private static String instanceId(Path stateDir) {
    Path file = stateDir.resolve("instance-id");
    try {
      if (!Files.exists(file) || Files.size(file) == 0) {
        Files.createDirectories(stateDir);
        Files.writeString(file, UUID.randomUUID().toString());
      }
      return Files.readString(file).strip();
    } catch (IOException e) {
      throw new LogException(
          "The state directory " + stateDir + " cannot be used: " + e + ". Check --data-dir.", e);
    }
  }

  private static int replicasOfEvents(Log log, Admin admin) {
    String events = log.settings().name(Topic.EVENTS);
    try {
      var topics = Replies.await(admin.describeTopics(List.of(events)).allTopicNames());
      return requireNonNull(topics.get(events)).partitions().get(0).replicas().size();
    } catch (KafkaException e) {
      throw new LogException("The topic " + events + " cannot be described: " + e.getMessage(), e);
    }
  }
}
