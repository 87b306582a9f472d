package io.runnel.actuator;

import static java.util.Objects.requireNonNull;

import io.runnel.actuator.cluster.Api;
import io.runnel.actuator.cluster.Cluster;
import io.runnel.actuator.pool.Declaration;
import io.runnel.actuator.pool.Declarations;
import io.runnel.actuator.pool.FleetReach;
import io.runnel.actuator.pool.Hras;
import io.runnel.actuator.pool.Kind;
import io.runnel.actuator.pool.Manifests;
import io.runnel.actuator.pool.Names;
import io.runnel.actuator.pool.PoolFiles;
import io.runnel.actuator.pool.Ref;
import io.runnel.actuator.template.Anchor;
import io.runnel.actuator.yaml.Problems;
import io.runnel.schemas.Reason;
import io.runnel.schemas.Scope;
import io.runnel.schemas.Trouble;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** Says which pool a name stands for in this installation, and which fleet it belongs to. */
final class Catalog {
  /** A pool that is declared to its fleet. */
  record Member(Declaration pool, ServedFleet fleet) {}

  /**
   * All that claims one name.
   *
   * @param refused manifests that are no pool, each with its trouble
   */
  record Entry(@Nullable Member member, List<Declaration> refused) {}

  private final ActuatorOptions options;
  private final List<ServedFleet> fleets;
  private final @Nullable Cluster cluster;
  private final Declarations declarations;

  Catalog(
      ActuatorOptions options,
      List<ServedFleet> fleets,
      @Nullable Cluster cluster,
      String clusterUid) {
    PoolFiles files = options.poolFiles();
    Manifests manifests =
        files == null
            ? requireNonNull(cluster)
            : cluster == null ? files : new FilesOverCluster(files, cluster);
    this.options = options;
    this.fleets = fleets;
    this.cluster = cluster;
    this.declarations =
        new Declarations(
            manifests,
            options.cluster() + "/" + clusterUid,
            options.adoptHras() || files != null,
            fleets.stream().anyMatch(it -> it.joined() != null)
                ? Names.tagOf(options.cluster())
                : "");
  }

  Entry find(String namespace, String name) {
    Member member = null;
    List<Declaration> refused = new ArrayList<>();
    for (Declaration claim : declarations.find(namespace, name, new Problems())) {
      List<ServedFleet> candidates = FleetReach.candidates(claim, fleets);
      if (candidates.size() != 1) {
        refused.add(claim.withTrouble(new Trouble(Reason.INVALID_POOL, noFleet(claim))));
      } else if (member != null) {
        refused.add(claim);
      } else {
        member = new Member(check(claim, candidates.get(0)), candidates.get(0));
      }
    }
    Member leftover = leftover(namespace, name, member);
    if (leftover != null && member != null) {
      String message =
          "The runners of an earlier pool of this name are still draining. This one starts when they have gone.";
      refused.add(member.pool().troubled(Reason.CONFLICT, message));
    }
    return new Entry(leftover != null ? leftover : member, refused);
  }

  /** Why an HRA is no pool, with the way out; null if it is one. */
  @Nullable String whyNotAdopted(JsonNode hra, String namespace) {
    try {
      return declarations.whyNotAdopted(hra, namespace);
    } catch (Cluster.NotListedException e) {
      return Hras.whyNotAdopted(hra, null);
    }
  }

  /** The pool that an anchor stands for, unless its RunnerPool still does. */
  private @Nullable Member leftover(String namespace, String name, @Nullable Member member) {
    if (cluster == null || options.dryRun()) {
      return null;
    }
    JsonNode anchor = cluster.get(Kind.CONFIG_MAP, namespace, Anchor.of(name).name());
    // A RunnerPool that may not be read has not been deleted.
    if (anchor == null
        || (options.poolFiles() == null && cluster.refusal(Kind.RUNNER_POOL, namespace) != null)) {
      return null;
    }
    Declaration pool =
        declarations.read(
            Kind.CONFIG_MAP, Anchor.asDrainingPool(anchor), namespace, new Problems());
    List<ServedFleet> candidates = FleetReach.candidates(pool, fleets);
    if (candidates.size() != 1
        || (member != null
            && member.pool().ownsPods()
            && member.fleet().equals(candidates.get(0)))) {
      return null;
    }
    return new Member(check(pool, candidates.get(0)), candidates.get(0));
  }

  private String noFleet(Declaration pool) {
    List<String> names =
        fleets.stream().filter(it -> it.covers(pool.namespace())).map(ServedFleet::name).toList();
    if (names.isEmpty()) {
      return "No fleet has namespace " + pool.namespace() + ". Add it to a fleet's namespaces.";
    }
    String field =
        pool.kind() == Kind.HRA ? "the annotation " + Declarations.FLEET_ANNOTATION : "spec.fleet";
    return "%s Set %s to one of: %s."
        .formatted(
            pool.fleet() == null
                ? "Several fleets have this namespace."
                : "This namespace has no fleet named " + Api.brief(pool.fleet()) + ".",
            field,
            String.join(", ", names));
  }

  private Declaration check(Declaration pool, ServedFleet fleet) {
    Scope scope = pool.spec().scope();
    if (scope != null && !fleet.grants(pool.namespace(), scope)) {
      String message =
          "Namespace %s may not register runners with %s. Add that to the namespace's scopes in fleet %s.";
      return pool.withoutScope()
          .troubled(
              Reason.PERMISSION_MISSING, message.formatted(pool.namespace(), scope, fleet.name()));
    }
    if (scope != null
        && fleet.joined() != null
        && !ServedFleet.admits(fleet.joined().scopes(), scope)) {
      String message =
          "The hub does not let this cluster serve the %s. Add that to the cluster's scopes under hub.clusters.";
      return pool.withoutScope().troubled(Reason.PERMISSION_MISSING, message.formatted(scope));
    }
    if (cluster == null) {
      return pool.withTrouble(null);
    }
    Ref target = pool.target();
    for (Kind kind : List.of(target != null ? target.kind() : Kind.POD, Kind.POD)) {
      Trouble refusal = cluster.refusal(kind, pool.namespace());
      if (refusal != null) {
        return pool.withTrouble(refusal);
      }
    }
    if (pool.kind() == Kind.HRA && cluster.get(Kind.HRA, pool.namespace(), pool.name()) == null) {
      return pool.troubled(
          Reason.TARGET_MISSING, "The cluster has no " + pool + ". Apply it there too.");
    }
    return pool.ownsPods() && !options.dryRun() ? checkTemplate(pool, fleet, cluster) : pool;
  }

  private static Declaration checkTemplate(Declaration pool, ServedFleet fleet, Cluster cluster) {
    if (fleet.registrars() == null) {
      String message =
          "A pool with a template registers its runners at GitHub. Give fleet %s a token or an app.";
      return pool.troubled(Reason.PERMISSION_MISSING, message.formatted(fleet.name()));
    }
    Trouble refusal = cluster.refusal(Kind.CONFIG_MAP, pool.namespace());
    return refusal == null ? pool : pool.troubled(refusal.reason(), refusal.message());
  }

  /** The files say which pools there are, and the cluster what their targets are like. */
  private record FilesOverCluster(PoolFiles files, Cluster cluster) implements Manifests {
    @Override
    public @Nullable JsonNode get(Kind kind, String namespace, String name) {
      return (kind == Kind.RUNNER_POOL || kind == Kind.HRA ? files : cluster)
          .get(kind, namespace, name);
    }

    @Override
    public Collection<JsonNode> list(Kind kind, String namespace) {
      return (kind == Kind.RUNNER_POOL ? files : cluster).list(kind, namespace);
    }
  }
}
