package io.runnel.audit.simulation;

import java.util.List;
import java.util.Random;

/** A seed's chance. */
final class Dice extends Random {
  private static final long serialVersionUID = 1;

  Dice(long seed) {
    // Neighbouring seeds would start off alike.
    super(~seed * 0x9E3779B97F4A7C15L);
  }

  boolean oneIn(int times) {
    return nextInt(times) == 0;
  }

  <T> T any(List<T> choices) {
    return choices.get(nextInt(choices.size()));
  }
}
