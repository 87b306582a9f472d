package io.runnel.actuator.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofSeconds;

import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.RequestConfigBuilder;
import io.fabric8.kubernetes.client.http.HttpClient;
import io.fabric8.kubernetes.client.http.HttpRequest;
import io.fabric8.kubernetes.client.http.HttpResponse;
import io.micrometer.core.instrument.MeterRegistry;
import io.runnel.actuator.pool.Kind;
import io.runnel.schemas.Durations;
import io.runnel.schemas.Internal;
import java.net.URLEncoder;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.MissingNode;

/**
 * Blocking calls in plain JSON, on fabric8's HTTP client: its DSL would add half again to the time
 * of a patch. A call is made once, because a late retry could come after the Lease is lost.
 */
public final class Api implements Kubernetes {
  public static final JsonMapper JSON = JsonMapper.shared();
  public static final String FIELD_MANAGER = "runnel";

  private static final String AS_RUNNEL = "?fieldManager=" + FIELD_MANAGER;
  private static final String WHOLE = "application/json";
  private static final String METADATA_ONLY =
      "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1";
  private static final Duration TIMEOUT = ofSeconds(15);

  /** For what only explains, and must not hold up the work. */
  private static final Duration ASIDE = ofSeconds(5);

  private static final int MAX_MESSAGE = 600;

  private final HttpClient http;
  private final String server;
  private final MeterRegistry meters;
  private final BooleanSupplier mayWrite;
  private final Duration timeout;

  /** One that only reads. */
  public static Api of(KubernetesClient client, MeterRegistry meters) {
    HttpClient once =
        client
            .getHttpClient()
            .newBuilder()
            .tag(
                new RequestConfigBuilder(client.getConfiguration().getRequestConfig())
                    .withRequestRetryBackoffLimit(0)
                    .build())
            .build();
    String server = client.getMasterUrl().toString().replaceFirst("/+$", "");
    return new Api(once, server, meters, () -> false, TIMEOUT);
  }

  private Api(
      HttpClient http,
      String server,
      MeterRegistry meters,
      BooleanSupplier mayWrite,
      Duration timeout) {
    this.http = http;
    this.server = server;
    this.meters = meters;
    this.mayWrite = mayWrite;
    this.timeout = timeout;
  }

  /** One that asks before every write. */
  public Api writingWhile(BooleanSupplier allowed) {
    return new Api(http, server, meters, allowed, timeout);
  }

  Api within(Duration patience) {
    return new Api(http, server, meters, mayWrite, patience);
  }

  @Override
  public boolean mayWrite() {
    return mayWrite.getAsBoolean();
  }

  /** The namespace is empty for a kind that has none. */
  public JsonNode require(Kind kind, String namespace, String name) {
    return send("GET", kind, namespace, "/" + name, WHOLE, null);
  }

  @Override
  public @Nullable JsonNode get(Kind kind, String namespace, String name) {
    try {
      return require(kind, namespace, name);
    } catch (ApiException e) {
      if (e.status() == 404) {
        return null;
      }
      throw e;
    }
  }

  @Override
  public List<JsonNode> listMetadata(Kind kind, String namespace, String labelSelector) {
    String query = "?labelSelector=" + URLEncoder.encode(labelSelector, UTF_8);
    return send("GET", kind, namespace, query, METADATA_ONLY, null)
        .path("items")
        .valueStream()
        .toList();
  }

  @Override
  @Internal
  public List<JsonNode> eventsOf(String namespace, String uid) {
    String query = "?fieldSelector=" + URLEncoder.encode("involvedObject.uid=" + uid, UTF_8);
    return within(ASIDE)
        .send("GET", Kind.EVENT, namespace, query, WHOLE, null)
        .path("items")
        .valueStream()
        .toList();
  }

  @Override
  @Internal
  public String endOfLog(String namespace, String pod, String container, boolean previous) {
    String rest =
        "/%s/log?container=%s&previous=%s&tailLines=100&limitBytes=262144"
            .formatted(pod, URLEncoder.encode(container, UTF_8), previous);
    Api brisk = within(ASIDE);
    byte[] log =
        brisk.fetch(brisk.request(Kind.POD, namespace, rest, "*/*").build(), "read a log").body();
    return log == null ? "" : new String(log, UTF_8);
  }

