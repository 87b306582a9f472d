package io.runnel.cli.demo;

import io.runnel.cli.command.AdminClient;
import io.runnel.cli.command.Console;
import io.runnel.cli.command.Subcommand;
import io.runnel.cli.logging.Logging;
import io.runnel.cli.run.Server;
import io.runnel.schemas.Internal;
import io.runnel.schemas.Timing;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CancellationException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "demo",
    description = {
      "Watch Runnel scale: the real services and a real broker, against stand-ins for GitHub and a cluster.",
      "It stays on loopback and leaves nothing behind. Of --config it takes only the timing."
    })
@Internal
public final class DemoCommand extends Subcommand {
  private static final Duration TIME_TO_READ = Duration.ofMillis(1_500);
  private static final String OWN_JOB =
      "{\"action\":\"queued\",\"workflow_job\":{\"id\":42,\"run_id\":1,\"name\":\"my job\",\"status\":\"queued\","
          + "\"labels\":[\"self-hosted\",\"large\"]},\"repository\":{\"full_name\":\"acme/app\",\"private\":true}}";

  @Option(names = "--once", description = "Play, print the outcome and exit.")
  boolean once;

  @Option(
      names = "--json",
      description = "Print the outcome as JSON, and the play on standard error.")
  boolean json;

  @Override
  protected Logging.Detail usualLogLevel() {
    return Logging.Detail.WARN;
  }

  @Override
  protected int run(Console console) throws InterruptedException {
    Timing timing = config().timing();
    Console narrator = json ? stderr() : console;
    narrator.line(
        "Runnel's real ingest, scaler and actuator are starting, on a real embedded Kafka broker.");
    narrator.line("GitHub and the Kubernetes cluster, with ARC in it, are stand-ins on loopback.");
    stop().heed();
    try (DemoStage stage = new DemoStage();
        Server server = new Server(stage.plan(timing), stop().asked())) {
      server.start();
      if (stop().asked().isDone()) {
        stop().await();
        return 0;
      }
      var play =
          new DemoPlay(
              stage,
              new AdminClient(URI.create(server.adminUrl()), null, null, null),
              narrator,
              stop().asked(),
              once ? Duration.ZERO : TIME_TO_READ);
      DemoPlay.Outcome outcome = play.play(URI.create(server.webhookUrl() + "/webhook/demo"));
      if (json) {
        console.json(outcome);
      }
      if (!once) {
        invite(narrator, server, stage.addressOf(outcome.jobs().get(0)));
        play.keepWatching();
      }
    } catch (CancellationException e) {
      stop().await();
    }
    return 0;
  }

  private static void invite(Console console, Server server, String firstJob) {
    String ask =
        server.adminUrl().endsWith(":" + DemoStage.ADMIN_PORT)
            ? ""
            : " --server " + server.adminUrl();
    console.blank();
    console.line("Your turn. In another terminal, send a signed webhook of your own:");
    console.blank();
    console.line(
        ("  body='%s'; curl -s %s/webhook/demo -H 'X-GitHub-Event: workflow_job' -H 'Content-Type: application/json'"
                + " -H \"X-Hub-Signature-256: sha256=$(printf %%s \"$body\" | openssl dgst -sha256 -hmac %s | sed 's/.* //')\" -d \"$body\"")
            .formatted(OWN_JOB, server.webhookUrl(), DemoStage.SECRET));
    console.blank();
    console.line("Then watch the dashboard at " + server.adminUrl() + ", or ask Runnel:");
    console.blank();
    for (String command : List.of("status", "explain 42", "explain " + firstJob, "doctor")) {
      console.line("  ./runnel " + command + ask);
    }
    console.blank();
    console.line("Changes appear below. Ctrl-C ends the demo.");
  }
}
