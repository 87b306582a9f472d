package io.runnel.schemas.log;

import static java.time.Duration.ofSeconds;

import io.runnel.schemas.Internal;
import io.runnel.schemas.event.Event;
import io.runnel.schemas.event.Tick;
import io.runnel.schemas.event.Upgrade;
import io.runnel.schemas.wire.Wire;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeader;

/** Appends to the events topic. It sends from a thread of its own, since a producer can block. */
public final class EventWriter implements Events, AutoCloseable {
  private static final int MAX_WAITING = 20_000;
  private static final Duration PATIENCE = Duration.ofMillis(7_900);

  /** On the tick with which a process announces itself: its {@link Member}. */
  @Internal public static final String MEMBER_HEADER = "runnel.member";

  private static final Header READS = FleetFormat.header(Wire.FORMAT);

  private final Map<String, FleetFormat> formats = new ConcurrentHashMap<>();
  private final Log log;
  private final String topic;
  private final Producer<String, byte[]> producer;
  private final ExecutorService sender =
      new ThreadPoolExecutor(
          1,
          1,
          0,
          TimeUnit.SECONDS,
          new ArrayBlockingQueue<>(MAX_WAITING),
          task -> new Thread(task, "event-writer"));

  public EventWriter(Log log) {
    this.log = log;
    this.topic = log.settings().name(Topic.EVENTS);
    this.producer = log.producer();
  }

  @Override
  public CompletableFuture<Void> append(String fleet, Event.Input input) {
    return append(fleet, input, List.of(READS));
  }

  /** On behalf of a process whose newest format is another than this one's. */
  @Internal
  public CompletableFuture<Void> appendFor(int reads, String fleet, Event.Input input) {
    return append(fleet, input, List.of(FleetFormat.header(reads)));
  }

  @Override
  public FleetFormat format(String fleet) {
    return formats.getOrDefault(fleet, FleetFormat.UNKNOWN);
  }

  /** A fleet's format never falls, so older news of it is ignored. */
  @Override
  public void learn(String fleet, FleetFormat format) {
    formats.merge(fleet, format, (was, is) -> is.format() < was.format() ? was : is);
  }

  /** A tick with a header, since a scaler of any release takes that for a tick. */
  @Internal
  public CompletableFuture<Void> announce(String fleet, Member self) {
    return append(fleet, new Tick(), List.of(READS, new RecordHeader(MEMBER_HEADER, self.json())));
  }

  private CompletableFuture<Void> append(String fleet, Event.Input input, List<Header> headers) {
    CompletableFuture<Void> stored =
        new CompletableFuture<Void>().orTimeout(PATIENCE.toMillis(), TimeUnit.MILLISECONDS);
    try {
      int format = input instanceof Upgrade upgrade ? upgrade.format() : format(fleet).format();
      byte[] value = Wire.EVENT.encode(new Event(input), format);
      var record = new ProducerRecord<>(topic, log.partitionOf(fleet), fleet, value, headers);
      sender.execute(() -> send(record, stored));
    } catch (RuntimeException e) {
      stored.completeExceptionally(e);
    }
    return stored;
  }

  private void send(ProducerRecord<String, byte[]> record, CompletableFuture<Void> stored) {
    if (stored.isDone()) {
      return;
    }
    try {
      var unused =
          producer.send(
              record,
              (metadata, failure) -> {
                if (failure == null) {
                  stored.complete(null);
                } else {
                  stored.completeExceptionally(failure);
                }
              });
    } catch (RuntimeException e) {
      stored.completeExceptionally(e);
    }
  }

  @Override
  public void close() {
    sender.shutdown();
    try {
      sender.awaitTermination(2, TimeUnit.SECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    producer.close(ofSeconds(2));
  }
}
