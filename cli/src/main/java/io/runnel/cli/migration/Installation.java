package io.runnel.cli.migration;

import io.runnel.actuator.pool.Manifests;
import io.runnel.actuator.pool.Names;
import io.runnel.actuator.yaml.Node;
import io.runnel.schemas.Scope;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/** The values of Runnel's chart that imported pools need, with its configuration under config. */
final class Installation {
  private static final String GITHUB = "https://github.com";
  private static final String WEBHOOK_SECRET =
      "${file:/secrets/runnel/github_webhook_secret_token}";

  private final ObjectNode values = JsonNodeFactory.instance.objectNode();
  private final Set<String> steps = new LinkedHashSet<>();
  private final Map<Needs.Credential, ObjectNode> logins = new HashMap<>();
  private final Map<String, List<Needs>> fleets = new LinkedHashMap<>();
  private final List<String> servers;
  private final List<Node> objects;
  private final Needs.@Nullable Holds assumed;

  /**
   * @param objects may have the Secrets, of which only the names of the keys are looked at
   * @param assumed what the other Secrets hold, if the user has said it
   */
  Installation(List<Needs> pools, List<Node> objects, Needs.@Nullable Holds assumed) {
    this.objects = objects;
    this.assumed = assumed;
    this.servers = distinct(pools, Needs::server);
    values.putObject("secrets");
    if (pools.stream().anyMatch(Needs::containerHooks)) {
      values.withObject("/rbac/pools").put("containerHooks", true);
      steps.add(
          "The container hooks need an account and a Role, which Runnel can make only with rbac.pools.containerHooks=true. Such runners can read every Secret of their namespace.");
    }
    proxy(distinct(pools, Needs::proxy));
    pools.forEach(
        pool -> fleets.computeIfAbsent(nameOfFleet(pool), unused -> new ArrayList<>()).add(pool));
    fleets.forEach(this::fleet);
    if (values.path("secrets").isEmpty()) {
      values.remove("secrets");
    }
  }

  JsonNode values() {
    return values;
  }

  /** What a person has to do or know before the values work. */
  List<String> steps() {
    return List.copyOf(steps);
  }

  /** Null if there is only one fleet, which a pool need not name. */
  @Nullable String fleetOf(Needs pool) {
    return fleets.size() > 1 ? nameOfFleet(pool) : null;
  }

  private String nameOfFleet(Needs pool) {
    if (pool.fleet() != null) {
      return pool.fleet();
    }
    String server = pool.server();
    return server == null || server.equals(GITHUB) || servers.size() == 1
        ? "default"
        : Names.safe(server.replaceFirst(".*//", ""));
  }

  private void fleet(String name, List<Needs> pools) {
    ObjectNode fleet = values.withArray("/config/fleets").addObject().put("name", name);
    List<String> urls = distinct(pools, Needs::server);
    if (urls.isEmpty()) {
      steps.add(
          "HRAs do not say which GitHub they use. Unless it is github.com, give fleet %s a url."
              .formatted(name));
    } else if (!urls.get(0).equals(GITHUB)) {
      fleet.put("url", urls.get(0));
    }
    authority(fleet, name, distinct(pools, Needs::authority));
    credentials(fleet, pools);
    if (pools.stream().anyMatch(Needs::webhook)) {
      fleet.putArray("webhookSecrets").add(WEBHOOK_SECRET);
      steps.add(
          "Point a workflow_job webhook at /webhook/%s, or give the fleet pull.".formatted(name));
    }
    pools.stream()
        .flatMap(pool -> pool.polled().stream())
        .distinct()
        .forEach(fleet.withArray("/poll/repositories")::add);
    if (fleet.at("/poll/repositories").isEmpty()) {
      fleet.remove("poll");
    }
    if (fleets.size() > 1 || pools.stream().allMatch(pool -> pool.namespace() != null)) {
      distinct(pools, pool -> Objects.requireNonNullElse(pool.namespace(), "default"))
          .forEach(fleet.putArray("namespaces")::add);
    }
    if (pools.stream().anyMatch(pool -> pool.namespace() == null)) {
      steps.add(
          "A pool without a namespace goes where it is applied. List that namespace under the fleet's namespaces, so that Runnel needs no ClusterRole.");
    }
  }

  /** The first pool's is the fleet's own, and an owner that had another keeps it. */
  private void credentials(ObjectNode fleet, List<Needs> pools) {
    Map<String, Needs.Credential> byOwner = new HashMap<>();
    Map<Needs.Credential, ArrayNode> owners = new HashMap<>();
    Needs.Credential own = null;
    for (Needs pool : pools) {
      Needs.Credential credential = pool.credential();
      Scope scope = pool.scope();
      if (credential == null) {
        continue;
      }
      String owner = scope == null ? null : scope.owner();
      Needs.Credential earlier =
          owner == null ? null : byOwner.putIfAbsent(owner.toLowerCase(Locale.ROOT), credential);
      if (own == null) {
        own = credential;
        fleet.setAll(login(credential, scope));
      } else if (earlier != null && !earlier.equals(credential)) {
        steps.add(
            "An owner has one credential, so %s is not used for %s. See that %s reaches all of its pools."
                .formatted(title(credential), owner, title(earlier)));
      } else if (earlier == null && owner != null && !credential.equals(own)) {
        owners
            .computeIfAbsent(
                credential,
                unused -> {
                  ObjectNode entry = fleet.withArrayProperty("credentials").addObject();
                  ArrayNode list = entry.putArray("owners");
                  entry.setAll(login(credential, scope));
                  return list;
                })
            .add(owner);
      }
    }
  }

