package io.runnel.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.networknt.schema.SchemaRegistry;
import com.networknt.schema.SchemaRegistryConfig;
import com.networknt.schema.SpecificationVersion;
import io.runnel.cli.admin.AdminPorts;
import io.runnel.cli.api.Json;
import java.io.IOException;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;
import tools.jackson.dataformat.yaml.YAMLMapper;

/** Holds openapi.yaml, api.md and metrics.md to what a running Runnel answers. */
class AdminDocsTest {
  private static final Path ROOT = Path.of(System.getProperty("runnel.root"));
  private static final List<String> PROBES = List.of("GET /healthz", "GET /readyz", "GET /metrics");
  private static final String DRAINS = "/api/v1/drains";
  private static final SchemaRegistry SCHEMAS =
      SchemaRegistry.withDefaultDialect(
          SpecificationVersion.DRAFT_2020_12,
          builder ->
              builder.schemaRegistryConfig(
                  SchemaRegistryConfig.builder().formatAssertionsEnabled(true).build()));

  private static JsonNode description;
  private static LiveRunnel runnel;
  private static long ended;
  private static long backlogged;

  @BeforeAll
  static void startWithJobsInManyStates() throws Exception {
    description = new YAMLMapper().readTree(doc("openapi.yaml"));
    forbidOtherFields(description);
    runnel = new LiveRunnel();
    runnel.deliverUnsigned();
    ended = runnel.queue("acme/app", "first", "gpu");
    runnel.awaitState(ended, "running");
    runnel.stage.github.jobs().finish(ended);
    runnel.awaitState(ended, "completed");
    runnel.awaitState(runnel.queueInSet("acme/app", "assigned"), "running");
    runnel.queue("acme/app", "misfit", "tpu");
    Stream.of("second", "third")
        .forEach(name -> runnel.awaitState(runnel.queue("acme/app", name, "gpu"), "running"));
    backlogged = runnel.queue("acme/app", "fourth", "gpu");
    await()
        .atMost(LiveRunnel.PATIENCE)
        .until(() -> runnel.json("/api/v1/fleets/demo/moment").at("/jobs/backlog").asInt(0) == 1);
  }

  @AfterAll
  static void stop() {
    runnel.close();
  }

  @Test
  void everyRouteIsDescribedAndNoOther() throws IOException {
    List<String> routes = Stream.concat(PROBES.stream(), AdminPorts.routes().stream()).toList();

    assertThat(operations()).containsExactlyInAnyOrderElementsOf(routes);
    assertThat(matches("(?m)^\\| `((?:GET|POST) [^`]+)`", doc("api.md")).map(row -> row.group(1)))
        .containsExactlyInAnyOrderElementsOf(routes);
  }

  @Test
  void everyAnswerFitsItsDescription() throws Exception {
    for (String path :
        operations().stream()
            .filter(it -> it.startsWith("GET "))
            .map(it -> it.substring(4))
            .toList()) {
      for (long job : List.of(ended, backlogged)) {
        assertFits(
            path,
            runnel.get(path.replace("{fleet}", "demo").replace("{id}", "" + job) + "?of=" + job),
            200);
      }
      assertFits(
          path,
          runnel.get(path.replace("{fleet}", "quiet").replace("{id}", "1") + "?of=1"),
          path.contains("{id}") || path.endsWith("stories") ? 404 : 200);
    }
    assertFits("/api/v1/jobs", runnel.get("/api/v1/jobs?state=all"), 200);

    String order = "{\"pool\": \"local/ci/build-arm\", \"draining\": true, \"by\": \"a test\"}";
    assertThat(misfits(description.at("/components/schemas/DrainOrder"), order)).isEmpty();
    assertFits(DRAINS, runnel.post(DRAINS, order), 202);
    assertFits(DRAINS, runnel.post(DRAINS, "{}"), 400);
  }

  @Test
  void aProbeOfAScaleSetPassesEachStepAndFitsItsDescription() throws Exception {
    Shell.Result probe = new Shell().run("doctor --probe on-demand --server " + runnel.url());

    assertThat(
            probe
                .out()
                .lines()
                .limit(5)
                .map(line -> line.replaceFirst(":.*", "").replaceAll(" +", " ")))
        .containsExactly(
            "ok credential", "ok scale set", "ok registration", "ok pod", "ok removal");
    assertThat(probe.exitCode()).isZero();
    assertFits("/api/v1/probes", runnel.get("/api/v1/probes"), 200);
    assertThat(new Shell().run("doctor --probe build-arm --server " + runnel.url()).err())
        .contains("Name a pool with a template");
    assertThat(new Shell().run("doctor --probe --server " + runnel.url()).err())
        .contains("Name one of", "local/ci/gpu");
  }

