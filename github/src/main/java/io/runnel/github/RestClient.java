package io.runnel.github;

import io.runnel.github.Pages.Page;
import io.runnel.schemas.Scope;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.time.Clock;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/** What every call has in common: signing in, the budget, redirects, ETags and paging. */
final class RestClient {
  static final int PAGE_SIZE = 100;
  private static final int MAX_PAGES = 1_000;
  private static final int MAX_REDIRECTS = 3;
  private static final Set<Integer> REDIRECTS = Set.of(301, 302, 307, 308);

  private record App(long id) {}

  private record Limits(Resources resources) {}

  private record Resources() {}

  private final Endpoint endpoint;
  private final Usage usage;
  private final Clock clock;
  private final Transport transport;
  private final Map<String, Login> byOwner = new TreeMap<>();
  private final @Nullable Login own;
  private final Map<String, Budget> budgets = new ConcurrentHashMap<>();
  private final Set<String> watched = ConcurrentHashMap.newKeySet();
  private final Pages pages = new Pages();

  RestClient(Endpoint endpoint, Credentials credentials, Usage usage, Clock clock) {
    this.endpoint = endpoint;

    this.usage = usage;
    this.clock = clock;
    this.transport = new Transport(endpoint);
    Credentials.ByOwner all =
        credentials instanceof Credentials.ByOwner several
            ? several
            : new Credentials.ByOwner(List.of(), credentials);
    BiFunction<Call, Login, Answer> api = (call, login) -> send(call, login, null);
    this.own = all.others() == null ? null : new Login(all.others(), null, api, clock);
    for (Credentials.ByOwner.Entry entry : all.entries()) {
      Login login = new Login(entry.credentials(), entry.owners().get(0), api, clock);
      entry.owners().forEach(owner -> byOwner.put(owner.toLowerCase(Locale.ROOT), login));
    }
  }

  /** Throws unless GitHub accepts each of the credentials. */
  void checkCredentials() {
    if (own != null) {
      check(own);
    }
    for (Login login : new LinkedHashSet<>(byOwner.values())) {
      try {
        check(login);
      } catch (RateLimitedException e) {
        throw e;
      } catch (GitHubException e) {
        throw new GitHubException(e.status(), "With the " + login.name + ": " + e.getMessage());
      }
    }
  }

  private void check(Login login) {
    if (login.isApp()) {
      var unused =
          send(Call.get("get_app", null, "/app", Priority.START), login, null).as(App.class);
      return;
    }
    Answer answer =
        send(Call.get("get_rate_limit", null, "/rate_limit", Priority.START), login, null);
    // GitHub Enterprise Server answers 404 when its rate limits are off.
    if (answer.status() != 404) {
      var unused = answer.as(Limits.class);
    }
  }

  List<Quota> quotas() {
    return new TreeMap<>(budgets)
        .values().stream().flatMap(budget -> budget.quotas().stream()).toList();
  }

  Optional<Quota> quotaFor(Call call) {
    Budget budget = budgetOf(identityFor(loginFor(call.scope()), call.scope()));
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
    Answer answer = send(call, loginFor(call.scope()), known == null ? null : known.etag());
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
    return send(call, loginFor(call.scope()), null);
  }

  private Answer send(Call call, Login login, @Nullable String etag) {
    Identity identity = identityFor(login, call.scope());
    Answer answer = follow(call, identity, etag);
    if (answer.status() == 401 && login.replace(call.scope(), identity)) {
      answer = follow(call, identityFor(login, call.scope()), etag);
    }
    if (answer.status() == 404 && answer.message().isEmpty()) {
      // GitHub words its own. This one is a proxy's, and says nothing of what exists.
      throw answer.unreadable();
    }
    if (answer.status() == 401
        && call.scope() == null
        && !endpoint.isCloud()
        && login.hasClientId()) {
      throw new GitHubException(
          401,
          answer.failure().getMessage()
              + " Enterprise Server takes a client id only from 3.18: before that, give app.id the App's number.");
    }
    return answer;
  }

  /** Signs in with a registration token, on the budget of the credential that fetched it. */
  Answer sendRemote(Call call, Scope scope, String token) {
    return follow(
        call, new Identity(identityFor(loginFor(scope), scope).name(), "RemoteAuth", token), null);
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

  private Login loginFor(@Nullable Scope scope) {
    String owner = scope == null ? "" : Login.ownerOf(scope);
    Login login = byOwner.getOrDefault(owner, own);
    if (login == null) {
      throw new GitHubException(
          403,
          "The fleet has no credentials for "
              + Text.printable(owner)
              + ". List it among the owners of an entry under credentials, or give the fleet a token or an app of its own.");
    }
    return login;
  }

  private Identity identityFor(Login login, @Nullable Scope scope) {
    return login.identityFor(scope, rotated -> budgetOf(rotated).forget());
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
