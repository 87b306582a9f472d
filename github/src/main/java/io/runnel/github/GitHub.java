package io.runnel.github;

import io.micrometer.core.instrument.MeterRegistry;
import io.runnel.schemas.Internal;
import io.runnel.schemas.Scope;
import java.net.URI;
import java.time.Clock;
import java.util.List;

/**
 * One fleet's client, shared by all roles of a process so that they spend one budget.
 *
 * <p>Calls block, are safe from any thread, and throw {@link GitHubException} when they fail. One
 * that would have to wait for quota throws {@link RateLimitedException} instead.
 */
public final class GitHub {

  private final RestClient api;
  private final ServiceAccess serviceAccess;

  /** Calls nothing yet. Counts calls and quota in {@code meters}, under the fleet's name. */
  public GitHub(String fleet, Endpoint endpoint, Credentials credentials, MeterRegistry meters) {
    this(fleet, endpoint, credentials, meters, Clock.systemUTC());
  }

  /** The same, with the address of GitHub's pages, for when it does not follow from the API's. */
  @Internal
  public GitHub(
      String fleet, URI web, Endpoint endpoint, Credentials credentials, MeterRegistry meters) {
    this(web, endpoint, credentials, new Usage(fleet, meters), Clock.systemUTC());
  }

  GitHub(
      String fleet, Endpoint endpoint, Credentials credentials, MeterRegistry meters, Clock clock) {
    this(endpoint.webUrl(), endpoint, credentials, new Usage(fleet, meters), clock);
  }

  private GitHub(URI web, Endpoint endpoint, Credentials credentials, Usage usage, Clock clock) {
    this.api = new RestClient(endpoint, credentials, usage, clock);
    this.serviceAccess = new ServiceAccess(api, endpoint, web, usage, clock);
  }

  /** What the client for scale sets is built on. */
  @Internal
  public ServiceAccess serviceAccess() {
    return serviceAccess;
  }

  public Runners runners(Scope scope) {
    return new Runners(api, scope);
  }

  public RunnerGroups groups() {
    return new RunnerGroups(api);
  }

  public Deliveries deliveries(Hook hook) {
    return new Deliveries(api, hook);
  }

  /** The workflow runs and jobs of owner/name. */
  public Runs runs(String repository) {
    return new Runs(api, new Scope(Scope.Kind.REPOSITORY, repository));
  }

  @Internal
  public Attempts attempts(String repository, long runId) {
    return new Attempts(api, new Scope(Scope.Kind.REPOSITORY, repository), runId);
  }

  /** Asks for the run, to learn its commit. */
  @Internal
  public CheckRun checkRun(String repository, long runId) {
    return new CheckRun(api, new Scope(Scope.Kind.REPOSITORY, repository), runId);
  }

  /** The hooks of a repository or an organization. */
  public List<HookSettings> hooks(Scope scope, Priority priority) {
    return api.all(
        Call.get("list_hooks", scope, "/hooks", priority), HookSettings[].class, List::of);
  }

  /** What GitHub last said of the quota of each credential that has been used. Calls nothing. */
  public List<Quota> quotas() {
    return api.quotas();
  }

  /** Throws unless GitHub accepts the credentials. */
  public void checkCredentials() {
    api.checkCredentials();
  }
}
