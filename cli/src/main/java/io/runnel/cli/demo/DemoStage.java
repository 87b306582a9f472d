package io.runnel.cli.demo;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofSeconds;
import static java.util.Objects.requireNonNull;

import io.runnel.actuator.ActuatorOptions;
import io.runnel.cli.command.Failure;
import io.runnel.cli.config.Config;
import io.runnel.cli.config.FleetConfig;
import io.runnel.cli.config.Secret;
import io.runnel.cli.run.Plan;
import io.runnel.cli.run.Role;
import io.runnel.github.Credentials;
import io.runnel.github.Endpoint;
import io.runnel.github.Hook;
import io.runnel.ingest.FleetSources;
import io.runnel.sandbox.Loopback;
import io.runnel.sandbox.cluster.InMemoryApiServer;
import io.runnel.sandbox.cluster.StandInArc;
import io.runnel.sandbox.cluster.StandInKubelet;
import io.runnel.sandbox.github.Job;
import io.runnel.sandbox.github.StandInGitHub;
import io.runnel.schemas.Timing;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.EnumSet;
import java.util.List;
import org.apache.kafka.common.utils.Utils;

/** The demo's surroundings: a stand-in GitHub, a stand-in cluster with pools, and a directory. */
final class DemoStage implements AutoCloseable {
  static final String SECRET = "demo-secret";
  static final int ADMIN_PORT = 8080;
  static final Duration POD_START = Duration.ofMillis(500);
  private static final String NAMESPACE = "ci";
  private static final String ORGANIZATION = "orgs/acme";

  final StandInGitHub github = StandInGitHub.start();
  final InMemoryApiServer cluster = InMemoryApiServer.start();
  final StandInKubelet kubelet = StandInKubelet.start(cluster.client(), NAMESPACE, github);
  private final StandInArc arc = StandInArc.start(cluster.client(), NAMESPACE, github);
  final io.runnel.sandbox.github.Hook hook = github.addHook(ORGANIZATION).active(false);
  private final Path directory;

  DemoStage() {
    kubelet.addNode(100);
    kubelet.startPodsAfter(POD_START);
    try (InputStream pools =
        requireNonNull(DemoStage.class.getResourceAsStream("demo-pools.yaml"))) {
      cluster.apply(NAMESPACE, new String(pools.readAllBytes(), UTF_8));
      directory = Files.createTempDirectory("runnel-demo-");
    } catch (IOException e) {
      throw Failure.failed("The demo needs a temporary directory: " + e.getMessage());
    }
  }

  Plan plan(Timing timing) {
    var fleet =
        new FleetConfig(
            "demo",
            Endpoint.of(URI.create(github.url())),
            List.of(Secret.of(SECRET)),
            new Credentials.Token(Secret.of(github.credentials().token())),
            List.of(),
            new FleetSources.Pull(ofSeconds(5), List.of(Hook.ofOrganization("acme", hook.id()))),
            null);
    return new Plan(
        EnumSet.allOf(Role.class),
        new Config(Config.DEFAULTS.kafka(), null, List.of(fleet), timing, List.of()),
        List.of(fleet),
        new Plan.Storage(null, "runnel", directory),
        new Plan.Ports(usualOrFree(8000), false, usualOrFree(ADMIN_PORT), usualOrFree(9092)),
        new ActuatorOptions("local", cluster.client(), NAMESPACE, true, null, false, timing));
  }

  /** Until this is called, GitHub sends no webhook. */
  void deliverTo(URI webhook) {
    hook.deliverTo(webhook, SECRET).active(true);
  }

  /** The job's page, as GitHub would have it. */
  String addressOf(long id) {
    Job job = github.jobs().get(id);
    return "%s/%s/actions/runs/%d/job/%d"
        .formatted(github.url(), job.spec().repository(), job.runId(), id);
  }

  /** The pods that the cluster has bound to a node, running or not. */
  long podsOf(String pool) {
    return cluster.client().pods().inNamespace(NAMESPACE).list().getItems().stream()
        .filter(
            pod ->
                pod.getMetadata().getName().startsWith(pool) && pod.getSpec().getNodeName() != null)
        .count();
  }

  @Override
  public void close() {
    arc.close();
    kubelet.close();
    cluster.close();
    github.close();
    try {
      Utils.delete(directory.toFile());
    } catch (IOException e) {
      throw Failure.failed("Cannot remove " + directory + ": " + e.getMessage());
    }
  }

  private static InetSocketAddress usualOrFree(int port) {
    try (var usual = new ServerSocket(port, 1, Loopback.address(port).getAddress())) {
      return Loopback.address(usual.getLocalPort());
    } catch (IOException e) {
      return Loopback.address(0);
    }
  }
}
