package io.runnel.github;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpServer;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.runnel.sandbox.Loopback;
import io.runnel.schemas.Scope;
import java.io.IOException;
import java.net.URI;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RunnersTest {
  @AutoClose AutoCloseable stop = () -> {};

  @Test
  void a404ProvesNothingWhileTheRunnersCannotBeListed() throws IOException {
    Runners runners = answering(404, "{\"message\": \"Not Found\"}");

    assertThatThrownBy(() -> runners.delete(7, Priority.REPAIR))
        .isInstanceOf(GitHubException.class);
    assertThatThrownBy(() -> runners.get(7, Priority.REPAIR)).isInstanceOf(GitHubException.class);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{}",
        "{'runners': [null], 'runner': {'id': 7}}",
        "{'runners': [{'id': 7, 'name': 'r'}], 'runner': {}, 'encoded_jit_config': 'x'}"
      })
  void aSuccessThatLacksWhatMattersIsAFailure(String body) throws IOException {
    Runners runners = answering(200, body.replace('\'', '"'));

    for (Runnable call :
        List.<Runnable>of(
            () -> runners.generateJitConfig("r", 1, List.of("linux")),
            () -> runners.find("r", Priority.REPAIR),
            () -> runners.get(7, Priority.REPAIR),
            () -> runners.list(1, Priority.REPAIR))) {
      assertThatThrownBy(call::run).hasMessageContaining("is not the JSON that GitHub sends");
    }
  }

  private Runners answering(int status, String body) throws IOException {
    HttpServer server = HttpServer.create(Loopback.address(0), 0);
    server.createContext(
        "/",
        exchange -> {
          exchange.sendResponseHeaders(status, 0);
          exchange.getResponseBody().write(body.getBytes(UTF_8));
          exchange.close();
        });
    server.start();
    stop = () -> server.stop(0);
    URI url = URI.create("http://" + Loopback.HOST + ":" + server.getAddress().getPort());
    return new GitHub(
            "cloud", Endpoint.of(url), new Credentials.Token(() -> "t"), new SimpleMeterRegistry())
        .runners(new Scope(Scope.Kind.ORGANIZATION, "acme"));
  }
}
