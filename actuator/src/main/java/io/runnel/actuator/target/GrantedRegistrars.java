package io.runnel.actuator.target;

import io.runnel.actuator.ServedFleet;
import io.runnel.actuator.cluster.RunnerPod;
import io.runnel.schemas.PoolSpec;
import io.runnel.schemas.Scope;
import io.runnel.schemas.SetId;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** One pool's registrars, in the scopes that its namespace is granted. */
final class GrantedRegistrars implements Registrar.Choice {
  private record Place(Scope scope, @Nullable SetId set) {}

  private final ServedFleet fleet;
  private final String namespace;
  private final Map<Place, Registrar> known = new ConcurrentHashMap<>();

  GrantedRegistrars(ServedFleet fleet, String namespace) {
    this.fleet = fleet;
    this.namespace = namespace;
  }

  /** A hub acts only on runners that Runnel has named, and so knows to be this cluster's. */
  @Override
  public @Nullable Registrar of(PoolSpec pool) {
    return fleet.joined() != null && !pool.target().equals("template")
        ? null
        : in(pool.scope(), pool.set());
  }

  @Override
  public @Nullable Registrar of(RunnerPod pod) {
    return in(pod.scope(), pod.set());
  }

  private @Nullable Registrar in(@Nullable Scope scope, @Nullable SetId set) {
    Registrar.Source source = fleet.registrars();
    return source == null || scope == null || !fleet.grants(namespace, scope)
        ? null
        : known.computeIfAbsent(new Place(scope, set), place -> source.at(scope, set));
  }
}
