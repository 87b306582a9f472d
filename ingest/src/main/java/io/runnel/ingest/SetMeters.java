package io.runnel.ingest;

import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.runnel.github.scalesets.Statistics;
import io.runnel.schemas.SetId;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/** What a listener last heard of its set, as metrics. They go when it stops. */
final class SetMeters implements AutoCloseable {
  private final MeterRegistry meters;
  private final Tags tags;
  private final List<Meter> gauges = new ArrayList<>();
  private volatile long heardAt = System.nanoTime();
  private volatile @Nullable Statistics statistics;

  SetMeters(MeterRegistry meters, String fleet, SetId set) {
    this.meters = meters;
    this.tags = Tags.of("fleet", fleet, "set", set.toString());
    gauge("runnel_set_silence_seconds", Tags.empty(), () -> (System.nanoTime() - heardAt) / 1e9);
    count("runnel_set_jobs", "available", Statistics::totalAvailableJobs);
    count("runnel_set_jobs", "acquired", Statistics::totalAcquiredJobs);
    count("runnel_set_jobs", "assigned", Statistics::totalAssignedJobs);
    count("runnel_set_jobs", "running", Statistics::totalRunningJobs);
    count("runnel_set_runners", "registered", Statistics::totalRegisteredRunners);
    count("runnel_set_runners", "busy", Statistics::totalBusyRunners);
    count("runnel_set_runners", "idle", Statistics::totalIdleRunners);
  }

  /** A poll has been answered, and all that it brought has been dealt with. */
  void heard() {
    heardAt = System.nanoTime();
  }

  void show(Statistics latest) {
    statistics = latest;
  }

  private void count(String name, String state, ToIntFunction<Statistics> part) {
    gauge(
        name,
        Tags.of("state", state),
        () -> {
          Statistics latest = statistics;
          return latest == null ? Double.NaN : part.applyAsInt(latest);
        });
  }

  private void gauge(String name, Tags more, Supplier<Number> value) {
    gauges.add(Gauge.builder(name, value).tags(tags.and(more)).register(meters));
  }

  @Override
  public void close() {
    gauges.forEach(meters::remove);
  }
}
