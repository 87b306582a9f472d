package io.runnel.scaler.rules;

import io.runnel.schemas.state.FinishedJob;
import io.runnel.schemas.state.Job;
import io.runnel.schemas.state.Stored;
import io.runnel.schemas.wire.Wire;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Ended jobs in the heap, in the order that the scaler's store has. */
final class FinishedInMemory implements FinishedJobs {
  /** Each time that this many jobs have been put, twice as many are looked at for forgetting. */
  private static final int SWEEP_EVERY = 1024;

  private final NavigableMap<String, byte[]> jobs = new TreeMap<>();
  private String sweptUpTo = "";
  private int puts;
  private Instant earliest = Instant.MAX;

  @Override
  public @Nullable FinishedJob get(long id) {
    byte[] bytes = jobs.get(Job.key(id));
    return bytes == null ? null : decode(bytes);
  }

  @Override
  public void put(FinishedJob job) {
    jobs.put(job.key(), Wire.STORED.encode(new Stored(job)));
    // The earliest of many, so that a leap of the clock drops no job that a leap back revives.
    earliest = job.lastHeardAt().isBefore(earliest) ? job.lastHeardAt() : earliest;
    if (++puts % SWEEP_EVERY == 0) {
      sweep(earliest);
      earliest = Instant.MAX;
    }
  }

  @Override
  public List<FinishedJob> after(String key, int limit, Instant now) {
    List<FinishedJob> next = new ArrayList<>();
    // A stream of a view would first count all that is in it.
    Iterator<byte[]> rest = jobs.tailMap(key, false).values().iterator();
    while (next.size() < limit && rest.hasNext()) {
      FinishedJob job = decode(rest.next());
      if (!job.isForgottenAt(now)) {
        next.add(job);
      }
    }
    return next;
  }

  private void sweep(Instant now) {
    Iterator<Map.Entry<String, byte[]>> rest = jobs.tailMap(sweptUpTo, false).entrySet().iterator();
    for (int seen = 0; seen < 2 * SWEEP_EVERY && rest.hasNext(); seen++) {
      Map.Entry<String, byte[]> job = rest.next();
      sweptUpTo = job.getKey();
      if (decode(job.getValue()).isForgottenAt(now)) {
        rest.remove();
      }
    }
    sweptUpTo = rest.hasNext() ? sweptUpTo : "";
  }

  private static FinishedJob decode(byte[] bytes) {
    return (FinishedJob) Wire.STORED.decode(bytes).entry();
  }
}
