package io.runnel.e2e;

import static java.time.Duration.ofSeconds;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.runnel.sandbox.ControlPlane;
import io.runnel.sandbox.TestClusters;
import io.runnel.sandbox.github.Fate;
import io.runnel.sandbox.github.Hook;
import io.runnel.sandbox.github.Job;
import io.runnel.sandbox.github.JobSpec;
import io.runnel.sandbox.github.StandInGitHub;
import io.runnel.schemas.Reason;
import io.runnel.schemas.decision.Change;
import io.runnel.schemas.decision.Change.JobChange;
import io.runnel.schemas.event.JobUpdate;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;

/**
 * A fleet whose work must not notice what happens to Runnel. Beside its short jobs, one job runs
 * throughout, and another waits for that one's place.
 */
final class BusyFleet {
  static final String NAME = "cloud";

  private final Testbed bed;
  private final ControlPlane plane = Testbed.withCrds(TestClusters.shared());
  private final String namespace = plane.newNamespace("busy");
  private final StandInGitHub github;
  private final Hook hook;
  private final Workload workload;
  private final ScheduledExecutorService steady = Executors.newSingleThreadScheduledExecutor();
  private long running;
  private long waiting;

  BusyFleet(Testbed bed) {
    this.bed = bed;
    github = bed.github();
    hook = github.addHook("orgs/acme");
    workload = new Workload(github);
    bed.kubelet(plane, namespace, github).addNode(100);
    bed.own(steady::shutdownNow);
    plane.apply(
        namespace,
        Workload.POOLS
            + PoolYaml.template("probe", "maxRunners: 2, priority: -1")
            + PoolYaml.template("single", "maxRunners: 1, priority: -1"));
  }

  FleetYaml yaml() {
    return FleetYaml.of(NAME, github, namespace);
  }

  RunnelProcess served(RunnelProcess actuator) {
    return actuator.serving(plane, "local", namespace);
  }

  /** Returns once nothing is on its way to the former receiver. */
  void deliverTo(RunnelProcess ingest) {
    hook.deliverTo(ingest.webhookUrl(NAME), FleetYaml.secretOf(NAME));
    await().until(hook::isQuiet);
  }

  void occupy(AdminApi admin) {
    running = github.jobs().queue(JobSpec.of("acme/app0", "single"));
    awaitState(admin, running, "running");
    waiting = github.jobs().queue(JobSpec.of("acme/app0", "single").lasting(Duration.ZERO));
    awaitState(admin, waiting, "backlog");
  }

  void keepJobsComing() {
    var unused =
        steady.scheduleAtFixedRate(
            () -> github.jobs().queue(nextShortJob()), 0, 2, TimeUnit.SECONDS);
  }

  /** A job that needs a new runner, and so all three roles, runs. The two long ones are known. */
  void assertWorks(AdminApi admin) {
    long probe = github.jobs().queue(JobSpec.of("acme/app0", "probe").lasting(Duration.ZERO));
    awaitState(admin, probe, "completed");
    awaitState(admin, running, "running");
    awaitState(admin, waiting, "backlog");
  }

  Map<Long, List<AdminApi.Step>> storiesAtRest(AdminApi admin) {
    await().until(hook::isQuiet);
    return github.jobs().all().stream()
        .collect(toMap(Job::id, job -> admin.history(NAME, job.id())));
  }

  /** Lets all jobs end, holds the log to what GitHub saw, and returns the reasons recorded. */
  List<Reason> finish(AdminApi admin, String brokers) {
    steady.shutdown();
    await().until(steady::isTerminated);
    github.jobs().finish(running);
    workload.awaitAllOver();
    workload.awaitRest(admin, NAME, Workload.WARM_RUNNERS);
    await().until(hook::isQuiet);

    assertThat(github.jobs().all()).allMatch(job -> job.fate() == Fate.SUCCEEDED);
    assertThat(github.jobs().interruptions()).isEmpty();
    assertThat(github.runners().reusedConfigs()).isEmpty();
    Recorded recorded = Recorded.in(brokers, bed.topicPrefix(), NAME);
    assertThat(recorded.events())
        .as("every delivery is stored")
        .filteredOn(JobUpdate.class::isInstance)
        .map(update -> ((JobUpdate) update).delivery())
        .containsAll(hook.deliveries().stream().map(it -> it.notice().guid()).toList());
    List<Change> changes = await().until(recorded::changes, this::completeEveryJob);
    assertThat(completed(changes))
        .as("each job completes once")
        .containsExactlyInAnyOrderElementsOf(github.jobs().all().stream().map(Job::id).toList());
    List<Reason> reasons = changes.stream().map(Change::reason).toList();
    assertThat(reasons).doesNotContain(Reason.SET_ASIDE, Reason.UNKNOWN);
    Figures.print("%d jobs, %d deliveries", github.jobs().all().size(), hook.deliveries().size());
    return reasons;
  }

  private boolean completeEveryJob(List<Change> changes) {
    return completed(changes).size() >= github.jobs().all().size();
  }

  private static List<Long> completed(List<Change> changes) {
    return changes.stream()
        .filter(change -> change.reason() == Reason.COMPLETED)
        .map(change -> ((JobChange) change).jobId())
        .toList();
  }

  /** With its pool's own label, so that it takes no runner that a long job or a probe awaits. */
  private JobSpec nextShortJob() {
    return JobSpec.of("acme/app1", github.jobs().all().size() % 2 == 0 ? "small" : "large")
        .lasting(ofSeconds(1));
  }

  private static void awaitState(AdminApi admin, long job, String state) {
    await()
        .untilAsserted(
            () -> assertThat(admin.job(NAME, job).map(AdminApi.Job::state)).hasValue(state));
  }
}
