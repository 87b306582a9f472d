package io.runnel.github;

import java.time.Instant;

/**
 * What is left of a credential's hourly calls.
 *
 * @param credential "token", "app" or "installation 7": a name, never the secret
 * @param keptForStarts whether pulling and polling must leave a share for starting runners
 * @param resource the bucket, as GitHub names it in x-ratelimit-resource
 */
public record Quota(
    String credential,
    long limit,
    long remaining,
    Instant resetsAt,
    boolean keptForStarts,
    String resource) {
  static final String CORE = "core";

  public Quota(
      String credential, long limit, long remaining, Instant resetsAt, boolean keptForStarts) {
    this(credential, limit, remaining, resetsAt, keptForStarts, CORE);
  }

  /** Whether this is the bucket that nearly all calls share. */
  public boolean isCore() {
    return resource.equals(CORE);
  }

  /** The credential, and after a slash any bucket but the core one. */
  public String name() {
    return isCore() ? credential : credential + "/" + resource;
  }

  /** How many more calls of this priority fit before the reset. */
  public long availableTo(Priority priority) {
    long reserve =
        keptForStarts ? priority.reserveOf(limit) : priority.reserveWithoutStartsOf(limit);
    return Math.max(0, remaining - reserve);
  }
}
