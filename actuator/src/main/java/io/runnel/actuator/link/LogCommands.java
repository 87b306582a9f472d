package io.runnel.actuator.link;

import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.runnel.schemas.Finding;
import io.runnel.schemas.Internal;
import io.runnel.schemas.command.Command;
import io.runnel.schemas.log.Log;
import io.runnel.schemas.log.Stalls;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Turns the records of the commands topic into the orders that one cluster obeys. */
public final class LogCommands implements Commands {
  private static final Logger LOG = LoggerFactory.getLogger(LogCommands.class);

  private final Inbox inbox;
  private final MeterRegistry meters;
  private final Stalls stalls = new Stalls("actuator");
  private final Feed feed;
  private Consumer<String> onUnreadable = fleet -> {};

  public LogCommands(Log log, Set<String> fleets, String cluster, MeterRegistry meters) {
    this(new LogFeed(log, fleets), fleets, cluster, meters);
  }

  @Internal
  public LogCommands(Feed feed, Set<String> fleets, String cluster, MeterRegistry meters) {
    this.feed = feed;
    this.inbox = new Inbox(cluster, fleets);
    this.meters = meters;
    Gauge.builder(Stalls.METRIC, stalls::gauge).tag("role", "actuator").register(meters);
  }

  @Override
  public void follow(BiConsumer<String, List<Command.Order>> fleetAndOrders) {
    feed.follow((entries, early) -> deliver(entries, early, fleetAndOrders));
  }

  @Override
  public synchronized void onUnreadable(Consumer<String> fleet) {
    onUnreadable = fleet;
  }

  @Override
  public Optional<Finding> stall() {
    return stalls.finding();
  }

  /** One batch at a time, so that orders arrive as they were judged. */
  private synchronized void deliver(
      List<Feed.Entry> records,
      boolean early,
      BiConsumer<String, List<Command.Order>> fleetAndOrders) {
    Map<String, List<Command.Order>> orders = new HashMap<>();
    for (Feed.Entry record : records) {
      Inbox.Reading read = inbox.read(record.key(), record.value(), record.event(), early);
      if (read == null) {
        continue;
      }
      orders.computeIfAbsent(read.fleet(), unused -> new ArrayList<>()).addAll(read.orders());
      if (read.newer()) {
        stalls.begin(record.key(), "offset " + record.offset() + " of " + feed);
      } else if (read.garbage() != null) {
        meters.counter("runnel.actuator.unreadable.commands").increment();
        LOG.warn("Skipped offset {} of {}. {}", record.offset(), feed, read.garbage());
        onUnreadable.accept(read.fleet());
      } else if (!early) {
        stalls.end(record.key());
      }
    }
    orders.forEach(fleetAndOrders);
  }

  @Override
  public void close() {
    feed.close();
  }
}
