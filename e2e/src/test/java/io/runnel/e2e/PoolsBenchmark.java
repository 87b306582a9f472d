package io.runnel.e2e;

import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.fabric8.kubernetes.api.model.ListOptionsBuilder;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.Watcher;
import io.fabric8.kubernetes.client.WatcherException;
import io.runnel.sandbox.ControlPlane;
import io.runnel.sandbox.TestClusters;
import io.runnel.sandbox.cluster.StandInKubelet;
import io.runnel.sandbox.github.Fate;
import io.runnel.sandbox.github.HostedSet;
import io.runnel.sandbox.github.JobSpec;
import io.runnel.sandbox.github.Runner;
import io.runnel.sandbox.github.StandInGitHub;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A thousand scale sets, each with an idle runner, at ten times the load of 30,000 jobs a day. */
class PoolsBenchmark {
  private static final int POOLS = Integer.getInteger("runnel.pools", 1000);
  private static final Duration BETWEEN_JOBS = Duration.ofDays(1).dividedBy(300_000);
  private static final int JOBS = POOLS * 3 / 10;

  private record Run(double online, double p50, double p99, double percent, double megabytes) {}

  @RegisterExtension final Testbed bed = new Testbed();

  @Test
  void aThousandPools() throws Exception {
    List<Run> runs = new ArrayList<>();
    while (runs.size() < Figures.RUNS) {
      // Its own control plane, so that no run meets the pods of the last.
      try (ControlPlane plane = Testbed.withCrds(TestClusters.start());
          StandInGitHub github = StandInGitHub.start(Testbed.SEED)) {
        runs.add(run("runnel-" + runs.size(), plane, github));
      }
      print("run", runs.get(runs.size() - 1));
    }
    print(
        "medians",
        new Run(
            Figures.median(runs, Run::online),
            Figures.median(runs, Run::p50),
            Figures.median(runs, Run::p99),
            Figures.median(runs, Run::percent),
            Figures.median(runs, Run::megabytes)));
  }

  private Run run(String name, ControlPlane plane, StandInGitHub github) throws Exception {
    String namespace = plane.newNamespace("pools");
    github.calls().delayBy(Bout.GITHUB_CALL);
    IntStream.range(0, POOLS)
        .parallel()
        .mapToObj(i -> PoolYaml.template("pool-" + i, "scaleSet: {}, minIdle: 1, maxRunners: 10"))
        .forEach(pool -> plane.apply(namespace, pool));
    Path config = bed.config("", FleetYaml.bare("cloud", github, namespace).withToken());
    try (var kubelet = StandInKubelet.start(plane.client(), namespace, github);
        var runnel = bed.runnelWithBroker(name, config).serving(plane, "local", namespace)) {
      kubelet.addNode(2 * POOLS);
      long start = System.nanoTime();
      runnel.asShipped().start().awaitReady();
      patiently()
          .until(
              () ->
                  github.runners().all().stream().filter(Runner::online).count() == POOLS
                      && github.scaleSets().all().stream().allMatch(HostedSet::isPolled));
      double online = Figures.secondsSince(start);

      long cpu = Figures.cpuMillis(runnel.pid());
      start = System.nanoTime();
      Collection<Double> millis = play(plane, namespace, github);
      double percent = (Figures.cpuMillis(runnel.pid()) - cpu) / 10.0 / Figures.secondsSince(start);
      patiently().until(() -> github.jobs().withFate(Fate.SUCCEEDED).size() == JOBS);
      assertThat(github.jobs().interruptions()).isEmpty();
      return new Run(
          online,
          Figures.median(millis),
          Figures.percentile(millis, 99),
          percent,
          Figures.megabytes("Rss", runnel.pid()));
    }
  }

  /** Each job takes another pool's idle runner, and is timed until the pod that replaces it. */
  private Collection<Double> play(ControlPlane plane, String namespace, StandInGitHub github) {
    Map<String, Long> queued = new ConcurrentHashMap<>();
    Map<String, Double> millis = new ConcurrentHashMap<>();
    Consumer<Pod> created =
        pod -> {
          String pool = pod.getMetadata().getLabels().get("runnel.io/pool");
          if (queued.containsKey(pool)) {
            millis.putIfAbsent(pool, 1e3 * Figures.secondsSince(queued.get(pool)));
          }
        };
    var pods = plane.client().pods().inNamespace(namespace);
    String version = pods.list().getMetadata().getResourceVersion();
    try (var unused =
        pods.watch(
            new ListOptionsBuilder().withResourceVersion(version).build(),
            new Watcher<>() {
              @Override
              public void eventReceived(Action action, Pod pod) {
                if (action == Action.ADDED) {
                  created.accept(pod);
                }
              }

              @Override
              public void onClose(WatcherException cause) {}
            })) {
      long due = System.nanoTime();
      for (int i = 0; i < JOBS; i++, due += BETWEEN_JOBS.toNanos()) {
        LockSupport.parkNanos(due - System.nanoTime());
        queued.put("pool-" + i, System.nanoTime());
        github.jobs().queue(JobSpec.of("acme/app", "pool-" + i).lasting(ofSeconds(20)));
      }
      patiently().until(() -> millis.size() == JOBS);
    }
    return millis.values();
  }

  private static ConditionFactory patiently() {
    return await().atMost(ofMinutes(10)).pollInterval(ofSeconds(1));
  }

  private static void print(String what, Run run) {
    Figures.print(
        "%s: all online after %.0f s; job to pod p50 %.0f and p99 %.0f ms; %.0f%% of a core; %.0f MB",
        what, run.online(), run.p50(), run.p99(), run.percent(), run.megabytes());
  }
}
