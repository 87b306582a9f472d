package io.runnel.cli.kafka;

import static io.runnel.schemas.log.Topic.COMMANDS;
import static io.runnel.schemas.log.Topic.CURSORS;
import static io.runnel.schemas.log.Topic.DECISIONS;
import static io.runnel.schemas.log.Topic.EVENTS;
import static io.runnel.schemas.log.Topic.REQUESTS;
import static org.apache.kafka.common.acl.AclOperation.CREATE;
import static org.apache.kafka.common.acl.AclOperation.DESCRIBE;
import static org.apache.kafka.common.acl.AclOperation.DESCRIBE_CONFIGS;
import static org.apache.kafka.common.acl.AclOperation.READ;
import static org.apache.kafka.common.acl.AclOperation.WRITE;

import io.runnel.scaler.Changelogs;
import io.runnel.schemas.Internal;
import io.runnel.schemas.log.KafkaSettings;
import io.runnel.schemas.log.Topic;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourceType;

/**
 * The topics under one prefix, and the least that each role must be allowed.
 *
 * @param subjects empty without a schema registry
 */
public record Layout(List<TopicSpec> topics, List<Acl> acls, List<Subject> subjects) {
  private static final int PRODUCTION_REPLICAS = 3;

  public record TopicSpec(
      String name, int partitions, int replicationFactor, SortedMap<String, String> settings) {}

  public record Acl(
      String role,
      ResourceType type,
      String name,
      PatternType pattern,
      List<AclOperation> operations) {}

  public record Subject(String name, String schema) {}

  /** With {@code creates}, the roles may also create the topics. */
  public static Layout of(KafkaSettings kafka, boolean creates, boolean withRegistry) {
    List<TopicSpec> topics = new ArrayList<>();
    List<Subject> subjects = new ArrayList<>();
    for (Topic topic : Topic.values()) {
      topics.add(topic(kafka, kafka.name(topic), topic.settings()));
      for (var schema : topic.wire().released()) {
        subjects.add(new Subject(kafka.name(topic) + "-value", schema.toString()));
      }
    }
    Changelogs.names(kafka).forEach(name -> topics.add(topic(kafka, name, Changelogs.SETTINGS)));
    return new Layout(topics, acls(kafka, creates), withRegistry ? subjects : List.of());
  }

  /** With what the scaler needs to carry out history.keep. */
  @Internal
  public Layout trimmed(KafkaSettings kafka) {
    Stream<Acl> deletes =
        Stream.of(EVENTS, DECISIONS)
            .map(
                topic ->
                    new Acl(
                        "scaler",
                        ResourceType.TOPIC,
                        kafka.name(topic),
                        PatternType.LITERAL,
                        List.of(AclOperation.DELETE)));
    return new Layout(topics, Stream.concat(acls.stream(), deletes).toList(), subjects);
  }

  private static TopicSpec topic(KafkaSettings kafka, String name, Map<String, String> own) {
    int replicas = Objects.requireNonNullElse(kafka.replicationFactor(), PRODUCTION_REPLICAS);
    SortedMap<String, String> settings = new TreeMap<>(own);
    settings.put("min.insync.replicas", replicas >= PRODUCTION_REPLICAS ? "2" : "1");
    return new TopicSpec(name, kafka.partitions(), replicas, settings);
  }

  private static List<Acl> acls(KafkaSettings kafka, boolean creates) {
    List<Acl> acls = new ArrayList<>();
    acls.addAll(
        onLog(kafka, "ingest", creates, Set.of(REQUESTS, CURSORS), Set.of(EVENTS, CURSORS)));
    acls.add(group(kafka, "ingest"));

    acls.addAll(
        onLog(
            kafka,
            "scaler",
            creates,
            Set.of(EVENTS, DECISIONS),
            Set.of(EVENTS, DECISIONS, COMMANDS, REQUESTS)));
    Changelogs.names(kafka).forEach(name -> acls.add(onTopic("scaler", name, creates, true, true)));
    acls.add(group(kafka, "scaler"));
    acls.add(
        new Acl(
            "scaler",
            ResourceType.TRANSACTIONAL_ID,
            kafka.group("scaler") + "-",
            PatternType.PREFIXED,
            List.of(WRITE)));

    acls.addAll(onLog(kafka, "actuator", creates, Set.of(COMMANDS), Set.of(EVENTS)));
    acls.addAll(onLog(kafka, "audit", false, Set.of(EVENTS, DECISIONS), Set.of()));
    // Its offsets tell an event that changed nothing from one that is not decided yet.
    acls.add(
        new Acl(
            "audit",
            ResourceType.GROUP,
            kafka.group("scaler"),
            PatternType.LITERAL,
            List.of(DESCRIBE)));
    return acls;
  }

  /** Every role checks all five topics when it starts. */
  private static List<Acl> onLog(
      KafkaSettings kafka, String role, boolean creates, Set<Topic> read, Set<Topic> written) {
    return Stream.of(Topic.values())
        .map(
            topic ->
                onTopic(
                    role,
                    kafka.name(topic),
                    creates,
                    read.contains(topic),
                    written.contains(topic)))
        .toList();
  }

  private static Acl onTopic(
      String role, String topic, boolean creates, boolean reads, boolean writes) {
    EnumSet<AclOperation> operations = EnumSet.of(DESCRIBE, DESCRIBE_CONFIGS);
    if (creates) {
      operations.add(CREATE);
    }
    if (reads) {
      operations.add(READ);
    }
    if (writes) {
      operations.add(WRITE);
    }
    return new Acl(role, ResourceType.TOPIC, topic, PatternType.LITERAL, List.copyOf(operations));
  }

  private static Acl group(KafkaSettings kafka, String role) {
    return new Acl(role, ResourceType.GROUP, kafka.group(role), PatternType.LITERAL, List.of(READ));
  }

  /** A constant as Kafka's tools and Strimzi spell it: DescribeConfigs. */
  public static String spelled(Enum<?> constant) {
    return Stream.of(constant.name().split("_"))
        .map(word -> word.charAt(0) + word.substring(1).toLowerCase(Locale.ROOT))
        .collect(Collectors.joining());
  }
}
