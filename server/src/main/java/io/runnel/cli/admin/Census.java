package io.runnel.cli.admin;

import io.runnel.cli.api.JobInfo;
import io.runnel.cli.api.ScaleSetInfo;
import io.runnel.cli.api.Status;
import io.runnel.cli.api.Waiting;
import io.runnel.scaler.FleetView;
import io.runnel.scaler.Scaler;
import io.runnel.schemas.JobState;
import io.runnel.schemas.event.Rejections;
import io.runnel.schemas.state.Fleet;
import io.runnel.schemas.state.Job;
import java.time.Instant;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Sums a fleet up in one pass over its jobs, in memory that does not grow with them. */
final class Census {
  private static final int LONGEST_QUEUED = 10;
  private static final int MAX_KINDS_UNMATCHED = 50;

  private final Map<JobState, Integer> counts = new EnumMap<>(JobState.class);
  private final Oldest queued = new Oldest(LONGEST_QUEUED);
  private final Map<Kind, Oldest> unmatched = new HashMap<>();
  private final ScaleSetInfo.Tally sets = new ScaleSetInfo.Tally();

  private record Kind(String repository, List<String> labels) {}

  private Census() {
    EnumSet.range(JobState.UNMATCHED, JobState.RUNNING).forEach(state -> counts.put(state, 0));
  }

  static Status.FleetInfo of(String name, Scaler scaler, Viewer viewer) {
    FleetView view = scaler.view(name);
    Census census = new Census();
    view.forEachJob(
        job -> {
          if (viewer.sees(job.facts().repository())) {
            census.count(name, job);
          }
        });
    Optional<Fleet> fleet = view.fleet();
    return new Status.FleetInfo(
        name,
        fleet.map(Fleet::lastDeliveryAt).orElse(null),
        view.clusters().stream()
            .map(
                c ->
                    new Status.ClusterInfo(
                        c.name(), c.liveness(), c.heardAt(), c.drained(), c.refusedUid()))
            .toList(),
        census.counts,
        census.queued.jobs(),
        census.unmatched.values().stream()
            .map(kind -> new Status.Unmatched(kind.count(), kind.jobs().get(0)))
            .sorted(Comparator.comparing(Status.Unmatched::oldest, Oldest.FIRST))
            .toList(),
        fleet.filter(any -> viewer.seesAll()).map(Fleet::rejected).orElse(List.of()).stream()
            .map(Census::rejected)
            .toList(),
        fleet.map(Fleet::setAside).orElse(0L),
        Versions.of(scaler.format(name), scaler.members(name, Instant.now())),
        census.sets.describe(view.scaleSets(), viewer.pools(view.pools())).stream()
            .filter(set -> viewer.seesAll() || !set.pools().isEmpty())
            .map(set -> viewer.seesAll() ? set : set.withoutQuotes())
            .toList(),
        fleet
            .filter(any -> viewer.seesAll())
            .map(known -> new Status.JobLimit(known.settings().jobLimit(), known.overflow()))
            .orElse(null));
  }

  private void count(String fleet, Job job) {
    counts.merge(job.state(), 1, Integer::sum);
    sets.count(job);
    if (job.state() == JobState.UNMATCHED) {
      Kind kind = new Kind(job.facts().repository(), job.facts().labels());
      if (!Waiting.isForGitHub(kind.labels())
          && (unmatched.size() < MAX_KINDS_UNMATCHED || unmatched.containsKey(kind))) {
        unmatched.computeIfAbsent(kind, first -> new Oldest(1)).add(JobInfo.of(fleet, job));
      }
    } else if (job.state().isQueued()) {
      queued.add(JobInfo.of(fleet, job));
    }
  }

  private static Status.Rejected rejected(Fleet.Rejected rejected) {
    Rejections latest = rejected.rejections();
    return new Status.Rejected(
        latest.status(), latest.count(), rejected.at(), latest.message(), latest.delivery());
  }
}
