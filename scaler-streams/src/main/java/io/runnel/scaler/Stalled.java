package io.runnel.scaler;

import io.runnel.schemas.Finding;
import io.runnel.schemas.log.Stalls;
import io.runnel.schemas.wire.UnreadableException;
import java.util.Optional;

/**
 * Ends the stream thread, and not the process, before it commits past a record that only a later
 * release reads or only a larger heap holds.
 */
final class Stalled extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final transient Finding fault;

  Stalled(Finding fault) {
    super(fault.message());
    this.fault = fault;
  }

  static Stalled at(int partition, long offset) {
    return new Stalled(Stalls.atNewerFormat("scaler", "the event " + partition + ":" + offset));
  }

  /** Why the scaler stalled, if that is what the failure is. */
  static Optional<Finding> faultOf(Throwable failure) {
    for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
      if (cause instanceof Stalled stalled) {
        return Optional.of(stalled.fault);
      } else if (cause instanceof UnreadableException record && record.isNewer()) {
        return Optional.of(Stalls.atNewerFormat("scaler", "a record in its stores"));
      }
    }
    return Optional.empty();
  }
}
