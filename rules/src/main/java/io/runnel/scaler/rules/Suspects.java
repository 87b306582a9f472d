package io.runnel.scaler.rules;

import static java.time.Duration.ofMinutes;

import io.runnel.schemas.state.Runner;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * GitHub hands a queued job to an idle runner within seconds. One that stands idle beside an
 * overdue job that it fits may be deaf, or have lost its registration.
 *
 * @param names the runners that are suspect now, the longest idle first
 * @param next when time alone makes another one suspect
 */
record Suspects(List<String> names, @Nullable Instant next) {
  private static final Suspects NONE = new Suspects(List.of(), null);
  private static final int MOST_AT_ONCE = 20;

  /** How long GitHub may take to say that a runner is busy. */
  private static final Duration LAG = ofMinutes(1);

  static Suspects of(Turn turn, PoolLoad pool) {
    if (pool.overdue.isEmpty() || !Availability.isAvailable(turn, pool)) {
      return NONE;
    }
    Instant reservedAt = pool.overdue.first().standing().since();
    Duration patience = turn.state.timing().overdueAfter();
    // A newer job may just have taken one of them unheard. A stream of such jobs delays only so
    // long.
    Instant unheardUntil =
        pool.reserved.isEmpty()
            ? Instant.EPOCH
            : Collections.min(
                List.of(
                    pool.reserved
                        .last()
                        .standing()
                        .since()
                        .plus(Collections.min(List.of(LAG, patience))),
                    reservedAt.plus(patience.multipliedBy(2))));
    if (!turn.hasCome(unheardUntil)) {
      return new Suspects(List.of(), unheardUntil);
    }
    List<String> names = new ArrayList<>();
    for (Runner runner : pool.idle) {
      // The job may be at fault and not the runners, so each successor gets twice the patience.
      Instant suspectAt =
          Deadlines.later(
              runner.since().plus(patience),
              runner.since().plus(Duration.between(reservedAt, runner.since())));
      if (!turn.hasCome(suspectAt)) {
        return new Suspects(List.copyOf(names), suspectAt);
      }
      names.add(runner.name());
      if (names.size() == MOST_AT_ONCE) {
        break;
      }
    }
    return new Suspects(List.copyOf(names), null);
  }
}
