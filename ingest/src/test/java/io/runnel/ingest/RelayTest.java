package io.runnel.ingest;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofHours;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.sun.net.httpserver.HttpServer;
import io.runnel.github.Endpoint;
import io.runnel.github.Hook;
import io.runnel.sandbox.Loopback;
import io.runnel.sandbox.github.Call;
import io.runnel.sandbox.github.Fault;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.json.JsonMapper;

/** Forwarding to a receiver that, like ARC, answers every failure with 500. */
class RelayTest extends AgainstStandIn {
  private final io.runnel.sandbox.github.Hook hook = standIn.addHook("orgs/acme");
  private final StoppedClock clock = new StoppedClock();
  private final Set<Long> failing = ConcurrentHashMap.newKeySet();
  private final List<Long> taken = new CopyOnWriteArrayList<>();
  @TempDir private Path dir;
  private HttpServer receiver;
  private RefusedDeliveries refused;
  @AutoClose private CursorFile cursors;

  @BeforeEach
  void start() throws IOException {
    cursors = new CursorFile(dir.resolve("cursors.json"));
    receiver = HttpServer.create(Loopback.address(0), 0);
    receiver.createContext(
        "/",
        call -> {
          String body = new String(call.getRequestBody().readAllBytes(), UTF_8);
          long job = JsonMapper.shared().readTree(body).at("/workflow_job/id").asLong();
          call.sendResponseHeaders(!failing.contains(job) && taken.add(job) ? 200 : 500, -1);
          call.close();
        });
    receiver.start();
  }

  @AfterEach
  void stop() {
    receiver.stop(0);
  }

  @Test
  void deliveriesThatItFailsOnHoldUpNoOtherAndOutlastARestartAndGitHubsLog() {
    List<Long> jobs = queue(5);
    failing.addAll(jobs.subList(0, 2));
    Puller puller = puller();
    rounds(puller, 12);
    assertThat(taken).isEqualTo(jobs.subList(2, 5));
    for (int tries = 0; tries < 12; tries++) {
      clock.advance(ofHours(2));
      refused.run();
    }

    failing.clear();
    // GitHub's log has lost them by now.
    standIn.calls().failAll(new Fault.Status(404), Call.GET_DELIVERY);
    rounds(puller(), 1);
    refused.run();
    refused.run();

    assertThat(taken).containsExactlyInAnyOrderElementsOf(jobs);
  }

  @Test
  void oneThatCannotBeKeptOnDiskStaysInTheCursor() throws IOException {
    Files.writeString(dir.resolve("refused"), "in the folder's way");
    List<Long> jobs = queue(2);
    failing.add(jobs.get(0));
    rounds(puller(), 4);

    failing.clear();
    rounds(puller(), 1);

    assertThat(taken).containsExactly(jobs.get(1), jobs.get(0));
  }

  @Test
  void whileItFailsOnAllTheyKeepTheirOrderAndWaitNoLongerThanIt() {
    List<Long> jobs = queue(5);
    failing.addAll(jobs);
    Puller puller = puller();
    rounds(puller, 20);

    failing.clear();
    puller.run();

    assertThat(taken).isEqualTo(jobs);
  }

  private List<Long> queue(int jobs) {
    return Stream.generate(this::queue).limit(jobs).peek(job -> settle(hook)).toList();
  }

  private static void rounds(Puller puller, int count) {
    for (int round = 0; round < count; round++) {
      var unused = catchThrowable(puller::run);
    }
  }

  private Puller puller() {
    URI url = URI.create("http://" + Loopback.HOST + ":" + receiver.getAddress().getPort());
    refused =
        new RefusedDeliveries(dir.resolve("refused"), new Relay(Endpoint.of(url), null), clock);
    return new Puller(
        github, Hook.ofOrganization("acme", hook.id()), cursors, refused, null, clock);
  }
}
