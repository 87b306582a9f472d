package io.runnel.e2e;

import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.runnel.sandbox.ChildProcess;
import io.runnel.sandbox.ControlPlane;
import io.runnel.sandbox.TestClusters;
import java.net.URI;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The README's commands, read from it and run in its order. Variables move their ports aside. */
class ReadmeTest {
  private static final Pattern COMMAND = Pattern.compile("(?m)^\\./runnel (.+?)(?: +#.*)?$");
  private static final String README = Testbed.read(Testbed.ROOT.resolve("README.md"));

  @RegisterExtension final Testbed bed = new Testbed();
  private final Deque<String> commands =
      new ArrayDeque<>(COMMAND.matcher(README).results().map(line -> line.group(1)).toList());
  private final String webhooks = RunnelProcess.freeAddress();
  private final AdminApi admin = new AdminApi(URI.create("http://" + RunnelProcess.freeAddress()));
  private final String secret =
      README.replaceFirst("(?s).*export GITHUB_WEBHOOK_SECRET_TOKEN=(\\S+).*", "$1");

  @Test
  void aNewcomerGetsFromManifestsToAScaledCluster() {
    ControlPlane plane = Testbed.withCrds(bed.own(TestClusters.start()));
    Program runnel =
        Program.runnel()
            .with("GITHUB_WEBHOOK_SECRET_TOKEN", secret)
            .with("RUNNEL_WEBHOOK_ADDR", webhooks)
            .with("RUNNEL_ADMIN_ADDR", admin.url().getAuthority())
            .with("RUNNEL_SERVER", admin.url())
            .with("RUNNEL_EMBEDDED_KAFKA_ADDR", RunnelProcess.freeAddress())
            .with("RUNNEL_DATA_DIR", bed.dir().resolve("data"))
            .with("KUBECONFIG", plane.kubeconfig());

    assertThat(commands.remove()).as("which DistributionTest runs").isEqualTo("demo");
    assertThat(runnel.output(next())).contains("ci/build");

    ChildProcess dryRun = startAndQueueAJob(runnel);
    dryRun.process().toHandle().destroy();
    assertThat(dryRun.process().onExit().join().exitValue()).isZero();

    Program kubectl = Program.kubectl().with("KUBECONFIG", plane.kubeconfig());
    kubectl.output("create", "namespace", "ci");
    kubectl.output("apply", "-f", "examples/arc-adoption.yaml");
    startAndQueueAJob(runnel);
    await()
        .until(
            () ->
                kubectl.output(
                    "-n",
                    "ci",
                    "get",
                    "horizontalrunnerautoscaler/build",
                    "-o",
                    "jsonpath={.spec.capacityReservations[0].replicas}"),
            "1"::equals);

    assertThat(runnel.output(next())).contains("local/ci/build", "1 reserved");
    assertThat(runnel.output(next())).contains("A runner is reserved in local/ci/build");
    assertThat(runnel.output(next())).contains("kafka");
    assertThat(commands).isEmpty();
  }

  private ChildProcess startAndQueueAJob(Program runnel) {
    ChildProcess server =
        bed.own(ChildProcess.start(runnel.builder(next()), bed.dir().resolve("runnel.log")));
    server.await("Runnel was ready", ofMinutes(2), admin::isReady);
    String job = new Payloads().body(42, "build");
    assertThat(
            Http.deliver(URI.create("http://" + webhooks), secret, "workflow_job", job)
                .statusCode())
        .isEqualTo(202);
    await().untilAsserted(() -> assertThat(admin.pool("build").desired()).isEqualTo(2));
    return server;
  }

  private Object[] next() {
    return commands.remove().split(" ", -1);
  }
}
