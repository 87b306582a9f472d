package io.runnel.actuator.work;

import static java.time.Duration.ofSeconds;

import io.runnel.schemas.Internal;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs one task, never twice at once. All the wake-ups during a run cause one more. */
public final class Loop implements Agenda {
  private static final Logger LOG = LoggerFactory.getLogger(Loop.class);
  private static final Duration AFTER_A_FAULT = ofSeconds(5);

  private final ScheduledExecutorService executor;
  private final Runnable task;
  private boolean scheduled;
  private boolean woken;
  private boolean stopped;
  private @Nullable ScheduledFuture<?> timer;

  /** The executor must drop tasks, and not throw, once it has been shut down. */
  public Loop(ScheduledExecutorService executor, Runnable task) {
    this.executor = executor;
    this.task = task;
  }

  @Internal
  @Override
  public Instant now() {
    return Instant.now();
  }

  @Override
  public synchronized void wake() {
    woken = true;
    if (!scheduled && !stopped) {
      scheduled = true;
      executor.execute(this::run);
    }
  }

  public synchronized void wakeIn(Duration delay) {
    if (timer != null) {
      if (timer.getDelay(TimeUnit.NANOSECONDS) <= delay.toNanos()) {
        return;
      }
      timer.cancel(false);
    }
    timer = executor.schedule(this::ring, delay.toNanos(), TimeUnit.NANOSECONDS);
  }

  @Override
  public void wakeAt(Instant time) {
    wakeIn(Duration.between(Instant.now(), time).plusMillis(1));
  }

  /** For the task itself: makes this run the last, unless another has been asked for. */
  public synchronized boolean stopUnlessWoken() {
    stopped = !woken;
    return stopped;
  }

  private synchronized void ring() {
    timer = null;
    wake();
  }

  private void run() {
    synchronized (this) {
      woken = false;
    }
    try {
      task.run();
    } catch (RuntimeException e) {
      LOG.error("The actuator met a fault of its own, and will try again", e);
      wakeIn(AFTER_A_FAULT);
    } finally {
      synchronized (this) {
        scheduled = false;
        if (woken) {
          wake();
        }
      }
    }
  }
}
