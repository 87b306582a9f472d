package io.runnel.cli.command;

import io.runnel.schemas.Internal;
import picocli.CommandLine.Option;

/** A subcommand that prints a result, for people or as JSON. */
@Internal
public abstract class ResultCommand extends Subcommand {
  @Option(names = "--json", order = LAST - 1, description = "Print the result as JSON.")
  protected boolean json;
}
