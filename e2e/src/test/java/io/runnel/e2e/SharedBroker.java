package io.runnel.e2e;

import io.runnel.cli.broker.EmbeddedBroker;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;

/**
 * One real broker, for all the tests that do not stop theirs. It runs from the jars in
 * RUNNEL_KAFKA_JARS, or else in the test's JVM.
 */
final class SharedBroker {
  static final String JARS = System.getenv("RUNNEL_KAFKA_JARS");

  // Holds on to the broker, whose process would end with the last reference to its pipe.
  private static Supplier<String> broker;

  private SharedBroker() {}

  static synchronized String address() {
    if (broker == null) {
      try {
        Path dir = Files.createTempDirectory(Testbed.ROOT.resolve("e2e/target"), "broker");
        broker =
            JARS == null
                ? EmbeddedBroker.start(dir)::bootstrapServers
                : Brokers.fromJars(dir, Path.of(JARS))::address;
      } catch (Exception e) {
        throw new IllegalStateException("The shared broker did not start", e);
      }
    }
    return broker.get();
  }

  /**
   * Every key, value and header under a prefix as text, by topic: changelogs and aborted records
   * too.
   */
  static Map<String, String> contents(String topicPrefix) {
    var text = new StringDeserializer();
    try (var consumer =
        new KafkaConsumer<>(Map.<String, Object>of("bootstrap.servers", address()), text, text)) {
      List<TopicPartition> partitions =
          consumer.listTopics().values().stream()
              .flatMap(List::stream)
              .filter(partition -> partition.topic().startsWith(topicPrefix))
              .map(partition -> new TopicPartition(partition.topic(), partition.partition()))
              .toList();
      consumer.assign(partitions);
      consumer.seekToBeginning(partitions);
      Map<TopicPartition, Long> ends = consumer.endOffsets(partitions);
      var lines = new TreeMap<String, List<String>>();
      while (partitions.stream()
          .anyMatch(partition -> consumer.position(partition) < ends.get(partition))) {
        for (var record : consumer.poll(Duration.ofMillis(100))) {
          List<String> topic = lines.computeIfAbsent(record.topic(), name -> new ArrayList<>());
          topic.add(record.key() + "\n" + record.value());
          record
              .headers()
              .forEach(header -> topic.add(text.deserialize(record.topic(), header.value())));
        }
      }
      return lines.entrySet().stream()
          .collect(
              Collectors.toMap(Map.Entry::getKey, topic -> String.join("\n", topic.getValue())));
    }
  }
}
