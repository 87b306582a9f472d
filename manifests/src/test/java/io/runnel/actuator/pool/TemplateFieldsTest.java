package io.runnel.actuator.pool;

import static org.assertj.core.api.Assertions.assertThat;

import io.runnel.actuator.yaml.Problem;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TemplateFieldsTest {
  @TempDir private Path folder;

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          spec: {nodeSelecter: {a: b}}                                   | spec.nodeSelecter                         | nodeSelector
          spec: {nodeselector: {a: b}}                                   | spec.nodeselector                         | nodeSelector
          metadata: {lables: {a: b}}                                     | metadata.lables                           | labels
          spec: {containers: [{name: runner, resources: {limit: {}}}]}   | spec.containers[0].resources.limit        | limits
          spec: {initContainers: [{name: a}, {evn: []}]}                 | spec.initContainers[1].evn                | env
          spec: {volumes: [{name: a, emptyDir: {sizeLimt: 1Gi}}]}        | spec.volumes[0].emptyDir.sizeLimt         | sizeLimit
          spec: {volumes: [{configMap: {defaultMod: 256}}]}              | spec.volumes[0].configMap.defaultMod      | defaultMode
          """)
  void aMisspeltFieldIsNamedAtAnyDepthAndThePoolStaysOne(String template, String path, String meant)
      throws IOException {
    PoolFiles files = read(template);

    assertThat(files.misspellings())
        .isEqualTo(files.notes())
        .extracting(Problem::message)
        .isEqualTo(files.pools().get(0).unknownFields())
        .singleElement()
        .asString()
        .startsWith("spec.template." + path + " ")
        .endsWith("Did you mean " + meant + "?");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "spec: {quantumPlacement: {anyThing: 1}}",
        "spec: {nodeSelectorSet: {a: b}}",
        "spec: {containers: [{name: runner, nodeSelector: {a: b}}]}"
      })
  void aFieldThatMayBeNewerIsOnlyNoted(String template) throws IOException {
    PoolFiles files = read(template);

    assertThat(files.misspellings()).isEmpty();
    assertThat(files.notes()).singleElement().asString().contains("newer");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "metadata: {labels: {lables: a}}, spec: {nodeSelector: {nodeSelecter: a}}",
        "spec: {containers: [{name: runner, resources: {limits: {example.com/gpu: 1}}}]}",
        "spec: {containers: [{name: runner, livenessProbe: {httpGet: {port: 80}}}]}",
        "spec: {volumes: [{ephemeral: {volumeClaimTemplate: {spec: {storageClassName: a}}}}]}",
        "spec: {tolerations: {kye: a}, affinity: [a], securityContext: null}"
      })
  void keysOfTheUsersOwnAndValuesOfAnotherShapeAreLeftAlone(String template) throws IOException {
    assertThat(read(template).notes()).isEmpty();
  }

  private PoolFiles read(String template) throws IOException {
    String pool =
        """
        apiVersion: runnel.io/v1alpha1
        kind: RunnerPool
        metadata: {name: linux}
        spec: {organization: acme, maxRunners: 1, template: {%s}}
        """;
    Path file = Files.writeString(folder.resolve("pool.yaml"), pool.formatted(template));
    PoolFiles files = PoolFiles.read(List.of(file));
    assertThat(files.problems()).isEmpty();
    assertThat(files.pools().get(0).trouble()).isNull();
    return files;
  }
}
