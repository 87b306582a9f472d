package io.runnel.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

class CheckCommandTest {
  private static final String HRA =
      """
      apiVersion: actions.summerwind.dev/v1alpha1
      kind: HorizontalRunnerAutoscaler
      metadata: {name: small, namespace: ci}
      spec:
        minReplicas: 1
        maxReplicas: 5
        scaleTargetRef: {name: small}
        scaleUpTriggers: [{githubEvent: {workflowJob: {}}, duration: 3h60m}]
      ---
      apiVersion: actions.summerwind.dev/v1alpha1
      kind: RunnerDeployment
      metadata: {name: small, namespace: ci}
      spec: {template: {spec: {organization: acme, labels: [Small]}}}
      """;

  private final Shell shell = new Shell();
  @TempDir Path directory;

  @Test
  void aMisspeltFieldOfATemplateIsInvalidAndOneThatMayBeNewerIsNot() throws IOException {
    String pool =
        """
        apiVersion: runnel.io/v1alpha1
        kind: RunnerPool
        metadata: {name: linux}
        spec:
          organization: acme
          maxRunners: 1
          template:
            spec:
              %s: {disk: ssd}
        """;

    Shell.Result misspelt = shell.run("check " + file("a.yaml", pool.formatted("nodeSelecter")));
    assertThat(misspelt.exitCode()).isEqualTo(2);
    assertThat(misspelt.err().lines())
        .singleElement()
        .asString()
        .contains("a.yaml:9: spec.template.spec.nodeSelecter ", "Did you mean nodeSelector?");

    Shell.Result newer = shell.run("check " + file("b.yaml", pool.formatted("quantumPlacement")));
    assertThat(newer.exitCode()).isZero();
    assertThat(newer.err()).contains("b.yaml:9: warning: spec.template.spec.quantumPlacement ");
  }

  @Test
  void showsWhatItMakesOfBothKindsOfFile() throws IOException {
    String files =
        file("runnel.yaml", "fleets: [{name: cloud, webhookSecrets: [hunter2], token: hunter2}]")
            + " "
            + file("pools.yaml", HRA);

    Shell.Result result = shell.run("check " + files);
    assertThat(result.exitCode()).isZero();
    assertThat(result.out())
        .containsPattern("cloud +https://api.github.com +a token +webhook +all")
        .containsPattern(
            "ci/small +RunnerDeployment/small +organization acme +- +1 +5 +1 +linux,self-hosted,small")
        .doesNotContain("hunter2");

    JsonNode json = shell.run("check --json " + files).json();
    assertThat(json.at("/pools/0/reservationTimeout").asString()).isEqualTo("4h");
  }

  @Test
  void reportsTheProblemsOfAllFilesAtOnce() throws IOException {
    Shell.Result result =
        shell.run(
            "check "
                + file("a.yaml", "\nfleet: []")
                + " "
                + file("b.yaml", HRA.replace("maxReplicas: 5", "maxReplicas: many")));

    assertThat(result.exitCode()).isEqualTo(2);
    assertThat(result.out()).isEmpty();
    assertThat(result.err())
        .contains(
            "a.yaml:2: fleet is not a known key. Did you mean fleets?",
            "b.yaml:6: spec.maxReplicas is \"many\"");
  }

  @Test
  void namesANoBreakSpace() throws IOException {
    Path pasted = file("pools.yaml", HRA.replace("minReplicas: 1", "minReplicas:\u00A01"));

    assertThat(shell.run("check " + pasted).err()).contains("Line 5 has a no-break space");
  }

  @Test
  void anEmptyFileIsNotValid() throws IOException {
    Shell.Result result = shell.run("check " + file("pools.yaml", ""));

    assertThat(result.exitCode()).isEqualTo(2);
    assertThat(result.err()).contains("pools.yaml: The file is empty.");
  }

  @Test
  void advisesAnHraThatPollsByItself() throws IOException {
    String metric =
        "  metrics: [{type: TotalNumberOfQueuedAndInProgressWorkflowRuns, repositoryNames: [app]}]\n---";

    Shell.Result result = shell.run("check " + file("pools.yaml", HRA.replace("---", metric)));

    assertThat(result.exitCode()).isZero();
    assertThat(result.out()).contains("Runnel will not scale 1");
    assertThat(result.err())
        .contains("will not be scaled: Remove spec.metrics", "repositories: [acme/app]");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "group: heavy, template: {} | names only the group",
        "labels: [gpu-large], template: {} | one of its GPU runners",
        "template: {spec: {containers: [{name: runner, command: [run.cmd]}]}} | given the label linux"
      })
  void warnsWhereAClassicPoolDiffersFromAScaleSet(String fields, String warning)
      throws IOException {
    String pool =
        "{apiVersion: runnel.io/v1alpha1, kind: RunnerPool, metadata: {name: a}, spec: {organization: acme, maxRunners: 1, %s}}";

    assertThat(shell.run("check " + file("a.yaml", pool.formatted(fields))).err())
        .contains(warning);
    assertThat(
            shell.run("check " + file("b.yaml", pool.formatted("scaleSet: {}, " + fields))).err())
        .isEmpty();
  }

  @Test
  void warnsOfAPoolThatNoFleetAdmits() throws IOException {
    String fleet = "fleets: [{name: cloud, webhookSecrets: [a], namespaces: [%s]}]";
    String pools = " " + file("pools.yaml", HRA);

    assertThat(shell.run("check " + file("a.yaml", fleet.formatted("web")) + pools).err())
        .contains("pools.yaml:1:", "no fleet lists namespace ci");
    assertThat(
            shell
                .run(
                    "check "
                        + file("b.yaml", fleet.formatted("{name: ci, scopes: [acme/web]}"))
                        + pools)
                .err())
        .contains("organization acme");
    assertThat(shell.run("check " + file("c.yaml", fleet.formatted("ci")) + pools).err()).isEmpty();
  }

  private Path file(String name, String text) throws IOException {
    return Files.writeString(directory.resolve(name), text);
  }
}