  /** Throws unless the kind can be listed. */
  void probe(Kind kind, String namespace) {
    send("GET", kind, namespace, "?limit=1", METADATA_ONLY, null);
  }

  @Override
  public JsonNode create(Kind kind, String namespace, Object manifest) {
    return send("POST", kind, namespace, AS_RUNNEL, WHOLE, manifest);
  }

  @Override
  public void rehearse(Kind kind, String namespace, Object manifest) {
    send("POST", kind, namespace, AS_RUNNEL + "&dryRun=All", WHOLE, manifest);
  }

  @Override
  public JsonNode patch(Kind kind, String namespace, String name, Object patch) {
    return send("PATCH", kind, namespace, "/" + name + AS_RUNNEL, WHOLE, patch);
  }

  @Override
  public boolean delete(Kind kind, String namespace, String name, Map<String, ?> options) {
    try {
      send("DELETE", kind, namespace, "/" + name, WHOLE, options);
      return true;
    } catch (ApiException e) {
      if (e.status() == 404) {
        return false;
      }
      throw e;
    }
  }

  private HttpRequest.Builder request(Kind kind, String namespace, String rest, String accept) {
    String path =
        (kind.group().isEmpty() ? "/api/" : "/apis/")
            + kind.apiVersion()
            + (namespace.isEmpty() ? "/" : "/namespaces/" + namespace + "/")
            + kind.plural();
    return http.newHttpRequestBuilder()
        .uri(server + path + rest)
        .setHeader("Accept", accept)
        .timeout(timeout.toMillis(), TimeUnit.MILLISECONDS);
  }

  private JsonNode send(
      String method,
      Kind kind,
      String namespace,
      String rest,
      String accept,
      @Nullable Object body) {
    HttpRequest.Builder request = request(kind, namespace, rest, accept);
    if (body == null) {
      return exchange(request.build(), "read " + kind.plural());
    }
    String verb = method.equals("POST") ? "create" : method.toLowerCase(Locale.ROOT);
    String call = verb + (kind == Kind.EVENT ? " an " : " a ") + kind;
    if (!mayWrite()) {
      throw new ApiException(0, "Did not " + call + ": this actuator may not write now.");
    }
    String type = method.equals("PATCH") ? "application/merge-patch+json" : WHOLE;
    String outcome = "failed";
    try {
      JsonNode answer =
          exchange(request.method(method, type, JSON.writeValueAsString(body)).build(), call);
      outcome = "done";
      return answer;
    } finally {
      meters
          .counter("runnel.actuator.writes", "kind", kind.toString(), "outcome", outcome)
          .increment();
    }
  }

  private JsonNode exchange(HttpRequest request, String call) {
    HttpResponse<byte[]> response = fetch(request, call);
    JsonNode body = parse(response.body());
    if (!body.isObject()) {
      throw failure(response.code(), call, "HTTP " + response.code());
    }
    return body;
  }

  private HttpResponse<byte[]> fetch(HttpRequest request, String call) {
    try {
      HttpResponse<byte[]> response =
          http.sendAsync(request, byte[].class).get(timeout.toMillis(), TimeUnit.MILLISECONDS);
      if (response.isSuccessful()) {
        return response;
      }
      String said = parse(response.body()).path("message").asString("HTTP " + response.code());
      throw failure(response.code(), call, said);
    } catch (ExecutionException e) {
      throw failure(
          0,
          call,
          server + " did not answer: " + Objects.requireNonNullElse(e.getCause(), e).getMessage());
    } catch (TimeoutException e) {
      throw failure(0, call, server + " did not answer within " + Durations.format(timeout));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw failure(0, call, "the actuator is stopping");
    }
  }

  /** A proxy, or a server that lacks a CRD, answers in plain text. */
  private static JsonNode parse(byte @Nullable [] body) {
    try {
      return body == null ? MissingNode.getInstance() : JSON.readTree(body);
    } catch (JacksonException e) {
      return MissingNode.getInstance();
    }
  }

  private static ApiException failure(int status, String call, String cause) {
    return new ApiException(status, "Could not " + call + ": " + brief(cause) + ".");
  }

  /** The cluster's words, fit for a log line and an event. */
  public static String brief(String text) {
    String cut = text.length() > MAX_MESSAGE ? text.substring(0, MAX_MESSAGE) : text;
    return cut.replaceAll("\\p{Cc}", " ").replaceFirst("[. ]+$", "");
  }
}
