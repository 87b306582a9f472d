package io.runnel.sandbox.github;

import java.time.Duration;
import java.time.Instant;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** The right to poll one set. A poll that waits is a future here, and holds no thread. */
final class Session {
  static final Reply NOTHING = new Reply(202, null);

  final String id = UUID.randomUUID().toString();
  final HostedSet set;
  final String owner;
  private @Nullable CompletableFuture<Reply> poll;
  private long cursor;
  private volatile Instant lastSeen = Instant.now();

  Session(HostedSet set, String owner) {
    this.set = set;
    this.owner = owner;
  }

  void touch() {
    lastSeen = Instant.now();
  }

  /** Takes the place of an earlier poll. */
  void park(CompletableFuture<Reply> next, long after) {
    answer(NOTHING);
    poll = next;
    cursor = after;
    touch();
    var unused = next.thenRun(this::touch);
  }

  boolean isPolled() {
    return poll != null && !poll.isDone();
  }

  boolean isAbandoned(Duration linger) {
    return !isPolled() && lastSeen.plus(linger).isBefore(Instant.now());
  }

  void deliverFrom(Messages messages) {
    if (isPolled()) {
      messages.after(cursor).map(Reply::ok).ifPresent(this::answer);
    }
  }

  void answer(Reply reply) {
    if (poll != null) {
      poll.complete(reply);
    }
  }
}
