package io.runnel.sandbox;

import static java.time.Duration.ofMinutes;
import static java.util.Objects.requireNonNull;

import io.fabric8.kubernetes.api.model.NamespaceBuilder;
import io.fabric8.kubernetes.api.model.ServiceAccountBuilder;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A real etcd, kube-apiserver and kube-controller-manager on loopback. It has no scheduler unless
 * {@linkplain #prepareForKubelets asked}, and no kubelet. Nothing but a test removes the pods of a
 * lost node. Tests get one from {@link TestClusters}.
 */
public final class ControlPlane implements AutoCloseable {
  private static final List<String> BINARIES =
      List.of("etcd", "kube-apiserver", "kube-controller-manager");
  private static final Duration START_LIMIT = ofMinutes(2);
  private static final String CONTROLLERS =
      "garbagecollector,namespace,serviceaccount,deployment,replicaset,statefulset,resourcequota,disruption";
  private static final String CONTROLLERS_FOR_KUBELETS =
      "root-ca-cert-publisher,persistentvolume-binder,pvc-protection,pv-protection";
  private static final String KUBECONFIG =
      """
      apiVersion: v1
      kind: Config
      clusters: [{name: sandbox, cluster: {server: "%s", certificate-authority-data: "%s"}}]
      users: [{name: sandbox, user: {token: "%s"}}]
      contexts: [{name: sandbox, context: {cluster: sandbox, user: sandbox, namespace: default}}]
      current-context: sandbox
      """;

  private static final String AUDIT_POLICY =
      """
      apiVersion: audit.k8s.io/v1
      kind: Policy
      omitStages: [RequestReceived]
      rules: [{level: Metadata, verbs: [create, update, patch, delete, deletecollection]}]
      """;

  /** The user agent of the clients that a control plane hands out, and so of the stand-ins. */
  public static final String USER_AGENT = "sandbox";

  private final Path dir;
  private final boolean audited;
  private final int port = Loopback.freePort();
  private final String etcdUrl = "http://" + Loopback.HOST + ":" + Loopback.freePort();
  private final String adminToken = UUID.randomUUID().toString();
  private final Map<String, ChildProcess> processes = new ConcurrentHashMap<>();
  private final AtomicInteger namespaces = new AtomicInteger();
  private @Nullable KubernetesClient client;

  private ControlPlane(Path dir, boolean audited) {
    this.dir = dir;
    this.audited = audited;
  }

  static ControlPlane start(boolean audited) {
    try {
      var plane = new ControlPlane(Files.createTempDirectory("runnel-control-plane"), audited);
      try {
        plane.boot();
      } catch (IOException | RuntimeException e) {
        plane.close();
        throw e;
      }
      return plane;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static List<String> missingBinaries() {
    return BINARIES.stream().filter(name -> find(name).isEmpty()).toList();
  }

  /** An administrator's client, which is closed with the control plane. */
  public KubernetesClient client() {
    return requireNonNull(client);
  }

  /** An administrator's client, which the caller closes. */
  public KubernetesClient newClient() {
    Config config = Config.fromKubeconfig(kubeconfigFor(adminToken));
    config.setUserAgent(USER_AGENT);
    return new KubernetesClientBuilder().withConfig(config).build();
  }

  /** If it is {@linkplain TestClusters#startAudited audited}: a line of JSON for each write. */
  public Path auditLog() {
    return dir.resolve("audit.log");
  }

  /** An administrator's kubeconfig file. */
  public Path kubeconfig() {
    return dir.resolve("kubeconfig");
  }

  /** The text of a kubeconfig for another token, such as a service account's: RBAC is enforced. */
  public String kubeconfigFor(String token) {
    try {
      String ca =
          Base64.getEncoder().encodeToString(Files.readAllBytes(dir.resolve("apiserver.crt")));
      return KUBECONFIG.formatted(url(), ca, token);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Makes a namespace that admits pods at once, and returns its name: the prefix and a number. */
  public String newNamespace(String prefix) {
    String name = prefix + "-" + namespaces.incrementAndGet();
    client()
        .resource(new NamespaceBuilder().withNewMetadata().withName(name).endMetadata().build())
        .create();
    var account =
        new ServiceAccountBuilder()
            .withNewMetadata()
            .withName("default")
            .withNamespace(name)
            .endMetadata();
    client().resource(account.build()).serverSideApply();
    return name;
  }

  /** Installs ARC's CRDs: the real ones if RUNNEL_CORPUS is set, else ones without a schema. */
  public void installArcCrds() {
    ArcCrds.install(client());
  }

  /** The same for the kinds of ARC's scale sets. */
  public void installScaleSetCrds() {
    ArcCrds.installForScaleSets(client());
  }

  /** Applies every document of a manifest in the namespace, and waits until its CRDs are served. */
  public void apply(String namespace, String yaml) {
    Manifests.apply(client(), namespace, yaml);
  }

  /** Starts the scheduler, and the controllers that a real kubelet needs to mount volumes. */
  public void prepareForKubelets() {
    launch("kube-scheduler", "--kubeconfig=kubeconfig", "--secure-port=0", "--leader-elect=false");
    requireNonNull(processes.remove("kube-controller-manager")).close();
    launchControllers(CONTROLLERS + "," + CONTROLLERS_FOR_KUBELETS);
  }

  /** Kills the API server. Its objects survive in etcd. */
  public void stopApiServer() {
    requireNonNull(processes.remove("kube-apiserver"), "the API server is not running").close();
  }

  /** Starts the API server again at the same address, and returns once it is ready. */
  public void startApiServer() {
    awaitReady(launchApiServer());
  }

  @Override
  public void close() {
    if (client != null) {
      client.close();
    }
    processes.values().forEach(ChildProcess::close);
    try (Stream<Path> files = Files.walk(dir)) {
      files.sorted(Comparator.reverseOrder()).map(Path::toFile).forEach(File::delete);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void boot() throws IOException {
    Files.writeString(dir.resolve("sa.key"), Keys.pem(Keys.rsa().getPrivate()));
    Files.writeString(dir.resolve("audit.yaml"), AUDIT_POLICY);
    Files.writeString(dir.resolve("tokens.csv"), adminToken + ",admin,admin,system:masters\n");
    String peer = "http://" + Loopback.HOST + ":" + Loopback.freePort();
    launch(
        "etcd",
        "--data-dir=etcd",
        "--unsafe-no-fsync",
        "--listen-client-urls=" + etcdUrl,
        "--advertise-client-urls=" + etcdUrl,
        "--listen-peer-urls=" + peer,
        "--initial-advertise-peer-urls=" + peer,
        "--initial-cluster=default=" + peer);
    ChildProcess apiServer = launchApiServer();
    // The key is written after the certificate, so by then the certificate is whole.
    apiServer.await(
        "it had made its certificate",
        START_LIMIT,
        () -> Files.exists(dir.resolve("apiserver.key")));
    Files.writeString(kubeconfig(), kubeconfigFor(adminToken));
    client = newClient();
    awaitReady(apiServer);
    launchControllers(CONTROLLERS)
        .await(
            "the default service account existed",
            START_LIMIT,
            () ->
                client().serviceAccounts().inNamespace("default").withName("default").get()
                    != null);
  }

  private ChildProcess launchControllers(String controllers) {
    return launch(
        "kube-controller-manager",
        "--kubeconfig=kubeconfig",
        "--controllers=" + controllers,
        "--secure-port=0",
        "--leader-elect=false",
        "--kube-api-qps=200",
        "--kube-api-burst=400");
  }

  private ChildProcess launchApiServer() {
    return launch(
        "kube-apiserver",
        "--etcd-servers=" + etcdUrl,
        "--bind-address=" + Loopback.HOST,
        "--secure-port=" + port,
        // A loopback address is accepted only with the endpoint reconciler off.
        "--advertise-address=" + Loopback.HOST,
        "--endpoint-reconciler-type=none",
        "--kubelet-preferred-address-types=Hostname",
        "--cert-dir=.",
        "--audit-policy-file=audit.yaml",
        "--audit-log-path=" + (audited ? auditLog() : ""),
        "--token-auth-file=tokens.csv",
        "--authorization-mode=RBAC",
        "--allow-privileged=true",
        "--anonymous-auth=false",
        "--service-account-issuer=" + url(),
        "--service-account-key-file=sa.key",
        "--service-account-signing-key-file=sa.key",
        "--service-cluster-ip-range=10.96.0.0/24");
  }

  private void awaitReady(ChildProcess apiServer) {
    Config impatient = Config.fromKubeconfig(kubeconfigFor(adminToken));
    impatient.setRequestRetryBackoffLimit(0);
    try (var probe = new KubernetesClientBuilder().withConfig(impatient).build()) {
      apiServer.await("the API server was ready", START_LIMIT, () -> isReady(probe));
    }
  }

  private static boolean isReady(KubernetesClient probe) {
    try {
      return "ok".equals(probe.raw("/readyz"));
    } catch (KubernetesClientException notYet) {
      return false;
    }
  }

  private ChildProcess launch(String binary, String... flags) {
    var command = new ArrayList<>(List.of(find(binary).orElseThrow().toString()));
    command.addAll(List.of(flags));
    var process =
        ChildProcess.start(
            new ProcessBuilder(command).directory(dir.toFile()), dir.resolve(binary + ".log"));
    processes.put(binary, process);
    return process;
  }

  private String url() {
    return "https://" + Loopback.HOST + ":" + port;
  }

  private static Optional<Path> find(String binary) {
    return Stream.of("KUBEBUILDER_ASSETS", "PATH")
        .map(System::getenv)
        .filter(Objects::nonNull)
        .flatMap(folders -> Arrays.stream(folders.split(File.pathSeparator)))
        .map(folder -> Path.of(folder, binary).toAbsolutePath())
        .filter(Files::isExecutable)
        .findFirst();
  }
}
