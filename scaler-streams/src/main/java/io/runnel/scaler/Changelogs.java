package io.runnel.scaler;

import io.runnel.schemas.log.KafkaSettings;
import io.runnel.schemas.log.Log;
import io.runnel.schemas.log.LogException;
import io.runnel.schemas.log.Replies;
import io.runnel.schemas.log.WantedTopic;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.apache.kafka.streams.StreamsConfig;

/** The topics behind the stores. */
public final class Changelogs {
  /** A restore reads what compaction has not reached, and it only reaches closed segments. */
  static final String SEGMENT_BYTES = WantedTopic.SMALL_SEGMENT_BYTES;

  /** The settings that they are created with. */
  public static final Map<String, String> SETTINGS =
      Map.of(
          "cleanup.policy",
          "compact",
          "message.timestamp.type",
          "CreateTime",
          "segment.bytes",
          SEGMENT_BYTES);

  private Changelogs() {}

  static String name(KafkaSettings settings, Store store) {
    return settings.group("scaler") + "-" + store.storeName() + "-changelog";
  }

  public static List<String> names(KafkaSettings settings) {
    return Stream.of(Store.values()).map(store -> name(settings, store)).toList();
  }

  /**
   * Creates those that are missing, as Kafka Streams would with this configuration. Left to itself
   * it would give up at the first setting that the broker refuses.
   */
  static void createMissing(Log log, Admin admin, StreamsConfig streams) {
    Map<String, String> settings = new TreeMap<>(SETTINGS);
    streams
        .originalsWithPrefix(StreamsConfig.TOPIC_PREFIX)
        .forEach((key, value) -> settings.put(key, value.toString()));
    int replicas = streams.getInt(StreamsConfig.REPLICATION_FACTOR_CONFIG);
    try {
      List<WantedTopic> missing = new ArrayList<>();
      for (var topic : admin.describeTopics(names(log.settings())).topicNameValues().entrySet()) {
        if (Replies.unless(UnknownTopicOrPartitionException.class, topic.getValue()).isEmpty()) {
          missing.add(
              new WantedTopic(
                  topic.getKey(), log.partitions(), replicas, settings, WantedTopic.SEGMENTS));
        }
      }
      WantedTopic.create(admin, missing);
    } catch (KafkaException e) {
      Throwable cause = Objects.requireNonNullElse(e.getCause(), e);
      // Kafka Streams tries again for as long as it takes.
      if (!(cause instanceof RetriableException)) {
        throw new LogException(
            "The changelog topics cannot be created: "
                + cause.getMessage()
                + (cause instanceof AuthorizationException
                    ? " Grant this account the ACLs that `runnel topics` prints."
                    : " Create them as `runnel topics` prints them."),
            cause);
      }
    }
  }

  /** Throws unless Kafka Streams will find them all, and so create nothing. */
  public static void check(Log log) {
    List<String> problems = new ArrayList<>();
    try (Admin admin = Admin.create(log.settings().client(Map.of()))) {
      new TreeMap<>(admin.describeTopics(names(log.settings())).topicNameValues())
          .forEach(
              (name, topic) ->
                  problem(topic, log.partitions())
                      .ifPresent(problem -> problems.add("Topic " + name + " " + problem)));
    }
    if (!problems.isEmpty()) {
      throw new LogException(String.join("\n", problems), null);
    }
  }

  private static Optional<String> problem(KafkaFuture<TopicDescription> topic, int wanted) {
    try {
      int partitions = Replies.await(topic).partitions().size();
      return partitions == wanted
          ? Optional.empty()
          : Optional.of(
              "has %d partitions, and the log has %d. Create it again with as many."
                  .formatted(partitions, wanted));
    } catch (KafkaException e) {
      return Optional.of(
          e.getCause() instanceof UnknownTopicOrPartitionException
              ? "does not exist, and kafka.create is false. Create it as `runnel topics` prints it."
              : "cannot be described ("
                  + e.getMessage()
                  + "). Grant the ACLs that `runnel topics` prints.");
    }
  }
}
