package io.runnel.actuator.link;

import io.runnel.schemas.Finding;
import io.runnel.schemas.Internal;
import io.runnel.schemas.command.Command;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/** Where the scaler's orders for this cluster come from. */
public interface Commands extends AutoCloseable {
  /** Hands over each fleet's committed orders from the first on, in batches, from one thread. */
  void follow(BiConsumer<String, List<Command.Order>> fleetAndOrders);

  /** Names the fleet of each order that could not be read. Call it before {@link #follow}. */
  @Internal
  default void onUnreadable(Consumer<String> fleet) {}

  /** The command in a later release's format that keeps a fleet on hold, if there is one. */
  @Internal
  default Optional<Finding> stall() {
    return Optional.empty();
  }

  @Override
  void close();
}
