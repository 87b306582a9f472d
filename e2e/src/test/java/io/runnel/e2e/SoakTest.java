package io.runnel.e2e;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.fabric8.kubernetes.client.KubernetesClient;
import io.runnel.sandbox.ControlPlane;
import io.runnel.sandbox.TestClusters;
import io.runnel.sandbox.cluster.StandInKubelet;
import io.runnel.sandbox.github.Call;
import io.runnel.sandbox.github.Fate;
import io.runnel.sandbox.github.Fault;
import io.runnel.sandbox.github.Interruption;
import io.runnel.sandbox.github.Job;
import io.runnel.sandbox.github.JobSpec;
import io.runnel.sandbox.github.StandInGitHub;
import io.runnel.sandbox.github.Weather;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/**
 * Runnel's own pods under evictions, late webhooks, cancellations, and kills of the actuator. The
 * full size is {@code -Drunnel.soak.jobs=1000}.
 */
@Order(6)
class SoakTest {
  private static final int JOBS = Integer.getInteger("runnel.soak.jobs", 100);
  private static final int JOBS_PER_KILL = 70;
  private static final int JOBS_PER_EVICTION = 12;
  private static final int JOBS_PER_CANCELLATION = 8;
  private static final int DELETIONS_PER_RACE = 4;

  @RegisterExtension final Testbed bed = new Testbed();
  private final ControlPlane plane = Testbed.withCrds(TestClusters.shared());
  private final KubernetesClient client = plane.client();
  private final String namespace = plane.newNamespace("soak");
  private final StandInGitHub github = bed.github();
  private final StandInKubelet kubelet = bed.kubelet(plane, namespace, github);
  private final Workload workload = new Workload(github);
  private final Random random = new Random(Testbed.SEED);
  private final AtomicInteger deletions = new AtomicInteger();
  private RunnelProcess core;
  private RunnelProcess actuator;
  private int kills;

  @Test
  void noBusyRunnerIsDeletedNoJobIsStrandedAndNothingIsLeftOrLeaked() {
    soak(JOBS);

    assertThat(github.calls().count(Call.DELETE_RUNNER, 422))
        .as("scale-downs that met a busy runner")
        .isPositive();
    assertThat(github.runners().reusedConfigs()).isEmpty();
    for (Job lost : github.jobs().withFate(Fate.LOST)) {
      assertThat(core.admin().get(AdminApi.jobPath("cloud", lost.id()) + "/history"))
          .containsAnyOf("runner_lost", "failure");
    }
    await()
        .untilAsserted(
            () -> {
              assertThat(client.pods().inNamespace(namespace).list().getItems())
                  .extracting(pod -> pod.getMetadata().getName())
                  .isEmpty();
              assertThat(client.secrets().inNamespace(namespace).list().getItems())
                  .extracting(secret -> secret.getMetadata().getName())
                  .isEmpty();
              assertThat(github.runners().all()).isEmpty();
            });
    assertNoSecretLeaked();
    System.out.printf(
        "Soak, seed %d: %s; %d pods, %d kills of the actuator, %d deregistrations refused as busy%n",
        Testbed.SEED,
        github.jobs().all().stream()
            .collect(Collectors.groupingBy(Job::fate, TreeMap::new, Collectors.counting())),
        kubelet.started().size(),
        kills,
        github.calls().count(Call.DELETE_RUNNER, 422));
  }

  /** A GitHub that never says "busy" is what Runnel would see if it did not ask first. */
  @Test
  void withoutTheCheckThatDeregistersFirstTheSameSoakFails() {
    github.runners().allowDeletingBusyRunners();

    assertThatThrownBy(() -> soak(JOBS_PER_CANCELLATION))
        .isInstanceOf(AssertionError.class)
        .hasMessageContainingAll("busy runners that Runnel stopped", "DEREGISTERED");
  }

