package io.runnel.audit.retention;

import io.runnel.schemas.Internal;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How long the history is kept, and where.
 *
 * @param keep in Kafka; null for ever
 * @param ignoreLabels those of jobs that are not recorded at all
 */
@Internal
public record Retention(
    @Nullable Duration keep, @Nullable Archiving archive, List<String> ignoreLabels) {
  public static final Retention FOR_EVER = new Retention(null, null, List.of());

  /** Its parts are kept for ever if {@code keep} is null. */
  public record Archiving(Path directory, Duration every, @Nullable Duration keep) {
    /** Periods are counted from the first of each month in UTC, so that each month is closed. */
    public Instant periodOf(Instant time) {
      Instant month =
          time.atOffset(ZoneOffset.UTC).withDayOfMonth(1).truncatedTo(ChronoUnit.DAYS).toInstant();
      return month.plus(every.multipliedBy(Duration.between(month, time).dividedBy(every)));
    }
  }
}
