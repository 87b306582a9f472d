package io.runnel.cli.config;

import io.micrometer.core.instrument.MeterRegistry;
import io.runnel.actuator.ServedFleet.Namespace;
import io.runnel.github.Credentials;
import io.runnel.github.Endpoint;
import io.runnel.github.GitHub;
import io.runnel.ingest.FleetSources;
import io.runnel.ingest.FleetSources.Poll;
import io.runnel.ingest.FleetSources.Pull;
import io.runnel.schemas.Internal;
import io.runnel.schemas.Timing;
import io.runnel.schemas.event.Settings;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One GitHub host, its secrets, and who may declare its pools.
 *
 * @param namespaces empty for all
 */
public record FleetConfig(
    String name,
    Endpoint api,
    List<Secret> webhookSecrets,
    @Nullable Credentials credentials,
    List<Namespace> namespaces,
    @Nullable Pull pull,
    @Nullable Poll poll,
    @Internal @Nullable CheckRunsConfig checkRuns,
    @Internal @Nullable Integer maxJobs) {

  public FleetConfig(
      String name,
      Endpoint api,
      List<Secret> webhookSecrets,
      @Nullable Credentials credentials,
      List<Namespace> namespaces,
      @Nullable Pull pull,
      @Nullable Poll poll) {
    this(name, api, webhookSecrets, credentials, namespaces, pull, poll, null, null);
  }

  /** With a new client for GitHub, which all roles of a process should share. */
  public FleetSources connect(MeterRegistry meters) {
    GitHub github = credentials == null ? null : new GitHub(name, api, credentials, meters);
    return new FleetSources(name, List.copyOf(webhookSecrets), github, pull, poll);
  }

  /** The fleets share a heap, and so the default limit of jobs. */
  @Internal
  public Settings settings(Timing timing, int fleets) {
    int limit = maxJobs == null ? Settings.DEFAULT_MAX_JOBS / fleets : maxJobs;
    return new Settings(
        timing, credentials != null, limit == Settings.DEFAULT_MAX_JOBS ? 0 : limit);
  }

  /** Credentials are enough: they bring the jobs of scale sets, and pull and poll need them. */
  public boolean hearsOfJobs() {
    return !webhookSecrets.isEmpty() || credentials != null;
  }
}
