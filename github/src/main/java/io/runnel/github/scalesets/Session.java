package io.runnel.github.scalesets;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.runnel.github.GitHubException;
import io.runnel.github.ScaleSetException.Problem;
import io.runnel.github.ServiceAccess.Admission;
import io.runnel.schemas.Internal;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The one right to read a set's queue. No call blocks or holds a thread while it waits, so what is
 * chained to a future must not block either. Futures fail with {@link GitHubException}. A queue
 * token that is refused is replaced once, by {@link #refresh}.
 */
@Internal
public final class Session {
  /** GitHub holds a poll for about 50 seconds, and has been seen to hold one for 88. */
  public static final Duration POLL_DEADLINE = Duration.ofMinutes(2);

  private record Wish(String ownerName) {}

  private record Opened(UUID sessionId) {}

  private record Granted(
      @Nullable String messageQueueUrl,
      @Nullable String messageQueueAccessToken,
      Statistics statistics) {}

  private record Won(Integer count, @Nullable List<Long> value) implements Reply.Counted<Long> {}

  /** Jobs are acquired at the service's address, but with the queue's token. */
  private record Grant(Admission queue, Admission acquiring, Statistics statistics) {}

  private final Service service;
  private final long setId;
  private final UUID id;
  private volatile Grant grant;

  private Session(Service service, long setId, UUID id, Grant grant) {
    this.service = service;
    this.setId = setId;
    this.id = id;
    this.grant = grant;
  }

  static CompletableFuture<Session> open(Service service, long setId, String owner) {
    Request request =
        Request.of("open_session", "listen to " + describe(service, setId), "POST", path(setId))
            .sending(new Wish(owner));
    return service
        .send(request)
        .thenCompose(
            reply -> {
              if (reply.status() == 409) {
                throw reply.failure(Problem.SESSION_TAKEN);
              }
              UUID id = reply.as(Opened.class).sessionId();
              try {
                return completedFuture(new Session(service, setId, id, grantOf(service, reply)));
              } catch (GitHubException unusable) {
                // It is open all the same, and would keep the next attempt out.
                return close(service, setId, id)
                    .<Session>handle(
                        (closed, failure) -> {
                          throw unusable;
                        });
              }
            });
  }

  static CompletableFuture<Void> close(Service service, long setId, UUID id) {
    String purpose = "close a session of " + describe(service, setId);
    return service
        .send(Request.of("close_session", purpose, "DELETE", path(setId) + "/" + id))
        .thenAccept(
            reply -> {
              if (!reply.names("SessionExpired") && !reply.names("NotFound")) {
                reply.expect(204);
              }
            });
  }

  /** With this, a successor can close the session instead of waiting for it to end. */
  public UUID id() {
    return id;
  }

  /** As of its opening or its last refresh. */
  public Statistics statistics() {
    return grant.statistics();
  }

  /**
   * Waits for a message, and is empty if GitHub has none for a while. Cancelling it drops the
   * connection.
   *
   * @param after the id of the set's last message that was dealt with, or 0
   * @param capacity how many jobs the set can hold in all. 0 is sent as 1, because a job that
   *     queues during 0 may never be offered.
   * @param deadline when to give up on a connection that has fallen silent
   */
  public CompletableFuture<Optional<Message>> poll(long after, int capacity, Duration deadline) {
    Request request =
        request("poll_messages", "wait for a message of ", "GET", "")
            .waiting(
                deadline, Map.of("X-ScaleSetMaxCapacity", Integer.toString(Math.max(1, capacity))));
    return onQueue(
        after > 0 ? request.with("lastMessageId", after) : request,
        Grant::queue,
        reply -> reply.status() == 202 ? Optional.empty() : Optional.of(Envelopes.read(reply)));
  }

  /** Removes a message for good. */
  public CompletableFuture<Void> acknowledge(long messageId) {
    return onQueue(
            request("acknowledge_message", "delete a message of ", "DELETE", "/" + messageId),
            Grant::queue,
            reply -> reply)
        .thenAccept(reply -> reply.expect(204));
  }

  /** Asks for jobs that are available, and gives the request ids won. None can be given back. */
  public CompletableFuture<List<Long>> acquire(List<Long> requestIds) {
    if (requestIds.isEmpty()) {
      return completedFuture(List.of());
    }
    String path = Service.SETS + "/" + setId + "/acquirejobs";
    Request request =
        request("acquire_jobs", "acquire jobs for ", "POST", path)
            .with("api-version", Service.VERSION)
            .sending(requestIds);
    return onQueue(request, Grant::acquiring, reply -> reply.list(Won.class));
  }

  /** Takes a new queue token, and gives the current statistics, which an empty poll does not. */
  public CompletableFuture<Statistics> refresh() {
    return service
        .send(request("refresh_session", "renew the session of ", "PATCH", path(setId) + "/" + id))
        .thenApply(
            reply -> {
              if (reply.status() == 404 && !reply.names("RunnerScaleSetNotFound")) {
                throw reply.failure(Problem.SESSION_LOST);
              }
              Grant fresh = grantOf(service, reply);
              grant = fresh;
              return fresh.statistics();
            });
  }

  /** Lets another listen at once. Messages that were not acknowledged are kept for it. */
  public CompletableFuture<Void> close() {
    return close(service, setId, id);
  }

  private <T> CompletableFuture<T> onQueue(
      Request request, Function<Grant, Admission> route, Function<Reply, T> read) {
    var over = new CompletableFuture<Void>();
    return Service.cancelling(
        over,
        attempt(request, route, over)
            .thenCompose(
                reply ->
                    reply.status() == 401
                        ? refresh().thenCompose(fresh -> attempt(request, route, over))
                        : completedFuture(reply))
            .thenApply(read));
  }

  private CompletableFuture<Reply> attempt(
      Request request, Function<Grant, Admission> route, CompletableFuture<Void> over) {
    CompletableFuture<Reply> reply = service.exchange(request, route.apply(grant));
    var unused = Service.cancelling(reply, over);
    return reply;
  }

  private static Grant grantOf(Service service, Reply reply) {
    Granted granted = reply.as(Granted.class);
    String url = granted.messageQueueUrl();
    String token = granted.messageQueueAccessToken();
    Admission queue = url == null || token == null ? null : service.access().admission(url, token);
    if (queue == null) {
      throw reply.unusable("names no queue that can be used");
    }
    return new Grant(
        queue, new Admission(reply.admission().url(), queue.token()), granted.statistics());
  }

  private Request request(String operation, String purpose, String method, String path) {
    return Request.of(operation, purpose + describe(service, setId), method, path);
  }

  private static String path(long setId) {
    return Service.SETS + "/" + setId + "/sessions";
  }

  private static String describe(Service service, long setId) {
    return "scale set " + setId + " of the " + service.scope();
  }

  @Override
  public String toString() {
    return "session " + id + " of " + describe(service, setId);
  }
}
