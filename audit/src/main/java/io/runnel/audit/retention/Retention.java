package io.runnel.audit.retention;

import io.runnel.schemas.Internal;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.Collections;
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

  /** A dry run has a log of its own, whose parts must not lie among the real ones. */
  public Retention forADryRun() {
    return archive == null
        ? this
        : new Retention(
            keep,
            new Archiving(archive.directory().resolve("dry-run"), archive.every(), archive.keep()),
            ignoreLabels);
  }

  /** How old the log gets, since nothing leaves it before a part holds it. Null for ever. */
  public @Nullable Duration heldInKafka() {
    return keep == null || archive == null ? keep : Collections.max(List.of(keep, archive.every()));
  }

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
