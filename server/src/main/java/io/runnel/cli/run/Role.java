package io.runnel.cli.run;

import java.util.Locale;

/** A service that a process can run. */
public enum Role {
  INGEST,
  SCALER,
  ACTUATOR;

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
