package io.runnel.scaler.rules;

import static java.util.Objects.requireNonNull;

import io.runnel.schemas.JobState;
import io.runnel.schemas.Reason;
import io.runnel.schemas.decision.Change.Considered;
import io.runnel.schemas.state.Job;
import io.runnel.schemas.state.Job.Standing;
import io.runnel.schemas.state.Pool;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Which pool holds a slot for which queued job. */
final class Placement {
  /** A decision names at most this many pools. */
  static final int MAX_CONSIDERED = 10;

  private static final List<Preference> PREFERENCES =
      List.of(
          // GitHub offers a job to a scale set at once, long before a classic runner could start.
          new Preference(
              "is no scale set", Comparator.comparing(pool -> pool.spec().scaleSet() == null)),
          new Preference(
              "has no spare runner",
              Comparator.comparing(pool -> pool.idle.size() <= pool.reserved.size())),
          new Preference(
              "has a lower priority",
              Comparator.<PoolLoad>comparingInt(pool -> pool.spec().priority()).reversed()),
          new Preference(
              "has a wider scope",
              Comparator.comparing(pool -> requireNonNull(pool.spec().scope()).kind())),
          new Preference(
              "has more labels that the job does not need",
              Comparator.comparingInt(pool -> pool.spec().labels().size())),
          new Preference(
              "is busier for its weight",
              (a, b) ->
                  Long.compare(
                      (long) a.jobs() * b.spec().weight(), (long) b.jobs() * a.spec().weight())),
          new Preference("is as good, but later by name", Comparator.comparing(PoolLoad::id)));

  private static final Comparator<PoolLoad> BEST_FIRST =
      PREFERENCES.stream().map(Preference::order).reduce(Comparator::thenComparing).orElseThrow();

  private Placement() {}

  /** Moves jobs until each is where the rules want it, or the turn's budget is spent. */
  static void settle(Turn turn) {
    Job misplaced;
    while ((misplaced = turn.state.lanes().oldestMisplaced()) != null && turn.spend()) {
      turn.woken.add(misplaced.key());
      turn.workOn(misplaced);
      place(turn, misplaced, misplaced.pool() == null ? null : "no longer matches");
    }
    while (!turn.unsettled.isEmpty()) {
      PoolLoad pool = turn.state.pool(turn.unsettled.pollFirst());
      if (pool != null) {
        turn.workOn(pool.pool());
        Caps.review(turn, pool);
        JobTimers.releaseUnclaimed(turn, pool);
        shed(turn, pool);
        fill(turn, pool);
      }
    }
  }

  /**
   * Reserves the best pool, or says why there is none. A reserved job comes with its reason to go.
   */
  static void place(Turn turn, Job job, @Nullable String whyLeave) {
    String left =
        whyLeave == null ? Assignments.introduction(job) : job.pool() + " " + whyLeave + ". ";
    List<PoolLoad> matching = turn.state.lanes().matching(job);
    if (matching.isEmpty()) {
      leaveUnmatched(turn, job, left);
      return;
    }
    PoolLoad best = null;
    for (PoolLoad pool : matching) {
      if (Availability.hasRoom(turn, pool, job)
          && (best == null || BEST_FIRST.compare(pool, best) < 0)) {
        best = pool;
      }
    }
    List<Considered> considered = considered(turn, job, matching, best);
    if (best == null) {
      Jobs.move(
          turn,
          job,
          Jobs.standing(turn, job, JobState.BACKLOG, backlogReason(matching), null, null),
          left + "The job waits in the backlog: no pool that matches it has room.",
          considered);
    } else {
      Standing reserved =
          Jobs.standing(
              turn,
              job,
              JobState.RESERVED,
              whyLeave == null ? Reason.RESERVED : Reason.MOVED,
              best.id(),
              null);
      Jobs.move(
          turn, job, reserved, left + "A runner is reserved in " + best.id() + ".", considered);
      turn.wanted.add(best.id());
    }
    matching.forEach(pool -> RunnerGroups.watch(turn, pool.spec(), job));
  }

  private static void leaveUnmatched(Turn turn, Job job, String left) {
    List<String> labels = job.facts().labels();
    if (labels.isEmpty() && job.assignment() == null) {
      Jobs.move(
          turn,
          job,
          Jobs.standing(turn, job, JobState.UNMATCHED, Reason.NO_LABELS, null, null),
          "The job has no labels, as when runs-on names only a group, and GitHub does not say which. Add a label to runs-on.",
          List.of());
    } else {
      Jobs.move(
          turn,
          job,
          Jobs.standing(turn, job, JobState.UNMATCHED, Reason.NO_MATCHING_POOL, null, null),
          left
              + "No pool serves "
              + job.facts().repository()
              + " with the labels "
              + Matching.name(labels)
              + ".",
          turn.state.lanes().misses(job));
    }
  }

