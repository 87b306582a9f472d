package io.runnel.cli.hub;

import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.api.BugDetectors;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.runnel.actuator.ServedFleet;
import io.runnel.actuator.pool.Names;
import io.runnel.cli.api.Json;
import io.runnel.cli.config.HubConfig;
import io.runnel.cli.config.Secret;
import io.runnel.github.Credentials;
import io.runnel.github.Endpoint;
import io.runnel.github.GitHub;
import io.runnel.github.GitHubException;
import io.runnel.github.Priority;
import io.runnel.sandbox.github.StandInGitHub;
import io.runnel.schemas.Scope;
import io.runnel.schemas.SetId;
import io.runnel.schemas.event.ClusterReport;
import java.net.URI;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import tools.jackson.core.JacksonException;

/** Lets the fuzzer reach what the hub does with a body, which is private to this package. */
public final class FuzzedGuest {
  private static final HubConfig.Cluster CLUSTER =
      new HubConfig.Cluster("local", Secret.of("token"), List.of("acme"));
  private static final ServedFleet FLEET = new ServedFleet("cloud", List.of(), null);

  /** Well within the stand-in's rate limit, past which no errand would get far. */
  private static final int ERRANDS_PER_STAND_IN = 1_000;

  private static StandInGitHub standIn;
  private static GitHub github;
  private static int errands;

  private FuzzedGuest() {}

  /** Empty if it is refused. */
  public static Optional<ClusterReport> report(byte[] body) {
    try {
      return Optional.of(new Guest(CLUSTER).report(FLEET, body));
    } catch (Refusal refusal) {
      assertThat(refusal.status).isIn(400, 403);
      return Optional.empty();
    }
  }

  public static void errand(byte[] body) {
    try {
      Errand.Request request = Errand.Request.read(body);
      var registrar = new Guest(CLUSTER).registrar(FLEET, github(), request.scope(), request.set());
      assertThat(request.scope().name()).matches("(?i)acme(/[^/]+)?");
      Json.MAPPER.writeValueAsBytes(request.errand().carryOut(registrar));
    } catch (Refusal refusal) {
      assertThat(refusal.status).isIn(400, 403);
    } catch (GitHubException refusal) {
      assertThat(refusal.getMessage()).doesNotContain(standIn.secrets());
    } catch (JacksonException unreadable) { // The hub answers 400.
    }
  }

  public static Stream<byte[]> errands() {
    Scope acme = new Scope(Scope.Kind.ORGANIZATION, "acme");
    String name = "linux" + Names.tagOf(CLUSTER.name()) + "-0123abcd-0123abcd";
    return Stream.of(
            new Errand.Register(name, "Default", List.of("linux")),
            new Errand.Find(name, Priority.START),
            new Errand.ListOffline(),
            new Errand.ListFree(),
            new Errand.HasDropped(name, Instant.EPOCH),
            new Errand.ConfirmAccess(Priority.REPAIR),
            new Errand.Remove(1, Priority.CLEANUP))
        .flatMap(
            errand ->
                Stream.of(
                    new Errand.Request(acme, null, errand),
                    new Errand.Request(acme, SetId.of(acme, null, "builders"), errand)))
        .map(Json.MAPPER::writeValueAsBytes);
  }

  private static GitHub github() {
    if (errands++ % ERRANDS_PER_STAND_IN == 0) {
      Optional.ofNullable(standIn).ifPresent(StandInGitHub::close);
      standIn = StandInGitHub.start();
      URI url = URI.create(standIn.url());
      // Jazzer takes a connection to any other place for a finding.
      var unused =
          BugDetectors.allowNetworkConnections(
              (host, port) ->
                  List.of(url.getHost(), "localhost").contains(host) && port == url.getPort());
      github =
          new GitHub(
              "cloud",
              Endpoint.of(url),
              new Credentials.Token(standIn.credentials()::token),
              new SimpleMeterRegistry());
      standIn.scaleSets().create("orgs/acme", "builders");
    }
    return github;
  }
}
