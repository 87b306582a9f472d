package io.runnel.cli.run;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.micrometer.core.instrument.binder.jvm.JvmMemoryMetrics;
import io.micrometer.core.instrument.binder.system.ProcessorMetrics;
import io.micrometer.core.instrument.binder.system.UptimeMetrics;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import io.runnel.actuator.Actuator;
import io.runnel.actuator.ActuatorOptions;
import io.runnel.actuator.ServedFleet;
import io.runnel.cli.admin.AdminServer;
import io.runnel.cli.broker.EmbeddedBroker;
import io.runnel.cli.config.AdminConfig;
import io.runnel.cli.config.Config;
import io.runnel.cli.config.FleetConfig;
import io.runnel.cli.config.HubConfig;
import io.runnel.cli.config.RegistryConfig;
import io.runnel.cli.hub.Hub;
import io.runnel.cli.hub.HubServer;
import io.runnel.cli.hub.JoinedActuator;
import io.runnel.github.GitHub;
import io.runnel.ingest.FleetSources;
import io.runnel.ingest.Ingest;
import io.runnel.scaler.Changelogs;
import io.runnel.scaler.Decisions;
import io.runnel.scaler.Scaler;
import io.runnel.scaler.ScalerOptions;
import io.runnel.schemas.Internal;
import io.runnel.schemas.event.Settings;
import io.runnel.schemas.log.Announcer;
import io.runnel.schemas.log.EventWriter;
import io.runnel.schemas.log.Events;
import io.runnel.schemas.log.KafkaSettings;
import io.runnel.schemas.log.Log;
import io.runnel.schemas.log.Member;
import io.runnel.schemas.wire.Wire;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;
import org.apache.kafka.common.utils.Utils;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Starts what a plan asks for, and closes it in the opposite order. One thread does both. */
public final class Server implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Server.class);
  private static final Duration READY_POLL = Duration.ofMillis(50);
  private static final Duration SLOW_START = Duration.ofSeconds(20);

  private final Plan plan;
  private final CompletableFuture<Void> stop;
  private final PrometheusMeterRegistry meters =
      new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
  private final Map<String, FleetSources> sources = new LinkedHashMap<>();
  private final Deque<AutoCloseable> opened = new ArrayDeque<>();
  private final Services services;
  private @Nullable DataDirectory data;
  private String adminUrl = "";
  private @Nullable String webhookUrl;

  /** Waiting ends when {@code stop} completes. A role that cannot go on fails it. */
  public Server(Plan plan, CompletableFuture<Void> stop) {
    this.plan = plan;
    this.stop = stop;
    plan.fleets().forEach(fleet -> sources.put(fleet.name(), fleet.connect(meters)));
    this.services = new Services(plan, sources, meters);
  }

  /** Returns when every role is ready, or it is time to stop. Call {@link #close} in any case. */
  public void start() {
    JoinedActuator.Access joins = plan.joins();
    if (joins != null) {
      startAdmin();
      services.joined(open(new JoinedActuator(joins, requireNonNull(plan.actuator()), meters)));
      announceWhenReady();
      return;
    }
    if (plan.storage().bootstrapServers() == null || plan.roles().contains(Role.SCALER)) {
      data = open(DataDirectory.lock(plan.storage().dataDir()));
      services.watch(data);
    }
    startAdmin();
    tryWebhookPort();
    KafkaSettings settings = kafka();
    KafkaWatch kafka = open(new KafkaWatch(settings));
    services.watch(kafka);
    if (await(() -> kafka.clusterId().isPresent())) {
      startRoles(openLog(settings), kafka.clusterId().orElseThrow());
      announceWhenReady();
    }
  }

  public String adminUrl() {
    return adminUrl;
  }

  /** Null if this process takes no webhooks. */
  public @Nullable String webhookUrl() {
    return webhookUrl;
  }

  @Override
  public void close() {
    services.stopping();
    while (!opened.isEmpty()) {
      AutoCloseable part = opened.pop();
      try {
        part.close();
      } catch (Exception e) {
        LOG.warn("{} did not close cleanly", part.getClass().getSimpleName(), e);
      }
    }
    meters.close();
  }

  static String show(InetSocketAddress address, int port) {
    return address.getAddress().isAnyLocalAddress()
        ? ":" + port
        : Utils.formatAddress(address.getHostString(), port);
  }

  private void startAdmin() {
    List.of(new JvmMemoryMetrics(), new ProcessorMetrics(), new UptimeMetrics())
        .forEach(binder -> binder.bindTo(meters));
    InetSocketAddress address = plan.ports().admin();
    try {
      AdminConfig admin = plan.config().admin();
      int port =
          open(AdminServer.start(address, plan.config().adminToken(), admin, services)).port();
      adminUrl = url(admin.tls() == null ? "http" : "https", address, port);
    } catch (IOException e) {
      throw CannotRun.listening("the admin API", "--admin-addr", address, e);
    }
    if (!address.getAddress().isLoopbackAddress()
        && plan.config().adminToken() == null
        && plan.config().admin().readers().isEmpty()) {
      LOG.warn(
          "The admin port is off loopback and there is no admin.token, so it serves only health and metrics.");
    }
  }

  /** So that a busy port is reported at once, and not after the broker has started. */
  private void tryWebhookPort() {
    InetSocketAddress address = plan.ports().webhook();
    if (plan.roles().contains(Role.INGEST)
        && (plan.ports().allowUnsigned()
            || plan.fleets().stream().anyMatch(fleet -> !fleet.webhookSecrets().isEmpty()))) {
      try {
        new ServerSocket(address.getPort(), 1, address.getAddress()).close();
      } catch (IOException e) {
        throw CannotRun.listening("webhooks", "--webhook-addr", address, e);
      }
    }
  }

  private KafkaSettings kafka() {
    Plan.Storage storage = plan.storage();
    if (storage.bootstrapServers() != null) {
      return plan.config().kafka().at(storage.bootstrapServers(), storage.topicPrefix());
    }
    InetSocketAddress address = plan.ports().broker();
    requireNonNull(data).explainHalts();
    Path directory = data.broker();
    EmbeddedBroker broker;
    try {
      broker = open(EmbeddedBroker.start(directory, address));
    } catch (IOException e) {
      throw CannotRun.listening("the embedded broker", "--embedded-kafka-addr", address, e);
    } catch (RuntimeException e) {
      throw new CannotRun(
          "The embedded broker did not start on " + directory + ": " + e.getMessage(), e);
    }
    LOG.info(
        "The embedded broker is at {}, with its data in {}.", broker.bootstrapServers(), directory);
    if (!address.getAddress().isLoopbackAddress()) {
      LOG.warn(
          "The embedded broker has no authentication: whoever reaches its port can read and write the log.");
    }
    return broker.settings(storage.topicPrefix(), plan.config().kafka().properties());
  }

  private Log openLog(KafkaSettings settings) {
    Config.Kafka wanted = plan.config().kafka();
    // Nobody else could create the embedded broker's topics.
    boolean create = wanted.create() || plan.storage().bootstrapServers() == null;
    Log log = create ? Log.create(settings) : Log.open(settings);
    if (!create && plan.roles().contains(Role.SCALER)) {
      Changelogs.check(log);
    }
    RegistryConfig registry = wanted.schemaRegistry();
    return registry == null ? log : log.registeredWith(registry.client(wanted.create()));
  }

  /** Ingest comes last, so that it is the first to stop and answers what it has taken. */
  private void startRoles(Log log, String clusterId) {
    EventWriter events = open(new EventWriter(log));
    int format = Math.min(plan.scaler().maxFormat(), log.framing().format());
    open(new Announcer(log, events, self(format), sources.keySet()));
    Scaler scaler = null;
    Decisions decisions = null;
    if (plan.roles().contains(Role.SCALER)) {
      DataDirectory directory = requireNonNull(data);
      directory.unpackRocksDb();
      scaler =
          open(
              Scaler.start(
                  log,
                  events,
                  settings(),
                  directory.stores(clusterId),
                  meters,
                  stop::completeExceptionally,
                  new ScalerOptions(format, plan.scaler().setAside())));
      decisions = open(new Decisions(log));
      startCheckRuns(scaler, decisions);
      services.watch(
          open(
              new HistoryKeeper(
                  plan.dryRun() ? plan.config().history().forADryRun() : plan.config().history(),
                  log,
                  events,
                  scaler,
                  services.fleets(),
                  meters)));
    }
    ActuatorOptions options = plan.actuator();
    Actuator actuator =
        options == null ? null : open(Actuator.start(options, served(), log, events, meters));
    Ingest ingest = plan.roles().contains(Role.INGEST) ? startIngest(log, events) : null;
    InetSocketAddress hub = plan.hubAddress();
    if (hub != null) {
      startHub(hub, log, events);
    }
    services.started(new Services.Running(events, ingest, scaler, decisions, actuator));
  }

  private void startCheckRuns(Scaler scaler, Decisions decisions) {
    for (FleetConfig fleet : plan.fleets()) {
      GitHub github = services.github(fleet.name()).orElse(null);
      if (fleet.checkRuns() != null && github != null && !plan.dryRun()) {
        services.watch(
            fleet.name(),
            open(new CheckRuns(fleet.name(), fleet.checkRuns(), github, scaler, decisions)));
      }
    }
  }

  /** In Kubernetes, the host's name is the pod's. */
  private Member self(int maxFormat) {
    String host = requireNonNullElse(System.getenv("HOSTNAME"), "localhost");
    return new Member(
        host + adminUrl.substring(adminUrl.lastIndexOf(':')),
        plan.roles().stream().map(Role::toString).toList(),
        version(),
        plan.roles().contains(Role.SCALER) ? maxFormat : Wire.FORMAT,
        Instant.now());
  }

  @Internal
  public static String version() {
    return requireNonNullElse(Server.class.getPackage().getImplementationVersion(), "unreleased");
  }

  private void startHub(InetSocketAddress address, Log log, EventWriter events) {
    HubConfig config = plan.config().hub();
    var served = new Hub.Served(served(), plan.config().timing(), plan.dryRun(), log, events);
    try {
      HubServer hub = open(new HubServer(address, config, served, version(), meters));
      services.watch(hub);
      LOG.info(
          "The hub is at {}, {}.",
          show(address, hub.port()),
          config.tls() == null ? "in plain HTTP" : "with TLS");
    } catch (IOException e) {
      throw CannotRun.listening("the hub", "--hub-addr", address, e);
    }
  }

  private Ingest startIngest(Log log, Events events) {
    InetSocketAddress address = plan.ports().webhook();
    var options =
        new Ingest.Options(
            address.getAddress().getHostAddress(),
            address.getPort(),
            plan.ports().allowUnsigned(),
            plan.dryRun());
    try {
      Events recorded = new IgnoredJobs(plan.config().history().ignoreLabels(), events);
      Ingest ingest =
          open(Ingest.start(options, List.copyOf(sources.values()), log, recorded, meters));
      webhookUrl = ingest.port() < 0 ? null : url("http", address, ingest.port());
      return ingest;
    } catch (UncheckedIOException e) {
      throw new CannotRun(String.valueOf(e.getMessage()), e);
    }
  }

  private Map<String, Settings> settings() {
    return plan.fleets().stream()
        .collect(
            Collectors.toMap(
                FleetConfig::name,
                fleet -> fleet.settings(plan.config().timing(), plan.fleets().size())));
  }

  private List<ServedFleet> served() {
    return plan.fleets().stream()
        .map(
            fleet ->
                new ServedFleet(
                    fleet.name(),
                    fleet.namespaces(),
                    requireNonNull(sources.get(fleet.name())).github()))
        .toList();
  }

  private void announceWhenReady() {
    Instant late = Instant.now().plus(SLOW_START);
    if (await(() -> services.obstacles().isEmpty() || Instant.now().isAfter(late))
        && !services.obstacles().isEmpty()) {
      LOG.warn(
          "Not ready yet. {} For more: runnel doctor --server {}",
          String.join(" ", services.obstacles()),
          adminUrl);
    }
    if (!await(() -> services.obstacles().isEmpty())) {
      return;
    }
    LOG.info(
        "Ready: {} for {}{}. {}Admin: {}",
        plan.roles().stream().map(Role::toString).collect(Collectors.joining(", ")),
        plan.joins() != null
            ? plan.joins().hub()
            : (sources.size() == 1 ? "fleet " : "fleets ") + String.join(", ", sources.keySet()),
        plan.dryRun() ? ", as a dry run" : "",
        webhookUrl == null
            ? ""
            : "Webhooks: "
                + webhookUrl
                + "/webhook/"
                + (sources.size() == 1 ? plan.fleets().get(0).name() : "FLEET")
                + " ",
        adminUrl);
  }

  /** False if it is time to stop first. */
  private boolean await(BooleanSupplier condition) {
    while (!stop.isDone() && !condition.getAsBoolean()) {
      LockSupport.parkNanos(READY_POLL.toNanos());
    }
    return !stop.isDone();
  }

  private static String url(String scheme, InetSocketAddress address, int port) {
    return scheme
        + "://"
        + (address.getAddress().isAnyLocalAddress() ? "localhost" : "")
        + show(address, port);
  }

  private <T extends AutoCloseable> T open(T part) {
    opened.push(part);
    return part;
  }
}
