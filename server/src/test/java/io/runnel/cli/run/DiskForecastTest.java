package io.runnel.cli.run;

import static java.time.Duration.ofDays;
import static org.assertj.core.api.Assertions.assertThat;

import io.runnel.schemas.Finding;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class DiskForecastTest {
  @Test
  void aDiskLastsAsLongAsItsRoomDoesAtThePaceSoFarUnlessOldRecordsGoFirst() {
    assertThat(DiskForecast.daysLeft(1_000, ofDays(100), 130, null)).isEqualTo(13);
    assertThat(DiskForecast.daysLeft(1_000, ofDays(100), 130, ofDays(400))).isEqualTo(13);
    assertThat(DiskForecast.daysLeft(1_000, ofDays(100), 130, ofDays(100))).isInfinite();
    assertThat(DiskForecast.daysLeft(10, Duration.ZERO, 130, null)).isEqualTo(13);
  }

  @Test
  void doctorWarnsTwoWeeksAhead() {
    assertThat(DiskForecast.finding("log", 13.5).fix()).contains("history.keep");
    assertThat(DiskForecast.finding("log", 14).level()).isEqualTo(Finding.Level.OK);
  }
}
