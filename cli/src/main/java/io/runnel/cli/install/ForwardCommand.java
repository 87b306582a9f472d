package io.runnel.cli.install;

import static java.util.Objects.requireNonNull;

import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.runnel.cli.command.Console;
import io.runnel.cli.command.Failure;
import io.runnel.cli.command.Subcommand;
import io.runnel.cli.config.FleetConfig;
import io.runnel.cli.config.Secret;
import io.runnel.github.Endpoint;
import io.runnel.ingest.Forwarder;
import io.runnel.schemas.Internal;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "forward",
    description = {
      "Pull a fleet's deliveries from GitHub, and post them to a receiver: Runnel in another network, or ARC.",
      "It needs no Kafka and no open port. The fleet's credentials and pull.hooks come from --config."
    })
@Internal
public final class ForwardCommand extends Subcommand {
  private static final Logger LOG = LoggerFactory.getLogger(ForwardCommand.class);

  @Option(
      names = "--to",
      required = true,
      paramLabel = "URL",
      description = "The receiver's whole webhook address.")
  @Nullable URI to;

  @Option(names = "--fleet", paramLabel = "NAME", description = "The fleet, if several pull.")
  @Nullable String fleetName;

  @Option(
      names = "--secret-file",
      paramLabel = "FILE",
      description =
          "Holds the receiver's secret. Default: the fleet's first webhook secret, or GITHUB_WEBHOOK_SECRET_TOKEN.")
  @Nullable String secretFile;

  @Option(
      names = "--allow-unsigned",
      description = "Send unsigned deliveries if there is no secret.")
  boolean allowUnsigned;

  @Option(
      names = "--data-dir",
      paramLabel = "DIR",
      descriptionKey = "RUNNEL_DATA_DIR",
      description = "For the cursor file. Default: ./runnel-data. Variable: RUNNEL_DATA_DIR.")
  Path dataDir = Path.of("runnel-data");

  @Option(
      names = "--cursor-file",
      paramLabel = "FILE",
      description =
          "Remembers what has been forwarded. Default: forward-FLEET.cursor in --data-dir.")
  @Nullable Path cursorFile;

  @Override
  protected int run(Console console) {
    FleetConfig fleet = fleet(config().fleets());
    Path cursors =
        cursorFile == null ? dataDir.resolve("forward-" + fleet.name() + ".cursor") : cursorFile;
    // A receiver behind a private CA is most likely behind the same one as the fleet's GitHub.
    var receiver = new Endpoint(requireNonNull(to), fleet.api().caCertificates(), environment());
    var options = new Forwarder.Options(receiver, secret(fleet), cursors);
    MeterRegistry meters = new SimpleMeterRegistry();
    stop().heed();
    try (Forwarder unused = Forwarder.start(options, fleet.connect(meters), meters)) {
      LOG.info(
          "Forwarding fleet {} to {}, with its cursor in {}.", fleet.name(), receiver, cursors);
      stop().await();
    } catch (UncheckedIOException e) {
      throw Failure.failed(String.valueOf(e.getMessage()));
    }
    return 0;
  }

  private FleetConfig fleet(List<FleetConfig> fleets) {
    List<FleetConfig> pulling = fleets.stream().filter(fleet -> fleet.pull() != null).toList();
    if (pulling.isEmpty()) {
      throw Failure.wrongUse(
          "There is nothing to forward. Give --config a fleet with a token or an app, and pull: {hooks: [{organization: acme, id: 7}]}.");
    }
    List<FleetConfig> meant =
        pulling.stream()
            .filter(fleet -> fleetName == null || fleet.name().equals(fleetName))
            .toList();
    if (meant.size() != 1) {
      throw Failure.wrongUse(
          "Give --fleet one of those that pull: "
              + pulling.stream().map(FleetConfig::name).collect(Collectors.joining(", "))
              + ".");
    }
    return meant.get(0);
  }

  private @Nullable Secret secret(FleetConfig fleet) {
    if (secretFile != null) {
      return Failure.check("--secret-file", secretFile, file -> Secret.inFile(Path.of(file)));
    }
    if (!fleet.webhookSecrets().isEmpty()) {
      return fleet.webhookSecrets().get(0);
    }
    String variable = environment().getOrDefault("GITHUB_WEBHOOK_SECRET_TOKEN", "");
    if (variable.isBlank() && !allowUnsigned) {
      throw Failure.wrongUse(
          "There is no secret to sign with. Give the fleet webhookSecrets, or pass --secret-file FILE or --allow-unsigned.");
    }
    return variable.isBlank() ? null : Secret.of(variable);
  }
}
