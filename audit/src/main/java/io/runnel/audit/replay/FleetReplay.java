package io.runnel.audit.replay;

import static java.util.Objects.requireNonNull;

import io.runnel.audit.history.Raw;
import io.runnel.audit.replay.Verification.Stretch;
import io.runnel.scaler.rules.Chain;
import io.runnel.scaler.rules.CheckpointReader;
import io.runnel.scaler.rules.Decider;
import io.runnel.scaler.rules.Step;
import io.runnel.schemas.Reason;
import io.runnel.schemas.Sha256;
import io.runnel.schemas.decision.Change;
import io.runnel.schemas.decision.Change.JobChange;
import io.runnel.schemas.decision.Decision;
import io.runnel.schemas.state.Fleet;
import io.runnel.schemas.state.Stored;
import io.runnel.schemas.wire.Wire;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Decides one fleet's events again. Where it lacks the state, or other rules made the record, it
 * follows the chain and gathers the jobs that ended, so that it can go on from a checkpoint or a
 * handover.
 */
final class FleetReplay {
  private static final int OWN_VERSION = Decider.RULES_VERSION;

  private final String fleet;
  private final int partition;
  private final StagedJobs finished = new StagedJobs();
  private final List<Stretch> stretches = new ArrayList<>();
  private final CheckpointReader checkpoints = new CheckpointReader(finished::put);
  private Decider decider;

  /** Whether the head is known. A history that starts late joins the chain at a decision. */
  private boolean joined;

  /** Whether the decider has all of the fleet, if perhaps as other rules would not have left it. */
  private boolean hasState;

  /** Whether it has the very state that the recorded rules had, if they are this release's. */
  private boolean inStep;

  private @Nullable Sha256 opening;

  /** Of the recorded rules. Until a decision says, they are taken for this release's. */
  private int version = OWN_VERSION;

  private boolean versionKnown;
  private Verification.@Nullable Fault fault;
  private Sha256 head = Sha256.ZERO;
  private long headOffset = -1;
  private long sealedOffset = -1;
  private long stretchFrom;
  private long events;
  private long decisions;

  FleetReplay(String fleet, int partition, boolean fromTheFirstEvent) {
    this.joined = fromTheFirstEvent;
    this.hasState = fromTheFirstEvent;
    this.inStep = fromTheFirstEvent;
    this.fleet = fleet;
    this.partition = partition;
    this.decider = new Decider(OWN_VERSION, List.of(), finished);
  }

  Decider decider() {
    return decider;
  }

  Sha256 head() {
    return head;
  }

  boolean isUnderOwnRules() {
    return inStep && version == OWN_VERSION;
  }

  boolean hasState() {
    return hasState;
  }

  /** What has been taken so far was the opening, and is not counted. */
  void open() {
    opening = joined ? head : null;
    stretches.clear();
    events = 0;
    decisions = 0;
  }

  Verification.@Nullable Fault fault() {
    return fault;
  }

  Verification.Chained chained() {
    List<Stretch> all = new ArrayList<>(stretches);
    if (events > 0) {
      all.add(stretch());
    }
    return new Verification.Chained(
        fleet, partition, headOffset, head.toString(), all, Objects.toString(opening, null));
  }

  void takeUndecided(Raw event) {
    finished.expect(List.of());
    var unused = decide(event);
    finished.keep();
  }

  void take(Raw event, List<Raw> recorded) {
    Instant time = decider.fleet().head().time();
    finished.expect(recorded);
    Step step = decide(event);
    if (decider.fleet().head().time().isBefore(time)) {
      finished.setExact(false);
    }
    if (versionKnown && isUnderOwnRules() && Differences.areNone(event, recorded, step)) {
      finished.keep();
      advance(event, recorded, decider.fleet().head().hash());
    } else if (joined || join(event, recorded, step)) {
      examine(event, recorded, step);
    }
  }

  /** Returns whether the head before this event has been found. */
  private boolean join(Raw event, List<Raw> recorded, Step guess) {
    List<Decision> decoded = decoded(recorded);
    if (decoded.isEmpty()) {
      return false;
    }
    joined = true;
    if (Differences.areNone(event, recorded, guess)) {
      // The fleet is younger than this history.
      hasState = true;
      inStep = true;
    }
    Decision last = decoded.get(decoded.size() - 1);
    Fleet.Head before = inStep ? null : headBefore(decoded);
    head = before == null ? last.hash() : before.hash();
    version = before == null ? last.rulesVersion() : before.rulesVersion();
    versionKnown = true;
    return inStep || before != null;
  }

  private void examine(Raw event, List<Raw> recorded, Step guess) {
    List<Decision> decoded = decoded(recorded);
    if (recorded.stream().anyMatch(raw -> Wire.isNewer(raw.value()))) {
      meetNewer(event.offset());
    } else if (decoded.size() < recorded.size()) {
      fail(event, "has a decision that cannot be read");
    }
    boolean handedOver = !decoded.isEmpty() && noteVersion(event, decoded);
    Step step = handedOver ? decide(event) : guess;
    if (!isUnderOwnRules()) {
      followChain(event, recorded, decoded);
      return;
    }
    if (fault == null && !Differences.areNone(event, recorded, step)) {
      fail(event, Differences.describe(decoded, step));
    }
    finished.keep();
    advance(event, recorded, decider.fleet().head().hash());
  }

  private static List<Decision> decoded(List<Raw> recorded) {
    return recorded.stream().flatMap(raw -> raw.asDecision().stream()).toList();
  }

