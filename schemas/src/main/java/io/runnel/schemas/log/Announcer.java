package io.runnel.schemas.log;

import static java.time.Duration.ofSeconds;

import io.runnel.schemas.Internal;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.InterruptException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Tells each fleet which release this process is. The scaler answers with a notice of the fleet's
 * format, on a topic that the process's role may read.
 */
@Internal
public final class Announcer implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Announcer.class);
  private static final Duration AFTER_A_FAILURE = ofSeconds(5);

  private final EventWriter events;
  private final Member self;
  private final Set<String> fleets;
  private final @Nullable KafkaConsumer<String, byte[]> notices;
  private final Thread thread = new Thread(this::run, "announcer");

  public Announcer(Log log, EventWriter events, Member self, Set<String> fleets) {
    this.events = events;
    this.self = self;
    this.fleets = fleets;
    Topic topic = noticesFor(self);
    if (topic == null) {
      notices = null;
    } else {
      notices = log.consumer(Map.of("auto.offset.reset", "latest", "fetch.max.wait.ms", 5_000));
      notices.assign(fleets.stream().map(fleet -> log.partition(topic, fleet)).distinct().toList());
    }
    thread.setDaemon(true);
    thread.start();
  }

  /** Null for a process with a scaler, which reads the format from its own stores. */
  public static @Nullable Topic noticesFor(Member member) {
    return member.roles().contains("scaler")
        ? null
        : member.roles().contains("ingest") ? Topic.REQUESTS : Topic.COMMANDS;
  }

  private void run() {
    try {
      while (true) {
        try {
          announceAndListen();
        } catch (InterruptException e) {
          Thread.interrupted();
          return;
        } catch (KafkaException | ExecutionException e) {
          LOG.debug("This process is not announced yet", e);
          Thread.sleep(AFTER_A_FAILURE.toMillis());
        }
      }
    } catch (InterruptedException e) {
      LOG.debug("Stopping.");
    } finally {
      if (notices != null) {
        notices.close(CloseOptions.timeout(Duration.ZERO));
      }
    }
  }

  private void announceAndListen() throws ExecutionException, InterruptedException {
    if (notices != null) {
      // Fixed first, or the answer could come before the place from which it is looked for.
      notices.assignment().forEach(notices::position);
    }
    for (String fleet : fleets) {
      events.announce(fleet, self.at(Instant.now())).get();
    }
    if (notices == null) {
      Thread.sleep(Member.ANNOUNCED_EVERY.toMillis());
      return;
    }
    long end = System.nanoTime() + Member.ANNOUNCED_EVERY.toNanos();
    while (end - System.nanoTime() > 0) {
      notices.poll(AFTER_A_FAILURE).forEach(this::hear);
    }
  }

  private void hear(ConsumerRecord<String, byte[]> record) {
    String key = record.key();
    if (key != null && key.endsWith(FleetFormat.KEY)) {
      String fleet = key.substring(0, key.length() - FleetFormat.KEY.length());
      if (fleets.contains(fleet)) {
        events.learn(fleet, FleetFormat.of(record.headers()));
      }
    }
  }

  @Override
  public void close() {
    thread.interrupt();
  }
}
