package io.runnel.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;
import static java.time.Duration.ofMinutes;
import static org.awaitility.Awaitility.await;

import io.runnel.sandbox.ChildProcess;
import io.runnel.sandbox.ControlPlane;
import io.runnel.sandbox.Loopback;
import io.runnel.sandbox.TestClusters;
import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/**
 * A cluster of one node, whose real kubelet runs real containers; see {@code src/test/sh/node}. It
 * pulls nothing, enforces no limits on CPU or memory, and has neither DNS nor kube-proxy.
 */
final class RealNode implements AutoCloseable {
  static final String NAME = "localhost";

  /** Its {@code run.sh} needs the variable of a {@link RunnerService}. */
  static final String RUNNER_IMAGE = "local/runner:1";

  static final String ADDRESS = "10.96.0.1";
  private static final Path SCRIPTS = Testbed.ROOT.resolve("e2e/src/test/sh");

  private final Path programs = Installed.at("node");
  private final Program socat = Program.find("socat", ".ci/install");
  private final Program kubectl = Program.kubectl();
  private final Program script = asRoot(SCRIPTS.resolve("node"));
  private final ControlPlane plane = TestClusters.start();
  private final List<ChildProcess> relays = new ArrayList<>();
  private final Path logs;
  private final Path dir;
  private final Process node;

  RealNode(Path logs) throws IOException {
    this.logs = logs;
    // Outside the checkout, where the node's root may enter and a socket's path is short enough.
    dir = Files.createTempDirectory("runnel-node");
    Files.setPosixFilePermissions(dir, PosixFilePermissions.fromString("rwx--x--x"));
    Files.copy(plane.kubeconfig(), dir.resolve("kubeconfig"));
    plane.prepareForKubelets();
    int apiPort = plane.client().getMasterUrl().getPort();
    int kubeletPort = Loopback.freePort();
    relayOut(apiPort);
    relay(
        "TCP-LISTEN:" + kubeletPort + ",fork,bind=" + Loopback.HOST,
        "UNIX-CONNECT:node/kubelet.sock");
    node =
        script
            .builder(dir, programs, apiPort, kubeletPort)
            .redirectError(logs.resolve("node.log").toFile())
            .start();
    try {
      join();
    } catch (IOException | RuntimeException | AssertionError e) {
      close();
      throw e;
    }
  }

  private void join() throws IOException {
    awaitDone();
    for (String kind : List.of("pause", "runner")) {
      Path archive = logs.resolve(kind + ".tar");
      Program.at(SCRIPTS.resolve("image"))
          .with("PATH", programs.resolve("bin") + File.pathSeparator + System.getenv("PATH"))
          .output(kind, archive);
      load(archive);
    }
    await("the node")
        .atMost(ofMinutes(2))
        .until(() -> plane.client().nodes().withName(NAME).isReady());
    // No controller for the lifecycle of nodes runs, which would do this.
    kubectl().output("taint", "node", NAME, "node.kubernetes.io/not-ready-");
  }

  ControlPlane plane() {
    return plane;
  }

  Program kubectl() {
    return kubectl.with("KUBECONFIG", plane.kubeconfig());
  }

  /** Makes an image's archive available to pods. */
  void load(Path archive) throws IOException {
    Path copy = Files.copy(archive, dir.resolve("image.tar"), REPLACE_EXISTING);
    Files.setPosixFilePermissions(copy, PosixFilePermissions.fromString("rw-r--r--"));
    tell("load " + copy.getFileName());
  }

  /** Lets pods reach a server on this machine's loopback, and returns its URL for them. */
  String expose(String url) throws IOException {
    int port = URI.create(url).getPort();
    relayOut(port);
    tell("expose " + port);
    return url.replace(Loopback.HOST, ADDRESS);
  }

  /** A {@code kubectl port-forward} to a target such as {@code svc/runnel}, for its pod's life. */
  URI forward(String namespace, String target, int port) {
    int local = Loopback.freePort();
    ChildProcess relay =
        ChildProcess.start(
            kubectl()
                .builder(
                    "-n",
                    namespace,
                    "port-forward",
                    "--address",
                    Loopback.HOST,
                    target,
                    local + ":" + port),
            logs.resolve("forward-" + local + ".log"));
    relays.add(relay);
    relay.await("it forwarded", ofMinutes(1), () -> relay.log().contains("Forwarding from"));
    return URI.create("http://" + Loopback.HOST + ":" + local);
  }

  /** Adds an empty PersistentVolume that any user may write to, since nothing provisions one. */
  void addVolume(String name) throws IOException {
    tell("folder " + name);
    plane.apply(
        "default",
        """
        apiVersion: v1
        kind: PersistentVolume
        metadata: {name: %1$s}
        spec: {capacity: {storage: 1Ti}, accessModes: [ReadWriteOnce], hostPath: {path: /var/lib/%1$s}}
        """
            .formatted(name));
  }

  @Override
  public void close() throws IOException {
    node.getOutputStream().close();
    node.onExit().orTimeout(2, TimeUnit.MINUTES).join();
    relays.forEach(ChildProcess::close);
    plane.close();
    try (Stream<Path> files = Files.list(dir)) {
      files.map(Path::toFile).forEach(File::delete);
    }
    Files.delete(dir);
  }

  private void relayOut(int port) {
    relay("UNIX-LISTEN:" + port + ".sock,fork,mode=666", "TCP:" + Loopback.HOST + ":" + port);
  }

  private void relay(String from, String to) {
    relays.add(ChildProcess.start(socat.in(dir).builder(from, to), logs.resolve("relays.log")));
  }

  private void tell(String line) throws IOException {
    node.getOutputStream().write((line + "\n").getBytes(UTF_8));
    node.getOutputStream().flush();
    awaitDone();
  }

  private void awaitDone() throws IOException {
    if (node.inputReader(UTF_8).readLine() == null) {
      throw new IllegalStateException("The node has ended; see " + logs.resolve("node.log"));
    }
  }

  private static Program asRoot(Path file) {
    Program env = Program.find("env", "install coreutils");
    List<String> prefix =
        System.getProperty("user.name").equals("root") ? List.of() : List.of("sudo", "-n");
    if (env.run(Stream.concat(prefix.stream(), Stream.of("unshare", "--user", "true")).toArray())
            .exitCode()
        != 0) {
      throw Program.missing(
          "A real kubelet needs user namespaces, and root or sudo with no password.");
    }
    return new Program(
        Stream.concat(prefix.stream(), Stream.of(file.toString())).toList(),
        env.variables(),
        env.dir());
  }
}
