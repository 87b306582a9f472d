package io.runnel.actuator.link;

import java.time.Instant;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** One unbroken run of reports, and how much of it the scaler has answered. No locks. */
final class Session {
  private static final int MAX_UNANSWERED = 10_000;

  final long id;
  private final NavigableMap<Long, Instant> sentAt = new TreeMap<>();
  private long next;
  private long snapshotEnd = Long.MAX_VALUE;
  private long answered = -1;
  private @Nullable Instant answeredWasSentAt;

  Session(long id) {
    this.id = id;
  }

  long send(Instant now) {
    if (sentAt.size() == MAX_UNANSWERED) {
      sentAt.pollFirstEntry();
    }
    sentAt.put(next, now);
    return next++;
  }

  /** Says that all state is out with this report. True if that ends the snapshot. */
  boolean caughtUp(long sequence) {
    snapshotEnd = Math.min(snapshotEnd, sequence);
    return snapshotEnd == sequence;
  }

  long answered() {
    return answered;
  }

  void accept(long sequence) {
    answeredWasSentAt = sentAt.get(sequence);
    sentAt.headMap(sequence, true).clear();
    answered = Math.max(answered, sequence);
  }

  /** An answer to an older report shows a scaler that is working through the past. */
  void doubt() {
    answeredWasSentAt = null;
  }

  boolean isCurrent(Instant since) {
    return answered >= snapshotEnd && answeredWasSentAt != null && answeredWasSentAt.isAfter(since);
  }
}
