package io.runnel.e2e;

import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.runnel.sandbox.ControlPlane;
import io.runnel.sandbox.TestClusters;
import io.runnel.sandbox.github.Fate;
import io.runnel.sandbox.github.JobSpec;
import io.runnel.sandbox.github.StandInGitHub;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.server.common.MetadataVersion;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** On the oldest Kafka that the manual names, which the other tests then share. */
class OldestKafkaTest {
  @RegisterExtension final Testbed bed = new Testbed();

  @Test
  void aWebhookBecomesAPodThatRunsItsJobAndTheLogVerifies() throws Exception {
    if (SharedBroker.JARS == null) {
      throw Program.missing(
          "Run .ci/install, and export RUNNEL_KAFKA_JARS=~/.cache/runnel/servers/kafka");
    }
    assertThat(brokersVersion()).isEqualTo("3.6");
    ControlPlane plane = Testbed.withCrds(TestClusters.shared());
    String namespace = plane.newNamespace("ci");
    StandInGitHub github = bed.github();
    bed.kubelet(plane, namespace, github).addNode(1);
    plane.apply(namespace, PoolYaml.template("linux", "maxRunners: 1"));
    Path config = bed.config(FleetYaml.of("cloud", github, namespace));
    RunnelProcess runnel =
        bed.runnel("runnel", config).serving(plane, "local", namespace).start().awaitReady();
    github.addHook("orgs/acme").deliverTo(runnel.webhookUrl("cloud"), FleetYaml.secretOf("cloud"));

    long job = github.jobs().queue(JobSpec.of("acme/app", "linux").lasting(ofMillis(500)));

    await().until(() -> github.jobs().get(job).fate() == Fate.SUCCEEDED);
    await()
        .untilAsserted(
            () ->
                assertThat(runnel.admin().job("cloud", job).map(AdminApi.Job::state))
                    .contains("completed"));
    await()
        .until(() -> plane.client().pods().inNamespace(namespace).list().getItems(), List::isEmpty);
    assertThat(
            Program.runnel()
                .output(
                    "replay",
                    "--verify",
                    "--config",
                    config,
                    "--kafka",
                    SharedBroker.address(),
                    "--topic-prefix",
                    bed.topicPrefix()))
        .contains("Verified.");
  }

  private static String brokersVersion() throws Exception {
    try (Admin admin = Admin.create(Map.of("bootstrap.servers", SharedBroker.address()))) {
      short newest =
          admin
              .describeFeatures()
              .featureMetadata()
              .get()
              .supportedFeatures()
              .get(MetadataVersion.FEATURE_NAME)
              .maxVersion();
      return MetadataVersion.fromFeatureLevel(newest).shortVersion();
    }
  }
}
