package io.runnel.actuator.target;

import io.runnel.actuator.ServedFleet;
import io.runnel.actuator.cluster.Api;
import io.runnel.actuator.cluster.Cluster;
import io.runnel.actuator.link.Link;
import io.runnel.actuator.pool.Ref;
import io.runnel.actuator.work.Chores;
import io.runnel.actuator.work.Loop;
import io.runnel.schemas.Internal;
import io.runnel.schemas.PoolId;
import io.runnel.schemas.Reason;
import io.runnel.schemas.Timing;
import io.runnel.schemas.event.ClusterReport;
import java.util.concurrent.Executor;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.MissingNode;

/**
 * One pool's means of acting.
 *
 * @param api writes only while this actuator leads, and its cluster has not been refused
 * @param calls runs a slow call beside the pool's loop
 */
public record Site(
    PoolId id,
    Api api,
    Cluster cluster,
    ServedFleet fleet,
    Link link,
    Loop loop,
    Executor calls,
    Timing timing,
    @Internal Registrar.Choice registrars) {

  /** Registers runners through the REST API. */
  public Site(
      PoolId id,
      Api api,
      Cluster cluster,
      ServedFleet fleet,
      Link link,
      Loop loop,
      Executor calls,
      Timing timing) {
    this(
        id,
        api,
        cluster,
        fleet,
        link,
        loop,
        calls,
        timing,
        new RestRegistrars(fleet, id.namespace()));
  }

  public String namespace() {
    return id.namespace();
  }

  /** The object from the cache, or else a missing node. */
  public JsonNode read(Ref object) {
    JsonNode manifest = cluster.get(object.kind(), namespace(), object.name());
    return manifest == null ? MissingNode.getInstance() : manifest;
  }

  /** Patches an object that is watched. */
  public void patch(Ref object, Object patch) {
    cluster.update(
        object.kind(), namespace(), api.patch(object.kind(), namespace(), object.name(), patch));
  }

  public void record(String runner, Reason reason, String message) {
    link.record(new ClusterReport.RunnerAction(id, runner, reason, message));
  }

  public Chores newChores(Executor executor) {
    return new Chores(id.toString(), executor, loop);
  }
}
