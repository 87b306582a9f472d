package io.runnel.actuator.pool;

import io.runnel.actuator.yaml.Node;
import io.runnel.actuator.yaml.Problem;
import io.runnel.actuator.yaml.Problems;
import io.runnel.schemas.Internal;
import io.runnel.schemas.PoolSpec;
import io.runnel.schemas.Reason;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.MissingNode;

/** Says which pool a name stands for, and what is wrong with it. A pure function of manifests. */
public final class Declarations {
  /** On an HRA, which has no field for it. */
  public static final String FLEET_ANNOTATION = "runnel.io/fleet";

  /** The same for its price. */
  @Internal public static final String COST_ANNOTATION = "runnel.io/cost-per-hour";

  private static final Comparator<JsonNode> OLDEST_FIRST =
      Comparator.comparing(Declarations::createdAt).thenComparing(Manifests::nameOf);

  private final Manifests manifests;
  private final String cluster;
  private final String tag;
  private final boolean adoptHras;

  /** The cluster is any text that tells it from others; runner names carry its digest. */
  public Declarations(Manifests manifests, String cluster, boolean adoptHras) {
    this(manifests, cluster, adoptHras, "");
  }

  /** The same, with a {@link Names#tagOf tag} in the names of the runners that Runnel makes. */
  @Internal
  public Declarations(Manifests manifests, String cluster, boolean adoptHras, String tag) {
    this.tag = tag;
    this.manifests = manifests;
    this.cluster = cluster;
    this.adoptHras = adoptHras;
  }

  /** The manifests that claim this name. The first has it, and a second is refused. */
  public List<Declaration> find(String namespace, String name, Problems problems) {
    JsonNode pool = manifests.get(Kind.RUNNER_POOL, namespace, name);
    JsonNode hra = adoptHras ? manifests.get(Kind.HRA, namespace, name) : null;
    List<Declaration> claims = new ArrayList<>(2);
    if (hra != null && Hras.whyNotAdopted(hra, null) == null) {
      claims.add(read(Kind.HRA, hra, namespace, problems));
    }
    if (pool != null) {
      Declaration declared = read(Kind.RUNNER_POOL, pool, namespace, problems);
      boolean first =
          hra != null && declared.trouble() == null && OLDEST_FIRST.compare(pool, hra) < 0;
      claims.add(first ? 0 : claims.size(), declared);
    }
    if (claims.size() == 2) {
      String message = "%s has this pool's name. Rename or delete one of the two.";
      claims.set(1, claims.get(1).troubled(Reason.CONFLICT, message.formatted(claims.get(0))));
    }
    return claims;
  }

  /** Reads a RunnerPool or an HRA, or an anchor dressed as a RunnerPool. */
  public Declaration read(Kind kind, JsonNode manifest, String namespace, Problems problems) {
    Problems found = new Problems();
    Node root = manifests.open(manifest, found);
    Declaration pool =
        kind == Kind.HRA ? hra(root, namespace, found) : runnerPool(kind, root, namespace, found);
    found.list().forEach(problems::add);
    if (!found.isEmpty()) {
      String causes =
          found.list().stream().limit(5).map(Problem::message).collect(Collectors.joining(" "));
      return pool.troubled(Reason.INVALID_POOL, causes);
    }
    return pool.target() == null ? pool : checkTarget(pool, pool.target());
  }

  /** Why an HRA is no pool, with the way out; null if it is one. */
  public @Nullable String whyNotAdopted(JsonNode hra, String namespace) {
    return Hras.whyNotAdopted(hra, read(Kind.HRA, hra, namespace, new Problems()).spec().scope());
  }

  private Declaration runnerPool(Kind kind, Node root, String namespace, Problems problems) {
    String name = Manifests.nameOf(root.json());
    Node spec = root.get("spec");
    Ref target = RunnerPools.target(spec);
    boolean hooks = new Additions(spec).hasHooks();
    Workload workload =
        target == null
            ? RunnerPools.template(spec, Names.ofTemplate(cluster, tag, namespace, name, hooks))
            : workload(target, namespace, problems);
    PoolSpec read = RunnerPools.spec(name, spec, target, workload);
    return new Declaration(
        kind, root.json(), namespace, name, spec.get("fleet").text(), read, target, null);
  }

  private Declaration hra(Node root, String namespace, Problems problems) {
    String name = Manifests.nameOf(root.json());
    Node spec = root.get("spec");
    Ref target = Hras.target(spec);
    Ref assumed = Objects.requireNonNullElse(target, new Ref(Kind.RUNNER_DEPLOYMENT, name));
    Node annotations = root.get("metadata").get("annotations");
    PoolSpec read =
        Hras.spec(
            spec,
            assumed,
            workload(assumed, namespace, problems),
            RunnerPools.cost(annotations.get(COST_ANNOTATION)));
    String fleet = annotations.get(FLEET_ANNOTATION).text();
    return new Declaration(Kind.HRA, root.json(), namespace, name, fleet, read, target, null);
  }

  private Workload workload(Ref target, String namespace, Problems problems) {
    JsonNode manifest = manifests.get(target.kind(), namespace, target.name());
    return Workload.read(
        target, manifests.open(manifest == null ? MissingNode.getInstance() : manifest, problems));
  }

  private Declaration checkTarget(Declaration pool, Ref target) {
    if (manifests.get(target.kind(), pool.namespace(), target.name()) == null) {
      return pool.troubled(
          Reason.TARGET_MISSING,
          "There is no %s in namespace %s. Create it, or correct the reference to it."
              .formatted(target, pool.namespace()));
    }
    for (Kind kind : List.of(target.kind().isArcTarget() ? Kind.HRA : Kind.HPA, Kind.RUNNER_POOL)) {
      for (JsonNode other : manifests.list(kind, pool.namespace())) {
        if (scales(kind, other, target) && prevails(kind, other, pool)) {
          return pool.troubled(
              Reason.CONFLICT,
              "%s/%s already scales %s. A target takes one writer: delete one of the two."
                  .formatted(kind, Manifests.nameOf(other), target));
        }
      }
    }
    String metrics =
        pool.kind() == Kind.HRA ? Hras.metricsAdvice(pool.manifest(), pool.spec().scope()) : null;
    return metrics == null ? pool : pool.troubled(Reason.CONFLICT, metrics);
  }

  private static boolean scales(Kind kind, JsonNode manifest, Ref target) {
    JsonNode ref =
        manifest.path("spec").path(kind == Kind.RUNNER_POOL ? "targetRef" : "scaleTargetRef");
    if (!ref.path("name").asString("").equals(target.name())) {
      return false;
    }
    String title = ref.path("kind").asString("");
    return title.isEmpty()
        ? target.kind() == Kind.RUNNER_DEPLOYMENT
        : title.equals(target.kind().toString());
  }

  /** Another controller writes whatever Runnel does, so a RunnerPool always gives way to it. */
  private static boolean prevails(Kind kind, JsonNode other, Declaration pool) {
    return kind == pool.kind()
        ? OLDEST_FIRST.compare(other, pool.manifest()) < 0
        : kind != Kind.RUNNER_POOL;
  }

  private static String createdAt(JsonNode manifest) {
    return manifest.path("metadata").path("creationTimestamp").asString("");
  }
}
