package io.runnel.scaler.rules;

import io.runnel.schemas.Internal;
import io.runnel.schemas.decision.Change.JobChange;
import io.runnel.schemas.event.Event;
import io.runnel.schemas.event.JobUpdate;
import io.runnel.schemas.event.SetMessage;
import java.time.Duration;
import java.time.Instant;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A job's time on its runner by GitHub's clock, which events hold and decisions do not. */
@Internal
public record Stay(@Nullable Instant startedAt, @Nullable Instant completedAt) {
  private static final Stay UNKNOWN = new Stay(null, null);

  /** What an event says of the job that it changed. A set's message tells of many. */
  public static Stay in(Event.@Nullable Input event, JobChange change) {
    if (event instanceof JobUpdate update) {
      return new Stay(update.startedAt(), update.completedAt());
    } else if (event instanceof SetMessage message) {
      return message.items().stream()
          .filter(
              item -> item.startedAt() != null && Objects.equals(item.runner(), change.runner()))
          .map(item -> new Stay(item.startedAt(), item.completedAt()))
          .findFirst()
          .orElse(UNKNOWN);
    }
    return UNKNOWN;
  }

  /** Zero unless both ends are known. */
  public Duration length() {
    return startedAt != null && completedAt != null && startedAt.isBefore(completedAt)
        ? Duration.between(startedAt, completedAt)
        : Duration.ZERO;
  }
}
