package io.runnel.cli.run;

import io.runnel.actuator.ActuatorOptions;
import io.runnel.cli.config.Config;
import io.runnel.cli.config.FleetConfig;
import io.runnel.cli.hub.JoinedActuator;
import io.runnel.scaler.ScalerOptions;
import io.runnel.schemas.Internal;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What one process is to run, with every flag, variable and default resolved.
 *
 * @param actuator given if, and only if, that is one of the roles
 * @param hubAddress null unless this process serves the hub
 * @param joins null unless this process joins a hub, and so uses neither Kafka nor fleets of its
 *     own
 */
public record Plan(
    Set<Role> roles,
    Config config,
    List<FleetConfig> fleets,
    Storage storage,
    Ports ports,
    @Nullable ActuatorOptions actuator,
    ScalerOptions scaler,
    boolean dryRun,
    @Internal @Nullable InetSocketAddress hubAddress,
    @Internal JoinedActuator.@Nullable Access joins) {

  public Plan(
      Set<Role> roles,
      Config config,
      List<FleetConfig> fleets,
      Storage storage,
      Ports ports,
      @Nullable ActuatorOptions actuator) {
    this(
        roles,
        config,
        fleets,
        storage,
        ports,
        actuator,
        ScalerOptions.DEFAULTS,
        actuator != null && actuator.dryRun(),
        null,
        null);
  }

  /** Without bootstrap servers, the embedded broker keeps the log in the data directory. */
  public record Storage(@Nullable String bootstrapServers, String topicPrefix, Path dataDir) {}

  /** Port 0 stands for a free one. */
  public record Ports(
      InetSocketAddress webhook,
      boolean allowUnsigned,
      InetSocketAddress admin,
      InetSocketAddress broker) {}
}
