package io.runnel.cli.api;

import io.runnel.schemas.Internal;
import io.runnel.schemas.PoolSpec;
import io.runnel.schemas.Reason;
import io.runnel.schemas.Size;
import io.runnel.schemas.Trouble;
import io.runnel.schemas.state.Cluster;
import io.runnel.schemas.state.Pool;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A pool's size, and why.
 *
 * @param drainedBy what makes it drain; empty if it does not
 * @param scaleSet the id of the scale set that it serves; null for a classic pool
 */
public record PoolInfo(
    String fleet,
    String id,
    String cluster,
    String namespace,
    String name,
    int desired,
    int observed,
    int reserved,
    int running,
    boolean available,
    int idle,
    int minRunners,
    int maxRunners,
    int minIdle,
    String target,
    @Nullable String scope,
    @Nullable String group,
    List<String> labels,
    Reason reason,
    String message,
    @Nullable Trouble trouble,
    List<DrainedBy> drainedBy,
    @Nullable String scaleSet) {

  public PoolInfo(
      String fleet,
      String id,
      String cluster,
      String namespace,
      String name,
      int desired,
      int observed,
      int reserved,
      int running,
      boolean available,
      int idle,
      int minRunners,
      int maxRunners,
      int minIdle,
      String target,
      @Nullable String scope,
      @Nullable String group,
      List<String> labels,
      Reason reason,
      String message,
      @Nullable Trouble trouble,
      List<DrainedBy> drainedBy) {
    this(
        fleet,
        id,
        cluster,
        namespace,
        name,
        desired,
        observed,
        reserved,
        running,
        available,
        idle,
        minRunners,
        maxRunners,
        minIdle,
        target,
        scope,
        group,
        labels,
        reason,
        message,
        trouble,
        drainedBy,
        null);
  }

  /** An order for the pool, an order for its cluster, or its own spec. */
  public enum DrainedBy {
    POOL,
    CLUSTER,
    SPEC
  }

  /** A fleet's pools in the order of their ids. */
  public static List<PoolInfo> of(
      String fleet, Collection<Pool> pools, Collection<Cluster> clusters) {
    return of(fleet, pools, clusters, true);
  }

  /** A reader gets no quotes, since a shared pool's pods and GitHub may name any repository. */
  @Internal
  public static List<PoolInfo> of(
      String fleet, Collection<Pool> pools, Collection<Cluster> clusters, boolean quotes) {
    Set<String> drained =
        clusters.stream().filter(Cluster::drained).map(Cluster::name).collect(Collectors.toSet());
    return pools.stream()
        .sorted(Comparator.comparing(Pool::id))
        .map(pool -> of(fleet, pool, drained.contains(pool.id().cluster()), quotes))
        .toList();
  }

  private static PoolInfo of(String fleet, Pool pool, boolean clusterDrained, boolean quotes) {
    PoolSpec spec = pool.spec();
    Size size = pool.sizing().size();
    Trouble trouble = pool.trouble();
    String message = pool.sizing().message();
    if (trouble != null && !quotes) {
      message = Waiting.because(trouble.reason());
      trouble = new Trouble(trouble.reason(), message);
    }
    List<DrainedBy> drainedBy = new ArrayList<>();
    if (pool.drained()) {
      drainedBy.add(DrainedBy.POOL);
    }
    if (clusterDrained) {
      drainedBy.add(DrainedBy.CLUSTER);
    }
    if (spec.draining()) {
      drainedBy.add(DrainedBy.SPEC);
    }
    return new PoolInfo(
        fleet,
        pool.id().toString(),
        pool.id().cluster(),
        pool.id().namespace(),
        pool.id().name(),
        size.desired(),
        size.observed(),
        size.reserved(),
        size.running(),
        size.available(),
        size.idle(),
        spec.limits().minRunners(),
        spec.limits().maxRunners(),
        spec.limits().minIdle(),
        spec.target(),
        Objects.toString(spec.scope(), null),
        spec.group(),
        spec.labels(),
        pool.sizing().reason(),
        message,
        trouble,
        drainedBy,
        Objects.toString(spec.set(), null));
  }
}
