package io.runnel.github;

import io.runnel.schemas.Scope;
import java.time.Clock;
import java.util.Locale;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One token or App of a fleet, and whom it makes a call as. */
final class Login {
  /** What its budget and its metrics go by: "token", or "app of acme" for an owner's. */
  final String name;

  private final Credentials credentials;
  private final @Nullable Installations installations;
  private volatile @Nullable Identity lastToken;

  Login(
      Credentials credentials,
      @Nullable String owner,
      BiFunction<Call, Login, Answer> api,
      Clock clock) {
    this.name =
        (credentials instanceof Credentials.App ? "app" : "token")
            + (owner == null ? "" : " of " + owner);
    this.credentials = credentials;
    this.installations =
        credentials instanceof Credentials.App app
            ? new Installations(app, name, call -> api.apply(call, this), clock)
            : null;
  }

  /** As the configuration spells it, in lower case. */
  static String ownerOf(Scope scope) {
    return scope.owner().toLowerCase(Locale.ROOT);
  }

  boolean isApp() {
    return installations != null;
  }

  boolean hasClientId() {
    return credentials instanceof Credentials.App app && !app.id().matches("\\d+");
  }

  /** The last argument is told of a token that replaces another. */
  Identity identityFor(@Nullable Scope scope, Consumer<Identity> rotated) {
    if (installations != null) {
      return installations.identityFor(scope);
    }
    Identity token = new Identity(name, ((Credentials.Token) credentials).token().get().strip());
    if (!token.equals(lastToken)) {
      lastToken = token;
      rotated.accept(token);
    }
    return token;
  }

  /** Whether another token can be had in place of one that GitHub has refused. */
  boolean replace(@Nullable Scope scope, Identity refused) {
    if (installations == null || scope == null) {
      return false;
    }
    installations.refused(scope, refused);
    return true;
  }
}
