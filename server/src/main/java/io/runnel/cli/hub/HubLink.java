package io.runnel.cli.hub;

import io.runnel.actuator.link.Feed;
import io.runnel.audit.history.Entry;
import io.runnel.schemas.event.Event;
import io.runnel.schemas.log.Events;
import io.runnel.schemas.log.FleetFormat;
import io.runnel.schemas.wire.Wire;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Carries an actuator's reports and commands over the hub, in place of Kafka. */
final class HubLink implements Feed, Events {
  private static final Logger LOG = LoggerFactory.getLogger(HubLink.class);
  private static final Duration PATIENCE = Duration.ofSeconds(10);
  private static final Duration AFTER_A_FAILURE = Duration.ofSeconds(1);

  private final HubClient hub;
  private final Set<String> fleets;
  private final Map<String, FleetFormat> formats = new ConcurrentHashMap<>();
  private final List<Thread> threads = new ArrayList<>();

  HubLink(HubClient hub, Set<String> fleets) {
    this.hub = hub;
    this.fleets = fleets;
  }

  @Override
  public CompletableFuture<Void> append(String fleet, Event.Input input) {
    byte[] event = Wire.EVENT.encode(new Event(input), format(fleet).format());
    return hub.post(Routes.of(fleet, Routes.REPORTS), event, Errand.Verdict.class, PATIENCE)
        .thenAccept(stored -> {});
  }

  @Override
  public FleetFormat format(String fleet) {
    return formats.getOrDefault(fleet, FleetFormat.UNKNOWN);
  }

  /** A replica that has just started may know less than the last one did. */
  @Override
  public void learn(String fleet, FleetFormat format) {
    var readable = new FleetFormat(Math.min(Wire.FORMAT, format.format()), format.waitingFor());
    formats.merge(fleet, readable, (was, is) -> is.format() < was.format() ? was : is);
  }

  @Override
  public void follow(Reader reader) {
    for (String fleet : fleets) {
      Thread thread = new Thread(() -> poll(fleet, reader), "hub-" + fleet);
      thread.setDaemon(true);
      threads.add(thread);
      thread.start();
    }
  }

  private void poll(String fleet, Reader reader) {
    long from = 0;
    long risesFrom = 0;
    String trouble = "";
    try {
      while (true) {
        try {
          String route =
              Routes.of(fleet, Routes.COMMANDS) + "?from=" + from + "&risesFrom=" + risesFrom;
          Routes.Mail mail =
              hub.get(route, Routes.Mail.class, Routes.POLL_HELD.plus(PATIENCE)).get();
          learn(fleet, mail.format());
          reader.read(mail.committed(), false);
          reader.read(mail.rises(), true);
          // Heartbeats are answered every few seconds, so silence may mean a log that was made
          // anew.
          boolean silent = mail.committed().isEmpty() && mail.rises().isEmpty();
          from = silent ? 0 : after(mail.committed(), from);
          risesFrom = silent ? 0 : after(mail.rises(), risesFrom);
          trouble = "";
        } catch (ExecutionException | RuntimeException e) {
          String why = String.valueOf(Objects.requireNonNullElse(e.getCause(), e).getMessage());
          if (!why.equals(trouble)) {
            LOG.warn("Fleet {} gets no commands, so its pools hold their size. {}", fleet, why);
          }
          trouble = why;
          Thread.sleep(AFTER_A_FAILURE.toMillis());
        }
      }
    } catch (InterruptedException e) {
      LOG.debug("Stopping.");
    }
  }

  private static long after(List<Entry> entries, long otherwise) {
    return entries.isEmpty() ? otherwise : entries.get(entries.size() - 1).offset() + 1;
  }

  @Override
  public void close() {
    threads.forEach(Thread::interrupt);
  }

  @Override
  public String toString() {
    return "the commands from " + hub;
  }
}
