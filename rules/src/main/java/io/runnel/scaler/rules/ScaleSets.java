package io.runnel.scaler.rules;

import static java.time.Duration.ofMinutes;
import static java.util.Objects.requireNonNull;

import io.runnel.schemas.PoolSpec;
import io.runnel.schemas.Reason;
import io.runnel.schemas.SetId;
import io.runnel.schemas.command.Request;
import io.runnel.schemas.decision.Change.FleetChange;
import io.runnel.schemas.event.SetMessage;
import io.runnel.schemas.event.SetMessage.Statistics;
import io.runnel.schemas.event.SetSession;
import io.runnel.schemas.state.Pool;
import io.runnel.schemas.state.ScaleSet;
import io.runnel.schemas.state.ScaleSet.Messages;
import io.runnel.schemas.state.Stored;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Tells ingest which scale sets to listen to and what each can take, and hears what it reports. */
final class ScaleSets {
  private static final Duration TOLD_EVERY = ofMinutes(1);

  private ScaleSets() {}

  static Instant deadline(ScaleSet set) {
    return set.toldAt().plus(TOLD_EVERY);
  }

  /** Looks at each set whose pools this turn has changed. */
  static void review(Turn turn) {
    SortedMap<String, SetId> changed = new TreeMap<>();
    for (Step.Write write : turn.state.writes()) {
      for (Stored.Entry side : Arrays.asList(write.before(), write.after())) {
        SetId set = side instanceof Pool pool ? pool.spec().set() : null;
        if (set != null) {
          changed.put(set.toString(), set);
        }
      }
    }
    for (SetId id : changed.values()) {
      ScaleSet set = turn.state.set(id);
      Request.Listen wish = wish(turn, id, set);
      boolean stale =
          wish == null
              ? set != null
              : (set == null
                  || wish.capacity() != set.capacity()
                  || !wish.labels().equals(set.labels()));
      if (stale) {
        tell(turn, id);
      }
    }
  }

  static void tell(Turn turn, SetId id) {
    ScaleSet set = turn.state.set(id);
    Request.Listen wish = wish(turn, id, set);
    turn.ask(wish == null ? new Request.StopListening(id) : wish);
    if (wish == null && set != null) {
      turn.state.remove(set);
      Counts.forget(turn, id);
    } else if (wish != null) {
      turn.state.put(
          set == null
              ? new ScaleSet(id, wish.labels(), wish.capacity(), turn.now, null, Messages.NONE)
              : set.told(wish.labels(), wish.capacity(), turn.now));
    }
  }

  static void hear(Turn turn, SetSession session) {
    ScaleSet set = turn.state.set(session.set());
    if (set != null && !session.equals(set.session())) {
      turn.state.put(set.with(session));
      turn.state.sets().poolsOf(set.id()).forEach(pool -> turn.touch(pool.id()));
      turn.record(
          new FleetChange(
              Reason.SESSION_CHANGED, "The scale set " + set.id() + ": " + session.message()));
    } else if (set == null && session.condition() != SetSession.Condition.CLOSED) {
      tell(turn, session.set());
    }
  }

  static void hear(Turn turn, SetMessage message) {
    ScaleSet set = turn.state.set(message.set());
    if (set == null) {
      tell(turn, message.set());
      return;
    }
    Messages was = set.messages().number() == message.number() ? set.messages() : Messages.NONE;
    if (message.messageId() != 0 && message.messageId() <= was.lastId()) {
      return; // Its acknowledgement was lost.
    }
    if (set.messages().number() != message.number()) {
      Assignments.lapseAll(turn, set.id());
    }
    // A lapse first, so that the new assignment beside it finds the same job.
    message.items().stream()
        .sorted(Comparator.comparing(item -> !Assignments.isLapseOfAKnownJob(turn, item)))
        .toList()
        .forEach(item -> Assignments.apply(turn, set.id(), item));
    Statistics statistics = message.statistics();
    int disbelieved =
        statistics == null
            ? was.disbelieved()
            : Counts.correct(turn, set, statistics, was.disbelieved());
    turn.state.put(
        set.with(
            new Messages(
                message.number(),
                Math.max(was.lastId(), message.messageId()),
                statistics == null ? was.statistics() : statistics,
                disbelieved)));
  }

  /**
   * Null if no pool serves the set. Pools that are declared draining leave it to another listener.
   */
  private static Request.@Nullable Listen wish(Turn turn, SetId id, @Nullable ScaleSet set) {
    Collection<PoolLoad> pools = turn.state.sets().poolsOf(id);
    if (pools.stream().allMatch(pool -> pool.spec().draining())) {
      return null;
    }
    SortedSet<String> labels = new TreeSet<>();
    long capacity = 0;
    for (PoolLoad pool : pools) {
      labels.addAll(pool.spec().labels());
      // GitHub counts running jobs too, also those of a pool that takes no more.
      capacity += Math.max(pool.running(), Availability.capacity(turn, pool));
    }
    PoolSpec first = pools.iterator().next().spec();
    SetSession session = set == null ? null : set.session();
    return new Request.Listen(
        id,
        requireNonNull(first.scaleSet()),
        first.group(),
        List.copyOf(labels),
        // A job that is queued while the capacity is 0 may never be offered.
        (int) Math.max(1, Math.min(Integer.MAX_VALUE, capacity)),
        session == null ? null : session.id());
  }
}
