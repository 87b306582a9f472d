package io.runnel.sandbox.github;

import java.util.List;
import java.util.Optional;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** The API of runners and runner groups. */
record RunnerRoutes(Accounts accounts, Runners runners, Payloads payloads) {
  private static final int LONGEST_NAME = 64;
  private static final int MOST_LABELS = 100;

  Reply create(Request request) {
    JsonNode body = request.json();
    String name = body.path("name").asString("");
    List<String> labels = body.path("labels").valueStream().map(JsonNode::asString).toList();
    if (name.isEmpty()
        || name.length() > LONGEST_NAME
        || labels.isEmpty()
        || labels.size() > MOST_LABELS
        || !body.path("runner_group_id").isIntegralNumber()) {
      throw new Refusal(
          422,
          "Invalid request: needs runner_group_id, a name of up to 64 characters, and 1 to 100 labels");
    }
    Group group =
        accounts
            .group(request.scope(), body.path("runner_group_id").asLong())
            .orElseThrow(Refusal::notFound);
    Runner runner = runners.add(request.scope(), name, labels, group.id(), true);
    return new Reply(
        201,
        Json.object("runner", render(runner), "encoded_jit_config", runners.issueConfig(runner)));
  }

  Reply list(Request request) {
    Optional<String> name = request.query("name");
    String scope = request.scope().path();
    List<Runner> found =
        runners.all().stream()
            .filter(r -> r.scope().equals(scope) && name.map(r.name()::equals).orElse(true))
            .toList();
    return request.counted("runners", found, RunnerRoutes::render);
  }

  Reply get(Request request) {
    return Reply.ok(render(find(request)));
  }

  Reply delete(Request request) {
    Runner runner = find(request);
    if (!runners.deregister(runner.id())) {
      throw new Refusal(
          422, "Bad request - Runner \"" + runner.name() + "\" is still running a job");
    }
    return Reply.DONE;
  }

  Reply groups(Request request) {
    Scope scope = request.scope();
    Optional<Repository> visibleTo =
        request
            .query("visible_to_repository")
            .map(
                name ->
                    accounts.repository(name.contains("/") ? name : scope.owner() + "/" + name));
    List<Group> groups =
        accounts.groups(scope).stream()
            .filter(group -> visibleTo.map(group::admits).orElse(true))
            .toList();
    return request.counted("runner_groups", groups, group -> render(scope, group));
  }

  Reply groupRepositories(Request request) {
    return request.counted(
        "repositories", members(request), name -> payloads.repository(accounts.repository(name)));
  }

  Reply groupOrganizations(Request request) {
    return request.counted("organizations", members(request), payloads::organization);
  }

  private List<String> members(Request request) {
    return accounts.group(request.scope(), request.id()).orElseThrow(Refusal::notFound).members();
  }

  private Runner find(Request request) {
    return runners
        .get(request.id())
        .filter(runner -> runner.scope().equals(request.scope().path()))
        .orElseThrow(Refusal::notFound);
  }

  private JsonNode render(Scope scope, Group group) {
    return Json.object("selected_workflows", List.of())
        .put("id", group.id())
        .put("name", group.name())
        .put("visibility", group.visibility())
        .put("default", group.id() == Group.DEFAULT.id())
        .put("inherited", false)
        .put("allows_public_repositories", group.allowsPublic())
        .put("restricted_to_workflows", false)
        .put(
            "runners_url",
            payloads.url(scope.path() + "/actions/runner-groups/" + group.id() + "/runners"));
  }

  private static JsonNode render(Runner runner) {
    List<ObjectNode> labels =
        runner.labels().stream()
            .map(label -> Json.object("id", 0, "name", label, "type", "read-only"))
            .toList();
    return Json.object("labels", labels)
        .put("id", runner.id())
        .put("name", runner.name())
        .put("os", runner.online() ? "linux" : "unknown")
        .put("status", runner.online() ? "online" : "offline")
        .put("busy", runner.busy())
        .put("ephemeral", runner.ephemeral())
        .put("runner_group_id", runner.groupId());
  }
}
