package io.runnel.sandbox.github;

import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Holds the stand-in's answers against GitHub's OpenAPI description. */
class OpenApiTest {
  private static OpenApiDescription description;

  private final StandInGitHub github = StandInGitHub.start();
  private final Rest person = new Rest(github);

  @BeforeAll
  static void readDescription() {
    String folder = System.getenv().getOrDefault("RUNNEL_GITHUB_OPENAPI", "");
    assumeFalse(
        folder.isEmpty(),
        "npm install --prefix DIR @octokit/openapi@24.0.0, then export RUNNEL_GITHUB_OPENAPI=DIR/node_modules/@octokit/openapi");
    // Enterprise Cloud's description is github.com's plus the enterprise routes.
    description = OpenApiDescription.read(Path.of(folder, "generated", "ghec.json"));
  }

  @AfterEach
  void stop() {
    github.close();
  }

  @Test
  void everyKindOfCallIsAnsweredAsDescribed() throws Exception {
    Rest app = person.asApp(github, ofMinutes(9));
    checkHooks(app);
    checkRunners();
    checkJobs();
    checkReruns();
    checkGroups();
    checkApp(app);
    check(person, "GET", "/rate_limit", 200);

    // GitHub does not describe the call for an admin token.
    assertThat(github.calls().counts())
        .containsOnlyKeys(
            Stream.of(Call.values())
                .filter(call -> call.isRest() && call != Call.CREATE_ADMIN_TOKEN)
                .toList());
  }

  @Test
  void everyWorkflowJobPayloadIsAsDescribed() {
    github.accounts().addEnterprise("acme-inc", "acme");
    Hook hook = github.addHook("orgs/acme");
    github.runners().connect(github.runners().register("orgs/acme", "r1", "self-hosted").id());
    long job = github.jobs().queue(JobSpec.of("acme/app", "self-hosted").needingApproval());
    github.jobs().approve(job);
    github.jobs().finish(job);
    github.jobs().cancel(github.jobs().queue(JobSpec.of("acme/app", "self-hosted")));
    await().until(hook::isQuiet);

    assertThat(hook.deliveries())
        .hasSize(6)
        .allSatisfy(
            row ->
                assertThat(
                        description.faultsOfWorkflowJob(Json.MAPPER.readTree(row.notice().body())))
                    .isEmpty());
  }

  @Test
  void aWrongAnswerIsCaught() {
    long id = github.jobs().queue(JobSpec.of("acme/app", "self-hosted"));
    String path = "/repos/acme/app/actions/jobs/" + id;
    ObjectNode job = person.get(path).json().asObject();

    assertThat(description.faultsOf("GET", path, 200, job)).isEmpty();
    assertThat(description.faultsOf("GET", path, 201, job)).isNotEmpty();
    assertThat(description.faultsOf("GET", path + "/steps", 200, job)).isNotEmpty();
    assertThat(
            List.of(
                job.deepCopy().put("id", "7"),
                job.deepCopy().put("status", "running"),
                job.deepCopy().put("created_at", "yesterday"),
                job.deepCopy().putNull("name"),
                job.deepCopy().without("labels")))
        .allSatisfy(
            wrong -> assertThat(description.faultsOf("GET", path, 200, wrong)).isNotEmpty());
  }

  private void checkRunners() {
    for (String scope : List.of("repos/acme/app", "orgs/acme", "enterprises/acme-inc")) {
      String runners = "/" + scope + "/actions/runners";
      long id =
          check("POST", runners + "/generate-jitconfig", person.createRunner(scope, "r1"), 201)
              .at("/runner/id")
              .asLong();
      check("POST", runners + "/generate-jitconfig", person.createRunner(scope, "r1"), 409);
      check("POST", runners + "/generate-jitconfig", person.createRunner(scope, ""), 422);
      check(person, "POST", runners + "/registration-token", 201);
      check(person, "GET", runners, 200);
      check(person, "GET", runners + "/" + id, 200);
      check(person, "DELETE", runners + "/" + id, 204);
    }
    long busy = github.runners().register("orgs/acme", "busy", "large").id();
    github.runners().connect(busy);
    github.jobs().queue(JobSpec.of("acme/app", "large"));
    check(person, "DELETE", "/orgs/acme/actions/runners/" + busy, 422);
  }

