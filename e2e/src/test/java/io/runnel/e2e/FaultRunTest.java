package io.runnel.e2e;

import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.runnel.sandbox.ControlPlane;
import io.runnel.sandbox.TestClusters;
import io.runnel.sandbox.github.Delivery;
import io.runnel.sandbox.github.Fate;
import io.runnel.sandbox.github.Hook;
import io.runnel.sandbox.github.JobSpec;
import io.runnel.sandbox.github.StandInGitHub;
import io.runnel.schemas.Reason;
import io.runnel.schemas.decision.Change;
import io.runnel.schemas.decision.Change.JobChange;
import io.runnel.schemas.event.JobUpdate;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.common.utils.Utils;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.parallel.Isolated;
import tools.jackson.databind.json.JsonMapper;

/**
 * Three brokers and two of each role, as real processes under steady webhooks, while one thing
 * after another fails. The short form kills one of each kind; {@code -Drunnel.faults=all} does it
 * all.
 */
@Tag("nightly")
@Isolated("Its nine JVMs would starve another class, and its full form stops the API server")
class FaultRunTest {
  private static final boolean ALL = "all".equals(System.getProperty("runnel.faults"));
  private static final Duration BETWEEN_JOBS = Duration.ofMillis(700);
  private static final Duration LIMIT = ofMinutes(3);

  @RegisterExtension final Testbed bed = new Testbed();
  private final ControlPlane plane = Testbed.withCrds(TestClusters.shared());
  private final String namespace = plane.newNamespace("faults");
  private final StandInGitHub github = bed.github();
  private final Hook hook = github.addHook("orgs/acme");
  private final Workload workload = new Workload(github);
  private Brokers brokers;
  private List<RunnelProcess> ingests;
  private List<RunnelProcess> scalers;
  private List<RunnelProcess> actuators;

  @Test
  void nothingAcknowledgedIsLostNoJobCountsTwiceAndTheLogVerifies() throws Exception {
    start();
    ScheduledExecutorService steady = Executors.newSingleThreadScheduledExecutor();
    bed.own(steady::shutdownNow);
    var unused =
        steady.scheduleAtFixedRate(
            () -> github.jobs().queue(workload.next()),
            0,
            BETWEEN_JOBS.toMillis(),
            TimeUnit.MILLISECONDS);
    awaitAJobThatIsQueuedNow();

    killEachInTurn();
    if (ALL) {
      pauseWipeAndStopTheApiServer();
    }

    steady.shutdown();
    workload.awaitAllOver();
    Stream.of(ingests, scalers, actuators).flatMap(List::stream).forEach(RunnelProcess::awaitReady);
    scalers.forEach(scaler -> workload.awaitRest(scaler.admin(), "cloud", Workload.WARM_RUNNERS));
    await()
        .untilAsserted(
            () ->
                assertThat(plane.client().pods().inNamespace(namespace).list().getItems())
                    .hasSize(Workload.WARM_RUNNERS));
    assertThat(github.jobs().all()).allMatch(job -> job.fate() == Fate.SUCCEEDED);
    assertThat(github.jobs().interruptions()).isEmpty();
    assertTheLogIsWhole();
  }

  private void killEachInTurn() {
    for (int node = 0; node < (ALL ? 3 : 1); node++) {
      int broker = node;
      fault(
          "kill broker " + node,
          () -> brokers.kill(broker),
          () -> {
            brokers.start(broker);
            brokers.awaitInSync();
          });
    }
    for (int round = 0; round < (ALL ? 2 : 1); round++) {
      for (RunnelProcess process :
          List.of(
              ingests.get(round),
              Replicas.activeScaler(scalers),
              Replicas.activeActuator(actuators))) {
        fault("kill " + process, process::kill, () -> process.start().awaitReady());
      }
    }
  }

  private void pauseWipeAndStopTheApiServer() {
    // Work goes on only once the other has taken over, so each is paused past its time-out.
    for (RunnelProcess process :
        List.of(Replicas.activeScaler(scalers), Replicas.activeActuator(actuators))) {
      fault(
          "pause " + process,
          () -> process.signal("STOP"),
          () -> {
            process.signal("CONT");
            process.awaitReady();
          });
    }
    RunnelProcess wiped = Replicas.activeScaler(scalers);
    fault("wipe the disk of " + wiped, () -> wipe(wiped), () -> wiped.start().awaitReady());
    // The one that was rebuilt from Kafka alone must now decide.
    RunnelProcess other = scalers.get(1 - scalers.indexOf(wiped));
    fault("kill " + other, other::kill, () -> other.start().awaitReady());

    fault(
        "stop the API server",
        () -> {
          plane.stopApiServer();
          int queued = github.jobs().all().size();
          await()
              .until(
                  () ->
                      github.jobs().all().size() > queued + ofSeconds(20).dividedBy(BETWEEN_JOBS));
          plane.startApiServer();
        },
        () -> actuators.forEach(RunnelProcess::awaitReady));
  }

