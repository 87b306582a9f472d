package io.runnel.scaler.rules;

import io.runnel.schemas.Internal;
import io.runnel.schemas.Reason;
import io.runnel.schemas.decision.Change;
import io.runnel.schemas.decision.Decision;
import io.runnel.schemas.state.FinishedJob;
import io.runnel.schemas.state.Fleet;
import io.runnel.schemas.state.Stored;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/** Puts the pieces of one fleet's checkpoints together again. */
@Internal
public final class CheckpointReader {
  private final Consumer<FinishedJob> finished;
  private final Map<String, Stored.Entry> live = new HashMap<>();
  private boolean begun;

  /** Ended jobs are too many to gather, so they are passed on as they come. */
  public CheckpointReader(Consumer<FinishedJob> finished) {
    this.finished = finished;
  }

  /** Takes each decision in order. Gives the live state after one that ends a checkpoint. */
  public Optional<List<Stored.Entry>> take(Decision decision) {
    for (Change change : decision.changes()) {
      if (change instanceof Change.Handover piece) {
        if (piece.reason() == Reason.CHECKPOINT_BEGUN) {
          live.clear();
          begun = true;
        } else if (begun && piece.reason() == Reason.CHECKPOINT_CONTINUED) {
          piece.state().forEach(stored -> put(stored.entry()));
          piece.removed().forEach(live::remove);
        } else if (begun && piece.reason() == Reason.CHECKPOINT_ENDED) {
          return fleetIn(piece).map(fleet -> end(fleet, decision));
        }
      }
    }
    return Optional.empty();
  }

  /** The fleet's own record, which the first and the last piece hold, as a handover does. */
  public static Optional<Fleet> fleetIn(Change.Handover piece) {
    return piece.state().stream()
        .map(Stored::entry)
        .filter(Fleet.class::isInstance)
        .map(Fleet.class::cast)
        .findFirst();
  }

  private void put(Stored.Entry entry) {
    if (entry instanceof FinishedJob job) {
      finished.accept(job);
    } else {
      live.put(entry.key(), entry);
    }
  }

  private List<Stored.Entry> end(Fleet fleet, Decision last) {
    // A decision cannot hold its own hash twice.
    put(
        fleet.withHead(
            new Fleet.Head(last.offset(), fleet.head().time(), last.rulesVersion(), last.hash())));
    List<Stored.Entry> state = List.copyOf(live.values());
    live.clear();
    begun = false;
    return state;
  }
}
