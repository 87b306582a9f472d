package io.runnel.cli.run;

import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static java.util.Objects.requireNonNull;

import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.runnel.audit.AuditException;
import io.runnel.audit.history.LogHistory;
import io.runnel.audit.retention.ArchiveFolder;
import io.runnel.audit.retention.Retention;
import io.runnel.audit.retention.Trim;
import io.runnel.cli.admin.ReplayRoom;
import io.runnel.scaler.NotReadyException;
import io.runnel.scaler.Scaler;
import io.runnel.schemas.Durations;
import io.runnel.schemas.Finding;
import io.runnel.schemas.event.Checkpoint;
import io.runnel.schemas.log.Events;
import io.runnel.schemas.log.FleetFormat;
import io.runnel.schemas.log.Log;
import io.runnel.schemas.state.Fleet;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BinaryOperator;
import org.apache.kafka.clients.admin.Admin;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Archives and trims the log on a thread of its own. It remembers nothing that a crash could lose,
 * and every scaler may run one: the archive has a lock, and a trim can be repeated.
 */
final class HistoryKeeper implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(HistoryKeeper.class);
  private static final Duration SHORTEST_PAUSE = ofSeconds(1);
  private static final Duration LONGEST_PAUSE = ofMinutes(10);
  private static final Duration CHECKPOINT_PATIENCE = ofMinutes(30);

  private static final Duration PART_PATIENCE = Duration.ofHours(2);

  /** Rounds in each {@code keep}, and checkpoints: by about so small a part it is overstayed. */
  private static final int STEPS = 10;

  /** After a failure the pause doubles this often, up to the longest. */
  private static final int QUICK_TRIES = 9;

  private final Retention retention;
  private final Log log;
  private final Events events;
  private final Scaler scaler;
  private final List<String> fleets;
  private final Admin admin;
  private final @Nullable ArchiveFolder folder;
  private final DiskForecast disks;
  private final ScheduledExecutorService thread =
      Executors.newSingleThreadScheduledExecutor(
          task -> {
            Thread daemon = new Thread(task, "history");
            daemon.setDaemon(true); // A long export must not hold up the exit.
            return daemon;
          });
  private volatile @Nullable String stall;
  private volatile @Nullable Instant partDueSince;
  private Instant nextRound = Instant.EPOCH;
  private int failures;

  HistoryKeeper(
      Retention retention,
      Log log,
      Events events,
      Scaler scaler,
      List<String> fleets,
      MeterRegistry meters) {
    this.retention = retention;
    this.log = log;
    this.events = events;
    this.scaler = scaler;
    this.fleets = fleets;
    this.admin = Admin.create(log.settings().client(Map.of()));
    this.folder =
        retention.archive() == null
            ? null
            : new ArchiveFolder(retention.archive(), log.settings().topicPrefix());
    this.disks = new DiskForecast(retention, log, admin, folder, meters);
    Gauge.builder("runnel_history_stalled", () -> whyStalled() == null ? 0 : 1).register(meters);
    var unused =
        thread.scheduleWithFixedDelay(
            this::wake, 0, SHORTEST_PAUSE.toMillis(), TimeUnit.MILLISECONDS);
  }

  List<Finding> findings() {
    List<Finding> findings = new ArrayList<>(disks.findings());
    String why = whyStalled();
    Duration keep = retention.keep();
    findings.add(
        why != null
            ? Finding.warning(
                "history",
                "It has stalled, so the log only grows. " + why,
                "Mend that. Nothing is lost meanwhile, and Runnel tries again within 10 minutes.")
            : Finding.ok(
                "history",
                "Kafka keeps it for "
                    + (keep == null ? "ever" : Durations.format(keep))
                    + "."
                    + describeArchive()));
    findings.addAll(ignoredPools());
    return findings;
  }

  /** A volume that hangs, or a lock that is never given up, fails nothing. */
  private @Nullable String whyStalled() {
    Instant due = partDueSince;
    return stall == null && due != null && Instant.now().isAfter(due.plus(PART_PATIENCE))
        ? "The archive's next part has been due since " + due + ", and no scaler has finished it."
        : stall;
  }

  private List<Finding> ignoredPools() {
    var ignored = new IgnoredJobs(retention.ignoreLabels(), events);
    try {
      return fleets.stream()
          .flatMap(fleet -> scaler.view(fleet).pools().stream())
          .flatMap(pool -> ignored.conflictWith(pool).stream())
          .toList();
    } catch (NotReadyException e) {
      return List.of(); // The scaler's own finding says why.
    }
  }

  private String describeArchive() {
    try {
      return folder == null
          ? ""
          : folder
              .last()
              .map(part -> " The last verified part is " + part.file() + ".")
              .orElse(" The archive has no part yet.");
    } catch (AuditException e) {
      return " " + e.getMessage();
    }
  }

  private void wake() {
    Instant now = Instant.now();
    if (!scaler.isReady()
        || (now.isBefore(nextRound) && now.plus(LONGEST_PAUSE).isAfter(nextRound))) {
      return;
    }
    try {
      round(now);
      stall = null;
    } catch (NotReadyException e) {
      return; // The scalers are sharing out their work.
    } catch (RuntimeException e) {
      String why = String.valueOf(e.getMessage());
      if (!why.equals(stall) && !thread.isShutdown()) {
        LOG.error("The history has stalled. {}", why);
        LOG.debug("The cause of the stall", e);
      }
      stall = why;
    }
    disks.measure(now, stall != null);
    nextRound = nextAfter(now);
  }

  private Instant nextAfter(Instant now) {
    List<Instant> times = new ArrayList<>(List.of(now.plus(LONGEST_PAUSE)));
    Retention.Archiving archive = retention.archive();
    if (retention.keep() != null) {
      times.add(now.plus(retention.keep().dividedBy(STEPS)));
    }
    if (archive != null) {
      times.add(archive.periodOf(archive.periodOf(now).plus(archive.every())));
    }
    if (stall != null) {
      times.add(
          now.plus(
              failures++ < QUICK_TRIES
                  ? SHORTEST_PAUSE.multipliedBy(1L << failures)
                  : LONGEST_PAUSE));
    } else {
      failures = 0;
    }
    return Collections.min(times);
  }

  private void round(Instant now) {
    if (folder != null) {
      partDueSince = Objects.requireNonNullElse(partDueSince, now);
      folder
          .close(
              now,
              end -> {
                // The next part then opens with little but this checkpoint. A retry makes no other.
                checkpoint(requireNonNull(retention.archive()).periodOf(now));
                ReplayRoom.check(fleets.stream().map(scaler::view).toList());
                LogHistory all = LogHistory.of(log);
                return end.isPresent() ? all.after(end.get()) : all;
              })
          .ifPresent(part -> LOG.info("Archived and verified {}", part.file()));
      partDueSince = folder.isDue(now) ? partDueSince : null;
    }
    Duration keep = retention.keep();
    if (keep != null) {
      checkpoint(now.minus(keep.dividedBy(STEPS)));
      // The log's time is the brokers', so one wrong clock here erases nothing.
      Instant logTime =
          fleets.stream()
              .flatMap(fleet -> scaler.view(fleet).fleet().stream())
              .map(fleet -> fleet.head().time())
              .reduce(now, BinaryOperator.minBy(Comparator.naturalOrder()));
      new Trim(log, admin, fleets, folder).before(logTime.minus(keep));
    }
  }

  /** Returns once each fleet has a whole checkpoint that began no earlier than this. */
  private void checkpoint(Instant since) {
    for (String fleet : fleets) {
      FleetFormat format = scaler.format(fleet);
      if (format.format() < 2) {
        throw new AuditException(
            "The fleet "
                + fleet
                + " can make no checkpoint until it is raised to format 2, which waits for "
                + format.waitingFor()
                + ".");
      }
      Fleet.Checkpointing last = lastCheckpoint(fleet);
      long offset =
          last == null ? 0 : last.at().isBefore(since) ? last.offset() + 1 : last.offset();
      Instant giveUpAt = Instant.now().plus(CHECKPOINT_PATIENCE);
      while (last == null || last.offset() < offset || last.cursor() != null) {
        if (thread.isShutdown() || Instant.now().isAfter(giveUpAt)) {
          throw new AuditException(
              "The scaler has not finished a checkpoint of the fleet " + fleet + ".");
        } else if (last == null || last.cursor() == null) {
          var unused = events.append(fleet, new Checkpoint(offset)); // Asked again if it is lost.
        }
        LockSupport.parkNanos(SHORTEST_PAUSE.toNanos() / 2);
        last = lastCheckpoint(fleet);
      }
    }
  }

  private Fleet.@Nullable Checkpointing lastCheckpoint(String fleet) {
    return scaler.view(fleet).fleet().map(Fleet::checkpoint).orElse(null);
  }

  @Override
  public void close() {
    thread.shutdownNow();
    admin.close(Duration.ZERO);
  }
}
