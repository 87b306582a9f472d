package io.runnel.cli.install;

import static java.util.Objects.requireNonNull;

import io.runnel.cli.command.Console;
import io.runnel.cli.command.Failure;
import io.runnel.cli.command.Subcommand;
import io.runnel.cli.config.ArcFleet;
import io.runnel.cli.config.Config;
import io.runnel.cli.config.FleetConfig;
import io.runnel.cli.config.Forms;
import io.runnel.cli.hub.JoinedActuator;
import io.runnel.cli.run.Plan;
import io.runnel.cli.run.Role;
import io.runnel.cli.run.Server;
import io.runnel.scaler.ScalerOptions;
import io.runnel.schemas.Internal;
import io.runnel.schemas.wire.Wire;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "run",
    description = {
      "Start the roles. With no broker named, an embedded one starts too.",
      "Unless the configuration file has fleets there is one, default, from ARC's --github-* flags and variables."
    })
@Internal
public final class RunCommand extends Subcommand {
  private static final Logger LOG = LoggerFactory.getLogger(RunCommand.class);

  @Option(
      names = "--roles",
      paramLabel = "ROLE",
      split = ",",
      descriptionKey = "RUNNEL_ROLES",
      description =
          "Which of ingest, scaler and actuator this process runs. Default: all. Variable: RUNNEL_ROLES.")
  List<Role> roles = new ArrayList<>();

  @Option(
      names = "--dry-run",
      description =
          "Decide and record, but write nothing to a cluster or GitHub. With --pools it needs no cluster.")
  boolean dryRun;

  @Option(
      names = "--kafka",
      paramLabel = "HOST:PORT",
      descriptionKey = "RUNNEL_KAFKA",
      description = "The brokers, with commas between them. Variable: RUNNEL_KAFKA.")
  @Nullable String kafka;

  @Option(
      names = "--embedded-kafka-addr",
      paramLabel = "ADDR",
      defaultValue = "127.0.0.1:9092",
      descriptionKey = "RUNNEL_EMBEDDED_KAFKA_ADDR",
      description =
          "Where the embedded broker listens. Default: 127.0.0.1:9092. Variable: RUNNEL_EMBEDDED_KAFKA_ADDR.")
  @Nullable InetSocketAddress brokerAddress;

  @Option(
      names = "--topic-prefix",
      paramLabel = "PREFIX",
      descriptionKey = "RUNNEL_TOPIC_PREFIX",
      description =
          "Names the topics and consumer groups. Default: runnel, or runnel-dry-run with --dry-run. Variable: RUNNEL_TOPIC_PREFIX.")
  @Nullable String topicPrefix;

  @Option(
      names = "--data-dir",
      paramLabel = "DIR",
      descriptionKey = "RUNNEL_DATA_DIR",
      description =
          "For the embedded broker and the state stores. Default: ./runnel-data. Variable: RUNNEL_DATA_DIR.")
  Path dataDir = Path.of("runnel-data");

  @Option(
      names = "--webhook-addr",
      paramLabel = "ADDR",
      defaultValue = ":8000",
      descriptionKey = "RUNNEL_WEBHOOK_ADDR",
      description = "Where webhooks arrive. Default: :8000. Variable: RUNNEL_WEBHOOK_ADDR.")
  @Nullable InetSocketAddress webhookAddress;

  @Option(
      names = "--allow-unsigned",
      description = "Accept unsigned webhooks for a fleet that has no secret.")
  boolean allowUnsigned;

  @Option(
      names = "--admin-addr",
      paramLabel = "ADDR",
      descriptionKey = "RUNNEL_ADMIN_ADDR",
      description =
          "For the API, metrics and health. Default: 127.0.0.1:8080. Variable: RUNNEL_ADMIN_ADDR.")
  @Nullable InetSocketAddress adminAddress;

  @Option(
      names = "--max-format",
      paramLabel = "N",
      descriptionKey = "RUNNEL_MAX_FORMAT",
      description =
          "Raise no fleet past this format, so that an upgrade can be rolled back. Default: the newest. Variable: RUNNEL_MAX_FORMAT.")
  int maxFormat = Wire.FORMAT;

  @Option(
      names = "--set-aside",
      paramLabel = "PARTITION:OFFSET",
      description =
          "An event at which the scaler has stalled, and which no Runnel wrote. It is set aside for good.")
  List<String> setAside = new ArrayList<>();

  @Option(names = "--metrics-addr", hidden = true)
  @Nullable String arcMetricsAddress;

  @Mixin ClusterFlags cluster = new ClusterFlags();
  @Mixin HubFlags hub = new HubFlags();
  @Mixin ArcFleet arc = new ArcFleet();

  @Override
  protected int run(Console console) {
    Plan plan = plan();
    stop().heed();
    try (var client = plan.actuator() == null ? null : plan.actuator().client();
        Server server = new Server(plan, stop().asked())) {
      server.start();
      stop().await();
      LOG.info("Stopping.");
    }
    return 0;
  }

