package io.runnel.scaler;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.MultiGauge;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.Timer;
import io.runnel.scaler.rules.JobWait;
import io.runnel.scaler.rules.Step;
import io.runnel.schemas.JobState;
import io.runnel.schemas.PoolId;
import io.runnel.schemas.Reason;
import io.runnel.schemas.Size;
import io.runnel.schemas.decision.Change;
import io.runnel.schemas.event.SetSession;
import io.runnel.schemas.state.Cluster;
import io.runnel.schemas.state.Fleet;
import io.runnel.schemas.state.Job;
import io.runnel.schemas.state.Pool;
import io.runnel.schemas.state.ScaleSet;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Gauges come from the stores, so every replica gives the same. Counters come from the events that
 * this replica decided. No label holds anything but a fleet, cluster, pool, set, state or reason.
 */
final class ScalerMetrics {
  private static final Logger LOG = LoggerFactory.getLogger(Scaler.class);
  private static final Duration[] WAIT_BUCKETS =
      LongStream.of(1, 5, 10, 30, 60, 120, 300, 600, 1800, 3600)
          .mapToObj(Duration::ofSeconds)
          .toArray(Duration[]::new);

  private final MeterRegistry meters;
  private final Set<String> fleets;
  private final Map<Gauge, MultiGauge> gauges = new EnumMap<>(Gauge.class);
  private final Map<String, Counters> counters = new ConcurrentHashMap<>();

  ScalerMetrics(MeterRegistry meters, Set<String> fleets) {
    this.meters = meters;
    this.fleets = fleets;
    for (Gauge gauge : Gauge.values()) {
      gauges.put(
          gauge,
          MultiGauge.builder("runnel_" + gauge.name().toLowerCase(Locale.ROOT))
              .description(gauge.help)
              .register(meters));
    }
    fleets.forEach(this::countersOf);
  }

  void observe(String fleet, Step step) {
    Counters counted = countersOf(fleet);
    counted.events.increment();
    step.failures().forEach(failure -> LOG.error("A rule threw in fleet {}", fleet, failure));
    for (Step.Recorded recorded : step.decisions()) {
      for (Change change : recorded.decision().changes()) {
        counted.changes(change.reason()).increment();
        if (change.reason() == Reason.SET_ASIDE) {
          counted.setAside.increment();
          LOG.warn(
              "Fleet {}, offset {}: {}", fleet, recorded.decision().offset(), change.message());
        } else if (change.reason() == Reason.CLOCK_LEAPT) {
          LOG.warn("Fleet {}: {}", fleet, change.message());
        } else if (change instanceof Change.FleetChange
            && change.reason() != Reason.DELIVERY_REJECTED
            && change.reason() != Reason.SETTINGS_CHANGED) {
          LOG.info("Fleet {}: {}", fleet, change.message());
        }
      }
    }
    for (Step.Write write : step.writes()) {
      if (write.before() instanceof Job was
          && was.state().isQueued()
          && write.after() instanceof Job is
          && is.state() == JobState.RUNNING
          && is.pool() != null) {
        counted
            .waits(is.pool())
            .record(
                JobWait.length(was.standing().queuedAt(), is.evidence().startedAt(), step.at()));
      }
    }
  }

  synchronized void refresh(Function<String, FleetView> views, ToLongFunction<String> lags) {
    Rows rows = new Rows();
    for (String fleet : fleets) {
      rows.add(Gauge.SCALER_LAG_EVENTS, Tags.of("fleet", fleet), lags.applyAsLong(fleet));
      try {
        FleetView view = views.apply(fleet);
        read(view, Tags.of("fleet", fleet), rows);
        countersOf(fleet)
            .keepWaitsOf(view.pools().stream().map(Pool::id).collect(Collectors.toSet()));
      } catch (NotReadyException e) {
        LOG.debug("No gauges for the fleet {} in this scrape", fleet, e);
      }
    }
    gauges.forEach(
        (name, gauge) -> gauge.register(rows.byGauge.getOrDefault(name, List.of()), true));
  }

