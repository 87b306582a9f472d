package io.runnel.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpServer;
import io.runnel.sandbox.Loopback;
import io.runnel.sandbox.github.Interruption;
import io.runnel.sandbox.github.Runners;
import java.io.IOException;
import java.util.function.Function;

/** How {@code src/test/sh/run.sh} reaches the stand-in GitHub, at the URL in RUNNER_SERVICE. */
final class RunnerService implements AutoCloseable {
  private final HttpServer server = HttpServer.create(Loopback.address(0), 0);

  RunnerService(Runners runners) throws IOException {
    answer("/connect", config -> runners.connect(config, "a container").orElseThrow().id());
    answer("/registered", id -> runners.get(Long.parseLong(id)).isPresent());
    answer(
        "/disconnect",
        id -> {
          runners.disconnect(Long.parseLong(id), Interruption.Cause.POD_DELETED);
          return "Stopped";
        });
    server.start();
  }

  String url() {
    return "http://" + Loopback.HOST + ":" + server.getAddress().getPort();
  }

  private void answer(String path, Function<String, ?> answer) {
    server.createContext(
        path,
        exchange -> {
          try (exchange) {
            String asked = new String(exchange.getRequestBody().readAllBytes(), UTF_8);
            byte[] body = answer.apply(asked).toString().getBytes(UTF_8);
            exchange.sendResponseHeaders(200, body.length);
            exchange.getResponseBody().write(body);
          }
        });
  }

  @Override
  public void close() {
    server.stop(0);
  }
}
