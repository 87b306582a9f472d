package io.runnel.actuator.link;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofSeconds;

import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.runnel.schemas.Finding;
import io.runnel.schemas.PoolId;
import io.runnel.schemas.command.Command;
import io.runnel.schemas.log.Log;
import io.runnel.schemas.log.Stalls;
import io.runnel.schemas.log.Topic;
import io.runnel.schemas.wire.UnreadableException;
import io.runnel.schemas.wire.Wire;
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

  private final String cluster;
  private final MeterRegistry meters;
  private final Map<String, Rises> fleets = new HashMap<>();
  private final Stalls stalls = new Stalls("actuator");
  private final List<Reader> readers;
  private volatile boolean closed;
  private Consumer<String> onUnreadable = fleet -> {};

  public LogCommands(Log log, Set<String> fleets, String cluster, MeterRegistry meters) {
    this.cluster = cluster;
    this.meters = meters;
    Gauge.builder(Stalls.METRIC, stalls::gauge).tag("role", "actuator").register(meters);
    fleets.forEach(fleet -> this.fleets.put(fleet, new Rises()));
    this.readers = List.of(new Reader(log, false), new Reader(log, true));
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
      String[] key = String.valueOf(record.key()).split("/", 2);
      Rises rises = fleets.get(key[0]);
      if (rises == null || key.length < 2 || !key[1].startsWith(cluster + "/")) {
        continue;
      }
      try {
        Command.Order order =
            (record.value() == null
                    ? Command.ofTombstone(key[1])
                    : Wire.COMMAND.decode(record.value()))
                .order();
        long event = eventOf(record);
        if (!early) {
          stalls.end(record.key());
        }
        // With no answer the link holds, until the scaler sends what this release reads.
        if (!(order instanceof Command.Answer && stalls.hasKeyStartingWith(key[0] + "/"))) {
          orders
              .computeIfAbsent(key[0], unused -> new ArrayList<>())
              .addAll(early ? rises.early(event, order) : rises.committed(event, order));
        }
      } catch (UnreadableException | IllegalArgumentException e) {
        if (!early && Wire.isNewer(record.value())) {
          stalls.begin(record.key(), "offset " + record.offset() + " of " + record.topic());
        } else if (!early) {
          meters.counter("runnel.actuator.unreadable.commands").increment();
          LOG.warn("Skipped offset {} of {}. {}", record.offset(), record.topic(), e.getMessage());
          // It may have replaced a size, so the one before it is no longer obeyed.
          String[] pool = key[1].split("/", -1);
          if (pool.length == 3) {
            orders
                .computeIfAbsent(key[0], unused -> new ArrayList<>())
                .addAll(
                    rises.committed(-1, new Command.Retire(new PoolId(pool[0], pool[1], pool[2]))));
          }
          onUnreadable.accept(key[0]);
        }
      }
    }
    orders.forEach(fleetAndOrders);
  }

  private static long eventOf(ConsumerRecord<String, byte[]> record) {
    Header header = record.headers().lastHeader(Topic.EVENT_HEADER);
    return header == null || header.value() == null
        ? -1
        : Long.parseLong(new String(header.value(), UTF_8));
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

    Reader(Log log, boolean early) {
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
          fleets.keySet().stream()
              .map(fleet -> log.partition(Topic.COMMANDS, fleet))
              .distinct()
              .toList());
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
