package io.runnel.actuator;

import static java.util.Objects.requireNonNull;

import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.runnel.actuator.cluster.Api;
import io.runnel.actuator.cluster.ApiException;
import io.runnel.actuator.cluster.Lease;
import io.runnel.actuator.link.Commands;
import io.runnel.actuator.link.Link;
import io.runnel.actuator.link.LogCommands;
import io.runnel.actuator.pool.Declaration;
import io.runnel.actuator.pool.Kind;
import io.runnel.actuator.pool.Names;
import io.runnel.actuator.pool.PoolFiles;
import io.runnel.actuator.template.Probe;
import io.runnel.actuator.template.Sweeps;
import io.runnel.actuator.work.Loop;
import io.runnel.schemas.Finding;
import io.runnel.schemas.Internal;
import io.runnel.schemas.PoolId;
import io.runnel.schemas.event.ClusterReport;
import io.runnel.schemas.log.Events;
import io.runnel.schemas.log.Log;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Serves one cluster. It starts at once and keeps trying whatever is not there yet: the API server,
 * a CRD, a permission, the Lease or the scaler. {@link #findings} says what it is waiting for.
 */
public final class Actuator implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Actuator.class);
  private static final Duration WHILE_STARTING = Duration.ofMillis(50);
  private static final String NO_UID = "dry-run";

  private final Installation installation;
  private final Commands commands;
  private final Loop control;
  private final @Nullable Api api;
  private final @Nullable Lease lease;
  private final Set<String> logged = new HashSet<>();
  private volatile @Nullable Pools pools;
  private volatile @Nullable ApiException obstacle;
  private volatile List<Summary> fromFiles = List.of();
  private volatile boolean declared;
  private volatile boolean reporting;
  private String clusterUid = NO_UID;
  private boolean standingBy;
  private List<Link> holding = List.of();

  public static Actuator start(
      ActuatorOptions options,
      List<ServedFleet> fleets,
      Log log,
      Events events,
      MeterRegistry meters) {
    Set<String> names = fleets.stream().map(ServedFleet::name).collect(Collectors.toSet());
    Commands commands = new LogCommands(log, names, options.cluster(), meters);
    return start(options, fleets, log.settings().topicPrefix(), commands, events, meters);
  }

  /** The name is the topic prefix, which tells this installation's objects from another's. */
  @Internal
  public static Actuator start(
      ActuatorOptions options,
      List<ServedFleet> fleets,
      String name,
      Commands commands,
      Events events,
      MeterRegistry meters) {
    Actuator actuator = new Actuator(options, fleets, name, commands, events, meters);
    commands.onUnreadable(
        fleet -> requireNonNull(actuator.installation.links().get(fleet)).resync());
    commands.follow(
        (fleet, orders) -> requireNonNull(actuator.installation.links().get(fleet)).accept(orders));
    actuator.control.wake();
    return actuator;
  }

  private Actuator(
      ActuatorOptions options,
      List<ServedFleet> fleets,
      String name,
      Commands commands,
      Events events,
      MeterRegistry meters) {
    Threads threads = new Threads();
    Map<String, Link> links = new LinkedHashMap<>();
    Map<String, Targets> targets = new HashMap<>();
    for (ServedFleet fleet : fleets) {
      Link link =
          new Link(
              fleet.name(),
              options.cluster(),
              options.timing().clusterTimeout(),
              events,
              meters,
              threads.control(),
              this::wake);
      links.put(fleet.name(), link);
      targets.put(fleet.name(), new Targets(name, new Sweeps(threads.sweeps())));
      Gauge.builder("runnel.actuator.holding", () -> link.isHolding() ? 1 : 0)
          .tag("fleet", fleet.name())
          .register(meters);
    }
    this.installation =
        new Installation(
            name, options, List.copyOf(fleets), links, targets, threads, this::isLeading);
    this.commands = commands;
    this.control = new Loop(threads.control(), this::step);
    this.api = options.client() == null ? null : Api.of(options.client(), meters);
    this.lease =
        api == null || options.dryRun()
            ? null
            : new Lease(api, options.namespace(), Names.safe(name + "-actuator"));
    Gauge.builder("runnel.actuator.leader", () -> isLeading() ? 1 : 0).register(meters);
  }

  /** A standby is ready when it could take over, and the leader when the scaler answers it. */
  public boolean isReady() {
    if (!reporting) {
      return declared && obstacle == null && lease != null && lease.isAnothers();
    }
    return isLeading() && installation.links().values().stream().allMatch(Link::isCurrent);
  }

  /** For doctor. It asks the API server about permissions, so it blocks for a moment. */
  public List<Finding> findings() {
    List<Finding> findings = new ArrayList<>();
    Pools known = pools;
    ApiException failure = obstacle;
    if (failure != null) {
      findings.add(obstacle(failure));
    } else if (reporting) {
      commands.stall().ifPresent(findings::add);
      installation.links().forEach((fleet, link) -> findings.add(Diagnosis.link(fleet, link)));
    } else if (declared && lease != null) {
      findings.add(
          Finding.ok("actuator", "It stands by while " + lease.holder() + " holds the Lease."));
    } else if (known != null && known.areHidden()) {
      findings.add(
          Finding.fault(
              "actuator",
              "It reports nothing while it may list no pool, so the pools keep their size.",
              "Grant the permission that is named. No restart is needed."));
    } else {
      findings.add(
          Finding.warning("actuator", "It has not read the cluster yet.", "Wait a moment."));
    }
    if (known != null && api != null) {
      findings.addAll(Diagnosis.pools(installation, known, api));
    }
    fromFiles.forEach(refused -> findings.add(Diagnosis.pool(refused, true)));
    return findings;
  }

  /** Throws an IllegalArgumentException, fit to show. */
  @Internal
  public Probe startProbe(String pool) {
    Pools known = pools;
    if (known == null) {
      throw new IllegalArgumentException("The actuator has no cluster. runnel doctor says why.");
    }
    if (lease != null && lease.isAnothers()) {
      throw new IllegalArgumentException(
          "This actuator stands by. Ask " + lease.holder() + ", which holds the Lease.");
    }
    return known.named(pool).startProbe();
  }

  /** The last one of each pool. */
  @Internal
  public List<Probe> probes() {
    Pools known = pools;
    return known == null ? List.of() : known.probes();
  }

  /** Leaves every pool as it is, and hands the Lease on. */
  @Override
  public void close() {
    commands.close();
    installation.threads().close();
    reporting = false;
    declared = false;
    Pools known = pools;
    if (known != null) {
      known.close();
    }
    if (lease != null) {
      lease.release();
    }
  }

  private boolean isLeading() {
    return reporting && (lease == null || lease.isHeld());
  }

  private void step() {
    try {
      declared = declared || declare();
      if (declared && lease != null) {
        lease.poll();
      }
      obstacle = null;
    } catch (ApiException e) {
      obstacle = e;
    }
    boolean leads = declared && (lease == null || lease.isHeld());
    if (leads != reporting) {
      lead(leads);
    }
    logWhatIsNew();
    Pools known = pools;
    List<Link> held = holding;
    holding = installation.links().values().stream().filter(Link::isHolding).toList();
    if (known != null && !holding.equals(held)) {
      known.wakeAll();
    }
    boolean refused = obstacle != null || (known != null && known.areHidden());
    control.wakeIn(declared || refused ? Lease.POLL_INTERVAL : WHILE_STARTING);
  }

  /** True once every pool has been declared, so that a snapshot is whole. */
  private boolean declare() {
    ActuatorOptions options = installation.options();
    if (api == null) {
      declareFiles(requireNonNull(options.poolFiles()));
      return true;
    }
    if (pools == null) {
      clusterUid = identify(api, options);
      pools = new Pools(installation, requireNonNull(options.client()), api, clusterUid);
      pools.start();
    }
    return pools.areDeclared();
  }

  /** The UID of the actuator's own namespace stands for the cluster's: a Role can grant it. */
  private static String identify(Api api, ActuatorOptions options) {
    try {
      return api.require(Kind.NAMESPACE, "", options.namespace()).at("/metadata/uid").asString("");
    } catch (ApiException e) {
      if (options.dryRun() && (e.status() == 403 || e.status() == 404)) {
        return NO_UID;
      }
      throw e;
    }
  }

  private void declareFiles(PoolFiles files) {
    Catalog catalog = new Catalog(installation.options(), installation.fleets(), null, clusterUid);
    List<Summary> refused = new ArrayList<>();
    for (Declaration listed : files.pools()) {
      Catalog.Entry entry = catalog.find(listed.namespace(), listed.name());
      Catalog.Member member = entry.member();
      if (member != null) {
        Declaration pool = member.pool();
        PoolId id = pool.id(installation.options().cluster());
        installation
            .link(member.fleet())
            .declare(new ClusterReport.PoolReport(id, pool.spec(), 0, pool.trouble()));
      }
      for (Declaration manifest : entry.refused()) {
        LOG.warn("{}: {}", manifest, requireNonNull(manifest.trouble()).message());
        refused.add(Summary.refused(manifest));
      }
    }
    fromFiles = refused;
  }

  private void lead(boolean leads) {
    for (Link link : installation.links().values()) {
      if (leads) {
        link.open(clusterUid, () -> lease == null ? 0 : lease.term());
      } else {
        link.close();
      }
    }
    reporting = leads;
    if (leads && lease != null) {
      LOG.info("This actuator holds the Lease of cluster {}", installation.options().cluster());
    } else if (!leads) {
      LOG.warn("This actuator has lost the Lease, and writes nothing until it has it again");
    }
    Pools known = pools;
    if (known != null) {
      known.wakeAll();
    }
  }

  private void logWhatIsNew() {
    List<Finding> faults = new ArrayList<>();
    ApiException failure = obstacle;
    if (failure != null) {
      faults.add(obstacle(failure));
    }
    Pools known = pools;
    if (known != null) {
      faults.addAll(Diagnosis.watches(known));
    }
    List<String> lines = faults.stream().map(fault -> fault.message() + " " + fault.fix()).toList();
    logged.retainAll(lines);
    lines.stream().filter(logged::add).forEach(line -> LOG.warn("{}", line));
    boolean standsBy = lease != null && lease.isAnothers();
    if (standsBy && !standingBy) {
      LOG.info("This actuator stands by while another holds the Lease");
    }
    standingBy = standsBy;
  }

  private Finding obstacle(ApiException failure) {
    String namespace = installation.options().namespace();
    String fix =
        switch (failure.status()) {
          case 403 ->
              "In namespace %s, let Runnel get the namespace itself, and get, create and patch leases."
                  .formatted(namespace);
          case 404 -> "Create namespace " + namespace + ", which is to hold the actuator's Lease.";
          default -> "Check the kubeconfig, and that the API server is up.";
        };
    return Finding.fault("cluster", String.valueOf(failure.getMessage()), fix);
  }

  private void wake(PoolId pool) {
    Pools known = pools;
    if (known != null) {
      known.wake(pool);
    }
  }
}
