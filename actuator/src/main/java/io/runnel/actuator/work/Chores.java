package io.runnel.actuator.work;

import static java.time.Duration.ofSeconds;

import io.runnel.github.RateLimitedException;
import io.runnel.schemas.Internal;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs a pool's slow calls beside its loop. Their outcomes are handed back to the loop, so the
 * pool's state has one thread and needs no lock.
 */
public final class Chores {
  private static final Logger LOG = LoggerFactory.getLogger(Chores.class);
  private static final int MAX_AT_ONCE = 16;
  private static final Duration RETRY_AFTER = ofSeconds(10);

  private final String pool;
  private final Executor executor;
  private final Agenda agenda;
  private final Set<String> running = new HashSet<>();
  private final Map<String, Instant> resting = new HashMap<>();
  private final Queue<Runnable> outcomes = new ConcurrentLinkedQueue<>();
  private Instant warnedAt = Instant.EPOCH;

  public Chores(String pool, Executor executor, Loop loop) {
    this(pool, executor, (Agenda) loop);
  }

  @Internal
  public Chores(String pool, Executor executor, Agenda agenda) {
    this.pool = pool;
    this.executor = executor;
    this.agenda = agenda;
  }

  /** Starts the work unless its key is at work or resting. After a failure the key rests. */
  public <T> boolean start(String key, Supplier<T> work, Consumer<T> done) {
    return start(key, work, done, failure -> rest(key, failure));
  }

  public <T> boolean start(
      String key, Supplier<T> work, Consumer<T> done, Consumer<RuntimeException> failed) {
    if (isFull() || isResting(key) || !running.add(key)) {
      return false;
    }
    executor.execute(
        () -> {
          Runnable outcome = attempt(work, done, failed);
          outcomes.add(
              () -> {
                running.remove(key);
                outcome.run();
              });
          agenda.wake();
        });
    return true;
  }

  /** Hands over what has finished. */
  public void settle(Instant now) {
    for (Runnable outcome = outcomes.poll(); outcome != null; outcome = outcomes.poll()) {
      outcome.run();
    }
    resting.values().removeIf(until -> !now.isBefore(until));
    resting.values().stream().min(Instant::compareTo).ifPresent(agenda::wakeAt);
  }

  public void rest(String key, Duration pause) {
    resting.put(key, agenda.now().plus(pause));
  }

  public void rest(String key, RuntimeException failure) {
    Instant now = agenda.now();
    resting.put(
        key,
        failure instanceof RateLimitedException limit ? limit.retryAt() : now.plus(RETRY_AFTER));
    if (warnedAt.plus(RETRY_AFTER).isBefore(now)) {
      warnedAt = now;
      LOG.warn("{}: {} has to wait. {}", pool, key, failure.getMessage());
    }
  }

  public boolean isRunning(String key) {
    return running.contains(key);
  }

  @Internal
  public boolean isResting(String key) {
    return resting.containsKey(key);
  }

  public boolean isFull() {
    return running.size() >= MAX_AT_ONCE;
  }

  public boolean isIdle() {
    return running.isEmpty();
  }

  private static <T> Runnable attempt(
      Supplier<T> work, Consumer<T> done, Consumer<RuntimeException> failed) {
    try {
      T result = work.get();
      return () -> done.accept(result);
    } catch (RuntimeException e) {
      return () -> failed.accept(e);
    }
  }
}
