package io.runnel.e2e;

import static io.runnel.e2e.RealInstallation.POOLS;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.fabric8.kubernetes.api.model.Pod;
import io.runnel.sandbox.ChildProcess;
import io.runnel.sandbox.github.Fate;
import io.runnel.sandbox.github.JobSpec;
import io.runnel.sandbox.github.Jobs;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Runnel and its runners in real containers. */
@Order(2)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class RealKubeletTest {
  @AutoClose private static RealInstallation installed;

  @RegisterExtension final Testbed bed = new Testbed();
  private final Program kubectl = installed.node.kubectl();
  private final Jobs jobs = installed.github.jobs();

  @BeforeAll
  static void install() throws IOException {
    installed = new RealInstallation("RealKubeletTest");
  }

  @AfterEach
  void leaveTheNodeAsItWas() {
    kubectl.output("uncordon", RealNode.NAME);
    kubectl.output("-n", POOLS, "delete", "runnerpools", "--all");
    jobs.withFate(Fate.RUNNING).forEach(job -> jobs.finish(job.id()));
    await().until(() -> kubectl.output("-n", POOLS, "get", "pods", "-o", "name"), String::isEmpty);
  }

  @Test
  @Order(1)
  void afterTheReadmesTwoCommandsAProbePassesAndAJobRuns() {
    assertThat(installed.notes()).contains("runs-on: builders", "doctor --probe builders");
    await()
        .until(
            () -> installed.runnel("status").out(),
            status -> status.matches("(?s).*acme/builders +open.*"));

    Program.Result probe = installed.runnel("doctor", "--probe");
    assertThat(probe.out()).contains("GitHub has its runner online", "0 faults, 0 warnings.");
    assertThat(installed.github.runners().all()).isEmpty();

    long job = running("builders");
    jobs.finish(job);
    assertThat(jobs.get(job).fate()).isEqualTo(Fate.SUCCEEDED);
    await()
        .until(
            () ->
                kubectl.output(
                    "-n", "runnel", "get", "pods,secrets", "-l", "runnel.io/pool", "-o", "name"),
            String::isEmpty);
  }

  @Test
  void aJobRunsInAContainerAndLeavesNothingBehind() {
    pool("build", "", installed.runner());

    long job = running("build");
    String runner = jobs.get(job).runnerName().orElseThrow();
    await()
        .until(
            () -> kubectl.run("-n", POOLS, "logs", runner).out(), "Listening for jobs\n"::equals);
    jobs.finish(job);

    await().until(() -> pods("build"), List::isEmpty);
    await()
        .until(
            () -> kubectl.output("-n", POOLS, "get", "secrets", "-o", "name"),
            names -> !names.contains(runner));
    assertThat(installed.runnel("explain", job).out()).contains(runner, "success");
    assertThat(installed.runnel("replay", "--verify", "--kafka", "127.0.0.1:9092").out())
        .contains("Verified.");
  }

  @Test
  void aDrainEvictsTheIdleRunnerAndWaitsForTheBusyOne() {
    pool("warm", "minRunners: 2,", installed.runner());
    long job = running("warm");
    String busy = jobs.get(job).runnerName().orElseThrow();
    await()
        .until(
            () ->
                installed.github.runners().all().stream()
                        .filter(it -> it.online() && it.labels().contains("warm"))
                        .count()
                    == 2);
    // The stand-in runner can take its job before the kubelet has said that its pod runs, and
    // Kubernetes evicts a Pending pod whatever its budget.
    await()
        .until(
            () ->
                pods("warm").stream()
                    .filter(pod -> pod.getStatus().getPhase().equals("Running"))
                    .anyMatch(pod -> pod.getMetadata().getLabels().containsKey("runnel.io/busy")));

    // Runnel's own pod is left out, since it has no other node to move to.
    ChildProcess drain =
        bed.own(
            ChildProcess.start(
                kubectl.builder("drain", RealNode.NAME, "--pod-selector=runnel.io/pool=warm"),
                bed.dir().resolve("drain.log")));

    drain.await(
        "it had evicted one runner and was refused the other",
        ofMinutes(1),
        () -> drain.log().contains(" evicted") && drain.log().contains("disruption budget"));
    assertThat(drain.log()).doesNotContain(busy + " evicted");
    assertThat(jobs.get(job).fate()).isEqualTo(Fate.RUNNING);
    jobs.finish(job);
    await().until(() -> !drain.process().isAlive());
    assertThat(drain.process().exitValue()).as(drain.log()).isZero();
    assertThat(jobs.interruptions()).isEmpty();
  }

  @Test
  void aMissingImageIsNamed() {
    pool("absent", "", "name: runner, image: 'registry.invalid/runner:1'");

    assertNamed(
        "absent",
        "PodsNotStarting",
        "Correct the image's name",
        "registry.invalid/runner:1",
        "Pull");
  }

  @Test
  void aWrongCommandIsNamed() {
    pool("misspelt", "", installed.runner().replace("run.sh", "ruin.sh"));

    assertNamed(
        "misspelt",
        "RunnersFailing",
        "Correct the container's command",
        "/home/runner/ruin.sh",
        "no such file");
    assertThat(installed.runnel("doctor", "--probe", "misspelt").out())
        .containsPattern("FAULT +pod: .*ruin.sh")
        .containsPattern("ok +removal");
  }

  @Test
  void aCrashingRunnerIsNamedByItsLastWordsWithoutItsSecret() {
    String script =
        "echo Started with $ACTIONS_RUNNER_INPUT_JITCONFIG as its configuration; echo No route to the proxy >&2; exit 3";
    pool(
        "crashing",
        "",
        installed.runner().replace("/home/runner/run.sh", "sh, -c, '" + script + "'"));

    String said =
        assertNamed(
            "crashing",
            "RunnersFailing",
            "Mend what the container complains of",
            "Started with",
            "No route to the proxy",
            "code 3");

    assertThat(installed.github.secrets())
        .noneMatch(secret -> said.contains(secret.substring(secret.length() / 2)));
  }

  /** Queues a job, and returns all that the condition, status and doctor then say. */
  private String assertNamed(String pool, String reason, String advice, String... cause) {
    long job = jobs.queue(JobSpec.of("acme/app", pool));
    String ready =
        "jsonpath={range .status.conditions[?(@.type=='Ready')]}{.status} {.reason}: {.message}{end}";
    await()
        .pollInterval(ofSeconds(1))
        .untilAsserted(
            () ->
                assertThat(kubectl.output("-n", POOLS, "get", "runnerpool", pool, "-o", ready))
                    .startsWith("False " + reason)
                    .contains(cause));
    String status =
        await()
            .until(
                () -> installed.runnel("status").out(),
                text -> Stream.of(cause).allMatch(text::contains));
    Program.Result doctor = installed.runnel("doctor");
    assertThat(doctor.exitCode()).isNotZero();
    assertThat(doctor.out()).contains(cause).contains("Fix: " + advice);
    jobs.cancel(job);
    return kubectl.output("-n", POOLS, "get", "runnerpool", pool, "-o", ready)
        + status
        + doctor.out();
  }

  private void pool(String name, String spec, String container) {
    try {
      installed.takeWebhooks();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    installed
        .node
        .plane()
        .apply(
            POOLS,
            PoolYaml.pool(
                name,
                spec + " maxRunners: 2, template: {spec: {containers: [{" + container + "}]}}"));
  }

  private long running(String pool) {
    long job = jobs.queue(JobSpec.of("acme/app", pool));
    await().until(() -> jobs.get(job).fate() == Fate.RUNNING);
    return job;
  }

  private List<Pod> pods(String pool) {
    return installed
        .node
        .plane()
        .client()
        .pods()
        .inNamespace(POOLS)
        .withLabel("runnel.io/pool", pool)
        .list()
        .getItems();
  }
}
