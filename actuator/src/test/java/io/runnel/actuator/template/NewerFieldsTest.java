package io.runnel.actuator.template;

import static org.assertj.core.api.Assertions.assertThat;

import io.runnel.actuator.cluster.Api;
import io.runnel.actuator.pool.Declaration;
import io.runnel.actuator.pool.PoolFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

/** No API server at hand is newer than the client's model, so this looks at what is sent. */
class NewerFieldsTest {
  @Test
  void aFieldThatTheModelLacksIsInThePodAsItWasWritten(@TempDir Path folder) throws IOException {
    Path file =
        Files.writeString(
            folder.resolve("pool.yaml"),
            """
            apiVersion: runnel.io/v1alpha1
            kind: RunnerPool
            metadata: {name: linux}
            spec:
              organization: acme
              maxRunners: 1
              template:
                spec: {quantumPlacement: {qubits: 3}, containers: [{name: runner, warmStart: true}]}
            """);
    Declaration pool = PoolFiles.read(List.of(file)).pools().get(0);

    JsonNode pod =
        new Blueprint(pool, pool.spec().scope()).pod("a", 1, Api.JSON.createObjectNode());

    assertThat(pool.unknownFields()).hasSize(2);
    assertThat(pod.at("/spec/quantumPlacement/qubits").asInt()).isEqualTo(3);
    assertThat(pod.at("/spec/containers/0/warmStart").asBoolean()).isTrue();
  }
}
