package io.runnel.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.Service;
import io.runnel.sandbox.ControlPlane;
import io.runnel.sandbox.TestClusters;
import io.runnel.sandbox.cluster.StandInArc;
import io.runnel.sandbox.github.Fate;
import io.runnel.sandbox.github.Hook;
import io.runnel.sandbox.github.JobSpec;
import io.runnel.sandbox.github.StandInGitHub;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;
import tools.jackson.dataformat.yaml.YAMLMapper;

/**
 * Each way to install, on a real API server that enforces restricted pod security. The pods that
 * its controllers create are then run as {@link LocalPod}s, and must scale a pool.
 */
@Order(3)
class InstallTest {
  private static final String SECRET = "the-webhook-secret";

  @RegisterExtension final Testbed bed = new Testbed();

  // Its own, since these installations watch every namespace, and must bring the CRD themselves.
  private final Program helm = Program.helm();
  private final Program kubectl = Program.kubectl();
  private ControlPlane plane = bed.own(TestClusters.start());
  private final StandInGitHub github = bed.github();
  private final Hook hook = github.addHook("orgs/acme");
  private final List<LocalPod> running = new ArrayList<>();

  @AfterEach
  void nothingWasForbidden() {
    running.forEach(pod -> assertThat(pod.log()).doesNotContainIgnoringCase("forbidden"));
  }

  @Test
  void theKustomizeBaseScalesAnHraAndStaysInSyncWithGit() throws Exception {
    Path base = bed.dir().relativize(Testbed.ROOT.resolve("deploy/kustomize"));
    bed.file(
        "kustomization.yaml",
        "{namespace: runnel, resources: [%1$s], components: [%1$s/adopt-hras]}".formatted(base));
    kubectl("apply", "-k", bed.dir());
    secret("runnel");
    ArcObjects arc = arcPool("ci", "linux");
    List<JsonNode> inGit = withoutIgnoredDifferences(arc, "linux");

    LocalPod runnel = start("runnel").get(0);
    hook.deliverTo(service("runnel", "runnel-webhook").resolve("/webhook/default"), SECRET);
    scalesFromOneForTwoJobs(arc, "linux");

    assertThat(kubectl("diff", "-k", bed.dir())).isEmpty();
    assertThat(withoutIgnoredDifferences(arc, "linux")).isEqualTo(inGit);
    assertThat(runnel.exec("status")).contains("local/ci/linux");
  }

  @Test
  void allInOneScalesEachKindOfPoolAndServesTheMetricsThatAreQueried() throws Exception {
    ArcObjects arc = arcPool("ci", "linux");
    Path values =
        bed.file(
            "values.yaml",
            """
            adoptHras: true
            config:
              timing: {adoptionHold: 0s}
              fleets:
                - name: default
                  url: %s
                  webhookSecrets: ["${file:/secrets/runnel/github_webhook_secret_token}"]
                  token: ${file:/secrets/runnel/github_token}
                  poll: {interval: 1s, repositories: [acme/app]}
            """
                .formatted(github.url()));
    install("runnel", "-f", values);
    install("second", "--set=dryRun=true");
    plane.apply(
        "ci",
        PoolYaml.template("own", "maxRunners: 2")
            + PoolYaml.template("set", "maxRunners: 2, scaleSet: {}")
            + PoolYaml.pool(
                "plain",
                "maxRunners: 3, minRunners: 2, targetRef: {apiVersion: apps/v1, kind: Deployment, name: plain}"));
    kubectl("-n", "ci", "create", "deployment", "plain", "--image=runner");

    LocalPod runnel = start("runnel").get(0);
    hook.deliverTo(service("runnel", "runnel-webhook").resolve("/webhook/default"), SECRET);
    scalesFromOneForTwoJobs(arc, "linux");
    long job = github.jobs().queue(JobSpec.of("acme/app", "own").lasting(Duration.ofMillis(500)));

    await().until(() -> github.jobs().get(job).fate() == Fate.SUCCEEDED);
    await()
        .until(
            () ->
                plane
                    .client()
                    .pods()
                    .inNamespace("ci")
                    .withLabel("runnel.io/pool", "own")
                    .list()
                    .getItems()
                    .isEmpty());
    await()
        .until(
            () ->
                plane
                        .client()
                        .apps()
                        .deployments()
                        .inNamespace("ci")
                        .withName("plain")
                        .get()
                        .getSpec()
                        .getReplicas()
                    == 2);
    assertThat(new AdminApi(runnel.adminUrl()).get("/api/v1/doctor"))
        .contains("may make every write");
    await()
        .untilAsserted(
            () ->
                Monitoring.assertServedBy(
                    Http.get(service("runnel", "runnel-pods").resolve("/metrics")).body()));
    assertThat(pods("second")).as("a second release beside the first").hasSize(1);
  }

