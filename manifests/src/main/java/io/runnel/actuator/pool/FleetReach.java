package io.runnel.actuator.pool;

import io.runnel.schemas.Internal;
import java.util.List;

/** What decides whether a fleet serves a pool. */
@Internal
public interface FleetReach {
  String name();

  boolean covers(String namespace);

  /** The fleets that could serve the pool. It is served only if there is exactly one. */
  static <F extends FleetReach> List<F> candidates(Declaration pool, List<F> fleets) {
    return fleets.stream()
        .filter(fleet -> fleet.covers(pool.namespace()))
        .filter(fleet -> pool.fleet() == null || fleet.name().equals(pool.fleet()))
        .toList();
  }
}
