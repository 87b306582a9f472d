package io.runnel.actuator.cause;

import io.runnel.actuator.cluster.Secrets;
import io.runnel.schemas.Internal;
import java.util.List;
import java.util.regex.Pattern;

/**
 * The end of a container's log, on one line and without secrets.
 *
 * @param forbidden whether Runnel may not read the log
 */
@Internal
public record LastWords(String text, boolean forbidden) {
  public static final LastWords NONE = new LastWords("", false);

  private static final int LINES = 5;
  private static final int LONGEST_LINE = 200;
  private static final Pattern COLOUR = Pattern.compile("\\e\\[[0-9;]*+[A-Za-z]");

  /** GitHub's image traces every step, which would crowd out the error. */
  private static final Pattern TRACE = Pattern.compile("\\[RUNNER [^]]* INFO |\\s+at \\S+\\(");

  static LastWords of(String log) {
    List<String> lines =
        Secrets.hide(COLOUR.matcher(log).replaceAll(""))
            .lines()
            .filter(line -> !TRACE.matcher(line).lookingAt())
            .map(line -> line.replaceAll("[\\p{Cc}\\p{Cf}]", " ").strip())
            .filter(line -> !line.isEmpty())
            .map(it -> it.length() > LONGEST_LINE ? it.substring(0, LONGEST_LINE) + "..." : it)
            .toList();
    return new LastWords(
        String.join(" | ", lines.subList(Math.max(0, lines.size() - LINES), lines.size())), false);
  }
}
