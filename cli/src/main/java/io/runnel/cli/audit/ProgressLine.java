package io.runnel.cli.audit;

import java.util.function.DoubleConsumer;
import java.util.function.Function;

/**
 * Shows on a terminal how far a long task has come, and leaves no trace. Elsewhere it is silent.
 */
final class ProgressLine implements DoubleConsumer {
  private final String task;
  private int shown = -1;

  private ProgressLine(String task) {
    this.task = task;
  }

  @SuppressWarnings("SystemConsoleNull") // Null without a terminal, except on Java 22 to 24.
  static <T> T during(String task, Function<DoubleConsumer, T> work) {
    if (System.console() == null) {
      return work.apply(share -> {});
    }
    try {
      return work.apply(new ProgressLine(task));
    } finally {
      System.err.print("\r\033[K");
    }
  }

  @Override
  public void accept(double share) {
    int percent = (int) (share * 100);
    if (percent != shown) {
      shown = percent;
      System.err.print("\r" + task + ": " + percent + "%");
    }
  }
}
