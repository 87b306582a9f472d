package io.runnel.actuator;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;

/** The actuator's executors. They are separate so that slow work of one sort delays no other. */
record Threads(
    ScheduledExecutorService pools,
    ScheduledExecutorService control,
    ScheduledExecutorService watches,
    ScheduledExecutorService calls,
    ScheduledExecutorService sweeps,
    ScheduledExecutorService inquiries)
    implements AutoCloseable {

  private static final Duration BETWEEN_INQUIRIES = Duration.ofMillis(500);

  Threads() {
    this(
        pool("pool", 24),
        pool("control", 3),
        pool("watch", 8),
        pool("call", 32),
        pool("janitor", 2),
        pool("inquiry", 2));
  }

  /** A few a second, since the API server reads all Events of a namespace to find one pod's. */
  void inquire(Runnable call) {
    inquiries.execute(
        () -> {
          call.run();
          LockSupport.parkNanos(BETWEEN_INQUIRIES.toNanos());
        });
  }

  private static ScheduledExecutorService pool(String name, int size) {
    AtomicInteger count = new AtomicInteger();
    ScheduledThreadPoolExecutor executor =
        new ScheduledThreadPoolExecutor(
            size,
            task -> {
              Thread thread = new Thread(task, "actuator-" + name + "-" + count.incrementAndGet());
              thread.setDaemon(true);
              return thread;
            },
            new ThreadPoolExecutor.DiscardPolicy());
    executor.setRemoveOnCancelPolicy(true);
    executor.setExecuteExistingDelayedTasksAfterShutdownPolicy(false);
    return executor;
  }

  /** Lets the writes under way end, so that none lands after the Lease has been given up. */
  @Override
  public void close() {
    List<ScheduledExecutorService> all = List.of(pools, calls, sweeps, inquiries, control, watches);
    all.forEach(ExecutorService::shutdown);
    try {
      pools.awaitTermination(2, TimeUnit.SECONDS);
      calls.awaitTermination(3, TimeUnit.SECONDS);
      control.awaitTermination(1, TimeUnit.SECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    all.forEach(ExecutorService::shutdownNow);
  }
}
