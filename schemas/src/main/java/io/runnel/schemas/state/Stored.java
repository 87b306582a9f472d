package io.runnel.schemas.state;

import io.runnel.schemas.Doc;

@Doc("One record of a fleet's state.")
public record Stored(Entry entry) {
  /** Anything that the rules remember. */
  public sealed interface Entry
      permits Fleet,
          Cluster,
          Pool,
          Runner,
          Groups,
          Job,
          FinishedJob,
          ScaleSet,
          Rerun,
          OverflowLine {
    /** Unique within a fleet. */
    String key();
  }
}
