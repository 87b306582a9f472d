package io.runnel.ingest;

import static java.time.Duration.ofSeconds;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.runnel.schemas.event.Rejections;
import io.runnel.schemas.log.Events;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Tells the log, the metrics and the fleet what became of each delivery. Refusals are summed up,
 * since anyone can cause them at any rate.
 */
final class Outcomes {
  private static final Logger LOG = LoggerFactory.getLogger(Outcomes.class);
  private static final Duration WINDOW = ofSeconds(10);
  private static final int LINES_PER_WINDOW = 10;

  private record Kind(String fleet, int status) {}

  private record Cause(String fleet, int status, String message) {}

  private final Events events;
  private final MeterRegistry meters;
  private final Clock clock;
  private final Map<Kind, Counter> counters = new ConcurrentHashMap<>();
  private final Map<Cause, Tally> tallies = new ConcurrentHashMap<>();

  Outcomes(Events events, MeterRegistry meters, Clock clock) {
    this.events = events;
    this.meters = meters;
    this.clock = clock;
  }

  void note(String fleet, @Nullable String guid, Outcome outcome) {
    Kind kind = new Kind(fleet, outcome.status());
    counters
        .computeIfAbsent(
            kind,
            first ->
                meters.counter(
                    "runnel_webhook_deliveries",
                    "fleet",
                    fleet,
                    "status",
                    Integer.toString(first.status())))
        .increment();
    if (outcome.isRefusal()) {
      tallies
          .computeIfAbsent(new Cause(fleet, outcome.status(), outcome.cause()), Tally::new)
          .add(guid, outcome.reason());
    } else {
      LOG.info(
          "Delivery {} to {}: {} {}",
          guid == null ? "-" : guid,
          fleet,
          outcome.status(),
          outcome.reason());
    }
  }

  /** Appends the refusals whose window has passed, or all of them at shutdown. */
  void flush(boolean all) {
    tallies.values().forEach(tally -> tally.flush(all));
  }

  /** The refusals with one cause that are not in the log yet. */
  private final class Tally {
    private final Cause cause;
    private Instant windowEnds = Instant.MIN;
    private long untold;
    private long inWindow;
    private String reason = "";
    private @Nullable String guid;

    Tally(Cause cause) {
      this.cause = cause;
    }

    synchronized void add(@Nullable String latestGuid, String latestReason) {
      guid = latestGuid;
      reason = latestReason;
      untold++;
      flush(false);
      if (++inWindow <= LINES_PER_WINDOW) {
        LOG.warn(
            "Delivery {} to {}: {} {}",
            guid == null ? "-" : guid,
            cause.fleet(),
            cause.status(),
            reason);
      }
    }

    synchronized void flush(boolean early) {
      Instant now = clock.instant();
      if (untold == 0 || (!early && now.isBefore(windowEnds))) {
        return;
      }
      if (inWindow > LINES_PER_WINDOW) {
        LOG.warn(
            "{} more deliveries to {} were refused with {}. The latest: {}",
            inWindow - LINES_PER_WINDOW,
            cause.fleet(),
            cause.status(),
            reason);
      }
      long count = untold;
      untold = 0;
      inWindow = 0;
      windowEnds = now.plus(WINDOW);
      var unused =
          events
              .append(cause.fleet(), new Rejections(cause.status(), cause.message(), guid, count))
              .whenComplete((stored, failure) -> keep(failure == null ? 0 : count));
    }

    private synchronized void keep(long count) {
      untold += count;
    }
  }
}
