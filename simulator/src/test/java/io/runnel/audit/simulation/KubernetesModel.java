package io.runnel.audit.simulation;

import io.runnel.actuator.Pass;
import io.runnel.actuator.cluster.Api;
import io.runnel.actuator.cluster.ApiException;
import io.runnel.actuator.cluster.Kubernetes;
import io.runnel.actuator.cluster.RunnerPod;
import io.runnel.actuator.pool.Declaration;
import io.runnel.actuator.pool.Declarations;
import io.runnel.actuator.pool.Kind;
import io.runnel.actuator.pool.Manifests;
import io.runnel.actuator.pool.Ref;
import io.runnel.actuator.yaml.Problems;
import io.runnel.audit.simulation.PodModel.Activity;
import io.runnel.schemas.Pod;
import io.runnel.schemas.Reason;
import io.runnel.schemas.RunnerPhase;
import java.time.Instant;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.MissingNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * The API server, scheduler and kubelets, as far as one pool meets them. A subclass adds its kind
 * of target.
 */
abstract class KubernetesModel implements Kubernetes, Manifests {
  static final int UNLIMITED = Integer.MAX_VALUE;
  static final String NAMESPACE = "ci";

  /** A pod that the API server has, which may have exited. */
  private record Listed(PodModel truth, RunnerPod seen) {}

  final ClusterModel cluster;
  final FleetModel fleet;
  final Dice dice;
  final String name;
  final RegistrarModel registrar;
  PoolModel pool;

  int nodes = UNLIMITED;
  int quota = UNLIMITED;
  boolean listsPods = true;

  /** Whether runners exit instead of coming online. */
  boolean broken;

  /** Whether writes often fail, some of them after they have taken effect. */
  boolean flaky;

  /** The last event whose commands the actuator had read when it chose what it now does. */
  long chosenAfter = -1;

  private final Map<Ref, ObjectNode> objects = new LinkedHashMap<>();
  private final Map<String, Listed> pods = new LinkedHashMap<>();
  private Declaration declaration;
  private long version;

  KubernetesModel(ClusterModel cluster, FleetModel fleet, String name) {
    this.cluster = cluster;
    this.fleet = fleet;
    this.dice = cluster.dice;
    this.name = name;
    this.registrar = new RegistrarModel(this);
  }

  /** Stores the pool's manifests. */
  abstract void apply(PoolDraft draft);

  abstract void setMaximum(int runners);

  /** What the target's own controller does after any change. */
  abstract void reconcile();

  final void install(PoolDraft draft) {
    apply(draft);
    redeclare();
    pool = fleet.add(declaration.id(cluster.name), declaration.spec());
    pool.listeners.add(this::follow);
    cluster.pools.add(this);
    changed();
  }

  final Declaration declaration() {
    return listsPods
        ? declaration
        : declaration.troubled(Reason.PERMISSION_MISSING, "Runnel may not list pods.");
  }

  final Pass.Pods pods() {
    return listsPods
        ? new Pass.Pods(version, pods.values().stream().map(Listed::seen).toList())
        : new Pass.Pods(0, List.of());
  }

  final JsonNode read(Ref object) {
    return objects.containsKey(object) ? objects.get(object) : MissingNode.getInstance();
  }

  /** Null once the pod has exited. */
  final PodModel running(String pod) {
    Listed listed = pods.get(pod);
    return listed == null || listed.truth().activity == Activity.GONE ? null : listed.truth();
  }

  final RunnerPod seen(PodModel pod) {
    return pods.get(pod.name).seen();
  }

  final String newSuffix(int length) {
    String digits = Long.toString(dice.nextLong(1L << 50, 1L << 51), 36);
    return digits.substring(digits.length() - length);
  }

  /** Lets the controllers, the scheduler and the actuator look again. */
  final void changed() {
    cluster.wake(pool.id);
    cluster.time.after(
        10,
        () -> {
          reconcile();
          List<PodModel> pending = pool.doing(Activity.UNSCHEDULABLE);
          pending.stream()
              .limit(Math.max(0, nodes - (pool.pods.size() - pending.size())))
              .forEach(pool::start);
        });
  }

  /** An operator's change to a manifest. */
  final void edit(Ref object, Map<String, ?> spec) {
    merge(objects.get(object), Api.JSON.valueToTree(Map.of("spec", spec)));
    redeclare();
    pool.spec = declaration.spec();
    changed();
  }

  final void store(Kind kind, Map<String, ?> spec) {
    objects.put(
        new Ref(kind, name),
        stamp(Api.JSON.valueToTree(Map.of("metadata", Map.of("name", name), "spec", spec))));
  }

  /** A pod of another controller's, whose runner registers by itself. */
  final void spawn(String pod, Map<String, String> labels, String owner) {
    var unused = registrar.enrol(pod);
    admit(pod, labels, Map.of(), owner);
  }

  /** Takes the pod away, whatever it does. */
  final void evict(PodModel pod) {
    pods.remove(pod.name);
    pool.remove(pod);
    changed();
  }

  /** For a pod that is to go because of the actuator. */
  final void checkChoice(PodModel pod) {
    fleet.checker.checkChoice(pod, chosenAfter);
  }

  @Override
  public boolean mayWrite() {
    return true;
  }

  @Override
  public JsonNode get(Kind kind, String namespace, String object) {
    if (kind == Kind.POD) {
      return pods.containsKey(object) ? metadata(object) : null;
    }
    return objects.get(new Ref(kind, object));
  }

  @Override
  public Collection<JsonNode> list(Kind kind, String namespace) {
    return objects.keySet().stream().filter(ref -> ref.kind() == kind).map(this::read).toList();
  }

