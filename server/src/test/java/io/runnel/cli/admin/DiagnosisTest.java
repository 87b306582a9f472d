package io.runnel.cli.admin;

import static java.time.Duration.ofDays;
import static org.assertj.core.api.Assertions.assertThat;

import io.runnel.cli.api.PoolInfo;
import io.runnel.cli.api.ScaleSetInfo;
import io.runnel.cli.api.ScaleSetInfo.Session;
import io.runnel.cli.api.Status;
import io.runnel.schemas.Finding;
import io.runnel.schemas.JobState;
import io.runnel.schemas.Reason;
import io.runnel.schemas.Trouble;
import io.runnel.schemas.event.SetSession.Condition;
import io.runnel.schemas.state.Cluster;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class DiagnosisTest {
  private static final Instant NOW = Instant.parse("2026-05-04T12:00:00Z");

  private Instant lastDelivery = NOW.minusSeconds(5);
  private List<PoolInfo> pools = List.of(pool("linux", true, null));
  private List<Status.ClusterInfo> clusters =
      List.of(cluster("local", Cluster.Liveness.LIVE, false));
  private List<Status.Rejected> rejected = List.of();
  private List<Finding> ofTheActuator = List.of();
  private List<ScaleSetInfo> sets = List.of();
  private long setAside;
  private int backlog;
  private Status.JobLimit limit = new Status.JobLimit(100, 0);

  @Test
  void aHealthyFleetHasNothingToFix() {
    assertThat(complaints()).isEmpty();
  }

  @Test
  void badSignaturesAreAFaultWhileNothingGoodHasArrived() {
    rejected = List.of(new Status.Rejected(401, 3, NOW.minusSeconds(90), "Bad signature.", null));
    assertThat(complaints()).containsExactly("WARNING fleet cloud: deliveries");

    lastDelivery = null;
    assertThat(complaints()).contains("FAULT fleet cloud: deliveries");
  }

  @Test
  void rejectionsOfLongAgoAreHistory() {
    rejected = List.of(new Status.Rejected(401, 3, NOW.minus(ofDays(2)), "Bad signature.", null));

    assertThat(complaints()).isEmpty();
  }

  @Test
  void aSilentClusterIsAFaultUnlessItWasDrained() {
    clusters =
        List.of(
            cluster("east", Cluster.Liveness.SILENT, false),
            cluster("west", Cluster.Liveness.SILENT, true));

    assertThat(complaints()).containsExactly("FAULT fleet cloud: cluster east");
  }

  @Test
  void aTroubleIsAFaultIfItStopsThePool() {
    pools =
        List.of(
            pool("gone", false, new Trouble(Reason.TARGET_MISSING, "No such Deployment.")),
            pool("tight", true, new Trouble(Reason.QUOTA_EXCEEDED, "Over quota.")));

    assertThat(complaints())
        .containsExactly("FAULT pool local/ci/gone", "WARNING pool local/ci/tight");
  }

  @Test
  void aPoolThatTheActuatorFindsBrokenTooIsListedOnce() {
    Trouble trouble = new Trouble(Reason.QUOTA_EXCEEDED, "Over quota. Raise it.");
    pools = List.of(pool("tight", true, trouble), pool("airtight", true, trouble));
    ofTheActuator =
        List.of(
            Finding.fault("RunnerPool ci/tight", "Over quota.", "Raise it."),
            Finding.fault("RunnerPool ci/unheard-of", "Over quota.", "Raise it."));

    assertThat(complaints())
        .containsExactly(
            "FAULT RunnerPool ci/unheard-of",
            "FAULT pool local/ci/tight",
            "WARNING pool local/ci/airtight");
  }

  @Test
  void noPoolsAndRecordsSetAsideAreNamed() {
    pools = List.of();
    setAside = 2;

    assertThat(complaints())
        .containsExactly("WARNING fleet cloud: log", "FAULT fleet cloud: pools");
  }

  @Test
  void halfOfTheLimitOfJobsOrAnyOverflowIsAWarning() {
    backlog = 49;
    assertThat(complaints()).isEmpty();

    backlog = 50;
    assertThat(complaints()).containsExactly("WARNING fleet cloud: jobs");

    backlog = 0;
    limit = new Status.JobLimit(100, 1);
    assertThat(complaints()).containsExactly("WARNING fleet cloud: jobs");
  }

  @Test
  void aSetIsAFaultWhileNobodyHearsOfItsJobs() {
    sets =
        List.of(
            set("well", new Session(Condition.OPEN, "Open.", null), 0),
            set("new", null, 0),
            set("arcs", new Session(Condition.CONTESTED, "Taken.", null), 0),
            set("refused", new Session(Condition.FAILING, "403.", null), 0),
            set("left", new Session(Condition.CLOSED, "Closed.", null), 0),
            set("relabelled", new Session(Condition.OPEN, "Open.", "Other labels."), 0),
            set("miscounted", new Session(Condition.OPEN, "Open.", null), 15));

    assertThat(complaints())
        .containsExactly(
            "FAULT fleet cloud: scale set new",
            "WARNING fleet cloud: scale set arcs",
            "FAULT fleet cloud: scale set refused",
            "FAULT fleet cloud: scale set left",
            "WARNING fleet cloud: scale set relabelled",
            "WARNING fleet cloud: scale set miscounted");
  }

  private static ScaleSetInfo set(String id, Session session, int miscounted) {
    return new ScaleSetInfo(id, List.of(id), List.of(), session, 1, 0, 0, null, miscounted);
  }

  private List<String> complaints() {
    var fleet =
        new Status.FleetInfo(
            "cloud",
            lastDelivery,
            clusters,
            Map.of(JobState.BACKLOG, backlog),
            List.of(),
            List.of(),
            rejected,
            setAside,
            null,
            sets,
            limit);
    List<Finding> all = new ArrayList<>(ofTheActuator);
    all.addAll(Diagnosis.of(new Status(NOW, pools, List.of(fleet))));
    List<Finding> found =
        Diagnosis.withEachPoolOnce(all).stream()
            .filter(f -> f.level() != Finding.Level.OK)
            .toList();
    assertThat(found).allSatisfy(finding -> assertThat(finding.fix()).isNotBlank());
    return found.stream().map(finding -> finding.level() + " " + finding.subject()).toList();
  }

  private static Status.ClusterInfo cluster(
      String name, Cluster.Liveness liveness, boolean drained) {
    return new Status.ClusterInfo(name, liveness, NOW, drained, null);
  }

  private static PoolInfo pool(String name, boolean available, Trouble trouble) {
    return new PoolInfo(
        "cloud",
        "local/ci/" + name,
        "local",
        "ci",
        name,
        0,
        0,
        0,
        0,
        available,
        0,
        0,
        5,
        0,
        "template",
        "organization acme",
        null,
        List.of("linux"),
        Reason.DEMAND,
        "",
        trouble,
        List.of());
  }
}
