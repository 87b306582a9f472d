package io.runnel.actuator;

import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.ConfigBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.runnel.actuator.cluster.Api;
import io.runnel.actuator.pool.Kind;
import io.runnel.actuator.pool.Manifests;
import io.runnel.github.Credentials;
import io.runnel.github.Endpoint;
import io.runnel.github.GitHub;
import io.runnel.github.Payloads;
import io.runnel.sandbox.ControlPlane;
import io.runnel.sandbox.TestClusters;
import io.runnel.sandbox.cluster.StandInKubelet;
import io.runnel.sandbox.github.StandInGitHub;
import io.runnel.schemas.JobFacts;
import io.runnel.schemas.Sha256;
import io.runnel.schemas.Timing;
import io.runnel.schemas.event.JobUpdate;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import org.awaitility.Awaitility;
import org.awaitility.core.ThrowingRunnable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.MissingNode;

/** A namespace on a real API server, the real rules, and a stand-in GitHub. */
final class Rig implements AutoCloseable {
  static final String FLEET = "cloud";
  static final Path ROOT = Path.of(System.getProperty("runnel.root"));

  private static boolean crdsInstalled;

  final ControlPlane plane;
  final String namespace;
  final MeterRegistry meters = new SimpleMeterRegistry();
  final Api admin;
  final InMemoryScaler scaler;
  final Timing timing;
  private final Deque<AutoCloseable> opened = new ArrayDeque<>();

  Rig() {
    this(timing(ofMinutes(10), ofMinutes(5), Duration.ZERO));
  }

  Rig(Timing timing) {
    this(sharedPlane(), timing);
  }

  Rig(ControlPlane plane, Timing timing) {
    this.plane = plane;
    this.timing = timing;
    this.namespace = plane.newNamespace("ci");
    this.admin = Api.of(plane.client(), new SimpleMeterRegistry()).writingWhile(() -> true);
    this.scaler = closing(new InMemoryScaler(timing));
  }

  static Timing timing(Duration runnerStartTimeout, Duration cleanupAfter, Duration adoptionHold) {
    return new Timing(
        ofSeconds(6),
        ofMinutes(3),
        ofMinutes(3),
        ofMinutes(2),
        runnerStartTimeout,
        cleanupAfter,
        adoptionHold);
  }

  private static synchronized ControlPlane sharedPlane() {
    ControlPlane plane = TestClusters.shared();
    if (!crdsInstalled) {
      plane.installArcCrds();
      installCrd(plane);
      crdsInstalled = true;
    }
    return plane;
  }