  @Override
  public List<JsonNode> listMetadata(Kind kind, String namespace, String labelSelector) {
    return kind == Kind.POD
        ? pods.keySet().stream().map(this::metadata).toList()
        : List.copyOf(list(kind, namespace));
  }

  @Override
  public List<JsonNode> eventsOf(String namespace, String uid) {
    return List.of();
  }

  @Override
  public String endOfLog(String namespace, String pod, String container, boolean previous) {
    return "";
  }

  @Override
  public void rehearse(Kind kind, String namespace, Object manifest) {
    mayFail();
    if (kind == Kind.POD && pool.pods.size() >= quota) {
      throw new ApiException(403, "The pod is forbidden: exceeded quota.");
    }
  }

  @Override
  public JsonNode create(Kind kind, String namespace, Object manifest) {
    rehearse(kind, namespace, manifest);
    ObjectNode created =
        stamp(manifest instanceof ObjectNode tree ? tree : Api.JSON.valueToTree(manifest));
    String object = Manifests.nameOf(created);
    if (get(kind, namespace, object) != null) {
      throw new ApiException(409, object + " already exists.");
    } else if (kind == Kind.POD) {
      RunnerPod pod = RunnerPod.of(created);
      admit(object, pod.labels(), pod.annotations(), pod.owner());
    } else {
      objects.put(new Ref(kind, object), created);
    }
    mayFail();
    return created;
  }

  @Override
  public JsonNode patch(Kind kind, String namespace, String path, Object patch) {
    mayFail();
    String object = path.replace("/scale", "");
    JsonNode changes = Api.JSON.valueToTree(patch);
    JsonNode patched = get(kind, namespace, object);
    if (patched == null) {
      throw new ApiException(404, object + " was not found.");
    } else if (kind == Kind.POD) {
      Listed was = pods.get(object);
      show(
          was.truth(),
          with(was.seen().labels(), changes.at("/metadata/labels")),
          with(was.seen().annotations(), changes.at("/metadata/annotations")),
          was.seen().owner());
    } else {
      ObjectNode copy = (ObjectNode) patched.deepCopy();
      merge(copy, changes);
      patched = stamp(copy);
      objects.put(new Ref(kind, object), copy);
      // At once, so that the choice of pods can be held against what the actuator knew.
      reconcile();
      changed();
    }
    mayFail();
    return patched;
  }

  @Override
  public boolean delete(Kind kind, String namespace, String object, Map<String, ?> options) {
    mayFail();
    if (kind != Kind.POD) {
      return objects.remove(new Ref(kind, object)) != null;
    }
    Listed pod = pods.get(object);
    if (pod != null && !List.of("All").equals(options.get("dryRun"))) {
      Checker.require(
          pod.truth().activity != Activity.BUSY,
          () -> "A running job was killed: the actuator deleted " + object);
      evict(pod.truth());
    }
    return pod != null;
  }

  private void redeclare() {
    declaration =
        new Declarations(this, cluster.name, true).find(NAMESPACE, name, new Problems()).get(0);
    Checker.require(
        declaration.trouble() == null, () -> name + " is invalid: " + declaration.trouble());
    fleet.checker.allow(declaration.id(cluster.name), declaration.spec());
  }

  private void admit(
      String pod, Map<String, String> labels, Map<String, String> annotations, String owner) {
    PodModel truth = pool.add(pod);
    fleet.checker.checkCreation(truth);
    show(truth, labels, annotations, owner);
  }

  /** An exited pod stays only where no controller clears it up. */
  private void follow(PodModel pod) {
    Listed was = pods.get(pod.name);
    if (pod.activity == Activity.IDLE && (broken || !registrar.knows(pod.name))) {
      pool.remove(pod);
    } else if (pod.activity == Activity.GONE && !declaration.ownsPods()) {
      evict(pod);
    } else if (was != null) {
      show(pod, was.seen().labels(), was.seen().annotations(), was.seen().owner());
    }
  }

  private void show(
      PodModel pod, Map<String, String> labels, Map<String, String> annotations, String owner) {
    Listed was = pods.get(pod.name);
    RunnerPhase phase = pod.phase();
    Instant since =
        was == null || was.seen().phase() == RunnerPhase.UNSCHEDULABLE
            ? cluster.time.instant()
            : was.seen().since();
    Pod described =
        new Pod(pod.name, pod.name, phase == RunnerPhase.UNSCHEDULABLE ? null : "node", null);
    Integer exitCode = phase == RunnerPhase.GONE ? 0 : null;
    pods.put(
        pod.name,
        new Listed(
            pod,
            new RunnerPod(
                described,
                labels,
                annotations,
                List.of(),
                owner,
                since,
                null,
                phase,
                exitCode,
                null)));
    version++;
    changed();
  }

  private JsonNode metadata(String object) {
    ObjectNode manifest = Api.JSON.createObjectNode();
    manifest.putObject("metadata").put("name", object);
    return manifest;
  }

  private ObjectNode stamp(ObjectNode manifest) {
    ObjectNode metadata = manifest.withObjectProperty("metadata");
    metadata
        .put("uid", Manifests.nameOf(manifest))
        .put("resourceVersion", Long.toString(++version));
    return manifest;
  }

  private void mayFail() {
    if (flaky && dice.oneIn(4)) {
      throw new ApiException(0, "The API server did not answer.");
    }
  }

  private static Map<String, String> with(Map<String, String> old, JsonNode added) {
    Map<String, String> all = new TreeMap<>(old);
    added.forEachEntry((key, value) -> all.put(key, value.asString()));
    return all;
  }

  private static void merge(ObjectNode object, JsonNode patch) {
    patch.forEachEntry(
        (key, value) -> {
          if (value.isNull()) {
            object.remove(key);
          } else if (value.isObject()) {
            merge(object.withObjectProperty(key), value);
          } else {
            object.set(key, value);
          }
        });
  }
}
