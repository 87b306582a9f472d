package io.runnel.cli.logging;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.classic.spi.IThrowableProxy;
import ch.qos.logback.classic.spi.ThrowableProxyUtil;
import ch.qos.logback.core.LayoutBase;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/** Writes an event so that no text in it can pass for another line, or steer a terminal. */
final class Lines extends LayoutBase<ILoggingEvent> {
  private static final DateTimeFormatter TIME =
      DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HH:mm:ss.SSS'Z'", Locale.ROOT)
          .withZone(ZoneOffset.UTC);

  private final Logging.Format format;
  private final boolean allStacks;

  Lines(Logging.Format format, boolean allStacks) {
    this.format = format;
    this.allStacks = allStacks;
  }

  @Override
  public String doLayout(ILoggingEvent event) {
    String message = event.getFormattedMessage();
    String stack = "";
    IThrowableProxy thrown = event.getThrowableProxy();
    if (thrown != null) {
      message += " (" + rootCause(thrown) + ")";
      // An error of Runnel's own with an exception is a bug, and its report needs the stack.
      if (allStacks || (isOwn(event) && event.getLevel().isGreaterOrEqual(Level.ERROR))) {
        stack = ThrowableProxyUtil.asString(thrown);
      }
    }
    return format == Logging.Format.JSON
        ? json(event, message, stack)
        : text(event, message, stack);
  }

  private static String text(ILoggingEvent event, String message, String stack) {
    StringBuilder line = new StringBuilder(TIME.format(event.getInstant()));
    line.append(' ').append((event.getLevel() + " ").substring(0, 5)).append(' ');
    if (!isOwn(event)) {
      line.append(event.getLoggerName()).append(": ");
    }
    line.append(Printable.of(message)).append('\n');
    stack
        .lines()
        .forEach(frame -> line.append("    ").append(Printable.of(frame.strip())).append('\n'));
    return line.toString();
  }

  private static String json(ILoggingEvent event, String message, String stack) {
    ObjectNode line =
        JsonNodeFactory.instance
            .objectNode()
            .put("time", TIME.format(event.getInstant()))
            .put("level", event.getLevel().toString().toLowerCase(Locale.ROOT))
            .put("logger", event.getLoggerName())
            .put("message", message);
    if (!stack.isEmpty()) {
      line.put("stack", stack);
    }
    return Printable.of(line.toString()) + "\n";
  }

  private static boolean isOwn(ILoggingEvent event) {
    return event.getLoggerName().startsWith(Logging.OWN);
  }

  private static String rootCause(IThrowableProxy thrown) {
    IThrowableProxy root = thrown;
    while (root.getCause() != null && !root.getCause().isCyclic()) {
      root = root.getCause();
    }
    String type = root.getClassName().substring(root.getClassName().lastIndexOf('.') + 1);
    return root.getMessage() == null ? type : type + ": " + root.getMessage();
  }
}
