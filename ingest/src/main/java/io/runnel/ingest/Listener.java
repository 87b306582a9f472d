package io.runnel.ingest;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.runnel.github.GitHubException;
import io.runnel.github.RateLimitedException;
import io.runnel.github.ScaleSetException;
import io.runnel.github.ScaleSetException.Problem;
import io.runnel.github.scalesets.Message;
import io.runnel.github.scalesets.ScaleSet;
import io.runnel.github.scalesets.ScaleSets;
import io.runnel.github.scalesets.Session;
import io.runnel.github.scalesets.Statistics;
import io.runnel.schemas.command.Request.Listen;
import io.runnel.schemas.event.SetMessage;
import io.runnel.schemas.event.SetSession;
import io.runnel.schemas.event.SetSession.Condition;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

/**
 * Holds one scale set's session, and never gives up on it. It has one step under way at a time, and
 * is touched only by the thread of its {@link Listeners}.
 */
final class Listener {
  private static final Logger LOG = LoggerFactory.getLogger(Listener.class);

  /** In multiples of the first pause. A contested set is tried often, for a quick cut-over. */
  private static final int LONGEST_PAUSE = 30;

  private static final int LONGEST_PAUSE_IF_CONTESTED = 5;

  private record Held(ScaleSet set, Session session, SetMessages messages) {}

  private final Listeners.Shared shared;
  private final ScaleSets sets;
  private final SetMeters meters;
  private Listen wish;
  private @Nullable Held held;

  /** A session that the log called open while this listener had none. */
  private @Nullable String abandoned;

  private CompletableFuture<?> opening = completedFuture(null);
  private CompletableFuture<?> polling = completedFuture(null);
  private long cursor;
  private SetMessage.@Nullable Statistics counted;

  private @Nullable SetSession reported;
  private int failures;
  private int lastStatus;
  private boolean stopped;

  private Listener(Listeners.Shared shared, Listen wish) {
    this.shared = shared;
    this.wish = wish;
    this.abandoned = wish.session();
    this.sets = new ScaleSets(shared.github(), wish.set().scope());
    this.meters = new SetMeters(shared.meters(), shared.fleet(), wish.set());
  }

  static Listener start(Listeners.Shared shared, Listen wish) {
    Listener listener = new Listener(shared, wish);
    if (shared.manner().dryRun()) {
      listener.report(
          Condition.CLOSED,
          "A dry run opens no session, so it hears of jobs only by webhook, pull or poll.");
    } else {
      listener.attempt(listener::connect);
    }
    return listener;
  }

  void hear(Listen latest) {
    Listen was = wish;
    wish = latest;
    if (held == null && latest.session() != null) {
      abandoned = latest.session();
    }
    if (latest.capacity() != was.capacity()) {
      // GitHub learns the capacity from a poll, and would hold this one for most of a minute.
      polling.cancel(true);
    }
    SetSession last = reported;
    if (last != null
        && (last.condition() != Condition.OPEN || !Objects.equals(last.id(), latest.session()))) {
      // The log may have missed it, or taken a predecessor's last word after it.
      var unused = shared.append(last);
    }
  }

  /** Completes when the session is closed and the log knows. The set is left as it is. */
  CompletableFuture<Void> stop(String why) {
    stopped = true;
    polling.cancel(true);
    meters.close();
    return opening
        .handleAsync((opened, failure) -> held, shared.thread())
        .thenCompose(last -> last == null ? completedFuture(null) : last.session().close())
        .thenCompose(
            closed ->
                shared.append(
                    new SetSession(
                        wish.set(), Condition.CLOSED, held == null ? abandoned : null, why)));
  }

  private void connect() {
    then(sets.obtain(wish.group(), wish.name(), wish.labels()), this::open);
  }

  private void open(ScaleSet set) {
    String stale = abandoned;
    if (stale != null) {
      then(
          sets.closeSession(set.id(), UUID.fromString(stale))
              .exceptionally(Listener::unlessTemporary),
          closed -> {
            abandoned = null;
            open(set);
          });
      return;
    }
    CompletableFuture<Held> opened =
        sets.openSession(set.id(), shared.manner().owner())
            .thenApplyAsync(
                session -> held = new Held(set, session, new SetMessages(wish.set(), set.id())),
                shared.thread());
    opening = opened;
    then(
        opened,
        fresh -> {
          // What was acknowledged is gone, and a set that was made anew counts from the start.
          cursor = 0;
          counted = null;
          reportOpen();
          count(fresh, fresh.session().statistics());
        });
  }

  /** A session that cannot be closed ends by itself. */
  private static @Nullable Void unlessTemporary(Throwable failure) {
    if (causeOf(failure) instanceof GitHubException refusal && refusal.isTemporary()) {
      throw refusal;
    }
    return null;
  }

