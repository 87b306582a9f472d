package io.runnel.cli.api;

import io.runnel.schemas.Internal;
import io.runnel.schemas.JobState;
import io.runnel.schemas.SetId;
import io.runnel.schemas.event.SetMessage;
import io.runnel.schemas.event.SetSession;
import io.runnel.schemas.state.Job;
import io.runnel.schemas.state.Pool;
import io.runnel.schemas.state.ScaleSet;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A runner scale set, the pools that serve it, and the jobs that GitHub has assigned to it.
 *
 * @param session null until ingest has told of one
 * @param capacity how many jobs GitHub is told that the set can hold
 * @param statistics GitHub's own count, as of its last message
 * @param miscounted the jobs in that count for which a runner stood idle in vain
 */
public record ScaleSetInfo(
    String id,
    List<String> labels,
    List<String> pools,
    @Nullable Session session,
    int capacity,
    int queued,
    int running,
    SetMessage.@Nullable Statistics statistics,
    int miscounted) {

  /** For a reader, since GitHub's words may name anything. */
  @Internal
  public ScaleSetInfo withoutQuotes() {
    return new ScaleSetInfo(
        id,
        labels,
        pools,
        session == null
            ? null
            : new Session(
                session.condition(),
                "Its session is " + session.condition().name().toLowerCase(Locale.ROOT) + ".",
                null),
        capacity,
        queued,
        running,
        statistics,
        miscounted);
  }

  /** How ingest's session with the set stands. */
  public record Session(SetSession.Condition condition, String message, @Nullable String caveat) {}

  /** Describes a fleet's sets, once it has been shown the fleet's live jobs. */
  @Internal
  public static final class Tally {
    private final Map<SetId, Integer> queued = new HashMap<>();
    private final Map<SetId, Integer> running = new HashMap<>();

    public void count(Job job) {
      if (job.assignment() != null) {
        (job.state() == JobState.RUNNING ? running : queued)
            .merge(job.assignment().set(), 1, Integer::sum);
      }
    }

    /** In the order of their ids. */
    public List<ScaleSetInfo> describe(Collection<ScaleSet> sets, Collection<Pool> pools) {
      Map<SetId, List<String>> members = new HashMap<>();
      for (Pool pool : pools) {
        SetId set = pool.spec().set();
        if (set != null) {
          members.computeIfAbsent(set, first -> new ArrayList<>()).add(pool.id().toString());
        }
      }
      return sets.stream()
          .map(set -> describe(set, members.getOrDefault(set.id(), List.of())))
          .sorted(Comparator.comparing(ScaleSetInfo::id))
          .toList();
    }

    private ScaleSetInfo describe(ScaleSet set, List<String> pools) {
      SetSession session = set.session();
      return new ScaleSetInfo(
          set.id().toString(),
          set.labels(),
          pools.stream().sorted().toList(),
          session == null
              ? null
              : new Session(session.condition(), session.message(), session.caveat()),
          set.capacity(),
          queued.getOrDefault(set.id(), 0),
          running.getOrDefault(set.id(), 0),
          set.messages().statistics(),
          set.messages().disbelieved());
    }
  }
}
