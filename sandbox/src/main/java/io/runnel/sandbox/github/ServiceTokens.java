package io.runnel.sandbox.github;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Base64;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The expiring tokens of one link in the chain, and what each stands for. */
final class ServiceTokens<T> {
  private record Grant<T>(T subject, Instant expiresAt) {}

  private final String scheme;
  private final Map<String, Grant<T>> grants = new HashMap<>();
  private final Set<String> issued = new HashSet<>();

  ServiceTokens(String scheme) {
    this.scheme = scheme;
  }

  /** Shaped as a JWT, since clients read {@code exp}. Nobody checks a signature. */
  synchronized String issue(T subject, Duration lifetime) {
    Instant expiresAt = Instant.now().plus(lifetime);
    long exp = expiresAt.truncatedTo(ChronoUnit.SECONDS).getEpochSecond();
    var base64 = Base64.getUrlEncoder().withoutPadding();
    String token =
        Stream.of(
                Json.object("typ", "JWT", "alg", "RS256"),
                Json.object("exp", exp),
                UUID.randomUUID())
            .map(part -> base64.encodeToString(part.toString().getBytes(UTF_8)))
            .collect(Collectors.joining("."));
    grants.put(scheme + " " + token, new Grant<>(subject, expiresAt));
    issued.add(token);
    return token;
  }

  synchronized Optional<T> subjectOf(@Nullable String authorization) {
    return Optional.ofNullable(grants.get(authorization))
        .filter(grant -> grant.expiresAt().isAfter(Instant.now()))
        .map(Grant::subject);
  }

  synchronized void revoke() {
    grants.clear();
  }

  synchronized Set<String> issued() {
    return Set.copyOf(issued);
  }
}
