package io.runnel.cli.logging;

import static java.time.Duration.ofMinutes;

import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.filter.Filter;
import ch.qos.logback.core.spi.FilterReply;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Pattern;

/** Lets a library say a thing once, where it would repeat it at every retry of an outage. */
final class Repeats extends Filter<ILoggingEvent> {
  private static final Duration QUIET = ofMinutes(5);
  private static final int MAX_REMEMBERED = 1_000;
  private static final Pattern NUMBER = Pattern.compile("\\d+");

  private final Map<String, Instant> saidAt = new HashMap<>();

  @Override
  public FilterReply decide(ILoggingEvent event) {
    if (event.getLoggerName().startsWith(Logging.OWN)) {
      return FilterReply.NEUTRAL;
    }
    String shape = NUMBER.matcher(String.valueOf(event.getMessage())).replaceAll("");
    return isNews(event.getLoggerName() + shape, event.getInstant())
        ? FilterReply.NEUTRAL
        : FilterReply.DENY;
  }

  private synchronized boolean isNews(String line, Instant now) {
    Instant last = saidAt.get(line);
    if (last != null && now.isBefore(last.plus(QUIET))) {
      return false;
    }
    if (saidAt.size() >= MAX_REMEMBERED) {
      saidAt.clear();
    }
    saidAt.put(line, now);
    return true;
  }
}
