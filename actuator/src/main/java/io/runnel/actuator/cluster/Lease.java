package io.runnel.actuator.cluster;

import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;

import io.runnel.actuator.pool.Kind;
import io.runnel.actuator.pool.Manifests;
import io.runnel.schemas.Internal;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.MissingNode;

/**
 * Makes one actuator of an installation the writer. Unlike fabric8's elector it answers by the
 * clock, so that a process that was paused knows at once that it no longer holds it.
 */
public final class Lease {
  public static final Duration POLL_INTERVAL = ofSeconds(1);

  private static final Logger LOG = LoggerFactory.getLogger(Lease.class);
  private static final Duration DURATION = ofSeconds(15);
  private static final Duration RENEW_AFTER = Duration.ofMillis(2_500);

  /** The holder stops well before another may start. */
  private static final Duration HELD_FOR = ofSeconds(10);

  private static final Duration MAX_CLOCK_SKEW = ofMinutes(1);
  private static final DateTimeFormatter MICROS =
      DateTimeFormatter.ofPattern("yyyy-MM-dd'T'HH:mm:ss.SSSSSS'Z'").withZone(ZoneOffset.UTC);

  private final Api api;
  private final String namespace;
  private final String name;
  private final String identity = Holder.newIdentity();
  private volatile long renewedAt = System.nanoTime() - HELD_FOR.toNanos();
  private volatile String holder = "";
  private volatile long term;
  private JsonNode seen = MissingNode.getInstance();
  private long seenAt;
  private boolean released;

  public Lease(Api api, String namespace, String name) {
    this.api = api.writingWhile(() -> true).within(ofSeconds(4));
    this.namespace = namespace;
    this.name = name;
  }

  public boolean isHeld() {
    return System.nanoTime() - renewedAt < HELD_FOR.toNanos();
  }

  /** How often the Lease has changed hands, while this process holds it; else -1. */
  @Internal
  public long term() {
    // Read first, so that a process which freezes in between cannot give its successor's.
    long held = term;
    return isHeld() ? held : -1;
  }

  public boolean isAnothers() {
    return !holder.isEmpty() && !holder.equals(identity);
  }

  /** Whoever had it when last seen. */
  public String holder() {
    return holder;
  }

  /** Takes or renews the Lease if it can. Throws if the API server does not let it try. */
  public synchronized void poll() {
    long now = System.nanoTime();
    if (released || now - renewedAt < RENEW_AFTER.toNanos()) {
      return;
    }
    JsonNode lease = api.get(Kind.LEASE, namespace, name);
    if (lease != null) {
      see(lease);
    }
    if (!isFree()) {
      renewedAt = now - HELD_FOR.toNanos();
      return;
    }
    try {
      see(
          lease == null
              ? api.create(Kind.LEASE, namespace, claim(Map.of("name", name)))
              : write(claim(version())));
      term = seen.at("/spec/leaseTransitions").asLong(0);
      renewedAt = now;
    } catch (ApiException e) {
      if (!e.isConflict()) {
        throw e;
      }
    }
  }

  /** Lets a standby take over at once. */
  public synchronized void release() {
    if (released) {
      return;
    }
    released = true;
    renewedAt = System.nanoTime() - HELD_FOR.toNanos();
    try {
      // A renewal that the shutdown cut short may have landed all the same.
      if (holder.equals(identity)) {
        see(api.require(Kind.LEASE, namespace, name));
      }
      if (holder.equals(identity)) {
        write(Map.of("metadata", version(), "spec", Map.of("holderIdentity", "")));
      }
    } catch (ApiException e) {
      LOG.warn("The Lease is left to expire. {}", e.getMessage());
    }
  }

  /** Expiry is timed on this process's own clock, from the last change that it saw. */
  private boolean isFree() {
    Instant renewed = Manifests.time(seen.at("/spec/renewTime"));
    return holder.isEmpty()
        || holder.equals(identity)
        || System.nanoTime() - seenAt > DURATION.toNanos()
        || (renewed != null && renewed.plus(DURATION).plus(MAX_CLOCK_SKEW).isBefore(Instant.now()))
        || Holder.hasDied(holder);
  }

  private void see(JsonNode lease) {
    if (!lease.path("spec").equals(seen.path("spec"))) {
      seenAt = System.nanoTime();
    }
    seen = lease;
    holder = lease.at("/spec/holderIdentity").asString("");
  }

  private JsonNode write(Map<String, ?> patch) {
    return api.patch(Kind.LEASE, namespace, name, patch);
  }

  private Map<String, String> version() {
    return Map.of("resourceVersion", seen.at("/metadata/resourceVersion").asString(""));
  }

  private Map<String, ?> claim(Map<String, String> metadata) {
    return Map.of(
        "apiVersion", Kind.LEASE.apiVersion(),
        "kind", Kind.LEASE.toString(),
        "metadata", metadata,
        "spec",
            Map.of(
                "holderIdentity",
                identity,
                "leaseTransitions",
                seen.at("/spec/leaseTransitions").asLong(0) + (holder.equals(identity) ? 0 : 1),
                "leaseDurationSeconds",
                DURATION.toSeconds(),
                "renewTime",
                MICROS.format(Instant.now())));
  }
}