  /** A handover and the beginning of a checkpoint each hold the fleet as their event found it. */
  private static Fleet.@Nullable Head headBefore(List<Decision> decoded) {
    return pieces(decoded, Reason.RULES_CHANGED, Reason.CHECKPOINT_AWAITED, Reason.CHECKPOINT_BEGUN)
        .flatMap(piece -> CheckpointReader.fleetIn(piece).stream())
        .map(Fleet::head)
        .findFirst()
        .orElse(null);
  }

  private static Stream<Change.Handover> pieces(List<Decision> decoded, Reason... reasons) {
    return Differences.changes(decoded).stream()
        .flatMap(
            change ->
                change instanceof Change.Handover piece && List.of(reasons).contains(piece.reason())
                    ? Stream.of(piece)
                    : Stream.empty());
  }

  /** Returns whether this release's rules have taken over here. */
  private boolean noteVersion(Raw event, List<Decision> decoded) {
    int recordedVersion = decoded.get(0).rulesVersion();
    if (versionKnown && recordedVersion == version) {
      return false;
    }
    Fleet.Head handedHead = headBefore(decoded);
    if (!versionKnown) {
      version = handedHead == null ? recordedVersion : handedHead.rulesVersion();
      versionKnown = true;
      // Other rules may have had nothing to say where ours would have.
      fault = version == OWN_VERSION ? fault : null;
    }
    if (recordedVersion == version) {
      return false;
    } else if (handedHead == null
        || !handedHead.hash().equals(head)
        || handedHead.rulesVersion() != version) {
      fail(
          event,
          "is decided by rules version "
              + recordedVersion
              + ", with no handover that continues the chain");
      return false;
    }
    endStretch();
    version = recordedVersion;
    List<Stored.Entry> state =
        pieces(decoded, Reason.RULES_CHANGED)
            .flatMap(piece -> piece.state().stream())
            .map(Stored::entry)
            .toList();
    inStep = hasState && !state.isEmpty();
    if (isUnderOwnRules()) {
      finished.discard();
      finished.setExact(false);
      inStep = load(event, state);
    }
    return isUnderOwnRules();
  }

  /** A state that was tampered with may be one that the rules would never have made. */
  private boolean load(Raw event, List<Stored.Entry> state) {
    try {
      decider = new Decider(OWN_VERSION, state, finished);
      return true;
    } catch (RuntimeException e) {
      fail(event, "has a decision with a state that the rules cannot load");
      return false;
    }
  }

  private void resume(Raw event, List<Stored.Entry> state) {
    if (!load(event, state)) {
      return;
    }
    if (version == OWN_VERSION) {
      endStretch();
    }
    finished.setExact(true);
    hasState = true;
    inStep = true;
  }

  private void endStretch() {
    if (fault == null && events > 0) {
      stretches.add(stretch());
      events = 0;
      decisions = 0;
    }
  }

  private void followChain(Raw event, List<Raw> recorded, List<Decision> decoded) {
    finished.discard();
    Sha256 hash = Chain.afterEvent(head, event.offset(), event.time(), event.value());
    for (int i = 0; i < decoded.size() && fault == null; i++) {
      Decision decision = decoded.get(i);
      hash = Chain.afterDecision(hash, requireNonNull(recorded.get(i).value()));
      if (!hash.equals(decision.hash())
          || !Differences.isFiledRightly(recorded.get(i), event, decision.at())) {
        fail(event, "breaks the hash chain");
      }
    }
    for (Change change : Differences.changes(decoded)) {
      if (change instanceof JobChange job && job.finished() != null) {
        finished.put(job.finished());
      }
    }
    advance(event, recorded, hash);
    decoded.forEach(
        decision -> checkpoints.take(decision).ifPresent(state -> resume(event, state)));
    finished.keep();
  }

  private Step decide(Raw event) {
    return decider.decide(event.offset(), event.time(), event.value());
  }

  private void advance(Raw event, List<Raw> recorded, Sha256 hash) {
    if (event.offset() <= headOffset) {
      fail(event, "comes after event " + headOffset);
    }
    if (fault == null || !versionKnown) {
      // Before the first decision the chain covers events alone, whatever the rules make of them.
      head =
          versionKnown ? hash : Chain.afterEvent(head, event.offset(), event.time(), event.value());
      headOffset = event.offset();
      sealedOffset = recorded.isEmpty() ? sealedOffset : headOffset;
      stretchFrom = events == 0 ? headOffset : stretchFrom;
      events++;
      decisions += recorded.size();
    }
  }

  private Stretch stretch() {
    return new Stretch(version, stretchFrom, headOffset, events, decisions, isUnderOwnRules());
  }

  /** The offset is that of the event, where it is known. */
  void meetNewer(@Nullable Long offset) {
    if (fault == null) {
      fault =
          new Verification.Fault(
              fleet,
              offset,
              "After offset %d, partition %d holds a record in a format that this release does not know. Upgrade Runnel to verify the rest."
                  .formatted(headOffset, partition));
    }
  }

  private void fail(Raw event, String what) {
    if (version == OWN_VERSION && Wire.isNewer(event.value())) {
      meetNewer(event.offset());
    } else if (fault == null) {
      String sound =
          sealedOffset < 0
              ? "No decision before it vouches for the log"
              : "The log holds up to offset " + sealedOffset;
      fault =
          new Verification.Fault(
              fleet,
              event.offset(),
              "The event at offset %d of partition %d %s. %s; something after that was altered, removed or reordered."
                  .formatted(event.offset(), partition, what, sound));
    }
  }
}
