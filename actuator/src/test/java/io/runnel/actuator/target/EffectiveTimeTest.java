package io.runnel.actuator.target;

import static org.assertj.core.api.Assertions.assertThat;

import io.runnel.actuator.cluster.Api;
import io.runnel.actuator.cluster.RunnerPod;
import io.runnel.actuator.link.Standing;
import io.runnel.actuator.pool.Declaration;
import io.runnel.actuator.pool.Kind;
import io.runnel.schemas.Pod;
import io.runnel.schemas.PoolSpec;
import io.runnel.schemas.Reason;
import io.runnel.schemas.RunnerPhase;
import io.runnel.schemas.command.Command;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class EffectiveTimeTest {
  private static final Instant WRITTEN = Instant.parse("2026-05-04T12:00:00Z");
  private static final Instant STAMP = WRITTEN.plusSeconds(2);

  private final EffectiveTime effectiveTime = new EffectiveTime();

  @Test
  void aStampThatNoPodHasOutrunIsRenewedAfterAMinute() {
    assertThat(renewalBeside(pod(WRITTEN.minusSeconds(1)))).isEqualTo(WRITTEN.plusSeconds(60));
  }

  @Test
  void oneThatAPodHasOutrunIsRenewedSoonEvenIfThatPodHasGone() {
    assertThat(renewalBeside(pod(WRITTEN))).isEqualTo(WRITTEN.plusSeconds(10));
    assertThat(renewalBeside()).isEqualTo(WRITTEN.plusSeconds(10));
  }

  private Instant renewalBeside(RunnerPod... pods) {
    var runners = new PoolSpec.Runners(true, "linux-", ".*");
    var limits = new PoolSpec.Limits(0, 9, 0, null);
    var spec =
        new PoolSpec(
            "",
            null,
            null,
            List.of(),
            List.of(),
            runners,
            limits,
            List.of(),
            0,
            1,
            Duration.ZERO,
            null,
            false,
            0);
    var pool =
        new Declaration(
            Kind.RUNNER_POOL, Api.JSON.createObjectNode(), "ci", "linux", null, spec, null, null);
    var waiting = new Command.Scale(pool.id("local"), 2, 0, 2, WRITTEN, Reason.DEMAND, "");
    var standing = new Standing(true, waiting, Map.of(), 0);
    var situation = new Situation(pool, List.of(pods), 0, standing, 0, WRITTEN.plusSeconds(5));
    return effectiveTime.next(situation, STAMP, false).again();
  }

  private static RunnerPod pod(Instant since) {
    var pod = new Pod("linux-a", "uid", null, null);
    return new RunnerPod(
        pod,
        Map.of(),
        Map.of(),
        List.of(),
        null,
        since,
        null,
        RunnerPhase.STARTING,
        null,
        null,
        null);
  }
}
