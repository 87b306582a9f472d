package io.runnel.scaler;

import static java.util.Objects.requireNonNull;

import io.runnel.scaler.rules.FinishedJobs;
import io.runnel.scaler.rules.Step;
import io.runnel.schemas.log.Stamps;
import io.runnel.schemas.state.FinishedJob;
import io.runnel.schemas.state.Job;
import io.runnel.schemas.state.Stored;
import io.runnel.schemas.wire.Wire;
import java.time.Instant;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.processor.api.ProcessingContext;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.KeyValueStore;
import org.jspecify.annotations.Nullable;

/** The stores of one partition, as its stream thread reads and writes them. */
final class TaskStores {
  /** Each time that this many jobs have finished, twice as many are looked at for forgetting. */
  private static final int SWEEP_EVERY = 500;

  private final Map<Store, KeyValueStore<String, byte[]>> stores = new EnumMap<>(Store.class);
  private final Salvage salvage;
  private final List<Runnable> repairs = new ArrayList<>();
  private String sweptUpTo = "";
  private int finishedSinceSweep;

  TaskStores(ProcessingContext context, Salvage salvage) {
    this.salvage = salvage;
    for (Store store : Store.values()) {
      stores.put(store, context.getStateStore(store.storeName()));
    }
  }

  /** The live records of each fleet. */
  Map<String, List<Stored.Entry>> load() {
    Map<String, List<Stored.Entry>> fleets = new TreeMap<>();
    for (Store store : Store.LIVE) {
      try (KeyValueIterator<String, byte[]> records = open(store).all()) {
        records.forEachRemaining(
            record -> {
              Stored.Entry entry =
                  Store.isKey(record.key) ? read(store, record.key, record.value) : null;
              if (entry != null) {
                fleets
                    .computeIfAbsent(Store.fleetOf(record.key), fleet -> new ArrayList<>())
                    .add(entry instanceof Job job ? job.withFacts(job.facts().interned()) : entry);
              }
            });
      }
    }
    return fleets;
  }

  /** Writes what has been recovered over the garbage. Call it while an event is in hand. */
  void repair() {
    repairs.forEach(Runnable::run);
    repairs.clear();
  }

  private Stored.@Nullable Entry read(Store store, String key, byte[] value) {
    Stored.Entry entry = store.read(key, value);
    if (entry != null) {
      return entry;
    }
    Stored.Entry recovered = salvage.recover(store, key);
    repairs.add(
        () ->
            open(store)
                .put(key, recovered == null ? null : Wire.STORED.encode(new Stored(recovered))));
    return recovered;
  }

  private @Nullable FinishedJob finished(String key, byte[] value) {
    FinishedJob job = (FinishedJob) read(Store.FINISHED, key, value);
    repair();
    return job;
  }

  /** The new record goes in before the old one goes out, so that a query finds one of them. */
  void write(String fleet, Step.Write write) {
    Stored.Entry before = write.before();
    Stored.Entry after = write.after();
    String key = Store.key(fleet, write.key());
    if (after != null) {
      open(Store.of(after)).put(key, Wire.STORED.encode(new Stored(after)));
    }
    if (before != null && (after == null || Store.of(after) != Store.of(before))) {
      open(Store.of(before)).put(key, null); // Unlike delete, this reads nothing.
    }
  }

  FinishedJobs finishedJobs(String fleet) {
    return new FinishedJobs() {
      @Override
      public @Nullable FinishedJob get(long id) {
        String key = Store.key(fleet, Job.key(id));
        byte[] value = open(Store.FINISHED).get(key);
        return value == null ? null : finished(key, value);
      }

      @Override
      public List<FinishedJob> after(String key, int limit, Instant now) {
        List<FinishedJob> next = new ArrayList<>();
        try (KeyValueIterator<String, byte[]> records =
            open(Store.FINISHED).range(Store.key(fleet, key + "\0"), Store.key(fleet, "~"))) {
          while (next.size() < limit && records.hasNext()) {
            KeyValue<String, byte[]> record = records.next();
            FinishedJob job = finished(record.key, record.value);
            if (job != null && !job.isForgottenAt(now)) {
              next.add(job);
            }
          }
        }
        return next;
      }

      @Override
      public void put(FinishedJob job) {
        write(fleet, new Step.Write(job.key(), null, job));
        if (++finishedSinceSweep == SWEEP_EVERY) {
          finishedSinceSweep = 0;
          sweep(Instant.ofEpochMilli(Stamps.of(job.lastHeardAt().toEpochMilli())));
        }
      }
    };
  }

  /** The rules already treat these jobs as forgotten, so when they are deleted decides nothing. */
  private void sweep(Instant now) {
    List<String> forgotten = new ArrayList<>();
    try (KeyValueIterator<String, byte[]> records = open(Store.FINISHED).range(sweptUpTo, null)) {
      for (int seen = 0; seen < 2 * SWEEP_EVERY && records.hasNext(); seen++) {
        KeyValue<String, byte[]> record = records.next();
        sweptUpTo = record.key;
        FinishedJob job = Store.isKey(record.key) ? finished(record.key, record.value) : null;
        if (job == null || job.isForgottenAt(now)) {
          forgotten.add(record.key);
        }
      }
      if (!records.hasNext()) {
        sweptUpTo = "";
      }
    }
    forgotten.forEach(key -> open(Store.FINISHED).put(key, null));
  }

  private KeyValueStore<String, byte[]> open(Store store) {
    return requireNonNull(stores.get(store));
  }
}
