package io.runnel.cli.admin;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;

import io.runnel.actuator.cause.Advice;
import io.runnel.cli.api.JobInfo;
import io.runnel.cli.api.PoolInfo;
import io.runnel.cli.api.ScaleSetInfo;
import io.runnel.cli.api.Status;
import io.runnel.schemas.Durations;
import io.runnel.schemas.Finding;
import io.runnel.schemas.Trouble;
import io.runnel.schemas.event.Settings;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.function.BinaryOperator;

/** What a fleet's own state says about why nothing scales. */
final class Diagnosis {
  /** Older rejections are history; newer ones are probably still going on. */
  private static final Duration RECENT = ofHours(1);

  private static final Duration LONG_WAIT = ofMinutes(10);

  private final List<Finding> findings = new ArrayList<>();
  private final Status status;
  private final Status.FleetInfo fleet;

  private Diagnosis(Status status) {
    this.status = status;
    this.fleet = status.fleets().get(0);
  }

  /** The status is that of one fleet. */
  static List<Finding> of(Status status) {
    Diagnosis diagnosis = new Diagnosis(status);
    diagnosis.deliveries();
    diagnosis.fleet.scaleSets().forEach(diagnosis::scaleSet);
    diagnosis.fleet.rejected().forEach(diagnosis::rejected);
    diagnosis.setAside();
    diagnosis.jobLimit();
    diagnosis.fleet.clusters().forEach(diagnosis::cluster);
    diagnosis.pools();
    diagnosis.fleet.unmatched().forEach(diagnosis::unmatched);
    diagnosis.longestWait();
    return diagnosis.findings;
  }

  /**
   * A process with both roles hears of a pool's trouble twice. The scaler's finding stays, since it
   * names the cluster, at the actuator's level if that is worse.
   */
  static List<Finding> withEachPoolOnce(List<Finding> findings) {
    List<Finding> once = new ArrayList<>();
    for (Finding finding : findings) {
      if (findings.stream().noneMatch(other -> repeats(finding, other))) {
        Finding.Level level =
            findings.stream()
                .filter(other -> repeats(other, finding))
                .map(Finding::level)
                .reduce(finding.level(), BinaryOperator.maxBy(Comparator.naturalOrder()));
        once.add(new Finding(level, finding.subject(), finding.message(), finding.fix()));
      }
    }
    return once;
  }

  /** The actuator's subject is a manifest, as in "RunnerPool ci/linux". */
  private static boolean repeats(Finding actuators, Finding scalers) {
    String manifest = actuators.subject();
    return actuators.fix() != null
        && actuators.fix().equals(scalers.fix())
        && scalers.subject().startsWith("pool ")
        && scalers.subject().endsWith("/" + manifest.substring(manifest.lastIndexOf(' ') + 1));
  }

  private void deliveries() {
    Instant last = fleet.lastDeliveryAt();
    if (last == null
        && !status.pools().isEmpty()
        && status.pools().stream().allMatch(pool -> pool.scaleSet() != null)) {
      return;
    }
    findings.add(
        last != null
            ? Finding.ok(about("deliveries"), "The last one arrived " + ago(last) + ".")
            : Finding.warning(
                about("deliveries"),
                "No workflow_job delivery has arrived yet.",
                "Unless the fleet only polls, start a job, and look at the hook's Recent Deliveries on GitHub."));
  }