  @Test
  void aMissingOrUndescribedFieldWouldNotFit() {
    JsonNode schema =
        description.at("/components/responses/Problem/content/application~1json/schema");

    assertThat(misfits(schema, "{\"error\": \"\"}")).isEmpty();
    assertThat(misfits(schema, "{}")).isNotEmpty();
    assertThat(misfits(schema, "{\"error\": \"\", \"more\": 1}")).isNotEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "at=noon, is not a time",
    "at=1960-01-01T00:00:00Z, before 1970",
    "span=1s, from 1m to 31d",
    "span=long, is not a duration"
  })
  void aBadPeriodIsRefusedWithTheRule(String query, String rule) throws Exception {
    HttpResponse<String> answer = runnel.get("/api/v1/fleets/demo/activity?" + query);

    assertFits("/api/v1/fleets/{fleet}/activity", answer, 400);
    assertThat(answer.body()).contains(rule);
  }

  @Test
  void everyExportedMetricIsListedWithItsTypeAndLabels() throws Exception {
    String scrape = runnel.get("/metrics").body();
    List<String> exported =
        matches("(?m)^# TYPE (runnel_\\w+) (\\w+)\\n\\w+(\\{.*})?", scrape)
            .map(
                metric ->
                    row(
                        metric.group(1),
                        metric.group(2),
                        matches("(\\w+)=\"", Objects.toString(metric.group(3), ""))))
            .toList();
    List<String> listed =
        matches("(?m)^\\| `(runnel_\\w+)` \\| (\\w+) \\|([^|]*)", doc("metrics.md"))
            .map(
                metric -> row(metric.group(1), metric.group(2), matches("(\\w+)", metric.group(3))))
            .toList();

    assertThat(listed).containsAll(exported);
    // These count what did not happen here.
    assertThat(
            listed.stream()
                .filter(row -> !exported.contains(row))
                .map(row -> row.substring(0, row.indexOf(' '))))
        .isSubsetOf(
            "runnel_ingest_updates_total",
            "runnel_actuator_actions_total",
            "runnel_hub_requests_total",
            "runnel_actuator_unreadable_commands_total");
    assertThat(scrape).doesNotContain("acme/app", "fourth");
  }

  private static String row(String name, String type, Stream<MatchResult> labels) {
    return name
        + " "
        + type
        + " "
        + labels
            .map(label -> label.group(1))
            .filter(label -> !label.equals("le"))
            .sorted()
            .toList();
  }

  private static List<String> operations() {
    return description
        .get("paths")
        .propertyStream()
        .flatMap(
            path ->
                path.getValue().propertyNames().stream()
                    .map(method -> method.toUpperCase(Locale.ROOT) + " " + path.getKey()))
        .toList();
  }

  private static void assertFits(String path, HttpResponse<String> answer, int status) {
    assertThat(answer.statusCode()).as("%s: %s", answer.uri(), answer.body()).isEqualTo(status);
    JsonNode responses =
        description
            .get("paths")
            .get(path)
            .get(answer.request().method().toLowerCase(Locale.ROOT))
            .get("responses");
    JsonNode response = responses.get(status < 400 ? "" + status : "default");
    if (response.has("$ref")) {
      response = description.at(response.get("$ref").asString().substring(1));
    }
    String type = answer.headers().firstValue("Content-Type").orElseThrow().replaceFirst(";.*", "");
    assertThat(response.get("content").propertyNames()).containsExactly(type);
    if (type.equals("application/json")) {
      assertThat(misfits(response.get("content").get(type).get("schema"), answer.body()))
          .as("%s: %s", answer.uri(), answer.body())
          .isEmpty();
    }
  }

  private static List<String> misfits(JsonNode schema, String body) {
    ObjectNode whole =
        ((ObjectNode) schema).deepCopy().set("components", description.get("components"));
    return SCHEMAS.getSchema(whole).validate(Json.MAPPER.readTree(body)).stream()
        .map(Object::toString)
        .toList();
  }

  /** Clients must allow for new fields. Here one fails, until it is described. */
  private static void forbidOtherFields(JsonNode node) {
    if (node instanceof ObjectNode schema) {
      schema
          .propertyStream()
          .filter(field -> !field.getKey().equals("allOf"))
          .forEach(field -> forbidOtherFields(field.getValue()));
      if (schema.path("$ref").asString("").contains("/schemas/")) {
        schema.put("unevaluatedProperties", false);
      }
    } else {
      node.forEach(AdminDocsTest::forbidOtherFields);
    }
  }

  private static Stream<MatchResult> matches(String regex, String text) {
    return Pattern.compile(regex).matcher(text).results();
  }

  private static String doc(String name) throws IOException {
    return Files.readString(ROOT.resolve("docs").resolve(name));
  }
}
