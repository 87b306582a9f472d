package io.runnel.e2e;

import static org.awaitility.Awaitility.await;

import io.runnel.sandbox.ControlPlane;
import io.runnel.sandbox.TestClusters;
import io.runnel.schemas.log.KafkaSettings;
import io.runnel.schemas.log.Log;
import io.runnel.schemas.log.Topic;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/**
 * How long after the loss of a process a job that is queued at that moment has its replica. The
 * victim is frozen at work, as on a lost node: a standby on the same host would see a kill at once.
 * All time-outs are the defaults, the broker's too.
 */
class FailoverBenchmark {
  private static final int ROUNDS = 3;

  @RegisterExtension final Testbed bed = new Testbed();
  private final Stage stage = new Stage(bed);
  private final AtomicInteger sent = new AtomicInteger();
  private final AtomicInteger replicas = new AtomicInteger();
  private Log log;

  @Test
  void failover() throws Exception {
    Brokers brokers = bed.own(new Brokers(bed.dir(), 1));
    ControlPlane other = Testbed.withCrds(bed.own(TestClusters.start()));
    String otherNamespace = other.newNamespace("spare");
    other.apply(
        otherNamespace,
        Stage.pool("spare", "linux").replace("maxRunners", "priority: -1, maxRunners"));
    stage.plane.apply(stage.namespace, Stage.pool("main", "linux"));
    Path config =
        bed.config(
            "adoptionHold: 0s, overdueAfter: 1h",
            FleetYaml.bare("cloud", bed.github(), stage.namespace + ", " + otherNamespace)
                .withWebhook());
    BiFunction<String, String, RunnelProcess> runnel =
        (role, name) ->
            bed.process(role + "-" + name, config)
                .with("--kafka", brokers.address())
                .roles(role)
                .asShipped();
    RunnelProcess ingest = runnel.apply("ingest", "1");
    List<RunnelProcess> scalers =
        Stream.of("1", "2").map(name -> runnel.apply("scaler", name)).toList();
    List<RunnelProcess> actuators =
        Stream.of("1", "2")
            .map(name -> runnel.apply("actuator", name).serving(stage.plane, "a", stage.namespace))
            .toList();
    RunnelProcess spare = runnel.apply("actuator", "b").serving(other, "b", otherNamespace);
    List<RunnelProcess> all =
        Stream.of(List.of(ingest, spare), scalers, actuators).flatMap(List::stream).toList();
    all.forEach(RunnelProcess::start);
    all.forEach(RunnelProcess::awaitReady);
    log = Log.open(KafkaSettings.of(brokers.address(), bed.topicPrefix()));
    scalers.get(0).awaitPools(2);
    stage.watch(
        Stage.ARC, "RunnerDeployment", target -> replicas.set(target.get("spec", "replicas")));
    ScheduledExecutorService steady = sendSteadily(ingest);

    List<Double> scaler = rounds(() -> Replicas.activeScaler(scalers));
    Figures.judge(
        Collections.max(scaler) <= 10,
        "scaling resumed %s s after losing the active scaler (target 10)",
        scaler);
    List<Double> actuator = rounds(() -> Replicas.activeActuator(actuators));
    Figures.judge(
        Collections.max(actuator) <= 20,
        "scaling resumed %s s after losing the active actuator (target 20)",
        actuator);

    steady.shutdown();
    long start = System.nanoTime();
    actuators.forEach(RunnelProcess::kill);
    var moved =
        other
            .client()
            .genericKubernetesResources(Stage.ARC, "RunnerDeployment")
            .inNamespace(otherNamespace)
            .withName("spare");
    await().until(() -> moved.get().<Integer>get("spec", "replicas") == sent.get());
    double seconds = Figures.secondsSince(start);
    Figures.judge(
        seconds <= 35,
        "%d reservations of a dead cluster were replicas in another after %.1f s (target 35)",
        sent.get(),
        seconds);
  }

  private List<Double> rounds(Supplier<RunnelProcess> active) {
    List<Double> seconds = new ArrayList<>();
    for (int round = 0; round < ROUNDS; round++) {
      awaitTheNextJob();
      RunnelProcess victim = active.get();
      long start = System.nanoTime();
      victim.signal("STOP");
      awaitTheNextJob();
      awaitItsCommit();
      seconds.add(Math.round(10 * Figures.secondsSince(start)) / 10.0);
      victim.kill().start().awaitReady();
    }
    return seconds;
  }

  private void awaitTheNextJob() {
    int next = sent.get() + 1;
    await().pollInterval(Duration.ofMillis(20)).until(() -> replicas.get() >= next);
  }

  /** A rise is obeyed before its commit, and every other command only after. */
  private void awaitItsCommit() {
    try (var written = log.consumer(Map.of("isolation.level", "read_uncommitted"));
        var committed = log.consumer(Map.of())) {
      TopicPartition commands = log.partition(Topic.COMMANDS, "cloud");
      long end = written.endOffsets(List.of(commands)).get(commands);
      await()
          .pollInterval(Duration.ofMillis(20))
          .until(() -> committed.endOffsets(List.of(commands)).get(commands) >= end);
    }
  }

  private ScheduledExecutorService sendSteadily(RunnelProcess ingest) {
    Payloads payloads = new Payloads();
    Senders senders = bed.own(new Senders(ingest.webhookUrl("cloud"), 16));
    ScheduledExecutorService steady = Executors.newSingleThreadScheduledExecutor();
    bed.own(steady::shutdownNow);
    var unused =
        steady.scheduleAtFixedRate(
            () -> {
              try {
                senders.send(payloads.request(sent.incrementAndGet(), "linux"));
              } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
              }
            },
            0,
            40,
            TimeUnit.MILLISECONDS);
    return steady;
  }
}
