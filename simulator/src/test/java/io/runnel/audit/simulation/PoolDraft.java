package io.runnel.audit.simulation;

import java.time.Duration;
import java.time.Instant;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * What a seed has chosen for a pool, before it is written as one kind of manifest.
 *
 * @param offer the scope and the labels, which every kind spells alike
 * @param from when its schedule starts; null if it has none
 */
record PoolDraft(Map<String, ?> offer, int minimum, int maximum, Instant from, Instant until) {
  private static final List<List<String>> LABELS =
      List.of(List.of("linux"), List.of("large"), List.of("gpu", "large"), List.of("windows"));
  private static final List<Map.Entry<String, String>> SCOPES =
      List.of(
          Map.entry("organization", "ACME"),
          Map.entry("organization", "acme"),
          Map.entry("repository", "acme/app"),
          Map.entry("enterprise", "acme-inc"));

  static PoolDraft of(Dice dice) {
    Map<String, ?> offer = Map.ofEntries(dice.any(SCOPES), Map.entry("labels", dice.any(LABELS)));
    int minimum = dice.oneIn(3) ? 1 + dice.nextInt(2) : 0;
    int maximum = Math.max(1, minimum) + (dice.oneIn(3) ? 0 : dice.nextInt(5));
    Instant from = Trial.START.plus(Duration.ofMinutes(dice.nextInt(10)));
    return new PoolDraft(
        offer,
        minimum,
        maximum,
        dice.oneIn(3) ? from : null,
        from.plus(Duration.ofMinutes(1 + dice.nextInt(6))));
  }

  PoolDraft servingTheSet() {
    return new PoolDraft(
        Map.of("organization", "acme", "scaleSet", Map.of("name", SetModel.ID.name())),
        minimum,
        maximum,
        from,
        until);
  }

  /** The spec of a RunnerPool, with the field that says what is scaled. */
  Map<String, ?> asRunnerPool(String field, Map<String, ?> target, Dice dice) {
    Map<String, Object> spec = new TreeMap<>(offer);
    spec.put(field, target);
    spec.put(dice.nextBoolean() ? "minRunners" : "minIdle", minimum);
    spec.put("maxRunners", maximum);
    spec.put("priority", dice.nextInt(2));
    spec.put("weight", 1 + dice.nextInt(3));
    spec.put("scaleDownDelay", dice.nextInt(3) * 45 + "s");
    if (dice.oneIn(5) && !offer.containsKey("scaleSet")) {
      spec.put("maxRunnersPerRepository", 1 + dice.nextInt(2));
    }
    if (from != null) {
      int most = dice.nextInt(7);
      spec.put(
          "schedules",
          List.of(
              Map.of(
                  "start",
                  timeOfDay(from),
                  "end",
                  timeOfDay(until),
                  "minRunners",
                  dice.nextInt(most + 1),
                  "maxRunners",
                  most)));
    }
    return spec;
  }

  private static String timeOfDay(Instant instant) {
    return LocalTime.ofInstant(instant, ZoneOffset.UTC).toString();
  }
}
