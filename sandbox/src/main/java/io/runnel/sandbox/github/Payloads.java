package io.runnel.sandbox.github;

import static io.runnel.sandbox.github.Json.object;
import static io.runnel.sandbox.github.Json.with;

import java.time.Instant;
import java.util.List;
import java.util.UUID;
import tools.jackson.databind.node.ObjectNode;

/**
 * Accounts, jobs and runs as GitHub writes them, with every member that its description requires.
 */
final class Payloads {
  static final Instant LONG_AGO = Instant.parse("2024-01-01T00:00:00Z");

  private static final String USER_LINKS =
      "avatar events followers following gists organizations received_events repos starred subscriptions";
  private static final String ORGANIZATION_LINKS =
      "avatar events hooks issues members public_members repos";
  private static final String RUN_LINKS = "artifacts cancel check_suite jobs logs rerun workflow";
  private static final String REPOSITORY_LINKS =
      "archive assignees blobs branches clone collaborators comments commits compare contents contributors deployments downloads events forks git git_commits git_refs git_tags hooks issue_comment issue_events issues keys labels languages merges milestones notifications pulls releases ssh stargazers statuses subscribers subscription svn tags teams trees";
  private static final String REPOSITORY_COUNTS =
      "forks forks_count open_issues network_count open_issues_count size stargazers_count subscribers_count watchers watchers_count";
  private static final String REPOSITORY_FLAGS =
      "archived disabled fork has_discussions has_downloads has_issues has_pages has_projects has_wiki";
  private static final String REPOSITORY_NULLS = "description homepage language license mirror_url";

  private final String url;
  private final Accounts accounts;

  Payloads(String url, Accounts accounts) {
    this.url = url;
    this.accounts = accounts;
  }

  String url(String path) {
    return url + "/" + path;
  }

  ObjectNode user(String login) {
    return with(
        linked("users/" + login, accounts.ownerId(login), USER_LINKS),
        "login",
        login,
        "type",
        "Organization",
        "html_url",
        url(login),
        "gravatar_id",
        "",
        "site_admin",
        false);
  }

  ObjectNode organization(String login) {
    return with(
        linked("orgs/" + login, accounts.ownerId(login), ORGANIZATION_LINKS),
        "login",
        login,
        "description",
        null);
  }

  ObjectNode repository(Repository repository) {
    ObjectNode node = linked("repos/" + repository.fullName(), repository.id(), REPOSITORY_LINKS);
    words(REPOSITORY_COUNTS).forEach(name -> node.put(name, 0));
    words(REPOSITORY_FLAGS).forEach(name -> node.put(name, false));
    words(REPOSITORY_NULLS).forEach(node::putNull);
    words("created_at updated_at pushed_at").forEach(name -> with(node, name, LONG_AGO));
    return node.put("name", repository.name())
        .put("full_name", repository.fullName())
        .put("private", !repository.isPublic())
        .put("visibility", repository.isPublic() ? "public" : "private")
        .put("html_url", url(repository.fullName()))
        .put("default_branch", "main")
        .set("owner", user(repository.owner()));
  }

  ObjectNode job(Job job) {
    String repository = job.spec().repository();
    ObjectNode node =
        linked("repos/" + repository + "/actions/jobs/" + job.id(), job.id(), "check_run")
            .put("run_id", job.runId())
            .put("run_attempt", job.attempt())
            .put("run_url", url("repos/" + repository + "/actions/runs/" + job.runId()))
            .put("html_url", url(repository + "/actions/runs/" + job.runId() + "/job/" + job.id()))
            .put("workflow_name", "CI")
            .put("head_branch", "main")
            .put("head_sha", job.commit())
            .put("name", job.spec().name())
            .put("status", job.fate().status);
    with(
        node,
        "conclusion",
        job.fate().conclusion,
        "labels",
        job.spec().labels(),
        "steps",
        List.of());
    if (job.fate() == Fate.FAILED) {
      node.putArray("steps")
          .add(
              object(
                  "name",
                  "Run",
                  "number",
                  1,
                  "status",
                  "completed",
                  "conclusion",
                  "failure",
                  "completed_at",
                  job.changedAt()));
    }
    // GitHub sets started_at while a job is still queued.
    with(
        node,
        "created_at",
        job.createdAt(),
        "started_at",
        job.startedAt() == null ? job.createdAt() : job.startedAt());
    with(node, "completed_at", job.fate().isOver() ? job.changedAt() : null);
    Runner runner = job.runner();
    if (runner == null) {
      words("runner_id runner_name runner_group_id runner_group_name").forEach(node::putNull);
      return node;
    }
    return node.put("runner_id", runner.id())
        .put("runner_name", runner.name())
        .put("runner_group_id", runner.groupId())
        .put(
            "runner_group_name",
            accounts.group(new Scope(runner.scope()), runner.groupId()).orElseThrow().name());
  }

  ObjectNode run(Run run) {
    Repository repository = accounts.repository(run.first().spec().repository());
    String path = repository.fullName() + "/actions/runs/" + run.id();
    ObjectNode node =
        linked("repos/" + path, run.id(), RUN_LINKS)
            .put("html_url", url(path))
            .put("name", "CI")
            .put("display_title", "CI")
            .put("path", ".github/workflows/ci.yml")
            .put("workflow_id", 1)
            .put("run_number", 1)
            .put("run_attempt", run.attempt())
            .put("event", "push")
            .put("head_branch", "main")
            .put("head_sha", run.first().commit())
            .put("status", run.fate().status);
    with(
        node, "conclusion", run.fate().conclusion, "head_commit", null, "pull_requests", List.of());
    with(node, "created_at", run.first().createdAt(), "updated_at", run.changedAt());
    return with(
        node, "repository", repository(repository), "head_repository", repository(repository));
  }

  Notice workflowJob(Job job) {
    Repository repository = accounts.repository(job.spec().repository());
    ObjectNode body =
        object(
            "action",
            job.fate().status,
            "workflow_job",
            job(job),
            "repository",
            repository(repository));
    with(
        body, "organization", organization(repository.owner()), "sender", user(repository.owner()));
    accounts
        .enterpriseOf(repository.organization())
        .ifPresent(enterprise -> body.set("enterprise", enterprise(enterprise.name())));
    return new Notice(
        UUID.randomUUID().toString(),
        "workflow_job",
        job.fate().status,
        job.id(),
        repository.id(),
        body.toString());
  }

  private ObjectNode enterprise(String slug) {
    return with(
        linked("enterprises/" + slug, 1, "avatar html"),
        "slug",
        slug,
        "name",
        slug,
        "created_at",
        LONG_AGO,
        "updated_at",
        LONG_AGO);
  }

  /** An object with an id, its own URL, and a {@code NAME_url} for each of the links. */
  ObjectNode linked(String path, long id, String links) {
    ObjectNode node = object("id", id, "node_id", "N_" + id, "url", url(path));
    words(links).forEach(link -> node.put(link + "_url", url(path + "/" + link)));
    return node;
  }

  private static List<String> words(String text) {
    return List.of(text.split(" ", -1));
  }
}
