package io.runnel.scaler;

import io.runnel.schemas.Internal;
import io.runnel.schemas.PoolId;
import io.runnel.schemas.log.Member;
import io.runnel.schemas.state.Cluster;
import io.runnel.schemas.state.FinishedJob;
import io.runnel.schemas.state.Fleet;
import io.runnel.schemas.state.Job;
import io.runnel.schemas.state.Pool;
import io.runnel.schemas.state.Runner;
import io.runnel.schemas.state.ScaleSet;
import io.runnel.schemas.state.Stored;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.kafka.streams.errors.InvalidStateStoreException;
import org.apache.kafka.streams.state.ReadOnlyKeyValueStore;

/**
 * Reads one fleet from the stores, active or standby. Each call may throw {@link
 * NotReadyException}.
 */
public final class FleetView {
  private final String fleet;
  private final Function<Store, ReadOnlyKeyValueStore<String, byte[]>> stores;

  FleetView(String fleet, Function<Store, ReadOnlyKeyValueStore<String, byte[]>> stores) {
    this.fleet = fleet;
    this.stores = stores;
  }

  /** Empty until the fleet's first event. */
  public Optional<Fleet> fleet() {
    return get(Store.POOLS, Fleet.KEY).map(Fleet.class::cast);
  }

  public List<Pool> pools() {
    return list("pool/", Pool.class);
  }

  public List<Cluster> clusters() {
    return list("cluster/", Cluster.class);
  }

  @Internal
  public List<ScaleSet> scaleSets() {
    return list("set/", ScaleSet.class);
  }

  /** Those that have gone and are still remembered, too. */
  @Internal
  public List<Runner> runners(PoolId pool) {
    return list("runner/" + pool + "/", Runner.class);
  }

  /** The processes that have lately written to the fleet's log. */
  @Internal
  public List<Member> members(Instant now) {
    try {
      return Members.of(stores.apply(Store.POOLS), fleet).stream()
          .filter(it -> !it.isGoneAt(now))
          .toList();
    } catch (InvalidStateStoreException e) {
      throw notReady(e);
    }
  }

  /** Ask this before {@link #finished}: a job moves that way, and an overturned end lingers. */
  public Optional<Job> job(long id) {
    return get(Store.RESERVATIONS, Job.key(id))
        .or(() -> get(Store.ASSIGNMENTS, Job.key(id)))
        .map(Job.class::cast);
  }

  public Optional<FinishedJob> finished(long id) {
    return get(Store.FINISHED, Job.key(id)).map(FinishedJob.class::cast);
  }

  /** Every job that has not ended. */
  public void forEachJob(Consumer<Job> action) {
    forEach(Store.RESERVATIONS, "", entry -> action.accept((Job) entry));
    forEach(Store.ASSIGNMENTS, "", entry -> action.accept((Job) entry));
  }

  private <T> List<T> list(String prefix, Class<T> type) {
    List<T> entries = new ArrayList<>();
    forEach(Store.POOLS, prefix, entry -> entries.add(type.cast(entry)));
    return entries;
  }

  private Optional<Stored.Entry> get(Store store, String key) {
    try {
      byte[] value = stores.apply(store).get(Store.key(fleet, key));
      Stored.Entry entry = value == null ? null : store.read(Store.key(fleet, key), value);
      if (value != null && entry == null) {
        throw new NotReadyException(
            "The record %s of the fleet %s is garbage in this scaler's store, until the active scaler next uses it."
                .formatted(key, fleet),
            null);
      }
      return Optional.ofNullable(entry);
    } catch (InvalidStateStoreException e) {
      throw notReady(e);
    }
  }

  private void forEach(Store store, String prefix, Consumer<Stored.Entry> action) {
    try {
      store.forEach(stores.apply(store), Store.key(fleet, prefix), action);
    } catch (InvalidStateStoreException e) {
      throw notReady(e);
    }
  }

  private NotReadyException notReady(Throwable cause) {
    return new NotReadyException(
        "The scaler is still loading the fleet " + fleet + ". Try again in a moment.", cause);
  }
}
