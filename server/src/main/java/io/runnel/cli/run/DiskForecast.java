package io.runnel.cli.run;

import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.runnel.audit.AuditException;
import io.runnel.audit.retention.ArchiveFolder;
import io.runnel.audit.retention.Retention;
import io.runnel.schemas.Finding;
import io.runnel.schemas.log.Log;
import io.runnel.schemas.log.Replies;
import io.runnel.schemas.log.Topic;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.DescribeClusterOptions;
import org.apache.kafka.clients.admin.LogDirDescription;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.acl.AclOperation;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * How many days the disks of the log and of the archive will last, at the pace of all they hold.
 */
final class DiskForecast {
  private static final Logger LOG = LoggerFactory.getLogger(DiskForecast.class);
  private static final int FEW_DAYS = 14;
  private static final double DAY = Duration.ofDays(1).toMillis();

  private final Retention retention;
  private final Log log;
  private final Admin admin;
  private final @Nullable ArchiveFolder folder;

  private final Map<String, Double> days = new ConcurrentSkipListMap<>();

  /** A broker logs each call that it denies, so it is not asked again. */
  private boolean refused;

  DiskForecast(
      Retention retention,
      Log log,
      Admin admin,
      @Nullable ArchiveFolder folder,
      MeterRegistry meters) {
    this.retention = retention;
    this.log = log;
    this.admin = admin;
    this.folder = folder;
    for (String disk : folder == null ? List.of("log") : List.of("log", "archive")) {
      Gauge.builder("runnel_disk_days_left", () -> days.getOrDefault(disk, Double.NaN))
          .tag("disk", disk)
          .register(meters);
    }
  }

  /** Infinite if old records will go before the disk is full. Less than a day counts as one. */
  static double daysLeft(long size, Duration age, long free, @Nullable Duration keep) {
    double perDay = size / Math.max(1, age.toMillis() / DAY);
    // Records go up to a day late, at a checkpoint or with a part.
    boolean levelsOff = keep != null && perDay * (keep.toMillis() / DAY + 1) < size + free;
    return levelsOff || size == 0 ? Double.POSITIVE_INFINITY : free / perDay;
  }

  /** While the history is stalled, nothing is deleted. */
  void measure(Instant now, boolean stalled) {
    try {
      Retention.Archiving archive = retention.archive();
      List<ArchiveFolder.Part> parts = folder == null ? List.of() : folder.parts();
      if (archive != null && !parts.isEmpty()) {
        // The first part may hold years, so the pace is that of the others.
        long size = parts.stream().skip(1).mapToLong(part -> part.file().toFile().length()).sum();
        days.put(
            "archive",
            daysLeft(
                size,
                Duration.between(parts.get(0).closedAt(), now),
                archive.directory().toFile().getUsableSpace(),
                archive.keep() == null ? null : archive.keep().plus(archive.every())));
      }
    } catch (AuditException e) {
      LOG.debug("The archive cannot be measured", e);
    }
    try {
      if (!refused) {
        measureLog(now, stalled ? null : retention.heldInKafka());
      }
    } catch (KafkaException e) {
      LOG.debug("Kafka does not say how full its disks are", e);
    }
  }

  List<Finding> findings() {
    List<Finding> findings = new ArrayList<>();
    days.forEach((disk, left) -> findings.add(finding(disk, left)));
    if (!days.containsKey("log")) {
      findings.add(
          Finding.ok(
              "disk of the log",
              "Kafka has not said how full it is. With ACLs, grant the scaler Describe on the cluster and restart it."));
    }
    return findings;
  }

  static Finding finding(String disk, double left) {
    String subject = "disk of the " + disk;
    String message =
        Double.isInfinite(left)
            ? "At its pace so far it does not fill up."
            : String.format(Locale.ROOT, "At its pace so far it is full in %,.1f days.", left);
    return left >= FEW_DAYS
        ? Finding.ok(subject, message)
        : Finding.warning(
            subject,
            message,
            disk.equals("log")
                ? "Grow the volume, or set a shorter history.keep."
                : "Grow the volume, or move the oldest parts away and shorten history.archive.keep.");
  }

  private void measureLog(Instant now, @Nullable Duration keep) {
    var cluster =
        admin.describeCluster(new DescribeClusterOptions().includeAuthorizedOperations(true));

    Set<AclOperation> rights = Replies.await(cluster.authorizedOperations());
    refused = rights != null && !rights.contains(AclOperation.DESCRIBE);
    if (refused) {
      return;
    }
    String events = log.settings().name(Topic.EVENTS);
    Set<String> topics = Set.of(events, log.settings().name(Topic.DECISIONS));
    var firsts =
        IntStream.range(0, log.partitions())
            .boxed()
            .collect(
                Collectors.toMap(
                    partition -> new TopicPartition(events, partition),
                    partition -> OffsetSpec.forTimestamp(0)));
    long oldest =
        Replies.await(admin.listOffsets(firsts).all()).values().stream()
            .mapToLong(first -> first.timestamp())
            .filter(time -> time >= 0)
            .min()
            .orElse(now.toEpochMilli());
    Duration age = Duration.between(Instant.ofEpochMilli(oldest), now);
    List<Integer> brokers = Replies.await(cluster.nodes()).stream().map(Node::id).toList();
    Replies.await(admin.describeLogDirs(brokers).allDescriptions()).values().stream()
        .flatMap(directories -> directories.values().stream())
        .filter(directory -> directory.usableBytes().isPresent())
        .mapToDouble(
            directory ->
                daysLeft(sizeOf(topics, directory), age, directory.usableBytes().getAsLong(), keep))
        .min()
        .ifPresent(left -> days.put("log", left));
  }

  private static long sizeOf(Set<String> topics, LogDirDescription directory) {
    return directory.replicaInfos().entrySet().stream()
        .filter(replica -> topics.contains(replica.getKey().topic()))
        .mapToLong(replica -> replica.getValue().size())
        .sum();
  }
}
