package io.runnel.cli.config;

import io.runnel.actuator.yaml.Problem;
import io.runnel.audit.report.CostCenter;
import io.runnel.audit.retention.Retention;
import io.runnel.schemas.Internal;
import io.runnel.schemas.Timing;
import io.runnel.schemas.log.KafkaSettings;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a configuration file says.
 *
 * @param fleets empty if it names none
 * @param warnings what is allowed, but probably not meant
 */
public record Config(
    Kafka kafka,
    @Nullable Secret adminToken,
    List<FleetConfig> fleets,
    Timing timing,
    List<Problem> warnings,
    @Internal HubConfig hub,
    @Internal Retention history,
    @Internal List<CostCenter> costCenters,
    @Internal AdminConfig admin) {

  public Config(
      Kafka kafka,
      @Nullable Secret adminToken,
      List<FleetConfig> fleets,
      Timing timing,
      List<Problem> warnings) {
    this(
        kafka,
        adminToken,
        fleets,
        timing,
        warnings,
        HubConfig.NONE,
        Retention.FOR_EVER,
        List.of(),
        AdminConfig.NONE);
  }

  /** Without a file. */
  public static final Config DEFAULTS =
      new Config(Kafka.DEFAULTS, null, List.of(), Timing.DEFAULTS, List.of());

  /** The properties may hold secrets. The numbers count only where topics are created. */
  public record Kafka(
      @Nullable String bootstrapServers,
      @Nullable String topicPrefix,
      Map<String, String> properties,
      int partitions,
      @Nullable Integer replicationFactor,
      boolean create,
      @Nullable RegistryConfig schemaRegistry) {
    static final Kafka DEFAULTS = new Kafka(null, null, Map.of(), 4, null, true, null);

    public KafkaSettings at(String servers, String prefix) {
      return new KafkaSettings(servers, prefix, properties, partitions, replicationFactor, false);
    }

    @Override
    public String toString() {
      return "Kafka at " + bootstrapServers;
    }
  }
}
