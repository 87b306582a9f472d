package io.runnel.cli.run;

import static java.util.Objects.requireNonNull;

import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import io.runnel.actuator.Actuator;
import io.runnel.cli.admin.Backend;
import io.runnel.cli.admin.Unavailable;
import io.runnel.cli.hub.HubServer;
import io.runnel.cli.hub.JoinedActuator;
import io.runnel.github.GitHub;
import io.runnel.ingest.Diagnosis;
import io.runnel.ingest.FleetSources;
import io.runnel.ingest.Ingest;
import io.runnel.scaler.Decisions;
import io.runnel.scaler.NotReadyException;
import io.runnel.scaler.Scaler;
import io.runnel.schemas.Finding;
import io.runnel.schemas.PoolSpec;
import io.runnel.schemas.log.Events;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The roles as the admin port sees them, which opens before they start and closes after them. */
final class Services implements Backend {
  /** A role that the process does not have is null. */
  record Running(
      Events events,
      @Nullable Ingest ingest,
      @Nullable Scaler scaler,
      @Nullable Decisions decisions,
      @Nullable Actuator actuator) {}

  private final Plan plan;
  private final Map<String, FleetSources> sources;
  private final PrometheusMeterRegistry meters;
  private final Map<String, CheckRuns> checkRuns = new ConcurrentHashMap<>();
  private volatile @Nullable KafkaWatch kafka;
  private volatile @Nullable DataDirectory data;
  private volatile @Nullable HistoryKeeper history;
  private volatile @Nullable Running running;
  private volatile @Nullable HubServer hub;
  private volatile @Nullable JoinedActuator joined;
  private volatile String otherwise = "Runnel is starting.";

  Services(Plan plan, Map<String, FleetSources> sources, PrometheusMeterRegistry meters) {
    this.plan = plan;
    this.sources = sources;
    this.meters = meters;
  }

  void watch(KafkaWatch watch) {
    kafka = watch;
  }

  void watch(DataDirectory directory) {
    data = directory;
  }

  void watch(HistoryKeeper keeper) {
    history = keeper;
  }

  void watch(String fleet, CheckRuns checks) {
    checkRuns.put(fleet, checks);
  }

  void watch(HubServer server) {
    hub = server;
  }

  void joined(JoinedActuator actuator) {
    joined = actuator;
    otherwise = "The actuator has not joined its hub.";
  }

  void started(Running roles) {
    running = roles;
  }

  void stopping() {
    otherwise = "Runnel is stopping.";
    running = null;
    joined = null;
    kafka = null;
  }

  @Override
  public List<String> fleets() {
    return List.copyOf(sources.keySet());
  }

  @Override
  public List<String> obstacles() {
    List<String> obstacles = new ArrayList<>();
    Optional.ofNullable(kafka).flatMap(KafkaWatch::obstacle).ifPresent(obstacles::add);
    Running roles = running;
    Optional<Actuator> actuator = actuator();
    if (actuator.filter(it -> !it.isReady()).isPresent()) {
      obstacles.add("The actuator lacks its cluster, or an answer from a scaler.");
    }
    if (roles == null) {
      if (actuator.isEmpty()) {
        obstacles.add(otherwise);
      }
      return obstacles;
    }
    if (roles.ingest() != null && !roles.ingest().isReady()) {
      obstacles.add("Ingest cannot write to the log.");
    }
    if (roles.scaler() != null && !roles.scaler().isReady()) {
      obstacles.add(
          roles
              .scaler()
              .stall()
              .map(Finding::message)
              .orElse("The scaler has not caught up with the log."));
    }
    return obstacles;
  }

  @Override
  public String metrics() {
    Optional.ofNullable(running).map(Running::scaler).ifPresent(Scaler::refreshMetrics);
    return meters.scrape();
  }

  @Override
  public Scaler scaler() {
    return ofScalerRole(Running::scaler);
  }

  @Override
  public Decisions decisions() {
    return ofScalerRole(Running::decisions);
  }

  @Override
  public Events events() {
    return ofScalerRole(Running::events);
  }

  @Override
  public Optional<GitHub> github(String fleet) {
    return Optional.ofNullable(sources.get(fleet)).map(FleetSources::github);
  }

  @Override
  public List<Finding> findings(List<String> fleets) {
    List<Finding> findings = new ArrayList<>();
    List<String> obstacles = obstacles();
    String subject = "roles " + plan.roles();
    findings.add(
        obstacles.isEmpty()
            ? Finding.ok(subject, "Ready.")
            : Finding.fault(
                subject,
                String.join(" ", obstacles),
                "Mend the other faults. If there are none, wait a moment, and read this process's log."));
    if (plan.dryRun()) {
      findings.add(
          Finding.warning(
              "dry run",
              "Sizes are decided, and written to no cluster.",
              "To scale, start without --dry-run."));
    }
    Optional.ofNullable(kafka).map(KafkaWatch::finding).ifPresent(findings::add);
    Optional.ofNullable(data).map(DataDirectory::finding).ifPresent(findings::add);
    Optional.ofNullable(history).map(HistoryKeeper::findings).ifPresent(findings::addAll);
    Running roles = running;
    Optional<Scaler> scaler = Optional.ofNullable(roles).map(Running::scaler);
    scaler.flatMap(Scaler::stall).ifPresent(findings::add);
    scaler.flatMap(Scaler::heapWarning).ifPresent(findings::add);
    for (String fleet : fleets) {
      findings.addAll(Diagnosis.ofPools(requireNonNull(sources.get(fleet)), pools(fleet)));
      Optional.ofNullable(checkRuns.get(fleet)).map(CheckRuns::finding).ifPresent(findings::add);
      if (roles != null && roles.ingest() != null) {
        findings.addAll(roles.ingest().findings(fleet));
      }
    }
    Optional.ofNullable(hub).map(HubServer::findings).ifPresent(findings::addAll);
    Optional.ofNullable(joined).map(JoinedActuator::finding).ifPresent(findings::add);
    actuator().map(Actuator::findings).ifPresent(findings::addAll);
    return findings;
  }

  @Override
  public Optional<Actuator> actuator() {
    return Optional.ofNullable(running)
        .map(Running::actuator)
        .or(() -> Optional.ofNullable(joined).map(JoinedActuator::actuator));
  }

  private List<PoolSpec> pools(String fleet) {
    try {
      return scaler().view(fleet).pools().stream().map(pool -> pool.spec()).toList();
    } catch (NotReadyException | Unavailable e) {
      // Doctor says by itself that the pools were not examined.
      return List.of();
    }
  }

  private <T> T ofScalerRole(Function<Running, @Nullable T> part) {
    if (!plan.roles().contains(Role.SCALER)) {
      throw new Unavailable("This process has no scaler role. Ask one that has.");
    }
    Running roles = running;
    if (roles == null) {
      throw new Unavailable(otherwise + " Try again in a moment.");
    }
    return requireNonNull(part.apply(roles));
  }
}
