package io.runnel.cli.command;

import io.runnel.cli.api.Json;
import io.runnel.cli.logging.Printable;
import io.runnel.schemas.Durations;
import io.runnel.schemas.Internal;
import java.io.PrintWriter;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.util.DefaultPrettyPrinter;
import tools.jackson.core.util.Separators;

/** Prints results. Whatever passes through it stays text, whoever wrote it. */
@Internal
public final class Console {
  private static final String NONE = "-";

  private final PrintWriter out;

  Console(PrintWriter out) {
    this.out = out;
  }

  public void blank() {
    out.println();
  }

  public void line(String text) {
    out.println(Printable.of(text));
  }

  public void json(Record result) {
    var separators =
        Separators.createDefaultInstance()
            .withObjectNameValueSpacing(Separators.Spacing.AFTER)
            .withArrayEmptySeparator("");
    Json.MAPPER
        .writer()
        .with(new DefaultPrettyPrinter(separators))
        .writeValueAsString(result)
        .lines()
        .forEach(this::line);
  }

  /** The heading names the columns, with spaces between them. */
  public Table table(String heading) {
    return new Table().row((Object[]) heading.split(" ", -1));
  }

  /** Columns without a heading. */
  public Table table() {
    return new Table();
  }

  /** To the second, and from an hour on to the minute: 45s, 3m20s, 26h4m. */
  public static String age(Instant then, Instant now) {
    Duration age = then.isAfter(now) ? Duration.ZERO : Duration.between(then, now);
    return Durations.format(
        age.truncatedTo(age.toHours() > 0 ? ChronoUnit.MINUTES : ChronoUnit.SECONDS));
  }

  public static String count(long number, String noun) {
    return number + " " + noun + (number == 1 ? "" : "s");
  }

  /** Aligned columns. A cell that is null or an empty list shows a dash. */
  public final class Table {
    private final List<List<String>> rows = new ArrayList<>();

    public Table row(@Nullable Object... cells) {
      List<String> row = new ArrayList<>();
      for (Object cell : cells) {
        row.add(Printable.of(text(cell)));
      }
      rows.add(row);
      return this;
    }

    public void print() {
      print("");
    }

    public void print(String indent) {
      int[] widths = new int[rows.stream().mapToInt(List::size).max().orElse(0)];
      for (List<String> row : rows) {
        for (int i = 0; i < row.size(); i++) {
          widths[i] = Math.max(widths[i], row.get(i).length());
        }
      }
      for (List<String> row : rows) {
        StringBuilder line = new StringBuilder(indent);
        for (int i = 0; i < row.size(); i++) {
          line.append(row.get(i)).append(" ".repeat(widths[i] - row.get(i).length() + 2));
        }
        out.println(line.toString().stripTrailing());
      }
    }

    private static String text(@Nullable Object cell) {
      if (cell instanceof List<?> list) {
        return list.isEmpty()
            ? NONE
            : list.stream().map(String::valueOf).collect(Collectors.joining(","));
      }
      return Objects.toString(cell, NONE);
    }
  }
}
