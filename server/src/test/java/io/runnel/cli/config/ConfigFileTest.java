package io.runnel.cli.config;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.runnel.actuator.ServedFleet.Namespace;
import io.runnel.github.Credentials;
import io.runnel.github.Hook;
import io.runnel.ingest.FleetSources;
import io.runnel.schemas.Timing;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyPairGenerator;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class ConfigFileTest {
  private static final Map<String, String> ENVIRONMENT =
      Map.of("SECRET", "hush", "TOKEN", "ghp_hidden\n");
  private static final String PLAIN =
      """
      fleets:
        - name: cloud
          webhookSecrets: ["${SECRET}"]
          namespaces: [ci]
        - name: server
          url: https://git.example.com
          webhookSecrets: ["${SECRET}"]
          namespaces: [web]
      timing:
        overdueAfter: 3h60m
      """;

  @TempDir Path directory;

  @Test
  void theFleetsShareTheLimitOfJobsUnlessOneNamesItsOwn() throws IOException {
    Config config =
        read(PLAIN.replace("namespaces: [web]", "namespaces: [web]\n    maxJobs: 300000"));

    assertThat(config.fleets())
        .map(fleet -> fleet.settings(config.timing(), 2).jobLimit())
        .containsExactly(50_000, 300_000);
  }

  @Test
  void readsEverySection() throws IOException {
    Files.writeString(directory.resolve("admin"), "letmein\n");
    Config config =
        read(
            """
            kafka:
              bootstrapServers: kafka-0:9093
              topicPrefix: team
              replicationFactor: 2
              properties: {security.protocol: SASL_SSL, sasl.jaas.config: 'password="${SECRET}";', retries: 3}
            admin: {token: "${file:admin}"}
            fleets:
              - name: cloud
                webhookSecrets: ["${SECRET}", "$${literal}"]
                token: "${TOKEN}"
                namespaces: [ci, {name: web, scopes: [acme/web]}]
                pull: {hooks: [{organization: acme, id: 7}, {repository: acme/app, id: 12345678901}]}
                poll: {interval: 1m, repositories: [acme/app]}
            timing: {clusterTimeout: 5s, adoptionHold: 0}
            """);

    assertThat(config.kafka())
        .isEqualTo(
            new Config.Kafka(
                "kafka-0:9093",
                "team",
                Map.of(
                    "security.protocol",
                    "SASL_SSL",
                    "sasl.jaas.config",
                    "password=\"hush\";",
                    "retries",
                    "3"),
                4,
                2,
                true,
                null));
    assertThat(config.adminToken().get()).isEqualTo("letmein");
    FleetConfig fleet = config.fleets().get(0);
    assertThat(fleet.api().url()).hasToString("https://api.github.com");
    assertThat(fleet.webhookSecrets()).map(Secret::get).containsExactly("hush", "${literal}");
    assertThat(((Credentials.Token) fleet.credentials()).token().get()).isEqualTo("ghp_hidden");
    assertThat(fleet.namespaces())
        .containsExactly(new Namespace("ci", List.of()), new Namespace("web", List.of("acme/web")));
    assertThat(fleet.pull())
        .isEqualTo(
            new FleetSources.Pull(
                ofSeconds(5),
                List.of(
                    Hook.ofOrganization("acme", 7), Hook.ofRepository("acme/app", 12345678901L))));
    assertThat(fleet.poll()).isEqualTo(new FleetSources.Poll(ofMinutes(1), List.of("acme/app")));
    assertThat(config.timing().clusterTimeout()).isEqualTo(ofSeconds(5));
    assertThat(config.timing().adoptionHold()).isZero();
    assertThat(config.timing().overdueAfter()).isEqualTo(Timing.DEFAULTS.overdueAfter());
    assertThat(config.toString()).doesNotContain("hush", "ghp_hidden", "letmein");
  }

  static Stream<byte[]> asPeopleSaveIt() {
    return Stream.of(
        PLAIN.replace("\n", "\r\n").getBytes(UTF_8),
        ("\uFEFF" + PLAIN).getBytes(UTF_8),
        PLAIN.getBytes(UTF_16),
        ("# Runnel\n---\n" + PLAIN + "---\n").getBytes(UTF_8),
        """
        {"fleets": [
        \t{"name": "cloud", "webhookSecrets": ["${SECRET}"], "namespaces": ["ci"]},
        \t{"name": "server", "url": "https://git.example.com/", "webhookSecrets": ["${SECRET}"], "namespaces": ["web"]}],
         "timing": {"overdueAfter": "4h"}}
        """
            .getBytes(UTF_8),
        """
        fleets:
          - &cloud {name: cloud, webhookSecrets: ["${SECRET}"], namespaces: [ci]}
          - {<<: *cloud, name: server, url: "https://git.example.com", namespaces: [web]}
        timing: {overdueAfter: 240m}
        """
            .getBytes(UTF_8));
  }

  @ParameterizedTest
  @MethodSource
  void asPeopleSaveIt(byte[] saved) throws IOException {
    Config config = ConfigFile.read(Files.write(directory.resolve("saved"), saved), ENVIRONMENT);

    assertThat(config.fleets())
        .map(
            f ->
                f.name()
                    + " "
                    + f.api().url()
                    + " "
                    + f.webhookSecrets().get(0).get()
                    + " "
                    + f.namespaces().get(0).name())
        .containsExactly(
            "cloud https://api.github.com hush ci",
            "server https://git.example.com/api/v3 hush web");
    assertThat(config.timing().overdueAfter()).isEqualTo(ofHours(4));
  }

  @Test
  void reportsAllProblemsAtOnceWithTheirLines() {
    assertThat(
            problems(
                """
                kafka:
                  bootstrapServer: kafka:9092
                fleets:
                  - name: cloud
                    webhookSecrets: ["${ONE}${TWO}"]
                    pull: {hooks: [{organization: acme}]}
                  - name: cloud
                    url: https://me:hunter2@git.example.com
                    token: ${file:missing}
                    namespaces: [{name: web, scopes: []}]
                timing:
                  clusterTimeout: 30
                """))
        .containsExactlyInAnyOrder(
            "runnel.yaml:2: kafka.bootstrapServer is not a known key. Did you mean bootstrapServers?",
            "runnel.yaml:4: fleets[0].namespaces is required when there are several fleets: list those that may declare this one's pools.",
            "runnel.yaml:5: fleets[0].webhookSecrets[0] is wrong: the variable ONE is not set. Also, the variable TWO is not set.",
            "runnel.yaml:6: fleets[0].pull needs GitHub's API. Give the fleet a token or an app.",
            "runnel.yaml:6: fleets[0].pull.hooks[0].id is required.",
            "runnel.yaml:7: fleets[1].name is \"cloud\", like an earlier fleet's. Give each its own.",
            "runnel.yaml:8: fleets[1].url is wrong: write a URL that starts with https:// or http://, with no user name or password in it.",
            "runnel.yaml:9: fleets[1].token is wrong: there is no file missing.",
            "runnel.yaml:10: fleets[1].namespaces[0].scopes is empty. List the scopes to grant, or leave it out to grant all.",
            "runnel.yaml:12: timing.clusterTimeout is wrong: \"30\" is not a duration. Write a number and a unit, such as 30s or 1h30m.");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "webhookSecrets: hunter2",
        "webhookSecrets: ['${hunter2!}']",
        "token: [hunter2]",
        "token: \"hunter2",
        "app: {id: 1, privateKey: hunter2}"
      })
  void aWrongSecretIsNotQuoted(String entry) {
    assertThat(problems("fleets:\n  - name: cloud\n    " + entry + "\n"))
        .isNotEmpty()
        .noneMatch(line -> line.contains("hunter2"));
  }

  @Test
  void anEmptySecretIsRefusedSinceAnyoneCouldSignWithIt() {
    assertThat(problems("fleets: [{name: cloud, webhookSecrets: ['']}]"))
        .singleElement()
        .asString()
        .contains("it is empty");
  }

  @Test
  void aSecretFollowsItsFileAndOutlastsItsAbsence() throws IOException {
    Path file = Files.writeString(directory.resolve("secret"), "first\r\n");
    Secret secret = read("admin: {token: '${file:secret}'}").adminToken();
    assertThat(secret.get()).isEqualTo("first");

    Files.writeString(file, "second one\n");
    assertThat(secret.get()).isEqualTo("second one");

    Files.writeString(file, "");
    assertThat(secret.get()).isEqualTo("second one");
    Files.delete(file);
    assertThat(secret.get()).isEqualTo("second one");
  }

  @Test
  void readsAnAppWithItsInstallationAndWarnsOfPlainHttp() throws Exception {
    byte[] key = KeyPairGenerator.getInstance("RSA").generateKeyPair().getPrivate().getEncoded();
    Files.writeString(
        directory.resolve("key.pem"),
        "-----BEGIN PRIVATE KEY-----\n"
            + Base64.getMimeEncoder().encodeToString(key)
            + "\n-----END PRIVATE KEY-----\n");

    Config config =
        read(
            """
            fleets:
              - name: cloud
                apiUrl: http://127.0.0.1:1234
                app: {id: 12, installationId: 34, privateKey: "${file:key.pem}"}
                pull: {hooks: [{app: true}]}
            """);

    var app = (Credentials.App) config.fleets().get(0).credentials();
    assertThat(app.id()).isEqualTo("12");
    assertThat(app.installationId()).isEqualTo(34);
    assertThat(config.fleets().get(0).pull().hooks()).containsExactly(Hook.APP);
    assertThat(config.warnings())
        .singleElement()
        .asString()
        .contains(":3: http://127.0.0.1:1234 is not encrypted");
  }

  @Test
  void aClientReadsTheAdminTokenWithoutTheOtherSecrets() throws IOException {
    Path file =
        Files.writeString(directory.resolve("runnel.yaml"), PLAIN + "admin: {token: letmein}\n");

    assertThat(ConfigFile.adminToken(file, Map.of())).map(Secret::get).hasValue("letmein");
  }

  @Test
  void ownersMayHaveCredentialsOfTheirOwn() throws IOException {
    Config config =
        read(
            """
            fleets:
              - name: cloud
                credentials: [{owners: [labs, enterprises/inc], token: "${TOKEN}"}]
                poll: {repositories: [labs/app]}
            """);

    assertThat(config.fleets().get(0).hearsOfJobs()).isTrue();
    assertThat(config.fleets().get(0).credentials())
        .hasToString("a token for labs and enterprises/inc");
    assertThat(
            problems(
                """
            fleets:
              - name: cloud
                credentials:
                  - {owners: [labs], token: "${TOKEN}"}
                  - {owners: [Labs], token: "${TOKEN}"}
                  - {owners: [acme/app], token: "${TOKEN}"}
                  - {owners: [web]}
                  - {token: "${TOKEN}"}
            """))
        .satisfiesExactly(
            line -> assertThat(line).contains(":5:", "names Labs again"),
            line -> assertThat(line).contains(":6:", "is not an owner"),
            line -> assertThat(line).contains(":7:", "needs a token or an app"),
            line -> assertThat(line).contains(":8:", "owners"));
  }

  @Test
  void namesEachProblemOfTheHistoryAndTheCostCenters() {
    assertThat(
            String.join(
                "\n",
                problems(
                    """
            history:
              keep: 30d
              archive: {directory: parts, every: 0s, keep: 13m}
              ignoreLabels: ["*"]
            costCenters:
              - {name: pay, repositories: ["https://github.com/acme/pay"]}
              - {name: Pay, repositories: [acme]}
            """)))
        .contains(
            "is too short",
            "m stands for minutes",
            "would hide jobs for your own runners",
            "is not an owner or a repository",
            "like an earlier cost center's");
  }

  @Test
  void readersAndCheckRunsThatWouldNotDoWhatWasMeantAreRefused() {
    assertThat(
            problems(
                """
      admin:
        token: "${SECRET}"
        readers:
          - {name: web, token: "${SECRET}"}
          - {name: app, token: "${TOKEN}", repositories: []}
          - {name: lab, token: "${TOKEN}", repositories: ["https://github.com/acme/lab"]}
      fleets: [{name: cloud, token: a, checkRuns: {after: 2m}}]
      """))
        .anyMatch(line -> line.contains("is also admin.token"))
        .anyMatch(line -> line.contains("repositories is empty"))
        .anyMatch(line -> line.contains("is also the token of app"))
        .anyMatch(line -> line.contains("https://github.com/acme/lab"))
        .anyMatch(line -> line.contains("checkRuns needs an App"))
        .noneMatch(line -> line.contains("hush") || line.contains("ghp_hidden"));
  }

  private Config read(String text) throws IOException {
    return ConfigFile.read(Files.writeString(directory.resolve("runnel.yaml"), text), ENVIRONMENT);
  }

  private List<String> problems(String text) {
    var invalid =
        org.assertj.core.api.Assertions.catchThrowableOfType(InvalidFiles.class, () -> read(text));
    return invalid.getMessage().replace(directory + "/", "").lines().toList();
  }
}
