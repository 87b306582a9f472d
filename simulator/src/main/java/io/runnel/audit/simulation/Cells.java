package io.runnel.audit.simulation;

import static java.time.Duration.ofDays;
import static java.time.Duration.ofHours;

import io.runnel.audit.simulation.JobsCsv.DateOrder;
import io.runnel.schemas.Durations;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The values of a table of jobs. A refusal is an IllegalArgumentException that says what to write.
 */
final class Cells {
  private static final Duration LONGEST_JOB = ofDays(5);
  private static final Instant SPREADSHEET_DAY_ZERO = Instant.parse("1899-12-30T00:00:00Z");
  private static final Pattern TIME =
      Pattern.compile(
          "(?<first>\\d{1,4})(?<mark>[-/.])(?<second>\\d{1,2})\\k<mark>(?<third>\\d{1,4})(?:T|,? +)"
              + "(?<hour>\\d{1,2}):(?<minute>\\d\\d)(?::(?<seconds>\\d\\d(?:[.,]\\d{1,9})?))?"
              + " *(?<half>[AP]M)? *(?:Z|UTC|GMT|(?<zone>[-+]\\d\\d(?::?\\d\\d)?))?");
  private static final Pattern CLOCK = Pattern.compile("(\\d{1,3}):([0-5]\\d):([0-5]\\d)");

  private Cells() {}

  static String tidy(String cell) {
    return cell.replaceAll("[\\h\\v]+", " ").strip();
  }

  /** A time that names no zone is in UTC. */
  static Instant time(String text, @Nullable DateOrder order) {
    Matcher time = TIME.matcher(text.toUpperCase(Locale.ROOT));
    if (text.matches("[4-6]\\d{4}([.,]\\d+)?")) {
      return SPREADSHEET_DAY_ZERO.plusSeconds(Math.round(decimal(text) * ofDays(1).toSeconds()));
    } else if (text.matches("[12]\\d{9}")) {
      return Instant.ofEpochSecond(Long.parseLong(text));
    } else if (!time.matches()) {
      throw new IllegalArgumentException("Write a date and a time, such as 2026-03-04T17:25:47Z.");
    }
    try {
      return LocalDateTime.of(date(time, order), clock(time))
          .toInstant(
              time.group("zone") == null ? ZoneOffset.UTC : ZoneOffset.of(time.group("zone")));
    } catch (DateTimeException e) {
      throw new IllegalArgumentException(
          "There is no such time" + (order == null ? "." : "; check --date-order."), e);
    }
  }

  static Duration duration(String text, char delimiter) {
    Matcher clock = CLOCK.matcher(text);
    Duration duration =
        clock.matches()
            ? ofHours(Long.parseLong(clock.group(1)))
                .plusMinutes(Long.parseLong(clock.group(2)))
                .plusSeconds(Long.parseLong(clock.group(3)))
            : text.matches("(\\d[\\d.]*[hms])+")
                ? Durations.parse(text)
                : Duration.ofMillis(Math.round(seconds(text, delimiter) * 1000));
    if (duration.compareTo(LONGEST_JOB) > 0) {
      throw new IllegalArgumentException(
          "GitHub lets a job run for 5 days at most. Is this in seconds?");
    }
    return duration;
  }

  static String repository(String text) {
    if (!text.matches("[^/ ]+/[^/ ]+")) {
      throw new IllegalArgumentException("Write owner/name, such as acme/app.");
    }
    return text;
  }

  /** With spaces or commas between them, or as the list that runs-on takes. */
  static List<String> labels(String text) {
    return Stream.of(text.split("[ ,;\\[\\]\"']+")).filter(label -> !label.isEmpty()).toList();
  }

  private static double seconds(String text, char delimiter) {
    String digits = text.replaceAll("(?<=\\d)[ '\u2019](?=\\d{3})", "");
    if (digits.matches("[1-9]\\d{0,2}[.,]\\d{3}")) {
      // Where commas part the cells, a point parts the decimals. Elsewhere either may.
      if (delimiter != ',') {
        throw new IllegalArgumentException(
            "That could be thousands or decimals. Format the column with no thousands separator and at most two decimals.");
      }
      return decimal(digits.replace(",", ""));
    } else if (digits.matches("\\d{1,3}(,\\d{3}\\.|\\.\\d{3},)\\d+")) {
      return decimal(digits.replaceFirst("[.,]", ""));
    } else if (!digits.matches("\\d+([.,]\\d+)?([eE][-+]?\\d{1,2})?")) {
      throw new IllegalArgumentException(
          "Write a number of seconds that is not negative, such as 90.");
    }
    return decimal(digits);
  }

  private static LocalDate date(Matcher time, @Nullable DateOrder order) {
    int first = Integer.parseInt(time.group("first"));
    int second = Integer.parseInt(time.group("second"));
    int third = Integer.parseInt(time.group("third"));
    if (time.group("first").length() == 4) {
      return LocalDate.of(first, second, third);
    } else if (order == null && !time.group("mark").equals(".")) {
      throw new IllegalArgumentException(
          "Day and month could come in either order. Pass --date-order dmy or mdy.");
    }
    int year = third < 100 ? 2000 + third : third;
    return order == DateOrder.MDY
        ? LocalDate.of(year, first, second)
        : LocalDate.of(year, second, first);
  }

  private static LocalTime clock(Matcher time) {
    int hour = Integer.parseInt(time.group("hour"));
    String half = time.group("half");
    double seconds = decimal(Objects.requireNonNullElse(time.group("seconds"), "0"));
    return LocalTime.of(
            half == null ? hour : hour % 12 + (half.equals("PM") ? 12 : 0),
            Integer.parseInt(time.group("minute")),
            (int) seconds)
        .plus((long) (seconds % 1 * 1000 + 1e-6), ChronoUnit.MILLIS);
  }

  private static double decimal(String digits) {
    return Double.parseDouble(digits.replace(',', '.'));
  }
}
