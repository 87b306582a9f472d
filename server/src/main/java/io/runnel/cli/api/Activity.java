package io.runnel.cli.api;

import io.runnel.schemas.Reason;
import io.runnel.schemas.decision.Change;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a fleet did in a period. A series has the peak of each step, or null where none is recorded.
 *
 * @param from later than was asked if the log is younger, or the period is cut
 * @param cut whether the period holds more decisions than one request reads
 * @param backlogPeakMillis how far into each step its peak lies, as a pool's peakMillis does
 */
public record Activity(
    Instant from,
    Instant to,
    long stepMillis,
    boolean cut,
    List<PoolSeries> pools,
    List<@Nullable Integer> backlog,
    List<Delivery> deliveries,
    List<Rejection> rejections,
    List<Integer> backlogPeakMillis) {

  public Activity(
      Instant from,
      Instant to,
      long stepMillis,
      boolean cut,
      List<PoolSeries> pools,
      List<@Nullable Integer> backlog,
      List<Delivery> deliveries,
      List<Rejection> rejections) {
    this(from, to, stepMillis, cut, pools, backlog, deliveries, rejections, List.of());
  }

  /** One pool's size over the period. Its jobs are the running and the reserved ones. */
  public record PoolSeries(
      String id,
      List<@Nullable Integer> desired,
      List<@Nullable Integer> running,
      List<@Nullable Integer> jobs,
      List<Integer> peakMillis) {
    public PoolSeries(
        String id,
        List<@Nullable Integer> desired,
        List<@Nullable Integer> running,
        List<@Nullable Integer> jobs) {
      this(id, desired, running, jobs, List.of());
    }
  }

  /** A webhook, a pulled delivery or a scale set's word on a job, and what came of it. */
  public record Delivery(
      Instant at,
      long job,
      @Nullable String name,
      Change.Heard heard,
      Reason reason,
      String message) {}

  /** Deliveries that were refused for one cause at about one time. */
  public record Rejection(Instant at, String message) {}
}
