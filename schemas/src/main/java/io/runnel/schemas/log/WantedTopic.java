package io.runnel.schemas.log;

import static java.util.Objects.requireNonNull;
import static org.apache.kafka.common.config.TopicConfig.MIN_IN_SYNC_REPLICAS_CONFIG;
import static org.apache.kafka.common.config.TopicConfig.SEGMENT_BYTES_CONFIG;
import static org.apache.kafka.common.config.TopicConfig.SEGMENT_MS_CONFIG;

import io.runnel.schemas.Internal;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.CreateTopicsOptions;
import org.apache.kafka.clients.admin.CreateTopicsResult;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.errors.InvalidConfigurationException;
import org.apache.kafka.common.errors.InvalidPartitionsException;
import org.apache.kafka.common.errors.InvalidReplicationFactorException;
import org.apache.kafka.common.errors.InvalidRequestException;
import org.apache.kafka.common.errors.PolicyViolationException;
import org.apache.kafka.common.errors.TopicExistsException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A topic to create on a broker that may refuse some of its settings. Each vendor words a refusal
 * in its own way, so the refused settings are found by trial requests, which create nothing.
 *
 * @param tuning the keys of the settings that Runnel is right without
 */
@Internal
public record WantedTopic(
    String name, int partitions, int replicas, Map<String, String> settings, Set<String> tuning) {
  /** The tuning of a compacted topic. */
  public static final Set<String> SEGMENTS = Set.of(SEGMENT_BYTES_CONFIG, SEGMENT_MS_CONFIG);

  /** 50 MiB, the least that Confluent Cloud takes. */
  public static final String SMALL_SEGMENT_BYTES = "52428800";

  private static final Logger LOG = LoggerFactory.getLogger(WantedTopic.class);

  /** Matched exactly: a failed login and a missing ACL are subclasses of the first. */
  private static final Set<Class<?>> REFUSALS =
      Set.of(
          InvalidConfigurationException.class,
          InvalidPartitionsException.class,
          InvalidReplicationFactorException.class,
          InvalidRequestException.class,
          PolicyViolationException.class);

  /**
   * Creates those that do not exist.
   *
   * @throws LogException if the broker refuses something that Runnel needs
   */
  public static void create(Admin admin, List<WantedTopic> topics) {
    Map<String, KafkaFuture<Void>> created =
        admin.createTopics(topics.stream().map(it -> it.with(it.settings)).toList()).values();
    for (WantedTopic topic : topics) {
      String refusal = refusal(requireNonNull(created.get(topic.name)));
      if (refusal != null) {
        NewTopic accepted = topic.with(topic.acceptedSettings(admin, refusal));
        refusal = refusal(admin.createTopics(List.of(accepted)).all());
      }
      if (refusal != null) {
        throw topic.refusedWhole(refusal);
      }
    }
  }

  private Map<String, String> acceptedSettings(Admin admin, String firstRefusal) {
    Map<String, String> accepted = new TreeMap<>(settings);
    accepted.keySet().removeAll(tuning);
    // A policy may also demand a setting, so the search starts from none only if it must.
    if (refusal(trial(admin, accepted).all()) != null) {
      accepted.clear();
      if (refusal(trial(admin, accepted).all()) != null) {
        throw refusedWhole(firstRefusal);
      }
    }
    Map<String, String> refusals = new TreeMap<>();
    for (var setting : new TreeMap<>(settings).entrySet()) {
      if (accepted.putIfAbsent(setting.getKey(), setting.getValue()) == null) {
        String refusal = refusal(trial(admin, accepted).all());
        if (refusal != null) {
          accepted.remove(setting.getKey());
          refusals.put(setting.getKey(), refusal);
        }
      }
    }
    CreateTopicsResult without = trial(admin, accepted);
    List<String> problems = new ArrayList<>();
    for (var refusal : refusals.entrySet()) {
      String key = refusal.getKey();
      String said =
          "Kafka refuses %s=%s for topic %s (%s)."
              .formatted(key, settings.get(key), name, refusal.getValue());
      if (tuning.contains(key) || isMetAnyway(key, without)) {
        LOG.info("{} The broker's own value will do.", said);
      } else {
        problems.add(said + " " + wayOut(key));
      }
    }
    if (!problems.isEmpty()) {
      throw new LogException(String.join("\n", problems), null);
    }
    return accepted;
  }

  /** Whether the broker gives the topic as good a value unasked. */
  private boolean isMetAnyway(String key, CreateTopicsResult without) {
    Config defaults = Replies.unless(TopicExistsException.class, without.config(name)).orElse(null);
    if (defaults == null) {
      // Another process has just made it, and so has found it good.
      return true;
    }
    ConfigEntry entry = defaults.get(key);
    String wanted = requireNonNull(settings.get(key));
    if (entry == null || entry.value() == null) {
      return false;
    }
    return key.equals(MIN_IN_SYNC_REPLICAS_CONFIG)
        ? Integer.parseInt(entry.value()) >= Integer.parseInt(wanted)
        : entry.value().equals(wanted);
  }

  private static String wayOut(String key) {
    String own = "Have the broker allow it, or create the topic yourself with ";
    if (key.startsWith("retention.")) {
      return own + "the most that it allows: what Kafka deletes cannot be explained or replayed.";
    }
    return key.equals(MIN_IN_SYNC_REPLICAS_CONFIG)
        ? own + "a value that it allows: at 1, a failed broker can lose acknowledged webhooks."
        : "Runnel needs it, so have the broker allow it.";
  }

  private LogException refusedWhole(String refusal) {
    return new LogException(
        ("Kafka refuses topic %s with partitions=%d, replicas=%d and %s (%s). Change"
                + " kafka.partitions or kafka.replicationFactor, or create the topics yourself:"
                + " `runnel topics` prints them.")
            .formatted(name, partitions, replicas, new TreeMap<>(settings), refusal),
        null);
  }

  private CreateTopicsResult trial(Admin admin, Map<String, String> tried) {
    return admin.createTopics(List.of(with(tried)), new CreateTopicsOptions().validateOnly(true));
  }

  private NewTopic with(Map<String, String> config) {
    return new NewTopic(name, partitions, (short) replicas).configs(Map.copyOf(config));
  }

  /** The broker's words, or null if it took the request or has the topic already. */
  private static @Nullable String refusal(KafkaFuture<Void> answer) {
    try {
      Replies.await(answer);
      return null;
    } catch (KafkaException e) {
      Throwable cause = e.getCause();
      if (cause instanceof TopicExistsException) {
        return null;
      }
      if (cause == null || !REFUSALS.contains(cause.getClass())) {
        throw e;
      }
      return String.valueOf(cause.getMessage()).replaceFirst("[. ]+$", "");
    }
  }
}
