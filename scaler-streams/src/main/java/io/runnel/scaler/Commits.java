package io.runnel.scaler;

import io.runnel.scaler.rules.Step;
import io.runnel.schemas.state.Pool;
import java.time.Duration;
import org.apache.kafka.streams.processor.Cancellable;
import org.apache.kafka.streams.processor.PunctuationType;
import org.apache.kafka.streams.processor.api.ProcessingContext;
import org.jspecify.annotations.Nullable;

/**
 * Asks for a commit when someone waits for one. A commit costs as much as dozens of events, and an
 * actuator obeys a rise without it, so all else is left to Streams' own interval.
 */
final class Commits {
  static final Duration LATEST = Duration.ofSeconds(1);

  /** With events older than this the scaler is catching up, and haste only slows it. */
  private static final long BEHIND_MILLIS = 2_000;

  private static final long GAP_MILLIS = 100;

  /** An actuator that has yet to read a fall does not know the next rise for one. */
  private static final long SETTLING_MILLIS = 300;

  private final ProcessingContext context;

  private long askedAt;
  private long awaitedAt;
  private @Nullable Cancellable deferred;

  Commits(ProcessingContext context) {
    this.context = context;
  }

  void after(Step step) {
    long now = context.currentSystemTimeMs();
    if (now - step.at().toEpochMilli() > BEHIND_MILLIS) {
      return;
    } else if (isAwaited(step)) {
      awaitedAt = now;
    } else if (step.commands().isEmpty() || now - awaitedAt > SETTLING_MILLIS) {
      return;
    }
    if (deferred != null) {
      return;
    }
    long wait = Math.min(GAP_MILLIS, askedAt + GAP_MILLIS - now);
    if (wait <= 0) {
      ask(now);
    } else {
      deferred =
          context.schedule(Duration.ofMillis(wait), PunctuationType.WALL_CLOCK_TIME, this::ask);
    }
  }

  private void ask(long now) {
    if (deferred != null) {
      deferred.cancel();
      deferred = null;
    }
    askedAt = now;
    context.commit();
  }

  private static boolean isAwaited(Step step) {
    long rises = step.writes().stream().filter(Commits::isRise).count();
    return !step.requests().isEmpty() || step.commands().size() > rises;
  }

  private static boolean isRise(Step.Write write) {
    return write.before() instanceof Pool was
        && write.after() instanceof Pool is
        && is.sizing().size().desired() > was.sizing().size().desired();
  }
}
