package io.runnel.e2e;

import io.runnel.cli.Runnel;
import io.runnel.sandbox.github.StandInGitHub;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/**
 * Runnel's image, installed by its chart on a {@link RealNode} as the manual has it. It serves the
 * namespace {@link #POOLS} and a stand-in GitHub. It is slow to start, so a class shares one.
 */
final class RealInstallation implements AutoCloseable {
  static final String POOLS = "ci";

  private static final String SECRET = "the-webhook-secret";

  // Containers have no cgroup of their own here, which the JVM would look for.
  private static final String VALUES =
      """
      image: {pullPolicy: Never}
      pod:
        env: [{name: JAVA_OPTS, value: "-XX:-UseContainerSupport -XX:TieredStopAtLevel=1"}]
      config:
        timing: {adoptionHold: 0s}
        fleets:
          - name: default
            url: %s
            namespaces: [%s]
            webhookSecrets: ["${file:/secrets/runnel/github_webhook_secret_token}"]
            token: ${file:/secrets/runnel/github_token}
      """;

  final RealNode node;
  final StandInGitHub github;

  private final Path dir;
  private final RunnerService runners;
  private final String runnerService;

  /** The name is that of its folder of logs. */
  RealInstallation(String name) throws IOException {
    Program helm = Program.helm();
    Path image = image();
    dir = Files.createDirectories(Testbed.ROOT.resolve("e2e/target/runs").resolve(name));
    node = new RealNode(dir);
    github = StandInGitHub.start(Testbed.SEED);
    runners = new RunnerService(github.runners());
    try {
      runnerService = node.expose(runners.url());
      install(helm, image);
    } catch (IOException | RuntimeException | AssertionError e) {
      close();
      throw e;
    }
  }

  private void install(Program helm, Path image) throws IOException {
    node.load(image);
    node.addVolume("runnel");
    Program kubectl = node.kubectl();
    kubectl.output("create", "namespace", POOLS);
    kubectl.output("create", "namespace", "runnel");
    kubectl.output("label", "namespace", "runnel", "pod-security.kubernetes.io/enforce=restricted");
    kubectl.output(
        "-n",
        "runnel",
        "create",
        "secret",
        "generic",
        "runnel",
        "--from-literal=admin_token=the-admin-token",
        "--from-literal=github_webhook_secret_token=" + SECRET,
        "--from-literal=github_token=" + github.credentials().token());
    Path values =
        Files.writeString(
            dir.resolve("values.yaml"), VALUES.formatted(node.expose(github.url()), POOLS));
    helm.with("KUBECONFIG", node.plane().kubeconfig())
        .output("install", "runnel", "deploy/helm/runnel", "-n", "runnel", "--wait", "-f", values);
    github
        .addHook("orgs/acme")
        .deliverTo(
            node.forward("runnel", "svc/runnel-webhook", 80).resolve("/webhook/default"), SECRET);
  }

  /** A pool's runner container that takes jobs, as the members of a YAML flow mapping. */
  String runner() {
    return "name: runner, image: '%s', command: [/home/runner/run.sh], env: [{name: RUNNER_SERVICE, value: '%s'}]"
        .formatted(RealNode.RUNNER_IMAGE, runnerService);
  }

  /** Runs a command of {@code runnel} in its pod. */
  Program.Result runnel(Object... args) {
    return node.kubectl()
        .run(
            Stream.concat(
                    Stream.of("-n", "runnel", "exec", "runnel-0", "--", "runnel"), Stream.of(args))
                .toArray());
  }

  @Override
  public void close() throws IOException {
    try (node;
        github;
        runners) {
      Files.writeString(
          dir.resolve("runnel.log"), node.kubectl().run("-n", "runnel", "logs", "runnel-0").out());
      Files.writeString(dir.resolve("events.log"), node.kubectl().run("events", "-A").out());
    }
  }

  private static Path image() {
    String version = Runnel.class.getPackage().getImplementationVersion();
    Path image = Testbed.ROOT.resolve("cli/target/jib-image.tar");
    Path jar = image.resolveSibling("runnel-cli-" + version + ".jar");
    if (version == null || image.toFile().lastModified() < jar.toFile().lastModified()) {
      throw Program.missing(
          "This build has made no image. Run mvn verify -Pimage -Drunnel.jib=buildTar -Drunnel.baseImage=tar://"
              + Installed.at("node/base.tar"));
    }
    return image;
  }
}
