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
import io.runnel.sandbox.github.JobSpec;
import io.runnel.sandbox.github.StandInGitHub;
import io.runnel.sandbox.github.Weather;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/**
 * One scale set over two control planes, while ingest and actuators are killed, tokens expire and a
 * cluster is drained. The full size is {@code -Drunnel.set.jobs=1000}, and {@code
 * -Drunnel.set.webhooks=false} runs it with no hook.
 */
class SetFaultRunTest {
  private static final int JOBS = Integer.getInteger("runnel.set.jobs", 60);
  private static final boolean WEBHOOKS =
      Boolean.parseBoolean(System.getProperty("runnel.set.webhooks", "true"));
  private static final int JOBS_PER_KILL = Math.max(20, JOBS / 12);
  private static final int MAX_RUNNERS = 15;
  private static final int CALLS_TO_LOG_IN = 5;

  @RegisterExtension final Testbed bed = new Testbed();

  private record Site(ControlPlane plane, String namespace, StandInKubelet kubelet) {}

  private final StandInGitHub github = bed.github();
  private final Random random = new Random(Testbed.SEED);
  private final List<Site> sites = new ArrayList<>();
  private final List<RunnelProcess> ingests = new ArrayList<>();
  private final List<RunnelProcess> actuators = new ArrayList<>();
  private AdminApi admin;
  private int kills;

  @Test
  void everyJobRunsOnceAndNothingIsLeft() throws IOException {
    start();
    long restBefore = github.calls().toRestApi();

    for (int job = 1; job <= JOBS; job++) {
      await("room in the queue")
          .atMost(ofMinutes(3))
          .pollInSameThread()
          .pollDelay(ofMillis(150))
          .until(() -> github.jobs().withFate(Fate.QUEUED).size() < 40);
      github
          .jobs()
          .queue(
              JobSpec.of("acme/app" + random.nextInt(3), "builders")
                  .lasting(ofMillis(300 + random.nextInt(3000))));
      misbehave(job);
    }
    await()
        .atMost(ofMinutes(4))
        .untilAsserted(
            () ->
                assertThat(github.jobs().all()).filteredOn(job -> !job.fate().isOver()).isEmpty());

    assertThat(github.jobs().all()).hasSize(JOBS).allMatch(job -> job.fate() == Fate.SUCCEEDED);
    assertThat(github.jobs().interruptions()).isEmpty();
    assertThat(github.runners().reusedConfigs()).isEmpty();
    awaitNothingLeft();
    List<Integer> pods = sites.stream().map(site -> site.kubelet().started().size()).toList();
    assertThat(pods).allMatch(started -> started > 0);
    assertThat(pods.get(0) + pods.get(1))
        .as("pods, of which a drain or a kill may waste a pool's worth")
        .isLessThan(JOBS + JOBS / 20 + MAX_RUNNERS);
    long rest = github.calls().toRestApi() - restBefore;
    Figures.print(
        "REST calls since the start: %s",
        Stream.of(Call.values())
            .filter(call -> call.isRest() && github.calls().count(call) > 0)
            .map(call -> call + " " + github.calls().count(call))
            .toList());
    assertThat(rest)
        .as("REST calls, which a start or a revoked token costs, and no job")
        .isLessThanOrEqualTo((long) CALLS_TO_LOG_IN * (kills + ingests.size() + actuators.size()));
    System.out.printf(
        "One set, seed %d, webhooks %s: %d jobs, pods %s, %d kills, %d REST calls (%.3f a job), %d sessions, %d refreshes; handover in %d ms%n",
        Testbed.SEED,
        WEBHOOKS,
        JOBS,
        pods,
        kills,
        rest,
        (double) rest / JOBS,
        github.calls().count(Call.OPEN_SESSION, 200),
        github.calls().count(Call.REFRESH_SESSION, 200),
        handOver().toMillis());
  }

