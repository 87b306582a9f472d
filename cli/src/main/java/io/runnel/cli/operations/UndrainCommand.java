package io.runnel.cli.operations;

import io.runnel.cli.api.PoolInfo;
import io.runnel.schemas.Internal;
import java.util.Optional;
import picocli.CommandLine.Command;

@Command(name = "undrain", description = "Let a drained cluster or pool take jobs again.")
@Internal
public final class UndrainCommand extends DrainOrderCommand {
  UndrainCommand() {
    super(false);
  }

  /** A pool that something else drains is not waited for: this order will never free it. */
  @Override
  Optional<String> outstanding(PoolInfo pool) {
    return pool.available() || !pool.drainedBy().isEmpty()
        ? Optional.empty()
        : Optional.of(
            "unavailable" + (pool.trouble() == null ? "" : ". " + pool.trouble().message()));
  }
}
