package io.runnel.cli.admin;

import io.runnel.cli.api.JobInfo;
import io.runnel.cli.api.PoolRunners;
import io.runnel.scaler.FleetView;
import io.runnel.schemas.PoolId;
import io.runnel.schemas.RunnerPhase;
import io.runnel.schemas.command.Command.Work;
import io.runnel.schemas.state.Job;
import io.runnel.schemas.state.Runner;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Lists runners with their jobs. */
final class RunnerList {
  private static final int MOST = 200;

  private RunnerList() {}

  static PoolRunners of(String fleet, FleetView view, List<PoolId> pools, Viewer viewer) {
    Map<String, Job> running = new HashMap<>();
    view.forEachJob(
        job -> {
          if (job.runner() != null && viewer.sees(job.facts().repository())) {
            running.put(job.pool() + "/" + job.runner(), job);
          }
        });
    List<Runner> runners =
        pools.stream()
            .flatMap(pool -> view.runners(pool).stream())
            .filter(runner -> runner.phase() != RunnerPhase.GONE)
            .toList();
    return new PoolRunners(
        runners.size(),
        runners.stream()
            .sorted(
                Comparator.comparing((Runner runner) -> runner.phase() == RunnerPhase.READY)
                    .thenComparing(Runner::name))
            .limit(MOST)
            .map(
                runner -> {
                  Job job = running.get(runner.pool() + "/" + runner.name());
                  boolean busy = runner.work() == Work.BUSY;
                  boolean anothers = !viewer.seesAll() && job == null && runner.work() != Work.NONE;
                  return new PoolRunners.Each(
                      runner.name(),
                      runner.phase(),
                      busy,
                      runner.since(),
                      runner.report().pod().node(),
                      anothers ? null : runner.report().detail(),
                      job == null ? null : JobInfo.of(fleet, job));
                })
            .toList());
  }
}
