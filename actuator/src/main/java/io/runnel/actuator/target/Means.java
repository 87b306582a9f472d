package io.runnel.actuator.target;

import io.runnel.actuator.cluster.Kubernetes;
import io.runnel.actuator.pool.Kind;
import io.runnel.actuator.pool.Ref;
import io.runnel.actuator.work.Agenda;
import io.runnel.actuator.work.Chores;
import io.runnel.schemas.Internal;
import io.runnel.schemas.PoolId;
import io.runnel.schemas.PoolSpec;
import io.runnel.schemas.Reason;
import io.runnel.schemas.Timing;
import tools.jackson.databind.JsonNode;

/**
 * All that lies outside one pool's decisions, the clock included. A {@link Site} is the real one,
 * and the simulation has its own.
 */
@Internal
public interface Means extends Agenda {
  PoolId id();

  Timing timing();

  @Internal
  String fleetName();

  /** Writes only while this actuator leads, and its cluster has not been refused. */
  Kubernetes api();

  @Internal
  Registrar.Choice registrars();

  /** False while the kind may not be watched, so that an empty cache proves nothing. */
  @Internal
  boolean sees(Kind kind);

  /** The object from the cache, or else a missing node. */
  JsonNode read(Ref object);

  /** Takes in an object that the API server has just returned. */
  @Internal
  void cache(Kind kind, JsonNode manifest);

  /** Tells the log what was done to a runner. */
  void record(String runner, Reason reason, String message);

  @Internal
  String newRunnerName(PoolSpec.Runners names);

  @Internal
  Chores newChores();

  default String namespace() {
    return id().namespace();
  }

  /** Patches an object that is watched. */
  default void patch(Ref object, Object patch) {
    cache(object.kind(), api().patch(object.kind(), namespace(), object.name(), patch));
  }
}
