package io.runnel.github;

import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** One credential's allowance under GitHub's primary and secondary rate limits. */
final class Budget {
  /** Half of GitHub's limit, as another process may use the same credential. */
  static final int MAX_CONCURRENT = 50;

  static final int POINTS_PER_MINUTE = 900;
  private static final int POINTS_PER_WRITE = 5;
  private static final int MAX_DOUBLINGS = 4;
  private static final Duration KEEP_FOR_STARTS = Duration.ofHours(1);

  /** GitHub has about a dozen, and each makes metrics. */
  private static final int MAX_BUCKETS = 32;

  /** One of the primary limits, which GitHub counts apart. */
  private static final class Bucket {
    private @Nullable Quota quota;
    private Instant emptyUntil = Instant.MIN;

    /** What this process has spent since the quota was last reset. */
    private long spent;
  }

  private final String credential;
  private final boolean paced;
  private final Clock clock;

  /** When each call of the last minute was made, by endpoint. */
  private final Map<String, Deque<Instant>> recent = new HashMap<>();

  private final Map<String, Bucket> buckets = new TreeMap<>();

  /** The bucket that each endpoint was last counted in. Only an answer tells. */
  private final Map<String, String> resources = new HashMap<>();

  private Instant pausedUntil = Instant.MIN;
  private int refusalsInARow;
  private int inFlight;
  private Instant keptForStartsUntil = Instant.MIN;

  /** A paced budget keeps below the secondary limit; any budget obeys a refusal. */
  Budget(String credential, boolean paced, Clock clock) {
    this.credential = credential;
    this.paced = paced;
    this.clock = clock;
  }

  /** Admits a call, which must then be released, or throws {@link RateLimitedException}. */
  synchronized void admit(Call call) {
    Instant now = clock.instant();
    // An App's own writes fetch installation tokens, without which no runner starts.
    if (call.priority() == Priority.START && (call.scope() != null || !call.isRead())) {
      keptForStartsUntil = now.plus(KEEP_FOR_STARTS);
    }
    if (now.isBefore(pausedUntil)) {
      throw limited(pausedUntil);
    }
    Bucket bucket = bucketOf(call);
    Quota quota = bucket.quota;
    if (quota != null
        && now.isBefore(quota.resetsAt())
        && quota.availableTo(call.priority()) == 0) {
      throw new RateLimitedException(
          "The %s has %d of %d calls left, too few to spend on %s."
              .formatted(quota.name(), quota.remaining(), quota.limit(), call),
          quota.resetsAt());
    }
    if (now.isBefore(bucket.emptyUntil)) {
      throw limited(bucket.emptyUntil);
    }
    if (inFlight >= MAX_CONCURRENT - call.priority().reserveOf(MAX_CONCURRENT)) {
      throw new RateLimitedException(
          "The " + credential + " has " + inFlight + " calls under way.", now.plusSeconds(1));
    }
    if (paced) {
      pace(call, now);
    }
    inFlight++;
  }

  private void pace(Call call, Instant now) {
    Deque<Instant> calls =
        recent.computeIfAbsent(call.operation(), operation -> new ArrayDeque<>());
    while (!calls.isEmpty() && !calls.getFirst().plusSeconds(60).isAfter(now)) {
      calls.removeFirst();
    }
    int limit = call.isRead() ? POINTS_PER_MINUTE : POINTS_PER_MINUTE / POINTS_PER_WRITE;
    if (calls.size() >= limit - call.priority().reserveOf(limit)) {
      throw new RateLimitedException(
          "GitHub allows " + limit + " calls a minute to " + call + ".",
          calls.getFirst().plusSeconds(60));
    }
    calls.addLast(now);
  }

  synchronized void release() {
    inFlight--;
  }

  /** Takes note of an answer's quota, and throws if the answer is a rate limit. */
  synchronized void observe(Answer answer) {
    Instant now = clock.instant();
    Optional<Long> remaining = answer.number("x-ratelimit-remaining");
    Optional<Long> limit = answer.number("x-ratelimit-limit");
    Optional<Instant> reset = answer.number("x-ratelimit-reset").map(Instant::ofEpochSecond);
    answer
        .headers()
        .firstValue("x-ratelimit-resource")
        .filter(name -> name.matches("[a-z0-9_]{1,64}"))
        .filter(name -> buckets.containsKey(name) || buckets.size() < MAX_BUCKETS)
        .ifPresent(name -> resources.put(endpointOf(answer.call()), name));
    Bucket bucket = bucketOf(answer.call());
    if (remaining.isPresent() && limit.isPresent() && reset.isPresent()) {
      if (bucket.quota != null && !bucket.quota.resetsAt().equals(reset.get())) {
        bucket.spent = 0;
      }
      bucket.spent += answer.status() == 304 ? 0 : 1;
      if (limit.get() - remaining.get() > bucket.spent + inFlight) {
        // Another process spends it too, and that may be an actuator.
        keptForStartsUntil = now.plus(KEEP_FOR_STARTS);
      }
      bucket.quota =
          new Quota(
              credential,
              limit.get(),
              remaining.get(),
              reset.get(),
              now.isBefore(keptForStartsUntil),
              resourceOf(answer.call()));
    }
    Optional<Instant> retry = answer.number("retry-after").map(now::plusSeconds);
    Optional<Instant> told =
        retry.or(() -> remaining.filter(left -> left == 0).flatMap(left -> reset));
    boolean refused =
        answer.status() == 429
            || (answer.status() == 403
                && (told.isPresent()
                    || answer.message().toLowerCase(Locale.ROOT).contains("rate limit")));
    if (refused && retry.isEmpty() && told.isPresent()) {
      bucket.emptyUntil = Collections.max(List.of(told.get(), now.plusSeconds(1)));
      throw limited(bucket.emptyUntil);
    }
    if (now.isAfter(pausedUntil)) {
      // Calls that were under way when a pause began neither lengthen nor end the back-off.
      refusalsInARow = refused ? Math.min(refusalsInARow + 1, MAX_DOUBLINGS + 1) : 0;
    }
    if (refused) {
      Instant until = told.orElse(now.plusSeconds(60L << Math.max(0, refusalsInARow - 1)));
      pausedUntil = Collections.max(List.of(pausedUntil, until, now.plusSeconds(1)));
      throw limited(pausedUntil);
    }
  }

  /** Another secret has an allowance of its own. */
  synchronized void forget() {
    buckets.clear();
    pausedUntil = Instant.MIN;
  }

  /** Of each bucket for which GitHub has named a limit for the present hour. */
  synchronized List<Quota> quotas() {
    return buckets.keySet().stream().flatMap(resource -> quota(resource).stream()).toList();
  }

  synchronized Optional<Quota> quota(String resource) {
    return Optional.ofNullable(buckets.get(resource))
        .map(bucket -> bucket.quota)
        .filter(known -> clock.instant().isBefore(known.resetsAt()));
  }

  synchronized String resourceOf(Call call) {
    return resources.getOrDefault(endpointOf(call), Quota.CORE);
  }

  private Bucket bucketOf(Call call) {
    return buckets.computeIfAbsent(resourceOf(call), resource -> new Bucket());
  }

  private static String endpointOf(Call call) {
    return call.operation() + (call.scope() == null ? "" : " " + call.scope().kind());
  }

  private RateLimitedException limited(Instant until) {
    return new RateLimitedException("GitHub has rate limited the " + credential + ".", until);
  }
}
