package io.runnel.cli.migration;

import io.runnel.actuator.pool.Additions;
import io.runnel.actuator.pool.ContainerMode;
import io.runnel.actuator.pool.Declaration;
import io.runnel.actuator.pool.Kind;
import io.runnel.actuator.pool.Manifests;
import io.runnel.actuator.pool.Names;
import io.runnel.actuator.pool.PoolFiles;
import io.runnel.actuator.yaml.Node;
import io.runnel.actuator.yaml.Problem;
import io.runnel.actuator.yaml.Problems;
import io.runnel.cli.config.InvalidFiles;
import io.runnel.schemas.Internal;
import java.text.Normalizer;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * The RunnerPool that serves the scale set of an AutoscalingRunnerSet, with pods like ARC's.
 *
 * @param manifest whose places are those of the file that it was made from
 * @param notes what did not carry over as it was
 */
@Internal
public record ImportedSet(Node manifest, Declaration pool, Needs needs, List<Problem> notes) {

  static final String CHARTS_SECRET = "-gha-rs-github-secret";

  private static final int MAX_RUNNERS = 100_000;
  private static final Pattern URL =
      Pattern.compile(
          "(?i)(https?://)(?:www\\.(?=github\\.com/))?([\\w.-]+(?::\\d{1,5})?)/+([\\w.-]+)(?:/([\\w.-]+))?/*");
  private static final Pattern PROXY_LOGIN = Pattern.compile("(?<=://).*@");
  private static final List<String> CARRIED =
      List.of(
          "githubConfigUrl",
          "githubConfigSecret",
          "githubServerTLS",
          "vaultConfig",
          "runnerGroup",
          "runnerScaleSetName",
          "runnerScaleSetLabels",
          "minRunners",
          "maxRunners",
          "proxy",
          "template",
          "containerMode",
          "ephemeralRunnerMetadata");

  /** For an object from a cluster. Throws {@link InvalidFiles} if no valid pool can be made. */
  public static ImportedSet of(JsonNode runnerSet) {
    Problems problems = new Problems();
    Node set =
        Node.of(
            runnerSet, Kind.AUTOSCALING_RUNNER_SET + " " + Manifests.nameOf(runnerSet), problems);
    return of(set, new Problems(), problems).orElseThrow(() -> new InvalidFiles(problems.list()));
  }

  /** Empty if there are problems. The notes are those so far, and are added to. */
  static Optional<ImportedSet> of(Node runnerSet, Problems notes, Problems problems) {
    Problems found = new Problems();
    Node set = runnerSet.asDocument(found);
    Node spec = set.get("spec");
    Matcher url = URL.matcher(spec.get("githubConfigUrl").required().text("").strip());
    if (!url.matches() && spec.get("githubConfigUrl").isPresent()) {
      // It is not quoted, since it may hold a token.
      spec.get("githubConfigUrl")
          .problem(
              "must be the address of an organization, a repository or an enterprise, such as https://github.com/acme.");
    }
    // Editors and file systems store an accented letter in either of two ways.
    String name =
        Normalizer.normalize(
            set.get("metadata").get("name").required().text(""), Normalizer.Form.NFC);
    Node manifest = found.isEmpty() ? manifest(set, name, url, notes) : set;
    Needs.Credential credential = credential(set, name);
    Needs.Authority authority = authority(set);
    if (found.isEmpty()) {
      PoolFiles read = PoolFiles.of(List.of(manifest));
      read.problems().forEach(found::add);
      read.misspellings().forEach(found::add);
      read.notes().forEach(notes::add);
      if (found.isEmpty()) {
        Declaration pool = read.pools().get(0);
        boolean hooks =
            Additions.of(pool).hasHooks()
                && pool.manifest().at("/spec/template/spec/serviceAccountName").isMissingNode();
        Needs needs =
            new Needs(
                null,
                (url.group(1) + url.group(2)).toLowerCase(Locale.ROOT),
                namespace(set),
                pool.spec().scope(),
                credential,
                false,
                List.of(),
                hooks,
                authority,
                ownProxy(manifest.get("spec").get("proxy")));
        return Optional.of(new ImportedSet(manifest, pool, needs, notes.list()));
      }
    }
    found.list().forEach(problems::add);
    return Optional.empty();
  }

