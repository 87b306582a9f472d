package io.runnel.cli;

import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;

import io.runnel.actuator.pool.PoolFiles;
import io.runnel.schemas.PoolSpec;
import io.runnel.schemas.Schedules;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

class ImportCommandTest {
  private static final String TARGET =
      """
      ---
      apiVersion: actions.summerwind.dev/v1alpha1
      kind: RunnerDeployment
      metadata: {name: runners, namespace: ci}
      spec: {template: {spec: {organization: acme, labels: [large]}}}
      """;
  private static final String TRIGGER =
      "scaleUpTriggers: [{githubEvent: {workflowJob: {}}, duration: 1h30m}]";

  @TempDir Path dir;
  private final Shell shell = new Shell();

  @Test
  void thePoolHasTheHrasLimitsAtEveryHourOfTheWeek() throws IOException {
    Path hra =
        hra(
            TRIGGER,
            "scheduledOverrides:",
            "- {startTime: '2021-05-01T00:00:00+09:00', endTime: '2021-05-03T06:00:00+09:00', recurrenceRule: {frequency: Weekly}, minReplicas: 0}",
            "- {startTime: '2021-05-05T10:00:00Z', endTime: '2021-05-05T12:00:00Z', recurrenceRule: {frequency: Weekly}}",
            "- {startTime: '2021-05-01T09:00:00-08:00', endTime: '2021-05-01T18:00:00-08:00', recurrenceRule: {frequency: Daily}, minReplicas: 7}");

    Shell.Result result = shell.run("import " + hra);

    PoolSpec before = only(hra, Files.writeString(dir.resolve("target.yaml"), TARGET));
    PoolSpec after = only(Files.writeString(dir.resolve("pool.yaml"), result.out() + TARGET));
    assertThat(after)
        .usingRecursiveComparison()
        .ignoringFields("schedules", "scaleDownDelay")
        .isEqualTo(before);
    assertThat(after.scaleDownDelay()).as("ARC's default").isEqualTo(ofMinutes(10));
    List<Instant> week =
        Stream.iterate(Instant.parse("2026-03-02T00:00:00Z"), at -> at.plus(ofMinutes(30)))
            .limit(7 * 48)
            .toList();
    assertThat(week)
        .allMatch(at -> Schedules.limits(after, at).equals(Schedules.limits(before, at)));
    assertThat(week.stream().map(at -> Schedules.limits(after, at).minRunners()))
        .containsOnly(0, 2, 7);
  }

  @Test
  void anHraOnMetricsBecomesAPoolWithIdleRunners() throws IOException {
    Shell.Result result =
        shell.run(
            "import --json "
                + hra(
                    "scaleDownDelaySecondsAfterScaleOut: 90",
                    "metrics: [{type: PercentageRunnersBusy, scaleUpThreshold: '0.75'}]"));

    JsonNode spec = result.json().at("/items/0/spec");
    assertThat(spec.path("minIdle").asInt()).isEqualTo(5);
    assertThat(spec.path("scaleDownDelay").asString()).isEqualTo("1m30s");
    assertThat(result.err()).contains("became minIdle: 5", "webhook, pull or poll");
  }

  @Test
  void anHraThatCountedJobsKeepsItsRepositoriesAndHasThemPolled() throws IOException {
    hra(
        "metrics: [{type: TotalNumberOfQueuedAndInProgressWorkflowRuns, repositoryNames: [kernel, acme/tools]}]");
    Files.writeString(dir.resolve("target.yaml"), TARGET);

    Shell.Result pools = shell.run("import " + dir);
    JsonNode fleet = shell.run("import --values --json " + dir).json().at("/config/fleets/0");

    assertThat(only(Files.writeString(dir.resolve("pool.yaml"), pools.out())).repositories())
        .containsExactly("acme/kernel", "acme/tools");
    assertThat(fleet.at("/poll/repositories")).hasToString("[\"acme/kernel\",\"acme/tools\"]");
    assertThat(fleet.has("webhookSecrets")).isFalse();
  }

  @Test
  void aMistypedTargetIsRefusedAndAnAbsentOneIsNamed() throws IOException {
    Path hra = hra("metrics: [{type: PercentageRunnersBusy}]");
    Files.writeString(dir.resolve("target.yaml"), TARGET.replace("runners", "runner"));

    assertThat(shell.run("import " + hra).err())
        .contains("RunnerDeployment/runners is not in these files");
    for (String command : List.of("check ", "import ")) {
      Shell.Result result = shell.run(command + dir);
      assertThat(result.exitCode()).isEqualTo(2);
      assertThat(result.err()).contains("Did you mean runner?");
    }
  }

  @Test
  void thePoolKeepsTheHrasLabelsAndJoinsItsTargetsNamespace() throws IOException {
    Path hra = hra(TRIGGER);
    Files.writeString(
        hra,
        Files.readString(hra).replace("namespace: ci", "labels: {team: web}, annotations: {a: b}")
            + TARGET);

    assertThat(shell.run("import --json " + hra).json().at("/items/0/metadata"))
        .hasToString(
            "{\"name\":\"linux\",\"namespace\":\"ci\",\"labels\":{\"team\":\"web\"},\"annotations\":{\"a\":\"b\"}}");
    assertThat(shell.run("check " + hra).out()).contains("ci/linux");
  }

  @Test
  void anOverrideThatDoesNotCarryOverIsNamed() throws IOException {
    Shell.Result result =
        shell.run(
            "import "
                + hra(
                    TRIGGER,
                    "scheduledOverrides:",
                    "- {startTime: '2021-05-01T00:00:00Z', endTime: '2021-05-02T00:00:00Z', minReplicas: 9}",
                    "- {startTime: '2021-06-01T00:00:00Z', endTime: '2021-06-02T00:00:00Z', recurrenceRule: {frequency: Monthly}, minReplicas: 9}"));

    assertThat(result.out()).contains("RunnerPool").doesNotContain("schedules");
    assertThat(result.err())
        .contains("2021-05-01T00:00:00Z is over", "2021-06-01T00:00:00Z was LEFT OUT");
  }

  @Test
  void aWrongFileOrOneWithoutHrasPrintsNoPool() throws IOException {
    Shell.Result wrong = shell.run("import " + hra(TRIGGER.replace("1h30m", "soon")));
    Shell.Result none =
        shell.run("import " + Files.writeString(dir.resolve("target.yaml"), TARGET));

    assertThat(wrong).returns(2, Shell.Result::exitCode).returns("", Shell.Result::out);
    assertThat(wrong.err()).contains("hra.yaml:8", "soon");
    assertThat(none).returns(1, Shell.Result::exitCode).returns("", Shell.Result::out);
    assertThat(none.err()).contains("kubectl get hra");
  }

  private Path hra(String... lines) throws IOException {
    return Files.writeString(
        dir.resolve("hra.yaml"),
        """
        apiVersion: actions.summerwind.dev/v1alpha1
        kind: HorizontalRunnerAutoscaler
        metadata: {name: linux, namespace: ci}
        spec:
          scaleTargetRef: {name: runners}
          minReplicas: 2
          maxReplicas: 20
        """
            + String.join("\n", lines).indent(2));
  }

  private static PoolSpec only(Path... files) {
    PoolFiles read = PoolFiles.read(List.of(files));
    assertThat(read.problems()).isEmpty();
    assertThat(read.pools()).hasSize(1);
    return read.pools().get(0).spec();
  }
}
