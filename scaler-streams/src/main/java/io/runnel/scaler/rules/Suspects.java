package io.runnel.scaler.rules;

import io.runnel.schemas.state.Runner;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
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

  static Suspects of(Turn turn, PoolLoad pool) {
    if (pool.overdue.isEmpty() || !Availability.isAvailable(turn, pool)) {
      return NONE;
    }
    Instant reservedAt = pool.overdue.first().standing().since();
    List<String> names = new ArrayList<>();
    for (Runner runner : pool.idle) {
      // The job may be at fault and not the runners, so each successor gets twice the patience.
      Instant suspectAt =
          Deadlines.later(
              runner.since().plus(turn.state.timing().overdueAfter()),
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
