package io.runnel.scaler;

import io.runnel.schemas.wire.UnreadableException;
import java.util.Optional;

/** Ends the stream thread before it commits past a record that only a later release reads. */
final class Stalled extends RuntimeException {
  private static final long serialVersionUID = 1;

  private Stalled(String place) {
    super(place);
  }

  static Stalled at(int partition, long offset) {
    return new Stalled("the event " + partition + ":" + offset);
  }

  /** Where the scaler stalled, if that is what the failure is. */
  static Optional<String> placeOf(Throwable failure) {
    for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
      if (cause instanceof Stalled) {
        return Optional.ofNullable(cause.getMessage());
      } else if (cause instanceof UnreadableException record && record.isNewer()) {
        return Optional.of("a record in its stores");
      }
    }
    return Optional.empty();
  }
}
