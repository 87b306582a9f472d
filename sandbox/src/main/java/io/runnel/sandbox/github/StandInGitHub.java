package io.runnel.sandbox.github;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.runnel.sandbox.Loopback;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpServerOptions;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;

/**
 * A GitHub on loopback. Scopes are written as the API's paths: {@code repos/acme/app}, {@code
 * orgs/acme}, {@code enterprises/acme-inc}.
 *
 * <pre>{@code
 * try (var github = StandInGitHub.start()) {
 *   // The fleet's apiUrl is github.url(), and its token github.credentials().token().
 *   github.addHook("orgs/acme").deliverTo(webhookUrl, "secret").weather(Weather.CALM.losing(0.1));
 *   github.calls().fail(Call.CREATE_RUNNER, 101, new Fault.RetryAfter(ofSeconds(2)));
 *   long id = github.jobs().queue(JobSpec.of("acme/app", "self-hosted").lasting(ofSeconds(1)));
 *   await().until(() -> github.jobs().get(id).fate() == Fate.SUCCEEDED);
 *   assertThat(github.jobs().interruptions()).isEmpty();
 * }
 * }</pre>
 */
public final class StandInGitHub implements AutoCloseable {
  private final Vertx vertx = Loopback.eventLoop();
  private final Timers timers = new Timers(vertx);
  private final Courier courier = new Courier(vertx);
  private final Accounts accounts = new Accounts();
  private final Credentials credentials = new Credentials();
  private final RateLimits limits = new RateLimits();
  private final Calls calls = new Calls();
  private final List<Hook> hooks = new CopyOnWriteArrayList<>();
  private final int port = Loopback.freePort();
  private final Payloads payloads = new Payloads(url(), accounts);
  private final Checks checks = new Checks(payloads);
  private final long seed;
  private final Jobs jobs;

  private StandInGitHub(long seed) {
    this.seed = seed;
    this.jobs = new Jobs(accounts, timers, new Random(seed), this::announce);
  }

  public static StandInGitHub start() {
    return start(1);
  }

  /** The seed decides the weather, and which of several matching runners gets a job. */
  public static StandInGitHub start(long seed) {
    return startAs(Loopback.HOST, seed);
  }

  /** For callers that reach it under another host, which its Actions service must then go by. */
  public static StandInGitHub startAs(String host, long seed) {
    var github = new StandInGitHub(seed);
    github.listen(host);
    return github;
  }

  /** Its web address and its API's. The API also answers under {@code /api/v3}, as a GHES does. */
  public String url() {
    return "http://" + Loopback.HOST + ":" + port;
  }

  public Accounts accounts() {
    return accounts;
  }

  public Credentials credentials() {
    return credentials;
  }

  public Jobs jobs() {
    return jobs;
  }

  public Checks checks() {
    return checks;
  }

  public Runners runners() {
    return jobs.runners();
  }

  public ScaleSets scaleSets() {
    return jobs.scaleSets();
  }

  public RateLimits limits() {
    return limits;
  }

  public Calls calls() {
    return calls;
  }

  /** Adds a {@code workflow_job} hook to a scope, or to the App with the scope {@code app}. */
  public synchronized Hook addHook(String scope) {
    long id = hooks.size() + 1L;
    var hook = new Hook(id, new Scope(scope), timers, courier, new Random(seed * 31 + id));
    hooks.add(hook);
    return hook;
  }

  /** Every token and runner configuration given out so far, to look for where none may be. */
  public Set<String> secrets() {
    var secrets = new HashSet<>(credentials.secrets());
    secrets.addAll(runners().configs());
    secrets.addAll(scaleSets().secrets());
    return secrets;
  }

  @Override
  public void close() {
    vertx.close().await();
  }

  private void listen(String host) {
    var dispatcher =
        new Dispatcher(
            accounts,
            credentials,
            limits,
            calls,
            new RunnerRoutes(accounts, runners(), payloads),
            new HookRoutes(hooks, payloads),
            new JobRoutes(accounts, jobs, payloads),
            checks,
            new AppRoutes(accounts, credentials, hooks, payloads),
            new ActionsService("http://" + host + ":" + port, accounts, jobs));
    vertx
        .createHttpServer(new HttpServerOptions().setHttp2ClearTextEnabled(false))
        .requestHandler(
            http ->
                http.body()
                    .onSuccess(
                        body ->
                            timers.after(
                                calls.delay(),
                                () -> dispatcher.handle(http, body.toString(UTF_8)))))
        .listen(port, Loopback.HOST)
        .await();
  }

  private void announce(Job job) {
    if (hooks.isEmpty()) {
      return;
    }
    Repository repository = accounts.repository(job.spec().repository());
    Notice notice = payloads.workflowJob(job);
    hooks.stream()
        .filter(hook -> accounts.contains(hook.scope(), repository))
        .forEach(hook -> hook.send(notice));
  }
}
