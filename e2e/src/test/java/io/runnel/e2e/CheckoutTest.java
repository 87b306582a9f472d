package io.runnel.e2e;

import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.runnel.sandbox.ChildProcess;
import io.runnel.sandbox.ControlPlane;
import io.runnel.sandbox.TestClusters;
import io.runnel.sandbox.github.JobSpec;
import io.runnel.sandbox.github.StandInGitHub;
import java.net.URI;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The manual's commands for a checkout, read from it. Variables move their ports aside. */
class CheckoutTest {
  private static final Pattern COMMAND =
      Pattern.compile("(?m)^(?:\\./runnel|kubectl) (.+?)(?: +#.*)?$");
  private static final String MANUAL =
      Testbed.read(Testbed.ROOT.resolve("docs/install.md"))
          .replaceFirst("(?s).*## From a checkout(.*?)\n## .*", "$1");

  @RegisterExtension final Testbed bed = new Testbed();

  private final Deque<String> commands =
      new ArrayDeque<>(COMMAND.matcher(MANUAL).results().map(line -> line.group(1)).toList());
  private final AdminApi admin = new AdminApi(URI.create("http://" + RunnelProcess.freeAddress()));

  @Test
  void aNewcomerGetsFromATokenToARunningJob() {
    ControlPlane plane = bed.own(TestClusters.start());
    StandInGitHub github = bed.github();
    Program kubectl = Program.kubectl().with("KUBECONFIG", plane.kubeconfig());
    Program runnel =
        Program.runnel()
            .with("GITHUB_URL", github.url())
            .with(MANUAL.replaceFirst("(?s).*export (\\w+)=.*", "$1"), github.credentials().token())
            .with("RUNNEL_ADMIN_ADDR", admin.url().getAuthority())
            .with("RUNNEL_SERVER", admin.url())
            .with("RUNNEL_EMBEDDED_KAFKA_ADDR", RunnelProcess.freeAddress())
            .with("RUNNEL_DATA_DIR", bed.dir().resolve("data"))
            .with("KUBECONFIG", plane.kubeconfig());

    while (!commands.element().equals("run")) {
      kubectl.output(next());
    }
    bed.kubelet(plane, "ci", github).addNode(10);
    bed.own(ChildProcess.start(runnel.builder(next()), bed.dir().resolve("runnel.log")))
        .await("Runnel was ready", ofMinutes(2), admin::isReady);
    long job =
        github
            .jobs()
            .queue(JobSpec.of("acme/app", MANUAL.replaceFirst("(?s).*`runs-on: (\\w+)`.*", "$1")));
    await().untilAsserted(() -> assertThat(admin.pools()).anyMatch(pool -> pool.running() == 1));

    assertThat(runnel.output(next())).containsPattern("acme/builders +open +1 ");
    commands.push(
        commands.remove().replace("JOB_URL", github.url() + "/acme/app/actions/runs/1/job/" + job));
    assertThat(runnel.output(next())).contains("has been running", "in local/ci/builders");
    assertThat(runnel.output(next())).contains("kafka");
    assertThat(commands).isEmpty();
  }

  private Object[] next() {
    return commands.remove().split(" ", -1);
  }
}
