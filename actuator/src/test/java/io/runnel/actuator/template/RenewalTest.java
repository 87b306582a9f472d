package io.runnel.actuator.template;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class RenewalTest {
  private static final Instant START = Instant.parse("2026-05-04T12:00:00Z");

  private final Renewal renewal = new Renewal();

  private boolean isDue(String version, Instant now) {
    return !renewal.dueFor(version, now).isAfter(now);
  }

  private long roundsInAMinuteOfEdits(Instant from) {
    return IntStream.range(0, 200).filter(i -> isDue("v" + i, from.plusMillis(300L * i))).count();
  }

  @Test
  void twoHundredEditsInAMinuteCauseSevenRoundsAndTheLastEditHasItsTurn() {
    assertThat(roundsInAMinuteOfEdits(START)).isEqualTo(7);
    assertThat(isDue("v199", START.plusSeconds(66))).isTrue();
  }

  @Test
  void aQuietPoolIsForgiven() {
    roundsInAMinuteOfEdits(START);

    assertThat(roundsInAMinuteOfEdits(START.plusSeconds(600))).isEqualTo(7);
  }
}
