package io.runnel.audit.replay;

import static java.util.Objects.requireNonNull;

import io.runnel.audit.AuditException;
import io.runnel.audit.history.Entry;
import io.runnel.audit.history.History;
import io.runnel.audit.history.Position;
import io.runnel.audit.history.Raw;
import io.runnel.audit.replay.Verification.Fault;
import io.runnel.schemas.Sha256;
import io.runnel.schemas.state.Cluster;
import io.runnel.schemas.state.Job;
import io.runnel.schemas.state.Pool;
import io.runnel.schemas.state.ScaleSet;
import io.runnel.schemas.wire.Wire;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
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

  private final Options options;
  private final SortedMap<Key, FleetReplay> fleets =
      new TreeMap<>(Comparator.comparing(Key::fleet).thenComparingInt(Key::partition));
  private final Map<Key, List<Entry>> pastTheMoment = new HashMap<>();
  private final Set<Sha256> missingAnchors;
  private final List<Fault> strays = new ArrayList<>();
  private long strayCount;
  private long undecided;

  private Replay(Options options) {
    this.options = options;
    this.missingAnchors = new LinkedHashSet<>(options.anchors());
  }

  public static Replay of(History history, Options options, DoubleConsumer progress) {
    for (Position start : history.start()) {
      if (start.event() > 0) {
        throw new AuditException(
            "Partition %d starts at event %d, and a replay needs every event from 0. Give each earlier export a --from of its own."
                .formatted(start.partition(), start.event()));
      }
    }
    Replay replay = new Replay(options);
    history.read(replay::take, progress);
    return replay;
  }

  /** In the order of the fleets' names. */
  public List<State> states() {
    List<State> states = new ArrayList<>();
    fleets.forEach(
        (key, fleet) ->
            states.add(
                new State(
                    key.fleet(),
                    fleet.decider().pools(),
                    live(fleet, Cluster.class),
                    !fleet.isUnderOwnRules(),
                    live(fleet, ScaleSet.class),
                    live(fleet, Job.class))));
    return states;
  }

  public Verification verification() {
    List<Fault> faults = new ArrayList<>();
    fleets.values().forEach(fleet -> Optional.ofNullable(fleet.fault()).ifPresent(faults::add));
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
    return fleets.computeIfAbsent(key, named -> new FleetReplay(named.fleet(), named.partition()));
  }

  private void apply(Key key, Entry entry) {
    Raw event = requireNonNull(entry.event());
    FleetReplay fleet = fleet(key);
    if (entry.decided()) {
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
    } else if (!isLate(stray) && strayCount++ < STRAYS_NAMED) {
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

  private boolean isLate(Raw record) {
    return options.at() != null && record.time().isAfter(options.at());
  }
}
