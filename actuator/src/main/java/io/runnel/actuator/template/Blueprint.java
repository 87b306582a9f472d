package io.runnel.actuator.template;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.runnel.actuator.cluster.Api;
import io.runnel.actuator.cluster.RunnerPod;
import io.runnel.actuator.pool.Additions;
import io.runnel.actuator.pool.Declaration;
import io.runnel.actuator.pool.Kind;
import io.runnel.actuator.pool.Manifests;
import io.runnel.actuator.pool.Names;
import io.runnel.schemas.PoolSpec;
import io.runnel.schemas.Scope;
import io.runnel.schemas.SetId;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** Makes the objects of a pool's runners. They take no label or annotation from the pool itself. */
final class Blueprint {
  static final String POOL_LABEL = "runnel.io/pool";
  static final String BUSY_LABEL = "runnel.io/busy";

  static final String HOOKS = "runnel.io/container-hooks";
  private static final String HASH = "runnel.io/template-hash";
  private static final String SAFE_TO_EVICT = "cluster-autoscaler.kubernetes.io/safe-to-evict";
  private static final String IMAGE = "ghcr.io/actions/actions-runner:latest";
  private static final String CONFIG_KEY = "jitconfig";
  private static final String CONFIG_VARIABLE = "ACTIONS_RUNNER_INPUT_JITCONFIG";
  private static final String EXIT_CODE_VARIABLE =
      "ACTIONS_RUNNER_RETURN_VERSION_DEPRECATED_EXIT_CODE";

  /** Keeps the node autoscalers away, and brings the pod under the pool's disruption budget. */
  static final Map<String, ?> PROTECTION =
      Map.of(
          "metadata",
          Map.of(
              "labels", Map.of(BUSY_LABEL, "true"),
              "annotations",
                  Map.of(SAFE_TO_EVICT, "false", "karpenter.sh/do-not-disrupt", "true")));

  private final Declaration pool;
  private final Scope scope;
  private final JsonNode template;
  private final Additions additions;
  private final String hash;
  private final @Nullable Instant probeUntil;

  Blueprint(Declaration pool, Scope scope) {
    this(pool, scope, null);
  }

  Blueprint(Declaration pool, Scope scope, @Nullable Instant probeUntil) {
    this.probeUntil = probeUntil;
    this.pool = pool;
    this.scope = scope;
    this.template = pool.manifest().path("spec").path("template");
    PoolSpec spec = pool.spec();
    this.additions = Additions.of(pool);
    // A pool with none of the newer fields keeps the hash that it had in 0.1.0, and so its pods.
    String newer = (spec.set() == null ? "" : spec.set()) + additions.written();
    this.hash =
        Names.digest(template + " " + scope + " " + spec.group() + " " + spec.labels() + newer);
  }

  static String selector(String pool) {
    return POOL_LABEL + "=" + Names.safe(pool);
  }

  /**
   * For a pod that a runner's hooks made. With a controller, it makes a drain wait and not fail.
   */
  static JsonNode protection(RunnerPod made, RunnerPod runner) {
    ObjectNode patch = Api.JSON.valueToTree(PROTECTION);
    patch.withObject("/metadata/labels").put(POOL_LABEL, runner.labels().get(POOL_LABEL));
    if (made.owner() == null) {
      own(patch.withObject("/metadata"), Kind.POD, runner.name(), runner.pod().uid());
    }
    return patch;
  }

  PoolSpec spec() {
    return pool.spec();
  }

  Scope scope() {
    return scope;
  }

  String version() {
    return hash;
  }

  boolean needsAccount() {
    return additions.needsAccount();
  }

  boolean describes(RunnerPod pod) {
    return hash.equals(pod.annotations().get(HASH));
  }