  private void fault(String name, Runnable strike, Runnable mend) {
    long start = System.nanoTime();
    strike.run();
    awaitAJobThatIsQueuedNow();
    Figures.print(
        "%s: a job queued afterwards had run %.0f s later", name, Figures.secondsSince(start));
    mend.run();
  }

  /** No warm runner matches it, so it needs all three roles. */
  private void awaitAJobThatIsQueuedNow() {
    long job = github.jobs().queue(JobSpec.of("acme/app0", "probe").lasting(Duration.ZERO));
    await().atMost(LIMIT).until(() -> github.jobs().get(job).fate().isOver());
  }

  private void assertTheLogIsWhole() throws Exception {
    Recorded recorded = Recorded.in(brokers.address(), bed.topicPrefix(), "cloud");
    List<String> acknowledged =
        hook.deliveries().stream()
            .filter(delivery -> delivery.statusCode() == 202)
            .map(delivery -> delivery.notice().guid())
            .toList();
    Set<String> stored =
        recorded.events().stream()
            .filter(JobUpdate.class::isInstance)
            .map(JobUpdate.class::cast)
            .filter(update -> update.source() == JobUpdate.Source.WEBHOOK)
            .map(JobUpdate::delivery)
            .collect(Collectors.toSet());
    assertThat(stored).as("acknowledged deliveries").isNotEmpty().containsAll(acknowledged);

    List<Change> changes = recorded.changes();
    assertThat(changes).extracting(Change::reason).doesNotContain(Reason.SET_ASIDE);
    assertThat(
            changes.stream()
                .filter(change -> change.reason() == Reason.COMPLETED)
                .map(change -> ((JobChange) change).jobId()))
        .as("each job completes once")
        .containsExactlyInAnyOrderElementsOf(
            github.jobs().all().stream().map(job -> job.id()).toList());

    String verified =
        Program.runnel()
            .output(
                "replay",
                "--verify",
                "--json",
                "--kafka",
                brokers.address(),
                "--topic-prefix",
                bed.topicPrefix());
    assertThat(JsonMapper.shared().readValue(verified, AdminApi.Pools.class).pools())
        .isEqualTo(scalers.get(0).admin().pools());
    Figures.print(
        "%d jobs, %d deliveries acknowledged, %d failed and recovered; the log verifies",
        github.jobs().all().size(),
        acknowledged.size(),
        hook.deliveries().stream().filter(Predicate.not(Delivery::succeeded)).count());
    Figures.print(
        "%,d bytes of events and decisions a job",
        recorded.bytesOnDisk() / github.jobs().all().size());
  }

  private void start() throws Exception {
    brokers = bed.own(new Brokers(bed.dir(), 3));
    bed.kubelet(plane, namespace, github).addNode(100);
    plane.apply(
        namespace, Workload.POOLS + PoolYaml.template("probe", "maxRunners: 2, priority: -1"));
    Path config =
        bed.config(
            "adoptionHold: 0s, cleanupAfter: 10s, jobCheckInterval: 20s",
            FleetYaml.of("cloud", github, namespace)
                .with(
                    "pull: {interval: 2s, hooks: [{organization: acme, id: " + hook.id() + "}]}"));
    Function<String, List<RunnelProcess>> two =
        role ->
            Stream.of(role + "-1", role + "-2")
                .map(
                    name ->
                        bed.process(name, config).with("--kafka", brokers.address()).roles(role))
                .toList();
    ingests = two.apply("ingest");
    scalers = two.apply("scaler");
    actuators = two.apply("actuator");
    actuators.forEach(actuator -> actuator.serving(plane, "local", namespace));
    List<RunnelProcess> all = Stream.of(ingests, scalers, actuators).flatMap(List::stream).toList();
    all.forEach(RunnelProcess::start);
    all.forEach(RunnelProcess::awaitReady);
    Balancer balancer =
        bed.own(new Balancer(ingests.stream().map(ingest -> ingest.webhookUrl("cloud")).toList()));
    hook.deliverTo(balancer.url(), FleetYaml.secretOf("cloud"));
  }

  private static void wipe(RunnelProcess scaler) {
    try {
      Utils.delete(scaler.kill().dataDir().toFile());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
