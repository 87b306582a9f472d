package io.runnel.cli.admin;

import io.runnel.cli.api.Moment;
import io.runnel.cli.api.Story;
import io.runnel.scaler.Decisions;
import io.runnel.schemas.JobState;
import io.runnel.schemas.PoolId;
import io.runnel.schemas.Reason;
import io.runnel.schemas.Size;
import io.runnel.schemas.decision.Change;
import io.runnel.schemas.decision.Change.JobChange;
import io.runnel.schemas.decision.Change.PoolChange;
import io.runnel.schemas.decision.Decision;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** Finds how a fleet stood at a time, from the decisions until then, which come newest first. */
final class MomentReader {
  private static final int LONGEST_QUEUED = 10;

  /** The changes to queued jobs are the only ones that are held whole. */
  private static final int MAX_HELD = 20_000;

  private final String fleet;
  private final Instant at;
  private final Map<PoolId, PoolChange> pools = new TreeMap<>();
  private final Set<Long> seen = new HashSet<>();
  private final Map<JobState, Integer> counts = new EnumMap<>(JobState.class);
  private final Map<Long, Deque<Decisions.Entry>> queued = new HashMap<>();

  /** The same stories, by the provisional ids that they began under. */
  private final Map<Long, Deque<Decisions.Entry>> formerly = new HashMap<>();

  private Instant oldest;
  private int changes;
  private int held;

  MomentReader(String fleet, Instant at) {
    this.fleet = fleet;
    this.at = at;
    this.oldest = at;
    EnumSet.range(JobState.UNMATCHED, JobState.RUNNING).forEach(state -> counts.put(state, 0));
  }

  /** Returns whether it wants more. */
  boolean read(Decision decision) {
    oldest = decision.at();
    for (int i = decision.changes().size() - 1; i >= 0; i--) {
      Change change = decision.changes().get(i);
      if (change instanceof PoolChange pool) {
        pools.putIfAbsent(pool.pool(), pool);
      } else if (change instanceof JobChange job) {
        note(job);
        Deque<Decisions.Entry> inherited = queued.get(decision.heirOf(job));
        if (inherited != null) {
          formerly.put(job.jobId(), inherited);
        }
      }
    }
    changes += decision.changes().size();
    return changes < ActivityReader.MAX_CHANGES && held < MAX_HELD;
  }

  Moment moment(boolean wholeLog) {
    Oldest longest = new Oldest(LONGEST_QUEUED);
    queued.forEach(
        (id, story) ->
            Story.of(fleet, id, List.copyOf(story)).map(Story::job).ifPresent(longest::add));
    return new Moment(
        at,
        wholeLog ? null : oldest,
        pools.values().stream()
            .filter(pool -> pool.reason() != Reason.POOL_RETIRED)
            .map(MomentReader::size)
            .toList(),
        counts,
        longest.jobs());
  }

  private void note(JobChange job) {
    if (seen.add(job.jobId())) {
      counts.computeIfPresent(job.state(), (state, count) -> count + 1);
      if (job.state().isQueued() && job.state() != JobState.UNMATCHED) {
        queued.put(job.jobId(), new ArrayDeque<>());
      }
    }
    Deque<Decisions.Entry> story = queued.getOrDefault(job.jobId(), formerly.get(job.jobId()));
    if (story != null) {
      story.push(new Decisions.Entry(oldest, job));
      held++;
    }
  }

  private static Moment.PoolSize size(PoolChange pool) {
    Size size = pool.size();
    return new Moment.PoolSize(
        pool.pool().toString(),
        size.desired(),
        size.observed(),
        size.reserved(),
        size.running(),
        size.idle(),
        size.available(),
        pool.reason(),
        pool.message());
  }
}