  private static void read(FleetView view, Tags fleet, Rows rows) {
    Instant now = Instant.now();
    for (Pool pool : view.pools()) {
      Tags tags = fleet.and("pool", pool.id().toString());
      Size size = pool.sizing().size();
      rows.add(Gauge.POOL_DESIRED_RUNNERS, tags, size.desired());
      rows.add(Gauge.POOL_OBSERVED_RUNNERS, tags, size.observed());
      rows.add(Gauge.POOL_IDLE_RUNNERS, tags, size.idle());
      rows.add(Gauge.POOL_MAX_RUNNERS, tags, pool.spec().limits().maxRunners());
      rows.add(Gauge.POOL_RESERVED_JOBS, tags, size.reserved());
      rows.add(Gauge.POOL_RUNNING_JOBS, tags, size.running());
      rows.add(Gauge.POOL_AVAILABLE, tags, size.available() ? 1 : 0);
      rows.add(
          Gauge.POOL_TROUBLED, tags, pool.cap() != null && pool.cap().raiseAt() == null ? 1 : 0);
    }
    for (ScaleSet set : view.scaleSets()) {
      Tags tags = fleet.and("set", set.id().toString());
      SetSession session = set.session();
      rows.add(Gauge.SET_CAPACITY_JOBS, tags, set.capacity());
      rows.add(Gauge.SET_MISCOUNTED_JOBS, tags, set.messages().disbelieved());
      rows.add(
          Gauge.SET_CONTESTED,
          tags,
          session != null && session.condition() == SetSession.Condition.CONTESTED ? 1 : 0);
    }
    for (Cluster cluster : view.clusters()) {
      rows.add(
          Gauge.CLUSTER_HEARTBEAT_AGE_SECONDS,
          fleet.and("cluster", cluster.name()),
          age(cluster.heardAt(), now));
    }
    view.fleet()
        .map(Fleet::lastDeliveryAt)
        .ifPresent(at -> rows.add(Gauge.LAST_DELIVERY_AGE_SECONDS, fleet, age(at, now)));

    view.fleet()
        .ifPresent(
            known -> {
              rows.add(Gauge.JOB_LIMIT, fleet, known.settings().jobLimit());
              rows.add(Gauge.OVERFLOW_JOBS, fleet, known.overflow());
            });
    Map<JobState, Integer> jobs = new EnumMap<>(JobState.class);
    Map<JobState, Double> oldest = new EnumMap<>(JobState.class);
    view.forEachJob(
        job -> {
          jobs.merge(job.state(), 1, Integer::sum);
          oldest.merge(job.state(), age(job.standing().queuedAt(), now), Math::max);
        });
    for (JobState state : JobState.values()) {
      if (!state.hasEnded()) {
        rows.add(Gauge.JOBS, fleet.and("state", state.code()), jobs.getOrDefault(state, 0));
      }
      if (state.isQueued()) {
        rows.add(
            Gauge.OLDEST_QUEUED_JOB_AGE_SECONDS,
            fleet.and("state", state.code()),
            oldest.getOrDefault(state, 0.0));
      }
    }
  }

  private static double age(Instant since, Instant now) {
    return Math.max(0, Duration.between(since, now).toMillis() / 1000.0);
  }

  /** Whoever can write to the log chooses a record's key, so strangers share one label. */
  private Counters countersOf(String fleet) {
    return counters.computeIfAbsent(fleets.contains(fleet) ? fleet : "(unknown)", Counters::new);
  }

  private final class Counters {
    final String fleet;
    final Counter events;
    final Counter setAside;
    final Map<PoolId, Timer> waits = new ConcurrentHashMap<>();
    final Map<Reason, Counter> changes = new ConcurrentHashMap<>();

    Counters(String fleet) {
      this.fleet = fleet;
      events = counter("runnel_events", "Events decided").register(meters);
      setAside =
          counter(
                  "runnel_records_set_aside",
                  "Events that were unreadable, or on which a rule threw")
              .register(meters);
    }

    Timer waits(PoolId pool) {
      return waits.computeIfAbsent(
          pool,
          key ->
              Timer.builder("runnel_job_wait")
                  .description("From queued to started on a pool's runner")
                  .tags("fleet", fleet, "pool", key.toString())
                  .serviceLevelObjectives(WAIT_BUCKETS)
                  .register(meters));
    }

    void keepWaitsOf(Set<PoolId> pools) {
      // A series that began with its first wait would not show that one as a rise.
      pools.forEach(this::waits);
      for (PoolId pool : waits.keySet()) {
        if (!pools.contains(pool)) {
          waits.computeIfPresent(
              pool,
              (gone, timer) -> {
                meters.remove(timer);
                return null;
              });
        }
      }
    }

    Counter changes(Reason reason) {
      return changes.computeIfAbsent(
          reason,
          key ->
              counter("runnel_decisions", "Recorded changes, by reason")
                  .tag("reason", key.code())
                  .register(meters));
    }

    private Counter.Builder counter(String name, String help) {
      return Counter.builder(name).description(help).tag("fleet", fleet);
    }
  }

  private static final class Rows {
    final Map<Gauge, List<MultiGauge.Row<?>>> byGauge = new EnumMap<>(Gauge.class);

    void add(Gauge gauge, Tags tags, Number value) {
      byGauge.computeIfAbsent(gauge, key -> new ArrayList<>()).add(MultiGauge.Row.of(tags, value));
    }
  }

  private enum Gauge {
    POOL_DESIRED_RUNNERS("Runners that the pool should have"),
    POOL_OBSERVED_RUNNERS("Runners that the pool has"),
    POOL_IDLE_RUNNERS("Ready runners with no job"),
    POOL_MAX_RUNNERS("The pool's maxRunners, schedules aside"),
    POOL_RESERVED_JOBS("Queued jobs that hold a slot in the pool"),
    POOL_RUNNING_JOBS("Jobs on the pool's runners"),
    POOL_AVAILABLE("1 if the pool takes jobs"),
    POOL_TROUBLED("1 while something keeps the pool from growing"),
    SET_CAPACITY_JOBS("How many jobs GitHub is told that the scale set can hold"),
    SET_MISCOUNTED_JOBS("Jobs that GitHub counts as queued, and gave to no idle runner"),
    SET_CONTESTED("1 while another listener has the scale set's session"),
    CLUSTER_HEARTBEAT_AGE_SECONDS("Time since the cluster's actuator reported"),
    LAST_DELIVERY_AGE_SECONDS("Time since a webhook or a pulled delivery arrived"),
    JOBS("Jobs that have not ended, by state"),
    JOB_LIMIT("How many jobs the fleet may hold in memory"),
    OVERFLOW_JOBS("Jobs that wait on disk, because the fleet is near its limit"),
    OLDEST_QUEUED_JOB_AGE_SECONDS("The longest wait now, by state"),
    SCALER_LAG_EVENTS("Events in the fleet's partition that await a decision");

    final String help;

    Gauge(String help) {
      this.help = help;
    }
  }
}