  private void checkGroups() {
    long builders = github.accounts().putGroup("orgs/acme", "builders", "acme/app");
    long shared = github.accounts().putGroup("enterprises/acme-inc", "shared", "acme");
    check(person, "GET", "/orgs/acme/actions/runner-groups", 200);
    check(person, "GET", "/orgs/acme/actions/runner-groups/" + builders + "/repositories", 200);
    check(person, "GET", "/enterprises/acme-inc/actions/runner-groups", 200);
    check(
        person,
        "GET",
        "/enterprises/acme-inc/actions/runner-groups/" + shared + "/organizations",
        200);
  }

  private void checkJobs() {
    check(person, "GET", "/repos/acme/app", 200);
    check(person, "GET", "/repos/acme/app/actions/runs", 200);
    for (Job job : github.jobs().all()) {
      check(person, "GET", "/repos/acme/app/actions/jobs/" + job.id(), 200);
      for (String part : List.of("", "/jobs", "/attempts/1/jobs")) {
        check(person, "GET", "/repos/acme/app/actions/runs/" + job.runId() + part, 200);
      }
    }
  }

  private void checkReruns() {
    long first = github.jobs().queue(JobSpec.of("acme/app", "none"));
    String job = "/repos/acme/app/actions/jobs/" + first + "/rerun";
    String run = "/repos/acme/app/actions/runs/" + github.jobs().get(first).runId();
    check(person, "POST", job, 403);
    github.jobs().cancel(first);
    check(person, "POST", job, 201);
    github.jobs().cancel(first + 1);
    check(person, "POST", job, 403);
    check(person, "POST", run + "/rerun-failed-jobs", 201);
    assertThat(check(person, "GET", run, 200).path("run_attempt").asInt()).isEqualTo(3);
  }

  private void checkHooks(Rest app) {
    for (String scope : List.of("repos/acme/app", "orgs/acme", "app")) {
      Hook hook = github.addHook(scope);
      hook.ping();
      github.jobs().cancel(github.jobs().queue(JobSpec.of("acme/app", "self-hosted")));
      await().until(hook::isQuiet);
      boolean ofApp = scope.equals("app");
      Rest caller = ofApp ? app : person;
      String path = ofApp ? "/app/hook" : "/" + scope + "/hooks/" + hook.id();
      if (!ofApp) {
        check(caller, "GET", "/" + scope + "/hooks", 200);
        check(caller, "GET", path, 200);
      }
      check(caller, "GET", path + "/config", 200);
      long row = check(caller, "GET", path + "/deliveries", 200).at("/0/id").asLong();
      check(caller, "GET", path + "/deliveries/" + row, 200);
      check(caller, "POST", path + "/deliveries/" + row + "/attempts", 202);
    }
  }

  private void checkApp(Rest app) {
    check(app, "GET", "/app", 200);
    check(app, "GET", "/app/installations", 200);
    check(app, "GET", "/repos/acme/app/installation", 200);
    long id = check(app, "GET", "/orgs/acme/installation", 200).path("id").asLong();
    String token =
        check(app, "POST", "/app/installations/" + id + "/access_tokens", 201)
            .path("token")
            .asString();
    Rest installation = new Rest(github, token);
    check(installation, "GET", "/installation/repositories", 200);
    String checks = "/repos/acme/app/check-runs";
    String body = "{\"name\": \"a\", \"head_sha\": \"abc\"}";
    assertThat(person.send("POST", checks, body).status()).isEqualTo(403);
    check("POST", checks, installation.send("POST", checks, body), 201);
    check(
        "PATCH",
        checks + "/1",
        installation.send("PATCH", checks + "/1", "{\"conclusion\": \"neutral\"}"),
        200);
    check(installation, "GET", "/repos/acme/app/commits/abc/check-runs", 200);
  }

  private static JsonNode check(Rest caller, String method, String path, int status) {
    return check(method, path, caller.send(method, path, ""), status);
  }

  private static JsonNode check(String method, String path, Rest.Answer answer, int status) {
    assertThat(answer.status()).as("%s %s", method, path).isEqualTo(status);
    assertThat(description.faultsOf(method, path, status, answer.json()))
        .as("%s %s", method, path)
        .isEmpty();
    return answer.json();
  }
}
