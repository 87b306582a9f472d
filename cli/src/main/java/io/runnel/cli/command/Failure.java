package io.runnel.cli.command;

import io.runnel.schemas.Internal;
import java.util.function.Function;
import picocli.CommandLine.ExitCode;

/** Ends a command with a message that gives the cause and the way out, and no stack. */
@Internal
public final class Failure extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final int exitCode;

  private Failure(int exitCode, String message) {
    super(message);
    this.exitCode = exitCode;
  }

  public static Failure failed(String message) {
    return new Failure(ExitCode.SOFTWARE, message);
  }

  public static Failure wrongUse(String message) {
    return new Failure(ExitCode.USAGE, message);
  }

  /** Reads a flag's value in one of the forms that the configuration file has too. */
  public static <T> T check(String flag, String value, Function<String, T> form) {
    try {
      return form.apply(value);
    } catch (IllegalArgumentException e) {
      throw wrongUse(flag + " is wrong: " + e.getMessage());
    }
  }

  public int exitCode() {
    return exitCode;
  }
}
