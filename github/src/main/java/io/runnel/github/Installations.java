package io.runnel.github;

import static java.time.Duration.ofMinutes;

import io.runnel.schemas.Scope;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Finds an App's installation for each owner, and keeps a fresh token for it. */
final class Installations {
  private static final Duration RENEW_BEFORE = ofMinutes(5);
  private static final Duration JWT_REUSE = ofMinutes(4);

  private record Installation(long id) {}

  private record Token(String token, Instant expiresAt) {}

  private record Held(Identity identity, Instant renewAt) {}

  private final Credentials.App app;
  private final String name;
  private final Function<Call, Answer> api;
  private final Clock clock;
  private final Map<String, Owner> owners = new ConcurrentHashMap<>();
  private @Nullable Held jwt;
  private String signedWith = "";

  Installations(Credentials.App app, String name, Function<Call, Answer> api, Clock clock) {
    this.app = app;
    this.name = name;
    this.api = api;
    this.clock = clock;
  }

  Identity identityFor(@Nullable Scope scope) {
    return scope == null ? asApp() : ownerOf(scope).identity(scope);
  }

  /** Drops a token that GitHub has refused before its time, as after a new installation. */
  void refused(Scope scope, Identity identity) {
    ownerOf(scope).drop(identity);
  }

  private synchronized Identity asApp() {
    String pem = app.privateKey().get();
    Instant now = clock.instant();
    if (jwt == null || !pem.equals(signedWith) || now.isAfter(jwt.renewAt())) {
      try {
        jwt =
            new Held(
                new Identity(name, AppJwt.sign(app.id(), AppJwt.readKey(pem), now)),
                now.plus(JWT_REUSE));
      } catch (IllegalArgumentException e) {
        throw new GitHubException(401, String.valueOf(e.getMessage()));
      }
      signedWith = pem;
    }
    return jwt.identity();
  }

  private Owner ownerOf(Scope scope) {
    return owners.computeIfAbsent(Login.ownerOf(scope), unused -> new Owner());
  }

  /** Has a lock of its own, so that one owner's renewal holds up no other. */
  private final class Owner {
    private @Nullable Held token;

    synchronized Identity identity(Scope scope) {
      Held held = token;
      if (held != null && !clock.instant().isAfter(held.renewAt())) {
        return held.identity();
      }
      try {
        Long configured = app.installationId();
        long id = configured != null ? configured : discover(scope);
        Token issued = issue(id);
        Identity renewed = new Identity("installation " + id, issued.token());
        token = new Held(renewed, issued.expiresAt().minus(RENEW_BEFORE));
        return renewed;
      } catch (GitHubException e) {
        if (held != null
            && e.isTemporary()
            && clock.instant().isBefore(held.renewAt().plus(RENEW_BEFORE))) {
          return held.identity();
        }
        throw e;
      }
    }

    synchronized void drop(Identity refused) {
      if (token != null && token.identity().equals(refused)) {
        token = null;
      }
    }

    private Token issue(long id) {
      Answer answer =
          api.apply(
              Call.of(
                  "create_token",
                  "POST",
                  null,
                  "/app/installations/" + id + "/access_tokens",
                  null,
                  Priority.START));
      if (answer.status() == 404) {
        // As a 404 it would pass for the absence of whatever the token was wanted for.
        throw new GitHubException(
            403,
            app + " has no installation " + id + ". Install it, or correct app.installationId.");
      }
      return answer.as(Token.class);
    }

    private long discover(Scope scope) {
      Answer answer =
          api.apply(
              Call.get(
                  "get_installation", null, Call.pathOf(scope) + "/installation", Priority.START));
      if (answer.status() == 404) {
        throw new GitHubException(
            403,
            app
                + " is not installed on "
                + Text.printable(scope.toString())
                + ". Install it there"
                + (scope.kind() == Scope.Kind.ENTERPRISE
                    ? ", or use a token with manage_runners:enterprise."
                    : "."));
      }
      return answer.as(Installation.class).id();
    }
  }
}
