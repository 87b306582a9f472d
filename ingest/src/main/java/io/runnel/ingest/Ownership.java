package io.runnel.ingest;

import static java.time.Duration.ofSeconds;

import io.runnel.schemas.Finding;
import io.runnel.schemas.log.Log;
import io.runnel.schemas.log.Topic;
import io.runnel.schemas.wire.UnreadableException;
import io.runnel.schemas.wire.Wire;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.BiFunction;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRebalanceListener;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.CooperativeStickyAssignor;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.WakeupException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs a fleet's inquiries while the group of ingest replicas gives it to this one. Two owners for
 * a moment cost some calls and do no harm, since a repeated event changes nothing.
 */
final class Ownership implements FleetAssignor.Replica, ConsumerRebalanceListener, AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Ownership.class);

  /** The shortest that brokers allow by default, and so the time that a takeover takes. */
  private static final int SESSION_MILLIS = 6_000;

  private final Log log;
  private final List<FleetSources> fleets;
  private final BiFunction<FleetSources, Cursors, Inquiries> start;
  private final Map<String, Inquiries> owned = new ConcurrentHashMap<>();
  private final CountDownLatch closing = new CountDownLatch(1);
  private final KafkaConsumer<String, byte[]> requests;
  private final Producer<String, byte[]> cursors;
  private final Thread thread = new Thread(this::consume, "ingest-requests");
  private final NewerRecords newer;
  private final Bookmarks bookmarks;
  private volatile @Nullable String trouble;

  /** Null unless the latest rebalance went by fleet, which takes every replica in the group. */
  private @Nullable Set<String> given;

  private volatile boolean byPartition;
  private boolean rebalanced;

  Ownership(
      Log log,
      List<FleetSources> fleets,
      NewerRecords newer,
      BiFunction<FleetSources, Cursors, Inquiries> start) {
    this.newer = newer;
    this.log = log;
    this.fleets = fleets;
    this.start = start;
    cursors = log.producer();
    requests =
        log.consumer(
            Map.of(
                ConsumerConfig.GROUP_ID_CONFIG,
                log.settings().group("ingest"),
                ConsumerConfig.GROUP_PROTOCOL_CONFIG,
                "classic",
                ConsumerConfig.PARTITION_ASSIGNMENT_STRATEGY_CONFIG,
                // The second is all that 0.1.0 speaks.
                List.of(FleetAssignor.class, CooperativeStickyAssignor.class),
                FleetAssignor.REPLICA,
                this,
                ConsumerConfig.SESSION_TIMEOUT_MS_CONFIG,
                SESSION_MILLIS,
                ConsumerConfig.HEARTBEAT_INTERVAL_MS_CONFIG,
                SESSION_MILLIS / 4,
                ConsumerConfig.FETCH_MAX_WAIT_MS_CONFIG,
                2_000));
    bookmarks = new Bookmarks(log, requests);
    thread.start();
  }

  List<Finding> findings(String fleet) {
    if (fleets.stream().noneMatch(each -> each.name().equals(fleet))) {
      return List.of();
    }
    String subject = "fleet " + fleet + ": pull, poll and repair";
    String failure = trouble;
    if (failure != null) {
      return List.of(
          Finding.fault(
              subject,
              failure,
              "Let Runnel read "
                  + log.settings().name(Topic.REQUESTS)
                  + " in the group "
                  + log.settings().group("ingest")
                  + "."));
    }
    List<Finding> findings = new ArrayList<>();
    if (byPartition) {
      findings.add(
          Finding.warning(
              subject,
              "An ingest replica of 0.1.0 is running, so fleets are shared out by partition, even to a replica that lacks them.",
              "Upgrade it. Until then, give every ingest replica that has credentials the same fleets."));
    }
    Inquiries inquiries = owned.get(fleet);
    if (inquiries == null) {
      findings.add(
          Finding.ok(
              subject,
              "Not this replica's turn. The one that owns the fleet knows their last errors."));
    } else {
      newer.finding(fleet).ifPresent(findings::add);
      findings.addAll(inquiries.findings());
    }
    return findings;
  }

  private void consume() {
    requests.subscribe(List.of(log.settings().name(Topic.REQUESTS)), this);
    try {
      while (closing.getCount() > 0) {
        poll();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } finally {
      fleets.forEach(this::release);
      requests.close(CloseOptions.timeout(ofSeconds(2)));
      cursors.close(ofSeconds(1));
    }
  }

  private void poll() throws InterruptedException {
    try {
      Set<TopicPartition> stalled = new HashSet<>(requests.paused());
      ConsumerRecords<String, byte[]> records = requests.poll(ofSeconds(1));
      // Tried again after a rest, since retention removes the record in the end.
      stalled.retainAll(requests.assignment());
      requests.resume(stalled);
      if (rebalanced) {
        bookmarks.resume(owned.keySet());
        rebalanced = false;
      } else {
        records.partitions().forEach(partition -> read(partition, records.records(partition)));
        // A question that is lost in a crash after this is asked again.
        bookmarks.commit();
      }
      if (newer.hasNews() && !byPartition) {
        requests.enforceRebalance("Another replica may read what this one cannot.");
      }
      trouble = null;
    } catch (WakeupException e) {
      bookmarks.commitIfPossible();
    } catch (KafkaException e) {
      if (trouble == null) {
        LOG.warn("The rules' questions cannot be read: {}", e.getMessage());
      }
      trouble = "The rules' questions cannot be read: " + e.getMessage();
      var unused = closing.await(5, TimeUnit.SECONDS);
    }
  }

  private void read(TopicPartition partition, List<ConsumerRecord<String, byte[]>> records) {
    for (ConsumerRecord<String, byte[]> record : records) {
      Set<String> readers = bookmarks.behind(partition, record.offset());
      if (readers.contains(record.key()) && !route(record)) {
        requests.seek(partition, record.offset());
        requests.pause(Set.of(partition));
        String place = "offset " + record.offset() + " of " + partition;
        readers.forEach(fleet -> newer.met(fleet, Topic.REQUESTS.name(), place));
        return;
      }
      for (String fleet : readers) {
        bookmarks.pass(fleet, record.offset());
        newer.passed(fleet, Topic.REQUESTS.name());
      }
    }
  }

  /** Returns false for a later release's record. */
  private boolean route(ConsumerRecord<String, byte[]> record) {
    Inquiries inquiries = owned.get(record.key());
    try {
      if (inquiries != null) {
        inquiries.ask(Wire.REQUEST.decode(record.value()).question());
      }
    } catch (UnreadableException e) {
      if (e.isNewer()) {
        return false;
      }
      LOG.warn("Skipped offset {} of {}. {}", record.offset(), record.topic(), e.getMessage());
    }
    return true;
  }

  @Override
  public List<FleetAssignor.Claim> claims() {
    return fleets.stream()
        .map(FleetSources::name)
        .map(
            name ->
                new FleetAssignor.Claim(
                    name, log.partitionOf(name), owned.containsKey(name), newer.blocks(name)))
        .toList();
  }

  @Override
  public void given(Set<String> names) {
    given = names;
  }

  @Override
  public void onPartitionsAssigned(Collection<TopicPartition> partitions) {
    Set<String> names = given;
    given = null;
    rebalanced = true;
    byPartition = names == null;
    for (FleetSources fleet : fleets) {
      String name = fleet.name();
      if (!(names == null ? fleetsOn(partitions).contains(fleet) : names.contains(name))) {
        release(fleet);
      } else if (!owned.containsKey(name)) {
        owned.put(name, start.apply(fleet, new CursorTopic(log, cursors, name, newer)));
        LOG.info("This replica now asks GitHub for fleet {}.", name);
      }
    }
  }

  /** Every rebalance revokes all partitions. The inquiries go on until its result is known. */
  @Override
  public void onPartitionsRevoked(Collection<TopicPartition> partitions) {}

  @Override
  public void onPartitionsLost(Collection<TopicPartition> partitions) {
    fleets.forEach(this::release);
    bookmarks.resume(Set.of());
  }

  private void release(FleetSources fleet) {
    Inquiries inquiries = owned.remove(fleet.name());
    if (inquiries != null) {
      inquiries.close();
      newer.released(fleet.name());
    }
  }

  private List<FleetSources> fleetsOn(Collection<TopicPartition> partitions) {
    return fleets.stream()
        .filter(fleet -> partitions.contains(log.partition(Topic.REQUESTS, fleet.name())))
        .toList();
  }

  @Override
  public void close() {
    closing.countDown();
    requests.wakeup();
    try {
      thread.join(10_000);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