  /** A pool's trouble says more than that it is full. */
  private static Reason backlogReason(List<PoolLoad> matching) {
    for (PoolLoad pool : matching) {
      Pool.Cap cap = pool.pool().cap();
      if (cap != null && pool.jobs() >= cap.jobs()) {
        return cap.cause().reason();
      }
    }
    return Reason.POOLS_FULL;
  }

  /** Places a pool's newest reservations again while it holds more than it may. */
  private static void shed(Turn turn, PoolLoad pool) {
    int excess = Math.min(pool.reserved.size(), pool.jobs() - Availability.capacity(turn, pool));
    if (excess > 0) {
      String why = Availability.whyNoRoom(turn, pool);
      // The oldest of them goes first, as there may be room for only some.
      Deque<Job> leaving = new ArrayDeque<>();
      pool.reserved.descendingSet().stream()
          .limit(Math.min(excess, Turn.BUDGET + 1))
          .forEach(leaving::push);
      while (!leaving.isEmpty() && turn.spend()) {
        place(turn, leaving.pop(), why);
      }
    }
    Integer perRepository = pool.spec().limits().maxRunnersPerRepository();
    if (perRepository != null) {
      for (Job job : List.copyOf(pool.reserved.descendingSet())) {
        if (pool.jobsOf(job) > perRepository && turn.spend()) {
          place(turn, job, Availability.whyNoRoom(turn, pool));
        }
      }
    }
  }

  private static void fill(Turn turn, PoolLoad pool) {
    while (!pool.backlogHeads.isEmpty() && pool.jobs() < Availability.capacity(turn, pool)) {
      boolean inTurn = pool.spec().limits().maxRunnersPerRepository() != null;
      Job next = inTurn ? nextInTurn(turn, pool) : pool.backlogHeads.first();
      if (next == null || !turn.spend()) {
        return;
      }
      if (inTurn) {
        turn.state.put(pool.pool().withServedLast(Demand.repositoryOf(next.facts())));
      }
      place(turn, next, null);
    }
  }

  /** The repository with the fewest jobs in the pool; among those, the next by name in a circle. */
  private static @Nullable Job nextInTurn(Turn turn, PoolLoad pool) {
    String last = Objects.requireNonNullElse(pool.pool().servedLast(), "");
    Function<Job, String> repository = job -> Demand.repositoryOf(job.facts());
    return pool.backlogHeads.stream()
        .filter(job -> Availability.hasRoom(turn, pool, job))
        .min(
            Comparator.comparingInt(pool::jobsOf)
                .thenComparing(job -> repository.apply(job).compareTo(last) <= 0)
                .thenComparing(repository)
                .thenComparing(PoolLoad.OLDEST_FIRST))
        .orElse(null);
  }

  /** The winner, the other matching pools, and then the nearest of the rest. */
  private static List<Considered> considered(
      Turn turn, Job job, List<PoolLoad> matching, @Nullable PoolLoad best) {
    List<Considered> considered = new ArrayList<>();
    if (best != null) {
      considered.add(
          new Considered(
              best.id(),
              matching.size() == 1
                  ? "is the only pool that matches"
                  : "is the best that has room"));
    }
    for (PoolLoad pool : matching) {
      if (pool != best && considered.size() < MAX_CONSIDERED) {
        boolean lost = best != null && Availability.hasRoom(turn, pool, job);
        considered.add(
            new Considered(
                pool.id(),
                lost ? whyLost(pool, requireNonNull(best)) : Availability.whyNoRoom(turn, pool)));
      }
    }
    // In a large fleet, pools that do not match would only pad each decision.
    List<Considered> misses = turn.state.lanes().misses(job);
    if (considered.size() + misses.size() <= MAX_CONSIDERED) {
      considered.addAll(misses);
    }
    return considered;
  }

  private static String whyLost(PoolLoad loser, PoolLoad winner) {
    return PREFERENCES.stream()
        .filter(preference -> preference.order().compare(loser, winner) != 0)
        .findFirst()
        .orElseThrow()
        .whyLost();
  }

  private record Preference(String whyLost, Comparator<PoolLoad> order) {}
}
