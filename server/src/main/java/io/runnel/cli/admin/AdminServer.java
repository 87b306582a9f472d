package io.runnel.cli.admin;

import io.runnel.cli.api.Json;
import io.runnel.cli.api.Problem;
import io.runnel.scaler.NotReadyException;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.core.net.SocketAddress;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.Semaphore;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Serves the admin port. Probes are answered on the event loop, so no slow query delays them. */
public final class AdminServer implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(AdminServer.class);
  private static final int MAX_BODY_BYTES = 16 * 1024;
  private static final int MAX_CALLS = 256;
  private static final int WORKERS = 6;
  private static final int IDLE_SECONDS = 120;
  private static final String TEXT = "text/plain; charset=utf-8";

  private final Vertx vertx =
      Vertx.vertx(new VertxOptions().setEventLoopPoolSize(1).setWorkerPoolSize(WORKERS));
  private final Semaphore calls = new Semaphore(MAX_CALLS);
  private final Backend backend;
  private final Guard guard;
  private final List<Route> routes;
  private int port;

  private record Answer(int status, String type, String body) {
    static Answer json(int status, Record body) {
      return new Answer(status, "application/json", Json.MAPPER.writeValueAsString(body) + "\n");
    }
  }

  private AdminServer(Backend backend, Guard guard) {
    this.backend = backend;
    this.guard = guard;
    this.routes = new Api(backend).routes();
  }

  /** Throws a BindException if the address is taken. Port 0 stands for a free one. */
  public static AdminServer start(
      InetSocketAddress address, @Nullable Supplier<String> token, Backend backend)
      throws IOException {
    return listen(address, new Guard(address.getAddress().isLoopbackAddress(), token), backend);
  }

  static AdminServer listen(InetSocketAddress address, Guard guard, Backend backend)
      throws IOException {
    var server = new AdminServer(backend, guard);
    try {
      server.port =
          server
              .vertx
              .createHttpServer(
                  new HttpServerOptions()
                      .setHttp2ClearTextEnabled(false)
                      .setIdleTimeout(IDLE_SECONDS))
              .requestHandler(server::handle)
              .exceptionHandler(e -> LOG.debug("A connection to the admin port broke", e))
              .listen(SocketAddress.inetSocketAddress(address))
              .toCompletionStage()
              .toCompletableFuture()
              .join()
              .actualPort();
      return server;
    } catch (RuntimeException e) {
      server.close();
      throw e.getCause() instanceof IOException cause ? cause : new IOException(e);
    }
  }

  public int port() {
    return port;
  }

  @Override
  public void close() {
    vertx.close().await();
  }

  private void handle(HttpServerRequest request) {
    Future.succeededFuture(request)
        .compose(this::answer)
        .otherwise(failure -> refuse(request, failure))
        .onSuccess(answer -> send(request.response(), answer));
  }

  private Future<Answer> answer(HttpServerRequest request) {
    return switch (Objects.toString(request.path(), "")) {
      case "/healthz" -> Future.succeededFuture(new Answer(200, TEXT, "ok\n"));
      case "/readyz" -> Future.succeededFuture(readiness());
      case "/metrics" ->
          offLoop(
              () -> new Answer(200, "text/plain; version=0.0.4; charset=utf-8", backend.metrics()));
      case "/" -> Future.succeededFuture(page(request));
      default ->
          Dashboard.file(request.path())
              .map(file -> Future.succeededFuture(new Answer(200, file.type(), file.text())))
              .orElseGet(() -> call(request));
    };
  }

  /** A browser sends no token by itself, so even a refusal carries the page that asks for it. */
  private Answer page(HttpServerRequest request) {
    int status = 200;
    try {
      guard.admit(request);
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

  private Future<Answer> call(HttpServerRequest request) {
    guard.admit(request);
    for (Route route : routes) {
      Matcher path = route.path().matcher(Objects.toString(request.path(), ""));
      if (!path.matches()) {
        continue;
      }
      if (!route.method().equals(request.method())) {
        request.response().putHeader("Allow", route.method().name());
        throw new Refusal(405, "Use " + route.method() + " here.");
      }
      String peer = request.remoteAddress().hostAddress();
      return body(request)
          .map(body -> new Call(path, request.params(), body.toString(), peer))
          .compose(call -> offLoop(() -> Answer.json(route.status(), route.answer().apply(call))));
    }
    throw new Refusal(
        404,
        "Nothing is here. This is Runnel's admin port: try /api/v1/status. Webhooks have a port of their own.");
  }

  private static Future<Buffer> body(HttpServerRequest request) {
    if (!request.method().equals(HttpMethod.POST)) {
      return Future.succeededFuture(Buffer.buffer());
    }
    Buffer body = Buffer.buffer();
    request.handler(
        chunk -> {
          if (body.length() <= MAX_BODY_BYTES) {
            body.appendBuffer(chunk);
          }
        });
    return request
        .end()
        .map(
            ended -> {
              if (body.length() > MAX_BODY_BYTES) {
                throw new Refusal(413, "A body may have " + MAX_BODY_BYTES + " bytes.");
              }
              return body;
            });
  }

  private Future<Answer> offLoop(Callable<Answer> work) {
    if (!calls.tryAcquire()) {
      throw new Refusal(503, MAX_CALLS + " requests are waiting already. Try again.");
    }
    return vertx.executeBlocking(work, false).andThen(done -> calls.release());
  }

  private static Answer refuse(HttpServerRequest request, Throwable failure) {
    int status;
    if (failure instanceof Refusal refusal) {
      status = refusal.status();
    } else if (failure instanceof NotReadyException || failure instanceof Unavailable) {
      status = 503;
    } else if (failure instanceof IllegalArgumentException || request.response().closed()) {
      status = 400;
    } else {
      LOG.error("Cannot answer {} {}", request.method(), request.path(), failure);
      return Answer.json(500, new Problem("Runnel failed to answer. Its log has the cause."));
    }
    return Answer.json(status, new Problem(String.valueOf(failure.getMessage())));
  }

  private static void send(HttpServerResponse response, Answer answer) {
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
