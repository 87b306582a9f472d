package io.runnel.audit.simulation;

import io.runnel.scaler.rules.Decider;
import io.runnel.scaler.rules.FinishedJobs;
import io.runnel.scaler.rules.Step;
import io.runnel.schemas.PoolId;
import io.runnel.schemas.PoolSpec;
import io.runnel.schemas.Schedule;
import io.runnel.schemas.event.ClusterReport.PoolReport;
import io.runnel.schemas.event.Event;
import io.runnel.schemas.event.Tick;
import io.runnel.schemas.event.Upgrade;
import io.runnel.schemas.state.Pool;
import io.runnel.schemas.state.Stored;
import io.runnel.schemas.wire.Wire;
import java.time.DayOfWeek;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** A scaler that stops, restarts and loses its store, behind a Kafka that may be away. */
final class FallibleScaler extends ScalerModel {
  private record Appended(Instant at, Event.Input input) {}

  final List<Trial.Logged> log = new ArrayList<>();

  /** The live records, as a scaler's store has them. */
  final Map<String, Stored.Entry> stored = new TreeMap<>();

  /** The records on which a rule throws, each under the offset before which it was slipped in. */
  final Map<Long, Pool> poisoned = new HashMap<>();

  /** Told of each event before anyone else is. */
  BiConsumer<Event.Input, Trial.Logged> observer = (input, logged) -> {};

  /** What GitHub tells nobody, as for a scale set with no hook. */
  Predicate<Event.Input> neverSent = input -> false;

  boolean kafkaUp = true;

  /** How far the broker's clock is ahead, for the next event alone. */
  Duration skew = Duration.ZERO;

  private final Timeline time;
  private final Dice dice;
  private final Deque<Appended> undecided = new ArrayDeque<>();
  private FinishedJobs finished = FinishedJobs.inMemory();
  private boolean running = true;
  private boolean restarted;

  FallibleScaler(Timeline time, Dice dice) {
    super(time);
    this.time = time;
    this.dice = dice;
    decider = deciderOf(List.of());
  }

  boolean isUpToDate() {
    return running && kafkaUp;
  }

  int format() {
    return decider.fleet().format();
  }

  @Override
  boolean append(Event.Input input) {
    if (kafkaUp && !neverSent.test(input)) {
      undecided.add(new Appended(time.instant().plus(skew), input));
      skew = Duration.ZERO;
      catchUp();
    }
    return kafkaUp;
  }

  @Override
  void tick() {
    if (isUpToDate()) {
      super.tick();
    }
  }

  void setKafkaUp(boolean up) {
    kafkaUp = up;
    tick();
  }

  /** It starts from its store. */
  void setRunning(boolean changed) {
    running = changed;
    if (running) {
      List<Stored.Entry> loaded = new ArrayList<>();
      stored
          .values()
          .forEach(
              entry ->
                  loaded.add(Wire.STORED.decode(Wire.STORED.encode(new Stored(entry))).entry()));
      Checker.require(
          loaded.equals(decider.live()), () -> "The store differs from the scaler's memory");
      Collections.shuffle(loaded, dice);
      decider = deciderOf(loaded);
      restarted = true;
      catchUp();
      tick();
    }
  }

  /** Decides every event again without a break, which must give the same commands and state. */
  void rebuild() {
    List<Stored.Entry> before = decider.live();
    finished = FinishedJobs.inMemory();
    decider = deciderOf(List.of());
    for (Trial.Logged logged : log) {
      Step step = decide(logged.offset(), logged.appendedAt(), logged.event());
      Checker.require(
          step.commands().equals(logged.step().commands()),
          () -> "A restart changed the commands of event " + logged.offset());
    }
    Checker.require(decider.live().equals(before), () -> "A restart changed a decision");
    restarted = false;
  }

  void checkRestarts() {
    if (restarted) {
      rebuild();
    }
  }

  /** Stores a pool that is due at once, and whose time zone this JDK does not know. */
  boolean poison() {
    if (!isUpToDate() || !skew.isZero() || decider.pools().isEmpty()) {
      return false;
    }
    Pool like = decider.pools().get(0);
    Schedule nowhere =
        new Schedule(
            new Schedule.Weekly(List.of(DayOfWeek.MONDAY), 0, 1, "Mars/Olympus"), 1, null, null);
    PoolSpec spec =
        new PoolSpec(
            "template",
            null,
            null,
            List.of(),
            List.of(),
            new PoolSpec.Runners(true, "odd-", "x"),
            like.spec().limits(),
            List.of(nowhere),
            0,
            1,
            Duration.ZERO,
            null,
            false,
            0);
    Pool.Sizing was = like.sizing();
    Instant now = time.instant();
    poisoned.put(
        (long) log.size(),
        new Pool(
            new PoolReport(new PoolId(like.id().cluster(), "ci", "odd"), spec, 0, null),
            like.session(),
            now,
            false,
            null,
            null,
            new Pool.Sizing(was.size(), was.reason(), was.message(), 0, now, now, now, List.of())));
    return append(new Tick());
  }

  private void catchUp() {
    while (running && !undecided.isEmpty()) {
      Appended next = undecided.remove();
      byte[] event =
          Wire.EVENT.encode(
              new Event(next.input()), next.input() instanceof Upgrade ? Wire.FORMAT : format());
      Step step = decide(log.size(), next.at(), event);
      Trial.Logged logged = new Trial.Logged(log.size(), next.at(), event, step);
      log.add(logged);
      step.writes().forEach(write -> stored.compute(write.key(), (key, old) -> write.after()));
      observer.accept(next.input(), logged);
      publish(step);
    }
  }

  private Step decide(long offset, Instant appendedAt, byte[] event) {
    if (poisoned.containsKey(offset)) {
      decider =
          deciderOf(
              Stream.concat(decider.live().stream(), Stream.of(poisoned.get(offset))).toList());
    }
    return decider.decide(offset, appendedAt, event);
  }

  private Decider deciderOf(List<Stored.Entry> live) {
    return new Decider(Decider.RULES_VERSION, live, finished);
  }
}
