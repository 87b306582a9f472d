package io.runnel.e2e;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.awaitility.Awaitility.await;

import io.runnel.sandbox.ControlPlane;
import io.runnel.sandbox.github.HostedSet;
import io.runnel.sandbox.github.StandInGitHub;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.function.Supplier;

/** One contender's turn in {@link ArcBenchmark}: a fresh start, with a namespace and a GitHub. */
final class Bout implements AutoCloseable {
  static final Duration GITHUB_CALL = ofMillis(100);

  enum Contender {
    ARC,
    /** With every limit that its chart lets a user raise out of the way. */
    TUNED_ARC(
        "--runner-max-concurrent-reconciles=50",
        "--k8s-client-rate-limiter-qps=1000",
        "--k8s-client-rate-limiter-burst=2000",
        "--workqueue-rate-limiter=typed_rate_limiter"),
    RUNNEL;

    @SuppressWarnings("ImmutableEnumChecker") // List.of is immutable.
    private final List<String> flags;

    Contender(String... flags) {
      this.flags = List.of(flags);
    }
  }

  private static final int MAX_RUNNERS = 1000;
  private static final String POOL =
      """
      apiVersion: runnel.io/v1alpha1
      kind: RunnerPool
      metadata: {name: %1$s}
      spec: {organization: acme, labels: [%1$s], scaleSet: {}, maxRunners: %2$d, template: {}}
      """;

  final Contender contender;
  final String namespace;
  final StandInGitHub github;
  private final Testbed bed;
  private final ControlPlane plane;
  private final Deque<AutoCloseable> started = new ArrayDeque<>();
  private Supplier<long[]> pids;

  Bout(Testbed bed, ControlPlane plane, Contender contender) {
    this.bed = bed;
    this.plane = plane;
    this.contender = contender;
    namespace = plane.newNamespace("bout");
    github = own(StandInGitHub.start(Testbed.SEED));
    github.calls().delayBy(GITHUB_CALL);
  }

  /** Starts the contender with these scale sets, and returns once it polls for their jobs. */
  void serveSets(List<String> names) throws IOException {
    if (contender == Contender.RUNNEL) {
      names.forEach(name -> plane.apply(namespace, POOL.formatted(name, MAX_RUNNERS)));
      startRunnel(FleetYaml.bare("cloud", github, namespace).withToken(), names.size());
      await("a poll for each set").atMost(ofMinutes(5)).until(() -> arePolled(names));
    } else {
      RealArc arc =
          own(
              new RealArc(
                  plane, namespace, github, logs(), contender.flags.toArray(String[]::new)));
      names.forEach(name -> arc.apply(name, "acme", 0, MAX_RUNNERS));
      pids = arc::pids;
      await("ARC's listeners")
          .atMost(ofMinutes(5))
          .pollInterval(ofSeconds(1))
          .until(
              () -> {
                arc.replaceStaleListeners();
                return arePolled(names);
              });
    }
  }

  private boolean arePolled(List<String> names) {
    return github.scaleSets().all().stream().filter(Bout::takesJobs).count() == names.size();
  }

  /** Starts what turns webhooks into reservations, for HRAs of these names. */
  void serveHras(List<String> names) throws IOException {
    names.forEach(name -> plane.apply(namespace, PoolYaml.hra(name, 0, MAX_RUNNERS)));
    if (contender == Contender.RUNNEL) {
      RunnelProcess runnel =
          startRunnel(
              FleetYaml.bare("cloud", github, namespace).withWebhook(),
              names.size(),
              "--adopt-hras");
      github
          .addHook("orgs/acme")
          .deliverTo(runnel.webhookUrl("cloud"), FleetYaml.secretOf("cloud"));
    } else {
      own(new ArcWebhookServer(plane, namespace, github, logs()));
    }
  }

  /** The processes that serve the sets. */
  long[] pids() {
    return pids.get();
  }

  /** Closes it when the bout ends, last first. */
  <T extends AutoCloseable> T own(T resource) {
    started.push(resource);
    return resource;
  }

  private RunnelProcess startRunnel(FleetYaml fleet, int pools, String... flags) {
    RunnelProcess runnel =
        own(bed.runnelWithBroker("runnel-" + namespace, bed.config("", fleet)))
            .serving(plane, "local", namespace)
            .asShipped()
            .start(flags)
            .awaitReady();
    pids = () -> new long[] {runnel.pid()};
    return runnel.awaitPools(pools);
  }

  private static boolean takesJobs(HostedSet set) {
    return set.isPolled() && set.capacity() == MAX_RUNNERS;
  }

  private Path logs() throws IOException {
    return Files.createDirectories(bed.dir().resolve("arc-" + namespace));
  }

  @Override
  public void close() throws Exception {
    while (!started.isEmpty()) {
      started.pop().close();
    }
  }
}
