package io.runnel.ingest;

import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;

import io.runnel.github.Deliveries;
import io.runnel.github.Deliveries.Attempt;
import io.runnel.github.GitHub;
import io.runnel.github.GitHubException;
import io.runnel.github.Hook;
import io.runnel.github.PayloadException;
import io.runnel.github.RateLimitedException;
import io.runnel.github.Text;
import io.runnel.schemas.Durations;
import io.runnel.schemas.Retry;
import io.runnel.schemas.state.Cursor;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Fetches the deliveries of one hook that its receiver lacks, and hands each over at least once.
 */
final class Puller implements Routines.Step {
  private static final Logger LOG = LoggerFactory.getLogger(Puller.class);

  /** Then the log is listed again, so that a long catch-up does not delay new jobs. */
  private static final int MAX_FETCHES_PER_ROUND = 100;

  private static final Duration FRESH = ofMinutes(1);
  private static final int TRIES_IN_TURN = 3;

  /** With the back-off, longer than GitHub is given to list a delivery. */
  private static final int TRIES_FOR_MISSING = 9;

  /** Takes pulled deliveries. */
  interface Receiver {
    /**
     * Returns once the delivery is safe. Throws {@link PayloadException} if this one is refused,
     * {@link UnclearRefusal} if it may be, and another UncheckedIOException if none can be taken
     * now.
     */
    void accept(Attempt attempt, Deliveries.Request request);

    /** Whether it may count events up and down, so that order and repeats matter to it. */
    boolean counts();

    /** Whether it has put a delivery that it refused in a safe place, to try again by itself. */
    default boolean keeps(Attempt attempt, Deliveries.Request request) {
      return false;
    }
  }

  /** The receiver failed, and does not say whether on this delivery or on all. */
  static final class UnclearRefusal extends UncheckedIOException {
    private static final long serialVersionUID = 1;

    UnclearRefusal(String message) {
      super(message, new IOException(message));
    }
  }

  /** How one delivery has fared. */
  private static final class Setback {
    private int tries;
    private int notFound;
    private int unclear;
    private final Retry retry = newRetry();
  }

  private final Hook hook;
  private final Deliveries log;
  private final Cursors cursors;
  private final Receiver receiver;
  private final Clock clock;
  private final Map<Long, Setback> setbacks = new HashMap<>();
  private final @Nullable Instant listeningSince;
  private boolean catchingUp;
  private @Nullable Window window;
  private @Nullable Cursor saved;

  /**
   * @param listeningSince when the receiver began to take this hook's webhooks too; null if it does
   *     not
   */
  Puller(
      GitHub github,
      Hook hook,
      Cursors cursors,
      Receiver receiver,
      @Nullable Instant listeningSince,
      Clock clock) {
    this.hook = hook;
    this.log = github.deliveries(hook);
    this.cursors = cursors;
    this.receiver = receiver;
    this.listeningSince =
        listeningSince == null ? null : listeningSince.truncatedTo(ChronoUnit.SECONDS);
    this.clock = clock;
  }

  @Override
  public boolean run() {
    if (window == null) {
      saved = cursors.load(hook).orElse(null);
      catchingUp = saved == null && listeningSince != null;
      window = new Window(hook, log, saved, this::arrivedByWebhook, clock);
    }
    Window recent = window;
    recent.refresh();
    List<Attempt> due = inOrder(recent.lacking());
    try {
      for (int next = 0; next < Math.min(due.size(), MAX_FETCHES_PER_ROUND); next++) {
        try {
          pull(due.get(next), recent);
        } catch (UnclearRefusal e) {
          blame(due.get(next), e, due.subList(next + 1, due.size()), recent);
          return true;
        }
      }
      catchingUp = catchingUp && recent.lacking().stream().anyMatch(this::predatesListening);
    } finally {
      save(recent);
    }
    return due.size() > MAX_FETCHES_PER_ROUND;
  }

  /** Before the very first start, a success went to whatever had this address then, such as ARC. */
  private boolean arrivedByWebhook(Attempt attempt) {
    return listeningSince != null
        && attempt.succeeded()
        && !(catchingUp && predatesListening(attempt));
  }

