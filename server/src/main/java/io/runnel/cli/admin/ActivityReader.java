package io.runnel.cli.admin;

import io.runnel.cli.api.Activity;
import io.runnel.schemas.JobFacts;
import io.runnel.schemas.JobState;
import io.runnel.schemas.PoolId;
import io.runnel.schemas.Reason;
import io.runnel.schemas.Size;
import io.runnel.schemas.decision.Change;
import io.runnel.schemas.decision.Change.JobChange;
import io.runnel.schemas.decision.Change.PoolChange;
import io.runnel.schemas.decision.Decision;
import io.runnel.schemas.event.JobUpdate;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Makes a period's series and latest deliveries from decisions that come newest first. */
final class ActivityReader {
  static final int MAX_CHANGES = 200_000;

  /** Changes read from before the period, to learn how things stood when it began. */
  private static final int LOOK_BEHIND = 10_000;

  private static final int LATEST = 20;

  /**
   * Whose job a delivery is about shows only further back, so a reader needs many to choose from.
   */
  private static final int CANDIDATES = 5_000;

  private final Instant from;
  private final Instant to;
  private final Viewer viewer;
  private final Predicate<String> seenPools;
  private final Map<PoolId, NavigableMap<Instant, Size>> sizes = new TreeMap<>();
  private final NavigableMap<Instant, Integer> backlogMoves = new TreeMap<>();
  private final Map<Long, Instant> nextChanges = new HashMap<>();
  private final List<Heard> deliveries = new ArrayList<>();
  private final Map<Long, @Nullable JobFacts> facts = new HashMap<>();
  private final List<Activity.Rejection> rejections = new ArrayList<>();
  private Instant oldest;
  private int changes;
  private int changesBehind;

  private record Heard(Instant at, JobChange change, Change.Heard heard) {}

  ActivityReader(Instant from, Instant to, Viewer viewer, Predicate<String> seenPools) {
    this.viewer = viewer;
    this.seenPools = seenPools;
    this.from = from;
    this.to = to;
    this.oldest = to;
  }

  /** Returns whether it wants more. */
  boolean read(Decision decision) {
    oldest = decision.at();
    for (int i = decision.changes().size() - 1; i >= 0; i--) {
      Change change = decision.changes().get(i);
      if (change instanceof PoolChange pool) {
        resize(pool);
      } else if (change instanceof JobChange job) {
        move(job);
        hear(job);
      } else if (change.reason() == Reason.DELIVERY_REJECTED
          && viewer.seesAll()
          && rejections.size() < LATEST) {
        rejections.add(new Activity.Rejection(oldest, change.message()));
      }
    }
    changes += decision.changes().size();
    changesBehind += oldest.isBefore(from) ? decision.changes().size() : 0;
    return changes < MAX_CHANGES && changesBehind < LOOK_BEHIND;
  }

  /** A pool of which nothing was read has had its present size all along. */
  void unlessChanged(PoolId pool, Instant foundAt, Size size) {
    sizes.putIfAbsent(pool, new TreeMap<>(Map.of(foundAt, size)));
  }

  Activity activity(boolean wholeLog) {
    boolean shortened = oldest.isAfter(from);
    Steps steps = Steps.covering(shortened ? oldest : from, to);
    List<Activity.PoolSeries> pools = new ArrayList<>();
    sizes.keySet().removeIf(id -> !seenPools.test(id.toString()));
    NavigableMap<Instant, Integer> backlog = backlog();
    sizes.forEach(
        (id, pool) ->
            pools.add(
                new Activity.PoolSeries(
                    id.toString(),
                    steps.peaks(pool, Size::desired),
                    steps.peaks(pool, Size::running),
                    steps.peaks(pool, size -> size.running() + size.reserved()),
                    steps.peakMillis(
                        pool, size -> size.running() + size.reserved() + size.desired()))));
    return new Activity(
        Instant.ofEpochMilli(steps.fromMillis()),
        to,
        steps.stepMillis(),
        shortened && !wholeLog,
        pools,
        steps.peaks(backlog, Function.identity()),
        deliveries.stream()
            .filter(heard -> viewer.sees(fact(heard.change(), JobFacts::repository)))
            .limit(LATEST)
            .map(this::delivery)
            .toList(),
        rejections,
        steps.peakMillis(backlog, Function.identity()));
  }

  private void resize(PoolChange pool) {
    sizes.computeIfAbsent(pool.pool(), id -> new TreeMap<>()).putIfAbsent(oldest, pool.size());
  }

  private void move(JobChange job) {
    Instant next = nextChanges.put(job.jobId(), oldest);
    if (job.state() == JobState.BACKLOG) {
      backlogMoves.merge(oldest, 1, Integer::sum);
      if (next != null) {
        // Times go back after a leap of the clock.
        backlogMoves.merge(next.isBefore(oldest) ? oldest : next, -1, Integer::sum);
      }
    }
  }

  private void hear(JobChange job) {
    Change.Heard heard = job.heard();
    if (heard != null
        && deliveries.size() < (viewer.seesAll() ? LATEST : CANDIDATES)
        && heard.source() != JobUpdate.Source.CHECK
        && heard.source() != JobUpdate.Source.POLL) {
      deliveries.add(new Heard(oldest, job, heard));
      facts.putIfAbsent(job.jobId(), null);
    }
    if (job.facts() != null) {
      facts.replace(job.jobId(), job.facts());
    }
  }

  private NavigableMap<Instant, Integer> backlog() {
    NavigableMap<Instant, Integer> backlog = new TreeMap<>(Map.of(oldest, 0));
    int jobs = 0;
    for (Map.Entry<Instant, Integer> move : backlogMoves.entrySet()) {
      jobs += move.getValue();
      backlog.put(move.getKey(), jobs);
    }
    return backlog;
  }

  private Activity.Delivery delivery(Heard delivery) {
    JobChange job = delivery.change();
    return new Activity.Delivery(
        delivery.at(),
        job.jobId(),
        fact(job, JobFacts::name),
        delivery.heard(),
        job.reason(),
        viewer.read(job.message()));
  }

  private @Nullable String fact(JobChange job, Function<JobFacts, String> part) {
    JobFacts known = facts.get(job.jobId());
    return known == null ? null : part.apply(known);
  }
}
