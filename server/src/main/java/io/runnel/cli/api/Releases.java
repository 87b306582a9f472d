package io.runnel.cli.api;

import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The processes that serve a fleet, and the format of its records.
 *
 * @param waitingFor what keeps the format from rising; null once it is the newest
 */
public record Releases(int format, @Nullable String waitingFor, List<ProcessInfo> processes) {

  /**
   * A process that has lately been heard of.
   *
   * @param holdsBack what the fleet goes without because of it; null if nothing
   */
  public record ProcessInfo(
      String name,
      List<String> roles,
      String version,
      Instant heardAt,
      @Nullable String holdsBack) {}
}
