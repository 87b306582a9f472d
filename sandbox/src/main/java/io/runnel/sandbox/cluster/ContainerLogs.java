package io.runnel.sandbox.cluster;

import io.runnel.sandbox.Loopback;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.core.net.SelfSignedCertificate;

/** The port of a kubelet from which a real API server fetches one container's log in each pod. */
@SuppressWarnings("removal") // The JDK offers no way to make a certificate.
final class ContainerLogs implements AutoCloseable {
  private final Vertx vertx = Loopback.eventLoop();
  private final SelfSignedCertificate certificate = SelfSignedCertificate.create("localhost");
  private final int port = Loopback.freePort();

  ContainerLogs(String container, String log) {
    vertx
        .createHttpServer(
            new HttpServerOptions().setSsl(true).setKeyCertOptions(certificate.keyCertOptions()))
        .requestHandler(
            request -> request.response().end(request.path().endsWith("/" + container) ? log : ""))
        .listen(port, Loopback.HOST)
        .await();
  }

  int port() {
    return port;
  }

  @Override
  public void close() {
    vertx.close().await();
    certificate.delete();
  }
}
