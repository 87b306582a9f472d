package io.runnel.actuator;

import static org.assertj.core.api.Assertions.assertThat;

import io.runnel.actuator.cause.Inquiry;
import io.runnel.actuator.cause.Kubelet;
import io.runnel.actuator.pool.Declaration;
import io.runnel.actuator.pool.PoolFiles;
import io.runnel.actuator.template.Sweeps;
import io.runnel.schemas.Reason;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A pool's decisions with no API server, GitHub, thread or clock. */
class PassTest {
  private final InMemoryMeans world = new InMemoryMeans();
  private final Targets targets = new Targets("runnel", new Sweeps(world.calls::add));
  @TempDir Path folder;
  private Declaration pool;
  private Pass pass;

  @BeforeEach
  void startTwoRunners() throws IOException {
    startTwoRunners("organization: acme");
  }

  private void startTwoRunners(String spec) throws IOException {
    String manifest =
        """
        apiVersion: runnel.io/v1alpha1
        kind: RunnerPool
        metadata: {name: linux, namespace: ci}
        spec: {%s, minRunners: 1, maxRunners: 5, template: {}}
        """
            .formatted(spec);
    Path file = Files.writeString(folder.resolve("pool.yaml"), manifest);
    pool = PoolFiles.read(List.of(file)).pools().get(0);
    world.desired = 2;
    restart();
    assertThat(world.pods).hasSize(2);
  }

  /** A new target, whose janitor sweeps at once. */
  private void restart() {
    Inquiry inquiry = new Inquiry(new Kubelet(world.api(), "ci"), world.newChores());
    pass = new Pass(world, world, targets.create(pool, world), inquiry);
    play(3);
  }

  /** A second for each round: a pass, and then the calls that it asked for. */
  private Summary play(int rounds) {
    Summary summary = pass.run(pool, world::listPods, true, world.now);
    while (!world.calls.isEmpty()) {
      world.calls.remove().run();
    }
    world.now = world.now.plusSeconds(1);
    return rounds == 1 ? summary : play(rounds - 1);
  }

  @Test
  void aRunnerThatGitHubCallsBusyStaysAndAnotherGoes() {
    String first = world.pods.keySet().iterator().next();
    String other = world.pods.keySet().stream().skip(1).findFirst().orElseThrow();
    world.busy.add(first);
    world.desired = 1;
    play(4);
    assertThat(world.pods).containsOnlyKeys(first);
    assertThat(world.actions).containsExactly(other + " " + Reason.SCALED_DOWN);
  }

  @Test
  void thePoolsOfANamespaceShareAListOfSecretsWhileItIsRecent() {
    int first = world.lists;
    assertThat(first).isPositive();

    restart();
    assertThat(world.lists).isEqualTo(first);

    world.now = world.now.plusSeconds(60);
    restart();
    assertThat(world.lists).isEqualTo(2 * first);
  }

  @Test
  void anIdleRunnerOfAScaleSetWakesItsPoolWhenItIsToBeCheckedAgain() throws IOException {
    world.pods.clear();
    world.online = true;
    startTwoRunners("organization: acme, scaleSet: {}");
    world.now = world.now.plus(world.timing().runnerStartTimeout());
    play(1);
    Instant checked = world.now;
    play(2);

    assertThat(world.wishes).contains(checked.plus(world.timing().cleanupAfter()));
  }

  @Test
  void aBusyPodIsProtectedWithOnePatch() {
    String first = world.pods.keySet().iterator().next();
    world.busy.add(first);
    world.desired = 0;
    play(8);
    assertThat(world.patched).containsExactly(first);
  }

  @Test
  void aNotFoundWithoutAccessRemovesNoPodUntilAccessIsBack() {
    world.hasAccess = false;
    world.desired = 0;
    assertThat(play(4).trouble().reason()).isEqualTo(Reason.PERMISSION_MISSING);
    assertThat(world.pods).hasSize(2);

    world.hasAccess = true;
    assertThat(play(15).trouble()).isNull();
    assertThat(world.pods).isEmpty();
  }

  @Test
  void podsThatMayNotBeListedAreUnobservedAndNothingIsWritten() {
    world.seesPods = false;
    world.desired = 4;
    play(3);
    assertThat(world.observed).isFalse();
    assertThat(world.pods).hasSize(2);
  }

  @Test
  void anOrderAboveTheMaximumStartsNoRunnerBeyondIt() {
    world.desired = 7;
    play(3);

    assertThat(world.pods).hasSize(5);
  }

  @Test
  void aHoldRemovesNothingAndFillsTheMinimum() {
    world.holding = true;
    world.desired = 0;
    play(3);
    assertThat(world.pods).hasSize(2);

    world.pods.clear();
    play(3);
    assertThat(world.pods).hasSize(1);
  }
}