  private Plan plan() {
    Set<Role> running = roles.isEmpty() ? EnumSet.allOf(Role.class) : EnumSet.copyOf(roles);
    Config config = config();
    if (hub.url != null) {
      return joining(config);
    }
    InetSocketAddress hubAddress = hub.served(running, config);
    List<FleetConfig> fleets;
    try {
      fleets = arc.unless(config, environment());
    } catch (IllegalArgumentException e) {
      throw Failure.wrongUse(String.valueOf(e.getMessage()));
    }
    if (running.contains(Role.INGEST)) {
      fleets.forEach(fleet -> checkHearing(fleet, !config.fleets().isEmpty()));
    }
    if (!running.contains(Role.ACTUATOR) && cluster.namesPools()) {
      LOG.warn("--pools and --adopt-hras do not apply: this process has no actuator role.");
    }
    Plan.Storage storage = storage(config.kafka());
    return new Plan(
        running,
        config,
        fleets,
        storage,
        ports(),
        running.contains(Role.ACTUATOR)
            ? cluster.options(storage, dryRun, config.timing(), environment())
            : null,
        scaler(),
        dryRun,
        hubAddress,
        null);
  }

  private Plan joining(Config config) {
    if (roles.stream().anyMatch(role -> role != Role.ACTUATOR) || hub.address != null) {
      throw Failure.wrongUse(
          "A process with --hub is only an actuator. Pass --roles actuator, and no --hub-addr.");
    }
    if (kafka != null || config.kafka().bootstrapServers() != null || !config.fleets().isEmpty()) {
      throw Failure.wrongUse("With --hub, the hub has Kafka and the fleets. Leave them out here.");
    }
    JoinedActuator.Access access = hub.join(cluster.name, environment());
    Plan.Storage none = new Plan.Storage(null, DEFAULT_PREFIX, dataDir);
    return new Plan(
        Set.of(Role.ACTUATOR),
        config,
        List.of(),
        none,
        ports(),
        cluster.options(none, dryRun, config.timing(), environment()),
        ScalerOptions.DEFAULTS,
        dryRun,
        null,
        access);
  }

  private Plan.Ports ports() {
    return new Plan.Ports(
        requireNonNull(webhookAddress),
        allowUnsigned,
        adminAddress(),
        requireNonNull(brokerAddress));
  }

  private ScalerOptions scaler() {
    if (maxFormat < 1) {
      throw Failure.wrongUse("--max-format is " + maxFormat + ", but formats count from 1.");
    }
    Set<ScalerOptions.Place> places = new HashSet<>();
    for (String text : setAside) {
      Matcher place = Pattern.compile("(\\d{1,9}):(\\d{1,18})").matcher(text);
      if (!place.matches()) {
        throw Failure.wrongUse(
            "--set-aside is \""
                + text
                + "\". Write the partition and the offset as the scaler's log gives them, such as 0:1234.");
      }
      places.add(
          new ScalerOptions.Place(
              Integer.parseInt(place.group(1)), Long.parseLong(place.group(2))));
    }
    return new ScalerOptions(Math.min(maxFormat, Wire.FORMAT), places);
  }

  private void checkHearing(FleetConfig fleet, boolean fromFile) {
    if (!fleet.hearsOfJobs() && !allowUnsigned) {
      throw Failure.wrongUse(
          "Fleet %s has no way to hear of jobs. %s To accept unsigned webhooks, pass --allow-unsigned."
              .formatted(
                  fleet.name(),
                  fromFile
                      ? "Give it a token or an app for scale sets, or webhookSecrets."
                      : "Set GITHUB_WEBHOOK_SECRET_TOKEN to the hook's secret or GITHUB_TOKEN to a token for scale sets, or name fleets in a --config file."));
    }
  }

  private Plan.Storage storage(Config.Kafka file) {
    String prefix = prefixOf(topicPrefix, file);
    if (dryRun && topicPrefix == null) {
      // A file that spells out the default is most likely the live Runnel's own.
      if (prefix.equals(DEFAULT_PREFIX)) {
        prefix += "-dry-run";
      } else if (kafka != null || file.bootstrapServers() != null) {
        LOG.warn(
            "This dry run uses the topics under {}, as the configuration says. If a live Runnel does too, stop now and pass --topic-prefix.",
            prefix);
      }
    }
    return new Plan.Storage(
        kafka == null ? file.bootstrapServers() : Failure.check("--kafka", kafka, Forms::servers),
        prefix,
        dataDir);
  }

  private InetSocketAddress adminAddress() {
    if (arcMetricsAddress != null) {
      if (adminAddress == null && !arcMetricsAddress.equals("0")) {
        return Failure.check("--metrics-addr", arcMetricsAddress, Forms::address);
      }
      LOG.warn("--metrics-addr does not apply: metrics are served at --admin-addr.");
    }
    return adminAddress == null ? Forms.address("127.0.0.1:8080") : adminAddress;
  }
}
