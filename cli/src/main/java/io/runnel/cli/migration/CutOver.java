package io.runnel.cli.migration;

import io.runnel.actuator.cluster.Api;
import io.runnel.actuator.pool.Declaration;
import io.runnel.actuator.pool.Kind;
import io.runnel.actuator.pool.Manifests;
import io.runnel.actuator.pool.PoolFiles;
import io.runnel.actuator.yaml.Node;
import io.runnel.actuator.yaml.Problems;
import io.runnel.cli.command.Console;
import io.runnel.cli.command.Failure;
import io.runnel.schemas.SetId;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BooleanSupplier;
import tools.jackson.databind.JsonNode;

/** Moves the serving of one scale set between ARC and the cluster's pools, and says each step. */
final class CutOver {
  private static final String SCALING = "Scaling";

  /** That GitHub refuses ingest a second session proves that ingest could have the first. */
  private static final String CONTESTED = "SetContested";

  private static final String PARKING =
      "listenerTemplate: {spec: {containers: [{name: listener}], nodeSelector: {%s: \"true\"}}}"
          .formatted(ArcRelease.PARKED);

  private final Api api;
  private final ArcRelease arc;
  private final Console console;
  private final Duration patience;

  CutOver(Api api, ArcRelease arc, Console console, Duration patience) {
    this.api = api;
    this.arc = arc;
    this.console = console;
    this.patience = patience;
  }

  void toRunnel() throws InterruptedException {
    List<Declaration> pools = pools();
    if (pools.isEmpty()) {
      throw Failure.failed(
          "No RunnerPool in this cluster serves the scale set of %s, so nothing was changed. Make one with: kubectl get autoscalingrunnersets -A -o yaml | runnel import - > pools.yaml"
              .formatted(arc));
    }
    if (pools.stream().allMatch(pool -> pool.spec().draining())) {
      pools.forEach(pool -> drain(pool, false));
    }
    if (!await(() -> anyPoolIs(SCALING, CONTESTED))) {
      throw notReady("so ARC still serves the set");
    }
    guard(true);
    arc.park(true);
    console.line("Parked ARC's listener.");
    if (!await(() -> !arc.hasListener())) {
      throw Failure.failed(
          arc.isParked()
              ? "ARC's listener still runs. Check that ARC's controller is up, and run this again."
              : "Something has undone the parking. If a GitOps tool keeps the release, commit this first: "
                  + PARKING);
    }
    if (!await(() -> anyPoolIs(SCALING))) {
      guard(false);
      arc.park(false);
      throw notReady("so ARC's listener has been let back");
    }
    if (arc.starting() > 0) {
      console.line("Waiting for the runners that ARC is starting, which Runnel counts on.");
      await(() -> arc.starting() == 0);
    }
    arc.scaleToZero();
    console.line("ARC removes its idle runners. Its busy ones finish their jobs.");
    console.line("Runnel has the session, and serves the set.");
    console.line("Keep this in the release's values until you retire it: " + PARKING);
  }

  void toArc() throws InterruptedException {
    if (arc.isBeingDeleted()) {
      throw Failure.failed(
          "%s is being deleted, so nothing was changed. Finish that with --retire, install the release again, and then roll back."
              .formatted(arc));
    }
    guard(false);
    arc.park(false);
    // Runnel keeps listening until ARC has a listener to take its place.
    if (!await(arc::hasListener)) {
      throw Failure.failed(
          arc.isParked()
              ? "Something has parked ARC's listener again, so Runnel still serves the set. Take %s out of the release's values."
                  .formatted(ArcRelease.PARKED)
              : "ARC has made no listener, so Runnel still serves the set. Check that ARC's controller is up, and run this again.");
    }
    console.line("ARC has a listener again.");
    for (Declaration pool : pools()) {
      drain(pool, true);
      console.line(pool + " is draining. Its busy runners finish their jobs.");
    }
    console.line(
        "ARC gets the set once all of its pools, in every cluster, have draining: true or are deleted.");
  }

  void retire() throws InterruptedException {
    if (!arc.isParked() && !arc.isBeingDeleted()) {
      throw Failure.failed(
          "ARC still serves %s, so nothing was changed. Cut over first.".formatted(arc));
    }
    guard(true);
    arc.deleteWithoutItsSet();
    // ARC's controller reads from a cache, which must have seen the id go.
    Thread.sleep(2_000);
    guard(false);
    console.line(
        "Deleted the AutoscalingRunnerSet %s, which goes when its last job has ended. The scale set stays."
            .formatted(arc));
    console.line("You can now uninstall its release.");
  }

  private List<Declaration> pools() {
    SetId set = ImportedSet.of(arc.manifest()).pool().spec().set();
    return ArcRelease.whole(api, Kind.RUNNER_POOL, "", "").stream()
        .flatMap(
            pool ->
                PoolFiles.of(List.of(Node.of(pool, Manifests.nameOf(pool), new Problems())))
                    .pools()
                    .stream())
        .filter(pool -> Objects.equals(set, pool.spec().set()))
        .toList();
  }

  private Failure notReady(String consequence) {
    Declaration pool = pools().get(0);
    String why = Manifests.text(readiness(pool), "message");
    return Failure.failed(
        "%s is not ready, %s. %s"
            .formatted(
                pool,
                consequence,
                why.isEmpty()
                    ? "It has no status: check that Runnel runs, and watches its namespace."
                    : why));
  }

  private boolean anyPoolIs(String... reasons) {
    return pools().stream().anyMatch(pool -> is(pool, List.of(reasons)));
  }

  private static boolean is(Declaration pool, List<String> reasons) {
    JsonNode ready = readiness(pool);
    return !pool.spec().draining()
        && reasons.contains(Manifests.text(ready, "reason"))
        && ready.path("observedGeneration").asLong(0)
            == pool.manifest().at("/metadata/generation").asLong(0);
  }

  private static JsonNode readiness(Declaration pool) {
    return Manifests.find(pool.manifest().at("/status/conditions"), "type", "Ready");
  }

  private void drain(Declaration pool, boolean draining) {
    api.patch(
        Kind.RUNNER_POOL,
        pool.namespace(),
        pool.name(),
        Map.of("spec", Map.of("draining", draining)));
  }

  private void guard(boolean guarded) throws InterruptedException {
    if (!await(() -> arc.guard(guarded))) {
      throw Failure.failed(
          "ARC keeps changing the EphemeralRunnerSet of %s. Run this again.".formatted(arc));
    }
  }

  private boolean await(BooleanSupplier condition) throws InterruptedException {
    Instant deadline = Instant.now().plus(patience);
    while (!condition.getAsBoolean()) {
      if (Instant.now().isAfter(deadline)) {
        return false;
      }
      Thread.sleep(500);
    }
    return true;
  }
}
