package io.runnel.audit.history;

import static java.util.Objects.requireNonNull;

import io.runnel.schemas.Internal;
import io.runnel.schemas.Reason;
import io.runnel.schemas.decision.Change;
import io.runnel.schemas.decision.Decision;
import io.runnel.schemas.state.Fleet;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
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

  /**
   * The opening, less what comes before each fleet's checkpoint. The chain is joined only there, so
   * nothing vouches for the rest.
   */
  @Internal
  default void readVouchedOpening(Consumer<Entry> action) {
    Set<Integer> fromZero = new HashSet<>();
    Set<String> joined = new HashSet<>();
    readOpening(
        entry -> {
          Raw event = requireNonNull(entry.event());
          if (event.offset() == 0) {
            fromZero.add(entry.partition());
          } else if (entry.decisions().stream()
              .flatMap(raw -> raw.asDecision().stream())
              .flatMap(decision -> decision.changes().stream())
              .anyMatch(
                  change ->
                      change instanceof Change.Handover piece
                          && piece.state().stream()
                              .anyMatch(stored -> stored.entry() instanceof Fleet)
                          && piece.reason() == Reason.CHECKPOINT_BEGUN)) {
            joined.add(event.fleet());
          }
          if (fromZero.contains(entry.partition()) || joined.contains(event.fleet())) {
            action.accept(entry);
          }
        });
  }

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
