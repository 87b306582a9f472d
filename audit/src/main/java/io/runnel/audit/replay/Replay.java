package io.runnel.audit.replay;

import static java.util.Objects.requireNonNull;

import io.runnel.audit.AuditException;
import io.runnel.audit.history.Entry;
import io.runnel.audit.history.History;
import io.runnel.audit.history.Position;
import io.runnel.audit.history.Raw;
import io.runnel.audit.replay.Verification.Fault;
import io.runnel.schemas.Internal;
import io.runnel.schemas.Sha256;
import io.runnel.schemas.state.Cluster;
import io.runnel.schemas.state.Job;
import io.runnel.schemas.state.Pool;
import io.runnel.schemas.state.ScaleSet;
import io.runnel.schemas.wire.Wire;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.DoubleConsumer;
import org.jspecify.annotations.Nullable;

/** Rebuilds each fleet from its events, and notes on the way whether the record agrees. */
public final class Replay {
  private static final int STRAYS_NAMED = 10;

  /** Events past the moment that are kept, in case their time was a leap that is undone. */
  private static final int LOOK_AHEAD = 10_000;

  /**
   * @param fleet null for all
   * @param at null for the end of the history
   * @param anchors heads that were printed earlier, and that the chains must pass through
   */
  public record Options(@Nullable String fleet, @Nullable Instant at, Set<Sha256> anchors) {
    public static final Options ALL = new Options(null, null, Set.of());
  }

  /**
   * A fleet as the rules leave it.
   *
   * @param byOtherRules whether the live scaler then had other rules, and so perhaps another state
   */
  public record State(
      String fleet,
      List<Pool> pools,
      List<Cluster> clusters,
      boolean byOtherRules,
      List<ScaleSet> scaleSets,
      List<Job> jobs) {
    public State(String fleet, List<Pool> pools, List<Cluster> clusters, boolean byOtherRules) {
      this(fleet, pools, clusters, byOtherRules, List.of(), List.of());
    }
  }

  /**
   * A scaler keeps a fleet by partition, even if a foreign producer has spread its key over two.
   */
  private record Key(String fleet, int partition) {}

  /** The head that a later part claims for a fleet before its first offset. */
  private record Opening(long offset, Sha256 head, Fault ifOther) {}

  private final Options options;
  private final SortedMap<Key, FleetReplay> fleets =
      new TreeMap<>(Comparator.comparing(Key::fleet).thenComparingInt(Key::partition));
  private final Map<Key, List<Entry>> pastTheMoment = new HashMap<>();
  private final Set<Sha256> missingAnchors;
  private final List<Fault> strays = new ArrayList<>();
  private final SortedMap<Integer, Position> lateStarts = new TreeMap<>();
  private final List<Fault> openingFaults = new ArrayList<>();
  private final Map<Key, Deque<Opening>> laterOpenings = new HashMap<>();
  private long strayCount;
  private long undecided;

  private Replay(History history, Options options) {
    this.options = options;
    this.missingAnchors = new LinkedHashSet<>(options.anchors());
    history.start().stream()
        .filter(start -> start.event() > 0 || start.decision() > 0)
        .forEach(start -> lateStarts.put(start.partition(), start));
    history.readOpening(
        entry -> {
          if (requireNonNull(entry.event()).offset() == 0) {
            lateStarts.remove(entry.partition());
          }
          take(entry);
        });
    fleets.values().forEach(FleetReplay::open);
  }

  /** Reads all of the history. */
  public static Replay of(History history, Options options, DoubleConsumer progress) {
    Replay replay = new Replay(history, options);
    history.laterParts().forEach(replay::expectOpeningOf);
    history.read(replay::take, progress);
    replay.laterOpenings.keySet().forEach(key -> replay.meetOpenings(key, Long.MAX_VALUE));
    return replay.refuseIfStateless();
  }

  /** Starts at the last checkpoint before the moment, and so verifies nothing that is earlier. */
  @Internal
  public static Replay fromNearestCheckpoint(
      History history, Options options, DoubleConsumer progress) {
    Instant at = Objects.requireNonNullElse(options.at(), Instant.MAX);
    History near = history.since(at).until(at);
    Replay replay = new Replay(near, options);
    near.read(replay::take, progress);
    // A fleet that is no longer served makes no checkpoints.
    boolean lacksAFleet =
        replay.fleets.isEmpty() || !replay.fleets.values().stream().allMatch(FleetReplay::hasState);
    return lacksAFleet && !near.start().equals(history.start())
        ? of(history.until(at), options, progress)
        : replay.refuseIfStateless();
  }

  /** A later part's opening must be sound in itself, and end at the heads of the part before. */
  private void expectOpeningOf(History part) {
    Replay opened = new Replay(part, new Options(options.fleet(), null, Set.of()));
    String place =
        "In the opening of the part that starts at the event offsets "
            + part.start().stream().map(Position::event).toList()
            + ": ";
    opened.fleets.forEach(
        (key, fleet) -> {
          Fault fault = fleet.fault();
          if (fault != null) {
            openingFaults.add(new Fault(fault.fleet(), fault.offset(), place + fault.message()));
          } else if (options.at() == null && fleet.chained().opening() != null) {
            laterOpenings
                .computeIfAbsent(key, first -> new ArrayDeque<>())
                .add(
                    new Opening(
                        part.start().get(key.partition()).event(),
                        fleet.head(),
                        new Fault(
                            key.fleet(),
                            null,
                            place + "It does not lead on from the part before it.")));
          }
        });
  }

