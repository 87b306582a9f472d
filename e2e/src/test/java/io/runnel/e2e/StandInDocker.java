package io.runnel.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.runnel.sandbox.Loopback;
import io.runnel.sandbox.github.Interruption;
import io.runnel.sandbox.github.Runners;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import tools.jackson.databind.json.JsonMapper;

/** As much of Docker's API as it takes to start and remove runners, which it plays at GitHub. */
final class StandInDocker implements AutoCloseable {
  private final Runners runners;
  private final HttpServer server = HttpServer.create(Loopback.address(0), 0);
  private final Map<String, String> configs = new ConcurrentHashMap<>();

  StandInDocker(Runners runners) throws IOException {
    this.runners = runners;
    server.createContext("/", this::serve);
    server.start();
  }

  /** The value for DOCKER_HOST. */
  String host() {
    return "tcp://" + Loopback.HOST + ":" + server.getAddress().getPort();
  }

  int containers() {
    return configs.size();
  }

  /** A container's id is its name, which is its runner's too. */
  private void serve(HttpExchange exchange) throws IOException {
    String[] path = exchange.getRequestURI().getPath().split("/containers/", 2);
    String container = path.length == 1 ? "" : path[1].replace("/start", "");
    String answer = "";
    if (container.equals("create")) {
      String name = exchange.getRequestURI().getQuery().replace("name=", "");
      String variable =
          JsonMapper.shared().readTree(exchange.getRequestBody()).at("/Env/0").asString();
      configs.put(name, variable.split("=", 2)[1]);
      answer = "{\"Id\":\"" + name + "\"}";
    } else if (exchange.getRequestMethod().equals("DELETE")) {
      configs.remove(container);
      runners
          .named(container)
          .ifPresent(runner -> runners.disconnect(runner.id(), Interruption.Cause.POD_DELETED));
    } else if (!container.isEmpty()) {
      runners.connect(configs.get(container), container);
    }
    exchange.getResponseHeaders().set("Api-Version", "1.45");
    exchange.sendResponseHeaders(200, answer.isEmpty() ? -1 : answer.length());
    exchange.getResponseBody().write(answer.getBytes(UTF_8));
    exchange.close();
  }

  @Override
  public void close() {
    server.stop(0);
  }
}
