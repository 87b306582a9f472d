package io.runnel.actuator;

import static java.time.Duration.ofSeconds;
import static java.util.Objects.requireNonNull;

import io.runnel.actuator.cause.Inquiry;
import io.runnel.actuator.cause.Kubelet;
import io.runnel.actuator.cluster.Api;
import io.runnel.actuator.cluster.Cluster;
import io.runnel.actuator.cluster.RunnerPod;
import io.runnel.actuator.link.Link;
import io.runnel.actuator.pool.Declaration;
import io.runnel.actuator.pool.Kind;
import io.runnel.actuator.pool.Manifests;
import io.runnel.actuator.pool.Ref;
import io.runnel.actuator.target.Site;
import io.runnel.actuator.target.Target;
import io.runnel.actuator.template.Probe;
import io.runnel.actuator.work.Chores;
import io.runnel.actuator.work.Loop;
import io.runnel.schemas.PoolId;
import io.runnel.schemas.Reason;
import io.runnel.schemas.RunnerPhase;
import io.runnel.schemas.command.Command;
import io.runnel.schemas.log.FleetFormat;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tools.jackson.databind.JsonNode;

/** Everything that happens under one pool's name: declare, report, apply, show. */
final class PoolLoop {
  private static final Logger LOG = LoggerFactory.getLogger(PoolLoop.class);

  /** Changes wake the loop at once. This catches what only time changes. */
  private static final Duration RESYNC = ofSeconds(5);

  /** The same for a pool that has had nothing to do for this long. */
  private static final Duration AT_REST = ofSeconds(30);

  /** A target keeps its memory for as long as these stay the same. */
  private record Binding(ServedFleet fleet, @Nullable Ref target, boolean hra, boolean writing) {}

  private record Bound(Binding binding, Target target, Pass pass) {}

  private final PoolId id;
  private final Installation installation;
  private final Catalog catalog;
  private final Cluster cluster;
  private final Api api;
  private final Consumer<PoolLoop> idle;
  private final Loop loop;
  private final Inquiry inquiry;
  private final Map<Kind, Status> statuses = new EnumMap<>(Kind.class);
  private final Instant formatAwaitedUntil = Instant.now().plusSeconds(10);
  private @Nullable Bound bound;
  private String compared = "";
  private Instant activeAt = Instant.now();
  private volatile Predicate<RunnerPod> selector = pod -> false;
  private volatile @Nullable List<Summary> summaries;
  private volatile @Nullable Site means;
  private volatile @Nullable Probe probe;

  /** The loop calls idle when nothing has its name any more. */
  PoolLoop(
      PoolId id,
      Installation installation,
      Catalog catalog,
      Cluster cluster,
      Api api,
      Consumer<PoolLoop> idle) {
    this.id = id;
    this.installation = installation;
    this.catalog = catalog;
    this.cluster = cluster;
    this.api = api;
    this.idle = idle;
    this.loop = new Loop(installation.threads().pools(), this::run);
    this.inquiry =
        new Inquiry(
            new Kubelet(api, id.namespace()),
            new Chores(id.toString(), installation.threads()::inquire, loop));
  }

  PoolId id() {
    return id;
  }

  void wake() {
    loop.wake();
  }

  boolean stopUnlessWoken() {
    return loop.stopUnlessWoken();
  }

  boolean selects(RunnerPod pod) {
    return selector.test(pod);
  }

  boolean hasTarget(Ref object) {
    return summaries().stream().anyMatch(summary -> object.equals(summary.pool().target()));
  }

  /** False until the first pass has told the link all that there is to tell. */
  boolean hasRun() {
    return summaries != null;
  }

  List<Summary> summaries() {
    return Objects.requireNonNullElse(summaries, List.of());
  }

  /** The last one that was started. */
  @Nullable Probe probe() {
    return probe;
  }

  /** Starts one, unless one is under way. Throws an IllegalArgumentException, fit to show. */
  synchronized Probe startProbe() {
    Probe last = probe;
    if (last != null && !last.isDone()) {
      return last;
    }
    Site site = means;
    Declaration pool =
        summaries().stream()
            .filter(it -> it.fleet() != null)
            .map(Summary::pool)
            .findFirst()
            .orElse(null);
    if (site == null || pool == null || pool.trouble() != null) {
      throw new IllegalArgumentException(
          id + " cannot start runners. Mend what runnel doctor says of it.");
    } else if (!pool.ownsPods()) {
      throw new IllegalArgumentException(
          "Runnel starts no runner of "
              + id
              + " itself, so it cannot probe one. Name a pool with a template.");
    } else if (!site.api().mayWrite()) {
      throw new IllegalArgumentException("This actuator may not write now, as in a dry run.");
    }
    Probe next =
        new Probe(
            site,
            installation.name(),
            pool,
            () -> {
              Command.Scale order = site.link().standing(id).order();
              return order != null && order.reserved() > 0;
            });
    Thread thread = new Thread(next, "probe");
    thread.setDaemon(true);
    thread.start();
    probe = next;
    return next;
  }

