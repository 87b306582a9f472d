package io.runnel.cli.config;

import static java.time.Duration.ofSeconds;

import io.runnel.actuator.ServedFleet;
import io.runnel.actuator.yaml.Node;
import io.runnel.actuator.yaml.Problem;
import io.runnel.github.Credentials;
import io.runnel.github.Endpoint;
import io.runnel.github.Hook;
import io.runnel.ingest.FleetSources;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads one entry of the configuration's fleets. */
final class FleetSection {
  private static final URI GITHUB = URI.create("https://github.com");

  private final Values values;
  private final Map<String, String> environment;
  private final List<Problem> warnings;

  FleetSection(Values values, Map<String, String> environment, List<Problem> warnings) {
    this.values = values;
    this.environment = environment;
    this.warnings = warnings;
  }

  FleetConfig read(Node fleet) {
    fleet.only(
        "name",
        "url",
        "apiUrl",
        "caFile",
        "webhookSecrets",
        "token",
        "app",
        "secretFolder",
        "credentials",
        "namespaces",
        "pull",
        "poll",
        "checkRuns",
        "maxJobs");
    for (String key : List.of("pull", "poll")) {
      if (fleet.get(key).isPresent()
          && Stream.of("token", "app", "secretFolder", "credentials")
              .noneMatch(login -> fleet.get(login).isPresent())) {
        fleet.get(key).problem("needs GitHub's API. Give the fleet a token or an app.");
      }
    }
    List<Secret> secrets = new ArrayList<>();
    for (Node item : fleet.get("webhookSecrets").items()) {
      Optional.ofNullable(values.secret(item.required())).ifPresent(secrets::add);
    }
    return new FleetConfig(
        values.as(fleet.get("name").required(), Forms::name, ""),
        endpoint(fleet),
        secrets,
        credentials(fleet),
        namespaces(fleet.get("namespaces")),
        pull(fleet),
        poll(fleet.get("poll")),
        checkRuns(fleet),
        values.as(fleet.get("maxJobs"), Forms::jobs));
  }

  private @Nullable CheckRunsConfig checkRuns(Node fleet) {
    Node checkRuns = fleet.get("checkRuns").only("after", "publicRepositories");
    if (!checkRuns.isPresent()) {
      if (fleet.json().has("checkRuns")) {
        checkRuns.problem("is empty. To turn them on, write checkRuns: {after: 2m}.");
      }
      return null;
    }
    if (!fleet.get("app").isPresent()
        && !fleet.get("secretFolder").isPresent()
        && fleet.json().path("credentials").valueStream().noneMatch(entry -> entry.has("app"))) {
      checkRuns.problem(
          "needs an App, since GitHub lets no token write a check. Give the fleet an app.");
    }
    return new CheckRunsConfig(
        values.as(checkRuns.get("after"), Forms::period, Duration.ofMinutes(2)),
        checkRuns.get("publicRepositories").flag(false));
  }

  private Endpoint endpoint(Node fleet) {
    URI web = values.as(fleet.get("url"), Forms::root, GITHUB);
    URI api = values.as(fleet.get("apiUrl"), Forms::root, Endpoint.apiUrlOf(web));
    if (api.getScheme().equals("http")) {
      Node given = fleet.get(fleet.get("apiUrl").isPresent() ? "apiUrl" : "url");
      warnings.add(given.here(api + " is not encrypted: credentials travel to it in the clear."));
    }
    return new Endpoint(
        api,
        values.as(fleet.get("caFile"), path -> Secret.certificatesIn(values.path(path))),
        environment);
  }

  private @Nullable Credentials credentials(Node fleet) {
    Node folder = fleet.get("secretFolder");
    if (folder.isPresent() && (fleet.get("token").isPresent() || fleet.get("app").isPresent())) {
      folder.problem("stands beside a token or an app. Keep one of them.");
    }
    Credentials own =
        folder.isPresent()
            ? values.as(folder, path -> ArcSecret.read(values.path(path)))
            : login(fleet);
    List<Credentials.ByOwner.Entry> entries = new ArrayList<>();
    Set<String> seen = new HashSet<>();
    for (Node entry : fleet.get("credentials").items()) {
      entry.only("owners", "token", "app");
      if (!entry.get("token").isPresent() && !entry.get("app").isPresent()) {
        entry.problem("needs a token or an app.");
      }
      List<String> owners = values.list(nonEmpty(entry.get("owners")), Forms::owner);
      for (String owner : owners) {
        if (!seen.add(owner.toLowerCase(Locale.ROOT))) {
          entry.get("owners").problem("names " + owner + " again. An owner has one credential.");
        }
      }
      Credentials login = login(entry);
      if (login != null && !owners.isEmpty()) {
        entries.add(new Credentials.ByOwner.Entry(owners, login));
      }
    }
    return entries.isEmpty() ? own : new Credentials.ByOwner(entries, own);
  }

