package io.runnel.ingest;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.runnel.github.PayloadException;
import io.runnel.github.Payloads;
import io.runnel.github.Text;
import io.runnel.schemas.Sha256;
import io.runnel.schemas.event.JobUpdate;
import io.vertx.core.MultiMap;
import java.net.URLDecoder;
import java.util.List;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** What the headers of one webhook claim. None of them is signed. */
record Delivery(@Nullable String guid, @Nullable String event, @Nullable Claim claim) {
  private static final Pattern FORM_FIELD = Pattern.compile("(?:^|&)payload=([^&]*)");

  /** The strongest signature that was sent. If it is wrong, a weaker one does not help. */
  record Claim(Signature kind, String value) {}

  /** What is to be done with a delivery. */
  sealed interface Verdict {}

  /** Store it, and answer once it is durable. */
  record Store(JobUpdate update) implements Verdict {}

  /** Answer at once. */
  record Reply(Outcome outcome) implements Verdict {
    Reply(int status, String reason) {
      this(new Outcome(status, reason));
    }
  }

  static Delivery of(MultiMap headers) {
    String guid = headers.get("X-GitHub-Delivery");
    return new Delivery(
        guid == null || guid.isBlank() ? null : Text.printable(guid),
        headers.get("X-GitHub-Event"),
        claimOf(headers));
  }

  private static @Nullable Claim claimOf(MultiMap headers) {
    for (Signature kind : Signature.values()) {
      String value = headers.get(kind.header());
      if (value != null) {
        return new Claim(kind, value);
      }
    }
    return null;
  }

  /** Parses nothing before the signature has been checked. With no secrets, none is asked for. */
  Verdict judge(byte[] body, List<Supplier<String>> secrets) {
    if (!secrets.isEmpty() && !isSignedBy(secrets, body)) {
      return new Reply(
          401,
          "The signature matches none of the fleet's webhook secrets. Give the hook and the fleet the same secret, and let no proxy change the body.");
    }
    if (event == null) {
      return new Reply(400, "The header X-GitHub-Event is missing. Send it as workflow_job.");
    }
    if (event.equals("ping")) {
      return new Reply(200, "pong");
    }
    if (!event.equals("workflow_job")) {
      return new Reply(
          200,
          "Ignored: Runnel needs only workflow_job events, and this is "
              + Text.printable(event)
              + ".");
    }
    try {
      return Payloads.read(jsonOf(body), JobUpdate.Source.WEBHOOK, guid, Sha256.of(body))
          .<Verdict>map(Store::new)
          .orElseGet(
              () ->
                  new Reply(
                      200,
                      "Ignored: the action is not queued, waiting, in_progress or completed."));
    } catch (PayloadException e) {
      return new Reply(
          new Outcome(
              400,
              String.valueOf(e.getMessage()),
              "The body is not a workflow_job payload, or is beyond a limit. The answer to the delivery, and ingest's log, say why."));
    }
  }

  private boolean isSignedBy(List<Supplier<String>> secrets, byte[] body) {
    for (Supplier<String> secret : secrets) {
      if (claim != null && claim.kind().matches(claim.value(), secret.get(), body)) {
        return true;
      }
    }
    return false;
  }

  /** Goes by the body and not by its Content-Type, since curl calls any body a form. */
  private static byte[] jsonOf(byte[] body) {
    if (body.length == 0 || !Character.isLetter(body[0])) {
      return body;
    }
    Matcher field = FORM_FIELD.matcher(new String(body, UTF_8));
    if (!field.find()) {
      throw new PayloadException("The body is neither JSON nor a form with the field payload.");
    }
    try {
      return URLDecoder.decode(field.group(1), UTF_8).getBytes(UTF_8);
    } catch (IllegalArgumentException e) {
      throw new PayloadException("The form's field payload is not correctly percent-encoded.");
    }
  }
}
