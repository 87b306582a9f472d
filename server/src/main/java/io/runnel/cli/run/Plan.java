package io.runnel.cli.run;

import io.runnel.actuator.ActuatorOptions;
import io.runnel.cli.config.Config;
import io.runnel.cli.config.FleetConfig;
import io.runnel.scaler.ScalerOptions;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What one process is to run, with every flag, variable and default resolved.
 *
 * @param actuator given if, and only if, that is one of the roles
 */
public record Plan(
    Set<Role> roles,
    Config config,
    List<FleetConfig> fleets,
    Storage storage,
    Ports ports,
    @Nullable ActuatorOptions actuator,
    ScalerOptions scaler,
    boolean dryRun) {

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
        actuator != null && actuator.dryRun());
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
