package io.runnel.actuator.yaml;

/**
 * Something to tell the author of a file.
 *
 * @param line from 1, or 0 where no line is known
 */
public record Problem(String file, int line, String message) {
  @Override
  public String toString() {
    return file + (line > 0 ? ":" + line : "") + ": " + message;
  }
}
