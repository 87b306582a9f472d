package io.runnel.audit.simulation;

import io.runnel.schemas.PoolId;
import java.util.ArrayList;
import java.util.List;

/** A cluster's pools, and whichever actuator holds its Lease. */
final class ClusterModel {
  final String name;
  final List<FleetModel> fleets;
  final List<KubernetesModel> pools = new ArrayList<>();
  final Timeline time;
  final Dice dice;

  /** Whether Kafka can be reached from here. */
  boolean connected = true;

  /** Null while none runs. */
  ActuatorProcess actuator;

  private final CommandsModel commands;
  private long term;
  private int position;

  ClusterModel(
      String name, List<FleetModel> fleets, CommandsModel commands, Timeline time, Dice dice) {
    this.name = name;
    this.fleets = fleets;
    this.commands = commands;
    this.time = time;
    this.dice = dice;
    commands.readers.add(this);
  }

  /** A new actuator remembers nothing, and reads the commands from the first. */
  void setRunning(boolean running) {
    if (running && actuator == null) {
      actuator = new ActuatorProcess(this, ++term);
      actuator.start();
      position = 0;
      readCommitted();
    } else if (!running) {
      actuator = null;
    }
  }

  void restart() {
    setRunning(false);
    setRunning(true);
  }

  void setConnected(boolean changed) {
    connected = changed;
    readCommitted();
  }

  void wake(PoolId pool) {
    if (actuator != null) {
      actuator.wake(pool);
    }
  }

  void readCommitted() {
    if (actuator != null && connected) {
      actuator.read(commands.committed.subList(position, commands.committed.size()), false);
      position = commands.committed.size();
    }
  }

  void readEarly(CommandsModel.Written record) {
    if (actuator != null && connected) {
      actuator.read(List.of(record), true);
    }
  }
}
