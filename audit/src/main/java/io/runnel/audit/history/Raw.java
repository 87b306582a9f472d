package io.runnel.audit.history;

import io.runnel.scaler.rules.Stay;
import io.runnel.schemas.Internal;
import io.runnel.schemas.decision.Change.JobChange;
import io.runnel.schemas.decision.Decision;
import io.runnel.schemas.event.Event;
import io.runnel.schemas.wire.Wire;
import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A record as the log holds it. */
@SuppressWarnings("ArrayRecordComponent") // Copying each record would halve the speed of a replay.
public record Raw(@Nullable String key, long offset, Instant time, byte @Nullable [] value) {
  /** As the scaler reads a key. */
  public String fleet() {
    return key == null ? "" : key.replace('\0', '?');
  }

  /** Empty if it is no decision, which is for verification to report. */
  public Optional<Decision> asDecision() {
    return Wire.DECISION.tryDecode(value);
  }

  /** Empty if the scaler set it aside as unreadable. */
  public Optional<Event.Input> asEvent() {
    return Wire.EVENT.tryDecode(value).map(Event::input);
  }

  /** What this event says of the times of a job that it changed. */
  @Internal
  public Stay stay(JobChange change) {
    return Stay.in(asEvent().orElse(null), change);
  }
}
