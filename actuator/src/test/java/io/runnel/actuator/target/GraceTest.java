package io.runnel.actuator.target;

import static org.assertj.core.api.Assertions.assertThat;

import io.runnel.schemas.PoolId;
import io.runnel.schemas.Reason;
import io.runnel.schemas.Timing;
import io.runnel.schemas.command.Command;
import java.time.Instant;
import org.junit.jupiter.api.Test;

class GraceTest {
  private static final Instant START = Instant.parse("2026-05-04T12:00:00Z");

  private final Grace grace = new Grace(Timing.DEFAULTS);

  private boolean spares(int second, int reserved, int lastQueued) {
    PoolId pool = new PoolId("local", "ci", "linux");
    Instant wantedAt = START.plusSeconds(lastQueued);
    var order = new Command.Scale(pool, 1, 0, reserved, wantedAt, Reason.DEMAND, "");
    return grace.spares(true, order, START.plusSeconds(second));
  }

  @Test
  void itEndsWhenNoJobIsQueued() {
    assertThat(spares(0, 1, 0)).isTrue();
    assertThat(spares(1, 0, 0)).isFalse();
  }

  @Test
  void aJobThatHasWaitedLongMayStillJustHaveStarted() {
    assertThat(spares(0, 1, -100)).isTrue();
    assertThat(spares(59, 1, -100)).isTrue();
    assertThat(spares(60, 1, -100)).isFalse();
  }

  @Test
  void jobsThatKeepComingProlongItToFiveMinutesAtMost() {
    assertThat(spares(0, 1, 0)).isTrue();
    assertThat(spares(299, 1, 290)).isTrue();
    assertThat(spares(300, 1, 290)).isFalse();
  }
}
