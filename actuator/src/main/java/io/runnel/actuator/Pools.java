package io.runnel.actuator;

import io.fabric8.kubernetes.client.KubernetesClient;
import io.runnel.actuator.cluster.Api;
import io.runnel.actuator.cluster.ApiException;
import io.runnel.actuator.cluster.Cluster;
import io.runnel.actuator.cluster.RunnerPod;
import io.runnel.actuator.pool.Kind;
import io.runnel.actuator.pool.Manifests;
import io.runnel.actuator.pool.PoolFiles;
import io.runnel.actuator.pool.Ref;
import io.runnel.actuator.template.Anchor;
import io.runnel.actuator.template.Probe;
import io.runnel.schemas.PoolId;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** Keeps one loop for each name that a manifest claims, and wakes those that a change concerns. */
final class Pools implements Cluster.Listener, AutoCloseable {
  private final Installation installation;
  private final Api api;
  private final Cluster cluster;
  private final Catalog catalog;

  private final Map<String, Map<String, PoolLoop>> byNamespace = new ConcurrentHashMap<>();

  Pools(Installation installation, KubernetesClient client, Api api, String clusterUid) {
    this.installation = installation;
    this.api = api;

    this.cluster =
        new Cluster(
            client,
            api,
            declaring(installation),
            Anchor.selector(installation.name()),
            installation.threads().watches(),
            this);
    this.catalog = new Catalog(installation.options(), installation.fleets(), cluster, clusterUid);
  }

  private static Set<Cluster.Source> declaring(Installation installation) {
    ActuatorOptions options = installation.options();
    Set<Cluster.Source> sources = new LinkedHashSet<>();
    for (String namespace : installation.namespaces()) {
      if (options.poolFiles() == null) {
        sources.add(new Cluster.Source(Kind.RUNNER_POOL, namespace));
      }
      if (options.poolFiles() == null && options.adoptHras()) {
        sources.add(new Cluster.Source(Kind.HRA, namespace));
      }
      if (!options.dryRun()) {
        sources.add(new Cluster.Source(Kind.CONFIG_MAP, namespace));
      }
    }
    return sources;
  }

  void start() {
    cluster.start();
    PoolFiles files = installation.options().poolFiles();
    if (files != null) {
      files.pools().forEach(pool -> claim(pool.namespace(), pool.name()));
    }
  }

  /** Whether every pool has been declared to its link. */
  boolean areDeclared() {
    return cluster.isListed() && !areHidden() && all().allMatch(PoolLoop::hasRun);
  }

  /** Whether no pool at all may be listed. To report none would retire them under their jobs. */
  boolean areHidden() {
    Map<Cluster.Source, ApiException> failures = cluster.failures();
    List<Cluster.Source> sources =
        declaring(installation).stream().filter(it -> it.kind() != Kind.CONFIG_MAP).toList();
    return failures.keySet().containsAll(sources)
        && failures.entrySet().stream()
            .anyMatch(it -> sources.contains(it.getKey()) && it.getValue().status() == 403);
  }

  boolean isEmpty() {
    return all().findAny().isEmpty();
  }

  Cluster cluster() {
    return cluster;
  }

  List<Summary> summaries() {
    return all()
        .sorted(Comparator.comparing(PoolLoop::id))
        .flatMap(loop -> loop.summaries().stream())
        .toList();
  }

  /** The HRAs that are no pools although HRAs are being adopted, each with the reason. */
  Map<String, String> unadopted() {
    Map<String, String> reasons = new TreeMap<>();
    if (installation.options().adoptHras() && cluster.isListed()) {
      for (String namespace : cluster.namespacesWith(Kind.HRA)) {
        for (JsonNode hra : cluster.list(Kind.HRA, namespace)) {
          String why = catalog.whyNotAdopted(hra, namespace);
          if (why != null) {
            reasons.put(Kind.HRA + " " + namespace + "/" + Manifests.nameOf(hra), why);
          }
        }
      }
    }
    return reasons;
  }

  void wake(PoolId pool) {
    PoolLoop loop = in(pool.namespace()).get(pool.name());
    if (loop != null) {
      loop.wake();
    }
  }

  /** By its name, NAMESPACE/NAME or id. The empty name stands for the only pool. */
  PoolLoop named(String name) {
    List<PoolLoop> found =
        all().filter(loop -> name.isEmpty() || ("/" + loop.id()).endsWith("/" + name)).toList();
    if (found.size() != 1) {
      throw new IllegalArgumentException(
          "Name one of this cluster's pools, which are: "
              + all().map(PoolLoop::id).sorted().toList()
              + ".");
    }
    return found.get(0);
  }

  List<Probe> probes() {
    return all().map(PoolLoop::probe).filter(Objects::nonNull).toList();
  }

  void wakeAll() {
    all().forEach(PoolLoop::wake);
  }

  @Override
  public void manifestChanged(Kind kind, String namespace, JsonNode manifest) {
    String name = kind == Kind.CONFIG_MAP ? Anchor.poolOf(manifest) : Manifests.nameOf(manifest);
    if (kind == Kind.RUNNER_POOL || kind == Kind.HRA || kind == Kind.CONFIG_MAP) {
      if (!name.isEmpty()) {
        claim(namespace, name);
      }
      return;
    }
    Ref object = new Ref(kind, name);
    in(namespace).values().stream().filter(loop -> loop.hasTarget(object)).forEach(PoolLoop::wake);
  }

  @Override
  public void podChanged(String namespace, RunnerPod pod) {
    in(namespace).values().stream().filter(loop -> loop.selects(pod)).forEach(PoolLoop::wake);
  }

  @Override
  public void watchChanged() {
    wakeAll();
  }

  @Override
  public void close() {
    cluster.close();
  }

  private synchronized void claim(String namespace, String name) {
    PoolId id = new PoolId(installation.options().cluster(), namespace, name);
    byNamespace
        .computeIfAbsent(namespace, unused -> new ConcurrentHashMap<>())
        .computeIfAbsent(
            name, unused -> new PoolLoop(id, installation, catalog, cluster, api, this::forget))
        .wake();
  }

  private synchronized void forget(PoolLoop loop) {
    if (loop.stopUnlessWoken()) {
      in(loop.id().namespace()).remove(loop.id().name());
    }
  }

  private Map<String, PoolLoop> in(String namespace) {
    return byNamespace.getOrDefault(namespace, Map.of());
  }

  private Stream<PoolLoop> all() {
    return byNamespace.values().stream().flatMap(loops -> loops.values().stream());
  }
}
