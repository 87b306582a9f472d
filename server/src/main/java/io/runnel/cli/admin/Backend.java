package io.runnel.cli.admin;

import io.runnel.actuator.Actuator;
import io.runnel.github.GitHub;
import io.runnel.scaler.Decisions;
import io.runnel.scaler.Scaler;
import io.runnel.schemas.Finding;
import io.runnel.schemas.Internal;
import io.runnel.schemas.log.Events;
import java.util.List;
import java.util.Optional;

/** The process behind the admin port. All but the first two methods may block. */
public interface Backend {
  List<String> fleets();

  /** What keeps this process's roles from their work now; empty when it is ready. */
  List<String> obstacles();

  /** In Prometheus's text format. */
  String metrics();

  /** Throws {@link Unavailable} if this process has no scaler, or not yet. */
  Scaler scaler();

  Decisions decisions();

  Events events();

  /** Empty if the fleet has no credentials. */
  default Optional<GitHub> github(String fleet) {
    return Optional.empty();
  }

  /** Empty if this process has no actuator, or not yet. */
  @Internal
  default Optional<Actuator> actuator() {
    return Optional.empty();
  }

  /** What this process finds when it examines Kafka, GitHub and its cluster for these fleets. */
  List<Finding> findings(List<String> fleets);
}
