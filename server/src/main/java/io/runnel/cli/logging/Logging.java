package io.runnel.cli.logging;

import static java.nio.charset.StandardCharsets.UTF_8;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.LoggerContext;
import ch.qos.logback.classic.spi.Configurator;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.ConsoleAppender;
import ch.qos.logback.core.encoder.LayoutWrappingEncoder;
import ch.qos.logback.core.spi.ContextAwareBase;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Sets Logback up. Logback finds it as a service, so it holds from the first line on. */
public final class Logging extends ContextAwareBase implements Configurator {
  static final String OWN = "io.runnel";
  private static final String STREAMS_TASKS =
      "org.apache.kafka.streams.processor.internals.TaskManager";

  /** How much is logged. Libraries say more only from DEBUG on. */
  public enum Detail {
    ERROR(Level.ERROR, Level.ERROR),
    WARN(Level.WARN, Level.ERROR),
    INFO(Level.INFO, Level.ERROR),
    DEBUG(Level.DEBUG, Level.WARN),
    TRACE(Level.TRACE, Level.INFO);

    private final int own;
    private final int libraries;

    Detail(Level own, Level libraries) {
      this.own = own.toInt();
      this.libraries = libraries.toInt();
    }
  }

  /** How a line is written. */
  public enum Format {
    TEXT,
    JSON
  }

  @Override
  public ExecutionStatus configure(LoggerContext context) {
    apply(context, Detail.INFO, Format.TEXT);
    return ExecutionStatus.DO_NOT_INVOKE_NEXT_IF_ANY;
  }

  public static void set(Detail detail, Format format) {
    apply((LoggerContext) LoggerFactory.getILoggerFactory(), detail, format);
  }

  private static void apply(LoggerContext context, Detail detail, Format format) {
    var encoder = new LayoutWrappingEncoder<ILoggingEvent>();
    encoder.setContext(context);
    encoder.setCharset(UTF_8);
    encoder.setLayout(new Lines(format, detail.compareTo(Detail.DEBUG) >= 0));
    encoder.start();
    var console = new ConsoleAppender<ILoggingEvent>();
    console.setContext(context);
    console.setTarget("System.err");
    console.setEncoder(encoder);
    if (detail != Detail.TRACE) {
      console.addFilter(new Repeats());
    }
    console.start();
    var root = context.getLogger(Logger.ROOT_LOGGER_NAME);
    root.detachAndStopAllAppenders();
    root.addAppender(console);
    root.setLevel(Level.toLevel(detail.libraries));
    // It calls the rebuild after a crash an error. One that it cannot get past ends the scaler.
    context
        .getLogger(STREAMS_TASKS)
        .setLevel(detail.compareTo(Detail.DEBUG) < 0 ? Level.OFF : null);
    context.getLogger(OWN).setLevel(Level.toLevel(detail.own));
  }
}
