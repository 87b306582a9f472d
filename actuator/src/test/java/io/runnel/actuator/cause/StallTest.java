package io.runnel.actuator.cause;

import static io.runnel.schemas.RunnerPhase.GONE;
import static io.runnel.schemas.RunnerPhase.READY;
import static io.runnel.schemas.RunnerPhase.STARTING;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.runnel.actuator.cluster.Api;
import io.runnel.actuator.cluster.RunnerPod;
import io.runnel.actuator.cluster.Setback;
import io.runnel.actuator.cluster.Setback.State;
import io.runnel.actuator.link.Standing;
import io.runnel.actuator.pool.Declaration;
import io.runnel.actuator.pool.Declarations;
import io.runnel.actuator.pool.Kind;
import io.runnel.actuator.pool.Manifests;
import io.runnel.actuator.target.Situation;
import io.runnel.actuator.yaml.Problems;
import io.runnel.schemas.Pod;
import io.runnel.schemas.RunnerPhase;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class StallTest {
  private static final Instant START = Instant.parse("2026-05-04T12:00:00Z");
  private static final Manifests NONE =
      new Manifests() {
        @Override
        public JsonNode get(Kind kind, String namespace, String name) {
          return null;
        }

        @Override
        public Collection<JsonNode> list(Kind kind, String namespace) {
          return List.of();
        }
      };

  private final Stall stall = new Stall();
  private Declaration pool = pool("'targetRef': {'kind': 'RunnerDeployment', 'name': 'linux'}");

  @Test
  void aFailedPullGetsAMomentToPass() {
    assertThat(at(9, waiting("a", "ErrImagePull"))).isNull();
    assertThat(at(10, waiting("a", "ErrImagePull"))).contains("ErrImagePull");
    assertThat(at(11, pod("a", READY, null))).isNull();
  }

  @Test
  void theBackOffAndOtherPodsDoNotRewordTheTrouble() {
    String first = at(10, waiting("a", "ErrImagePull"));

    assertThat(at(11, waiting("a", "ImagePullBackOff"))).isEqualTo(first);
    assertThat(at(12, waiting("b", "ErrImagePull"))).isEqualTo(first);
  }

  @Test
  void theTroubleOutlastsItsPodsForAWhileThoughOlderOnesRun() {
    RunnerPod old = pod("old", READY, null);
    at(0, old);
    at(10, old, waiting("a", "ErrImagePull"));

    assertThat(at(189, old)).isNotNull();
    assertThat(at(190, old)).isNull();
  }

  @Test
  void anotherTemplateGetsAFreshStart() {
    pool = pool("'template': {}");
    at(10, waiting("a", "ErrImagePull"));

    pool = pool("'template': {'spec': {}}");

    assertThat(at(11)).isNull();
  }

  @Test
  void aCrashLoopIsNotOverEachTimeItsContainerRuns() {
    String first = at(20, pod("a", STARTING, exit(State.RESTARTING, 1, 3, 20)));
    RunnerPod again = pod("a", READY, exit(State.RESTARTED, 1, 3, 40));

    assertThat(at(40, again)).isNotNull().isEqualTo(first);
    assertThat(at(55, again)).isEqualTo(first);
    assertThat(at(56, again)).isNull();
  }

  @Test
  void aRunnerThatRestartsAfterEachJobIsNotCrashing() {
    assertThat(at(60, pod("a", STARTING, exit(State.RESTARTING, 0, 20, 60)))).isNull();
  }

  @Test
  void oneOfArcsPodsMayFailButTwoAreATrouble() {
    assertThat(at(5, pod("a", GONE, exit(State.ENDED, 1, 3, 5)))).isNull();
    assertThat(at(9, pod("b", GONE, exit(State.ENDED, 1, 3, 9)))).contains("exit code 1");
    assertThat(at(11, pod("c", READY, null))).isNotNull();
  }

  private String at(int second, RunnerPod... pods) {
    Standing standing = new Standing(true, null, Map.of(), 0);
    stall.see(new Situation(pool, List.of(pods), 0, standing, 0, START.plusSeconds(second)));
    return stall.trouble() == null ? null : stall.trouble().message();
  }

  private static Declaration pool(String runners) {
    String json = "{'spec': {'organization': 'acme', 'maxRunners': 3, " + runners + "}}";
    return new Declarations(NONE, "local", false)
        .read(Kind.RUNNER_POOL, Api.JSON.readTree(json.replace('\'', '"')), "ci", new Problems());
  }

  private static Setback exit(State state, int code, int lasted, int at) {
    return new Setback(
        state,
        "runner",
        "Error",
        "",
        new Setback.Exit(code, ofSeconds(lasted), START.plusSeconds(at)));
  }

  private static RunnerPod waiting(String name, String reason) {
    return pod(name, STARTING, new Setback(State.WAITING, "runner", reason, "in " + name, null));
  }

  private static RunnerPod pod(String name, RunnerPhase phase, Setback setback) {
    Pod pod = new Pod(name, name, "node", "image");
    return new RunnerPod(
        pod, Map.of(), Map.of(), List.of(), null, START, null, phase, null, null, setback);
  }
}
