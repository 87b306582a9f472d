package io.runnel.audit.history;

import io.runnel.schemas.decision.Decision;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One task decides a partition, so its decisions come in the order of their events. A record that
 * breaks that order is a stray, and must not hold back those behind it.
 */
final class DecisionQueue {
  private static final int LOOK_AHEAD = 64;
  private static final long NO_EVENT = -1;

  private record Named(Raw record, long event) {}

  private final Supplier<@Nullable Raw> records;
  private final long endOfEvents;
  private final Deque<Named> ahead = new ArrayDeque<>();
  private boolean exhausted;

  DecisionQueue(Supplier<@Nullable Raw> records, long endOfEvents) {
    this.records = records;
    this.endOfEvents = endOfEvents;
    fill();
  }

  boolean isEmpty() {
    return ahead.isEmpty();
  }

  /** Returns the decisions of one event. Call it for the events in their order. */
  List<Raw> takeUpTo(long event, Consumer<Raw> strays) {
    List<Raw> own = new ArrayList<>(1);
    while (!ahead.isEmpty() && (ahead.getFirst().event() <= event || jumpsTheQueue(event))) {
      Named next = ahead.removeFirst();
      if (next.event() == event) {
        own.add(next.record());
      } else {
        strays.accept(next.record());
      }
      fill();
    }
    return own;
  }

  /** It takes two records against the first, if there are two, since either may be the stray. */
  private boolean jumpsTheQueue(long event) {
    long first = ahead.getFirst().event();
    int earlier = 0;
    for (Named other : ahead) {
      earlier += other.event() >= event && other.event() < first ? 1 : 0;
    }
    return earlier >= 2 || (earlier == 1 && ahead.size() == 2);
  }

  private void fill() {
    while (!exhausted && ahead.size() < LOOK_AHEAD) {
      Raw record = records.get();
      if (record == null) {
        exhausted = true;
      } else {
        ahead.add(
            new Named(
                record,
                record
                    .asDecision()
                    .map(Decision::offset)
                    .filter(it -> it < endOfEvents)
                    .orElse(NO_EVENT)));
      }
    }
  }
}
