package io.runnel.cli.hub;

import io.micrometer.core.instrument.MeterRegistry;
import io.runnel.cli.api.Json;
import io.runnel.cli.config.HubConfig;
import io.runnel.cli.config.Tls;
import io.runnel.github.GitHubException;
import io.runnel.github.RateLimitedException;
import io.runnel.schemas.Finding;
import io.runnel.schemas.Internal;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpServer;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.core.net.SocketAddress;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import io.vertx.ext.web.handler.BodyHandler;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.BiFunction;
import javax.net.ssl.SSLException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tools.jackson.core.JacksonException;

/** The hub's port. No body is read before its sender's token has been accepted. */
@Internal
public final class HubServer implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(HubServer.class);
  private static final int MAX_BODY_BYTES = 900_000;
  private static final int WORKERS = 128;

  /** Longer than an Ingress keeps a connection, so that it is the one to close it. */
  private static final int IDLE_SECONDS = 75;

  private static final String GUEST = "guest";

  private final Vertx vertx =
      Vertx.vertx(new VertxOptions().setEventLoopPoolSize(1).setWorkerPoolSize(WORKERS));
  private final Map<String, Guest> guests = new TreeMap<>();
  private final MeterRegistry meters;
  private final String version;
  private final Hub hub;
  private final HttpServer server;
  private volatile Instant handshakeFailedAt = Instant.MIN;

  /** Throws if the address is taken, or the certificate and key cannot be used. */
  public HubServer(
      InetSocketAddress address,
      HubConfig config,
      Hub.Served served,
      String version,
      MeterRegistry meters)
      throws IOException {
    this.meters = meters;
    this.version = version;
    config.clusters().forEach(cluster -> guests.put(cluster.name(), new Guest(cluster)));
    Context loop = vertx.getOrCreateContext();
    hub = new Hub(loop, served, guests.keySet());
    Tls tls = config.tls();
    var options =
        new HttpServerOptions().setHttp2ClearTextEnabled(false).setIdleTimeout(IDLE_SECONDS);
    server =
        vertx
            .createHttpServer(
                tls == null ? options : options.setSsl(true).setKeyCertOptions(tls.pair()))
            .requestHandler(router())
            .exceptionHandler(this::dropped);
    try {
      server
          .listen(SocketAddress.inetSocketAddress(address))
          .toCompletionStage()
          .toCompletableFuture()
          .join();
    } catch (RuntimeException e) {
      close();
      throw e.getCause() instanceof IOException cause
          ? cause
          : new IOException("hub.tls has no certificate and key that can be used", e);
    }
    if (tls != null) {
      tls.keepRenewed(vertx, server);
    }
  }

  public int port() {
    return server.actualPort();
  }

  public List<Finding> findings() {
    List<Finding> findings = new ArrayList<>(guests.values().stream().map(Guest::finding).toList());
    if (handshakeFailedAt.isAfter(Instant.now().minus(Duration.ofMinutes(2)))) {
      findings.add(
          Finding.warning(
              "hub: certificate",
              "A TLS handshake has lately failed.",
              "If that was a cluster, give it https:// and the hub's CA, under a name that the certificate has."));
    }
    return findings;
  }

  @Override
  public void close() {
    hub.close();
    vertx.close().await();
  }

  private Router router() {
    Router router = Router.router(vertx);
    var body = BodyHandler.create(false).setBodyLimit(MAX_BODY_BYTES).setMergeFormAttributes(false);
    router.route().handler(this::admit).failureHandler(this::refuse);
    router
        .get(Routes.ROOT + Routes.SETTINGS)
        .handler(
            call -> answer(call, (guest, none) -> Future.succeededFuture(hub.settings(guest))));
    router
        .get(path(Routes.COMMANDS))
        .handler(
            call ->
                answer(
                    call,
                    (guest, fleet) -> {
                      hub.announce(
                          guest,
                          word(call, Routes.PROCESS),
                          word(call, Routes.VERSION),
                          format(call));
                      return hub.commands(
                          guest, fleet, offset(call, "from"), offset(call, "risesFrom"));
                    }));
    router
        .post(path(Routes.REPORTS))
        .handler(body)
        .handler(
            call ->
                answer(
                    call, (guest, fleet) -> hub.report(guest, fleet, bytes(call), format(call))));
    router
        .post(path(Routes.RUNNERS))
        .handler(body)
        .handler(call -> answer(call, (guest, fleet) -> hub.run(guest, fleet, bytes(call))));
    router
        .route()
        .handler(
            call ->
                call.fail(
                    new Refusal(
                        404,
                        "The hub, of version "
                            + version
                            + ", has no such route. Its URL has no path.")));
    return router;
  }

  private static String path(String route) {
    return Routes.ROOT + Routes.of(":fleet", route);
  }

  private void admit(RoutingContext call) {
    Guest guest = guests.get(word(call, Routes.CLUSTER));
    if (guest != null) {
      call.put(GUEST, guest);
    }
    proved(call).enter();
    call.addEndHandler(ended -> Objects.requireNonNull(guest).leave());
    call.next();
  }

  /** An unknown name gets the same answer as a wrong token, so that names cannot be guessed. */
  private static Guest proved(RoutingContext call) {
    Guest guest = call.get(GUEST);
    if (guest == null || !guest.isProvedBy(call.request().getHeader("Authorization"))) {
      throw new Refusal(401, "The hub has no cluster of that name with that token.");
    }
    return guest;
  }

  private void answer(
      RoutingContext call, BiFunction<Guest, String, Future<? extends Record>> work) {
    work.apply(call.get(GUEST), Objects.toString(call.pathParam("fleet"), ""))
        // It may have been revoked while its poll was held.
        .map(
            answer -> {
              var unused = proved(call);
              return answer;
            })
        .onComplete(answer -> send(call, 200, answer), call::fail);
  }

  private void refuse(RoutingContext call) {
    Throwable failure = call.failure();
    if (failure instanceof GitHubException e) {
      Instant retryAt = e instanceof RateLimitedException limited ? limited.retryAt() : null;
      // Not 502, which an Ingress may retry, or answer with a page of its own.
      send(call, 424, new Routes.Problem(String.valueOf(e.getMessage()), e.status(), retryAt));
      return;
    }
    Refusal refusal;
    if (failure instanceof Refusal known) {
      refusal = known;
    } else if (call.statusCode() == 413) {
      refusal = new Refusal(413, "A request to the hub may have " + MAX_BODY_BYTES + " bytes.");
    } else if (failure instanceof JacksonException
        || failure instanceof NumberFormatException
        || call.statusCode() < 500) {
      refusal = new Refusal(400, "The hub, of version " + version + ", cannot read this request.");
    } else {
      LOG.warn("The hub could not carry out a request", failure);
      refusal = new Refusal(500, "The hub failed to answer. Its log has the cause.");
    }
    Guest guest = call.get(GUEST);
    if (guest != null && refusal.status != 503) {
      guest.refused(refusal);
    }
    send(
        call, refusal.status, new Routes.Problem(String.valueOf(refusal.getMessage()), null, null));
  }

  private void send(RoutingContext call, int status, Record body) {
    if (call.response().ended() || call.response().closed()) {
      return;
    }
    Guest guest = call.get(GUEST);
    meters
        .counter(
            "runnel_hub_requests",
            "cluster",
            guest == null ? "" : guest.cluster.name(),
            "status",
            Integer.toString(status))
        .increment();
    call.response()
        .setStatusCode(status)
        .putHeader("Content-Type", "application/json")
        .putHeader("Cache-Control", "no-store")
        .putHeader(Routes.VERSION, version)
        .end(Buffer.buffer(Json.MAPPER.writeValueAsBytes(body)));
  }

  private void dropped(Throwable cause) {
    if (cause instanceof SSLException || cause.getCause() instanceof SSLException) {
      handshakeFailedAt = Instant.now();
    }
    LOG.debug("A connection to the hub broke: {}", cause.toString());
  }

  private static String word(RoutingContext call, String header) {
    String text = Objects.toString(call.request().getHeader(header), "");
    return text.matches(Routes.WORD) ? text : "?";
  }

  private static int format(RoutingContext call) {
    String number = word(call, Routes.FORMAT);
    return number.matches("\\d{1,4}") ? Integer.parseInt(number) : 1;
  }

  private static long offset(RoutingContext call, String name) {
    return Long.parseLong(call.request().getParam(name, "0"));
  }

  private static byte[] bytes(RoutingContext call) {
    Buffer body = call.body().buffer();
    return body == null ? new byte[0] : body.getBytes();
  }
}
