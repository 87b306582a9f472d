package io.runnel.sandbox.github;

import static io.runnel.sandbox.github.Reply.DONE;
import static io.runnel.sandbox.github.Reply.list;

import java.util.List;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** The Actions service's groups, sets and runners. */
record SetRoutes(Accounts accounts, ScaleSets sets, Runners runners) {

  Reply groups(ServiceRequest request) {
    return list(
        accounts.groups(request.scope()).stream()
            .filter(group -> request.selects("groupName", group.name()))
            .map(
                group ->
                    Json.object("id", group.id(), "name", group.name(), "size", 0)
                        .put("isDefaultGroup", group.id() == Group.DEFAULT.id()))
            .toList());
  }

  Reply find(ServiceRequest request) {
    return list(
        sets.in(request.scope())
            .filter(set -> request.selects("runnerGroupId", set.groupId))
            .filter(set -> request.selects("name", set.name))
            .map(this::render)
            .toList());
  }

  Reply get(ServiceRequest request) {
    return Reply.ok(render(request.set()));
  }

  Reply create(ServiceRequest request) {
    Scope scope = request.scope();
    JsonNode body = request.json();
    List<String> labels =
        body.path("labels").valueStream().map(label -> label.path("name").asString("")).toList();
    if (labels.isEmpty() || labels.contains("")) {
      throw ServiceRefusal.badArgument("A set needs labels, each with a name.");
    }
    long group = group(scope, body.path("runnerGroupId").asLong(0)).id();
    return Reply.ok(render(sets.add(scope, group, request.required("name"), labels)));
  }

  /** Labels cannot be changed. */
  Reply update(ServiceRequest request) {
    HostedSet set = request.set();
    JsonNode body = request.json();
    set.groupId = group(set.scope, body.path("runnerGroupId").asLong(set.groupId)).id();
    set.name = body.path("name").asString(set.name);
    return Reply.ok(render(set));
  }

  Reply delete(ServiceRequest request) {
    sets.delete(request.set());
    return DONE;
  }

  Reply createRunner(ServiceRequest request) {
    HostedSet set = request.set();
    String name = request.required("name");
    Runner runner;
    try {
      runner = sets.register(set, name);
    } catch (Refusal taken) {
      throw new ServiceRefusal(409, "AgentExistsException", "A runner " + name + " exists.");
    }
    return Reply.ok(
        Json.object("runner", render(runner), "encodedJITConfig", runners.issueConfig(runner)));
  }

  Reply findRunners(ServiceRequest request) {
    return list(
        runnersOf(request.scope()).stream()
            .filter(runner -> request.selects("agentName", runner.name()))
            .map(this::render)
            .toList());
  }

  Reply getRunner(ServiceRequest request) {
    return runnersOf(request.scope()).stream()
        .filter(runner -> runner.id() == request.id())
        .findFirst()
        .map(runner -> Reply.ok(render(runner)))
        .orElseThrow(
            () -> new ServiceRefusal(404, "AgentNotFoundException", "There is no such runner."));
  }

  /** One that is gone already gets 204 too. */
  Reply deleteRunner(ServiceRequest request) {
    for (Runner runner : runnersOf(request.scope())) {
      if (runner.id() == request.id() && !runners.deregister(runner.id())) {
        throw new ServiceRefusal(
            400, "JobStillRunningException", "Runner " + runner.name() + " is running a job.");
      }
    }
    return DONE;
  }

  ObjectNode render(HostedSet set) {
    List<ObjectNode> labels =
        set.labels().stream().map(label -> Json.object("type", "System", "name", label)).toList();
    return Json.object("labels", labels, "createdOn", set.createdAt)
        .put("id", set.id())
        .put("name", set.name)
        .put("runnerGroupId", set.groupId)
        .put("runnerGroupName", group(set.scope, set.groupId).name())
        .set("statistics", Json.MAPPER.valueToTree(set.toldStatistics()));
  }

  private ObjectNode render(Runner runner) {
    return Json.object("id", runner.id(), "name", runner.name())
        .put("runnerScaleSetId", sets.setOf(runner).map(HostedSet::id).orElse(0L))
        .put("status", runner.online() ? "online" : "offline")
        .put("busy", runner.busy());
  }

  private List<Runner> runnersOf(Scope scope) {
    return runners.all().stream().filter(runner -> runner.scope().equals(scope.path())).toList();
  }

  private Group group(Scope scope, long id) {
    return accounts
        .group(scope, id)
        .orElseThrow(
            () -> new ServiceRefusal(404, "RunnerGroupNotFoundException", "No group " + id + "."));
  }
}
