package io.runnel.ingest;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;

import io.micrometer.core.instrument.MeterRegistry;
import io.runnel.github.GitHub;
import io.runnel.github.scalesets.Session;
import io.runnel.schemas.SetId;
import io.runnel.schemas.command.Request;
import io.runnel.schemas.event.Event;
import io.runnel.schemas.event.ListenerStarted;
import io.runnel.schemas.log.Events;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Listens to the scale sets of one fleet, as the scaler tells it. They all share one thread. */
final class Listeners implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Listeners.class);
  private static final Duration ANNOUNCE_AGAIN = ofMillis(250);

  /** A successor closes a session that outlasts this, by the id that the log has. */
  private static final Duration CLOSE_WITHIN = ofSeconds(3);

  /**
   * How a fleet's sets are listened to.
   *
   * @param owner what GitHub calls this listener when it refuses another
   * @param dryRun opens no session, since that would take the jobs of whoever serves the set
   * @param pause after a first failure, and the least time between two empty polls
   */
  record Manner(String owner, boolean dryRun, Duration pause, Duration pollDeadline) {
    static Manner of(String host, boolean dryRun) {
      return new Manner("runnel on " + host, dryRun, ofSeconds(1), Session.POLL_DEADLINE);
    }
  }

  /** What the listeners of a fleet have in common. */
  record Shared(
      String fleet,
      GitHub github,
      Events events,
      MeterRegistry meters,
      Manner manner,
      ScheduledExecutorService thread) {
    CompletableFuture<Void> append(Event.Input input) {
      return events.append(fleet, input);
    }

    void after(Duration wait, Runnable task) {
      var unused = thread.schedule(task, wait.toMillis(), TimeUnit.MILLISECONDS);
    }
  }

  private final Shared shared;
  private final Map<SetId, Listener> bySet = new HashMap<>();

  Listeners(String fleet, GitHub github, Events events, MeterRegistry meters, Manner manner) {
    var thread =
        new ScheduledThreadPoolExecutor(
            1, task -> new Thread(task, "listen-" + fleet), new ThreadPoolExecutor.DiscardPolicy());
    shared = new Shared(fleet, github, events, meters, manner, thread);
    thread.execute(this::announce);
  }

  void listen(Request.Listen wish) {
    shared
        .thread()
        .execute(
            () -> {
              Listener listener = bySet.get(wish.set());
              if (listener == null) {
                bySet.put(wish.set(), Listener.start(shared, wish));
              } else {
                listener.hear(wish);
              }
            });
  }

  void stop(SetId set) {
    shared
        .thread()
        .execute(
            () -> {
              Listener listener = bySet.remove(set);
              if (listener != null) {
                var unused = listener.stop("No pool serves it, so its session is closed.");
              }
            });
  }

  /** A scaler of 0.1.0 would discard the event, and has no sets to tell of. */
  private void announce() {
    if (shared.events().format(shared.fleet()).format() < 2) {
      shared.after(ANNOUNCE_AGAIN, this::announce);
      return;
    }
    var unused =
        shared
            .append(new ListenerStarted())
            .whenComplete(
                (stored, failure) -> {
                  if (failure != null) {
                    shared.after(ANNOUNCE_AGAIN, this::announce);
                  }
                });
  }

  /** Closes the sessions, so that another replica can open them at once. */
  @Override
  public void close() {
    try {
      CompletableFuture.completedFuture(bySet)
          .thenComposeAsync(all -> stopAll(), shared.thread())
          .orTimeout(CLOSE_WITHIN.toMillis(), TimeUnit.MILLISECONDS)
          .join();
    } catch (CompletionException e) {
      LOG.warn(
          "In {}, not every session was closed in time. The next listener closes the rest.",
          shared.fleet());
    } finally {
      shared.thread().shutdownNow();
    }
  }

  private CompletableFuture<Void> stopAll() {
    return CompletableFuture.allOf(
        bySet.values().stream()
            .map(
                listener ->
                    listener.stop(
                        "Its session is closed, since "
                            + shared.manner().owner()
                            + " has stopped listening."))
            .toArray(CompletableFuture<?>[]::new));
  }
}
