package io.runnel.cli.admin;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A period in equal steps. They begin at whole multiples, so a chart keeps its shape as it moves.
 */
record Steps(long fromMillis, long stepMillis, int count) {
  private static final int MAX_STEPS = 120;

  static Steps covering(Instant from, Instant to) {
    long step = Math.max(1, (Duration.between(from, to).toMillis() + MAX_STEPS - 1) / MAX_STEPS);
    long last = Math.floorDiv(to.toEpochMilli(), step);
    long first = Math.max(Math.floorDiv(from.toEpochMilli(), step), last - MAX_STEPS + 1);
    return new Steps(first * step, step, (int) (last - first + 1));
  }

  /** Each value holds until the next. Peaks, since an average would hide a short burst. */
  <T> List<@Nullable Integer> peaks(NavigableMap<Instant, T> values, Function<T, Integer> number) {
    List<@Nullable Integer> peaks = new ArrayList<>();
    for (int step = 0; step < count; step++) {
      Instant start = Instant.ofEpochMilli(fromMillis + step * stepMillis);
      Instant inForce = Objects.requireNonNullElse(values.floorKey(start), start);
      peaks.add(
          values.subMap(inForce, start.plusMillis(stepMillis)).values().stream()
              .map(number)
              .max(Integer::compare)
              .orElse(null));
    }
    return peaks;
  }

  /** How far into each step its peak is first reached. */
  <T> List<Integer> peakMillis(NavigableMap<Instant, T> values, Function<T, Integer> number) {
    List<Integer> offsets = new ArrayList<>();
    for (int step = 0; step < count; step++) {
      Instant start = Instant.ofEpochMilli(fromMillis + step * stepMillis);
      Instant inForce = Objects.requireNonNullElse(values.floorKey(start), start);
      offsets.add(
          values.subMap(inForce, start.plusMillis(stepMillis)).entrySet().stream()
              .reduce(
                  (first, next) ->
                      number.apply(next.getValue()) > number.apply(first.getValue()) ? next : first)
              .map(peak -> (int) Math.max(0, Duration.between(start, peak.getKey()).toMillis()))
              .orElse(0));
    }
    return offsets;
  }
}
