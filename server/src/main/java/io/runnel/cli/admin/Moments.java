package io.runnel.cli.admin;

import io.runnel.audit.AuditException;
import io.runnel.audit.history.History;
import io.runnel.audit.history.LogHistory;
import io.runnel.audit.replay.Replay;
import io.runnel.cli.api.JobInfo;
import io.runnel.cli.api.Moment;
import io.runnel.cli.api.PoolInfo;
import io.runnel.schemas.JobState;
import io.runnel.schemas.Size;
import io.runnel.schemas.log.Log;
import io.runnel.schemas.log.LogException;
import io.runnel.schemas.state.Job;
import io.runnel.schemas.state.Pool;
import java.time.Instant;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** How a fleet stood at a time, by the replay that {@code replay --at} runs. */
final class Moments {
  private static final int LONGEST_QUEUED = 10;

  /** Several times what lies between two checkpoints. */
  private static final long MAX_OFFSETS = 1_000_000;

  private Moments() {}

  static Moment at(Log log, String fleet, Instant at, Viewer viewer) {
    try {
      History history =
          LogHistory.of(log)
              .since(at, fleet, MAX_OFFSETS)
              .orElseThrow(
                  () ->
                      new Refusal(
                          422,
                          "No checkpoint is near that time, so it takes too long for this page. Run: runnel replay --at "
                              + at));
      return of(
          at,
          Replay.of(history.until(at), new Replay.Options(fleet, at, Set.of()), share -> {})
              .states(),
          viewer);
    } catch (AuditException e) {
      throw new Refusal(
          404,
          "Kafka no longer holds that time. If there is an archive, run: runnel replay --from ARCHIVE --at "
              + at);
    } catch (LogException e) {
      throw new Unavailable(e.getMessage() + " Try again in a moment.");
    }
  }

  private static Moment of(Instant at, List<Replay.State> states, Viewer viewer) {
    Map<JobState, Integer> counts = new EnumMap<>(JobState.class);
    EnumSet.range(JobState.UNMATCHED, JobState.RUNNING).forEach(state -> counts.put(state, 0));
    Oldest longest = new Oldest(LONGEST_QUEUED);
    for (Replay.State state : states) {
      for (Job job : state.jobs()) {
        if (!viewer.sees(job.facts().repository())) {
          continue;
        }
        counts.merge(job.state(), 1, Integer::sum);
        if (job.state().isQueued() && job.state() != JobState.UNMATCHED) {
          longest.add(JobInfo.of(state.fleet(), job));
        }
      }
    }
    return new Moment(
        at,
        null,
        states.stream()
            .flatMap(state -> viewer.pools(state.pools()).stream())
            .map(pool -> size(pool, viewer))
            .toList(),
        counts,
        longest.jobs());
  }

  private static Moment.PoolSize size(Pool pool, Viewer viewer) {
    PoolInfo info = PoolInfo.of("", List.of(pool), List.of(), viewer.seesAll()).get(0);
    Size size = pool.sizing().size();
    return new Moment.PoolSize(
        pool.id().toString(),
        size.desired(),
        size.observed(),
        size.reserved(),
        size.running(),
        size.idle(),
        size.available(),
        pool.sizing().reason(),
        info.message());
  }
}
