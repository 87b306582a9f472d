package io.runnel.e2e;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.runnel.sandbox.ControlPlane;
import io.runnel.sandbox.TestClusters;
import io.runnel.sandbox.cluster.StandInKubelet;
import io.runnel.sandbox.github.Call;
import io.runnel.sandbox.github.Fate;
import io.runnel.sandbox.github.Fault;
import io.runnel.sandbox.github.Job;
import io.runnel.sandbox.github.JobSpec;
import io.runnel.sandbox.github.StandInGitHub;
import io.runnel.sandbox.github.Weather;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/**
 * Evictions, jobs that fail by themselves, lost answers and kills of Runnel, in a classic pool and
 * in a scale set of which no webhook tells. The full size is {@code -Drunnel.rerun.jobs=100}.
 */
class RerunSoakTest {
  private static final int JOBS = Integer.getInteger("runnel.rerun.jobs", 20);
  private static final int JOBS_PER_KILL = 50;
  private static final int AT_ONCE = 10;

  @RegisterExtension final Testbed bed = new Testbed();
  private final ControlPlane plane = Testbed.withCrds(TestClusters.shared());
  private final String namespace = plane.newNamespace("rerun");
  private final StandInGitHub github = bed.github();
  private final StandInKubelet kubelet = bed.kubelet(plane, namespace, github);
  private final Random random = new Random(Testbed.SEED);

  @Test
  void whatTheClusterTookAwayRunsAgainOnceAndNothingElseDoes() {
    kubelet.addNode(100);
    github.scaleSets().habits().letSessionsLingerFor(ofSeconds(2));
    String spec = "maxRunners: 20, rerun: {limit: 50}";
    plane.apply(
        namespace,
        PoolYaml.template("classic", spec) + PoolYaml.template("set", "scaleSet: {}, " + spec));
    Path config =
        bed.config(
            "jobCheckInterval: 5s",
            FleetYaml.of("cloud", github, namespace)
                .with("poll: {repositories: [acme/app], interval: 2s}"));
    RunnelProcess core = bed.runnel("core", config).roles("ingest,scaler").start();
    bed.runnel("actuator", config).roles("actuator").serving(plane, "local", namespace).start();
    core.awaitReady();
    github
        .addHook("repos/acme/app")
        .deliverTo(core.webhookUrl("cloud"), FleetYaml.secretOf("cloud"))
        .weather(Weather.CALM.delayingUpTo(ofSeconds(1)));
    await()
        .untilAsserted(() -> assertThat(core.admin().get("/api/v1/status")).contains("\"open\""));
    github.calls().fail(Call.RERUN_JOB, 2, new Fault.LostReply());

    int kills = 0;
    Instant began = Instant.now();
    for (int queued = 0; queued < JOBS || !unsettled().isEmpty(); ) {
      Instant lastNews =
          github.jobs().all().stream()
              .map(Job::changedAt)
              .max(Comparator.naturalOrder())
              .orElse(began);
      assertThat(Instant.now())
          .withFailMessage(
              () ->
                  "Nothing moves: " + unsettled().stream().map(job -> storyOf(core, job)).toList())
          .isBefore(lastNews.plus(ofMinutes(2)));
      if (queued < JOBS && github.jobs().withFate(Fate.QUEUED).size() < AT_ONCE) {
        github
            .jobs()
            .queue(
                queued++ % 2 == 0
                    ? JobSpec.of("acme/app", "self-hosted", "classic")
                    : JobSpec.of("acme/lib", "set"));
      }
      // A real runner takes longer to start than its pod takes to be reported.
      String reported =
          await()
              .ignoreException(AssertionError.class)
              .pollInSameThread()
              .until(() -> core.admin().get("/api/v1/fleets/cloud/runners"), any -> true);
      github.jobs().withFate(Fate.RUNNING).stream()
          .filter(job -> reported.contains(job.runnerName().orElseThrow()))
          .forEach(this::decideFate);
      // Just after a request, when its answer may not have reached the log.
      if (kills * JOBS_PER_KILL < queued && github.calls().count(Call.RERUN_JOB) > kills * 10L) {
        core.kill().start().awaitReady();
        kills++;
      }
      LockSupport.parkNanos(ofMillis(100).toNanos());
    }

    List<Job> lost = github.jobs().withFate(Fate.LOST);
    await().untilAsserted(() -> assertThat(recorded(core)).isEqualTo(lost.size()));
    assertThat(replaced()).containsExactlyInAnyOrderElementsOf(lost.stream().map(Job::id).toList());
    assertThat(lost).extracting(job -> job.spec().repository()).contains("acme/app", "acme/lib");
    assertThat(github.jobs().withFate(Fate.FAILED)).isNotEmpty();
    assertThat(kills).isPositive();
    assertThat(
            Program.runnel()
                .output(
                    "report",
                    "--kafka",
                    SharedBroker.address(),
                    "--topic-prefix",
                    bed.topicPrefix()))
        .contains(lost.size() + " jobs ran again");
    System.out.printf(
        "Re-run soak, seed %d: %d jobs, %d lost and run again, %d failed by themselves, %d kills%n",
        Testbed.SEED, JOBS, lost.size(), github.jobs().withFate(Fate.FAILED).size(), kills);
  }

  /** The pod of a job that has just failed is evicted too, which must not earn it a second run. */
  private void decideFate(Job job) {
    int dice = random.nextInt(job.attempt() == 1 ? 6 : 20);
    String pod = job.runnerName().orElseThrow();
    if (dice < 2) {
      kubelet.evict(pod);
    } else if (dice < 4) {
      synchronized (kubelet) {
        github.jobs().fail(job.id());
        kubelet.evict(pod);
      }
    } else {
      github.jobs().finish(job.id());
    }
  }

  private List<Long> replaced() {
    return github.jobs().all().stream().map(Job::rerunOf).filter(id -> id != 0).toList();
  }

  private List<Job> unsettled() {
    List<Long> replaced = replaced();
    return github.jobs().all().stream()
        .filter(
            job ->
                !job.fate().isOver() || (job.fate() == Fate.LOST && !replaced.contains(job.id())))
        .toList();
  }

  private long recorded(RunnelProcess core) {
    return github.jobs().all().stream()
        .filter(
            job ->
                job.fate() != Fate.SUCCEEDED && storyOf(core, job).contains("\"reason\":\"rerun\""))
        .count();
  }

  private static String storyOf(RunnelProcess core, Job job) {
    return core.admin()
        .get(
            "/api/v1/stories?of=https://github.com/%s/actions/runs/%d/job/%d"
                .formatted(job.spec().repository(), job.runId(), job.id()));
  }
}