  private void meetOpenings(Key key, long offset) {
    Deque<Opening> ahead = laterOpenings.get(key);
    while (ahead != null && !ahead.isEmpty() && ahead.getFirst().offset() <= offset) {
      Opening opening = ahead.removeFirst();
      // A chain that has broken leads to no later opening, which is no news.
      if (fleet(key).fault() == null && !fleet(key).head().equals(opening.head())) {
        openingFaults.add(opening.ifOther());
      }
    }
  }

  private Replay refuseIfStateless() {
    if (!lateStarts.isEmpty()
        && fleets.values().stream().noneMatch(fleet -> fleet.hasState() || fleet.fault() != null)
        && (options.fleet() == null || !fleets.isEmpty() || !pastTheMoment.isEmpty())) {
      Position start = lateStarts.values().iterator().next();
      throw new AuditException(
          "Partition %d starts at event %d, and no checkpoint gives the state%s. Give each earlier export a --from of its own."
              .formatted(
                  start.partition(),
                  start.event(),
                  options.at() == null ? "" : " as early as " + options.at()));
    }
    return this;
  }

  /** In the order of the fleets' names. */
  public List<State> states() {
    List<State> states = new ArrayList<>();
    fleets.forEach(
        (key, fleet) -> {
          if (fleet.hasState()) {
            states.add(
                new State(
                    key.fleet(),
                    fleet.decider().pools(),
                    live(fleet, Cluster.class),
                    !fleet.isUnderOwnRules(),
                    live(fleet, ScaleSet.class),
                    live(fleet, Job.class)));
          }
        });
    return states;
  }

  public Verification verification() {
    List<Fault> faults = new ArrayList<>();
    fleets.values().forEach(fleet -> Optional.ofNullable(fleet.fault()).ifPresent(faults::add));
    faults.addAll(openingFaults);
    faults.addAll(strays);
    if (strayCount > strays.size()) {
      faults.add(
          new Fault(null, null, "There are " + (strayCount - strays.size()) + " more strays."));
    }
    for (Sha256 anchor : missingAnchors) {
      faults.add(
          new Fault(
              null,
              null,
              "No chain passes through the anchor "
                  + anchor
                  + ". The history was rewritten, ends before that head, or is of another log."));
    }
    return new Verification(
        faults.isEmpty(),
        faults,
        fleets.values().stream().map(FleetReplay::chained).toList(),
        undecided);
  }

  private static <T> List<T> live(FleetReplay fleet, Class<T> kind) {
    return fleet.decider().live().stream().filter(kind::isInstance).map(kind::cast).toList();
  }

  private void take(Entry entry) {
    Raw event = entry.event();
    if (event == null) {
      entry.decisions().forEach(stray -> noteStray(entry.partition(), stray));
      return;
    }
    Key key = new Key(event.fleet(), entry.partition());
    if (options.fleet() != null && !options.fleet().equals(key.fleet())) {
      return;
    }
    // A broker's clock can step back, but a fleet's time does so only by a leap.
    List<Entry> held =
        isLate(event)
            ? pastTheMoment.computeIfAbsent(key, late -> new ArrayList<>())
            : pastTheMoment.get(key);
    if (held == null) {
      apply(key, entry);
    } else if (held.size() < LOOK_AHEAD) {
      held.add(entry);
      if (!isLate(event) && entry.decisions().stream().anyMatch(this::isDatedInTime)) {
        pastTheMoment.remove(key);
        held.forEach(earlier -> apply(key, earlier));
      }
    }
  }

  private boolean isDatedInTime(Raw decision) {
    return decision
        .asDecision()
        .filter(it -> !it.at().isAfter(requireNonNull(options.at())))
        .isPresent();
  }

  private FleetReplay fleet(Key key) {
    return fleets.computeIfAbsent(
        key,
        named ->
            new FleetReplay(
                named.fleet(), named.partition(), !lateStarts.containsKey(named.partition())));
  }

  private void apply(Key key, Entry entry) {
    Raw event = requireNonNull(entry.event());
    FleetReplay fleet = fleet(key);
    if (entry.decided()) {
      meetOpenings(key, event.offset());
      fleet.take(event, entry.decisions());
      if (!missingAnchors.isEmpty()) {
        missingAnchors.remove(fleet.head());
      }
    } else {
      undecided++;
      fleet.takeUndecided(event);
    }
  }

  private void noteStray(int partition, Raw stray) {
    if (!isLate(stray) && Wire.isNewer(stray.value())) {
      // It cannot say which event it belongs to.
      if (options.fleet() == null || options.fleet().equals(stray.fleet())) {
        fleet(new Key(stray.fleet(), partition)).meetNewer(null);
      }
    } else if (!isLate(stray)
        && !outlivedItsEvent(partition, stray)
        && strayCount++ < STRAYS_NAMED) {
      String what =
          stray
              .asDecision()
              .map(
                  decision ->
                      "it names the event "
                          + decision.offset()
                          + ", which is missing or lies elsewhere")
              .orElse("it is not a decision");
      strays.add(
          new Fault(
              stray.key(),
              null,
              "The record at offset %d of partition %d of the decisions topic is a stray: %s."
                  .formatted(stray.offset(), partition, what)));
    }
  }

  /** A broker's own retention does not cut both topics at one place. */
  private boolean outlivedItsEvent(int partition, Raw stray) {
    Position start = lateStarts.get(partition);
    return start != null
        && stray.asDecision().filter(it -> it.offset() < start.event()).isPresent()
        && fleets.entrySet().stream()
            .noneMatch(
                fleet -> fleet.getKey().partition() == partition && fleet.getValue().hasState());
  }

  private boolean isLate(Raw record) {
    return options.at() != null && record.time().isAfter(options.at());
  }
}
