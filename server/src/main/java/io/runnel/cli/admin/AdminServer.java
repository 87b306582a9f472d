package io.runnel.cli.admin;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.mapping;

import io.runnel.cli.api.Json;
import io.runnel.cli.api.Problem;
import io.runnel.cli.config.AdminConfig;
import io.runnel.cli.config.Tls;
import io.runnel.scaler.NotReadyException;
import io.runnel.schemas.Internal;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import io.vertx.core.WorkerExecutor;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServer;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.core.net.SocketAddress;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import io.vertx.ext.web.handler.BodyHandler;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.Semaphore;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Serves the admin port. Probes are answered on the event loop, so no slow query delays them. */
public final class AdminServer implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(AdminServer.class);
  private static final int MAX_BODY_BYTES = 16 * 1024;
  private static final int MAX_CALLS = 256;
  private static final int MAX_SCANS = 32;
  private static final int WORKERS = 6;
  private static final int SCANNERS = 2;
  private static final String VIEWER = "viewer";
  private static final int IDLE_SECONDS = 120;
  private static final String TEXT = "text/plain; charset=utf-8";
  private static final String METRICS = "text/plain; version=0.0.4; charset=utf-8";
  private static final String MALFORMED =
      "The request is malformed. Check its URL and its headers.";
  private static final String NOTHING_HERE =
      "Nothing is here. This is Runnel's admin port: try /api/v1/status. Webhooks have a port of their own.";

  private final Vertx vertx = Vertx.vertx(new VertxOptions().setEventLoopPoolSize(1));
  private final Lane queries = new Lane("queries", WORKERS, MAX_CALLS);
  private final Lane scans = new Lane("scans", SCANNERS, MAX_SCANS);
  // One at a time, since each holds a second copy of a fleet's state.
  private final Lane replays = new Lane("replays", 1, MAX_SCANS);
  private final Lane scrapes = new Lane("metrics", 1, MAX_CALLS);
  private final Backend backend;
  private final Guard guard;
  private final Router router = Router.router(vertx);
  private int port;

  private record Answer(int status, String type, String body) {
    static Answer json(int status, Record body) {
      return new Answer(status, "application/json", Json.MAPPER.writeValueAsString(body) + "\n");
    }

    static Answer problem(int status, @Nullable String message) {
      return json(status, new Problem(String.valueOf(message)));
    }
  }

  private AdminServer(Backend backend, Guard guard) {
    this.backend = backend;
    this.guard = guard;
    at("/healthz").handler(context -> send(context, new Answer(200, TEXT, "ok\n")));
    at("/readyz").handler(context -> send(context, readiness()));
    at("/metrics")
        .handler(
            context -> scrapes.answer(context, () -> new Answer(200, METRICS, backend.metrics())));
    at("/").handler(context -> send(context, page(context.request())));
    Dashboard.FILES.forEach(
        (path, file) ->
            at(path).handler(context -> send(context, new Answer(200, file.type(), file.text()))));
    // Routes are tried in order, so all that follow are behind the guard.
    router.route().handler(this::admit).failureHandler(context -> send(context, refusal(context)));
    List<Route> routes = new Operations(backend).routes();
    routes.forEach(this::serve);
    routes.stream()
        .collect(groupingBy(Route::path, mapping(route -> route.method().name(), joining(", "))))
        .forEach(this::refuseOtherMethods);
    router.route().handler(context -> context.fail(new Refusal(404, NOTHING_HERE)));
    router.errorHandler(400, context -> send(context, Answer.problem(400, MALFORMED)));
  }

  /** Throws a BindException if the address is taken. Port 0 stands for a free one. */
  public static AdminServer start(
      InetSocketAddress address, @Nullable Supplier<String> token, Backend backend)
      throws IOException {
    return start(address, token, AdminConfig.NONE, backend);
  }

  @Internal
  public static AdminServer start(
      InetSocketAddress address,
      @Nullable Supplier<String> token,
      AdminConfig config,
      Backend backend)
      throws IOException {
    return listen(
        address,
        new Guard(address.getAddress().isLoopbackAddress(), token, config.readers()),
        config.tls(),
        backend);
  }

  static AdminServer listen(InetSocketAddress address, Guard guard, Backend backend)
      throws IOException {
    return listen(address, guard, null, backend);
  }

  private static AdminServer listen(
      InetSocketAddress address, Guard guard, @Nullable Tls tls, Backend backend)
      throws IOException {
    var server = new AdminServer(backend, guard);
    try {
      var options =
          new HttpServerOptions().setHttp2ClearTextEnabled(false).setIdleTimeout(IDLE_SECONDS);
      HttpServer http =
          server
              .vertx
              .createHttpServer(
                  tls == null ? options : options.setSsl(true).setKeyCertOptions(tls.pair()))
              .requestHandler(server.router)
              .exceptionHandler(e -> LOG.debug("A connection to the admin port broke", e))
              .listen(SocketAddress.inetSocketAddress(address))
              .toCompletionStage()
              .toCompletableFuture()
              .join();
      server.port = http.actualPort();
      if (tls != null) {
        tls.keepRenewed(server.vertx, http);
      }
      return server;
    } catch (RuntimeException e) {
      server.close();
      throw e.getCause() instanceof IOException cause
          ? cause
          : tls == null
              ? new IOException(e)
              : new IOException("admin.tls has no certificate and key that can be used", e);
    }
  }

  public int port() {
    return port;
  }

  @Override
  public void close() {
    vertx.close().await();
  }

  private io.vertx.ext.web.Route at(String path) {
    return router.route(path).useNormalizedPath(false);
  }

  private void admit(RoutingContext context) {
    context.put(VIEWER, guard.admit(context.request()));
    context.next();
  }

  /** A browser sends no token by itself, so even a refusal carries the page that asks for it. */
  private Answer page(HttpServerRequest request) {
    int status = 200;
    try {
      var unused = guard.admit(request);
    } catch (Refusal refusal) {
      status = refusal.status();
    }
    return new Answer(status, Dashboard.PAGE.type(), Dashboard.PAGE.text());
  }

  private Answer readiness() {
    List<String> obstacles = backend.obstacles();
    return obstacles.isEmpty()
        ? new Answer(200, TEXT, "ready\n")
        : new Answer(503, TEXT, String.join("\n", obstacles) + "\n");
  }

  private void serve(Route route) {
    var served = at(route.path()).method(route.method());
    if (route.method().equals(HttpMethod.POST)) {
      served.handler(BodyHandler.create(false).setBodyLimit(MAX_BODY_BYTES));
    }
    served.handler(
        context -> {
          Viewer viewer = context.get(VIEWER);
          if (!viewer.isAdmin() && !route.forReaders()) {
            throw new Refusal(
                403, "A reader's token only shows jobs and pools. This needs admin.token.");
          }
          var call =
              new Call(
                  context.pathParams(),
                  context.request().params(),
                  Objects.toString(context.body().buffer(), ""),
                  context.request().remoteAddress().hostAddress(),
                  viewer);
          laneFor(route.cost().apply(call))
              .answer(context, () -> Answer.json(route.status(), route.answer().apply(call)));
        });
  }

  private Lane laneFor(Route.Cost cost) {
    return switch (cost) {
      case QUERY -> queries;
      case SCAN -> scans;
      case REPLAY -> replays;
    };
  }

  private void refuseOtherMethods(String path, String allowed) {
    at(path)
        .handler(
            context -> {
              context.response().putHeader("Allow", allowed);
              throw new Refusal(405, "Use " + allowed.replace(",", " or") + " here.");
            });
  }

  /** Threads and a queue of their own, so that one kind of request cannot starve another. */
  private final class Lane {
    private final WorkerExecutor threads;
    private final Semaphore places;

    Lane(String name, int width, int length) {
      threads = vertx.createSharedWorkerExecutor("admin-" + name, width);
      places = new Semaphore(length);
    }

    void answer(RoutingContext context, Callable<Answer> work) {
      if (!places.tryAcquire()) {
        throw new Refusal(503, "Too many such requests are waiting already. Try again.");
      }
      threads
          .executeBlocking(work, false)
          .andThen(done -> places.release())
          .onComplete(answer -> send(context, answer), context::fail);
    }
  }

  private static Answer refusal(RoutingContext context) {
    Throwable failure = context.failure();
    if (failure instanceof Refusal refusal) {
      return Answer.problem(refusal.status(), refusal.getMessage());
    } else if (failure instanceof NotReadyException || failure instanceof Unavailable) {
      return Answer.problem(503, failure.getMessage());
    } else if (failure instanceof IllegalArgumentException) {
      return Answer.problem(400, failure.getMessage());
    } else if (context.statusCode() == 413) {
      return Answer.problem(413, "A body may have " + MAX_BODY_BYTES + " bytes.");
    } else if (context.statusCode() < 500 || context.response().closed()) {
      return Answer.problem(400, MALFORMED);
    }
    LOG.error("Cannot answer {} {}", context.request().method(), context.request().path(), failure);
    return Answer.problem(500, "Runnel failed to answer. Its log has the cause.");
  }

  private static void send(RoutingContext context, Answer answer) {
    HttpServerResponse response = context.response();
    if (response.ended()) {
      return; // A body that was refused as too long fails again when its sender hangs up.
    }
    if (answer.status() == 401) {
      response.putHeader("WWW-Authenticate", "Bearer realm=\"runnel\"");
    }
    response
        .setStatusCode(answer.status())
        .putHeader("Content-Type", answer.type())
        .putHeader("Runnel-Api", "v1")
        .putHeader("Cache-Control", "no-store")
        .putHeader("X-Content-Type-Options", "nosniff")
        .putHeader("Cross-Origin-Resource-Policy", "same-origin")
        .putHeader("Content-Security-Policy", Dashboard.POLICY)
        .end(answer.body());
  }
}
