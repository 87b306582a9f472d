package io.runnel.schemas;

import static java.util.Objects.requireNonNullElse;

import io.runnel.schemas.PoolSpec.Limits;
import io.runnel.schemas.Schedule.Recurring;
import io.runnel.schemas.Schedule.Weekly;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.Comparator;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A pool's limits at a given time. The first schedule that is active wins. */
public final class Schedules {
  /** The 29th of February can be eight years away. */
  private static final int OCCURRENCES_AHEAD = 9;

  private Schedules() {}

  public static Limits limits(PoolSpec pool, Instant now) {
    Limits usual = pool.limits();
    for (Schedule schedule : pool.schedules()) {
      if (around(schedule.window(), now)
          .anyMatch(span -> !now.isBefore(span.start()) && now.isBefore(span.end()))) {
        return new Limits(
            requireNonNullElse(schedule.minRunners(), usual.minRunners()),
            requireNonNullElse(schedule.maxRunners(), usual.maxRunners()),
            requireNonNullElse(schedule.minIdle(), usual.minIdle()),
            usual.maxRunnersPerRepository());
      }
    }
    return usual;
  }

  /** A pool that drains, by its manifest or by an order, keeps no runner for jobs to come. */
  @Internal
  public static Limits inForce(PoolSpec pool, boolean drained, Instant now) {
    Limits limits = limits(pool, now);
    return drained || pool.draining() ? new Limits(0, limits.maxRunners(), 0, null) : limits;
  }

  /** The size that the limits give a pool with so many jobs. */
  @Internal
  public static int size(Limits limits, int jobs) {
    return Math.min(limits.maxRunners(), Math.max(limits.minRunners(), jobs + limits.minIdle()));
  }

  public static @Nullable Instant nextChange(PoolSpec pool, Instant now) {
    if (pool.schedules().isEmpty()) {
      return null;
    }
    return pool.schedules().stream()
        .flatMap(schedule -> around(schedule.window(), now))
        .flatMap(span -> Stream.of(span.start(), span.end()))
        .filter(now::isBefore)
        .min(Comparator.naturalOrder())
        .orElse(null);
  }

  /** The occurrences near now: any that is under way, and the next. */
  private static Stream<Span> around(Schedule.Window window, Instant now) {
    return window instanceof Weekly weekly ? around(weekly, now) : around((Recurring) window, now);
  }

  private static Stream<Span> around(Weekly weekly, Instant now) {
    ZoneId zone = ZoneId.of(weekly.timeZone());
    LocalDate today = LocalDate.ofInstant(now, zone);
    int daysLong = weekly.endMinute() > weekly.startMinute() ? 0 : 1;
    return today
        .minusDays(1)
        .datesUntil(today.plusDays(8))
        .filter(day -> weekly.days().contains(day.getDayOfWeek()))
        .map(
            day ->
                new Span(
                    at(day, weekly.startMinute(), zone),
                    at(day.plusDays(daysLong), weekly.endMinute(), zone)));
  }

  private static Instant at(LocalDate day, int minute, ZoneId zone) {
    return day.atStartOfDay().plusMinutes(minute).atZone(zone).toInstant();
  }

  private static Stream<Span> around(Recurring recurring, Instant now) {
    ChronoUnit period =
        switch (recurring.frequency()) {
          case ONCE -> ChronoUnit.FOREVER;
          case DAILY -> ChronoUnit.DAYS;
          case WEEKLY -> ChronoUnit.WEEKS;
          case MONTHLY -> ChronoUnit.MONTHS;
          case YEARLY -> ChronoUnit.YEARS;
        };
    if (period == ChronoUnit.FOREVER) {
      return Stream.of(new Span(recurring.start(), recurring.end()));
    }
    OffsetDateTime first = recurring.start().atOffset(ZoneOffset.UTC);
    Duration length = Duration.between(recurring.start(), recurring.end());
    long passed = Math.max(0, period.between(first, now.atOffset(ZoneOffset.UTC)) - 1);
    boolean byCalendar = period == ChronoUnit.MONTHS || period == ChronoUnit.YEARS;
    Instant until = recurring.until();
    return LongStream.rangeClosed(passed, passed + OCCURRENCES_AHEAD)
        .mapToObj(count -> first.plus(count, period))
        // As in RFC 5545, a month that lacks the day is skipped.
        .filter(start -> !byCalendar || start.getDayOfMonth() == first.getDayOfMonth())
        .map(OffsetDateTime::toInstant)
        .filter(start -> until == null || !start.isAfter(until))
        .map(start -> new Span(start, start.plus(length)));
  }

  private record Span(Instant start, Instant end) {}
}