  private void poll(Held open) {
    long began = System.nanoTime();
    var answer = open.session().poll(cursor, wish.capacity(), shared.manner().pollDeadline());
    polling = answer;
    then(
        answer,
        message -> {
          if (message.isPresent()) {
            take(open, message.get());
          } else {
            succeed();
            later(shared.manner().pause().minusNanos(System.nanoTime() - began), this::resume);
          }
        });
  }

  /** If a step fails, the message comes again, and the rules know it by its id. */
  private void take(Held open, Message message) {
    message
        .skipped()
        .forEach(
            what -> LOG.warn("In {}, the scale set {} sent {}.", shared.fleet(), wish.set(), what));
    Session session = open.session();
    SetMessage event = open.messages().of(message, Instant.now());
    then(
        shared
            .append(event)
            .thenCompose(stored -> session.acquire(message.available()))
            .thenCompose(won -> session.acknowledge(message.id())),
        acknowledged -> {
          cursor = message.id();

          if (message.statistics() != null) {
            counted = event.statistics();
            meters.show(message.statistics());
          }
          succeed();
          poll(open);
        });
  }

  private void count(Held open, Statistics statistics) {
    meters.show(statistics);
    SetMessage event = open.messages().of(statistics);
    then(
        Objects.equals(event.statistics(), counted) ? completedFuture(null) : shared.append(event),
        stored -> {
          counted = event.statistics();

          poll(open);
        });
  }

  /** A refresh gives current counts and the queue's address, and tells if the session is gone. */
  private void resume() {
    Held open = held;
    if (open == null) {
      connect();
    } else {
      then(open.session().refresh(), statistics -> count(open, statistics));
    }
  }

  private void succeed() {
    failures = 0;
    meters.heard();
    reportOpen();
  }

  private void fail(Throwable cause) {
    if (cause instanceof CancellationException) {
      poll(requireNonNull(held));
      return;
    }
    Problem problem = cause instanceof ScaleSetException refusal ? refusal.problem() : null;
    if (problem != null) {
      held = null;
    }
    Condition condition =
        problem == Problem.SESSION_TAKEN ? Condition.CONTESTED : Condition.FAILING;
    int status = cause instanceof GitHubException refusal ? refusal.status() : -1;
    boolean same = reported != null && reported.condition() == condition && status == lastStatus;
    // One failure is routine: connections drop, and a predecessor takes a moment to leave.
    if (++failures > 1 && !same) {
      lastStatus = status;
      report(
          condition,
          cause instanceof GitHubException
              ? String.valueOf(cause.getMessage())
              : "What it said could not be stored: " + cause + ".");
    }
    shared.meters().counter("runnel_ingest_failures", "fleet", shared.fleet()).increment();
    int most = condition == Condition.CONTESTED ? LONGEST_PAUSE_IF_CONTESTED : LONGEST_PAUSE;
    Duration pause =
        shared.manner().pause().multipliedBy(Math.min(most, 1L << Math.min(failures - 1, 10)));
    later(
        cause instanceof RateLimitedException limited
            ? Collections.max(List.of(pause, Duration.between(Instant.now(), limited.retryAt())))
            : pause,
        this::resume);
  }

  private void reportOpen() {
    report(Condition.OPEN, "Its session is open, and held by " + shared.manner().owner() + ".");
  }

  private void report(Condition condition, String message) {
    Held open = held;
    var session =
        new SetSession(
            wish.set(),
            condition,
            open == null ? abandoned : open.session().id().toString(),
            message,
            open == null ? null : caveat(open.set()));
    if (!session.equals(reported)) {
      reported = session;
      LOG.atLevel(condition == Condition.OPEN ? Level.INFO : Level.WARN)
          .log("In {}, the scale set {}: {}", shared.fleet(), wish.set(), message);
      var unused = shared.append(session);
    }
  }

  private @Nullable String caveat(ScaleSet set) {
    return set.hasLabels(wish.labels())
        ? null
        : "At GitHub it has the labels %s, and its pools have %s. Only GitHub's bring it jobs."
            .formatted(set.labels(), wish.labels());
  }

  private void later(Duration wait, Runnable step) {
    shared.after(wait, () -> attempt(step));
  }

  private <T> void then(CompletableFuture<T> call, Consumer<T> next) {
    var unused =
        call.whenCompleteAsync(
            (value, failure) ->
                attempt(
                    () -> {
                      if (failure == null) {
                        next.accept(value);
                      } else {
                        fail(causeOf(failure));
                      }
                    }),
            shared.thread());
  }

  /** No exception may end the chain of steps, for nothing else would start it again. */
  private void attempt(Runnable step) {
    try {
      if (!stopped) {
        step.run();
      }
    } catch (RuntimeException e) {
      LOG.error("Unexpected failure in listening to the scale set {}.", wish.set(), e);
      fail(e);
    }
  }

  private static Throwable causeOf(Throwable failure) {
    return failure instanceof CompletionException ? requireNonNull(failure.getCause()) : failure;
  }
}
