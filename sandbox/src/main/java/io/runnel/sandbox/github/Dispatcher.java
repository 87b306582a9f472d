package io.runnel.sandbox.github;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpServerResponse;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Matcher;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tools.jackson.databind.JsonNode;

/** What every call goes through: routing, faults, authentication, rate limits and ETags. */
record Dispatcher(
    Accounts accounts,
    Credentials credentials,
    RateLimits limits,
    Calls calls,
    RunnerRoutes runners,
    HookRoutes hooks,
    JobRoutes jobs,
    Checks checks,
    AppRoutes app,
    ActionsService service) {
  private static final Logger LOG = LoggerFactory.getLogger(Dispatcher.class);
  private static final Set<String> VERSIONS = Set.of("2022-11-28", "2026-03-10");

  /** The Actions service may begin an answer with it. */
  private static final String BYTE_ORDER_MARK = "\uFEFF";

  void handle(HttpServerRequest http, String body) {
    for (Call call : Call.values()) {
      Matcher path = call.path.matcher(http.path());
      if (call.method.equals(http.method().name()) && path.matches()) {
        Fault fault = calls.arrive(call).orElse(null);
        if (fault instanceof Fault.Answer answer) {
          calls.answered(call, answer.code());
          http.response().setStatusCode(answer.code()).end(answer.body());
          return;
        }
        if (fault instanceof Fault.Silence) {
          return;
        }
        // The admin token is asked of the REST API, but not with its credentials.
        CompletableFuture<Reply> served =
            call.isRest() && call != Call.CREATE_ADMIN_TOKEN
                ? CompletableFuture.completedFuture(serve(call, path, http, body, fault))
                : service.serve(call, path, http, body, fault);
        var unused =
            served.thenAccept(
                reply -> {
                  calls.answered(call, reply.status());
                  if (fault instanceof Fault.LostReply) {
                    http.connection().close();
                  } else if (!http.response().closed()) {
                    write(http.response(), reply, call.isRest() ? "" : BYTE_ORDER_MARK);
                  }
                });
        return;
      }
    }
    calls.unknown(http.method() + " " + http.path());
    write(http.response(), Reply.error(404, "Not Found"), "");
  }

  private Reply serve(
      Call call, Matcher path, HttpServerRequest http, String body, @Nullable Fault fault) {
    try {
      checkHeaders(http);
      var request =
          new Request(
              call, path, http, body, credentials.identify(http.getHeader("Authorization")));
      try {
        if (fault instanceof Fault.Status status) {
          throw new Refusal(status.code(), "The stand-in was told to fail this call");
        } else if (fault instanceof Fault.RetryAfter retry) {
          limits.bar(request.credential(), retry.pause());
        } else if (fault instanceof Fault.Race race) {
          race.winner().run();
        }
        return metered(request);
      } finally {
        limits.describe(request.credential(), call, http.response().headers());
      }
    } catch (Refusal refusal) {
      return Reply.error(refusal.status, refusal.getMessage());
    } catch (RuntimeException e) {
      LOG.error("The stand-in GitHub failed on {}", http.path(), e);
      return Reply.error(500, e.toString());
    }
  }

  private Reply metered(Request request) {
    limits.admit(request.credential(), request.call(), request.http().response().headers());
    boolean free = request.call() == Call.GET_RATE_LIMIT;
    try {
      authorize(request);
      Reply reply = route(request);
      if (request.call().method.equals("GET") && isUnchanged(request.http(), reply)) {
        free = true;
        return new Reply(304, null);
      }
      return reply;
    } finally {
      if (!free) {
        limits.charge(request.credential(), request.call());
      }
    }
  }

  private Reply route(Request request) {
    return switch (request.call()) {
      case CREATE_RUNNER -> runners.create(request);
      case LIST_RUNNERS -> runners.list(request);
      case GET_RUNNER -> runners.get(request);
      case DELETE_RUNNER -> runners.delete(request);
      case LIST_GROUPS -> runners.groups(request);
      case LIST_GROUP_REPOSITORIES -> runners.groupRepositories(request);
      case LIST_GROUP_ORGANIZATIONS -> runners.groupOrganizations(request);
      case LIST_HOOKS -> hooks.list(request);
      case GET_HOOK -> hooks.get(request);
      case GET_HOOK_CONFIG -> hooks.config(request);
      case LIST_DELIVERIES -> hooks.deliveries(request);
      case GET_DELIVERY -> hooks.delivery(request);
      case REDELIVER -> hooks.redeliver(request);
      case GET_REPOSITORY -> jobs.repository(request);
      case LIST_RUNS -> jobs.runs(request);
      case GET_RUN -> jobs.run(request);
      case LIST_JOBS -> jobs.jobsOfRun(request);
      case GET_JOB -> jobs.job(request);
      case RERUN_JOB -> jobs.rerunJob(request);
      case RERUN_FAILED_JOBS -> jobs.rerunFailedJobs(request);
      case CREATE_CHECK -> checks.create(request);
      case UPDATE_CHECK -> checks.update(request);
      case LIST_CHECKS -> checks.list(request);
      case GET_APP -> app.get();
      case LIST_INSTALLATIONS -> app.installations(request);
      case GET_INSTALLATION -> app.installation(request);
      case CREATE_TOKEN -> app.createToken(request);
      case LIST_INSTALLATION_REPOSITORIES -> app.repositories(request);
      case CREATE_REGISTRATION_TOKEN -> service.createRegistrationToken(request);
      case GET_RATE_LIMIT -> {
        JsonNode quota = limits.quota(request.credential(), request.call());
        yield Reply.ok(
            Json.object("rate", quota, "resources", Json.object("core", quota, "search", quota)));
      }
      default -> throw new IllegalArgumentException(request.call() + " is the Actions service's");
    };
  }

  private void authorize(Request request) {
    if (request.path().group("scope").isEmpty()) {
      return;
    }
    Scope scope = request.scope();
    Credential credential = request.credential();
    boolean needsJwt = scope.equals(Scope.APP) || request.call() == Call.GET_INSTALLATION;
    if (needsJwt != credential.equals(Credential.APP)) {
      throw new Refusal(
          401, needsJwt ? "A JSON web token could not be decoded" : "Bad credentials");
    }
    if (accounts.isHidden(scope)) {
      throw Refusal.notFound();
    }
    if (credential.kind() == Credential.Kind.INSTALLATION
        && (scope.isEnterprise() || !scope.owner().equals(credential.owner()))) {
      throw new Refusal(403, "Resource not accessible by integration");
    }
  }

  private static void checkHeaders(HttpServerRequest http) {
    if (http.getHeader("User-Agent") == null) {
      throw new Refusal(403, "Please make sure your request has a User-Agent header");
    }
    String version = http.getHeader("X-GitHub-Api-Version");
    if (version != null && !VERSIONS.contains(version)) {
      throw new Refusal(400, "The version " + version + " is not supported");
    }
  }

  // As on GitHub, an ETag holds only for the token that it was given to.
  private static boolean isUnchanged(HttpServerRequest http, Reply reply) {
    String tag =
        "W/\""
            + UUID.nameUUIDFromBytes(
                (http.getHeader("Authorization") + reply.body()).getBytes(UTF_8))
            + "\"";
    http.response().putHeader("ETag", tag);
    return tag.equals(http.getHeader("If-None-Match"));
  }

  private static void write(HttpServerResponse response, Reply reply, String prefix) {
    response.setStatusCode(reply.status());
    JsonNode body = reply.body();
    if (body == null) {
      response.end();
    } else {
      response.putHeader("Content-Type", "application/json; charset=utf-8").end(prefix + body);
    }
  }
}
