package io.runnel.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.runnel.cli.config.Config;
import io.runnel.cli.config.ConfigFile;
import io.runnel.sandbox.github.JobSpec;
import io.runnel.sandbox.github.StandInGitHub;
import io.runnel.schemas.log.Log;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Against Apicurio Registry, through its Confluent-compatible API. */
class SchemaRegistryTest {
  private static final String BASIC =
      "Basic " + Base64.getEncoder().encodeToString("runnel:open-sesame".getBytes(UTF_8));

  @AutoClose private static RealRegistry registry;

  @RegisterExtension final Testbed bed = new Testbed();
  private final StandInGitHub github = bed.github();

  @BeforeAll
  static void startTheRegistry() throws IOException {
    registry = new RealRegistry();
  }

  @Test
  void switchedOnOverAnExistingLogItKeepsEveryRecordAndOutlivesTheRegistry() throws Exception {
    Program python = Program.confluentPython();
    Gateway gateway = gateway(BASIC);
    Path config = config("");
    Path pools = bed.file("pools.yaml", PoolYaml.template("linux", "maxRunners: 5"));
    RunnelProcess runnel =
        bed.runnel("runnel", config)
            .with("--dry-run", "--pools", pools.toString(), "--cluster", "local")
            .start()
            .awaitReady();
    github.addHook("orgs/acme").deliverTo(runnel.webhookUrl("cloud"), FleetYaml.secretOf("cloud"));
    long before = queueAndAwait(runnel, "before", 1);
    assertThat(runnel.stop()).isZero();

    config(
        "schemaRegistry: {url: '%s', caFile: ca.crt, username: runnel, password: open-sesame}"
            .formatted(gateway.url()));
    runnel.start().awaitReady();
    long after = queueAndAwait(runnel, "after", 2);
    for (long job : List.of(before, after)) {
      assertThat(runnel.admin().history("cloud", job)).isNotEmpty();
    }

    String decoded =
        python.output(
            Testbed.ROOT.resolve("e2e/src/test/python/decode.py"),
            SharedBroker.address(),
            bed.topicPrefix(),
            gateway.url(),
            bed.dir().resolve("ca.crt"),
            "runnel:open-sesame");
    assertThat(decoded.lines().filter(line -> line.startsWith("events ")))
        .anyMatch(line -> line.contains("\"after\""))
        .noneMatch(line -> line.contains("\"before\""));
    assertThat(decoded.lines())
        .anyMatch(line -> line.startsWith("commands ") && line.contains("\"desired\": 2"));
    assertThat(decoded.lines())
        .anyMatch(line -> line.startsWith("decisions ") && line.contains("\"jobId\": " + after));

    gateway.close();
    queueAndAwait(runnel, "in the outage", 3);
    assertThat(
            Program.runnel()
                .output(
                    "replay",
                    "--verify",
                    "--json",
                    "--config",
                    config,
                    "--kafka",
                    SharedBroker.address(),
                    "--topic-prefix",
                    bed.topicPrefix()))
        .contains("\"desired\": 3");
    assertThat(runnel.log()).doesNotContain("open-sesame");
  }

  @Test
  void eachRefusalNamesItsCause() throws Exception {
    Gateway gateway = gateway("Bearer the-token");
    String right =
        "schemaRegistry: {url: '%s', caFile: ca.crt, token: the-token}".formatted(gateway.url());

    assertThatThrownBy(() -> register(right.replace("the-token", "another-token")))
        .hasMessageContainingAll("401", "credentials")
        .hasMessageNotContaining("another-token");
    assertThatThrownBy(() -> register(right.replace("caFile: ca.crt,", "")))
        .hasMessageContaining("caFile");
    assertThatThrownBy(() -> register(right.replace("token: ", "username: u, token: ")))
        .hasMessageContainingAll("password", "Keep one");
    assertThatThrownBy(() -> register("create: false, " + right))
        .hasMessageContaining("set to create nothing");
    assertThat(registry.subjects()).noneMatch(subject -> subject.startsWith("runnel."));

    register(right);
    register("create: false, " + right);
    JsonNode printed =
        JsonMapper.shared()
            .readTree(Program.runnel().output("topics", "--json", "--config", config(right)));
    Map<String, List<String>> schemas =
        printed
            .path("subjects")
            .valueStream()
            .collect(
                groupingBy(
                    it -> it.path("name").asString(),
                    mapping(it -> it.path("schema").asString(), toList())));
    assertThat(schemas)
        .hasSize(5)
        .allSatisfy(
            (subject, versions) -> assertThat(registry.versions(subject)).isEqualTo(versions));
    assertThat(registry.versions("runnel.events-value")).hasSizeGreaterThan(1);

    registry.register("taken.commands-value", "\"string\"");
    assertThatThrownBy(() -> register(right, "taken"))
        .hasMessageContainingAll("409", "taken.commands-value");
    gateway.close();
    assertThatThrownBy(() -> register(right)).hasMessageContaining("cannot be reached");
  }

  private void register(String section) {
    register(section, "runnel");
  }

  private void register(String section, String topicPrefix) {
    Config.Kafka kafka = ConfigFile.read(config(section), Map.of()).kafka();
    new Log(kafka.at("", topicPrefix), 1)
        .registeredWith(kafka.schemaRegistry().client(kafka.create()));
  }

  private long queueAndAwait(RunnelProcess runnel, String name, int desired) {
    long job = github.jobs().queue(JobSpec.of("acme/app", "linux").named(name));
    await()
        .untilAsserted(() -> assertThat(runnel.admin().pool("linux").desired()).isEqualTo(desired));
    return job;
  }

  private Gateway gateway(String authorization) throws Exception {
    Certificate certificate = Certificate.of("registry", bed.dir());
    bed.file("ca.crt", certificate.pem());
    return bed.own(new Gateway(registry.url(), certificate, authorization));
  }

  private Path config(String kafka) {
    return bed.file(
        "runnel.yaml",
        "kafka: {"
            + kafka
            + "}\nfleets:\n"
            + FleetYaml.bare("cloud", github, "default").withWebhook().text());
  }
}
