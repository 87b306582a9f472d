package io.runnel.github;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.runnel.github.ServiceAccess.Admission;
import io.runnel.schemas.Scope;
import java.net.URI;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;

/** One scope's chain of tokens: the fleet's credentials, a registration token, an admin token. */
final class Admissions {
  private static final Duration MARGIN = Duration.ofSeconds(60);
  private static final Duration UNKNOWN_LIFETIME = Duration.ofMinutes(5);
  private static final Duration RETRY_WHILE_VALID = Duration.ofSeconds(10);
  private static final Duration PAUSE = Duration.ofMillis(250);
  private static final int RETRIES = 3;

  private record Registration(String token) {}

  private record Wish(String url, String runnerEvent) {}

  private record Granted(String url, String token) {}

  private record Claims(long exp) {}

  private record Held(Admission admission, Instant renewAt, Instant expiresAt) {}

  private final RestClient api;
  private final Endpoint endpoint;
  private final URI web;
  private final Scope scope;
  private final Clock clock;
  private @Nullable Held held;
  private @Nullable CompletableFuture<Admission> renewal;

  Admissions(RestClient api, Endpoint endpoint, URI web, Scope scope, Clock clock) {
    this.api = api;
    this.endpoint = endpoint;
    this.web = web;
    this.scope = scope;
    this.clock = clock;
  }

  /** All who ask during a renewal share it. REST calls block, so it has a thread while it lasts. */
  synchronized CompletableFuture<Admission> current() {
    if (held != null && clock.instant().isBefore(held.renewAt())) {
      return completedFuture(held.admission());
    }
    if (renewal == null) {
      renewal =
          CompletableFuture.supplyAsync(
              this::renew,
              task -> {
                Thread thread = new Thread(task, "runnel-admission");
                thread.setDaemon(true);
                thread.start();
              });
    }
    return renewal.copy();
  }

  /** A late refusal of an earlier token leaves its successor alone. */
  synchronized void refused(Admission admission) {
    if (held != null && held.admission().equals(admission)) {
      held = null;
    }
  }

  private Admission renew() {
    try {
      return keep(fetch());
    } catch (RuntimeException e) {
      return fallBack(e);
    }
  }

  private synchronized Admission keep(Admission fresh) {
    Instant now = clock.instant();
    Instant expiresAt = expiryOf(fresh.token(), now);
    Instant halfway = now.plus(Duration.between(now, expiresAt).dividedBy(2));
    held = new Held(fresh, Collections.max(List.of(expiresAt.minus(MARGIN), halfway)), expiresAt);
    renewal = null;
    return fresh;
  }

  /** The old token serves until it expires. */
  private synchronized Admission fallBack(RuntimeException failure) {
    renewal = null;
    Instant now = clock.instant();
    if (held == null || !now.isBefore(held.expiresAt())) {
      throw failure;
    }
    Instant again = Collections.min(List.of(now.plus(RETRY_WHILE_VALID), held.expiresAt()));
    held = new Held(held.admission(), again, held.expiresAt());
    return held.admission();
  }

  private Admission fetch() {
    Call first =
        Call.of(
            "create_registration_token",
            "POST",
            scope,
            "/actions/runners/registration-token",
            null,
            Priority.START);
    String token = api.send(first).as(Registration.class).token();
    Call second =
        Call.of(
            "create_admin_token",
            "POST",
            null,
            "/actions/runner-registration",
            new Wish(pageOf(web, scope), "register"),
            Priority.START);
    Answer answer = api.sendRemote(second, scope, token);
    // A registration token can be refused for a moment after it is made.
    for (int retry = 0;
        retry < RETRIES && (answer.status() == 401 || answer.status() == 403);
        retry++) {
      LockSupport.parkNanos(PAUSE.toNanos() << retry);
      answer = api.sendRemote(second, scope, token);
    }
    if (answer.status() == 404) {
      throw new GitHubException(
          404,
          "GitHub does not know %s as the address of the %s. Check the fleet's url."
              .formatted(pageOf(web, scope), scope));
    }
    Granted granted = answer.as(Granted.class);
    Admission admission = ServiceAccess.admission(endpoint, granted.url(), granted.token());
    if (admission == null) {
      throw answer.unreadable();
    }
    return admission;
  }

  static String pageOf(URI web, Scope scope) {
    return web.toString().replaceFirst("/+$", "")
        + Call.pathOf(scope).replaceFirst("^/(repos|orgs)/", "/");
  }

  /** If it cannot be read, or the clocks disagree, a refusal will tell. */
  private static Instant expiryOf(String jwt, Instant now) {
    String[] parts = jwt.split("\\.", -1);
    try {
      Claims claims =
          parts.length == 3
              ? Json.MAPPER.readValue(Base64.getUrlDecoder().decode(parts[1]), Claims.class)
              : null;
      long left = claims == null ? 0 : claims.exp() - now.getEpochSecond();
      return left > 0 && left < Integer.MAX_VALUE
          ? Instant.ofEpochSecond(now.getEpochSecond() + left)
          : now.plus(UNKNOWN_LIFETIME);
    } catch (JacksonException | IllegalArgumentException unreadable) {
      return now.plus(UNKNOWN_LIFETIME);
    }
  }
}
