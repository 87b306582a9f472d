package io.runnel.cli.install;

import io.runnel.cli.command.Failure;
import io.runnel.cli.config.Config;
import io.runnel.cli.config.Forms;
import io.runnel.cli.config.Secret;
import io.runnel.cli.hub.HubClient;
import io.runnel.cli.hub.JoinedActuator;
import io.runnel.cli.run.Role;
import io.runnel.cli.run.Server;
import io.runnel.github.Endpoint;
import io.runnel.github.NoProxy;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Option;

/** Whether this process serves a hub, or joins one. */
final class HubFlags {
  private static final Logger LOG = LoggerFactory.getLogger(HubFlags.class);

  @Option(
      names = "--hub-addr",
      paramLabel = "ADDR",
      descriptionKey = "RUNNEL_HUB_ADDR",
      description =
          "Serve the hub here, for the clusters under hub.clusters. It needs the ingest role. Default: off. Variable: RUNNEL_HUB_ADDR.")
  @Nullable InetSocketAddress address;

  @Option(
      names = "--hub",
      paramLabel = "URL",
      descriptionKey = "RUNNEL_HUB",
      description =
          "Join this hub as an actuator, with no Kafka and no configuration file. Variable: RUNNEL_HUB.")
  @Nullable String url;

  @Option(
      names = "--hub-token-file",
      paramLabel = "FILE",
      description = "This cluster's token for the hub. It is read again when it changes.")
  @Nullable String tokenFile;

  @Option(
      names = "--hub-ca-file",
      paramLabel = "FILE",
      description = "PEM certificates to trust for the hub, besides the JVM's own.")
  @Nullable String caFile;

  @Option(
      names = "--hub-namespaces",
      paramLabel = "NAME",
      split = ",",
      description = "Serve only these of the namespaces that the hub's fleets have.")
  List<String> namespaces = new ArrayList<>();

  /** Null unless this process serves the hub. */
  @Nullable InetSocketAddress served(Set<Role> roles, Config config) {
    if (tokenFile != null || caFile != null || !namespaces.isEmpty()) {
      throw Failure.wrongUse(
          "--hub-token-file, --hub-ca-file and --hub-namespaces are for joining a hub. Add --hub URL.");
    }
    if (address != null && !roles.contains(Role.INGEST)) {
      throw Failure.wrongUse("--hub-addr needs the ingest role. Add it to --roles.");
    }
    if (address != null && config.hub().clusters().isEmpty()) {
      throw Failure.wrongUse(
          "--hub-addr is given, but no cluster may join. List them under hub.clusters in a --config file.");
    }
    return address;
  }

  JoinedActuator.Access join(@Nullable String cluster, Map<String, String> environment) {
    if (cluster == null || tokenFile == null) {
      throw Failure.wrongUse(
          "--hub needs --cluster NAME and --hub-token-file FILE, as the hub has them under hub.clusters.");
    }
    URI hub = Failure.check("--hub", Objects.requireNonNull(url), Forms::root);
    if (hub.getScheme().equals("http") && !NoProxy.isLoopback(hub)) {
      LOG.warn(
          "{} is not encrypted: the token and the runners' configurations travel in the clear.",
          hub);
    }
    Secret token =
        Failure.check("--hub-token-file", tokenFile, file -> Secret.inFile(Path.of(file)));
    Secret authority =
        caFile == null
            ? null
            : Failure.check("--hub-ca-file", caFile, file -> Secret.certificatesIn(Path.of(file)));
    String name = Failure.check("--cluster", cluster, Forms::name);
    return new JoinedActuator.Access(
        Failure.check(
            "The proxy",
            "",
            none ->
                new HubClient(
                    new Endpoint(hub, authority, environment), token, name, Server.version())),
        namespaces.stream()
            .map(it -> Failure.check("--hub-namespaces", it, Forms::namespace))
            .toList());
  }
}