  private static Node manifest(Node set, String written, Matcher url, Problems notes) {
    String lower = written.toLowerCase(Locale.ROOT);
    String name = Names.isValid(lower) ? lower : Names.safe(lower);
    Node marks = Marks.of(set.get("metadata"));
    Map<String, Node> metadata = new LinkedHashMap<>();
    metadata.put("name", set.holding(name));
    if (namespace(set) != null) {
      metadata.put("namespace", set.get("metadata").get("namespace"));
    }
    metadata.putAll(marks.entries());

    Node from = set.get("spec");
    Map<String, Node> spec = new LinkedHashMap<>();
    Node address = from.get("githubConfigUrl");
    if (url.group(4) == null) {
      spec.put("organization", address.holding(url.group(3)));
    } else if (url.group(3).equalsIgnoreCase("enterprises")) {
      spec.put("enterprise", address.holding(url.group(4)));
    } else {
      spec.put("repository", address.holding(url.group(3) + "/" + url.group(4)));
    }
    if (!from.get("runnerGroup").text("").matches("(?i)(default)?")) {
      spec.put("group", text(from.get("runnerGroup")));
    }
    Node stated = from.get("runnerScaleSetName");
    String setName = ChartPod.says(stated) ? stated.text("") : written;
    spec.put(
        "scaleSet",
        stated.holding(
            setName.equals(name)
                ? Map.<String, Node>of()
                : Map.of("name", stated.holding(setName))));
    Node labels = from.get("runnerScaleSetLabels");
    if (ChartPod.says(labels)) {
      spec.put("labels", labels.holding(labels.items().stream().map(ImportedSet::text).toList()));
    }
    limits(from, spec, notes);
    spec.put("proxy", proxy(from.get("proxy"), notes));
    template(from, marks, spec, notes);
    from.entries()
        .forEach(
            (key, value) -> {
              if (!CARRIED.contains(key) && ChartPod.says(value)) {
                boolean listener = key.toLowerCase(Locale.ROOT).contains("listener");
                notes.add(
                    value.remark(
                        "is left out: "
                            + (listener
                                ? "Runnel has no listener pod, and metrics of its own."
                                : "a pool has nothing like it.")));
              }
            });
    return new InlineSecrets(name + "-env", notes)
        .remove(
            set.holding(Map.of("apiVersion", set.holding(Kind.RUNNER_POOL.apiVersion())))
                .with("kind", set.holding(Kind.RUNNER_POOL.toString()))
                .with("metadata", set.get("metadata").holding(metadata))
                .with("spec", from.holding(spec)));
  }

  private static void limits(Node from, Map<String, Node> spec, Problems notes) {
    Node max = from.get("maxRunners");
    int most = max.integer(0, Integer.MAX_VALUE, Integer.MAX_VALUE);
    if (most > MAX_RUNNERS) {
      notes.add(
          max.remark(
              "sets no real limit, and a pool needs one. It got the highest, "
                  + MAX_RUNNERS
                  + ": lower that."));
    }
    spec.put("maxRunners", max.holding(Math.min(most, MAX_RUNNERS)));
    // ARC keeps its minimum on top of the jobs.
    int idle = from.get("minRunners").integer(0, MAX_RUNNERS, 0);
    if (idle > 0) {
      spec.put("minIdle", from.get("minRunners").holding(idle));
    }
  }

  private static Node proxy(Node written, Problems notes) {
    Node proxy = written;
    for (String scheme : List.of("http", "https")) {
      Node url = written.get(scheme).get("url");
      Matcher login = PROXY_LOGIN.matcher(url.text(""));
      if (login.find()) {
        notes.add(
            url.remark(
                "has a login, which is left out. Put it in a Secret proxy-login, with the keys username and password."));
        Node server = written.get(scheme).with("url", url.holding(login.replaceFirst("")));
        proxy = proxy.with(scheme, server.with("credentialSecretRef", url.holding("proxy-login")));
      }
    }
    return proxy;
  }