  @Test
  void separateRolesAndAFurtherActuatorScaleOnKafkaWithTlsScramAndThePrintedAcls()
      throws Exception {
    SecuredBroker kafka = bed.own(new SecuredBroker(bed.dir()));
    Path oneBroker = bed.file("topics.yaml", "kafka: {replicationFactor: 1, partitions: 2}");
    Map<String, String> logins =
        kafka.provision(
            JsonMapper.shared()
                .readTree(
                    Program.runnel()
                        .output("topics", "--config", oneBroker, "--strimzi", "main", "--json")));
    Set<String> topics = kafka.topics();
    ArcObjects east = arcPool("ci", "east");
    ArcObjects west = arcPool("ci-west", "west");
    String ours = "--set=adoptHras=true,config.kafka.bootstrapServers=" + kafka.scramAddress;
    String pulling =
        "config.fleets[0].url=%s,config.fleets[0].token=%s,config.fleets[0].pull.interval=1s,config.fleets[0].pull.hooks[0].organization=acme,config.fleets[0].pull.hooks[0].id=%d";
    install(
        "east",
        "-f",
        "deploy/helm/values/distributed.yaml",
        ours,
        "--set=" + pulling.formatted(github.url(), github.credentials().token(), hook.id()));
    install(
        "west",
        "-f",
        "deploy/helm/values/actuator.yaml",
        ours,
        "--set=config.fleets[0].namespaces={ci-west}");
    for (String namespace : List.of("east", "west")) {
      secret(namespace, "main-cluster-ca-cert", Map.of("ca.crt", kafka.certificate.pem()));
      logins.forEach((user, login) -> secret(namespace, user, Map.of("sasl.jaas.config", login)));
    }

    assertThat(start("east", "west")).hasSize(4);
    hook.deliverTo(service("east", "runnel-webhook").resolve("/webhook/default"), SECRET);
    scalesFromOneForTwoJobs(east, "east");
    scalesFromOneForTwoJobs(west, "west");

    AdminApi admin = new AdminApi(service("east", "runnel"));
    assertThat(admin.pools())
        .extracting(AdminApi.Pool::id)
        .containsOnly("east/ci/east", "west/ci-west/west");
    assertThat(admin.history("default", github.jobs().all().get(0).id())).isNotEmpty();
    assertThat(
            Program.runnel()
                .output(
                    "replay", "--verify", "--config", auditor(kafka, logins.get("runnel-audit"))))
        .contains("Verified.");
    assertThat(kafka.denied())
        .as("all but the optional right to forecast the disks")
        .isSubsetOf("User:runnel-scaler DESCRIBE kafka-cluster");
    assertThat(kafka.topics()).isEqualTo(topics);
  }