  private ObjectNode login(Needs.Credential credential, @Nullable Scope scope) {
    return logins.computeIfAbsent(
        credential,
        unused -> {
          String copy = mount(credential.name().replace(ImportedSet.CHARTS_SECRET, "-github"));
          steps.add(credential.inVault() ? fromVault(credential, copy) : copying(credential, copy));
          String file = "${file:/secrets/" + copy + "/github_%s}";
          ObjectNode login = values.objectNode();
          if (holds(credential, scope) == Needs.Holds.TOKEN) {
            return login.put("token", file.formatted("token"));
          }
          login
              .putObject("app")
              .put("id", file.formatted("app_id"))
              .put("installationId", file.formatted("app_installation_id"))
              .put("privateKey", file.formatted("app_private_key"));
          return login;
        });
  }

  private Needs.Holds holds(Needs.Credential credential, @Nullable Scope scope) {
    if (credential.holds() != null) {
      return credential.holds();
    }
    // A Secret, or an object from which an operator makes one.
    for (Node object : objects) {
      JsonNode json = object.json();
      String namespace = json.at("/metadata/namespace").asString("");
      if (Manifests.text(json, "kind").endsWith("Secret")
          && json.at("/spec/target/name").asString(Manifests.nameOf(json)).equals(credential.name())
          && (namespace.isEmpty()
              || credential.namespace() == null
              || namespace.equals(credential.namespace()))) {
        if (json.toString().contains("\"github_app_id\"")) {
          return Needs.Holds.APP;
        } else if (json.toString().contains("\"github_token\"")) {
          return Needs.Holds.TOKEN;
        }
      }
    }
    if (scope != null && scope.kind() == Scope.Kind.ENTERPRISE) {
      // ARC takes no App for an enterprise.
      return Needs.Holds.TOKEN;
    }
    if (assumed == null) {
      steps.add(
          "These files do not show the keys of %s, so it is taken to hold an App. If it has github_token, add --secret-holds token."
              .formatted(title(credential)));
    }
    return Objects.requireNonNullElse(assumed, Needs.Holds.APP);
  }

  private static String copying(Needs.Credential credential, String copy) {
    return "Copy the Secret %s to Runnel's namespace%s: kubectl -n %s get secret %s -o json | jq '{apiVersion, kind, data, metadata: {name: \"%s\"}}' | kubectl -n runnel apply -f -"
        .formatted(
            title(credential),
            credential.name().endsWith(ImportedSet.CHARTS_SECRET)
                ? " before helm uninstall deletes it"
                : "",
            Objects.requireNonNullElse(credential.namespace(), "NAMESPACE"),
            credential.name(),
            copy);
  }

  private static String fromVault(Needs.Credential credential, String copy) {
    return "Runnel reads no vault. Put the keys of the entry %s into a Secret %s in Runnel's namespace."
        .formatted(credential.name(), copy);
  }

  private void authority(ObjectNode fleet, String name, List<Needs.Authority> authorities) {
    if (authorities.isEmpty()) {
      return;
    }
    Needs.Authority first = authorities.get(0);
    String copy = mount(name + "-ca");
    fleet.put("caFile", "/secrets/" + copy + "/ca.crt");
    steps.add(
        "Copy GitHub's CA to Runnel's namespace: kubectl -n %s get configmap %s -o json | jq -r '.data[\"%s\"]' | kubectl -n runnel create secret generic %s --from-file=ca.crt=/dev/stdin"
            .formatted(
                Objects.requireNonNullElse(first.namespace(), "NAMESPACE"),
                first.configMap(),
                first.key(),
                copy));
    authorities.stream()
        .skip(1)
        .forEach(
            it ->
                steps.add(
                    "If the ConfigMap %s has another CA, append it to that of the Secret %s."
                        .formatted(it.configMap(), copy)));
  }

  private void proxy(List<Needs.Proxy> proxies) {
    if (proxies.isEmpty()) {
      return;
    }
    Needs.Proxy first = proxies.get(0);
    List<String> direct = new ArrayList<>(first.exceptions());
    direct.add("$(KUBERNETES_SERVICE_HOST)");
    ArrayNode env = values.withArray("/pod/env");
    env.addObject().put("name", "HTTPS_PROXY").put("value", first.url());
    env.addObject().put("name", "NO_PROXY").put("value", String.join(",", direct));
    if (first.needsLogin()) {
      steps.add("The proxy needs a login. Take HTTPS_PROXY from a Secret that has it in the URL.");
    }
    if (distinct(proxies, Needs.Proxy::url).size() > 1) {
      steps.add(
          "The sets have several proxies. Their runners keep them, but Runnel itself uses only "
              + first.url()
              + ".");
    }
  }

  /** Returns the name of the Secret and of its folder, which no other has. */
  private String mount(String wanted) {
    ObjectNode secrets = values.withObjectProperty("secrets");
    // The folder's name goes into that of a volume, and runnel is the chart's own.
    String stem =
        Names.safe(wanted.replace('.', '-'))
            .replaceFirst("(?<=^.{40}).*", "")
            .replaceFirst("-+$", "");
    String name = stem;
    for (int i = 2; secrets.has(name) || name.equals("runnel"); i++) {
      name = stem + "-" + i;
    }
    secrets.put(name, name);
    return name;
  }

  private static String title(Needs.Credential credential) {
    return (credential.namespace() == null ? "" : credential.namespace() + "/") + credential.name();
  }

  private static <T, V> List<V> distinct(List<T> items, Function<T, @Nullable V> part) {
    Set<V> found = new LinkedHashSet<>();
    for (T item : items) {
      V value = part.apply(item);
      if (value != null) {
        found.add(value);
      }
    }
    return List.copyOf(found);
  }
}
