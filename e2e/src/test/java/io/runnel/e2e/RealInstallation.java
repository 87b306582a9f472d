package io.runnel.e2e;

import io.runnel.cli.Runnel;
import io.runnel.sandbox.github.StandInGitHub;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/**
 * Runnel's image, installed by its chart on a {@link RealNode} as the README has it, for a stand-in
 * GitHub. It is slow to start, so a class shares one.
 */
final class RealInstallation implements AutoCloseable {
  static final String POOLS = "ci";

  private static final String SECRET = "the-webhook-secret";

  private static final String README = Testbed.read(Testbed.ROOT.resolve("README.md"));

  // Containers have no cgroup of their own here, which the JVM would look for.
  private static final String FOR_THIS_NODE =
      """
      image: {pullPolicy: Never}
      pod:
        env: [{name: JAVA_OPTS, value: "-XX:-UseContainerSupport -XX:TieredStopAtLevel=1"}]
      pools:
        builders:
          template:
            spec:
              securityContext: {runAsNonRoot: true, runAsUser: 1001, seccompProfile: {type: RuntimeDefault}}
              containers: [{%s, securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}}]
      """;
  private static final String WITH_WEBHOOKS =
      """
      config:
        timing: {adoptionHold: 0s}
        fleets: [{name: default, namespaces: [runnel, %s], webhookSecrets: [%s]}]
      """;

  final RealNode node;
  final StandInGitHub github;

  private final Program helm = Program.helm();
  private final Path dir;
  private final RunnerService runners;
  private final String runnerService;
  private String notes;
  private boolean takesWebhooks;

  /** The name is that of its folder of logs. */
  RealInstallation(String name) throws IOException {
    Path image = image();
    dir = Files.createDirectories(Testbed.ROOT.resolve("e2e/target/runs").resolve(name));
    node = new RealNode(dir);
    github = StandInGitHub.startAs(RealNode.ADDRESS, Testbed.SEED);
    runners = new RunnerService(github.runners());
    try {
      runnerService = node.expose(runners.url());
      install(image);
    } catch (IOException | RuntimeException | AssertionError e) {
      close();
      throw e;
    }
  }

  /** The README's two commands, with the checkout's chart and what this node needs. */
  private void install(Path image) throws IOException {
    node.load(image);
    node.addVolume("runnel");
    node.kubectl().output("create", "namespace", "runnel");
    node.kubectl()
        .output("label", "namespace", "runnel", "pod-security.kubernetes.io/enforce=restricted");
    String commands =
        README
            .replaceFirst("(?s).*```sh\n(kubectl create secret.*?)\n```.*", "$1")
            .replace("kubectl", "kubectl -n runnel")
            .replaceFirst(
                "oci://\\S+",
                "deploy/helm/runnel -n runnel -f "
                    + Files.writeString(
                        dir.resolve("node.yaml"), FOR_THIS_NODE.formatted(runner())))
            .replace("https://github.com", node.expose(github.url()));
    notes =
        Program.at(Path.of("/bin/sh"))
            .with("KUBECONFIG", node.plane().kubeconfig())
            .with("GITHUB_TOKEN", github.credentials().token())
            .output("-ec", commands);
  }

  /** What Helm printed. */
  String notes() {
    return notes;
  }

  /** Upgrades the release, once, to serve classic pools in {@link #POOLS} too. */
  void takeWebhooks() throws IOException {
    if (takesWebhooks) {
      return;
    }
    takesWebhooks = true;
    node.kubectl().output("create", "namespace", POOLS);
    Path values =
        Files.writeString(dir.resolve("values.yaml"), WITH_WEBHOOKS.formatted(POOLS, SECRET));
    helm.with("KUBECONFIG", node.plane().kubeconfig())
        .output(
            "upgrade",
            "runnel",
            "deploy/helm/runnel",
            "-n",
            "runnel",
            "--wait",
            "--reuse-values",
            "-f",
            values);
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
