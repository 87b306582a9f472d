package io.runnel.cli.audit;

import io.runnel.cli.command.Failure;
import io.runnel.cli.command.Subcommand;
import java.time.Instant;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The part of the past that a command looks at. */
final class PeriodFlags {
  private static final int ORDER = Subcommand.LAST - 20;

  @Option(
      names = "--since",
      paramLabel = "TIME",
      converter = TimeConverter.class,
      order = ORDER,
      description =
          "From this time on: 2026-03-04T17:25:47Z, 2026-03-04 (in UTC), or 7d for so long ago.")
  @Nullable Instant since;

  @Option(
      names = "--until",
      paramLabel = "TIME",
      converter = TimeConverter.class,
      order = ORDER + 1,
      description = "Before this time.")
  @Nullable Instant until;

  void check() {
    if (since != null && until != null && !since.isBefore(until)) {
      throw Failure.wrongUse(
          "--since is " + since + ", which is not before --until, " + until + ".");
    }
  }
}
