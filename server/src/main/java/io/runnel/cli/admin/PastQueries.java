package io.runnel.cli.admin;

import static java.time.Duration.ofDays;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;

import io.runnel.cli.api.Activity;
import io.runnel.cli.api.Moment;
import io.runnel.schemas.Durations;
import io.runnel.schemas.state.Pool;
import java.time.Duration;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.util.Collections;
import java.util.List;
import java.util.Optional;

/**
 * Answers from the log. For the charts it reads the decisions backwards from the time asked for, so
 * the work has a limit however long the log is, and what is left out is the oldest part.
 */
record PastQueries(Backend backend) {
  private static final int MAX_OFFSETS = 100_000;
  private static final Duration USUAL_SPAN = ofHours(1);
  private static final Duration MIN_SPAN = ofMinutes(1);
  private static final Duration MAX_SPAN = ofDays(31);

  Activity activity(String fleet, Call call) {
    Optional<Instant> at = call.parameter("at", PastQueries::time);
    Instant to = at.orElseGet(Instant::now);
    var reader =
        new ActivityReader(
            to.minus(call.parameter("span", PastQueries::span).orElse(USUAL_SPAN)),
            to,
            call.viewer(),
            call.viewer().seesAll()
                ? id -> true
                : call.viewer().poolsIn(backend.scaler().view(fleet)));
    boolean whole = backend.decisions().backFrom(fleet, to, MAX_OFFSETS, reader::read);
    if (at.isEmpty()) {
      for (Pool pool : backend.scaler().view(fleet).pools()) {
        reader.unlessChanged(pool.id(), pool.foundAt(), pool.sizing().size());
      }
    }
    return reader.activity(whole);
  }

  Moment moment(String fleet, Call call) {
    Instant at = call.parameter("at", PastQueries::time).orElseGet(Instant::now);
    ReplayRoom.check(List.of(backend.scaler().view(fleet)));
    return Moments.at(backend.decisions().log(), fleet, at, call.viewer());
  }

  /** A time to come stands for now, since the caller's clock may be ahead. */
  private static Instant time(String text) {
    try {
      Instant time = OffsetDateTime.parse(text).toInstant();
      if (time.isBefore(Instant.EPOCH)) {
        throw new IllegalArgumentException("\"" + text + "\" is before 1970. Give a later time.");
      }
      return Collections.min(List.of(time, Instant.now()));
    } catch (DateTimeParseException e) {
      throw new IllegalArgumentException(
          "\"" + text + "\" is not a time. Write one such as 2026-03-01T14:30:00Z.", e);
    }
  }

  private static Duration span(String text) {
    Duration span = Durations.parse(text);
    if (span.compareTo(MIN_SPAN) < 0 || span.compareTo(MAX_SPAN) > 0) {
      throw new IllegalArgumentException(
          "\"%s\" is not from %s to %dd."
              .formatted(text, Durations.format(MIN_SPAN), MAX_SPAN.toDays()));
    }
    return span;
  }
}
