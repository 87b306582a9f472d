package io.runnel.github.scalesets;

import static org.assertj.core.api.Assertions.assertThat;

import io.runnel.github.GitHubException;
import io.runnel.github.ServiceAccess.Admission;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpHeaders;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.Map;
import java.util.Optional;
import javax.net.ssl.SSLSession;

/** Lets the fuzzer reach the reading of a set's queue, which is private to this package. */
public final class FuzzedQueue {
  private static final URI QUEUE = URI.create("https://queue.example");

  @SuppressWarnings("ArrayRecordComponent") // It is never compared.
  private record Answer(
      int statusCode,
      byte[] body,
      HttpHeaders headers,
      URI uri,
      HttpRequest request,
      HttpClient.Version version,
      Optional<HttpResponse<byte[]>> previousResponse,
      Optional<SSLSession> sslSession)
      implements HttpResponse<byte[]> {}

  private FuzzedQueue() {}

  /** Empty if it is refused. */
  public static Optional<Message> read(byte[] envelope) {
    var answer =
        new Answer(
            200,
            envelope,
            HttpHeaders.of(Map.of(), (name, value) -> true),
            QUEUE,
            null,
            null,
            Optional.empty(),
            Optional.empty());
    try {
      Message message =
          Envelopes.read(
              new Reply(
                  Request.of("poll", "poll", "GET", ""), new Admission(QUEUE, "token"), answer));
      assertThat(message.skipped()).noneMatch(words -> words.matches("(?s).*\\p{Cc}.*"));
      return Optional.of(message);
    } catch (GitHubException refusal) {
      assertThat(refusal).hasNoCause().hasMessageStartingWith("The answer (200)");
      return Optional.empty();
    }
  }

  /** Changes to an envelope rarely keep the quoting of its body, so this puts one around items. */
  public static byte[] envelope(String items) {
    return Reply.MAPPER.writeValueAsBytes(
        Map.of(
            "messageId",
            1,
            "messageType",
            "RunnerScaleSetJobMessages",
            "body",
            items,
            "statistics",
            Map.of("totalAssignedJobs", 2, "totalRunningJobs", 1)));
  }
}
