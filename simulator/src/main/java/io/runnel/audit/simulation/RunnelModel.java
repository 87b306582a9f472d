package io.runnel.audit.simulation;

import io.runnel.schemas.Timing;
import io.runnel.schemas.event.Settings;
import java.util.List;
import java.util.function.Consumer;

/** Runnel's three services, installed in a world. */
record RunnelModel(IngestModel ingest, ScalerModel scaler, List<ActuatorModel> actuators) {
  /** The listener sees the log from its first event. */
  static RunnelModel install(World world, Timing timing, Consumer<ScalerModel.Decided> listener) {
    ScalerModel scaler = new ScalerModel(world.time);
    scaler.listeners.add(listener);
    world.time.after(0, () -> scaler.append(new Settings(timing, world.conditions.repair())));
    return new RunnelModel(
        new IngestModel(world, scaler),
        scaler,
        world.pools.stream()
            .map(pool -> pool.id.cluster())
            .distinct()
            .map(cluster -> new ActuatorModel(cluster, world, scaler))
            .toList());
  }
}