  private void scaleSet(ScaleSetInfo set) {
    String subject = about("scale set " + set.id());
    ScaleSetInfo.Session session = set.session();
    String startIngest =
        "Run the ingest role for this fleet, with credentials and without --dry-run.";
    findings.add(
        session == null
            ? Finding.fault(
                subject,
                "No ingest has opened its session, so its jobs are not heard of.",
                startIngest)
            : switch (session.condition()) {
              case OPEN -> Finding.ok(subject, session.message());
              case CONTESTED ->
                  Finding.warning(
                      subject,
                      session.message(),
                      "If that is ARC's listener, take the set over with runnel cutover. The session of a listener that has crashed ends by itself.");
              case FAILING ->
                  Finding.fault(
                      subject,
                      session.message(),
                      "Runnel keeps trying. Check the fleet's credentials, the pool's scope and group, and that ingest reaches the Actions service.");
              case CLOSED -> Finding.fault(subject, session.message(), startIngest);
            });
    if (session != null && session.caveat() != null) {
      findings.add(
          Finding.warning(
              subject,
              session.caveat(),
              "A set keeps the labels that it was made with: give the pools those, or another scaleSet.name. Enterprise Server takes labels besides the name from 3.21."));
    }
    if (set.miscounted() > 0) {
      findings.add(
          Finding.warning(
              subject,
              "GitHub counts "
                  + set.miscounted()
                  + " queued jobs that it gave to no runner, so Runnel starts no more for them.",
              "Cancel any run that is stuck in the queue. Other jobs get their runners as usual."));
    }
  }

  private void rejected(Status.Rejected rejected) {
    String message =
        "%d refused with status %d, the last %s: %s"
            .formatted(rejected.count(), rejected.status(), ago(rejected.at()), rejected.message());
    String fix =
        switch (rejected.status()) {
          case 401 ->
              "Give the hook on GitHub one of the fleet's webhookSecrets, then redeliver what failed.";
          case 503 -> "See to Kafka, and configure pull so that such deliveries are recovered.";
          default -> "Check the hook's URL and content type on GitHub.";
        };
    Instant accepted = fleet.lastDeliveryAt();
    if (accepted == null || accepted.isBefore(rejected.at())) {
      // Anyone can send a bad request, so it proves a fault only where nothing good has ever come.
      findings.add(
          accepted == null
              ? Finding.fault(about("deliveries"), message, fix)
              : Finding.warning(about("deliveries"), message, fix));
    } else if (rejected.at().plus(RECENT).isAfter(status.at())) {
      findings.add(Finding.warning(about("deliveries"), message, fix));
    } else {
      findings.add(Finding.ok(about("deliveries"), message));
    }
  }

  private void setAside() {
    if (fleet.setAside() > 0) {
      findings.add(
          Finding.warning(
              about("log"),
              "Records set aside, because they were unreadable or a rule failed on them: "
                  + fleet.setAside()
                  + ".",
              "The scaler's log and the decisions give each one's offset and cause. Let only Runnel write to its topics."));
    }
  }

  private void jobLimit() {
    Status.JobLimit limit = fleet.jobLimit();
    int jobs = fleet.jobs().values().stream().mapToInt(Integer::intValue).sum();
    if (limit == null || (limit.overflow() == 0 && !Settings.isNearing(limit.maxJobs(), jobs))) {
      return;
    }
    String outlook =
        limit.overflow() > 0
            ? limit.overflow()
                + " more wait on disk, in the overflow, and are decided as there is room."
            : fleet.releases() != null && fleet.releases().format() < 2
                ? "The limit is not kept until the fleet uses format 2."
                : "From four fifths of it, new jobs wait on disk, in the overflow.";
    findings.add(
        Finding.warning(
            about("jobs"),
            "It holds %d jobs, and its limit is %d. %s".formatted(jobs, limit.maxJobs(), outlook),
            "runnel status shows which jobs pile up. Cancel their runs or add runners, or raise the fleet's maxJobs together with -Xmx in JAVA_OPTS."));
  }

