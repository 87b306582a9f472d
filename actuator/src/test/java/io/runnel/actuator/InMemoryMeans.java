package io.runnel.actuator;

import io.runnel.actuator.cluster.Api;
import io.runnel.actuator.cluster.Kubernetes;
import io.runnel.actuator.cluster.RunnerPod;
import io.runnel.actuator.link.Line;
import io.runnel.actuator.link.Standing;
import io.runnel.actuator.pool.Kind;
import io.runnel.actuator.pool.Manifests;
import io.runnel.actuator.pool.Ref;
import io.runnel.actuator.target.Means;
import io.runnel.actuator.target.Registrar;
import io.runnel.actuator.work.Chores;
import io.runnel.github.GitHubException;
import io.runnel.github.Priority;
import io.runnel.github.Runners;
import io.runnel.schemas.PoolId;
import io.runnel.schemas.PoolSpec;
import io.runnel.schemas.Reason;
import io.runnel.schemas.Timing;
import io.runnel.schemas.command.Command;
import io.runnel.schemas.event.ClusterReport;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.MissingNode;

/** The world of one pool with a template, in fields that a test sets and reads. */
final class InMemoryMeans implements Means, Line, Kubernetes, Registrar, Registrar.Choice {
  int lists;
  final Queue<Runnable> calls = new ArrayDeque<>();
  final Map<String, RunnerPod> pods = new LinkedHashMap<>();
  final Set<String> busy = new HashSet<>();
  final List<String> actions = new ArrayList<>();
  final List<String> patched = new ArrayList<>();
  final List<Instant> wishes = new ArrayList<>();
  Instant now = Instant.parse("2026-05-04T12:00:00Z");
  int desired;
  boolean holding;
  boolean online;
  boolean observed;
  boolean seesPods = true;
  boolean hasAccess = true;

  private final Map<Ref, JsonNode> objects = new HashMap<>();
  private final Map<Long, String> registered = new HashMap<>();
  private long last;

  Pass.Pods listPods() {
    return new Pass.Pods(last, seesPods ? List.copyOf(pods.values()) : List.of());
  }

  @Override
  public PoolId id() {
    return new PoolId("local", "ci", "linux");
  }

  @Override
  public Timing timing() {
    return Timing.DEFAULTS;
  }

  @Override
  public String fleetName() {
    return "cloud";
  }

  @Override
  public Instant now() {
    return now;
  }

  @Override
  public void wake() {}

  @Override
  public void wakeAt(Instant time) {
    wishes.add(time);
  }

  @Override
  public Chores newChores() {
    return new Chores("linux", calls::add, this);
  }

  @Override
  public String newRunnerName(PoolSpec.Runners names) {
    return names.namePrefix() + "%08d".formatted(++last);
  }

  @Override
  public void record(String runner, Reason reason, String message) {
    actions.add(runner + " " + reason);
  }

  @Override
  public void declare(ClusterReport.PoolReport pool) {}

  @Override
  public void observe(PoolId pool, List<ClusterReport.RunnerReport> runners) {
    observed = true;
  }

  @Override
  public void lose(PoolId pool) {
    observed = false;
  }

  @Override
  public Standing standing(PoolId pool) {
    Command.Scale scale = new Command.Scale(pool, desired, 0, 0, now, Reason.DEMAND, "");
    return new Standing(!holding, scale, Map.of(), 0);
  }

  @Override
  public boolean isHolding() {
    return holding;
  }

  @Override
  public Kubernetes api() {
    return this;
  }

  @Override
  public boolean sees(Kind kind) {
    return kind != Kind.POD || seesPods;
  }

  @Override
  public JsonNode read(Ref object) {
    return objects.getOrDefault(object, MissingNode.getInstance());
  }

  @Override
  public void cache(Kind kind, JsonNode manifest) {
    if (kind == Kind.POD) {
      pods.replace(Manifests.nameOf(manifest), RunnerPod.of(manifest));
    }
  }

  @Override
  public boolean mayWrite() {
    return true;
  }

  @Override
  public JsonNode get(Kind kind, String namespace, String name) {
    return objects.get(new Ref(kind, name));
  }

  @Override
  public List<JsonNode> listMetadata(Kind kind, String namespace, String labelSelector) {
    lists++;
    return List.of();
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
  public JsonNode create(Kind kind, String namespace, Object manifest) {
    JsonNode created = Api.JSON.valueToTree(manifest);
    created
        .withObject("/metadata")
        .put("uid", "uid-" + ++last)
        .put("resourceVersion", last)
        .put("creationTimestamp", now.toString());
    objects.put(new Ref(kind, Manifests.nameOf(created)), created);
    if (kind == Kind.POD) {
      created.withObject("/status").put("phase", "Running");
      pods.put(Manifests.nameOf(created), RunnerPod.of(created));
    }
    return created;
  }

  @Override
  public void rehearse(Kind kind, String namespace, Object manifest) {}

  @Override
  public JsonNode patch(Kind kind, String namespace, String name, Object patch) {
    patched.add(name);
    JsonNode object = read(new Ref(kind, name));
    Api.JSON
        .valueToTree(patch)
        .at("/metadata/labels")
        .forEachEntry(object.withObject("/metadata/labels")::set);
    return object;
  }

  @Override
  public boolean delete(Kind kind, String namespace, String name, Map<String, ?> options) {
    if (kind == Kind.POD) {
      pods.remove(name);
    }
    return objects.remove(new Ref(kind, name)) != null;
  }

  @Override
  public Registrar.Choice registrars() {
    return this;
  }

  @Override
  public Registrar of(PoolSpec pool) {
    return this;
  }

  @Override
  public Registrar of(RunnerPod pod) {
    return this;
  }

  @Override
  public Runners.JitResult register(String name, String group, List<String> labels) {
    registered.put(++last, name);
    return new Runners.Registered(last, "config");
  }

  @Override
  public Optional<Runners.Registration> find(String name, Priority priority) {
    return online
        ? Optional.of(new Runners.Registration(1, name, "online", false))
        : Optional.empty();
  }

  @Override
  public List<Runners.Registration> listOffline() {
    return List.of();
  }

  @Override
  public void confirmAccess(Priority priority) {
    if (!hasAccess) {
      throw new GitHubException(404, "Not Found.");
    }
  }

  @Override
  public Runners.Removal tryRemove(long id, Priority priority) {
    if (!hasAccess || !registered.containsKey(id)) {
      return Runners.Removal.NOT_FOUND;
    }
    if (busy.contains(registered.get(id))) {
      return Runners.Removal.BUSY;
    }
    registered.remove(id);
    return Runners.Removal.REMOVED;
  }
}
