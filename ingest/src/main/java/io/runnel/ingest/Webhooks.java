package io.runnel.ingest;

import io.runnel.github.Text;
import io.runnel.ingest.Uploads.Upload;
import io.runnel.schemas.event.JobUpdate;
import io.runnel.schemas.log.Events;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpServerResponse;
import java.util.List;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Takes one request from its headers to its answer. Runs on the server's event loop. */
record Webhooks(
    Context loop,
    List<FleetSources> fleets,
    boolean allowUnsigned,
    Uploads uploads,
    Events events,
    Outcomes outcomes) {
  private static final Logger LOG = LoggerFactory.getLogger(Webhooks.class);
  private static final Pattern PATH = Pattern.compile("/webhook/([^/]+)/?");

  void handle(HttpServerRequest request) {
    if (request.method().equals(HttpMethod.POST)) {
      receive(request);
    } else if (request.method().equals(HttpMethod.GET)
        || request.method().equals(HttpMethod.HEAD)) {
      respond(request, new Outcome(200, "Runnel takes GitHub's webhooks here."));
    } else {
      request.response().putHeader(HttpHeaders.ALLOW, "GET, HEAD, POST");
      respond(request, new Outcome(405, "Send a webhook with POST."));
    }
  }

  private void receive(HttpServerRequest request) {
    String path = String.valueOf(request.path());
    FleetSources named = fleetAt(path);
    FleetSources fleet = named != null ? named : fleets.get(0);
    Delivery delivery = Delivery.of(request.headers());
    Consumer<Outcome> answer =
        outcome -> {
          respond(request, outcome);
          outcomes.note(fleet.name(), delivery.guid(), outcome);
        };
    String announced = request.getHeader(HttpHeaders.CONTENT_LENGTH);
    long length = announced == null ? Uploads.MAX_BODY_BYTES : Long.parseLong(announced.strip());
    Upload upload =
        uploads.begin(
            (int) Math.min(length, Uploads.MAX_BODY_BYTES),
            answer,
            () -> request.connection().close());
    // A refused body is still drained: a sender that is cut off never reads the reason.
    request.handler(upload::append);
    request.exceptionHandler(gone -> upload.abandon());
    request.endHandler(end -> judge(upload, fleet, delivery, answer));

    Outcome refusal =
        named == null
            ? new Outcome(
                404,
                "There is no fleet at "
                    + Text.printable(path)
                    + ". Point the hook at /webhook/ and the name of its fleet.",
                "The path names no fleet. Point the hook at /webhook/ and the name of its fleet.")
            : length > Uploads.MAX_BODY_BYTES ? Uploads.TOO_LARGE : unsigned(fleet, delivery);
    if (refusal != null) {
      upload.refuse(refusal);
    } else if (request.headers().contains(HttpHeaders.EXPECT, HttpHeaders.CONTINUE, true)) {
      request.response().writeContinue();
    }
  }

  private @Nullable FleetSources fleetAt(String path) {
    if (fleets.size() == 1) {
      return fleets.get(0);
    }
    Matcher name = PATH.matcher(path);
    return name.matches()
        ? fleets.stream()
            .filter(fleet -> fleet.name().equals(name.group(1)))
            .findFirst()
            .orElse(null)
        : null;
  }

  private @Nullable Outcome unsigned(FleetSources fleet, Delivery delivery) {
    if (!fleet.hasWebhookSecret()) {
      return allowUnsigned
          ? null
          : new Outcome(
              401,
              "This fleet has no webhook secret, so it takes no webhooks. Set its webhookSecrets.");
    }
    return delivery.claim() != null
        ? null
        : new Outcome(
            401,
            "The delivery has no signature in X-Hub-Signature-256. Give the hook the fleet's webhook secret.");
  }

  private void judge(
      Upload upload, FleetSources fleet, Delivery delivery, Consumer<Outcome> answer) {
    byte[] body = upload.finish();
    if (body == null) {
      return;
    }
    // A large body is checked on a worker, so that it does not hold up the others.
    Future<Delivery.Verdict> judged =
        body.length > Uploads.SMALL_BODY_BYTES
            ? loop.executeBlocking(() -> verdictOn(delivery, body, fleet))
            : Future.succeededFuture(verdictOn(delivery, body, fleet));
    judged.onComplete(
        result -> {
          upload.release();
          if (result.result() instanceof Delivery.Store store) {
            store(fleet, store.update(), answer);
          } else if (result.result() instanceof Delivery.Reply reply) {
            answer.accept(reply.outcome());
          } else {
            answer.accept(fault(result.cause()));
          }
        });
  }

  private static Delivery.Verdict verdictOn(Delivery delivery, byte[] body, FleetSources fleet) {
    try {
      return delivery.judge(body, fleet.webhookSecrets());
    } catch (RuntimeException e) {
      return new Delivery.Reply(fault(e));
    }
  }

  private static Outcome fault(Throwable cause) {
    LOG.error("A delivery could not be checked.", cause);
    return new Outcome(500, "Runnel could not check the delivery. Its log has the cause.");
  }

  private void store(FleetSources fleet, JobUpdate update, Consumer<Outcome> answer) {
    var unused =
        events
            .append(fleet.name(), update)
            .whenComplete(
                (stored, failure) ->
                    loop.runOnContext(
                        back ->
                            answer.accept(
                                failure == null
                                    ? new Outcome(202, "Stored: " + Appender.describe(update) + ".")
                                    : new Outcome(
                                        503,
                                        "Kafka did not confirm within 8 seconds that "
                                            + Appender.describe(update)
                                            + ". Check Kafka, then redeliver it, or let pull recover it.",
                                        "Kafka did not confirm a delivery within 8 seconds. Check Kafka, then redeliver it, or let pull recover it."))));
  }

  private static void respond(HttpServerRequest request, Outcome outcome) {
    HttpServerResponse response = request.response();
    if (!response.closed()) {
      response
          .setStatusCode(outcome.status())
          .putHeader(HttpHeaders.CONTENT_TYPE, "text/plain; charset=utf-8")
          .putHeader("X-Content-Type-Options", "nosniff")
          .end(outcome.reason() + "\n");
    }
  }
}