  private void cluster(Status.ClusterInfo cluster) {
    String subject = about("cluster " + cluster.name());
    findings.add(
        switch (cluster.liveness()) {
          case LIVE -> Finding.ok(subject, "Its actuator reported " + ago(cluster.heardAt()) + ".");
          case PROBATION ->
              Finding.warning(
                  subject,
                  "It fell silent twice in a short time, and gets no jobs until it has been steady.",
                  "Look for restarts of its actuator, and at its connection to Kafka.");
          case SILENT -> {
            String message =
                "Its actuator last reported "
                    + ago(cluster.heardAt())
                    + ", so its pools get no jobs.";
            String fix =
                "Start its actuator, or mend that one's connection to Kafka. If the cluster is gone, drain it.";
            yield cluster.drained()
                ? Finding.ok(subject, message + " It is drained.")
                : Finding.fault(subject, message, fix);
          }
        });
    if (cluster.refusedUid() != null) {
      findings.add(
          Finding.warning(
              subject,
              "A second cluster, with UID "
                  + cluster.refusedUid()
                  + ", was refused under this name.",
              "Give each cluster's actuator a --cluster of its own."));
    }
  }

  private void pools() {
    long available = status.pools().stream().filter(PoolInfo::available).count();
    if (status.pools().isEmpty()) {
      findings.add(
          Finding.fault(
              about("pools"),
              fleet.clusters().isEmpty()
                  ? "No actuator has reported, so there are no pools."
                  : "There are no pools.",
              "Run an actuator, and create a RunnerPool in one of the fleet's namespaces or pass --adopt-hras."));
    } else if (available == 0) {
      findings.add(
          Finding.fault(
              about("pools"),
              "No pool is available.",
              "Undrain one, or mend what is said of each pool and cluster here."));
    } else {
      findings.add(
          Finding.ok(about("pools"), available + " of " + status.pools().size() + " available."));
    }
    status.pools().forEach(this::pool);
  }

  private void pool(PoolInfo pool) {
    String subject = "pool " + pool.id();
    Trouble trouble = pool.trouble();
    if (trouble != null) {
      findings.add(
          Advice.finding(
              pool.available() ? Finding.Level.WARNING : Finding.Level.FAULT, subject, trouble));
    }
    for (PoolInfo.DrainedBy by : pool.drainedBy()) {
      String fix =
          switch (by) {
            case POOL -> "runnel undrain --pool " + pool.id();
            case CLUSTER -> "runnel undrain --cluster " + pool.cluster();
            case SPEC -> "Set spec.draining to false.";
          };
      findings.add(Finding.warning(subject, "It is drained, and takes no new jobs.", fix));
    }
  }

  private void unmatched(Status.Unmatched unmatched) {
    JobInfo job = unmatched.oldest();
    List<String> unknown =
        job.labels().stream()
            .filter(
                label ->
                    status.pools().stream()
                        .noneMatch(pool -> pool.labels().contains(label.toLowerCase(Locale.ROOT))))
            .toList();
    String why;
    if (job.labels().isEmpty()) {
      why = "A job without labels matches nothing.";
    } else if (unknown.isEmpty()) {
      why = "No pool both has them all and admits the repository.";
    } else {
      why = "No pool has the label " + String.join(" or ", unknown) + ".";
    }
    findings.add(
        Finding.warning(
            about("jobs"),
            "%d from %s with the labels %s. %s"
                .formatted(unmatched.count(), job.repository(), job.labels(), why),
            "Unless other runners serve them, add a pool or correct runs-on. Each pool's objection: runnel explain "
                + job.id()));
  }

  private void longestWait() {
    fleet.longestQueued().stream()
        .findFirst()
        .filter(job -> job.queuedAt().plus(LONG_WAIT).isBefore(status.at()))
        .ifPresent(
            job ->
                findings.add(
                    Finding.warning(
                        about("jobs"),
                        "Job %d was queued %s, and has not started (%s)."
                            .formatted(job.id(), ago(job.queuedAt()), job.reason().code()),
                        "runnel explain " + job.id())));
  }

  private String about(String subject) {
    return "fleet " + fleet.name() + ": " + subject;
  }

  private String ago(Instant then) {
    return Durations.format(ofSeconds(Math.max(0, Duration.between(then, status.at()).toSeconds())))
        + " ago";
  }
}
