package io.runnel.github;

import static java.time.Duration.ofSeconds;

import io.runnel.schemas.Durations;
import io.runnel.schemas.Internal;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.ConnectException;
import java.net.ProxySelector;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodySubscribers;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import java.util.function.Supplier;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/** HTTP to one endpoint: through its proxy, trusting its CA, and bounded in time and size. */
public final class Transport {
  private static final Duration CONNECT_TIMEOUT = ofSeconds(5);

  /** GitHub itself gives up on a request after 10 seconds. */
  @Internal public static final Duration TIMEOUT = ofSeconds(15);

  private static final int MAX_ANSWER_BYTES = 32 << 20;
  private static final int WORKERS = 2;

  static {
    // The JDK otherwise drops the password of HTTPS_PROXY without a word.
    System.getProperties().putIfAbsent("jdk.http.auth.tunneling.disabledSchemes", "");
  }

  private final Endpoint endpoint;
  private final @Nullable Proxy proxy;
  private @Nullable HttpClient client;
  private String trusted = "";

  /** Throws an IllegalArgumentException, fit to show the user, if the proxy is malformed. */
  public Transport(Endpoint endpoint) {
    this.endpoint = endpoint;
    this.proxy = Proxy.of(endpoint);
  }

  /** Follows no redirect. The exception's message names the endpoint and the cause. */
  public HttpResponse<byte[]> send(HttpRequest.Builder request) throws IOException {
    CompletableFuture<HttpResponse<byte[]>> answer = sendAsync(request, TIMEOUT);
    try {
      return answer.get();
    } catch (ExecutionException e) {
      throw e.getCause() instanceof IOException cause ? cause : new IOException(e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw failed("interrupted");
    } finally {
      answer.cancel(true);
    }
  }

  /** The same, with no thread waiting. The deadline and cancelling both drop the connection. */
  @Internal
  public CompletableFuture<HttpResponse<byte[]>> sendAsync(
      HttpRequest.Builder request, Duration deadline) {
    if (proxy != null && proxy.authorization() != null) {
      request.setHeader("Proxy-Authorization", proxy.authorization());
    }
    CompletableFuture<HttpResponse<byte[]>> exchange;
    try {
      exchange = client().sendAsync(request.build(), head -> boundedBody());
    } catch (IOException e) {
      return CompletableFuture.failedFuture(e);
    }
    var answer = new CompletableFuture<HttpResponse<byte[]>>();
    // A request's own timeout would end with the headers, and let a stalled body hang for ever.
    var unused =
        exchange
            .copy()
            .orTimeout(deadline.toMillis(), TimeUnit.MILLISECONDS)
            .whenComplete(
                (response, failure) -> {
                  if (failure == null) {
                    answer.complete(response);
                  } else if (failure instanceof TimeoutException) {
                    answer.completeExceptionally(
                        failed("no answer within " + Durations.format(deadline)));
                  } else {
                    answer.completeExceptionally(
                        failed(describe(Objects.requireNonNullElse(failure.getCause(), failure))));
                  }
                });
    var unusedToo = answer.whenComplete((response, failure) -> exchange.cancel(true));
    return answer;
  }

  private static HttpResponse.BodySubscriber<byte[]> boundedBody() {
    ByteArrayOutputStream body = new ByteArrayOutputStream();
    Consumer<Optional<byte[]>> append =
        chunk -> {
          chunk.ifPresent(body::writeBytes);
          if (body.size() > MAX_ANSWER_BYTES) {
            throw new IllegalStateException(
                "the answer is larger than " + (MAX_ANSWER_BYTES >> 20) + " MB");
          }
        };
    return BodySubscribers.mapping(
        BodySubscribers.ofByteArrayConsumer(append), end -> body.toByteArray());
  }

  private synchronized HttpClient client() throws IOException {
    Supplier<String> certificates = endpoint.caCertificates();
    String pem = certificates == null ? "" : certificates.get();
    if (client == null || !pem.equals(trusted)) {
      HttpClient.Builder builder =
          HttpClient.newBuilder()
              .version(HttpClient.Version.HTTP_1_1)
              .connectTimeout(CONNECT_TIMEOUT)
              .executor(workers())
              .proxy(
                  proxy == null ? HttpClient.Builder.NO_PROXY : ProxySelector.of(proxy.address()));
      client = (pem.isBlank() ? builder : builder.sslContext(Trust.including(pem))).build();
      trusted = pem;
    }
    return client;
  }

  /** The JDK's own pool would start a thread for each of hundreds of calls that begin together. */
  private static Executor workers() {
    var workers =
        new ThreadPoolExecutor(
            WORKERS,
            WORKERS,
            1,
            TimeUnit.MINUTES,
            new LinkedBlockingQueue<>(),
            task -> {
              Thread thread = new Thread(task, "github-http");
              thread.setDaemon(true);
              return thread;
            });
    workers.allowCoreThreadTimeOut(true);
    return workers;
  }

  private static String describe(Throwable cause) {
    if (cause instanceof ConnectException && cause.getMessage() == null) {
      return "the name is unknown or the connection was refused";
    }
    String said =
        Text.printable(
            Objects.requireNonNullElse(cause.getMessage(), cause.getClass().getSimpleName()));
    return cause instanceof SSLException
        ? said + " (a private CA must be given in the configuration)"
        : said;
  }

  private IOException failed(String why) {
    return new IOException(
        "cannot reach " + endpoint + (proxy == null ? "" : " through proxy " + proxy) + ": " + why);
  }
}
