package io.runnel.sandbox.github;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.vertx.core.http.HttpServerRequest;
import java.time.Duration;
import java.time.Instant;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Matcher;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The service behind scale sets, and the chain of tokens that leads to it from the REST API. */
final class ActionsService {
  private static final Logger LOG = LoggerFactory.getLogger(ActionsService.class);
  private static final Duration REGISTRATION_LIFETIME = Duration.ofHours(1);

  private final String url;
  private final ScaleSets sets;
  private final SetRoutes setRoutes;
  private final SessionRoutes sessions;

  ActionsService(String url, Accounts accounts, Jobs jobs) {
    this.url = url;
    this.sets = jobs.scaleSets();
    this.setRoutes = new SetRoutes(accounts, sets, jobs.runners());
    this.sessions = new SessionRoutes(url, sets, jobs, setRoutes);
  }

  Reply createRegistrationToken(Request request) {
    String token = sets.registrationTokens.issue(request.scope(), REGISTRATION_LIFETIME);
    return new Reply(
        201, Json.object("token", token, "expires_at", Instant.now().plus(REGISTRATION_LIFETIME)));
  }

  CompletableFuture<Reply> serve(
      Call call, Matcher path, HttpServerRequest http, String body, @Nullable Fault fault) {
    http.response().putHeader("ActivityId", UUID.randomUUID().toString());
    try {
      if (fault instanceof Fault.Status status) {
        throw new ServiceRefusal(status.code(), "Exception", "The stand-in was told to fail.");
      } else if (fault instanceof Fault.RetryAfter retry) {
        http.response().putHeader("Retry-After", Long.toString(retry.pause().toSeconds()));
        throw new ServiceRefusal(429, "RequestBlockedException", "Too many requests.");
      } else if (fault instanceof Fault.Race race) {
        race.winner().run();
      }
      var request = new ServiceRequest(sets, path, http, body);
      synchronized (sets.lock) {
        return call == Call.POLL ? sessions.poll(request) : completedFuture(route(call, request));
      }
    } catch (ServiceRefusal refusal) {
      return completedFuture(refusal.reply());
    } catch (RuntimeException e) {
      LOG.error("The stand-in GitHub failed on {}", http.path(), e);
      return completedFuture(Reply.error(500, e.toString()));
    }
  }

  private Reply route(Call call, ServiceRequest request) {
    return switch (call) {
      case CREATE_ADMIN_TOKEN -> createAdminToken(request);
      case FIND_SET_GROUPS -> setRoutes.groups(request);
      case FIND_SETS -> setRoutes.find(request);
      case GET_SET -> setRoutes.get(request);
      case CREATE_SET -> setRoutes.create(request);
      case UPDATE_SET -> setRoutes.update(request);
      case DELETE_SET -> setRoutes.delete(request);
      case CREATE_SET_RUNNER -> setRoutes.createRunner(request);
      case FIND_SET_RUNNERS -> setRoutes.findRunners(request);
      case GET_SET_RUNNER -> setRoutes.getRunner(request);
      case DELETE_SET_RUNNER -> setRoutes.deleteRunner(request);
      case OPEN_SESSION -> sessions.open(request);
      case REFRESH_SESSION -> sessions.refresh(request);
      case CLOSE_SESSION -> sessions.close(request);
      case ACKNOWLEDGE -> sessions.acknowledge(request);
      case ACQUIRE -> sessions.acquire(request);
      case LIST_ACQUIRABLE -> sessions.acquirable(request);
      default -> throw new IllegalArgumentException(call + " is the REST API's");
    };
  }

  private Reply createAdminToken(ServiceRequest request) {
    Scope scope = request.subject(sets.registrationTokens).orElse(null);
    if (scope == null) {
      return Reply.error(401, "Bad credentials");
    }
    String page = url + "/" + (scope.isEnterprise() ? scope.path() : scope.name());
    if (!request.required("url").equalsIgnoreCase(page)
        || !request.required("runner_event").equals("register")) {
      return Reply.error(404, "Not Found");
    }
    String token = sets.adminTokens.issue(scope, sets.habits().adminTokenLifetime);
    return Reply.ok(Json.object("url", url + "/rest", "token", token));
  }
}
