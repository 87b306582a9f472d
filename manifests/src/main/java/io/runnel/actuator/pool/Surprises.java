package io.runnel.actuator.pool;

import io.runnel.schemas.Internal;
import io.runnel.schemas.PoolSpec;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import tools.jackson.databind.JsonNode;

/** What a classic pool does that its author may not expect, above all one who knows scale sets. */
@Internal
public final class Surprises {
  private Surprises() {}

  /** None for a pool that states impliedLabels, since its author has thought about its labels. */
  public static List<String> of(Declaration pool) {
    PoolSpec spec = pool.spec();
    JsonNode written = pool.manifest().path("spec");
    if (!pool.ownsPods() || spec.scaleSet() != null || written.has("impliedLabels")) {
      return List.of();
    }
    String pod = written.path("template").toString().toLowerCase(Locale.ROOT);
    String labels = written.path("labels").toString().toLowerCase(Locale.ROOT);
    List<String> surprises = new ArrayList<>();
    if (spec.group() != null) {
      surprises.add(
          "A job whose runs-on names only the group has no label, and starts no runner here. For such"
              + " jobs write scaleSet: {}. If there are none, write impliedLabels: true.");
    }
    if (spec.labels().contains("linux")
        && !labels.contains("\"linux\"")
        && !pod.contains("os\":\"linux\"")
        && (pod.contains("\"windows\"") || pod.contains("run.cmd"))) {
      surprises.add(
          "Its pods seem to run on Windows, but it is given the label linux. Add windows to its labels.");
    }
    if (labels.contains("gpu") || pod.contains(".com/gpu\"")) {
      surprises.add(
          "A bare runs-on: self-hosted can start one of its GPU runners. Write impliedLabels: false"
              + " to prevent that, or true to allow it.");
    }
    return surprises;
  }
}
