package io.runnel.cli.api;

import io.runnel.schemas.Finding;
import io.runnel.schemas.Internal;
import java.util.List;

/** How far the probe of a pool has come. Each finding's subject is a step. */
@Internal
public record Probing(String pool, boolean done, List<Finding> steps) {
  /** The body that starts one. The empty name stands for the only pool. */
  @Internal
  public record Order(String pool) {}

  @Internal
  public record All(List<Probing> probes) {}
}
