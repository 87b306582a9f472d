package io.runnel.github;

import io.runnel.github.Pages.Page;
import io.runnel.schemas.Scope;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.time.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/** What every call has in common: signing in, the budget, redirects, ETags and paging. */
final class RestClient {
  static final int PAGE_SIZE = 100;
  private static final int MAX_PAGES = 1_000;
  private static final int MAX_REDIRECTS = 3;
  private static final Set<Integer> REDIRECTS = Set.of(301, 302, 307, 308);

  private final Endpoint endpoint;
  private final Credentials credentials;
  private final Usage usage;
  private final Clock clock;
  private final Transport transport;
  private final @Nullable Installations installations;
  private final Map<String, Budget> budgets = new ConcurrentHashMap<>();
  private final Set<String> watched = ConcurrentHashMap.newKeySet();
  private final Pages pages = new Pages();
  private volatile @Nullable Identity lastToken;

  RestClient(Endpoint endpoint, Credentials credentials, Usage usage, Clock clock) {
    this.endpoint = endpoint;
    this.credentials = credentials;
    this.usage = usage;
    this.clock = clock;
    this.transport = new Transport(endpoint);
    this.installations =
        credentials instanceof Credentials.App app
            ? new Installations(app, this::send, clock)
            : null;
  }

  boolean isApp() {
    return installations != null;
  }

  List<Quota> quotas() {
    return new TreeMap<>(budgets)
        .values().stream().flatMap(budget -> budget.quotas().stream()).toList();
  }

  Optional<Quota> quotaFor(Call call) {
    Budget budget = budgetOf(identityFor(call.scope()));
    return budget.quota(budget.resourceOf(call));
  }

  /** Empty on 404. */
  <T> Optional<T> find(Call call, Class<T> type) {
    try {
      return Optional.of(page(call, type).value());
    } catch (GitHubException e) {
      if (e.status() == 404) {
        return Optional.empty();
      }
      throw e;
    }
  }

  /** The items of every page. */
  <P, T> List<T> all(Call first, Class<P> type, Function<P, List<T>> items) {
    return all(first, type, items, page -> 0);
  }

  /**
   * The same, for a list in which absence has a meaning. The total may count what the credentials
   * cannot see, so it is held only against a list that ends on an empty page or a full one.
   */
  <P, T> List<T> all(
      Call first, Class<P> type, Function<P, List<T>> items, ToIntFunction<P> total) {
    List<T> all = new ArrayList<>();
    Call call = first.with("per_page", PAGE_SIZE);
    for (int count = 0; count < MAX_PAGES; count++) {
      Page<P> page = page(call, type);
      List<T> listed = items.apply(page.value());
      if (page.next() == null && listed.size() == PAGE_SIZE) {
        // An ETag covers the body alone: a full last page can gain a successor and stay the same.
        pages.forget(call);
      }
      all.addAll(listed);
      if (page.next() == null) {
        if (listed.size() % PAGE_SIZE == 0 && all.size() < total.applyAsInt(page.value())) {
          throw new GitHubException(
              502,
              "The answer to "
                  + call
                  + " lists fewer than it counts. Check any proxy on the way, and what the fleet's credentials may see.");
        }
        return all;
      }
      call = call.withQuery(page.next());
    }
    throw new GitHubException(502, first + " has more than " + MAX_PAGES + " pages.");
  }

  <T> Page<T> page(Call call, Class<T> type) {
    Page<T> known = pages.get(call, type);
    Answer answer = send(call, known == null ? null : known.etag());
    if (known != null && answer.status() == 304) {
      return known;
    }
    Page<T> page =
        new Page<>(
            answer.as(type), answer.nextQuery(), answer.headers().firstValue("etag").orElse(null));
    if (page.etag() != null) {
      pages.put(call, page);
    }
    return page;
  }

  /** Returns any answer but a rate limit, or a 404 that is not GitHub's. */
  Answer send(Call call) {
    return send(call, null);
  }

