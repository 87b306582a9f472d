package io.runnel.ingest;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.runnel.github.Deliveries;
import io.runnel.github.Endpoint;
import io.runnel.github.PayloadException;
import io.runnel.github.Text;
import io.runnel.github.Transport;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Posts pulled deliveries as GitHub would have: with its headers, and signed. */
final class Relay {
  private static final Logger LOG = LoggerFactory.getLogger(Relay.class);

  /** These speak of the one delivery. */
  private static final Set<Integer> REFUSALS_OF_THE_BODY = Set.of(400, 413, 422);

  /** A firewall's and ARC's, which may. Any other refusal would meet the next one too. */
  private static final Set<Integer> UNCLEAR_REFUSALS = Set.of(403, 500);

  private final Endpoint to;
  private final Transport transport;
  private final @Nullable Supplier<String> secret;

  Relay(Endpoint to, @Nullable Supplier<String> secret) {
    this.to = to;
    this.transport = new Transport(to);
    this.secret = secret;
  }

  /** Throws as {@link Puller.Receiver#accept} does. */
  void accept(Deliveries.Attempt attempt, Deliveries.Request original) {
    HttpResponse<byte[]> response;
    try {
      response = transport.send(request(attempt, original));
    } catch (IOException e) {
      throw new UncheckedIOException("Forwarding failed: " + e.getMessage() + ".", e);
    }
    int status = response.statusCode();
    if (status / 100 != 2) {
      String refusal =
          to
              + " answered "
              + status
              + ": "
              + Text.printable(new String(response.body(), UTF_8).strip());
      if (UNCLEAR_REFUSALS.contains(status)) {
        throw new Puller.UnclearRefusal(refusal);
      }
      throw REFUSALS_OF_THE_BODY.contains(status)
          ? new PayloadException(refusal)
          : new UncheckedIOException(refusal, new IOException(refusal));
    }
    LOG.info(
        "Forwarded delivery {} ({}): {}",
        Text.printable(attempt.guid()),
        Text.printable(String.valueOf(attempt.action())),
        status);
  }

  private HttpRequest.Builder request(Deliveries.Attempt attempt, Deliveries.Request original)
      throws IOException {
    byte[] body = original.json();
    HttpRequest.Builder request =
        HttpRequest.newBuilder(to.url()).POST(HttpRequest.BodyPublishers.ofByteArray(body));
    Objects.requireNonNullElse(original.headers(), Map.<String, String>of())
        .forEach(
            (name, value) -> {
              if (name.matches("(?i)x-github-[a-z0-9-]+|user-agent")
                  && value != null
                  && value.matches("[ -~]*")) {
                request.setHeader(name, value);
              }
            });
    request
        .setHeader("Content-Type", "application/json")
        .setHeader("X-GitHub-Event", attempt.event())
        .setHeader("X-GitHub-Delivery", attempt.guid());
    if (secret != null) {
      String key = secret.get();
      if (key.isEmpty()) {
        throw new IOException("the secret to sign with is empty");
      }
      for (Signature signature : Signature.values()) {
        request.setHeader(signature.header(), signature.sign(key, body));
      }
    }
    return request;
  }
}
