package io.runnel.scaler;

import io.runnel.schemas.log.Log;
import io.runnel.schemas.log.Topic;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import org.apache.kafka.clients.producer.Callback;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.streams.KafkaClientSupplier;
import org.apache.kafka.streams.processor.internals.DefaultKafkaClientSupplier;

/**
 * Sends commands at once, except in a flood, and keeps all else until the commit, before which
 * nobody reads it. Kafka's producer would send it along with each command, and each topic in a
 * request costs the broker a write. Only the stream thread may call it.
 */
final class BatchingProducer extends KafkaProducer<byte[], byte[]> {
  /** Commands in one transaction that go alone. More would keep the broker syncing all the time. */
  static final int MOST_SENT_ALONE = 200;

  private static final int MAX_KEPT_BYTES = 262_144;
  private static final Future<RecordMetadata> UNKNOWN =
      CompletableFuture.failedFuture(new UnsupportedOperationException("Use the callback"));

  private final String commands;
  private final List<Runnable> kept = new ArrayList<>();
  private int keptBytes;
  private int commandsInTransaction;

  private BatchingProducer(Map<String, Object> config, String commands) {
    super(config, new ByteArraySerializer(), new ByteArraySerializer());
    this.commands = commands;
  }

  static KafkaClientSupplier clientsOf(Log log) {
    return new DefaultKafkaClientSupplier() {
      @Override
      public Producer<byte[], byte[]> getProducer(Map<String, Object> config) {
        return new BatchingProducer(config, log.settings().name(Topic.COMMANDS));
      }
    };
  }

  @Override
  public void beginTransaction() {
    commandsInTransaction = 0;
    super.beginTransaction();
  }

  /** Streams learns what became of a record from the callback alone. */
  @Override
  public Future<RecordMetadata> send(ProducerRecord<byte[], byte[]> record, Callback callback) {
    if (record.topic().equals(commands) && ++commandsInTransaction <= MOST_SENT_ALONE) {
      return super.send(record, callback);
    }
    kept.add(() -> sendNow(record, callback));
    keptBytes += record.key().length + (record.value() == null ? 0 : record.value().length);
    if (keptBytes > MAX_KEPT_BYTES) {
      release();
    }
    return UNKNOWN;
  }

  @Override
  public void flush() {
    release();
    super.flush();
  }

  @Override
  public void commitTransaction() {
    release();
    super.commitTransaction();
  }

  @Override
  public void abortTransaction() {
    forget();
    super.abortTransaction();
  }

  private void sendNow(ProducerRecord<byte[], byte[]> record, Callback callback) {
    try {
      var unused = super.send(record, callback);
    } catch (KafkaException e) {
      // Streams knows by the cause that this scaler has been deposed.
      callback.onCompletion(null, e.getCause() instanceof KafkaException cause ? cause : e);
    }
  }

  private void release() {
    kept.forEach(Runnable::run);
    forget();
  }

  private void forget() {
    kept.clear();
    keptBytes = 0;
  }
}
