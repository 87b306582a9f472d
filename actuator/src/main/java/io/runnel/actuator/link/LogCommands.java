package io.runnel.actuator.link;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofSeconds;

import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.runnel.schemas.Finding;
import io.runnel.schemas.command.Command;
import io.runnel.schemas.log.Log;
import io.runnel.schemas.log.Stalls;
import io.runnel.schemas.log.Topic;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.errors.WakeupException;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reads the commands topic twice: what is committed from its start, and what is written from its
 * end, for the {@link Rises}. It has no group and commits nothing: the topic is the state.
 */
public final class LogCommands implements Commands {
  private static final Logger LOG = LoggerFactory.getLogger(LogCommands.class);
  private static final int MAX_BATCH = 100_000;
  private static final Duration AFTER_A_FAILURE = ofSeconds(2);

  private final Inbox inbox;
  private final MeterRegistry meters;
  private final Stalls stalls = new Stalls("actuator");
  private final List<Reader> readers;
  private volatile boolean closed;
  private Consumer<String> onUnreadable = fleet -> {};

  public LogCommands(Log log, Set<String> fleets, String cluster, MeterRegistry meters) {
    this.inbox = new Inbox(cluster, fleets);
    this.meters = meters;
    Gauge.builder(Stalls.METRIC, stalls::gauge).tag("role", "actuator").register(meters);
    this.readers = List.of(new Reader(log, fleets, false), new Reader(log, fleets, true));
  }

  @Override
  public void follow(BiConsumer<String, List<Command.Order>> fleetAndOrders) {
    readers.forEach(reader -> reader.start(fleetAndOrders));
  }

  @Override
  public synchronized void onUnreadable(Consumer<String> fleet) {
    onUnreadable = fleet;
  }

  @Override
  public Optional<Finding> stall() {
    return stalls.finding();
  }

  /** One batch at a time, so that orders arrive as they were judged. */
  private synchronized void deliver(
      ConsumerRecords<String, byte[]> records,
      boolean early,
      BiConsumer<String, List<Command.Order>> fleetAndOrders) {
    Map<String, List<Command.Order>> orders = new HashMap<>();
    for (ConsumerRecord<String, byte[]> record : records) {
      Header header = record.headers().lastHeader(Topic.EVENT_HEADER);
      String event =
          header == null || header.value() == null ? "-1" : new String(header.value(), UTF_8);
      Inbox.Reading read = inbox.read(String.valueOf(record.key()), record.value(), event, early);
      if (read == null) {
        continue;
      }
      orders.computeIfAbsent(read.fleet(), unused -> new ArrayList<>()).addAll(read.orders());
      if (read.newer()) {
        stalls.begin(record.key(), "offset " + record.offset() + " of " + record.topic());
      } else if (read.garbage() != null) {
        meters.counter("runnel.actuator.unreadable.commands").increment();
        LOG.warn("Skipped offset {} of {}. {}", record.offset(), record.topic(), read.garbage());
        onUnreadable.accept(read.fleet());
      } else if (!early) {
        stalls.end(record.key());
      }
    }
    orders.forEach(fleetAndOrders);
  }

  @Override
  public void close() {
    closed = true;
    readers.forEach(Reader::close);
  }

  private final class Reader {
    private final KafkaConsumer<String, byte[]> consumer;
    private final boolean early;
    private @Nullable Thread thread;

    Reader(Log log, Set<String> fleets, boolean early) {
      this.early = early;
      this.consumer =
          log.consumer(
              Map.of(
                  ConsumerConfig.MAX_POLL_RECORDS_CONFIG,
                  MAX_BATCH,
                  ConsumerConfig.FETCH_MAX_WAIT_MS_CONFIG,
                  2_000,
                  ConsumerConfig.ISOLATION_LEVEL_CONFIG,
                  early ? "read_uncommitted" : "read_committed",
                  ConsumerConfig.AUTO_OFFSET_RESET_CONFIG,
                  early ? "latest" : "earliest"));
      consumer.assign(
          fleets.stream().map(fleet -> log.partition(Topic.COMMANDS, fleet)).distinct().toList());
    }

    void start(BiConsumer<String, List<Command.Order>> fleetAndOrders) {
      thread =
          new Thread(() -> read(fleetAndOrders), early ? "actuator-rises" : "actuator-commands");
      thread.setDaemon(true);
      thread.start();
    }

    private void read(BiConsumer<String, List<Command.Order>> fleetAndOrders) {
      try (consumer) {
        while (!closed) {
          try {
            deliver(consumer.poll(ofSeconds(10)), early, fleetAndOrders);
          } catch (WakeupException e) {
            return;
          } catch (RuntimeException e) {
            if (!early) {
              LOG.error("Commands cannot be read, so pools hold their size: {}", e.toString());
            }
            Thread.sleep(AFTER_A_FAILURE.toMillis());
          }
        }
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
      }
    }

    void close() {
      if (thread == null) {
        consumer.close();
        return;
      }
      consumer.wakeup();
      try {
        thread.join(AFTER_A_FAILURE.toMillis());
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
      }
    }
  }
}
