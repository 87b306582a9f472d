package io.runnel.cli.config;

import io.runnel.actuator.yaml.Problem;
import java.util.List;
import java.util.stream.Collectors;

/** All that is wrong with some configuration or pool files, one problem to a line. */
public final class InvalidFiles extends RuntimeException {
  private static final long serialVersionUID = 1;

  public InvalidFiles(List<Problem> problems) {
    super(problems.stream().map(Problem::toString).collect(Collectors.joining("\n")));
  }
}