  private void misbehave(int jobsSoFar) {
    if (jobsSoFar % JOBS_PER_KILL == 0 && jobsSoFar < JOBS) {
      RunnelProcess victim = kills % 2 == 0 ? listener() : actuators.get(kills / 2 % 2);
      victim.awaitReady().kill().start();
      kills++;
    }
    if (jobsSoFar % (JOBS / 4) == 0) {
      github.scaleSets().revokeQueueTokens();
    }
    if (jobsSoFar == JOBS / 2) {
      github.scaleSets().revokeAdminTokens();
      github.credentials().revokeInstallationTokens();
    }
    if (jobsSoFar == JOBS * 3 / 4) {
      Program.runnel().output("drain", "--cluster", "c0", "--server", admin.url());
    }
  }

  /** From the signal to one replica until the other polls. */
  private Duration handOver() {
    ingests.forEach(RunnelProcess::awaitReady);
    RunnelProcess stopping = listener();
    long sessions = github.calls().count(Call.OPEN_SESSION, 200);
    Instant signalled = Instant.now();
    stopping.signal("TERM");
    await()
        .pollInterval(ofMillis(20))
        .until(
            () ->
                github.calls().count(Call.OPEN_SESSION, 200) > sessions
                    && github.scaleSets().named("builders").orElseThrow().isPolled());
    return Duration.between(signalled, Instant.now());
  }

  private RunnelProcess listener() {
    return await()
        .until(
            () -> ingests.stream().filter(SetFaultRunTest::listens).findFirst(),
            Optional::isPresent)
        .orElseThrow();
  }

  private static boolean listens(RunnelProcess ingest) {
    return ingest.admin().isReady()
        && ingest
            .admin()
            .get("/metrics")
            .lines()
            .anyMatch(line -> line.startsWith("runnel_set_runners") && !line.endsWith("NaN"));
  }

  private void awaitNothingLeft() {
    await()
        .atMost(ofMinutes(2))
        .untilAsserted(
            () -> {
              assertThat(admin.pools())
                  .allMatch(pool -> pool.desired() == 0 && pool.running() == 0);
              for (Site site : sites) {
                assertThat(
                        site.plane()
                            .client()
                            .pods()
                            .inNamespace(site.namespace())
                            .list()
                            .getItems())
                    .isEmpty();
                assertThat(
                        site.plane()
                            .client()
                            .secrets()
                            .inNamespace(site.namespace())
                            .list()
                            .getItems())
                    .isEmpty();
              }
              assertThat(github.runners().all()).isEmpty();
            });
  }

  private void start() throws IOException {
    for (ControlPlane plane : List.of(TestClusters.shared(), bed.own(TestClusters.start()))) {
      plane.apply("default", Testbed.read(Testbed.ROOT.resolve("deploy/crds/runnerpools.yaml")));
      String namespace = plane.newNamespace("set" + sites.size());
      plane.apply(
          namespace, PoolYaml.template("builders", "scaleSet: {}, maxRunners: " + MAX_RUNNERS));
      StandInKubelet kubelet = bed.kubelet(plane, namespace, github);
      kubelet.addNode(2 * MAX_RUNNERS);
      sites.add(new Site(plane, namespace, kubelet));
    }
    FleetYaml fleet =
        FleetYaml.bare("cloud", github, sites.get(0).namespace() + ", " + sites.get(1).namespace())
            .withApp();
    Path config =
        bed.config("adoptionHold: 0s, cleanupAfter: 15s", WEBHOOKS ? fleet.withWebhook() : fleet);
    RunnelProcess scaler = bed.runnel("scaler", config).roles("scaler").start();
    for (int i = 0; i < 2; i++) {
      ingests.add(bed.runnel("ingest-" + i, config).roles("ingest").start());
      actuators.add(
          bed.runnel("actuator-" + i, config)
              .roles("actuator")
              .serving(sites.get(i).plane(), "c" + i, sites.get(i).namespace())
              .start());
    }
    admin = scaler.awaitReady().admin();
    await()
        .untilAsserted(
            () -> assertThat(admin.pools()).hasSize(2).allMatch(AdminApi.Pool::available));
    listener();
    if (WEBHOOKS) {
      github
          .addHook("app")
          .deliverTo(
              bed.own(new Balancer(ingests.stream().map(it -> it.webhookUrl("cloud")).toList()))
                  .url(),
              FleetYaml.secretOf("cloud"))
          .weather(Weather.CALM.delayingUpTo(ofSeconds(2)));
    }
  }
}
