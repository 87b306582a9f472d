package io.runnel.e2e;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;

import io.runnel.sandbox.ChildProcess;
import io.runnel.sandbox.github.Call;
import io.runnel.sandbox.github.Fate;
import io.runnel.sandbox.github.Habits.Flavour;
import io.runnel.sandbox.github.HostedSet;
import io.runnel.sandbox.github.JobSpec;
import io.runnel.sandbox.github.StandInGitHub;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** GitHub's own client, in its example program, against the stand-in GitHub. See {@link Peer}. */
class GoClientTrial {
  private static final JobSpec JOB =
      JobSpec.of("acme/app", "builders", "linux").lasting(ofMillis(50));

  @TempDir Path dir;
  @AutoClose private final StandInGitHub github = StandInGitHub.start();
  @AutoClose private StandInDocker docker;
  @AutoClose private ChildProcess client;

  @BeforeEach
  void startDocker() throws IOException {
    docker = new StandInDocker(github.runners());
    github.scaleSets().habits().holdPollsFor(ofMillis(300));
  }

  @ParameterizedTest
  @CsvSource({
    "ASSIGNING,acme", "ASSIGNING,acme/app", "ASSIGNING,enterprises/acme-inc",
    "ACQUIRING,acme", "ACQUIRING,acme/app", "ACQUIRING,enterprises/acme-inc"
  })
  void itMakesASetRunsJobsThroughExpiringTokensAndCleansUp(Flavour flavour, String scope) {
    github.accounts().addEnterprise("acme-inc", "acme");
    github.scaleSets().habits().flavour(flavour);
    // The client renews a token that has less than a minute left, so it renews at every call.
    github.scaleSets().habits().issueAdminTokensLasting(ofMinutes(1));
    HostedSet set = start(scope, "--token", github.credentials().token());
    assertThat(set.labels()).containsExactly("builders", "linux");
    assertThat(set.capacity()).isEqualTo(4);

    run(10, set);
    github.scaleSets().revokeQueueTokens();
    run(10, set);
    assertThat(github.calls().count(Call.REFRESH_SESSION, 200)).isOne();
    assertThat(github.calls().count(Call.CREATE_ADMIN_TOKEN, 200)).isGreaterThan(20);
    assertThat(github.calls().count(Call.ACQUIRE, 200) > 0).isEqualTo(flavour == Flavour.ACQUIRING);

    Program.find("kill", "install Debian's package procps").output("-INT", client.process().pid());
    assertThat(client.process().onExit().join().exitValue()).as(client.log()).isZero();
    assertThat(github.calls().count(Call.CLOSE_SESSION, 204)).isOne();
    assertThat(github.scaleSets().all()).isEmpty();
    assertThat(github.calls().unknown()).isEmpty();
  }

  @Test
  void itSignsInAsAnAppAndFindsAGroup() {
    long group = github.accounts().putGroup("orgs/acme", "large");
    String installation = "4001";
    github.accounts().addRepository("acme/app", false);
    HostedSet set =
        start(
            "acme",
            "--runner-group=large",
            "--app-client-id=" + github.credentials().appId(),
            "--app-installation-id=" + installation,
            "--app-private-key=" + github.credentials().appPrivateKey());

    assertThat(set.groupId()).isEqualTo(group);
    run(3, set);
  }

  private HostedSet start(String scope, String... more) {
    var args =
        new ArrayList<>(
            List.of(
                "--url=" + github.url() + "/" + scope,
                "--name=builders",
                "--labels=builders,linux",
                "--max-runners=4"));
    args.addAll(List.of(more));
    Program example = Peer.SCALESET_EXAMPLE.program().with("DOCKER_HOST", docker.host());
    client = ChildProcess.start(example.builder(args.toArray()), dir.resolve("client.log"));
    await("it polled", () -> github.scaleSets().all().stream().anyMatch(HostedSet::isPolled));
    return github.scaleSets().named("builders").orElseThrow();
  }

  private void run(int jobs, HostedSet set) {
    IntStream.range(0, jobs).forEach(n -> github.jobs().queue(JOB));
    await(
        "every job had run, and its container was gone",
        () ->
            github.jobs().all().stream().allMatch(job -> job.fate() == Fate.SUCCEEDED)
                && set.isAcknowledged()
                && docker.containers() == 0);
  }

  private void await(String what, BooleanSupplier condition) {
    client.await(what, ofMinutes(1), condition);
  }
}