  private Answer send(Call call, @Nullable String etag) {
    Identity identity = identityFor(call.scope());
    Answer answer = follow(call, identity, etag);
    if (answer.status() == 401 && installations != null && call.scope() != null) {
      installations.refused(call.scope(), identity);
      answer = follow(call, identityFor(call.scope()), etag);
    }
    if (answer.status() == 404 && answer.message().isEmpty()) {
      // GitHub words its own. This one is a proxy's, and says nothing of what exists.
      throw answer.unreadable();
    }
    if (answer.status() == 401 && call.scope() == null && mayNotKnowClientIds()) {
      throw new GitHubException(
          401,
          answer.failure().getMessage()
              + " Enterprise Server takes a client id only from 3.18: before that, give app.id the App's number.");
    }
    return answer;
  }

  /** Signs in with a registration token, on the budget of the credential that fetched it. */
  Answer sendRemote(Call call, Scope scope, String token) {
    return follow(call, new Identity(identityFor(scope).name(), "RemoteAuth", token), null);
  }

  private boolean mayNotKnowClientIds() {
    return !endpoint.isCloud()
        && credentials instanceof Credentials.App app
        && !app.id().matches("\\d+");
  }

  /** GitHub redirects after a rename. The method is kept, and the token never leaves the host. */
  private Answer follow(Call call, Identity identity, @Nullable String etag) {
    URI url = URI.create(endpoint.url().toString().replaceFirst("/+$", "") + call.path());
    for (int hops = 0; hops <= MAX_REDIRECTS; hops++) {
      Answer answer = exchange(call, identity, request(call, url, identity, etag));
      Optional<String> location = answer.headers().firstValue("location");
      if (!REDIRECTS.contains(answer.status()) || location.isEmpty()) {
        return answer;
      }
      URI target = url.resolve(location.get());
      if (!Endpoint.of(target).toString().equalsIgnoreCase(endpoint.toString())) {
        throw new GitHubException(
            answer.status(),
            call
                + " was redirected to "
                + Endpoint.of(target)
                + ", where Runnel sends no credentials. Check the fleet's url and apiUrl.");
      }
      url = target;
    }
    throw new GitHubException(508, call + " was redirected more than " + MAX_REDIRECTS + " times.");
  }

  private Answer exchange(Call call, Identity identity, HttpRequest.Builder request) {
    Budget budget = budgetOf(identity);
    try {
      budget.admit(call);
    } catch (RateLimitedException e) {
      usage.count(call, "deferred");
      throw e;
    }
    try {
      Answer answer = new Answer(call, transport.send(request));
      usage.count(call, Integer.toString(answer.status()));
      budget.observe(answer);
      return answer;
    } catch (IOException e) {
      usage.count(call, "failed");
      throw new GitHubException(0, call + " failed: " + e.getMessage() + ".");
    } finally {
      budget.release();
      watchOtherBuckets(budget);
    }
  }

  private void watchOtherBuckets(Budget budget) {
    for (Quota quota : budget.quotas()) {
      if (!quota.isCore() && watched.add(quota.name())) {
        usage.watch(quota.name(), () -> budget.quota(quota.resource()));
      }
    }
  }

  private static HttpRequest.Builder request(
      Call call, URI url, Identity identity, @Nullable String etag) {
    HttpRequest.Builder request =
        HttpRequest.newBuilder(url)
            .header("Accept", "application/vnd.github+json")
            .header("X-GitHub-Api-Version", "2022-11-28")
            .header("User-Agent", "runnel")
            .header("Authorization", identity.scheme() + " " + identity.bearer());
    if (etag != null) {
      request.header("If-None-Match", etag);
    }
    return call.body() == null
        ? request.method(call.method(), BodyPublishers.noBody())
        : request
            .header("Content-Type", "application/json")
            .method(
                call.method(),
                BodyPublishers.ofByteArray(Json.MAPPER.writeValueAsBytes(call.body())));
  }

  private Identity identityFor(@Nullable Scope scope) {
    if (installations != null) {
      return installations.identityFor(scope);
    }
    Identity token = new Identity("token", ((Credentials.Token) credentials).token().get().strip());
    if (!token.equals(lastToken)) {
      lastToken = token;
      budgetOf(token).forget();
    }
    return token;
  }

  private Budget budgetOf(Identity identity) {
    return budgets.computeIfAbsent(
        identity.name(),
        name -> {
          Budget budget = new Budget(name, endpoint.isCloud(), clock);
          usage.watch(name, () -> budget.quota(Quota.CORE));
          return budget;
        });
  }
}
