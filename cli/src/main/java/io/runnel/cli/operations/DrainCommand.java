package io.runnel.cli.operations;

import io.runnel.cli.api.PoolInfo;
import io.runnel.cli.command.Console;
import io.runnel.schemas.Internal;
import java.util.Optional;
import picocli.CommandLine.Command;

@Command(
    name = "drain",
    description = {
      "Send a cluster's or a pool's jobs elsewhere, and let its running ones finish.",
      "The order is an event in the log, so it holds against a restart or a GitOps sync."
    })
@Internal
public final class DrainCommand extends DrainOrderCommand {
  DrainCommand() {
    super(true);
  }

  @Override
  Optional<String> outstanding(PoolInfo pool) {
    return pool.desired() + pool.running() + pool.observed() == 0
        ? Optional.empty()
        : Optional.of(
            Console.count(pool.running(), "job")
                + " running, "
                + Console.count(pool.observed(), "runner")
                + " left");
  }
}
