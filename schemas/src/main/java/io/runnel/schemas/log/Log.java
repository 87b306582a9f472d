package io.runnel.schemas.log;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.runnel.schemas.Internal;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.common.utils.Utils;

/**
 * Runnel's topics, checked and ready for use. The number of partitions is fixed when it opens, so
 * that partitions added behind Runnel's back do not move a fleet.
 */
public record Log(KafkaSettings settings, int partitions, Framing framing) {

  /** For all that Runnel writes, unless kafka.properties says otherwise. */
  @Internal
  public static final Map<String, Object> PRODUCER_DEFAULTS =
      Map.of(
          ProducerConfig.COMPRESSION_TYPE_CONFIG, "zstd",
          // Higher levels clear a megabyte of tables for each batch, however small.
          ProducerConfig.COMPRESSION_ZSTD_LEVEL_CONFIG, 1,
          // A broker takes a connection's requests in turn, so what waits is better off in one
          // batch.
          ProducerConfig.MAX_IN_FLIGHT_REQUESTS_PER_CONNECTION, 1);

  public Log(KafkaSettings settings, int partitions) {
    this(settings, partitions, Framing.SINGLE_OBJECT);
  }

  /** The same log, written in the Confluent wire format. Readers need no registry for that. */
  public Log registeredWith(SchemaRegistry registry) {
    return new Log(settings, partitions, registry.framing(settings));
  }

  /** Creates the topics that are missing, then checks them all. */
  public static Log create(KafkaSettings settings) {
    return open(settings, true);
  }

  /** Checks the topics, and creates nothing. */
  public static Log open(KafkaSettings settings) {
    return open(settings, false);
  }

  private static Log open(KafkaSettings settings, boolean create) {
    try (Admin admin =
        Admin.create(
            settings.client(
                Map.of("default.api.timeout.ms", 15_000, "request.timeout.ms", 5_000)))) {
      Topics topics = new Topics(settings, admin);
      if (create) {
        topics.createMissing();
      }
      return new Log(settings, topics.check());
    } catch (KafkaException e) {
      Throwable cause = e.getCause() == null ? e : e.getCause();
      throw new LogException(
          "Kafka at "
              + settings.bootstrapServers()
              + " cannot be used: "
              + cause.getMessage()
              + (cause instanceof AuthorizationException
                  ? " Grant this account the ACLs that `runnel topics` prints."
                  : " Check the address, and kafka.properties if it needs TLS or SASL."),
          cause);
    }
  }

  /** As Kafka's own partitioner would place the fleet's name. */
  public int partitionOf(String fleet) {
    return Utils.toPositive(Utils.murmur2(fleet.getBytes(UTF_8))) % partitions;
  }

  public TopicPartition partition(Topic topic, String fleet) {
    return new TopicPartition(settings.name(topic), partitionOf(fleet));
  }

  /** A producer that has a record stored on all replicas, or gives up, within 8 seconds. */
  public KafkaProducer<String, byte[]> producer() {
    Map<String, Object> config =
        settings.client(
            Map.of(
                ProducerConfig.ACKS_CONFIG, "all",
                ProducerConfig.ENABLE_IDEMPOTENCE_CONFIG, true,
                ProducerConfig.LINGER_MS_CONFIG, 0,
                ProducerConfig.BATCH_SIZE_CONFIG, 65_536,
                ProducerConfig.MAX_BLOCK_MS_CONFIG, 2_000,
                ProducerConfig.REQUEST_TIMEOUT_MS_CONFIG, 3_000,
                ProducerConfig.DELIVERY_TIMEOUT_MS_CONFIG, 7_500));
    PRODUCER_DEFAULTS.forEach(config::putIfAbsent);
    return new KafkaProducer<>(config, new StringSerializer(), framing.serializer());
  }

  /** A consumer of committed records that commits no offsets by itself. */
  public KafkaConsumer<String, byte[]> consumer(Map<String, ?> more) {
    Map<String, Object> config =
        settings.client(
            Map.of(
                ConsumerConfig.ISOLATION_LEVEL_CONFIG,
                "read_committed",
                ConsumerConfig.ENABLE_AUTO_COMMIT_CONFIG,
                false,
                ConsumerConfig.ALLOW_AUTO_CREATE_TOPICS_CONFIG,
                false,
                ConsumerConfig.AUTO_OFFSET_RESET_CONFIG,
                "earliest"));
    config.putAll(more);
    return new KafkaConsumer<>(config, new StringDeserializer(), framing.deserializer());
  }
}
