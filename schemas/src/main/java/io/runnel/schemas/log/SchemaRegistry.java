package io.runnel.schemas.log;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofSeconds;

import io.runnel.schemas.wire.Wire;
import java.io.IOException;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.OptionalInt;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** A Confluent-compatible schema registry. It is asked at start, and never again. */
public final class SchemaRegistry {
  private static final Logger LOG = LoggerFactory.getLogger(SchemaRegistry.class);
  private static final String MEDIA_TYPE = "application/vnd.schemaregistry.v1+json";
  private static final Duration PATIENCE = ofSeconds(10);

  private final URI url;
  private final @Nullable String authorization;
  private final boolean register;
  private final HttpClient http;

  /**
   * @param authorization the value of the Authorization header, if the registry needs one
   * @param register whether to register a missing schema, or only to check that it is there
   */
  public SchemaRegistry(
      URI url, @Nullable String authorization, boolean register, HttpClient http) {
    this.url = url;
    this.authorization = authorization;
    this.register = register;
    this.http = http;
  }

  /** Oldest first, so that the registry sees each schema evolve. */
  Framing framing(KafkaSettings settings) {
    Map<ByteBuffer, Integer> ids = new HashMap<>();
    for (int format = 1; format <= Wire.FORMAT; format++) {
      for (Topic topic : Topic.values()) {
        Schema schema = topic.wire().schema(format);
        ByteBuffer header = ByteBuffer.wrap(Wire.headerOf(schema));
        if (!ids.containsKey(header)) {
          OptionalInt id = idOf(settings.name(topic) + "-value", schema, format > 1);
          if (id.isEmpty()) {
            return new Framing(ids, format - 1);
          }
          ids.put(header, id.getAsInt());
        }
      }
    }
    return new Framing(ids, Wire.FORMAT);
  }

  /**
   * Looks first, so that a read-only account serves once the schemas are there. Such an account
   * must still start after an upgrade, so the schemas of later formats are optional.
   */
  private OptionalInt idOf(String subject, Schema schema, boolean optional) {
    String path = "/subjects/" + URLEncoder.encode(subject, UTF_8);
    HttpResponse<String> answer = post(path, schema);
    if (answer.statusCode() == 404 && register) {
      answer = post(path + "/versions", schema);
    }
    JsonNode id = parse(answer.body()).path("id");
    if (answer.statusCode() == 200 && id.isInt()) {
      return OptionalInt.of(id.intValue());
    } else if (optional && answer.statusCode() / 100 == 4) {
      LOG.warn(
          "The schema registry answered {} for the newest schema of {}, so this process holds fleets at an earlier format. Register the schemas that `runnel topics --json` prints, and start it again.",
          answer.statusCode(),
          subject);
      return OptionalInt.empty();
    }
    String advice =
        switch (answer.statusCode()) {
          case 401, 403 ->
              "Check the credentials under kafka.schemaRegistry, and that they may read and write the subject.";
          case 404 ->
              register
                  ? "Check kafka.schemaRegistry.url."
                  : "Runnel is set to create nothing, so register its schema there.";
          case 409 ->
              "The subject holds a schema that Runnel's does not fit. Use another --topic-prefix, or set the subject's compatibility to BACKWARD.";
          default -> "Check that kafka.schemaRegistry.url names a Confluent-compatible API.";
        };
    throw new LogException(
        "The schema registry at "
            + url.getHost()
            + " answered "
            + answer.statusCode()
            + " for the subject "
            + subject
            + ". "
            + advice,
        null);
  }

  private HttpResponse<String> post(String path, Schema schema) {
    String body =
        JsonMapper.shared().createObjectNode().put("schema", schema.toString()).toString();
    HttpRequest.Builder request =
        HttpRequest.newBuilder(URI.create(url.toString().replaceFirst("/+$", "") + path))
            .timeout(PATIENCE)
            .header("Content-Type", MEDIA_TYPE)
            .header("Accept", MEDIA_TYPE + ", application/json")
            .POST(HttpRequest.BodyPublishers.ofString(body));
    if (authorization != null) {
      request.header("Authorization", authorization);
    }
    try {
      return http.send(request.build(), HttpResponse.BodyHandlers.ofString());
    } catch (IOException e) {
      throw new LogException(
          "The schema registry at "
              + url.getHost()
              + " cannot be reached ("
              + e
              + "). It is needed only at start: try again, or check the url and caFile under kafka.schemaRegistry.",
          e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new LogException("Interrupted while asking the schema registry.", e);
    }
  }

  private static JsonNode parse(String body) {
    try {
      return JsonMapper.shared().readTree(body);
    } catch (JacksonException e) {
      return JsonMapper.shared().missingNode();
    }
  }
}
