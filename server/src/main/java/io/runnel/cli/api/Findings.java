package io.runnel.cli.api;

import io.runnel.schemas.Finding;
import java.util.List;

/** What doctor found. */
public record Findings(boolean healthy, List<Finding> findings) {
  public static Findings of(List<Finding> findings) {
    return new Findings(
        findings.stream().noneMatch(f -> f.level() == Finding.Level.FAULT), findings);
  }
}
