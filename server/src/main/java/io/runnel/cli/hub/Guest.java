package io.runnel.cli.hub;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.runnel.actuator.ServedFleet;
import io.runnel.actuator.pool.Names;
import io.runnel.actuator.target.GitHubRegistrar;
import io.runnel.actuator.target.Registrar;
import io.runnel.cli.config.HubConfig;
import io.runnel.github.GitHub;
import io.runnel.schemas.Finding;
import io.runnel.schemas.PoolId;
import io.runnel.schemas.PoolSpec;
import io.runnel.schemas.Scope;
import io.runnel.schemas.SetId;
import io.runnel.schemas.event.ClusterReport;
import io.runnel.schemas.event.Event;
import io.runnel.schemas.wire.UnreadableException;
import io.runnel.schemas.wire.Wire;
import java.security.MessageDigest;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A cluster as the hub knows it: what its token may do, and how much of that. */
final class Guest {

  private static final int MAX_UNDER_WAY = 128;
  private static final int MAX_PLACES = 1_000;
  private static final Duration RECENT = Duration.ofMinutes(2);

  private record Place(String fleet, Scope scope, @Nullable SetId set) {}

  private record Refused(Instant at, int status, String why) {}

  final HubConfig.Cluster cluster;
  final Allowance requests = new Allowance(200, 2_000, "requests a second to the hub");

  /** These draw on the REST quota that all clusters share. */
  final Allowance classicErrands =
      new Allowance(1, 500, "request a second about runners outside scale sets");

  /** When each of its processes was last announced to the fleets. */
  final Map<String, Instant> announced = new HashMap<>();

  private final Map<Place, Registrar> registrars = new HashMap<>();

  private int underWay;

  /** Doctor reads these two. All else belongs to the event loop. */
  private volatile @Nullable Instant heardAt;

  private volatile @Nullable Refused refused;

  Guest(HubConfig.Cluster cluster) {
    this.cluster = cluster;
  }

  boolean isProvedBy(@Nullable String authorization) {
    byte[] given = String.valueOf(authorization).getBytes(UTF_8);
    return cluster.tokens().stream()
        .anyMatch(token -> MessageDigest.isEqual(given, ("Bearer " + token).getBytes(UTF_8)));
  }

  /** A request that is let in must {@link #leave}. */
  void enter() {
    heardAt = Instant.now();
    requests.spend(1);
    if (underWay >= MAX_UNDER_WAY) {
      throw new Refusal(
          429, "A cluster may have " + MAX_UNDER_WAY + " requests under way at the hub.");
    }
    underWay++;
  }

  /** For work that goes on even if its request hangs up. It must {@link #leave} too. */
  void linger() {
    underWay++;
  }

  void leave() {
    underWay--;
  }

  /** Reads a report, and refuses one that speaks for more than this cluster. */
  ClusterReport report(ServedFleet fleet, byte[] body) {
    Event.Input input;
    try {
      input = Wire.EVENT.decode(body).input();
    } catch (UnreadableException e) {
      throw new Refusal(400, String.valueOf(e.getMessage()));
    }
    if (!(input instanceof ClusterReport report)) {
      throw new Refusal(403, "A cluster may send only reports of its own pools.");
    }
    Stream<PoolId> pools =
        Stream.of(
                report.pools().stream().map(ClusterReport.PoolReport::id),
                report.runners().stream().map(ClusterReport.RunnerReport::pool),
                report.actions().stream().map(ClusterReport.RunnerAction::pool),
                report.removedPools().stream())
            .flatMap(ids -> ids);
    if (!report.cluster().equals(cluster.name()) || !pools.allMatch(this::isOwn)) {
      throw new Refusal(403, "This token speaks only for the cluster " + cluster.name() + ".");
    }
    for (ClusterReport.PoolReport pool : report.pools()) {
      Optional.ofNullable(pool.spec().scope())
          .ifPresent(scope -> check(scope, fleet.grants(pool.id().namespace(), scope)));
      PoolSpec.Runners names = pool.spec().runners();
      if (!Names.isUsual(names)
          || (pool.spec().target().equals("template")
              && !Names.taggedFor(cluster.name()).test(Names.newRunner(names)))) {
        throw new Refusal(
            403, "A pool names its runners in a way that this hub does not know. Upgrade the hub.");
      }
    }
    return report;
  }

  Registrar registrar(ServedFleet fleet, GitHub github, Scope scope, @Nullable SetId named) {
    check(
        scope,
        fleet.namespaces().isEmpty()
            || fleet.namespaces().stream().anyMatch(it -> ServedFleet.admits(it.scopes(), scope)));
    SetId set = named == null ? null : SetId.of(scope, named.group(), named.name());
    Place place = new Place(fleet.name(), scope, set);
    if (registrars.size() == MAX_PLACES && !registrars.containsKey(place)) {
      throw new Refusal(
          429, "A cluster may register runners in " + MAX_PLACES + " scopes and sets.");
    }
    return registrars.computeIfAbsent(
        place,
        unused ->
            new OwnRunners(
                GitHubRegistrar.of(github, scope, set), Names.taggedFor(cluster.name())));
  }

  void refused(Refusal refusal) {
    refused = new Refused(Instant.now(), refusal.status, String.valueOf(refusal.getMessage()));
  }

  Finding finding() {
    String subject = "hub: cluster " + cluster.name();
    Instant recently = Instant.now().minus(RECENT);
    Refused last = refused;
    Instant heard = heardAt;
    if (cluster.tokens().isEmpty()) {
      return Finding.warning(
          subject,
          "Its token is missing or empty, and so revoked.",
          "Give it a token, or take it out of hub.clusters.");
    } else if (last != null && last.at().isAfter(recently)) {
      return Finding.warning(
          subject,
          "A request in its name was refused: " + last.why(),
          last.status() == 401
              ? "Give the hub and the cluster the same token."
              : "Run runnel doctor in that cluster.");
    } else if (heard == null || heard.isBefore(recently)) {
      return Finding.warning(
          subject,
          "No request of it has reached this replica lately.",
          "Unless another replica serves it, run runnel doctor in that cluster, which tells a proxy from a certificate.");
    }
    return Finding.ok(subject, "Its token is accepted.");
  }

  private boolean isOwn(PoolId pool) {
    return pool.cluster().equals(cluster.name())
        && Names.isValid(pool.namespace())
        && Names.isValid(pool.name());
  }

  private void check(Scope scope, boolean granted) {
    if (!granted || !Names.isValid(scope) || !ServedFleet.admits(cluster.scopes(), scope)) {
      throw new Refusal(
          403,
          "That scope is not among those of the cluster "
              + cluster.name()
              + " under hub.clusters, or those of the fleet's namespaces.");
    }
  }
}