  private static void template(Node from, Node marks, Map<String, Node> spec, Problems notes) {
    Node template = from.get("template");
    Node written = template.get("spec");
    Node stated = from.get("containerMode");
    ChartPod pod = ChartPod.of(written, ChartPod.says(stated) ? ContainerMode.read(stated) : null);
    if (pod.mode() != null) {
      spec.put("containerMode", stated.holding(pod.mode().toString()));
    }
    Node kept = pod.spec().without("restartPolicy");
    if (!written.get("restartPolicy").text("Never").equals("Never")) {
      notes.add(
          written.get("restartPolicy").remark("is left out: Runnel replaces a runner that ends."));
    }
    Node account = written.get("serviceAccountName");
    if (account.text("").matches(".*-(no-permission|kube-mode)")
        && account.text("").contains("-gha-r")) {
      kept = kept.without("serviceAccountName");
      notes.add(
          account.here(
              "The pool does without the account %s, which goes with ARC's release. If you gave that rights of your own, give them to another, and name it in the template."
                  .formatted(account.text(""))));
    }
    if (kept.json()
        .toString()
        .matches("(?s).*\"(actions\\.github\\.com/|actions-ephemeral-runner).*")) {
      notes.add(
          written.remark(
              "refers to labels that ARC gives its pods. Runnel's have runnel.io/pool instead."));
    }

    // ARC hands a set's labels down to its pods, but not its annotations.
    Node metadata = marks.without("annotations");
    for (Node more : List.of(from.get("ephemeralRunnerMetadata"), template.get("metadata"))) {
      metadata = ChartValues.merge(metadata, Marks.all(more));
    }
    Map<String, Node> parts = new LinkedHashMap<>();
    parts.put("metadata", metadata);
    parts.put("spec", kept);
    parts.values().removeIf(part -> !ChartPod.says(part));
    spec.put("template", template.holding(parts));
  }

  private static Needs.Credential credential(Node set, String name) {
    Node secret = set.get("spec").get("githubConfigSecret");
    boolean inVault = ChartPod.says(set.get("spec").get("vaultConfig"));
    if (secret.isMapping() || !ChartPod.says(secret)) {
      Needs.Holds holds = null;
      if (secret.isMapping() && ChartPod.says(secret.get("github_app_id"))) {
        holds = Needs.Holds.APP;
      } else if (secret.isMapping() && ChartPod.says(secret.get("github_token"))) {
        holds = Needs.Holds.TOKEN;
      }
      return new Needs.Credential(namespace(set), Names.safe(name) + CHARTS_SECRET, holds, inVault);
    }
    String text = secret.text("");
    if (InlineSecrets.isSecret(text) || (!inVault && !Names.isValid(text))) {
      secret.problem("must be the name of a Secret, or a mapping of its keys.");
    }
    return new Needs.Credential(namespace(set), text, null, inVault);
  }

  private static Needs.@Nullable Authority authority(Node set) {
    Node key = set.get("spec").get("githubServerTLS").get("certificateFrom").get("configMapKeyRef");
    return key.isPresent()
        ? new Needs.Authority(
            namespace(set), key.get("name").required().text(""), key.get("key").required().text(""))
        : null;
  }

  /** ARC calls GitHub through the runners' proxy. */
  private static Needs.@Nullable Proxy ownProxy(Node proxy) {
    Node server = proxy.get("https");
    return server.isPresent()
        ? new Needs.Proxy(
            server.get("url").text(""),
            server.get("credentialSecretRef").isPresent(),
            proxy.get("noProxy").items().stream().map(it -> it.text("")).toList())
        : null;
  }

  private static @Nullable String namespace(Node set) {
    Node namespace = set.get("metadata").get("namespace");
    return ChartPod.says(namespace) ? namespace.text() : null;
  }

  private static Node text(Node value) {
    return value.holding(value.text(""));
  }
}
