package io.runnel.audit.history;

import io.runnel.schemas.Internal;
import io.runnel.schemas.decision.Decision;
import java.time.Instant;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.DoubleConsumer;

/** A stretch of the log. Reading it changes nothing, and holds little of it in memory. */
public interface History {
  /** Where it starts, in the order of the partitions. */
  List<Position> start();

  /** Each partition's entries in order. Progress is told the share that is done, from 0 to 1. */
  void read(Consumer<Entry> action, DoubleConsumer progress);

  /**
   * The entries that lead up to the start from a checkpoint, which give the state that the history
   * opens with. They repeat the end of the part before, so its head vouches for them.
   */
  @Internal
  default void readOpening(Consumer<Entry> action) {}

  /** The parts after the first, whose openings {@link #read} passes over. */
  @Internal
  default List<History> laterParts() {
    return List.of();
  }

  /** As little as gives the state at this time and all that follows. */
  @Internal
  default History since(Instant time) {
    return this;
  }

  /** It may leave out what is well after this time. */
  @Internal
  default History until(Instant time) {
    return this;
  }

  /** Each readable decision with its event, whose key names the fleet. */
  default void readDecisions(BiConsumer<Raw, Decision> action, DoubleConsumer progress) {
    read(
        entry -> {
          Raw event = entry.event();
          if (event != null) {
            entry
                .decisions()
                .forEach(
                    raw -> raw.asDecision().ifPresent(decision -> action.accept(event, decision)));
          }
        },
        progress);
  }
}
