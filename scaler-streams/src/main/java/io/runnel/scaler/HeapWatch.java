package io.runnel.scaler;

import io.runnel.scaler.rules.Decider;
import io.runnel.schemas.Finding;
import io.runnel.schemas.event.Settings;
import io.runnel.schemas.state.Fleet;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Warns of a fleet that nears its limit of jobs. Some jobs cannot overflow: running ones, and all
 * in format 1. Before those exhaust the heap, it stalls the scaler with the way out.
 */
final class HeapWatch {
  private static final Logger LOG = LoggerFactory.getLogger(Scaler.class);

  /** A job takes 750, and more while a leap of the clock copies them all. */
  private static final long BYTES_PER_JOB = 1_100;

  /** What the broker and the other roles need. */
  private static final long RESERVE = 80L << 20;

  private static final Duration WARN_EVERY = Duration.ofMinutes(10);

  private final long mostJobs;
  private final AtomicLong total = new AtomicLong();
  private final Map<String, Integer> jobs = new ConcurrentHashMap<>();
  private final Map<String, Instant> warnedAt = new ConcurrentHashMap<>();

  HeapWatch(long heapBytes) {
    mostJobs = Math.max(heapBytes - RESERVE, heapBytes / 4) / BYTES_PER_JOB;
  }

  /** Throws if the fleet now holds more jobs than fit beside those of the others. */
  void count(String fleet, int held) {
    long all = total.addAndGet(held - Objects.requireNonNullElse(jobs.put(fleet, held), 0));
    if (all > mostJobs) {
      throw new Stalled(
          Finding.fault(
              "scaler",
              "The scaler has stalled with %d jobs, %d of them of the fleet %s, since its heap has room for no more. Nothing is lost."
                  .formatted(all, held, fleet),
              wayOut(all)));
    }
  }

  /** Takes the sum of the fleets' limits. */
  Optional<Finding> checkLimits(long limits) {
    return limits <= mostJobs
        ? Optional.empty()
        : Optional.of(
            Finding.warning(
                "scaler",
                "The fleets' maxJobs add up to %d, but the scaler stalls above the %d jobs that its heap holds."
                    .formatted(limits, mostJobs),
                wayOut(limits) + " Or lower maxJobs."));
  }

  private static String wayOut(long count) {
    return "Start it with -Xmx%dm or more in JAVA_OPTS, and raise the memory limit with it."
        .formatted((RESERVE + 2 * count * BYTES_PER_JOB) >> 20);
  }

  void forget(String fleet) {
    total.addAndGet(-Objects.requireNonNullElse(jobs.remove(fleet), 0));
  }

  void look(String name, Decider decider) {
    count(name, decider.jobs());
    Fleet fleet = decider.fleet();
    int limit = fleet.settings().jobLimit();
    if (Settings.isNearing(limit, decider.jobs())) {
      Instant now = Instant.now();
      if (now.isAfter(warnedAt.getOrDefault(name, Instant.EPOCH).plus(WARN_EVERY))) {
        warnedAt.put(name, now);
        LOG.warn(
            "Fleet {} holds {} jobs of its limit of {}, and {} wait in the overflow. runnel doctor says what to do.",
            name,
            decider.jobs(),
            limit,
            fleet.overflow());
      }
    }
  }
}
