package io.runnel.audit.simulation;

import java.time.Duration;
import java.time.Instant;
import java.util.PriorityQueue;

/** Simulated time, in milliseconds. Tasks of one moment run in the order in which they were set. */
final class Timeline {
  private final PriorityQueue<Task> tasks = new PriorityQueue<>();
  private long now;
  private long set;

  Timeline(Instant start) {
    now = start.toEpochMilli();
  }

  long now() {
    return now;
  }

  Instant instant() {
    return Instant.ofEpochMilli(now);
  }

  void after(long millis, Runnable action) {
    tasks.add(new Task(now + Math.max(0, millis), set++, action));
  }

  void after(Duration delay, Runnable action) {
    after(delay.toMillis(), action);
  }

  void every(Duration period, Runnable action) {
    after(
        period,
        () -> {
          action.run();
          every(period, action);
        });
  }

  void runFor(Duration duration) {
    runUntil(instant().plus(duration));
  }

  void runUntil(Instant moment) {
    long end = moment.toEpochMilli();
    while (!tasks.isEmpty() && tasks.element().at() <= end) {
      Task next = tasks.remove();
      now = next.at();
      next.action().run();
    }
    now = Math.max(now, end);
  }

  private record Task(long at, long order, Runnable action) implements Comparable<Task> {
    @Override
    public int compareTo(Task other) {
      return at == other.at ? Long.compare(order, other.order) : Long.compare(at, other.at);
    }
  }
}
