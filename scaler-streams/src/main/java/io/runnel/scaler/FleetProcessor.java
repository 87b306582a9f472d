package io.runnel.scaler;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.runnel.scaler.rules.Decider;
import io.runnel.scaler.rules.Step;
import io.runnel.schemas.command.Command;
import io.runnel.schemas.log.Announcer;
import io.runnel.schemas.log.CheckpointMark;
import io.runnel.schemas.log.FleetFormat;
import io.runnel.schemas.log.Log;
import io.runnel.schemas.log.LogException;
import io.runnel.schemas.log.Member;
import io.runnel.schemas.log.Stamps;
import io.runnel.schemas.log.Topic;
import io.runnel.schemas.state.Job;
import io.runnel.schemas.state.Stored;
import io.runnel.schemas.wire.Wire;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.IntFunction;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.streams.processor.Cancellable;
import org.apache.kafka.streams.processor.PunctuationType;
import org.apache.kafka.streams.processor.api.ContextualProcessor;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs the rules for the fleets of one partition. Their live state is held in memory and written
 * through to the stores. When a transaction aborts, Streams starts a new processor, which reads
 * what was committed.
 */
final class FleetProcessor
    extends ContextualProcessor<String, byte[], ScalerTopology.Address, byte[]> {
  private static final Logger LOG = LoggerFactory.getLogger(FleetProcessor.class);

  private final Log log;
  private final Ticker ticker;
  private final BiConsumer<String, Step> observer;
  private final Map<String, Decider> deciders = new TreeMap<>();
  private final Set<ScalerOptions.Place> setAside;
  private final IntFunction<FleetFormat> formats;
  private final IntFunction<Salvage> salvages;
  private final HeapWatch heap;
  private @Nullable TaskStores stores;
  private @Nullable Members members;
  private @Nullable Commits commits;
  private @Nullable Alarm alarm;

  private record Alarm(long at, Cancellable punctuation) {}

  FleetProcessor(
      Log log,
      Ticker ticker,
      BiConsumer<String, Step> observer,
      Set<ScalerOptions.Place> setAside,
      IntFunction<FleetFormat> formats,
      IntFunction<Salvage> salvages,
      HeapWatch heap) {
    this.heap = heap;
    this.salvages = salvages;
    this.setAside = setAside;
    this.formats = formats;
    this.log = log;
    this.ticker = ticker;
    this.observer = observer;
  }

  @Override
  public void init(ProcessorContext<ScalerTopology.Address, byte[]> context) {
    super.init(context);
    stores = new TaskStores(context, salvages.apply(context.taskId().partition()));
    members = new Members(context.getStateStore(Store.POOLS.storeName()));
    commits = new Commits(context);
    deciders.clear();
    stores
        .load()
        .forEach(
            (fleet, live) -> {
              heap.count(fleet, (int) live.stream().filter(Job.class::isInstance).count());
              deciders.put(fleet, decider(fleet, live));
            });
    int partition = context.taskId().partition();
    deciders.forEach(
        (fleet, decider) -> {
          // A stray record may name a fleet on any partition, but brings no pools.
          if (log.partitionOf(fleet) != partition && !decider.pools().isEmpty()) {
            throw new LogException(
                "The fleet %s has its history in partition %d, but the topics now have %d partitions, which puts it in another. Export the log, and start under a new --topic-prefix."
                    .formatted(fleet, partition, log.partitions()),
                null);
          }
        });
    ticker.fleetsOn(partition).forEach(this::deciderOf);
    clearAlarm();
    deciders.forEach(this::setAlarm);
  }

  @Override
  public void process(Record<String, byte[]> event) {
    requireNonNull(stores).repair();
    String fleet = Store.fleetNamed(event.key());
    Decider decider = deciderOf(fleet);
    long offset = context().recordMetadata().orElseThrow().offset();
    if (offset <= decider.fleet().head().offset()) {
      // The group's offsets expired or were reset, and the stores are ahead of them.
      LOG.debug("Event {} of fleet {} has been decided before", offset, fleet);
      return;
    }
    int partition = context().taskId().partition();
    if (Wire.isNewer(event.value())
        && !setAside.contains(new ScalerOptions.Place(partition, offset))) {
      throw Stalled.at(partition, offset);
    }
    int format = decider.fleet().format();
    Step step = decider.decide(offset, AppendTime.of(event), event.value());
    Members writers = requireNonNull(members);
    Optional<Member> announced =
        writers.hear(fleet, event.headers(), step, Instant.ofEpochMilli(event.timestamp()));
    for (Member member :
        decider.fleet().format() > format ? writers.of(fleet) : announced.stream().toList()) {
      Topic topic = Announcer.noticesFor(member);
      if (topic != null) {
        send(
            topic,
            fleet + FleetFormat.KEY,
            null,
            step,
            formats.apply(decider.fleet().format()).notice());
      }
    }
    step.writes().forEach(write -> requireNonNull(stores).write(fleet, write));
    for (Command command : step.commands()) {
      String key = command.order().key();
      int read = writers.formatOfActuator(fleet, key.substring(0, key.indexOf('/')));
      send(
          Topic.COMMANDS,
          fleet + "/" + key,
          command.isTombstone() ? null : Wire.COMMAND.encode(command, read),
          step,
          new RecordHeader(Topic.EVENT_HEADER, Long.toString(offset).getBytes(UTF_8)));
    }
    Header[] marks = marksOf(step);
    for (Step.Recorded decision : step.decisions()) {
      send(Topic.DECISIONS, fleet, decision.bytes(), step, marks);
      marks = new Header[0];
    }
    step.requests()
        .forEach(request -> send(Topic.REQUESTS, fleet, Wire.REQUEST.encode(request), step));
    requireNonNull(commits).after(step);
    observer.accept(fleet, step);
    heap.look(fleet, decider);
    setAlarm(fleet, decider);
  }

  /** Streams may keep this processor for a while, beside one that has loaded the same fleets. */
  @Override
  public void close() {
    deciders.keySet().forEach(heap::forget);
    deciders.clear();
  }

  private Header[] marksOf(Step step) {
    return CheckpointMark.of(
            step.decisions().stream().map(Step.Recorded::decision).toList(),
            () ->
                ticker.fleetsOn(context().taskId().partition()).stream()
                    .filter(fleet -> deciderOf(fleet).fleet().checkpoint() != null)
                    .toList())
        .toArray(Header[]::new);
  }

  /** Each punctuation costs a commit, so one is scheduled only for when something is due. */
  private void setAlarm(String fleet, Decider decider) {
    Instant due = ticker.dueAt(fleet, decider);
    if (due == null) {
      return;
    }
    long now = context().currentSystemTimeMs();
    long at = Math.max(due.toEpochMilli(), now + Ticker.PERIOD.toMillis());
    if (alarm == null || at < alarm.at()) {
      clearAlarm();
      alarm =
          new Alarm(
              at,
              context()
                  .schedule(
                      Duration.ofMillis(at - now), PunctuationType.WALL_CLOCK_TIME, this::ring));
    }
  }

  private void ring(long millis) {
    clearAlarm();
    deciders.forEach(
        (fleet, decider) -> {
          ticker.nudge(fleet, decider, Instant.ofEpochMilli(millis));
          setAlarm(fleet, decider);
        });
  }

  private void clearAlarm() {
    if (alarm != null) {
      alarm.punctuation().cancel();
      alarm = null;
    }
  }

  private void send(
      Topic topic, String key, byte @Nullable [] value, Step step, Header... headers) {
    var address = new ScalerTopology.Address(context().taskId().partition(), key);
    context()
        .forward(
            new Record<>(
                address, value, Stamps.of(step.at().toEpochMilli()), new RecordHeaders(headers)),
            topic.name());
  }

  private Decider deciderOf(String fleet) {
    return deciders.computeIfAbsent(fleet, name -> decider(name, List.of()));
  }

  private Decider decider(String fleet, List<Stored.Entry> live) {
    return new Decider(Decider.RULES_VERSION, live, requireNonNull(stores).finishedJobs(fleet));
  }
}
