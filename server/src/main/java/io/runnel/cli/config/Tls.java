package io.runnel.cli.config;

import io.runnel.actuator.yaml.Node;
import io.runnel.schemas.Internal;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpServer;
import io.vertx.core.net.PemKeyCertOptions;
import io.vertx.core.net.ServerSSLOptions;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The certificate and the key with which a port ends TLS, both in PEM form. */
@Internal
public record Tls(Secret certificate, Secret key) {
  private static final Logger LOG = LoggerFactory.getLogger(Tls.class);
  private static final long RENEWAL_SEEN_MILLIS = 5_000;

  static @Nullable Tls read(Node tls, Values values) {
    if (!tls.only("certFile", "keyFile").isPresent()) {
      return null;
    }
    Secret certificate =
        values.as(tls.get("certFile").required(), path -> Secret.certificatesIn(values.path(path)));
    Secret key = values.as(tls.get("keyFile").required(), path -> Secret.inFile(values.path(path)));
    return certificate == null || key == null ? null : new Tls(certificate, key);
  }

  public PemKeyCertOptions pair() {
    return new PemKeyCertOptions()
        .setCertValue(Buffer.buffer(certificate.get()))
        .setKeyValue(Buffer.buffer(key.get()));
  }

  /** Has the server take up renewed files. Vert.x does nothing while they are the same. */
  public void keepRenewed(Vertx vertx, HttpServer server) {
    vertx.setPeriodic(
        RENEWAL_SEEN_MILLIS,
        tick ->
            server
                .updateSSLOptions(new ServerSSLOptions().setKeyCertOptions(pair()))
                .onFailure(
                    e ->
                        LOG.warn(
                            "The renewed certificate or key cannot be used, so the last one stays.")));
  }
}
