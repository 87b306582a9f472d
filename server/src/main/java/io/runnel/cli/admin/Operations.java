package io.runnel.cli.admin;

import static java.util.Objects.requireNonNull;

import io.runnel.cli.api.DrainOrder;
import io.runnel.cli.api.Findings;
import io.runnel.cli.api.Fleets;
import io.runnel.cli.api.Overview;
import io.runnel.cli.api.PoolInfo;
import io.runnel.cli.api.Pools;
import io.runnel.cli.api.Status;
import io.runnel.cli.config.Forms;
import io.runnel.scaler.FleetView;
import io.runnel.scaler.NotReadyException;
import io.runnel.schemas.Finding;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** The operations under /api/v1. */
final class Operations {
  private final Backend backend;
  private final JobQueries jobs;
  private final PastQueries past;
  private final Probes probes;

  Operations(Backend backend) {
    this.backend = backend;
    this.jobs = new JobQueries(backend);
    this.past = new PastQueries(backend);
    this.probes = new Probes(backend, fleet -> status(List.of(fleet)));
  }

  List<Route> routes() {
    return List.of(
        Route.get("/api/v1/fleets", call -> new Fleets(fleets(call))),
        Route.get("/api/v1/pools", call -> new Pools(pools(fleets(call)))),
        Route.get("/api/v1/status", call -> status(fleets(call))),
        Route.get("/api/v1/doctor", call -> doctor(fleets(call))),
        Route.get("/api/v1/jobs", call -> jobs.list(fleets(call), JobFilter.of(call))),
        Route.get(
            "/api/v1/fleets/:fleet/jobs/:id",
            call -> jobs.find(known(call.part("fleet")), jobId(call))),
        Route.get(
            "/api/v1/fleets/:fleet/jobs/:id/history",
            call ->
                jobs.story(
                    known(call.part("fleet")),
                    jobId(call),
                    call.parameter("repository", Forms::repository).orElse(null))),
        Route.get("/api/v1/fleets/:fleet/overview", call -> overview(known(call.part("fleet")))),
        Route.get(
            "/api/v1/fleets/:fleet/activity",
            call -> past.activity(known(call.part("fleet")), call)),
        Route.get(
            "/api/v1/fleets/:fleet/moment", call -> past.moment(known(call.part("fleet")), call)),
        Route.get("/api/v1/probes", call -> probes.list()),
        Route.post("/api/v1/probes", probes::start),
        Route.post("/api/v1/drains", this::drain));
  }

  private List<PoolInfo> pools(List<String> fleets) {
    List<PoolInfo> pools = new ArrayList<>();
    for (String fleet : fleets) {
      FleetView view = backend.scaler().view(fleet);
      pools.addAll(PoolInfo.of(fleet, view.pools(), view.clusters()));
    }
    return pools;
  }

  private Status status(List<String> fleets) {
    return new Status(
        Instant.now(),
        pools(fleets),
        fleets.stream().map(fleet -> Census.of(fleet, backend.scaler())).toList());
  }

  private Overview overview(String fleet) {
    Status status = status(List.of(fleet));
    return new Overview(
        status.at(),
        backend.obstacles(),
        Diagnosis.of(status),
        status.pools(),
        status.fleets().get(0));
  }

  private Findings doctor(List<String> fleets) {
    List<Finding> findings = new ArrayList<>(backend.findings(fleets));
    for (String fleet : fleets) {
      try {
        Status status = status(List.of(fleet));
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