  private boolean predatesListening(Attempt attempt) {
    return listeningSince != null && attempt.deliveredAt().isBefore(listeningSince);
  }

  private List<Attempt> inOrder(List<Attempt> lacking) {
    Instant now = clock.instant();
    setbacks.keySet().retainAll(lacking.stream().map(Attempt::id).collect(Collectors.toSet()));
    List<Attempt> due = new ArrayList<>(lacking);
    due.removeIf(attempt -> !setbackOf(attempt).retry.hasPassed(now));
    if (!receiver.counts()) {
      // Old news is told backwards, so that a job that has long ended never looks queued.
      int old =
          (int)
              due.stream()
                  .filter(attempt -> attempt.deliveredAt().isBefore(now.minus(FRESH)))
                  .count();
      Collections.reverse(due.subList(0, old));
      Collections.rotate(due, -old);
    }
    if (due.size() > log.allowance()) {
      due.sort(Comparator.comparing(attempt -> !attempt.isQueued()));
    }
    return due;
  }

  /** Returns whether the receiver took it. */
  private boolean pull(Attempt attempt, Window recent) {
    try {
      receiver.accept(
          attempt,
          log.fetch(attempt)
              .orElseThrow(
                  () ->
                      new GitHubException(
                          404,
                          "GitHub lists delivery "
                              + attempt.id()
                              + ", but does not have its payload.")));
      recent.markHandled(attempt);
    } catch (RateLimitedException e) {
      throw e;
    } catch (GitHubException | PayloadException e) {
      setBack(attempt, e, recent);
      return false;
    }
    if (receiver.counts()) {
      save(recent);
    }
    return true;
  }

  /**
   * Takes the delivery for the cause only once the receiver has taken a later one, so that an
   * outage keeps them all in order. Throws until then. The later ones are tried in turn, since they
   * may be no better.
   */
  private void blame(Attempt attempt, UnclearRefusal refusal, List<Attempt> later, Window recent) {
    Setback setback = setbackOf(attempt);
    if (setback.tries < TRIES_IN_TURN) {
      if (++setback.unclear < TRIES_IN_TURN || later.isEmpty()) {
        throw refusal;
      }
      Attempt witness = Collections.min(later, Comparator.comparing(one -> setbackOf(one).unclear));
      setbackOf(witness).unclear++;
      if (!pull(witness, recent)) {
        throw refusal;
      }
      setback.tries = TRIES_IN_TURN - 1;
    }
    setBack(attempt, refusal, recent);
  }

  private Setback setbackOf(Attempt attempt) {
    return setbacks.computeIfAbsent(attempt.id(), id -> new Setback());
  }

  /** A delivery that keeps failing steps out of line, so that it holds up no other. */
  private void setBack(Attempt attempt, RuntimeException cause, Window recent) {
    Setback setback = setbackOf(attempt);
    if (cause instanceof GitHubException failure && failure.status() == 404) {
      setback.notFound++;
    }
    if (++setback.tries < TRIES_IN_TURN) {
      throw cause;
    }
    if (setback.notFound >= TRIES_FOR_MISSING) {
      LOG.warn(
          "Gave up on delivery {} of {}. {}",
          Text.printable(attempt.guid()),
          hook,
          cause.getMessage());
      recent.markHandled(attempt);
      return;
    }
    Duration wait = setback.retry.failAt(clock.instant());
    if (!(cause instanceof GitHubException)
        && log.fetch(attempt).filter(request -> receiver.keeps(attempt, request)).isPresent()) {
      recent.markHandled(attempt);
      save(recent);
      return;
    }
    LOG.warn(
        "Delivery {} of {} will be tried again in {}. {}",
        Text.printable(attempt.guid()),
        hook,
        Durations.format(wait),
        cause.getMessage());
  }

  static Retry newRetry() {
    return new Retry(ofSeconds(15), ofMinutes(64));
  }

  /** A cursor says that the catching up is over, so none is saved until it is. */
  private void save(Window recent) {
    Cursor cursor = recent.cursor();
    if (!catchingUp && !cursor.equals(saved)) {
      cursors.save(cursor);
      saved = cursor;
    }
  }
}
