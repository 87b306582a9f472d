package io.runnel.actuator;

import io.runnel.actuator.cause.Advice;
import io.runnel.actuator.cluster.Api;
import io.runnel.actuator.cluster.ApiException;
import io.runnel.actuator.cluster.Cluster;
import io.runnel.actuator.link.Link;
import io.runnel.actuator.pool.Declaration;
import io.runnel.actuator.pool.Kind;
import io.runnel.actuator.pool.Manifests;
import io.runnel.actuator.target.HraTarget;
import io.runnel.schemas.Finding;
import io.runnel.schemas.Scope;
import io.runnel.schemas.SetId;
import io.runnel.schemas.Trouble;
import io.runnel.schemas.command.Command;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import tools.jackson.databind.JsonNode;

/** Turns what the actuator knows into doctor's findings. */
final class Diagnosis {
  private Diagnosis() {}

  static Finding link(String fleet, Link link) {
    String subject = "actuator of fleet " + fleet;
    if (link.isRefused()) {
      return Finding.fault(subject, link.refusal(), "Start this actuator under another --cluster.");
    }
    return link.isCurrent()
        ? Finding.ok(subject, "The scaler answers its reports.")
        : Finding.fault(
            subject,
            "The scaler has answered no recent report, so pools keep their size.",
            "Check that a scaler serves this fleet, on the same Kafka and topic prefix.");
  }

  static List<Finding> pools(Installation installation, Pools pools, Api api) {
    List<Finding> findings = new ArrayList<>(watches(pools));
    List<Summary> summaries = pools.summaries();
    if (summaries.isEmpty()) {
      findings.add(
          Finding.warning(
              "pools",
              "The cluster has no pools in the fleets' namespaces.",
              installation.options().adoptHras()
                  ? "Create a RunnerPool."
                  : "Create a RunnerPool, or start with --adopt-hras to take over ARC's."));
    }
    pools
        .unadopted()
        .forEach((hra, why) -> findings.add(Finding.warning(hra, "It is not adopted.", why)));
    boolean dryRun = installation.options().dryRun();
    summaries.forEach(summary -> findings.add(pool(summary, dryRun)));
    for (Summary summary : summaries) {
      for (String field : summary.pool().unknownFields()) {
        findings.add(
            Finding.warning(
                summary.pool().toString(), field, "Correct it, unless your Kubernetes has it."));
      }
    }
    summaries.forEach(summary -> findings.addAll(sharedWithArc(summary.pool(), api)));
    if (!dryRun && !summaries.isEmpty()) {
      findings.add(
          Permissions.check(
              api,
              summaries.stream().filter(it -> it.fleet() != null).map(Summary::pool).toList()));
    }
    return findings.stream().distinct().toList();
  }

  private static List<Finding> sharedWithArc(Declaration pool, Api api) {
    SetId set = pool.spec().set();
    if (set == null) {
      return List.of();
    }
    try {
      return api.listMetadata(Kind.AUTOSCALING_RUNNER_SET, pool.namespace(), "").stream()
          .filter(it -> set.equals(setOf(it.at("/metadata/annotations"), set.scope())))
          .map(it -> pool.namespace() + "/" + Manifests.nameOf(it))
          .map(
              name ->
                  Finding.warning(
                      pool.toString(),
                      "The AutoscalingRunnerSet %s has the same scale set. Deleting it, or uninstalling its release, makes ARC delete the set at GitHub."
                          .formatted(name),
                      "Run runnel cutover %s, and later the same with --retire, which removes it and keeps the set."
                          .formatted(name)))
          .toList();
    } catch (ApiException e) {
      // Most clusters have no ARC, and any other failure shows in the other findings.
      return List.of();
    }
  }

  private static SetId setOf(JsonNode annotations, Scope scope) {
    return SetId.of(
        scope,
        Manifests.text(annotations, "actions.github.com/runner-group-name"),
        Manifests.text(annotations, "actions.github.com/runner-scale-set-name"));
  }

  /** Anchors matter only to a pool with a template, which says so itself if they are forbidden. */
  static List<Finding> watches(Pools pools) {
    return pools.cluster().failures().entrySet().stream()
        .filter(it -> it.getKey().kind() != Kind.CONFIG_MAP || it.getValue().status() != 403)
        .map(it -> watch(it.getKey(), it.getValue(), pools.isEmpty()))
        .toList();
  }

  private static Finding watch(Cluster.Source source, ApiException failure, boolean noPools) {
    String subject = source.kind().plural();
    if (failure.status() == 404) {
      return new Finding(
          noPools ? Finding.Level.FAULT : Finding.Level.WARNING,
          subject,
          "The cluster has no CRD for " + source.kind() + ".",
          source.kind() == Kind.HRA
              ? "Install ARC, or leave out --adopt-hras."
              : "Apply deploy/crds/runnerpools.yaml. No restart is needed.");
    }
    return Finding.fault(
        subject,
        String.valueOf(failure.getMessage()),
        failure.status() == 403
            ? "Let Runnel's ServiceAccount list and watch them, or name the fleet's namespaces if it has Roles in only some."
            : "Check the kubeconfig, and that the API server is up.");
  }

  static Finding pool(Summary summary, boolean dryRun) {
    Declaration pool = summary.pool();
    String subject = pool.toString();
    Trouble trouble = summary.trouble();
    if (trouble != null) {
      return Advice.finding(Finding.Level.FAULT, subject, trouble);
    }
    if (summary.overwritten() != null) {
      return Finding.fault(subject, summary.overwritten(), Summary.OVERWRITTEN_FIX);
    }
    Command.Scale order = summary.order();
    if (order != null && !order.suspects().isEmpty() && !pool.ownsPods()) {
      return Finding.warning(
          subject,
          "These runners stand idle beside an overdue job that they fit: %s."
              .formatted(String.join(", ", order.suspects())),
          "Delete the pods of those that have no job at GitHub. Runnel does so itself only for one that GitHub has offline.");
    }
    int foreign =
        pool.kind() == Kind.HRA
            ? HraTarget.foreignReservations(pool.manifest(), Instant.now()).size()
            : 0;
    String sizes =
        (order == null ? "The pool holds" : "Runnel wants " + order.desired())
            + ", and %s has %d".formatted(pool.spec().target(), summary.size())
            + (foreign == 0
                ? "."
                : ". The HRA has %d reservations that are not Runnel's.".formatted(foreign));
    return foreign == 0 || dryRun
        ? Finding.ok(subject, sizes)
        : Finding.warning(
            subject,
            sizes,
            "Turn off ARC's webhook server, if it still runs. Its reservations then expire.");
  }
}