  private @Nullable Credentials login(Node holder) {
    Secret token = values.secret(holder.get("token"));
    Node app = holder.get("app").only("id", "privateKey", "installationId");
    if (!app.isPresent()) {
      return token == null ? null : new Credentials.Token(() -> token.get().strip());
    }
    if (holder.get("token").isPresent()) {
      app.problem("stands beside a token. Keep one of them.");
    }
    String id = values.as(app.get("id").required(), String::strip, "");
    Long installation = values.as(app.get("installationId"), Forms::id);
    Secret key = values.secret(app.get("privateKey").required());
    if (key == null) {
      return null;
    }
    var credentials = new Credentials.App(id, key, installation);
    try {
      if (!values.forAPod) {
        credentials.checkKey();
      }
    } catch (IllegalArgumentException e) {
      app.get("privateKey")
          .problem("is wrong: " + e.getMessage() + " To name a file, write \"${file:PATH}\".");
    }
    return credentials;
  }

  private List<ServedFleet.Namespace> namespaces(Node list) {
    List<ServedFleet.Namespace> namespaces = new ArrayList<>();
    for (Node item : list.items()) {
      Node name = item.isMapping() ? item.only("name", "scopes").get("name") : item;
      List<String> scopes = item.isMapping() ? values.scopes(item) : List.of();
      String namespace = values.as(name.required(), Forms::namespace, "");
      if (!namespace.isEmpty()
          && namespaces.stream().anyMatch(earlier -> earlier.name().equals(namespace))) {
        name.problem("names " + namespace + " again. List it once, with all its scopes.");
      }
      namespaces.add(new ServedFleet.Namespace(namespace, scopes));
    }
    return namespaces;
  }

  private FleetSources.@Nullable Pull pull(Node fleet) {
    Node pull = fleet.get("pull").only("interval", "hooks");
    if (!pull.isPresent()) {
      return null;
    }
    Set<Hook> hooks = new LinkedHashSet<>();
    for (Node item : nonEmpty(pull.get("hooks")).items()) {
      hook(item, fleet.get("app").isPresent() || fleet.get("secretFolder").isPresent())
          .ifPresent(hooks::add);
    }
    return new FleetSources.Pull(
        values.as(pull.get("interval"), Forms::period, ofSeconds(5)), List.copyOf(hooks));
  }

  private Optional<Hook> hook(Node hook, boolean isApp) {
    hook.only("organization", "repository", "id", "app");
    boolean ofApp = hook.get("app").flag(false);
    long owners =
        Stream.of(ofApp, hook.get("organization").isPresent(), hook.get("repository").isPresent())
            .filter(given -> given)
            .count();
    if (owners != 1) {
      hook.problem("must be one of {organization, id}, {repository, id} and {app: true}.");
      return Optional.empty();
    }
    if (ofApp) {
      if (!isApp) {
        hook.problem("is an App's hook, which only that App can read. Give the fleet an app.");
      }
      return Optional.of(Hook.APP);
    }
    long id = values.as(hook.get("id").required(), Forms::id, 0L);
    return Optional.ofNullable(
        hook.get("organization").isPresent()
            ? values.as(
                hook.get("organization"), name -> Hook.ofOrganization(Forms.organization(name), id))
            : values.as(
                hook.get("repository"), name -> Hook.ofRepository(Forms.repository(name), id)));
  }

  private FleetSources.@Nullable Poll poll(Node poll) {
    if (!poll.only("interval", "repositories").isPresent()) {
      return null;
    }
    return new FleetSources.Poll(
        values.as(poll.get("interval"), Forms::period, ofSeconds(30)),
        values.list(nonEmpty(poll.get("repositories")), Forms::repository));
  }

  private static Node nonEmpty(Node list) {
    if (list.required().json().isArray() && list.json().isEmpty()) {
      list.problem("is empty. List at least one.");
    }
    return list;
  }
}
