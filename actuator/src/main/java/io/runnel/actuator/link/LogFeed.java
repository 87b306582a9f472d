package io.runnel.actuator.link;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofSeconds;

import io.runnel.schemas.Internal;
import io.runnel.schemas.log.Log;
import io.runnel.schemas.log.Topic;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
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
@Internal
public final class LogFeed implements Feed {
  private static final Logger LOG = LoggerFactory.getLogger(LogFeed.class);
  private static final int MAX_BATCH = 100_000;
  private static final Duration AFTER_A_FAILURE = ofSeconds(2);
  private static final Duration WHILE_CATCHING_UP = Duration.ofMillis(100);

  private final String topic;
  private final List<Follower> followers;
  private volatile boolean closed;
  private volatile boolean caughtUp;

  public LogFeed(Log log, Set<String> fleets) {
    this.topic = log.settings().name(Topic.COMMANDS);
    this.followers = List.of(new Follower(log, fleets, false), new Follower(log, fleets, true));
  }

  @Override
  public void follow(Reader reader) {
    followers.forEach(follower -> follower.start(reader));
  }

  /** Whether the end of what is committed has been reached once. */
  public boolean isCaughtUp() {
    return caughtUp;
  }

  @Override
  public void close() {
    closed = true;
    followers.forEach(Follower::close);
  }

  @Override
  public String toString() {
    return topic;
  }

  private static Entry entryOf(ConsumerRecord<String, byte[]> record) {
    Header header = record.headers().lastHeader(Topic.EVENT_HEADER);
    String event =
        header == null || header.value() == null ? "-1" : new String(header.value(), UTF_8);
    return new Entry(record.offset(), String.valueOf(record.key()), record.value(), event);
  }

  private final class Follower {
    private final KafkaConsumer<String, byte[]> consumer;
    private final boolean early;
    private @Nullable Thread thread;

    Follower(Log log, Set<String> fleets, boolean early) {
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

    void start(Reader reader) {
      thread = new Thread(() -> read(reader), early ? "actuator-rises" : "actuator-commands");
      thread.setDaemon(true);
      thread.start();
    }

    private void read(Reader reader) {
      try (consumer) {
        while (!closed) {
          try {
            List<Entry> entries = new ArrayList<>();
            consumer
                .poll(caughtUp || early ? ofSeconds(10) : WHILE_CATCHING_UP)
                .forEach(record -> entries.add(entryOf(record)));
            reader.read(entries, early);
            if (!early && !caughtUp) {
              caughtUp =
                  consumer.assignment().stream()
                      .allMatch(it -> consumer.currentLag(it).orElse(1) == 0);
            }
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
