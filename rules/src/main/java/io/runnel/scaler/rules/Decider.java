package io.runnel.scaler.rules;

import io.runnel.schemas.Internal;
import io.runnel.schemas.Reason;
import io.runnel.schemas.Sha256;
import io.runnel.schemas.decision.Change;
import io.runnel.schemas.decision.Change.FleetChange;
import io.runnel.schemas.decision.Decision;
import io.runnel.schemas.event.Checkpoint;
import io.runnel.schemas.state.Fleet;
import io.runnel.schemas.state.Job;
import io.runnel.schemas.state.Pool;
import io.runnel.schemas.state.Stored;
import io.runnel.schemas.wire.UnreadableException;
import io.runnel.schemas.wire.Wire;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Decides the events of one fleet, in the order of the log. One thread uses it at a time. */
public final class Decider {
  /** Raised by every release in which some event would be decided otherwise, wording included. */
  public static final int RULES_VERSION = 2;

  /** Half of what a broker accepts by default. */
  private static final int MAX_DECISION_BYTES = 500_000;

  private final int rulesVersion;
  private final FleetState state;

  /** Starts a fleet from its stored live records; a new fleet has none. */
  public Decider(int rulesVersion, Iterable<Stored.Entry> live, FinishedJobs finished) {
    this.rulesVersion = rulesVersion;
    this.state = new FleetState(finished);
    live.forEach(state::put);
    var unused = state.commit();
  }

  /** A new fleet under today's rules, held in memory. */
  public Decider() {
    this(RULES_VERSION, List.of(), FinishedJobs.inMemory());
  }

  /** Decides one record of the events topic, whatever its bytes are. */
  public Step decide(long offset, Instant appendedAt, byte @Nullable [] event) {
    Fleet before = state.fleet();
    Fleet.Head head = before.head();
    boolean leapt = Leaps.isLeap(state, appendedAt);
    Instant after = leapt ? appendedAt : Deadlines.later(head.time(), appendedAt);
    Instant now = leapt ? Leaps.likelier(state.fleet(), appendedAt, event) : after;
    List<Change> changes = new ArrayList<>();
    boolean takesOver = head.offset() >= 0 && head.rulesVersion() != rulesVersion;
    if (takesOver) {
      changes.addAll(Checkpoints.handOver(state, rulesVersion));
    }
    if (leapt) {
      changes.add(Leaps.describe(head.time(), appendedAt));
    }
    List<RuntimeException> failures = new ArrayList<>();
    Turn turn = take(event, leapt ? head.time() : now, now, failures);
    changes.addAll(turn.changes());
    Leaps.carry(state, now, after);
    if (takesOver || leapt) {
      Checkpoints.giveUp(state, takesOver);
    }
    changes.addAll(
        Checkpoints.write(
            state,
            turn.checkpoint,
            before,
            new Fleet.Head(offset, after, rulesVersion, head.hash())));

    List<Step.Recorded> decisions = new ArrayList<>();
    Sha256 hash = Chain.afterEvent(head.hash(), offset, appendedAt, event);
    if (!changes.isEmpty()) {
      hash = seal(new Decision(offset, now, rulesVersion, changes, hash), decisions);
    }
    state.put(state.fleet().withHead(new Fleet.Head(offset, after, rulesVersion, hash)));
    return new Step(now, decisions, turn.commands(), turn.requests(), state.commit(), failures);
  }

  /** When time alone will change something, so that a tick is needed unless an event comes. */
  public @Nullable Instant nextDue() {
    return Rules.nextDue(state);
  }

  /** The event that would begin or continue a checkpoint, if it is time for one. */
  @Internal
  public @Nullable Checkpoint checkpointDue() {
    return Checkpoints.due(state.fleet());
  }

  public Fleet fleet() {
    return state.fleet();
  }

  /** In the order of their ids. */
  public List<Pool> pools() {
    return state.pools().map(PoolLoad::pool).toList();
  }

  /** How many it holds in memory. */
  @Internal
  public int jobs() {
    return state.jobs();
  }

  public @Nullable Job job(long id) {
    return state.job(id);
  }

  /** Every record but the finished jobs, in the order of their keys. */
  public List<Stored.Entry> live() {
    return state.sorted();
  }

  /**
   * If a rule throws on what is due, it would do so at every later event too. So that record is set
   * aside, and the event is tried again without it. If it throws on the event, the event is.
   */
  private Turn take(
      byte @Nullable [] event, Instant timersAt, Instant now, List<RuntimeException> failures) {
    SortedMap<String, String> culprits = new TreeMap<>();
    while (true) {
      Turn turn = begin(timersAt, now, culprits);
      try {
        Rules.apply(turn, Wire.EVENT.decode(event).input());
        return turn;
      } catch (FleetState.StoreFailure e) {
        state.rollBack();
        throw e.failure;
      } catch (RuntimeException e) {
        state.rollBack();
        // Only the class: the JVM words its own messages differently from run to run.
        String cause = "A rule threw " + e.getClass().getName() + ".";
        if (e instanceof UnreadableException) {
          cause = String.valueOf(e.getMessage());
        } else {
          failures.add(e);
        }
        String due = turn.dueSubject();
        if (due == null || culprits.putIfAbsent(due, cause) != null) {
          Turn without = begin(timersAt, now, culprits);
          setAside(without, "The event", cause);
          return without;
        }
      }
    }
  }

  private Turn begin(Instant timersAt, Instant now, SortedMap<String, String> culprits) {
    Leaps.carry(state, timersAt, now);
    Turn turn = new Turn(state, now);
    culprits.forEach(
        (key, cause) -> {
          setAside(turn, "The record " + key, cause);
          Rules.drop(turn, key);
        });
    return turn;
  }

  private void setAside(Turn turn, String what, String cause) {
    state.put(state.fleet().withOneMoreSetAside());
    turn.record(new FleetChange(Reason.SET_ASIDE, what + " was set aside. " + cause));
  }

  /** Chains a draft that holds the hash before it, in parts if it is too large for one record. */
  private static Sha256 seal(Decision draft, List<Step.Recorded> sealed) {
    byte[] bytes = Wire.DECISION.encode(draft);
    List<Change> changes = draft.changes();
    if (bytes.length > MAX_DECISION_BYTES && changes.size() > 1) {
      int half = changes.size() / 2;
      Sha256 between = seal(like(draft, changes.subList(0, half), draft.hash()), sealed);
      return seal(like(draft, changes.subList(half, changes.size()), between), sealed);
    }
    Sha256 hash = Chain.afterDecision(draft.hash(), bytes);
    System.arraycopy(hash.bytes(), 0, bytes, bytes.length - Sha256.LENGTH, Sha256.LENGTH);
    sealed.add(new Step.Recorded(like(draft, changes, hash), bytes));
    return hash;
  }

  private static Decision like(Decision draft, List<Change> changes, Sha256 hash) {
    return new Decision(draft.offset(), draft.at(), draft.rulesVersion(), changes, hash);
  }
}