  @Test
  void aFurtherClusterJoinsAReleaseThatWasUpgradedFromTheLastChart() throws Exception {
    Program inCluster = helm.with("KUBECONFIG", plane.kubeconfig());
    Path released =
        Path.of(Program.released().command().get(0)).resolveSibling("../deploy/helm/runnel");
    namespace("runnel", "restricted");
    secret("runnel");
    inCluster.output("install", "runnel", released, "-n", "runnel");
    kubectl("apply", "--server-side", "--force-conflicts", "-f", "deploy/crds");
    inCluster.output("upgrade", "runnel", "deploy/helm/runnel", "-n", "runnel", "--reuse-values");

    secret("runnel", "hub-tokens", Map.of("west", Testbed.hubToken("west")));
    Path values =
        bed.file(
            "values.yaml",
            """
        githubConfigUrl: %s/acme
        githubConfigSecret: runnel
        secrets: {hub: hub-tokens}
        config: {hub: {clusters: [{name: west, token: "${file:/secrets/hub/west}"}]}}
        hub: {ingress: {enabled: true, host: hub.example.com}}
        networkPolicy: {enabled: true}
        allInOne: {storage: {size: 50Gi}}
        """
                .formatted(github.url()));
    kubectl("-n", "runnel", "delete", "statefulset", "runnel", "--cascade=orphan");
    inCluster.output("upgrade", "runnel", "deploy/helm/runnel", "-n", "runnel", "-f", values);
    // No kubelet makes the old pod ready, and a rolling update would wait for that.
    kubectl("-n", "runnel", "delete", "pod", "runnel-0", "--ignore-not-found");
    start("runnel");

    URI hub = service("runnel", "runnel-hub");
    plane = bed.own(TestClusters.start());
    namespace("runnel", "baseline");
    secret("runnel", "hub", Map.of("token", Testbed.hubToken("west")));
    helm.with("KUBECONFIG", plane.kubeconfig())
        .output(
            "install",
            "runnel",
            "deploy/helm/runnel",
            "-n",
            "runnel",
            "--set=hub.url=%s,hub.secret=hub,cluster=west".formatted(hub),
            "--set=githubConfigUrl=https://github.com/acme,pools.builders.maxRunners=20");
    start("runnel");
    bed.kubelet(plane, "runnel", github).addNode(10);

    long job = github.jobs().queue(JobSpec.of("acme/app", "builders"));
    await().until(() -> github.jobs().get(job).fate() == Fate.RUNNING);
  }

  private void scalesFromOneForTwoJobs(ArcObjects arc, String pool) {
    await().untilAsserted(() -> assertThat(arc.replicas(pool)).isEqualTo(1));
    github.jobs().queue(JobSpec.of("acme/app", pool));
    github.jobs().queue(JobSpec.of("acme/app", pool));
    await().untilAsserted(() -> assertThat(arc.replicas(pool)).isEqualTo(3));
  }

  private ArcObjects arcPool(String namespace, String name) {
    plane.installArcCrds();
    namespace(namespace, "baseline");
    plane.apply(namespace, PoolYaml.hra(name, 1, 5));
    bed.kubelet(plane, namespace, github).addNode(10);
    bed.own(StandInArc.start(plane.client(), namespace, github));
    return new ArcObjects(plane, namespace);
  }

  /** The specs as the Argo CD example compares them with Git. */
  private List<JsonNode> withoutIgnoredDifferences(ArcObjects arc, String pool) {
    List<JsonNode> applications =
        YAMLMapper.shared()
            .readerFor(JsonNode.class)
            .<JsonNode>readValues(Testbed.ROOT.resolve("deploy/argocd/applications.yaml"))
            .readAll();
    List<JsonNode> specs = new ArrayList<>();
    for (String kind : List.of(ArcObjects.HRA, "RunnerDeployment")) {
      ObjectNode spec = (ObjectNode) arc.get(kind, pool).path("spec");
      applications
          .get(1)
          .at("/spec/ignoreDifferences")
          .valueStream()
          .filter(ignored -> ignored.path("kind").asString().equals(kind))
          .flatMap(ignored -> ignored.path("jsonPointers").valueStream())
          .forEach(pointer -> spec.remove(pointer.asString().replace("/spec/", "")));
      specs.add(spec);
    }
    return specs;
  }

