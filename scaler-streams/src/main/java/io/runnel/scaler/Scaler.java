package io.runnel.scaler;

import static java.time.Duration.ofSeconds;

import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.runnel.schemas.Finding;
import io.runnel.schemas.Internal;
import io.runnel.schemas.event.Settings;
import io.runnel.schemas.event.Tick;
import io.runnel.schemas.log.Events;
import io.runnel.schemas.log.FleetFormat;
import io.runnel.schemas.log.Log;
import io.runnel.schemas.log.Member;
import io.runnel.schemas.log.Stalls;
import io.runnel.schemas.state.Fleet;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.streams.CloseOptions;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StoreQueryParameters;
import org.apache.kafka.streams.errors.StreamsUncaughtExceptionHandler.StreamThreadExceptionResponse;
import org.apache.kafka.streams.state.QueryableStoreTypes;
import org.apache.kafka.streams.state.ReadOnlyKeyValueStore;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The scaler role: the topology, running, and a view of any fleet. */
public final class Scaler implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Scaler.class);
  private static final Duration WATCH_PERIOD = Duration.ofMillis(250);

  private final Log log;
  private final Admin admin;
  private final KafkaStreams streams;
  private final Progress progress;
  private final ScalerMetrics metrics;
  private final Upgrades upgrades;
  private final long jobLimits;
  private final Stalls stalls = new Stalls("scaler");
  private final ScheduledExecutorService watch =
      Executors.newSingleThreadScheduledExecutor(task -> new Thread(task, "scaler-watch"));

  private Scaler(
      Log log,
      Events events,
      Map<String, Settings> fleets,
      Path stateDir,
      MeterRegistry meters,
      ScalerOptions options) {
    this.log = log;
    this.jobLimits = fleets.values().stream().mapToLong(Settings::jobLimit).sum();
    this.admin =
        Admin.create(
            log.settings()
                .client(Map.of("default.api.timeout.ms", 5_000, "request.timeout.ms", 5_000)));
    this.metrics = new ScalerMetrics(meters, fleets.keySet());
    this.upgrades = new Upgrades(log, admin, events, fleets, this::formatOf, events::learn);
    this.streams =
        new KafkaStreams(
            ScalerTopology.build(
                log,
                new Ticker(log, events, fleets),
                metrics::observe,
                options.setAside(),
                upgrades::describe),
            StreamsSettings.of(log, admin, stateDir, options.maxFormat()),
            BatchingProducer.clientsOf(log));
    Gauge.builder(Stalls.METRIC, stalls::gauge).tag("role", "scaler").register(meters);
    this.progress = new Progress(log, admin, streams, fleets.keySet(), this::stored);
  }

  /** The last argument hears of a failure from which the scaler cannot recover. */
  public static Scaler start(
      Log log,
      Events events,
      Map<String, Settings> fleets,
      Path stateDir,
      MeterRegistry meters,
      Consumer<Throwable> onFatal) {
    return start(log, events, fleets, stateDir, meters, onFatal, ScalerOptions.DEFAULTS);
  }

  @Internal
  public static Scaler start(
      Log log,
      Events events,
      Map<String, Settings> fleets,
      Path stateDir,
      MeterRegistry meters,
      Consumer<Throwable> onFatal,
      ScalerOptions options) {
    Scaler scaler = new Scaler(log, events, fleets, stateDir, meters, options);
    Takeover takeover = new Takeover(log, scaler.admin, scaler.streams);
    scaler.streams.setStateListener(
        (state, before) -> {
          scaler.progress.reset();
          takeover.arm();
        });
    scaler.streams.setUncaughtExceptionHandler(
        failure -> {
          if (StreamsSettings.isPassing(failure)) {
            return StreamThreadExceptionResponse.REPLACE_THREAD;
          }
          // A stalled scaler leaves the group to a fitter one, and its process stays to say why.
          Stalled.faultOf(failure)
              .ifPresentOrElse(
                  fault -> scaler.stalls.begin("", fault), () -> onFatal.accept(failure));
          return StreamThreadExceptionResponse.SHUTDOWN_CLIENT;
        });
    scaler.heapWarning().ifPresent(it -> LOG.warn("{} {}", it.message(), it.fix()));
    scaler.upgrades.noteAge();
    scaler.streams.start();
    for (String fleet : fleets.keySet()) {
      // Progress is read from known fleets, so the log must not end with a stranger's record.
      var unused = events.append(fleet, new Tick());
    }
    for (Runnable chore :
        List.<Runnable>of(
            scaler.progress::measure, takeover::abortAbandoned, scaler.upgrades::advance)) {
      var unused =
          scaler.watch.scheduleWithFixedDelay(
              chore, 0, WATCH_PERIOD.toMillis(), TimeUnit.MILLISECONDS);
    }
    return scaler;
  }

  /** Whether it has caught up with every fleet, and Kafka answers. */
  public boolean isReady() {
    return progress.isReady();
  }

  /** Whether this is the replica that decides the fleet's events now. */
  @Internal
  public boolean decides(String fleet) {
    return streams.metadataForLocalThreads().stream()
        .flatMap(thread -> thread.activeTasks().stream())
        .anyMatch(task -> task.taskId().partition() == log.partitionOf(fleet));
  }

  /** Present if the fleets' limits allow more jobs than the heap holds. */
  @Internal
  public Optional<Finding> heapWarning() {
    return new HeapWatch(Runtime.getRuntime().maxMemory()).checkLimits(jobLimits);
  }

  /** Why this scaler has stopped, if it has. */
  @Internal
  public Optional<Finding> stall() {
    return stalls.finding();
  }

  @Internal
  public FleetFormat format(String fleet) {
    return upgrades.describe(formatOf(fleet));
  }

  /** Those that have lately written to the fleet's log, and old scalers, which write nothing. */
  @Internal
  public List<Member> members(String fleet, Instant now) {
    List<Member> members = new ArrayList<>(view(fleet).members(now));
    if (formatOf(fleet) == 1) {
      members.addAll(upgrades.unannounced());
    }
    return members;
  }

  private int formatOf(String fleet) {
    return view(fleet).fleet().map(Fleet::format).orElse(1);
  }

  public FleetView view(String fleet) {
    stalls
        .finding()
        .ifPresent(
            stall -> {
              throw new NotReadyException(stall.message() + " " + stall.fix(), null);
            });
    if (!progress.hasCaughtUp(fleet)) {
      throw new NotReadyException(
          "The scaler has not caught up with the log of the fleet "
              + fleet
              + ". Try again in a moment.",
          null);
    }
    return stored(fleet);
  }

  /**
   * A view that holds every event acknowledged before this call: what it lacks is truly unknown.
   */
  public FleetView freshView(String fleet) {
    progress.awaitEnd(fleet);
    return view(fleet);
  }

  /** Reads the gauges from the stores. Call it before a scrape. */
  public void refreshMetrics() {
    metrics.refresh(this::view, progress::lag);
  }

  private FleetView stored(String fleet) {
    return new FleetView(fleet, store -> open(store, fleet));
  }

  private ReadOnlyKeyValueStore<String, byte[]> open(Store store, String fleet) {
    try {
      return streams.store(
          StoreQueryParameters.fromNameAndType(
                  store.storeName(), QueryableStoreTypes.<String, byte[]>keyValueStore())
              .withPartition(log.partitionOf(fleet))
              .enableStaleStores());
    } catch (IllegalStateException stopped) {
      // A view can outlive the topology, which a stall stops at any moment.
      throw new NotReadyException("The scaler is stopping.", stopped);
    }
  }

  @Override
  public void close() {
    watch.shutdownNow();
    streams.close(
        CloseOptions.groupMembershipOperation(CloseOptions.GroupMembershipOperation.LEAVE_GROUP)
            .withTimeout(ofSeconds(10)));
    admin.close(Duration.ZERO);
  }
}
