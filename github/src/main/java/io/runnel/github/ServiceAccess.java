package io.runnel.github;

import io.runnel.schemas.Internal;
import io.runnel.schemas.Scope;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Clock;
import java.time.Duration;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * A fleet's way to the Actions service: the tokens, and HTTP to the hosts that GitHub names, with
 * the fleet's proxy and CA. Only fetching tokens spends REST quota.
 */
@Internal
public final class ServiceAccess {
  /** An address that GitHub gave, and the token for it. Either may hold a secret. */
  public record Admission(URI url, String token) {
    @Override
    public String toString() {
      return Endpoint.of(url).toString();
    }
  }

  private final RestClient api;
  private final Endpoint endpoint;
  private final URI web;
  private final Usage usage;
  private final Clock clock;
  private final Map<Scope, Admissions> chains = new ConcurrentHashMap<>();
  private final Map<String, Transport> transports = new ConcurrentHashMap<>();

  ServiceAccess(RestClient api, Endpoint endpoint, URI web, Usage usage, Clock clock) {
    this.api = api;
    this.endpoint = endpoint;
    this.web = web;
    this.usage = usage;
    this.clock = clock;
  }

  /** The service's address and an admin token, which all sets of the scope share. */
  public CompletableFuture<Admission> admin(Scope scope) {
    return chainOf(scope).current();
  }

  /** Has the next {@link #admin} fetch another. */
  public void refused(Scope scope, Admission admission) {
    chainOf(scope).refused(admission);
  }

  /** Null unless the token can be sent there, and as safely as the fleet's own is sent. */
  public @Nullable Admission admission(String url, String token) {
    return admission(endpoint, url, token);
  }

  static @Nullable Admission admission(Endpoint api, String url, String token) {
    try {
      URI given = new URI(url);
      String scheme = given.getScheme();
      boolean safe =
          "https".equalsIgnoreCase(scheme) || api.url().getScheme().equalsIgnoreCase(scheme);
      return safe && given.getHost() != null && Identity.isToken(token)
          ? new Admission(given, token)
          : null;
    } catch (URISyntaxException e) {
      return null;
    }
  }

  /** As {@link Transport#sendAsync}. */
  public CompletableFuture<HttpResponse<byte[]>> send(
      URI url, HttpRequest.Builder request, Duration deadline) {
    var host = new Endpoint(url, endpoint.caCertificates(), endpoint.environment());
    return transports
        .computeIfAbsent(host.toString(), origin -> new Transport(host))
        .sendAsync(request.uri(url), deadline);
  }

  /** Counts a call among the fleet's. The outcome is an HTTP status, or "failed". */
  public void count(String operation, String outcome) {
    usage.count(operation, outcome);
  }

  private Admissions chainOf(Scope scope) {
    return chains.computeIfAbsent(
        new Scope(scope.kind(), scope.name().toLowerCase(Locale.ROOT)),
        key -> new Admissions(api, endpoint, web, scope, clock));
  }
}
