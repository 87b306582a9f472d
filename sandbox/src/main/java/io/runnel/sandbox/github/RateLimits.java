package io.runnel.sandbox.github;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;

import io.vertx.core.MultiMap;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import tools.jackson.databind.node.ObjectNode;

/**
 * GitHub's limits, per credential. They are out of reach until set: github.com's are {@code
 * primary(5000, ofHours(1))} and {@code secondary(900, ofMinutes(1))}.
 */
public final class RateLimits {
  private static final int OUT_OF_REACH = 1_000_000;
  private static final int POINTS_FOR_A_WRITE = 5;

  private static final class Window {
    private final long reset;
    private int used;

    Window(Duration length) {
      reset = Instant.now().plus(length).plusMillis(999).getEpochSecond();
    }
  }

  private record Endpoint(Credential credential, Call call) {}

  private record Bucket(String resource, int calls) {}

  private record Quota(Credential credential, String resource) {}

  private final Map<Call, Bucket> buckets = new HashMap<>();
  private final Map<Quota, Window> quotas = new HashMap<>();
  private final Map<Endpoint, Window> points = new HashMap<>();
  private final Map<Credential, Instant> barredUntil = new HashMap<>();
  private int calls = OUT_OF_REACH;
  private Duration callsPer = ofHours(1);
  private int maxPoints = OUT_OF_REACH;
  private Duration pointsPer = ofMinutes(1);

  RateLimits() {}

  /** Allows so many calls in each window. An answer of 304 is free. */
  public synchronized void primary(int calls, Duration per) {
    this.calls = calls;
    this.callsPer = per;
    quotas.clear();
  }

  /** Counts one kind of call apart from the rest, in a bucket of this name and size. */
  public synchronized void bucket(String resource, int calls, Call counted) {
    buckets.put(counted, new Bucket(resource, calls));
  }

  /** Allows so many points for each endpoint in each window: a read costs 1, a write 5. */
  public synchronized void secondary(int maxPoints, Duration per) {
    this.maxPoints = maxPoints;
    this.pointsPer = per;
    points.clear();
  }

  synchronized void bar(Credential credential, Duration time) {
    barredUntil.put(credential, Instant.now().plus(time));
  }

  /** Refuses a call that is over a limit. */
  synchronized void admit(Credential credential, Call call, MultiMap headers) {
    if (call == Call.GET_RATE_LIMIT) {
      return;
    }
    Window spent = current(points, new Endpoint(credential, call), pointsPer);
    spent.used += call.method.equals("GET") ? 1 : POINTS_FOR_A_WRITE;
    if (spent.used > maxPoints) {
      barredUntil.put(credential, Instant.ofEpochSecond(spent.reset));
    }
    long wait =
        Duration.between(Instant.now(), barredUntil.getOrDefault(credential, Instant.EPOCH))
            .toMillis();
    if (wait > 0) {
      headers.set("retry-after", Long.toString((wait + 999) / 1000));
      throw new Refusal(
          403,
          "You have exceeded a secondary rate limit. Please wait a few minutes before you try again.");
    }
    if (window(credential, call).used >= bucketOf(call).calls()) {
      throw new Refusal(403, "API rate limit exceeded");
    }
  }

  synchronized void charge(Credential credential, Call call) {
    window(credential, call).used++;
  }

  synchronized ObjectNode quota(Credential credential, Call call) {
    Window window = window(credential, call);
    int limit = bucketOf(call).calls();
    return Json.object(
        "limit",
        limit,
        "used",
        window.used,
        "remaining",
        limit - window.used,
        "reset",
        window.reset);
  }

  synchronized void describe(Credential credential, Call call, MultiMap headers) {
    quota(credential, call)
        .forEachEntry((name, value) -> headers.set("x-ratelimit-" + name, value.asString()));
    headers.set("x-ratelimit-resource", bucketOf(call).resource());
  }

  private Bucket bucketOf(Call call) {
    return buckets.getOrDefault(call, new Bucket("core", calls));
  }

  private Window window(Credential credential, Call call) {
    return current(quotas, new Quota(credential, bucketOf(call).resource()), callsPer);
  }

  private static <K> Window current(Map<K, Window> windows, K key, Duration length) {
    long now = Instant.now().getEpochSecond();
    return windows.compute(
        key, (k, window) -> window == null || window.reset <= now ? new Window(length) : window);
  }
}
