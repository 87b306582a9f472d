package io.runnel.schemas.log;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;

/** Creates the topics, and checks those that exist. */
record Topics(KafkaSettings settings, Admin admin) {

  void createMissing() {
    Map<Topic, Integer> existing = partitions();
    if (existing.size() == Topic.values().length) {
      return;
    }
    int partitions = existing.getOrDefault(Topic.EVENTS, settings.partitions());
    Integer wanted = settings.replicationFactor();
    int replicas =
        wanted != null
            ? wanted
            : Math.min(3, Replies.await(admin.describeCluster().nodes()).size());
    List<WantedTopic> missing = new ArrayList<>();
    for (Topic topic : Topic.values()) {
      if (!existing.containsKey(topic)) {
        Map<String, String> config = topic.settings();
        config.put(TopicConfig.MIN_IN_SYNC_REPLICAS_CONFIG, replicas >= 3 ? "2" : "1");
        if (topic == Topic.EVENTS && settings.syncEvents()) {
          config.put(TopicConfig.FLUSH_MESSAGES_INTERVAL_CONFIG, "1");
        }
        missing.add(
            new WantedTopic(settings.name(topic), partitions, replicas, config, topic.tuning()));
      }
    }
    WantedTopic.create(admin, missing);
    // A broker learns of a new topic a moment after the controller does.
    for (int tries = 0; tries < 100 && partitions().size() < Topic.values().length; tries++) {
      LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(100));
    }
  }

  /** Returns the number of partitions that all the topics have. */
  int check() {
    Map<Topic, Integer> partitions = partitions();
    List<String> problems = new ArrayList<>();
    for (Topic topic : Topic.values()) {
      if (partitions.containsKey(topic)) {
        checkSettings(topic, problems);
      } else {
        problems.add(
            "Topic "
                + settings.name(topic)
                + " does not exist. Check --topic-prefix, or create it as `runnel topics` prints it.");
      }
    }
    if (Set.copyOf(partitions.values()).size() > 1) {
      problems.add(
          "The topics under "
              + settings.topicPrefix()
              + " differ in their number of partitions: "
              + partitions
              + ". A changed count would part a fleet from its history. Export the log, and start under a new --topic-prefix.");
    }
    if (!problems.isEmpty()) {
      throw new LogException(String.join("\n", problems), null);
    }
    return requireNonNull(partitions.get(Topic.EVENTS));
  }

  private void checkSettings(Topic topic, List<String> problems) {
    ConfigResource resource = new ConfigResource(ConfigResource.Type.TOPIC, settings.name(topic));
    Config actual =
        requireNonNull(Replies.await(admin.describeConfigs(List.of(resource)).all()).get(resource));
    new TreeMap<>(topic.required())
        .forEach(
            (key, wanted) -> {
              ConfigEntry entry = actual.get(key);
              if (entry != null && !wanted.equals(entry.value())) {
                problems.add(
                    "Topic %s has %s=%s. Set it to %s."
                        .formatted(resource.name(), key, entry.value(), wanted));
              }
            });
  }

  private Map<Topic, Integer> partitions() {
    Map<String, KafkaFuture<TopicDescription>> described =
        admin
            .describeTopics(Stream.of(Topic.values()).map(settings::name).toList())
            .topicNameValues();
    Map<Topic, Integer> partitions = new EnumMap<>(Topic.class);
    for (Topic topic : Topic.values()) {
      var reply = requireNonNull(described.get(settings.name(topic)));
      Replies.unless(UnknownTopicOrPartitionException.class, reply)
          .ifPresent(found -> partitions.put(topic, found.partitions().size()));
    }
    return partitions;
  }
}