  static void installCrd(ControlPlane plane) {
    try {
      plane.apply("default", Files.readString(ROOT.resolve("deploy/crds/runnerpools.yaml")));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static void eventually(ThrowingRunnable assertion) {
    Awaitility.await()
        .dontCatchUncaughtExceptions()
        .pollInSameThread()
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(100))
        .atMost(ofSeconds(45))
        .untilAsserted(assertion);
  }

  /** Lets some reports go to and fro, so that whatever the actuator was going to do is done. */
  void awaitHeartbeats(int count) {
    int before = scaler.reports().size();
    eventually(
        () ->
            assertThat(
                    scaler.reports().stream()
                        .skip(before)
                        .filter(
                            it ->
                                it.pools().isEmpty()
                                    && it.runners().isEmpty()
                                    && it.actions().isEmpty())
                        .count())
                .isGreaterThanOrEqualTo(count));
  }

  ActuatorOptions options() {
    return options(timing);
  }

  ActuatorOptions options(Timing timing) {
    return new ActuatorOptions("local", plane.client(), namespace, true, null, false, timing);
  }

  ServedFleet fleet(GitHub github) {
    return new ServedFleet(FLEET, List.of(new ServedFleet.Namespace(namespace, List.of())), github);
  }

  Actuator start() {
    return start(null);
  }

  Actuator start(GitHub github) {
    Actuator actuator = launch(options(), fleet(github));
    eventually(() -> assertThat(actuator.isReady()).isTrue());
    return actuator;
  }

  Actuator launch(ActuatorOptions options, ServedFleet... fleets) {
    return closing(
        Actuator.start(
            options,
            List.of(fleets),
            "runnel",
            scaler.commands(options.cluster()),
            scaler,
            meters));
  }

  /** A client of the namespace's default ServiceAccount, which may do what is bound to it. */
  KubernetesClient asServiceAccount() {
    var account = plane.client().serviceAccounts().inNamespace(namespace).withName("default");
    String token = account.tokenRequest().getStatus().getToken();
    return closing(
        new KubernetesClientBuilder()
            .withConfig(Config.fromKubeconfig(plane.kubeconfigFor(token)))
            .build());
  }

  /** Lets that ServiceAccount do anything to these resources, and nothing to others. */
  void grant(String... resources) {
    apply(
        """
        apiVersion: rbac.authorization.k8s.io/v1
        kind: Role
        metadata: {name: runnel}
        rules: [{apiGroups: ["*"], resources: [namespaces, leases, runnerpools/status, %s], verbs: ["*"]}]
        ---
        apiVersion: rbac.authorization.k8s.io/v1
        kind: RoleBinding
        metadata: {name: runnel}
        roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: runnel}
        subjects: [{kind: ServiceAccount, name: default}]
        """
            .formatted(String.join(", ", resources)));
  }

  Actuator startAsServiceAccount(GitHub github) {
    return launch(
        new ActuatorOptions("local", asServiceAccount(), namespace, false, null, false, timing),
        fleet(github));
  }

  StandInGitHub github() {
    return closing(StandInGitHub.start());
  }

  GitHub clientOf(StandInGitHub github) {
    return new GitHub(
        FLEET,
        Endpoint.of(URI.create(github.url())),
        new Credentials.Token(github.credentials()::token),
        meters);
  }

  /** Sends the organization's webhooks to a fleet's rules. */
  io.runnel.sandbox.github.Hook hook(StandInGitHub github, String fleet) {
    try {
      HttpServer server =
          HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
      server.createContext(
          "/",
          exchange -> {
            byte[] body = exchange.getRequestBody().readAllBytes();
            Payloads.read(body, JobUpdate.Source.WEBHOOK, null, Sha256.of(body))
                .ifPresent(update -> scaler.append(fleet, update).join());
            exchange.sendResponseHeaders(202, -1);
            exchange.close();
          });
      server.start();
      opened.push(() -> server.stop(0));
      return github
          .addHook("orgs/acme")
          .deliverTo(URI.create("http://127.0.0.1:" + server.getAddress().getPort()), "");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  StandInKubelet kubelet(StandInGitHub github) {
    return closing(StandInKubelet.start(plane.client(), namespace, github));
  }

  void apply(String yaml) {
    plane.apply(namespace, yaml);
  }

  /** Declares a RunnerPool whose spec is these entries of a flow mapping. */
  void pool(String name, String spec) {
    apply(
        "apiVersion: runnel.io/v1alpha1\nkind: RunnerPool\nmetadata: {name: %s}\nspec: {scaleDownDelay: 0s, %s}"
            .formatted(name, spec));
  }

  void runnerDeployment(String name, int replicas) {
    apply(
        """
        apiVersion: actions.summerwind.dev/v1alpha1
        kind: RunnerDeployment
        metadata: {name: %s}
        spec: {replicas: %d, template: {spec: {organization: acme, labels: [%1$s]}}}
        """
            .formatted(name, replicas));
  }

  void hra(String name, String spec) {
    apply(
        """
        apiVersion: actions.summerwind.dev/v1alpha1
        kind: HorizontalRunnerAutoscaler
        metadata: {name: %s}
        spec: {scaleTargetRef: {name: %1$s}, scaleUpTriggers: [{githubEvent: {workflowJob: {}}}], %s}
        """
            .formatted(name, spec));
  }

  void workload(Kind kind, String name, int replicas) {
    apply(
        """
        apiVersion: apps/v1
        kind: %s
        metadata: {name: %s}
        spec:
          replicas: %d
          %s
          selector: {matchLabels: {app: %2$s}}
          template:
            metadata: {labels: {app: %2$s}}
            spec: {containers: [{name: runner, image: runner}]}
        """
            .formatted(
                kind,
                name,
                replicas,
                kind == Kind.STATEFUL_SET ? "podManagementPolicy: Parallel" : ""));
  }

  JsonNode get(Kind kind, String name) {
    return Objects.requireNonNullElse(admin.get(kind, namespace, name), MissingNode.getInstance());
  }

  JsonNode patch(Kind kind, String name, String json) {
    return admin.patch(kind, namespace, name, Api.JSON.readTree(json.replace('\'', '"')));
  }

  /** The usual client takes a refused eviction for throttling, and retries it for 20 seconds. */
  boolean evict(String pod) {
    Config once =
        new ConfigBuilder(plane.client().getConfiguration())
            .withRequestRetryBackoffLimit(0)
            .build();
    try (KubernetesClient client = new KubernetesClientBuilder().withConfig(once).build()) {
      return client.pods().inNamespace(namespace).withName(pod).evict();
    }
  }

  List<String> names(Kind kind) {
    return admin.listMetadata(kind, namespace, "").stream().map(Manifests::nameOf).toList();
  }

  int replicas(Kind kind, String name) {
    return get(kind, name).at("/spec/replicas").asInt(-1);
  }

  JsonNode condition(String pool, String type) {
    return Manifests.find(get(Kind.RUNNER_POOL, pool).at("/status/conditions"), "type", type);
  }

  /** Waits for the reason of the pool's Ready condition, and returns its message. */
  String awaitState(String pool, String reason) {
    eventually(
        () -> assertThat(Manifests.text(condition(pool, "Ready"), "reason")).isEqualTo(reason));
    return Manifests.text(condition(pool, "Ready"), "message");
  }

  void awaitDesired(String pool, int desired) {
    eventually(
        () ->
            assertThat(get(Kind.RUNNER_POOL, pool).at("/status/desired").asInt(-1))
                .isEqualTo(desired));
  }

  /** Plays the kubelet for so many pods, and returns their names once the rules know of it. */
  List<String> awaitReadyPods(int count) {
    eventually(() -> assertThat(names(Kind.POD)).hasSize(count));
    List<String> pods = names(Kind.POD);
    for (String pod : pods) {
      patch(
          Kind.POD,
          pod + "/status",
          "{'status': {'phase': 'Running', 'conditions': [{'type': 'Ready', 'status': 'True'}]}}");
      eventually(() -> assertThat(scaler.log()).contains("name=" + pod + ", phase=READY"));
    }
    return pods;
  }

  void awaitReplicas(Kind kind, String name, int replicas) {
    eventually(() -> assertThat(replicas(kind, name)).isEqualTo(replicas));
  }

  /** The actuator's writes so far, but for those to its Lease. */
  long writes() {
    return (long)
        meters.find("runnel.actuator.writes").counters().stream()
            .filter(counter -> !"Lease".equals(counter.getId().getTag("kind")))
            .mapToDouble(Counter::count)
            .sum();
  }

  void queued(long job, String label) {
    job(job, JobUpdate.Status.QUEUED, label, null);
  }

  void job(long id, JobUpdate.Status status, String label, String runner) {
    Instant now = Instant.now().truncatedTo(ChronoUnit.MILLIS);
    JobFacts facts =
        new JobFacts("build", null, null, id, 1, "acme/app", false, null, List.of(label), now);
    boolean ended = status == JobUpdate.Status.COMPLETED;
    JobUpdate update =
        new JobUpdate(
            id,
            status,
            facts,
            runner,
            ended ? "success" : null,
            runner == null ? null : now,
            ended ? now : null,
            JobUpdate.Source.WEBHOOK,
            null,
            null);
    scaler.append(FLEET, update).join();
  }

  <T extends AutoCloseable> T closing(T resource) {
    opened.push(resource);
    return resource;
  }

  @Override
  public void close() throws Exception {
    for (AutoCloseable resource : opened) {
      resource.close();
    }
  }
}
