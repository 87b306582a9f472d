package io.runnel.actuator.yaml;

import io.runnel.schemas.Internal;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/** Finds the word that a mistyped one was meant to be. */
@Internal
public final class Spelling {
  private static final int MAX_LENGTH = 100;
  private static final int SLIP = 2;

  private Spelling() {}

  static String advice(String typed, List<String> known) {
    return nearest(typed, known)
        .map(word -> "Did you mean " + word + "?")
        .orElse("The keys here are " + String.join(", ", known) + ".");
  }

  /** Empty if no word is near. */
  public static Optional<String> nearest(String typed, Collection<String> known) {
    return known.stream()
        .filter(word -> typed.length() <= MAX_LENGTH)
        .filter(word -> distance(typed, word) <= Math.max(SLIP, word.length() / 3))
        .min(Comparator.comparingInt(word -> distance(typed, word)));
  }

  /** Whether they differ by no more than two swapped letters do. */
  public static boolean isSlip(String typed, String word) {
    return distance(typed, word) <= SLIP;
  }

  /** Levenshtein's, ignoring case. */
  private static int distance(String from, String to) {
    int[] row = IntStream.rangeClosed(0, to.length()).toArray();
    for (int i = 0; i < from.length(); i++) {
      int diagonal = row[0]++;
      for (int j = 0; j < to.length(); j++) {
        int replaced = diagonal + (from.regionMatches(true, i, to, j, 1) ? 0 : 1);
        diagonal = row[j + 1];
        row[j + 1] = Math.min(replaced, Math.min(row[j], row[j + 1]) + 1);
      }
    }
    return row[to.length()];
  }
}
