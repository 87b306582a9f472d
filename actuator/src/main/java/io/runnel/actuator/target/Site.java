package io.runnel.actuator.target;

import io.runnel.actuator.ServedFleet;
import io.runnel.actuator.cluster.Api;
import io.runnel.actuator.cluster.Cluster;
import io.runnel.actuator.link.Link;
import io.runnel.actuator.pool.Kind;
import io.runnel.actuator.pool.Names;
import io.runnel.actuator.pool.Ref;
import io.runnel.actuator.work.Chores;
import io.runnel.actuator.work.Loop;
import io.runnel.schemas.Internal;
import io.runnel.schemas.PoolId;
import io.runnel.schemas.PoolSpec;
import io.runnel.schemas.Reason;
import io.runnel.schemas.Timing;
import io.runnel.schemas.event.ClusterReport;
import java.time.Instant;
import java.util.concurrent.Executor;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.MissingNode;

/** One pool's means of acting on a real cluster. Slow calls run on {@code calls}. */
public record Site(
    PoolId id,
    Api api,
    Cluster cluster,
    ServedFleet fleet,
    Link link,
    Loop loop,
    Executor calls,
    Timing timing,
    @Internal Registrar.Choice registrars)
    implements Means {

  /** Registers runners where the fleet does. */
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
        new GrantedRegistrars(fleet, id.namespace()));
  }

  @Override
  public JsonNode read(Ref object) {
    JsonNode manifest = cluster.get(object.kind(), namespace(), object.name());
    return manifest == null ? MissingNode.getInstance() : manifest;
  }

  @Internal
  @Override
  public void cache(Kind kind, JsonNode manifest) {
    cluster.update(kind, namespace(), manifest);
  }

  @Internal
  @Override
  public boolean sees(Kind kind) {
    return cluster.refusal(kind, namespace()) == null;
  }

  @Internal
  @Override
  public String fleetName() {
    return fleet.name();
  }

  @Internal
  @Override
  public String newRunnerName(PoolSpec.Runners names) {
    return Names.newRunner(names);
  }

  @Internal
  @Override
  public Instant now() {
    return loop.now();
  }

  @Internal
  @Override
  public void wake() {
    loop.wake();
  }

  @Internal
  @Override
  public void wakeAt(Instant time) {
    loop.wakeAt(time);
  }

  @Override
  public void record(String runner, Reason reason, String message) {
    link.record(new ClusterReport.RunnerAction(id, runner, reason, message));
  }

  @Internal
  @Override
  public Chores newChores() {
    return newChores(calls);
  }

  public Chores newChores(Executor executor) {
    return new Chores(id.toString(), executor, loop);
  }
}
