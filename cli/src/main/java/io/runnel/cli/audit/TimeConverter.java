package io.runnel.cli.audit;

import io.runnel.schemas.Durations;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.util.Locale;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/**
 * A time as people type it: 2026-03-04T17:25:47Z, 2026-03-04 17:25, 2026-03-04, or 7d for so long
 * ago.
 */
final class TimeConverter implements ITypeConverter<Instant> {
  @Override
  public Instant convert(String given) {
    String text = given.strip().toUpperCase(Locale.ROOT).replace(' ', 'T');
    try {
      if (!text.matches("\\d{4}-.*")) {
        return Instant.now().minus(Durations.parse(given).abs());
      }
      String timed = text.contains("T") ? text : text + "T00:00";
      return OffsetDateTime.parse(timed.matches(".*T[\\d:.]+") ? timed + "Z" : timed).toInstant();
    } catch (DateTimeException | IllegalArgumentException e) {
      throw new TypeConversionException(
          "\""
              + given
              + "\" is not a time. Write 2026-03-04T17:25:47Z, 2026-03-04 (in UTC), or how long ago, such as 7d.");
    }
  }
}