  ObjectNode pod(String name, long runnerId, JsonNode anchor) {
    ObjectNode pod = object(Kind.POD, name, pool.name(), anchor);
    for (String part : List.of("labels", "annotations")) {
      ObjectNode own = pod.withObject("/metadata/" + part);
      template.path("metadata").path(part).forEachEntry(own::putIfAbsent);
    }
    pod.withObject("/metadata/annotations")
        .put(HASH, hash)
        .put(RunnerPod.SCOPE, scope.toString())
        .put(RunnerPod.RUNNER_ID, Long.toString(runnerId))
        .putIfAbsent(SAFE_TO_EVICT, pod.stringNode("true"));
    SetId set = pool.spec().set();
    if (set != null) {
      pod.withObject("/metadata/annotations")
          .put(RunnerPod.SCALE_SET, set.name())
          .put(RunnerPod.GROUP, Objects.requireNonNullElse(set.group(), "default"));
    }
    if (probeUntil != null) {
      pod.withObject("/metadata/annotations").put(Probe.UNTIL, probeUntil.getEpochSecond() + "");
    }
    if (additions.hasHooks()) {
      pod.withObject("/metadata/annotations").put(HOOKS, "true");
    }
    ObjectNode spec =
        template.path("spec") instanceof ObjectNode written ? written.deepCopy() : pod.objectNode();
    pod.set("spec", spec.put("restartPolicy", "Never"));
    if (needsAccount()) {
      spec.put("serviceAccountName", Manifests.nameOf(anchor));
    } else if (!spec.has("serviceAccountName")) {
      spec.putIfAbsent("automountServiceAccountToken", spec.booleanNode(false));
    }
    ArrayNode containers = spec.withArrayProperty("containers");
    complete(
        Manifests.find(containers, "name", "runner") instanceof ObjectNode runner
            ? runner
            : containers.addObject().put("name", "runner"),
        name);
    additions.addTo(spec);
    return pod;
  }

  /** GitHub's image has no entry point. Any other image keeps its own. */
  private static void complete(ObjectNode runner, String name) {
    runner.putIfAbsent("image", runner.stringNode(IMAGE));
    boolean official =
        Manifests.text(runner, "image").matches("(.*/)?actions/actions-runner([:@].*)?");
    if (official && !runner.has("command") && !runner.has("args")) {
      runner.putArray("command").add("/home/runner/run.sh");
    }
    ArrayNode env = runner.withArrayProperty("env");
    env.removeIf(variable -> Manifests.text(variable, "name").equals(CONFIG_VARIABLE));
    env.addObject()
        .put("name", CONFIG_VARIABLE)
        .withObject("/valueFrom/secretKeyRef")
        .put("name", name)
        .put("key", CONFIG_KEY);
    if (Manifests.find(env, "name", EXIT_CODE_VARIABLE).isMissingNode()) {
      env.addObject().put("name", EXIT_CODE_VARIABLE).put("value", "1");
    }
  }

  ObjectNode secret(String name, String config, JsonNode anchor) {
    ObjectNode secret = object(Kind.SECRET, name, pool.name(), anchor).put("immutable", true);
    secret.putObject("data").put(CONFIG_KEY, config.getBytes(UTF_8));
    return secret;
  }

  /** An object that belongs to the anchor. As its controller, the anchor lets a node be drained. */
  static ObjectNode object(Kind kind, String name, String pool, JsonNode anchor) {
    ObjectNode object =
        Api.JSON
            .createObjectNode()
            .put("apiVersion", kind.apiVersion())
            .put("kind", kind.toString());
    ObjectNode metadata = object.putObject("metadata").put("name", name);
    metadata.putObject("labels").put(POOL_LABEL, Names.safe(pool));
    own(
        metadata,
        Kind.CONFIG_MAP,
        Manifests.nameOf(anchor),
        anchor.at("/metadata/uid").asString(""));
    return object;
  }

  private static void own(ObjectNode metadata, Kind kind, String name, String uid) {
    metadata
        .putArray("ownerReferences")
        .addObject()
        .put("apiVersion", kind.apiVersion())
        .put("kind", kind.toString())
        .put("name", name)
        .put("uid", uid)
        .put("controller", true);
  }
}
