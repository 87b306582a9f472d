package io.runnel.github.scalesets;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.runnel.github.GitHubException;
import io.runnel.github.ServiceAccess;
import io.runnel.github.ServiceAccess.Admission;
import io.runnel.schemas.Scope;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;

/** Sends one scope's requests. */
record Service(ServiceAccess access, Scope scope) {
  static final String SETS = "/_apis/runtime/runnerscalesets";
  static final String VERSION = "6.0-preview";

  /** As {@link #send}, and waits. */
  Reply call(Request request) {
    return await(request.purpose(), send(request));
  }

  static <T> T await(String purpose, CompletableFuture<T> result) {
    try {
      return result.get();
    } catch (ExecutionException e) {
      throw e.getCause() instanceof RuntimeException cause ? cause : new IllegalStateException(e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new GitHubException(0, "Could not " + purpose + ": interrupted.");
    }
  }

  /** With the admin token, and once more with a new one if that is refused. */
  CompletableFuture<Reply> send(Request request) {
    Request versioned = request.with("api-version", VERSION);
    return access
        .admin(scope)
        .thenCompose(admin -> exchange(versioned, admin))
        .thenCompose(
            reply -> {
              if (reply.status() != 401) {
                return completedFuture(reply);
              }
              access.refused(scope, reply.admission());
              return access.admin(scope).thenCompose(admin -> exchange(versioned, admin));
            });
  }

  /** One attempt. Cancelling it drops the connection. */
  CompletableFuture<Reply> exchange(Request request, Admission admission) {
    HttpRequest.Builder http =
        HttpRequest.newBuilder()
            .header("Accept", "application/json; api-version=" + VERSION)
            .header("Content-Type", "application/json")
            .header("User-Agent", "runnel")
            .header("Authorization", "Bearer " + admission.token())
            .method(
                request.method(),
                request.body() == null
                    ? BodyPublishers.noBody()
                    : BodyPublishers.ofByteArray(Reply.MAPPER.writeValueAsBytes(request.body())));
    request.headers().forEach(http::header);
    var sent = access.send(request.below(admission.url()), http, request.deadline());
    return cancelling(
        sent,
        sent.handle(
            (response, failure) -> {
              if (failure != null) {
                access.count(request.operation(), "failed");
                throw new GitHubException(
                    0, "Could not " + request.purpose() + ": " + failure.getMessage() + ".");
              }
              access.count(request.operation(), Integer.toString(response.statusCode()));
              return new Reply(request, admission, response);
            }));
  }

  /** Returns {@code result}, whose end cancels {@code work}: futures do not do that themselves. */
  static <T> CompletableFuture<T> cancelling(
      CompletableFuture<?> work, CompletableFuture<T> result) {
    var unused = result.whenComplete((value, failure) -> work.cancel(true));
    return result;
  }
}
