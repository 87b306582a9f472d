package io.runnel.audit.simulation;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.runnel.audit.Script;
import io.runnel.audit.simulation.PodModel.Activity;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class ArcModelTest {
  private static final List<String> LINUX = List.of("linux", "self-hosted");

  private final Timeline time = new Timeline(Script.START);
  private final World world =
      new World(time, new Conditions(ofSeconds(30), 0, 0, Duration.ZERO, true, 1));
  private final PoolModel pool = world.add(Script.POOL, Script.pool(LINUX, 0, 10));

  @BeforeEach
  void install() {
    ArcModel.install(world);
  }

  @Test
  void aSurplusPodGoesWhileItIsStillPending() {
    JobModel job = queue();
    time.runFor(ofSeconds(10));
    assertThat(pool.doing(Activity.STARTING)).hasSize(1);

    world.github.end(job, "cancelled");
    time.runFor(ofSeconds(4));

    assertThat(pool.pods).isEmpty();
  }

  @Test
  void aRunnerWhoseJobHasEndedCountsUntilItsPodHas() {
    JobModel first = queue();
    time.runFor(ofSeconds(50));
    world.github.end(first, "success");
    queue();

    // The batch is at 51 seconds, and the pod ends at 52.
    time.runFor(ofMillis(1500));
    assertThat(pool.created).isOne();
    time.runFor(ofSeconds(1));
    assertThat(pool.created).isEqualTo(2);
  }

  @Test
  void aBusyRunnerThatIsToGoStillKeepsNewOnesFromBeingCreated() {
    queue();
    queue();
    time.runFor(ofSeconds(50));
    PodModel toGo = addBusy("to-go");
    addBusy("newer");
    addBusy("newest");
    time.runFor(ofSeconds(20));

    pool.pods.stream().filter(pod -> pod != toGo).toList().forEach(pool::remove);
    time.runFor(ofMinutes(2));

    assertThat(pool.pods).containsExactly(toGo);
  }

  private JobModel queue() {
    JobModel job = world.github.create("acme/app", LINUX, ofHours(1));
    world.github.queue(job);
    return job;
  }

  private PodModel addBusy(String name) {
    PodModel pod = pool.add(name);
    pod.activity = Activity.BUSY;
    return pod;
  }
}
