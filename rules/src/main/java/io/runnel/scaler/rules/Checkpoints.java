package io.runnel.scaler.rules;

import io.runnel.schemas.Reason;
import io.runnel.schemas.decision.Change;
import io.runnel.schemas.decision.Change.Handover;
import io.runnel.schemas.event.Checkpoint;
import io.runnel.schemas.state.FinishedJob;
import io.runnel.schemas.state.Fleet;
import io.runnel.schemas.state.Fleet.Checkpointing;
import io.runnel.schemas.state.Stored;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Writes a fleet's state into its chain, a piece for each request, while other events go on. What
 * changes behind the cursor is written again, so the pieces add up to the state at the last of
 * them. The cursor is part of the state, so a checkpoint outlasts a crash.
 */
final class Checkpoints {
  private static final int PIECE = 1_000;

  /** A decision is split between changes, and twenty of the largest jobs fit in a record. */
  private static final int PER_CHANGE = 20;

  /** A cursor is one of these and a key. Ended jobs come first, since they seldom change. */
  private static final String FINISHED = "finished/";

  private static final String LIVE = "live/";

  /** A replay starts at a checkpoint, so these bound its work. */
  private static final Duration EVERY = Duration.ofDays(1);

  private static final long EVERY_EVENTS = 100_000;

  private Checkpoints() {}

  /** A large state is written less often, so that checkpoints stay the lesser part of the log. */
  static @Nullable Checkpoint due(Fleet fleet) {
    Checkpointing last = fleet.checkpoint();
    if (last == null) {
      return fleet.format() < 2 ? null : new Checkpoint(0);
    } else if (last.cursor() != null) {
      return new Checkpoint(last.offset());
    }
    boolean old =
        fleet.head().offset() - last.offset() >= Math.max(EVERY_EVENTS, last.records())
            || Duration.between(last.at(), fleet.head().time()).abs().compareTo(EVERY) >= 0;
    return old ? new Checkpoint(last.offset() + 1) : null;
  }

  /**
   * New rules cannot rebuild what old ones made of the log, so the log is told where they began. A
   * live state that exceeds one piece is left to the checkpoint that follows.
   */
  static List<Change> handOver(FleetState state, int rulesVersion) {
    String message =
        "Rules version %s took over from version %s."
            .formatted(rulesVersion, state.fleet().head().rulesVersion());
    List<Stored.Entry> live = state.liveAfter("", PIECE + 1);
    return live.size() > PIECE
        ? changes(Reason.CHECKPOINT_AWAITED, message, List.of(state.fleet()))
        : changes(Reason.RULES_CHANGED, message, live);
  }

  /** A leap changes every record at once, and new rules want a checkpoint of their own. */
  static void giveUp(FleetState state, boolean evenIfWhole) {
    Checkpointing last = state.fleet().checkpoint();
    if (last != null && (evenIfWhole || last.cursor() != null)) {
      state.put(state.fleet().withCheckpoint(null));
    }
  }

  /**
   * What an event adds to the checkpoint, once the rules have finished with it.
   *
   * @param before the fleet before the event, whose head lets a reader join the chain here
   * @param after the head after the event, but for its hash
   */
  static List<Change> write(
      FleetState state, @Nullable Checkpoint asked, Fleet before, Fleet.Head after) {
    Checkpointing last = state.fleet().checkpoint();
    String cursor = last == null ? null : last.cursor();
    List<Change> changes = new ArrayList<>();
    if (last != null && cursor != null) {
      if (asked == null) {
        return changedBehind(state, cursor);
      }
    } else if (asked != null
        && state.mayUseFormat(2)
        && (last == null || last.offset() < asked.since())) {
      cursor = FINISHED;
      last = new Checkpointing(after.offset(), after.time(), 0, cursor);
      changes.addAll(changes(Reason.CHECKPOINT_BEGUN, "A checkpoint begins.", List.of(before)));
    } else {
      return changes;
    }
    List<Stored.Entry> piece = pieceAfter(state, cursor, after);
    changes.addAll(changes(Reason.CHECKPOINT_CONTINUED, "", piece));
    changes.addAll(changedBehind(state, cursor));
    long records = last.records() + piece.size();
    String next = piece.size() < PIECE ? null : placeOf(piece.get(PIECE - 1));
    state.put(
        state.fleet().withCheckpoint(new Checkpointing(last.offset(), last.at(), records, next)));
    if (next == null) {
      changes.addAll(
          changes(
              Reason.CHECKPOINT_ENDED,
              "The checkpoint is whole, with " + records + " records.",
              List.of(state.fleet().withHead(after))));
    }
    return changes;
  }

  private static List<Stored.Entry> pieceAfter(FleetState state, String cursor, Fleet.Head head) {
    if (cursor.startsWith(LIVE)) {
      return state.liveAfter(cursor.substring(LIVE.length()), PIECE);
    }
    List<Stored.Entry> piece =
        new ArrayList<>(
            state.finishedAfter(cursor.substring(FINISHED.length()), PIECE, head.time()));
    piece.addAll(state.liveAfter("", PIECE - piece.size()));
    return piece;
  }

  /** The fleet's own record changes with each event, and is left to the end. */
  private static List<Change> changedBehind(FleetState state, String cursor) {
    List<Stored.Entry> changed = new ArrayList<>(state.finishedSinceCommit());
    List<String> removed = new ArrayList<>();
    for (Step.Write write : state.writes()) {
      if (!write.key().equals(Fleet.KEY) && (LIVE + write.key()).compareTo(cursor) <= 0) {
        if (write.after() == null) {
          removed.add(write.key());
        } else {
          changed.add(write.after());
        }
      }
    }
    List<Change> changes = changes(Reason.CHECKPOINT_CONTINUED, "", changed);
    for (int from = 0; from < removed.size(); from += PIECE) {
      changes.add(
          new Handover(
              Reason.CHECKPOINT_CONTINUED,
              "",
              List.of(),
              removed.subList(from, Math.min(removed.size(), from + PIECE))));
    }
    return changes;
  }

  private static String placeOf(Stored.Entry entry) {
    return (entry instanceof FinishedJob ? FINISHED : LIVE) + entry.key();
  }

  private static List<Change> changes(Reason reason, String message, List<Stored.Entry> entries) {
    List<Change> changes = new ArrayList<>();
    for (int from = 0; from < entries.size(); from += PER_CHANGE) {
      List<Stored.Entry> some = entries.subList(from, Math.min(entries.size(), from + PER_CHANGE));
      changes.add(new Handover(reason, message, some.stream().map(Stored::new).toList()));
    }
    return changes;
  }
}