  private void run() {
    List<Summary> found = new ArrayList<>();
    try {
      Catalog.Entry entry = catalog.find(id.namespace(), id.name());
      Catalog.Member member = entry.member();
      if (bound != null && (member == null || !member.fleet().equals(bound.binding().fleet()))) {
        installation.link(bound.binding().fleet()).remove(id);
        bound = null;
        selector = pod -> false;
      }
      if (member != null) {
        Declaration pool = inFormat(member.pool(), installation.link(member.fleet()).format());
        if (pool == null) {
          return;
        }
        found.add(pass(pool, member.fleet()));
      }
      entry.refused().forEach(manifest -> found.add(refuse(manifest)));
    } catch (Cluster.NotListedException e) {
      loop.wakeIn(RESYNC);
      return;
    } catch (RuntimeException e) {
      // A pool that cannot be read must not keep the others from being reported.
      summaries = summaries();
      throw e;
    }
    summaries = found;
    if (found.isEmpty()) {
      idle.accept(this);
    } else {
      Instant now = Instant.now();
      activeAt = found.stream().allMatch(this::hasNothingToDo) ? activeAt : now;
      loop.wakeIn(now.isAfter(activeAt.plus(AT_REST)) ? AT_REST : RESYNC);
    }
  }

  private boolean hasNothingToDo(Summary summary) {
    return summary.order() != null
        && summary.order().reserved() + summary.order().running() == 0
        && summary.size() == summary.order().desired()
        && summary.trouble() == null
        && summary.pool().kind() != Kind.CONFIG_MAP
        && cluster.pods(id.namespace()).stream()
            .filter(selector)
            .allMatch(pod -> pod.phase() == RunnerPhase.READY);
  }

  /**
   * A scaler of format 1 would take a set's pool for a classic one, so the pool stays shut. Null
   * just after a start, when the format is about to be heard or raised, and shutting would move its
   * jobs.
   */
  private @Nullable Declaration inFormat(Declaration pool, FleetFormat format) {
    if (pool.spec().scaleSet() == null || format.format() > 1) {
      return pool;
    }
    loop.wakeIn(Duration.ofMillis(500));
    if (Instant.now().isBefore(formatAwaitedUntil)) {
      return null;
    }
    return pool.troubled(
        Reason.TARGET_MISSING,
        "A scale set needs format 2, and the fleet is waiting for %s. Upgrade every scaler, and the pool starts by itself."
            .formatted(format.waitingFor()));
  }

  private Summary pass(Declaration pool, ServedFleet fleet) {
    Link link = installation.link(fleet);
    Binding binding =
        new Binding(
            fleet,
            pool.target(),
            pool.kind() == Kind.HRA,
            installation.mayWrite() && !link.isRefused());
    Bound current = bind(binding, pool, link);
    String prefix = pool.spec().runners().namePrefix();
    selector =
        current
            .target()
            .selector(pool)
            .or(pod -> !prefix.isEmpty() && pod.madeBy().startsWith(prefix));
    Instant now = Instant.now();
    Summary summary = current.pass().run(pool, this::pods, binding.writing(), now);
    show(summary, link, current.target(), now);
    return summary;
  }

  private Pass.Pods pods() {
    return new Pass.Pods(cluster.podsVersion(id.namespace()), cluster.pods(id.namespace()));
  }

  private Bound bind(Binding binding, Declaration pool, Link link) {
    if (bound == null || !bound.binding().equals(binding)) {
      Site site =
          new Site(
              id,
              api.writingWhile(() -> installation.mayWrite() && !link.isRefused()),
              cluster,
              binding.fleet(),
              link,
              loop,
              installation.threads().calls(),
              installation.options().timing());
      Target target = installation.targets(binding.fleet()).create(pool, site);
      bound = new Bound(binding, target, new Pass(site, link, target, inquiry));
      means = site;
    }
    return bound;
  }

  private void show(Summary summary, Link link, Target target, Instant now) {
    if (!installation.leading().getAsBoolean()) {
      return;
    }
    Command.Scale order = summary.order();
    if (order != null && installation.options().dryRun()) {
      compare(
          "Runnel wants %d, and %s has %d."
              .formatted(order.desired(), summary.pool().spec().target(), summary.size()));
    }
    Status status = status(summary.pool());
    status.found(summary.size());
    if (link.isRefused()) {
      status.show(summary, new Status.Readiness("ClusterRefused", link.refusal()), false, now);
    } else if (summary.trouble() != null) {
      status.show(summary, Status.Readiness.of(summary.trouble()), false, now);
    } else if (order != null) {
      status.show(summary, Status.Readiness.under(order), target.isInABurst(), now);
    } else if (link.isHolding()) {
      status.show(summary, Status.Readiness.HOLDING, false, now);
    }
  }

  private void compare(String sizes) {
    if (!sizes.equals(compared)) {
      compared = sizes;
      LOG.info("{}: dry run: {}", id, sizes);
    }
  }

  private Summary refuse(Declaration manifest) {
    Summary summary = Summary.refused(manifest);
    // A pool that names a fleet unknown here may be another installation's, which then speaks for
    // it.
    JsonNode status = manifest.manifest().path("status");
    boolean servedElsewhere =
        Manifests.text(status, "fleet").equals(manifest.fleet())
            && installation.fleets().stream()
                .noneMatch(fleet -> fleet.name().equals(manifest.fleet()));
    if (installation.leading().getAsBoolean() && !servedElsewhere) {
      status(manifest)
          .show(
              summary,
              Status.Readiness.of(requireNonNull(manifest.trouble())),
              false,
              Instant.now());
    }
    return summary;
  }

  private Status status(Declaration pool) {
    return statuses.computeIfAbsent(
        pool.kind(),
        kind ->
            new Status(
                api.writingWhile(installation::mayWrite),
                cluster,
                loop,
                installation.options().poolFiles() == null));
  }
}
