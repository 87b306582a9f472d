package io.runnel.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.runnel.sandbox.github.JobSpec;
import io.runnel.sandbox.github.StandInGitHub;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** One process with every role, known to Kafka by its certificate. */
class MutualTlsTest {
  @RegisterExtension final Testbed bed = new Testbed();
  private final StandInGitHub github = bed.github();

  @Test
  void runnelNamesWhatIsMissingAndThenRunsWithThePrintedAcls() throws Exception {
    SecuredBroker kafka = bed.own(new SecuredBroker(bed.dir()));
    Path config = config(kafka, true);
    Path createsNothing = config(kafka, false);
    JsonNode layout =
        JsonMapper.shared()
            .readTree(Program.runnel().output("topics", "--json", "--config", config));

    assertThat(refusal(config)).contains("Grant this account the ACLs that `runnel topics` prints");
    assertThat(kafka.denied()).isNotEmpty();

    for (JsonNode acl : layout.path("acls")) {
      kafka.allow(
          "CN=client",
          acl.path("type").asString(),
          acl.path("name").asString(),
          acl.path("pattern").asString().equalsIgnoreCase("prefixed"),
          acl.path("operations"));
    }
    for (JsonNode topic : layout.path("topics")) {
      if (!topic.path("name").asString().endsWith("-changelog")) {
        kafka.createTopic(topic.path("name").asString(), 1, 1, topic.path("settings"));
      }
    }
    assertThat(refusal(createsNothing))
        .contains("scaler-pools-changelog does not exist, and kafka.create is false");
    assertThat(kafka.topics()).hasSize(5);

    Path pools = bed.file("pools.yaml", PoolYaml.template("linux", "maxRunners: 5"));
    RunnelProcess runnel =
        bed.process("runnel", config)
            .with("--dry-run", "--pools", pools.toString(), "--cluster", "local")
            .start()
            .awaitReady();
    github.addHook("orgs/acme").deliverTo(runnel.webhookUrl("cloud"), FleetYaml.secretOf("cloud"));
    github.jobs().queue(JobSpec.of("acme/app", "linux"));

    await().untilAsserted(() -> assertThat(runnel.admin().pool("linux").desired()).isEqualTo(1));
    assertThat(kafka.topics())
        .containsExactlyInAnyOrderElementsOf(layout.path("topics").findValuesAsString("name"));
    Path export = bed.dir().resolve("export");
    Program.runnel().output("export", "--config", config, "--out", export);
    assertThat(export).isNotEmptyFile();
  }

  private String refusal(Path config) {
    Program.Result result =
        Program.runnel()
            .run(
                "run",
                "--roles=scaler",
                "--config",
                config,
                "--data-dir",
                bed.dir().resolve("refused"),
                "--admin-addr",
                RunnelProcess.freeAddress());
    assertThat(result.exitCode()).as(result.err()).isEqualTo(1);
    return result.err();
  }

  private Path config(SecuredBroker kafka, boolean create) {
    bed.file("ca.crt", kafka.certificate.pem());
    bed.file("user.crt", kafka.client.pem());
    bed.file("user.key", kafka.client.keyPem());
    return bed.file(
        "create-" + create + ".yaml",
        """
        kafka:
          bootstrapServers: %s
          topicPrefix: %s
          partitions: 1
          create: %s
          properties:
            security.protocol: SSL
            ssl.truststore.type: PEM
            ssl.truststore.certificates: ${file:ca.crt}
            ssl.keystore.type: PEM
            ssl.keystore.certificate.chain: ${file:user.crt}
            ssl.keystore.key: ${file:user.key}
        fleets:
        %s"""
            .formatted(
                kafka.mutualTlsAddress,
                bed.topicPrefix(),
                create,
                FleetYaml.bare("cloud", github, "default").withWebhook().text()));
  }
}
