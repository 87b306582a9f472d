package io.runnel.sandbox.github;

import static io.runnel.sandbox.github.Reply.DONE;
import static io.runnel.sandbox.github.Reply.list;

import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import tools.jackson.databind.JsonNode;

/** The Actions service's sessions, and the queue that each leads to. */
record SessionRoutes(String url, ScaleSets sets, Jobs jobs, SetRoutes setRoutes) {

  Reply open(ServiceRequest request) {
    return render(request.set().openSession(request.required("ownerName")));
  }

  Reply refresh(ServiceRequest request) {
    Session session = named(request).orElseThrow(() -> expired(404));
    session.touch();
    return render(session);
  }

  Reply close(ServiceRequest request) {
    named(request).orElseThrow(() -> expired(400)).set.endSession();
    return DONE;
  }

  CompletableFuture<Reply> poll(ServiceRequest request) {
    Session session = queued(request);
    long cursor = request.query("lastMessageId").map(SessionRoutes::number).orElse(0);
    String capacity = request.http().getHeader("X-ScaleSetMaxCapacity");
    session.set.capacity = capacity == null ? Integer.MAX_VALUE : number(capacity);

    var reply = new CompletableFuture<Reply>();
    session.park(reply, cursor);
    request.http().response().closeHandler(gone -> reply.complete(Session.NOTHING));
    sets.after(sets.habits().pollHold, () -> reply.complete(Session.NOTHING));
    jobs.assign();
    session.set.deliver();
    return reply;
  }

  Reply acknowledge(ServiceRequest request) {
    queued(request).set.messages.acknowledge(request.id());
    return DONE;
  }

  Reply acquire(ServiceRequest request) {
    if (!acquires()) {
      return new Reply(404, null);
    }
    HostedSet set = request.session().set;
    if (set.id() != request.id()) {
      throw ServiceRefusal.badToken();
    }
    List<Long> wanted = request.json().valueStream().map(JsonNode::asLong).toList();
    return list(sets.assignments.acquire(set, wanted));
  }

  Reply acquirable(ServiceRequest request) {
    List<? extends JsonNode> offers =
        request.set().offered.values().stream()
            .map(offer -> offer.available(jobs.get(offer.job())))
            .toList();
    return offers.isEmpty() ? DONE : list(offers);
  }

  private Session queued(ServiceRequest request) {
    Session session = request.session();
    if (acquires() && request.query("sessionId").filter(session.id::equals).isEmpty()) {
      throw ServiceRefusal.badArgument("The queue's URL has lost its query.");
    }
    session.touch();
    return session;
  }

  private static Optional<Session> named(ServiceRequest request) {
    return request.set().session().filter(live -> live.id.equals(request.path().group("session")));
  }

  private Reply render(Session session) {
    Habits habits = sets.habits();
    // The queue URLs of older servers have a query.
    String queue = url + "/scalesets/message" + (acquires() ? "?sessionId=" + session.id : "");
    return Reply.ok(
        Json.object("statistics", session.set.toldStatistics())
            .put("sessionId", session.id)
            .put("ownerName", session.owner)
            .put("messageQueueUrl", habits.omitsQueueUrl ? "" : queue)
            .put(
                "messageQueueAccessToken",
                sets.queueTokens.issue(session, habits.queueTokenLifetime))
            .set("runnerScaleSet", setRoutes.render(session.set)));
  }

  private boolean acquires() {
    return sets.habits().flavour == Habits.Flavour.ACQUIRING;
  }

  private static int number(String text) {
    try {
      return Integer.parseInt(text);
    } catch (NumberFormatException e) {
      throw ServiceRefusal.badArgument(text + " is not a number.");
    }
  }

  private static ServiceRefusal expired(int status) {
    return new ServiceRefusal(
        status, "RunnerScaleSetSessionExpiredException", "The session has expired.");
  }
}
