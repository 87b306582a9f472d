package io.runnel.ingest;

import static java.time.Duration.ofSeconds;

import io.runnel.github.GitHubException;
import io.runnel.github.PayloadException;
import io.runnel.github.RateLimitedException;
import io.runnel.schemas.Retry;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.common.KafkaException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Repeats steps on a few threads. One that fails backs off, and delays no other. */
final class Routines implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Routines.class);
  private static final int THREADS = 4;

  /** Also for a rate limit: asking again costs no call, and the token may have been replaced. */
  private static final Duration MAX_BACK_OFF = ofSeconds(30);

  /** One round of work. */
  interface Step {
    /** Returns whether there is more to do at once. */
    boolean run();
  }

  private final Health health;
  private final ScheduledExecutorService threads;

  Routines(String name, Health health) {
    this.health = health;
    this.threads =
        new ScheduledThreadPoolExecutor(
            THREADS, task -> new Thread(task, name), new ThreadPoolExecutor.DiscardPolicy());
  }

  void repeat(String subject, Duration interval, Step step) {
    schedule(new Routine(subject, interval, step), Duration.ZERO);
  }

  private void schedule(Routine routine, Duration wait) {
    var unused =
        threads.schedule(
            () -> schedule(routine, routine.runOnce()), wait.toMillis(), TimeUnit.MILLISECONDS);
  }

  @Override
  public void close() {
    threads.shutdownNow();
    try {
      threads.awaitTermination(5, TimeUnit.SECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private final class Routine {
    private final String subject;
    private final Duration interval;
    private final Step step;
    private final Retry retry;

    Routine(String subject, Duration interval, Step step) {
      this.subject = subject;
      this.interval = interval;
      this.step = step;
      this.retry = new Retry(interval, MAX_BACK_OFF);
    }

    /** Returns how long to wait for the next round. */
    Duration runOnce() {
      try {
        boolean more = step.run();
        retry.restart();
        health.succeeded(subject);
        return more ? Duration.ZERO : interval;
      } catch (RuntimeException e) {
        if (!threads.isShutdown()) {
          report(e);
        }
        Duration wait =
            e instanceof RateLimitedException limited
                ? Duration.between(Instant.now(), limited.retryAt())
                : retry.failAt(Instant.now());
        return Collections.max(List.of(interval, Collections.min(List.of(wait, MAX_BACK_OFF))));
      }
    }

    private void report(RuntimeException e) {
      boolean foreseen =
          e instanceof GitHubException
              || e instanceof PayloadException
              || e instanceof UncheckedIOException
              || e instanceof KafkaException;
      health.failed(subject, foreseen ? String.valueOf(e.getMessage()) : e.toString());
      if (!foreseen && retry.failures() == 0) {
        LOG.error("Unexpected failure in {}.", subject, e);
      }
    }
  }
}
