package io.runnel.audit.simulation;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.runnel.audit.AuditException;
import java.io.BufferedInputStream;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.StringReader;
import java.io.UncheckedIOException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVParser;
import org.apache.commons.csv.CSVRecord;
import org.jspecify.annotations.Nullable;

/** Reads jobs from a table, as a script writes it or a spreadsheet saves it. */
public final class JobsCsv {
  private static final List<String> COLUMNS =
      List.of("queued_at", "duration_seconds", "repository", "labels");
  private static final List<Character> DELIMITERS = List.of(',', ';', '\t', '|');

  /** A title may stand above the heading, within this many lines. */
  private static final int HEADING_WITHIN = 50;

  /** Which of 03/04/2026 is the day. */
  public enum DateOrder {
    DMY,
    MDY
  }

  private final Path file;
  private final @Nullable DateOrder dateOrder;
  private List<String> heading = List.of();
  private char delimiter;
  private long headingLine;

  private JobsCsv(Path file, @Nullable DateOrder dateOrder) {
    this.file = file;
    this.dateOrder = dateOrder;
  }

  public static void read(Path file, @Nullable DateOrder dateOrder, Consumer<Work> action) {
    try (InputStream bytes = new BufferedInputStream(Files.newInputStream(file));
        BufferedReader text = new BufferedReader(new InputStreamReader(bytes, charsetOf(bytes)))) {
      JobsCsv csv = new JobsCsv(file, dateOrder);
      csv.findHeading(text);
      csv.readRows(text, action);
    } catch (IOException e) {
      throw AuditException.of(file, "read", e);
    }
  }

  /**
   * Names of repositories are ASCII, so an old code page can spoil only columns that are not read.
   */
  private static Charset charsetOf(InputStream bytes) throws IOException {
    bytes.mark(2);
    int start = bytes.read() << 8 | bytes.read();
    bytes.reset();
    return start == 0xFFFE || start == 0xFEFF ? StandardCharsets.UTF_16 : UTF_8;
  }

  private void findHeading(BufferedReader text) throws IOException {
    List<String> missing = COLUMNS;
    String line;
    while (headingLine++ < HEADING_WITHIN && (line = text.readLine()) != null) {
      for (char each : DELIMITERS) {
        delimiter = each;
        heading = namesIn(line);
        List<String> lacking =
            COLUMNS.stream().filter(column -> !heading.contains(column)).toList();
        if (lacking.isEmpty()) {
          COLUMNS.stream()
              .filter(column -> Collections.frequency(heading, column) > 1)
              .findFirst()
              .ifPresent(
                  column -> {
                    throw problem(headingLine, "There are two columns " + column + ". Rename one.");
                  });
          return;
        }
        missing = lacking.size() < missing.size() ? lacking : missing;
      }
    }
    throw new AuditException(
        "%s has no column %s. It must be CSV, with a heading that names %s."
            .formatted(file, String.join(" or ", missing), String.join(", ", COLUMNS)));
  }

  private List<String> namesIn(String line) throws IOException {
    try (CSVParser parser = format().parse(new StringReader(line.replace("\uFEFF", "")))) {
      return parser.stream()
          .flatMap(CSVRecord::stream)
          .map(name -> Cells.tidy(name).toLowerCase(Locale.ROOT).replaceAll("[ -]+", "_"))
          .toList();
    } catch (UncheckedIOException e) {
      return List.of(); // Its quotes make no sense with this delimiter.
    }
  }

  private void readRows(BufferedReader text, Consumer<Work> action) throws IOException {
    long line = headingLine + 1;
    try (CSVParser parser = format().parse(text)) {
      for (CSVRecord row : parser) {
        if (!row.stream().allMatch(cell -> Cells.tidy(cell).isEmpty())) {
          action.accept(work(row, line));
        }
        line = headingLine + parser.getCurrentLineNumber() + 1;
      }
    } catch (UncheckedIOException e) {
      throw problem(
          line, "A quote is not closed, or text follows it. Write a quote inside a cell as two.");
    }
  }

  private Work work(CSVRecord row, long line) {
    if (row.stream().skip(heading.size()).anyMatch(cell -> !cell.isBlank())) {
      throw problem(
          line,
          "The row has %d cells, and the heading %d. Put quotes around a cell that holds a \"%s\"."
              .formatted(row.size(), heading.size(), delimiter));
    }
    return new Work(
        cell(row, line, "queued_at", text -> Cells.time(text, dateOrder)),
        cell(row, line, "duration_seconds", text -> Cells.duration(text, delimiter)),
        cell(row, line, "repository", Cells::repository),
        cell(row, line, "labels", Cells::labels));
  }

  private <T> T cell(CSVRecord row, long line, String column, Function<String, T> form) {
    int index = heading.indexOf(column);
    String text = index < row.size() ? Cells.tidy(row.get(index)) : "";
    try {
      return form.apply(text);
    } catch (IllegalArgumentException e) {
      throw problem(
          line,
          column
              + " is \""
              + (text.length() > 80 ? text.substring(0, 80) + "..." : text)
              + "\". "
              + e.getMessage());
    }
  }

  private CSVFormat format() {
    return CSVFormat.DEFAULT
        .builder()
        .setDelimiter(delimiter)
        .setIgnoreEmptyLines(false)
        .setIgnoreSurroundingSpaces(true)
        .get();
  }

  private AuditException problem(long line, String message) {
    return new AuditException(file + ":" + line + ": " + message);
  }
}
