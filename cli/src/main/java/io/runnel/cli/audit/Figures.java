package io.runnel.cli.audit;

import static java.time.Duration.ofSeconds;

import io.runnel.schemas.Durations;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Numbers in the tables of report and simulate. */
final class Figures {
  private Figures() {}

  static @Nullable String seconds(@Nullable Double seconds) {
    if (seconds == null) {
      return null;
    }
    return seconds < 60 ? tenths(seconds) + "s" : Durations.format(ofSeconds(Math.round(seconds)));
  }

  static String tenths(double number) {
    return String.format(Locale.ROOT, "%.1f", number);
  }

  static String money(double amount) {
    return String.format(Locale.ROOT, "%.2f", amount);
  }
}
