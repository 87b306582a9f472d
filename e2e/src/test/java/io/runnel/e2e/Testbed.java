package io.runnel.e2e;

import static java.time.Duration.ofSeconds;

import io.runnel.sandbox.ControlPlane;
import io.runnel.sandbox.cluster.StandInKubelet;
import io.runnel.sandbox.github.StandInGitHub;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * All that one test starts, and a folder under {@code target/runs} for its files and logs. Classes
 * run side by side, so a test keeps to its own namespaces and topics, and stops nothing that is
 * shared.
 *
 * <pre>{@code
 * @RegisterExtension final Testbed bed = new Testbed();
 *
 * ControlPlane plane = Testbed.withCrds(TestClusters.shared());
 * String namespace = plane.newNamespace("ci");
 * StandInGitHub github = bed.github();
 * bed.kubelet(plane, namespace, github).addNode(10);
 * Path config = bed.config(FleetYaml.of("cloud", github, namespace));
 * RunnelProcess runnel = bed.runnel("all", config).serving(plane, "local", namespace).start().awaitReady();
 * github.addHook("orgs/acme").deliverTo(runnel.webhookUrl("cloud"), FleetYaml.secretOf("cloud"));
 * }</pre>
 */
final class Testbed implements BeforeEachCallback, AfterEachCallback {
  static final Path ROOT = Path.of(System.getProperty("runnel.root"));
  static final long SEED = Long.getLong("runnel.seed", 1);

  private static final int LOG_LINES_ON_FAILURE = 40;

  private final String topicPrefix = "test-" + UUID.randomUUID().toString().substring(0, 8);
  private final Deque<AutoCloseable> started = new ArrayDeque<>();
  private final List<RunnelProcess> processes = new ArrayList<>();
  private Path dir;

  /** Installs Runnel's CRD and ARC's. */
  static ControlPlane withCrds(ControlPlane plane) {
    synchronized (plane) {
      plane.apply("default", read(ROOT.resolve("deploy/crds/runnerpools.yaml")));
      plane.installArcCrds();
    }
    return plane;
  }

  static String read(Path file) {
    try {
      return Files.readString(file);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void beforeEach(ExtensionContext context) throws IOException {
    Awaitility.setDefaultTimeout(ofSeconds(Long.getLong("runnel.patience", 60)));
    Awaitility.setDefaultPollDelay(Duration.ZERO);
    dir =
        ROOT.resolve("e2e/target/runs")
            .resolve(
                context.getRequiredTestClass().getSimpleName()
                    + "."
                    + context.getRequiredTestMethod().getName()
                    // The number of a parameterized test's case.
                    + context.getUniqueId().replaceFirst(".*#(\\d+)]$|.*", "$1"));
    if (Files.exists(dir)) {
      try (Stream<Path> old = Files.walk(dir)) {
        old.sorted(Comparator.reverseOrder()).map(Path::toFile).forEach(File::delete);
      }
    }
    Files.createDirectories(dir);
  }

  @Override
  public void afterEach(ExtensionContext context) throws Exception {
    if (context.getExecutionException().isPresent()) {
      for (RunnelProcess process : processes) {
        List<String> lines = process.log().lines().toList();
        System.err.printf("--- the end of the log of %s, in %s (seed %d)%n", process, dir, SEED);
        lines.stream()
            .skip(Math.max(0, lines.size() - LOG_LINES_ON_FAILURE))
            .forEach(System.err::println);
      }
    }
    while (!started.isEmpty()) {
      started.pop().close();
    }
  }

  Path dir() {
    return dir;
  }

  /** Keeps this test's topics apart from those of the others on the shared broker. */
  String topicPrefix() {
    return topicPrefix;
  }

  /** Closes it after the test, last first. */
  <T extends AutoCloseable> T own(T resource) {
    started.push(resource);
    return resource;
  }

  StandInGitHub github() {
    return own(StandInGitHub.start(SEED));
  }

  StandInKubelet kubelet(ControlPlane plane, String namespace, StandInGitHub github) {
    return own(StandInKubelet.start(plane.client(), namespace, github));
  }

  /** A configuration file under which a newly found pool may shrink at once. */
  Path config(FleetYaml... fleets) {
    return config("adoptionHold: 0s", fleets);
  }

  /** A configuration file with the given members of {@code timing}, as in a YAML flow mapping. */
  Path config(String timing, FleetYaml... fleets) {
    String list = Arrays.stream(fleets).map(FleetYaml::text).collect(Collectors.joining());
    return file("runnel.yaml", "timing: {" + timing + "}\nfleets:\n" + list);
  }

  Path file(String name, String text) {
    try {
      return Files.writeString(dir.resolve(name), text);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** A {@code runnel run} on the shared broker, not yet started. The name is that of its log. */
  RunnelProcess runnel(String name, Path config) {
    return process(name, config).with("--kafka", SharedBroker.address());
  }

  /** The same, with an embedded broker that lives and dies with it. */
  RunnelProcess runnelWithBroker(String name, Path config) {
    return process(name, config).with("--embedded-kafka-addr", RunnelProcess.freeAddress());
  }

  /** The same, with no word on Kafka yet. */
  RunnelProcess process(String name, Path config) {
    return process(name).with("--config", config.toString(), "--topic-prefix", topicPrefix);
  }

  /** An actuator with nothing but a hub's URL and its cluster's {@link #hubToken}. */
  RunnelProcess joining(String hub, ControlPlane plane, String cluster, String namespace) {
    return process("actuator-" + cluster)
        .roles("actuator")
        .serving(plane, cluster, namespace)
        .with(
            "--hub",
            hub,
            "--hub-token-file",
            file(cluster + ".token", hubToken(cluster)).toString(),
            "--hub-namespaces",
            namespace);
  }

  static String hubToken(String cluster) {
    return "the-token-with-which-this-cluster-joins-" + cluster;
  }

  /** Adds a section {@code hub} to the configuration, with these members of a YAML flow mapping. */
  Path withHub(Path config, String members) {
    return file("runnel.yaml", read(config) + "hub: {" + members + "}\n");
  }

  private RunnelProcess process(String name) {
    var process = own(new RunnelProcess(name, dir));
    processes.add(process);
    return process;
  }
}