  private void install(String namespace, Object... flags) {
    namespace(namespace, "restricted");
    secret(namespace);
    helm.with("KUBECONFIG", plane.kubeconfig())
        .output(
            Stream.concat(
                    Stream.of("install", "runnel", "deploy/helm/runnel", "--namespace", namespace),
                    Stream.of(flags))
                .toArray());
  }

  /** Runs one pod of each workload, and follows every Service to them. */
  private List<LocalPod> start(String... namespaces) throws IOException {
    for (String namespace : namespaces) {
      Set<String> components = new HashSet<>();
      for (Pod pod : pods(namespace)) {
        if (components.add(pod.getMetadata().getLabels().get("app.kubernetes.io/component"))) {
          running.add(bed.own(new LocalPod(plane, pod, bed.dir())));
        }
      }
    }
    running.forEach(LocalPod::awaitReady);
    for (String namespace : namespaces) {
      for (Service service : plane.client().services().inNamespace(namespace).list().getItems()) {
        assertThat(endpoints(service))
            .as(service.getMetadata().getName())
            .isNotEmpty()
            .allMatch(
                url ->
                    Http.get(url.resolve("/healthz")).statusCode()
                        == (service.getMetadata().getName().endsWith("-hub") ? 401 : 200));
      }
    }
    return running;
  }

  /** All that the workloads ask for, once pod security has admitted them. */
  private List<Pod> pods(String namespace) {
    var apps = plane.client().apps();
    int wanted =
        apps.deployments().inNamespace(namespace).list().getItems().stream()
                .mapToInt(it -> it.getSpec().getReplicas())
                .sum()
            + apps.statefulSets().inNamespace(namespace).list().getItems().stream()
                .mapToInt(it -> it.getSpec().getReplicas())
                .sum();
    return await("the pods in " + namespace)
        .until(
            () -> plane.client().pods().inNamespace(namespace).list().getItems(),
            pods -> pods.size() == wanted);
  }

  private URI service(String namespace, String name) {
    return endpoints(plane.client().services().inNamespace(namespace).withName(name).require())
        .get(0);
  }

  private List<URI> endpoints(Service service) {
    return running.stream()
        .filter(
            local ->
                local.pod.getMetadata().getNamespace().equals(service.getMetadata().getNamespace()))
        .filter(
            local ->
                local
                    .pod
                    .getMetadata()
                    .getLabels()
                    .entrySet()
                    .containsAll(service.getSpec().getSelector().entrySet()))
        .flatMap(
            local ->
                service.getSpec().getPorts().stream().map(port -> local.url(port.getTargetPort())))
        .toList();
  }

  private Path auditor(SecuredBroker kafka, String login) {
    bed.file("ca.crt", kafka.certificate.pem());
    return bed.file(
        "audit.yaml",
        """
        kafka:
          bootstrapServers: %s
          properties:
            security.protocol: SASL_SSL
            sasl.mechanism: SCRAM-SHA-512
            sasl.jaas.config: %s
            ssl.truststore.type: PEM
            ssl.truststore.certificates: ${file:ca.crt}
        """
            .formatted(kafka.scramAddress, login));
  }

  private void namespace(String name, String podSecurity) {
    plane.apply(
        name,
        "apiVersion: v1\nkind: Namespace\nmetadata: {name: %s, labels: {pod-security.kubernetes.io/enforce: %s}}"
            .formatted(name, podSecurity));
  }

  private void secret(String namespace) {
    secret(
        namespace,
        "runnel",
        Map.of(
            "admin_token",
            "the-admin-token",
            "github_webhook_secret_token",
            SECRET,
            "github_token",
            github.credentials().token()));
  }

  private void secret(String namespace, String name, Map<String, String> data) {
    plane.apply(
        namespace,
        JsonMapper.shared()
            .writeValueAsString(
                Map.of(
                    "apiVersion",
                    "v1",
                    "kind",
                    "Secret",
                    "metadata",
                    Map.of("name", name),
                    "stringData",
                    data)));
  }

  private String kubectl(Object... args) {
    return kubectl.with("KUBECONFIG", plane.kubeconfig()).output(args);
  }
}
