package io.runnel.ingest;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;

import io.runnel.github.Deliveries;
import io.runnel.github.Deliveries.Attempt;
import io.runnel.github.Hook;
import io.runnel.schemas.state.Cursor;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The recent part of one hook's delivery log, and what has been handled of it.
 *
 * <p>GitHub can list a delivery minutes late, below newer ones. So a glance reads only as far as
 * what was seen before, and now and then a sweep reads the whole window again.
 */
final class Window {
  private static final Logger LOG = LoggerFactory.getLogger(Window.class);
  static final Duration OVERLAP = ofMinutes(10);

  /** No job stays queued for longer. */
  private static final Duration FIRST_LOOK_BACK = ofHours(24);

  private static final int MAX_FIRST_DELIVERIES = 1_000;
  private static final int MAX_PAGES = 200;
  private static final int MAX_DELIVERIES = 20_000;

  /** Keeps the sweeps to a quarter of a call for each glance. */
  private static final int GLANCES_PER_SWEPT_PAGE = 4;

  static final Comparator<Attempt> OLDEST_FIRST =
      Comparator.comparing(Attempt::deliveredAt).thenComparingLong(Attempt::id);

  private final Hook hook;
  private final Deliveries log;
  private final Predicate<Attempt> arrivedByWebhook;
  private final Clock clock;
  private final Map<Long, Attempt> listed = new HashMap<>();
  private final Set<Long> handled = new TreeSet<>();
  private Instant start;
  private boolean isFirst;
  private @Nullable Attempt newest;
  private int glancesLeft;

  Window(
      Hook hook,
      Deliveries log,
      @Nullable Cursor cursor,
      Predicate<Attempt> arrivedByWebhook,
      Clock clock) {
    this.hook = hook;
    this.log = log;
    this.arrivedByWebhook = arrivedByWebhook;
    this.clock = clock;
    this.isFirst = cursor == null;
    this.start = cursor == null ? clock.instant().minus(FIRST_LOOK_BACK) : cursor.readUpTo();
    handled.addAll(cursor == null ? List.of() : cursor.handled());
  }

  /** Reads what is new in the log. If this throws, the next call reads the same pages again. */
  void refresh() {
    Instant began = clock.instant();
    boolean sweep = glancesLeft <= 0;
    List<Attempt> read = new ArrayList<>();
    int pages = 0;
    String next = null;
    boolean enough;
    boolean doubtful;
    do {
      Deliveries.Page page = log.list(next);
      read.addAll(page.attempts());
      next = page.next();
      doubtful = page.endsInDoubt();
      enough =
          next == null
              || page.attempts().stream()
                  .anyMatch(
                      attempt ->
                          attempt.deliveredAt().isBefore(start)
                              || (!sweep && attempt.equals(newest)))
              || (isFirst
                  && read.stream().filter(Attempt::isAboutJob).count() > MAX_FIRST_DELIVERIES);
    } while (++pages < MAX_PAGES && !enough);

    if (!enough && !isFirst && !read.contains(newest)) {
      LOG.warn(
          "More than {} pages of deliveries to {} are unread. The older ones are skipped.",
          MAX_PAGES,
          hook);
    }
    read.stream()
        .filter(attempt -> attempt.isAboutJob() && !attempt.deliveredAt().isBefore(start))
        .forEach(attempt -> listed.put(attempt.id(), attempt));
    newest = read.isEmpty() ? null : read.get(0);
    glancesLeft = sweep ? (pages - 1) * GLANCES_PER_SWEPT_PAGE : glancesLeft - 1;
    keepWithinLimits();
    // If the log really ends there, the next delivery to it removes the doubt.
    if (sweep && (!doubtful || read.stream().anyMatch(row -> row.deliveredAt().isBefore(start)))) {
      advance(began.minus(OVERLAP));
    }
  }

  /** The deliveries still to be fetched, oldest first, and one attempt of each. */
  List<Attempt> lacking() {
    Set<String> guids =
        listed.values().stream()
            .filter(attempt -> handled.contains(attempt.id()) || arrivedByWebhook.test(attempt))
            .map(Attempt::guid)
            .collect(Collectors.toCollection(HashSet::new));
    List<Attempt> lacking = new ArrayList<>();
    for (Attempt attempt : listed.values().stream().sorted(OLDEST_FIRST).toList()) {
      if (guids.add(attempt.guid())) {
        lacking.add(attempt);
      }
    }
    return lacking;
  }

  void markHandled(Attempt attempt) {
    handled.add(attempt.id());
  }

  Cursor cursor() {
    return new Cursor(hook.key(), start, List.copyOf(handled));
  }

  /** A first pull keeps the newest: whatever ended a job is newer than what queued it. */
  private void keepWithinLimits() {
    long limit =
        isFirst ? Math.max(1, Math.min(MAX_FIRST_DELIVERIES, log.allowance() / 2)) : MAX_DELIVERIES;
    if (listed.size() > limit) {
      Instant cut =
          listed.values().stream()
              .sorted(OLDEST_FIRST.reversed())
              .skip(limit - 1)
              .findFirst()
              .orElseThrow()
              .deliveredAt();
      long skipped =
          lacking().stream().filter(attempt -> attempt.deliveredAt().isBefore(cut)).count();
      if (isFirst) {
        LOG.info("The first pull of {} looks back to {}, as far as its budget allows.", hook, cut);
      } else if (skipped > 0) {
        LOG.warn(
            "Pulling cannot keep up with {}, and skips its {} deliveries from before {}. Use a webhook, or more quota.",
            hook,
            skipped,
            cut);
      }
      startAt(cut);
    }
    isFirst = false;
  }

  /** Never passes what is lacking; nor the newest row, in case this clock is ahead of GitHub's. */
  private void advance(Instant settled) {
    if (newest != null) {
      List<Instant> bounds =
          new ArrayList<>(List.of(settled.truncatedTo(ChronoUnit.MINUTES), newest.deliveredAt()));
      lacking().stream().findFirst().ifPresent(oldest -> bounds.add(oldest.deliveredAt()));
      startAt(Collections.min(bounds));
    }
  }

  private void startAt(Instant time) {
    if (time.isAfter(start)) {
      start = time;
      // A redelivery that stays must not look new once the attempt that was handled has gone.
      Set<String> done =
          listed.values().stream()
              .filter(attempt -> handled.contains(attempt.id()))
              .map(Attempt::guid)
              .collect(Collectors.toSet());
      listed.values().removeIf(attempt -> attempt.deliveredAt().isBefore(time));
      handled.clear();
      listed.values().stream()
          .filter(attempt -> done.contains(attempt.guid()))
          .forEach(this::markHandled);
    }
  }
}
