package io.runnel.scaler.rules;

import io.runnel.schemas.state.FinishedJob;
import io.runnel.schemas.state.Stored;
import io.runnel.schemas.wire.Wire;
import java.time.Instant;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Where ended jobs are remembered. There are too many for the heap of a live scaler. */
public interface FinishedJobs {
  @Nullable FinishedJob get(long id);

  void put(FinishedJob job);

  /** For replay and simulation. It keeps each job encoded, and drops those that are forgotten. */
  static FinishedJobs inMemory() {
    return new FinishedJobs() {
      private final Map<Long, byte[]> oldestFirst = new LinkedHashMap<>();
      private int puts;
      private Instant earliest = Instant.MAX;

      @Override
      public @Nullable FinishedJob get(long id) {
        byte[] bytes = oldestFirst.get(id);
        return bytes == null ? null : decode(bytes);
      }

      @Override
      public void put(FinishedJob job) {
        oldestFirst.remove(job.id());
        oldestFirst.put(job.id(), Wire.STORED.encode(new Stored(job)));
        // The earliest of many, so that a leap of the clock drops no job that a leap back revives.
        earliest = job.lastHeardAt().isBefore(earliest) ? job.lastHeardAt() : earliest;
        if (++puts % 1024 == 0) {
          Iterator<byte[]> jobs = oldestFirst.values().iterator();
          while (decode(jobs.next()).isForgottenAt(earliest)) {
            jobs.remove();
          }
          earliest = Instant.MAX;
        }
      }

      private static FinishedJob decode(byte[] bytes) {
        return (FinishedJob) Wire.STORED.decode(bytes).entry();
      }
    };
  }
}
