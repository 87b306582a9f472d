package io.runnel.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofMinutes;

import io.runnel.sandbox.ChildProcess;
import io.runnel.sandbox.ControlPlane;
import io.runnel.sandbox.Loopback;
import io.runnel.sandbox.github.StandInGitHub;
import java.io.IOException;
import java.net.NetworkInterface;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.util.Base64;
import java.util.Collections;

/**
 * ARC's own controller in its legacy mode, with its admission webhooks and its webhook server, for
 * one namespace. The runners' pods need a stand-in kubelet. See {@link Peer}.
 */
final class LegacyArc implements AutoCloseable {
  private final Path config = configFolder();
  private final ControlPlane plane;
  private final String namespace;
  private final Path dir;
  private final StandInGitHub github;
  private final ChildProcess controller;
  private ArcWebhookServer webhookServer;

  /** Installs the CRDs and starts the controller. Logs go to {@code dir}. */
  LegacyArc(ControlPlane plane, String namespace, StandInGitHub github, Path dir)
      throws IOException, GeneralSecurityException {
    requireOnlyLoopback();
    this.plane = plane;
    this.namespace = namespace;
    this.github = github;
    this.dir = dir;
    installCrds();

    Certificate certificate = Certificate.of("arc", dir);
    Path certificates = Files.createDirectories(dir.resolve("k8s-webhook-server/serving-certs"));
    Files.writeString(certificates.resolve("tls.crt"), certificate.pem());
    Files.writeString(certificates.resolve("tls.key"), certificate.keyPem());
    int port = Loopback.freePort();
    controller =
        ChildProcess.start(
            Peer.ARC_CONTROLLER
                .program()
                .with("TMPDIR", dir)
                .with("KUBECONFIG", plane.kubeconfig())
                .builder(
                    "--watch-namespace=" + namespace,
                    "--metrics-addr=0",
                    "--log-level=-2",
                    "--port=" + port,
                    "--github-enterprise-url=" + github.url(),
                    "--github-token=" + github.credentials().token()),
            dir.resolve("arc-controller.log"));
    controller.await(
        "it served its admission webhooks",
        ofMinutes(2),
        () -> controller.log().contains("Serving webhook server"));
    registerAdmission(port, certificate);
  }

  void startWebhookServer() {
    webhookServer = new ArcWebhookServer(plane, namespace, github, dir);
  }

  void stopWebhookServer() {
    webhookServer.close();
  }

  private void installCrds() throws IOException {
    try (var crds =
        Files.newDirectoryStream(config.resolve("crd/bases"), "actions.summerwind.dev_*")) {
      crds.forEach(crd -> plane.apply("default", Testbed.read(crd)));
    }
  }

  /** ARC's own registrations, with this controller's address in place of its Service. */
  private void registerAdmission(int port, Certificate certificate) {
    String authority = Base64.getEncoder().encodeToString(certificate.pem().getBytes(UTF_8));
    plane.apply(
        "default",
        Testbed.read(config.resolve("webhook/manifests.yaml"))
            .replaceAll(
                "clientConfig:(?s:.*?)path: (\\S+)",
                "clientConfig: {url: \"https://%s:%d$1\", caBundle: \"%s\"}"
                    .formatted(Loopback.HOST, port, authority))
            // In 0.14.2 this webhook panics at every pod. It hands a token to those of a
            // RunnerSet, and turns off their restarts.
            .replace(
                "name: mutate-runner-pod.",
                "objectSelector: {matchLabels: {none: none}}\n  name: mutate-runner-pod."));
  }

  /** The legacy mode always serves its admission webhooks, and on every address that it finds. */
  private static void requireOnlyLoopback() throws IOException {
    for (NetworkInterface each : Collections.list(NetworkInterface.getNetworkInterfaces())) {
      if (each.isUp() && !each.isLoopback()) {
        throw Program.missing(
            "ARC would listen on "
                + each.getName()
                + ". Run this trial where there is only loopback:"
                + " unshare --net sh -c 'ip link set lo up && mvn --offline ...'");
      }
    }
  }

  private static Path configFolder() {
    Path folder = Path.of(System.getenv().getOrDefault("RUNNEL_ARC_CONFIG", ""));
    if (!Files.isDirectory(folder.resolve("crd/bases"))) {
      throw Program.missing(
          "Set RUNNEL_ARC_CONFIG to the folder config of actions/actions-runner-controller.");
    }
    return folder;
  }

  @Override
  public void close() {
    if (webhookServer != null) {
      webhookServer.close();
    }
    controller.close();
    var admission = plane.client().admissionRegistration().v1();
    admission.mutatingWebhookConfigurations().withName("mutating-webhook-configuration").delete();
    admission
        .validatingWebhookConfigurations()
        .withName("validating-webhook-configuration")
        .delete();
  }
}
