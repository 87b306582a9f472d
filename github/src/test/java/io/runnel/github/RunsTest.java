package io.runnel.github;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.runnel.schemas.event.JobUpdate;
import io.runnel.schemas.event.JobUpdate.Source;
import io.runnel.schemas.event.JobUpdate.Status;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RunsTest {
  @ParameterizedTest(name = "job of attempt {0}, run at {1} and completed {2}: {3}")
  @CsvSource({
    "1,1,false,QUEUED",
    "1,1,true,RUN_ENDED",
    "2,1,true,QUEUED",
    "1,2,false,RUN_ENDED",
    "2,2,false,QUEUED",
    "null,2,false,QUEUED",
    "null,2,true,RUN_ENDED"
  })
  void aQueuedJobEndsOnlyWithItsOwnAttempt(String ofJob, int ofRun, boolean completed, Status meant)
      throws IOException {
    assertThat(statuses(ofRun, completed, job(ofJob, "queued"))).containsExactly(meant);
  }

  @Test
  void aJobListedInTwoAttemptsStandsAsInTheLater() throws IOException {
    assertThat(statuses(2, false, job("2", "queued"), job("1", "completed")))
        .containsExactly(Status.QUEUED);
  }

  private static String job(String attempt, String status) {
    return "{\"id\":7,\"run_attempt\":%s,\"status\":\"%s\",\"labels\":[]}"
        .formatted(attempt, status);
  }

  private static List<Status> statuses(int attempt, boolean completed, String... jobs)
      throws IOException {
    byte[] listed = ("{\"jobs\":[" + String.join(",", jobs) + "]}").getBytes(UTF_8);
    HttpServer server =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext(
        "/",
        exchange -> {
          exchange.sendResponseHeaders(200, listed.length);
          exchange.getResponseBody().write(listed);
          exchange.close();
        });
    server.start();
    try {
      Endpoint api = Endpoint.of(URI.create("http://127.0.0.1:" + server.getAddress().getPort()));
      return new GitHub(
              "cloud", api, new Credentials.Token(() -> "t0ken"), new SimpleMeterRegistry())
              .runs("acme/app")
              .jobs(
                  new Runs.Run(1, attempt, completed, "acme/app", false),
                  Source.CHECK,
                  Priority.REPAIR)
              .stream()
              .map(JobUpdate::status)
              .toList();
    } finally {
      server.stop(0);
    }
  }
}
