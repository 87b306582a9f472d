package io.runnel.ingest;

import static java.time.Duration.ofMillis;
import static org.awaitility.Awaitility.await;

import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.runnel.github.Credentials;
import io.runnel.github.Endpoint;
import io.runnel.github.GitHub;
import io.runnel.sandbox.github.Hook;
import io.runnel.sandbox.github.JobSpec;
import io.runnel.sandbox.github.StandInGitHub;
import java.net.URI;
import java.time.Clock;
import java.util.List;
import org.junit.jupiter.api.AutoClose;

/** A stand-in GitHub, a client of it, and a log in memory. */
abstract class AgainstStandIn {
  static final JobSpec JOB = JobSpec.of("acme/app", "self-hosted");

  @AutoClose final StandInGitHub standIn = StandInGitHub.start();
  final SimpleMeterRegistry meters = new SimpleMeterRegistry();
  final MemoryEvents events = new MemoryEvents();
  final Appender updates = new Appender("cloud", events, meters);
  final GitHub github = client(new Credentials.Token(standIn.credentials()::token));

  final GitHub client(Credentials credentials) {
    return new GitHub("cloud", Endpoint.of(URI.create(standIn.url())), credentials, meters);
  }

  final long queue() {
    return standIn.jobs().queue(JOB);
  }

  final void startRunner(String name) {
    standIn.runners().connect(standIn.runners().register("orgs/acme", name, "self-hosted").id());
  }

  static void settle(Hook hook) {
    await().pollInterval(ofMillis(5)).until(hook::isQuiet);
  }

  static URI urlOf(WebhookServer server) {
    return URI.create("http://127.0.0.1:" + server.port() + "/");
  }

  final WebhookServer listen(String secret) {
    return new WebhookServer(
        new Ingest.Options("127.0.0.1", 0, false),
        List.of(new FleetSources("cloud", List.of(() -> secret), null, null, null)),
        events,
        meters,
        Clock.systemUTC());
  }
}
