package io.runnel.scaler;

import io.runnel.schemas.JobState;
import io.runnel.schemas.state.FinishedJob;
import io.runnel.schemas.state.Job;
import io.runnel.schemas.state.Stored;
import io.runnel.schemas.wire.UnreadableException;
import io.runnel.schemas.wire.Wire;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.ReadOnlyKeyValueStore;
import org.apache.kafka.streams.state.StoreBuilder;
import org.apache.kafka.streams.state.Stores;
import org.jspecify.annotations.Nullable;

/** The persistent stores. Each is keyed by the fleet, a NUL and the record's own key. */
enum Store {
  /** Pools, and all else that is not a job: runners, clusters, runner groups and the fleet. */
  POOLS,
  /** Jobs that have not started, whether or not a pool has room for them. */
  RESERVATIONS,
  /** Running jobs. */
  ASSIGNMENTS,
  FINISHED;

  static final List<Store> LIVE = List.of(POOLS, RESERVATIONS, ASSIGNMENTS);

  private static final char SEPARATOR = '\0';

  static Store of(Stored.Entry entry) {
    if (entry instanceof Job job) {
      return job.state() == JobState.RUNNING ? ASSIGNMENTS : RESERVATIONS;
    }
    return entry instanceof FinishedJob ? FINISHED : POOLS;
  }

  static String key(String fleet, String key) {
    return fleet + SEPARATOR + key;
  }

  /** False for what a foreign producer has put in a changelog. */
  static boolean isKey(String key) {
    return key.indexOf(SEPARATOR) >= 0;
  }

  static String fleetOf(String key) {
    return key.substring(0, key.indexOf(SEPARATOR));
  }

  /**
   * The fleet that an event's key names. Any key names one, so that no record can block the log.
   */
  static String fleetNamed(@Nullable String eventKey) {
    return eventKey == null ? "" : eventKey.replace(SEPARATOR, '?');
  }

  /** Null for garbage. A record in a later release's format throws, and so stalls the scaler. */
  Stored.@Nullable Entry read(String key, byte[] value) {
    try {
      Stored.Entry entry = Wire.STORED.decode(value).entry();
      return holds(key, entry) ? entry : null;
    } catch (UnreadableException e) {
      if (e.isNewer()) {
        throw e;
      }
      return null;
    }
  }

  boolean holds(String key, Stored.Entry entry) {
    return of(entry) == this && key.equals(key(fleetOf(key), entry.key()));
  }

  /** Passes over garbage, which the active scaler replaces when it next loads the store. */
  void forEach(
      ReadOnlyKeyValueStore<String, byte[]> store, String prefix, Consumer<Stored.Entry> action) {
    try (KeyValueIterator<String, byte[]> records =
        store.prefixScan(prefix, Serdes.String().serializer())) {
      records.forEachRemaining(
          (KeyValue<String, byte[]> record) ->
              Optional.ofNullable(read(record.key, record.value)).ifPresent(action));
    }
  }

  String storeName() {
    return name().toLowerCase(Locale.ROOT);
  }

  /**
   * Each event rewrites its pool and its fleet, and a cache spares the disk and the changelog all
   * but the last write in each commit. A job's record seldom changes twice in one.
   */
  StoreBuilder<KeyValueStore<String, byte[]>> builder() {
    var builder =
        Stores.keyValueStoreBuilder(
            Stores.persistentKeyValueStore(storeName()), Serdes.String(), Serdes.ByteArray());
    return this == POOLS ? builder.withCachingEnabled() : builder;
  }
}