  private void soak(int jobs) {
    kubelet.addNode(100);
    kubelet.startPodsAfter(Duration.ofMillis(200));
    plane.apply(namespace, Workload.POOLS);
    Path config =
        bed.config(
            "cleanupAfter: 5s, jobCheckInterval: 10s, overdueAfter: 20s",
            FleetYaml.bare("cloud", github, namespace).withWebhook().withApp());
    core = bed.runnel("core", config).roles("ingest,scaler").start();
    actuator =
        bed.runnel("actuator", config).roles("actuator").serving(plane, "local", namespace).start();
    core.awaitReady();
    github
        .addHook("app")
        .deliverTo(core.webhookUrl("cloud"), FleetYaml.secretOf("cloud"))
        .weather(Weather.CALM.delayingUpTo(ofSeconds(2)));

    // Taking the warm runner away makes sure of one scale-down, whatever the seed.
    await().until(() -> github.runners().all().stream().anyMatch(runner -> runner.online()));
    github.calls().failAll(new Fault.Race(this::sometimesBusyEveryIdleRunner), Call.DELETE_RUNNER);
    plane.apply(namespace, PoolYaml.template("small", "maxRunners: 25, minRunners: 0"));
    await().until(() -> deletions.get() > 0);
    workload.play(jobs, this::misbehave);
    github.calls().heal();
    workload.awaitAllOver();

    assertThat(github.jobs().interruptions())
        .filteredOn(stop -> stop.cause() != Interruption.Cause.EVICTED)
        .as("busy runners that Runnel stopped")
        .isEmpty();
    workload.awaitRest(core.admin(), "cloud", 0);
  }

  /** GitHub hands out jobs just as a deregistration arrives, and their webhooks come later. */
  private void sometimesBusyEveryIdleRunner() {
    if (deletions.getAndIncrement() % DELETIONS_PER_RACE == 0) {
      github.runners().all().stream()
          .filter(runner -> runner.online() && !runner.busy())
          .forEach(
              runner ->
                  github
                      .jobs()
                      .queue(
                          JobSpec.of("acme/app0", runner.labels().toArray(String[]::new))
                              .lasting(ofSeconds(1))));
    }
  }

  private void misbehave(int jobsSoFar) {
    List<String> running = kubelet.running();
    if (jobsSoFar % JOBS_PER_EVICTION == 0 && !running.isEmpty()) {
      kubelet.evict(running.get(random.nextInt(running.size())));
    }
    if (jobsSoFar % JOBS_PER_CANCELLATION == 0) {
      github.jobs().cancel(github.jobs().queue(workload.next()));
    }
    if (jobsSoFar % JOBS_PER_KILL == 0) {
      actuator.awaitReady().kill().start();
      kills++;
    }
  }

  private void assertNoSecretLeaked() {
    var known = new HashSet<>(github.secrets());
    known.add(FleetYaml.secretOf("cloud"));
    github
        .credentials()
        .appPrivateKey()
        .lines()
        .filter(line -> line.length() == 64)
        .forEach(known::add);
    var secrets = new Secrets(known);
    assertThat(secrets.in(Testbed.read(bed.dir().resolve("runnel.yaml"))))
        .as("the search finds what is there")
        .contains(FleetYaml.secretOf("cloud"));

    var places = new TreeMap<>(SharedBroker.contents(bed.topicPrefix()));
    assertThat(places)
        .containsKeys(
            bed.topicPrefix() + ".events",
            bed.topicPrefix() + ".decisions",
            bed.topicPrefix() + ".commands");
    places.put("logs", core.log() + actuator.log());
    places.put("metrics", core.admin().get("/metrics") + actuator.admin().get("/metrics"));
    places.put("Events", client.raw("/api/v1/namespaces/" + namespace + "/events"));
    places.put(
        "RunnerPools",
        client.raw("/apis/runnel.io/v1alpha1/namespaces/" + namespace + "/runnerpools"));
    Stream.concat(
            Stream.of("fleets", "pools", "status", "doctor", "jobs").map(name -> "/api/v1/" + name),
            github.jobs().all().stream()
                .map(job -> AdminApi.jobPath("cloud", job.id()) + "/history"))
        .forEach(path -> places.merge("API answers", core.admin().get(path), String::concat));
    places.forEach(
        (place, text) -> assertThat(secrets.in(text)).as("secrets in " + place).isEmpty());
  }
}
