package io.runnel.e2e;

import static java.time.Duration.ofMinutes;

import io.runnel.sandbox.ChildProcess;
import io.runnel.sandbox.ControlPlane;
import io.runnel.sandbox.github.Hook;
import io.runnel.sandbox.github.StandInGitHub;
import java.net.URI;
import java.nio.file.Path;

/**
 * ARC's own webhook server for one namespace, with its hook. It needs no controller to write
 * reservations, and listens only on loopback. See {@link Peer}.
 */
final class ArcWebhookServer implements AutoCloseable {
  private static final String SECRET = "the-secret-of-the-hook-for-arc";

  private final ChildProcess server;
  private final Hook hook;

  /** Returns once it serves. Its log goes to {@code dir}. */
  ArcWebhookServer(ControlPlane plane, String namespace, StandInGitHub github, Path dir) {
    String address = RunnelProcess.freeAddress();
    server =
        ChildProcess.start(
            Peer.ARC_WEBHOOK_SERVER
                .program()
                .with("GITHUB_WEBHOOK_SECRET_TOKEN", SECRET)
                .with("KUBECONFIG", plane.kubeconfig())
                .builder(
                    "--watch-namespace=" + namespace,
                    "--metrics-addr=0",
                    "--webhook-addr=" + address),
            dir.resolve("arc-webhook-server-" + System.currentTimeMillis() + ".log"));
    server.await("it had started", ofMinutes(2), () -> server.log().contains("Starting workers"));
    hook = github.addHook("orgs/acme").deliverTo(URI.create("http://" + address), SECRET);
  }

  @Override
  public void close() {
    hook.active(false);
    server.close();
  }
}
