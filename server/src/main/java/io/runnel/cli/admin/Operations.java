package io.runnel.cli.admin;

import static java.util.Objects.requireNonNull;

import io.runnel.cli.api.DrainOrder;
import io.runnel.cli.api.Findings;
import io.runnel.cli.api.Fleets;
import io.runnel.cli.api.JobReference;
import io.runnel.cli.api.Overview;
import io.runnel.cli.api.PoolInfo;
import io.runnel.cli.api.PoolRunners;
import io.runnel.cli.api.Pools;
import io.runnel.cli.api.Status;
import io.runnel.cli.config.Forms;
import io.runnel.scaler.FleetView;
import io.runnel.scaler.NotReadyException;
import io.runnel.schemas.Finding;
import io.runnel.schemas.PoolId;
import io.runnel.schemas.state.Pool;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** The operations under /api/v1. */
final class Operations {
  private final Backend backend;
  private final PastQueries past;
  private final Probes probes;

  Operations(Backend backend) {
    this.backend = backend;
    this.past = new PastQueries(backend);
    this.probes = new Probes(backend, fleet -> status(List.of(fleet), Viewer.ADMIN));
  }

  List<Route> routes() {
    return List.of(
        Route.get("/api/v1/fleets", call -> new Fleets(fleets(call))),
        Route.get("/api/v1/pools", call -> new Pools(pools(fleets(call), call.viewer()))),
        Route.get("/api/v1/status", call -> status(fleets(call), call.viewer())),
        Route.get("/api/v1/doctor", call -> doctor(fleets(call), call.viewer())),
        Route.get("/api/v1/jobs", call -> jobs(call).list(fleets(call), JobFilter.of(call)))
            .scanningIf(call -> JobFilter.of(call).wantsEnded()),
        Route.get(
                "/api/v1/stories",
                call -> new Search(jobs(call)).find(fleets(call), reference(call)))
            .scanningIf(call -> reference(call).isRun()),
        Route.get(
            "/api/v1/fleets/:fleet/jobs/:id", call -> jobs(call).find(fleet(call), jobId(call))),
        Route.get(
            "/api/v1/fleets/:fleet/jobs/:id/history",
            call ->
                jobs(call)
                    .story(
                        fleet(call),
                        jobId(call),
                        call.parameter("repository", Forms::repository).orElse(null))),
        Route.get("/api/v1/fleets/:fleet/overview", call -> overview(fleet(call), call.viewer())),
        Route.get("/api/v1/fleets/:fleet/runners", call -> runners(fleet(call), call)),
        Route.get("/api/v1/fleets/:fleet/activity", call -> past.activity(fleet(call), call))
            .scanningIf(call -> true),
        Route.get("/api/v1/fleets/:fleet/moment", call -> past.moment(fleet(call), call))
            .replaying(),
        Route.get("/api/v1/probes", call -> probes.list()).notForReaders(),
        Route.post("/api/v1/probes", probes::start),
        Route.post("/api/v1/drains", this::drain));
  }

  private JobQueries jobs(Call call) {
    return new JobQueries(backend, call.viewer());
  }

  private static JobReference reference(Call call) {
    return call.parameter("of", JobReference::parse)
        .orElseThrow(
            () -> new Refusal(400, "Give a job's id, or the address of a job or a run, as ?of="));
  }

  private List<PoolInfo> pools(List<String> fleets, Viewer viewer) {
    List<PoolInfo> pools = new ArrayList<>();
    for (String fleet : fleets) {
      FleetView view = backend.scaler().view(fleet);
      pools.addAll(
          PoolInfo.of(fleet, viewer.pools(view.pools()), view.clusters(), viewer.seesAll()));
    }
    return pools;
  }

  private PoolRunners runners(String fleet, Call call) {
    FleetView view = backend.scaler().view(fleet);
    String asked = call.parameter("pool").orElse(null);
    List<PoolId> pools =
        call.viewer().pools(view.pools()).stream()
            .map(Pool::id)
            .filter(id -> asked == null || id.toString().equals(asked))
            .toList();
    if (asked != null && pools.isEmpty()) {
      throw new Refusal(
          404, "Fleet " + fleet + " has no such pool. Give its id, as cluster/namespace/name.");
    }
    return RunnerList.of(fleet, view, pools, call.viewer());
  }

  private Status status(List<String> fleets, Viewer viewer) {
    return new Status(
        Instant.now(),
        pools(fleets, viewer),
        fleets.stream().map(fleet -> Census.of(fleet, backend.scaler(), viewer)).toList());
  }

  private Overview overview(String fleet, Viewer viewer) {
    Status status = status(List.of(fleet), viewer);
    return new Overview(
        status.at(),
        backend.obstacles(),
        Diagnosis.of(status),
        status.pools(),
        status.fleets().get(0));
  }

  /** A reader gets no examination of GitHub, which spends quota and names every hook. */
  private Findings doctor(List<String> fleets, Viewer viewer) {
    List<Finding> findings =
        new ArrayList<>(viewer.isAdmin() ? backend.findings(fleets) : List.of());
    for (String fleet : fleets) {
      try {
        Status status = status(List.of(fleet), viewer);
        findings.addAll(Diagnosis.of(status));
        findings.addAll(
            Versions.findings(fleet, requireNonNull(status.fleets().get(0).releases())));
      } catch (NotReadyException | Unavailable e) {
        findings.add(
            Finding.warning(
                "fleet " + fleet,
                "Its pools, jobs and deliveries were not examined. " + e.getMessage(),
                "Ask a process whose scaler is ready."));
      }
    }
    return Findings.of(Diagnosis.withEachPoolOnce(findings));
  }

  private Fleets drain(Call call) {
    DrainOrder order = Drains.read(call.body());
    return new Drains(backend)
        .record(order, fleets(Optional.ofNullable(order.fleet())), call.peer());
  }

  private List<String> fleets(Call call) {
    return fleets(call.parameter("fleet"));
  }

  private List<String> fleets(Optional<String> asked) {
    return asked.map(fleet -> List.of(known(fleet))).orElseGet(backend::fleets);
  }

  private String fleet(Call call) {
    return known(call.part("fleet"));
  }

  private String known(String fleet) {
    if (!backend.fleets().contains(fleet)) {
      throw new Refusal(
          404,
          "There is no fleet \""
              + fleet
              + "\". The fleets are: "
              + String.join(", ", backend.fleets())
              + ".");
    }
    return fleet;
  }

  private static long jobId(Call call) {
    try {
      return Long.parseLong(call.part("id"));
    } catch (NumberFormatException e) {
      throw new Refusal(400, "\"" + call.part("id") + "\" is not a job id, which is a number.");
    }
  }
}
