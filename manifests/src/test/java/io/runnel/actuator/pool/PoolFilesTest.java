package io.runnel.actuator.pool;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.runnel.actuator.yaml.Node;
import io.runnel.actuator.yaml.Problems;
import io.runnel.actuator.yaml.YamlFile;
import io.runnel.schemas.PoolSpec;
import io.runnel.schemas.Schedule;
import io.runnel.schemas.Scope;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.DayOfWeek;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

class PoolFilesTest {
  private static final String HRA =
      """
      apiVersion: actions.summerwind.dev/v1alpha1
      kind: HorizontalRunnerAutoscaler
      metadata: {name: build, namespace: ci}
      spec:
        minReplicas: 1
        maxReplicas: 10
        scaleTargetRef: {name: build}
        scaleUpTriggers: [{githubEvent: {workflowJob: {}}, duration: 4h}]
      """;
  private static final String TARGET =
      """
      apiVersion: actions.summerwind.dev/v1alpha1
      kind: RunnerDeployment
      metadata: {name: build, namespace: ci}
      spec:
        template:
          spec:
            organization: acme
            labels: [Large, large]
            nodeSelector: {kubernetes.io/arch: amd64}
      """;
  private static final String CLEAN = HRA + "---\n" + TARGET;
  private static final String POOL =
      "apiVersion: runnel.io/v1alpha1\nkind: RunnerPool\nmetadata: {name: a}\nspec:\n";

  @TempDir private Path folder;

  private PoolFiles read(byte[] bytes) throws IOException {
    return PoolFiles.read(List.of(Files.write(folder.resolve("pools.yaml"), bytes)));
  }

  private PoolFiles read(String text) throws IOException {
    return read(text.getBytes(UTF_8));
  }

  private static PoolSpec onlyPool(PoolFiles files) {
    assertThat(files.problems()).isEmpty();
    assertThat(files.pools()).hasSize(1);
    return files.pools().get(0).spec();
  }

  @Test
  void anHraAndItsTargetMakeAPool() throws IOException {
    assertThat(onlyPool(read(CLEAN)))
        .isEqualTo(
            new PoolSpec(
                "RunnerDeployment/build",
                new Scope(Scope.Kind.ORGANIZATION, "acme"),
                null,
                List.of(),
                List.of("large", "linux", "self-hosted", "x64"),
                new PoolSpec.Runners(true, "build-", "[a-z0-9]{5}-[a-z0-9]{5}"),
                new PoolSpec.Limits(1, 10, 1, null),
                List.of(),
                0,
                1,
                Duration.ZERO,
                ofHours(4),
                false,
                0));
  }

  @Test
  void anAnnotationGivesAnHraItsPrice() throws IOException {
    String priced =
        CLEAN.replaceFirst(
            "namespace: ci", "namespace: ci, annotations: {runnel.io/cost-per-hour: '%s'}");

    assertThat(onlyPool(read(priced.formatted("0.48"))).costPerHour()).isEqualTo(0.48);
    assertThat(read(priced.formatted("0,48")).problems())
        .singleElement()
        .asString()
        .contains("cost-per-hour", "such as 0.48");
  }

  static Stream<byte[]> savedDifferently() {
    List<JsonNode> items =
        YamlFile.parse("", CLEAN, new Problems()).stream().map(Node::json).toList();
    String json =
        JsonMapper.shared().valueToTree(Map.of("kind", "List", "items", items)).toPrettyString();
    String list =
        "apiVersion: v1\nkind: List\nitems:\n-\n" + HRA.indent(2) + "-\n" + TARGET.indent(2);
    Stream<String> texts =
        Stream.of(
            CLEAN.replace("\n", "\r\n"),
            "\uFEFF" + HRA + "---\n\uFEFF" + TARGET,
            "---\n# Source: a chart\n---\n" + TARGET + "...\n---\n" + HRA + "---\n",
            "apiVersion: v1\nkind: Secret\n---\nresources: [a]\n---\napiVersion: other.io/v1\nkind: Deployment\n---\n"
                + CLEAN,
            CLEAN.replace("duration: 4h", "duration: 3h60m"),
            list,
            list.replaceFirst("metadata: ", "metadata: &same ")
                .replace("metadata: {name: build, namespace: ci}", "metadata: {<<: *same}"),
            json,
            json.replace("  ", "\t").replace("/", "\\/"));
    return Stream.concat(
        texts.map(text -> text.getBytes(UTF_8)),
        Stream.of(("\uFEFF" + CLEAN).getBytes(StandardCharsets.UTF_16LE)));
  }

  @ParameterizedTest
  @MethodSource("savedDifferently")
  void aFileGivesTheSamePoolHoweverItWasSaved(byte[] saved) throws IOException {
    assertThat(onlyPool(read(saved))).isEqualTo(onlyPool(read(CLEAN)));
  }

  @Test
  void everyFieldOfARunnerPoolIsRead() throws IOException {
    PoolSpec pool =
        onlyPool(
            read(
                POOL
                    + """
                      enterprise: acme-inc
                      group: builders
                      repositories: [acme/app]
                      labels: [Windows]
                      maxRunners: 9
                      minRunners: 2
                      minIdle: 1
                      maxRunnersPerRepository: 3
                      priority: -4
                      weight: 5
                      scaleDownDelay: 1.5m
                      reservationTimeout: 1h
                      costPerHour: 0.48
                      draining: true
                      schedules: [{days: [friday, Mon], start: 22:30, end: "24:00", timeZone: Europe/Berlin, minIdle: 4}]
                      targetRef: {kind: StatefulSet, name: win}
                    """));

    Schedule.Window nights =
        new Schedule.Weekly(List.of(DayOfWeek.MONDAY, DayOfWeek.FRIDAY), 1350, 0, "Europe/Berlin");
    assertThat(pool)
        .isEqualTo(
            new PoolSpec(
                "StatefulSet/win",
                new Scope(Scope.Kind.ENTERPRISE, "acme-inc"),
                "builders",
                List.of("acme/app"),
                List.of("self-hosted", "windows"),
                new PoolSpec.Runners(false, "win-", "[0-9]+"),
                new PoolSpec.Limits(2, 9, 1, 3),
                List.of(new Schedule(nights, null, null, 4)),
                -4,
                5,
                ofSeconds(90),
                ofHours(1),
                true,
                0.48));
  }

  @Test
  void allMistakesAreReportedAtOnceWithTheirLines() throws IOException {
    PoolFiles files =
        read(
            POOL
                + """
                  repository: app
                  maxRunners: 8
                  minIdle: 12
                  lables: [a]
                  schedules: [{start: 9am, end: "18:00", timeZone: Berlin}]
                  template: {spec: {containers: [{name: main}]}}
                """);

    assertThat(files.problems())
        .extracting(problem -> problem.line() + ": " + problem.message())
        .containsExactly(
            "5: spec.repository is \"app\", but must be written owner/name, such as acme/app.",
            "7: spec.minIdle is 12, but maxRunners is 8. Lower it, or raise maxRunners.",
            "8: spec.lables is not a known key. Did you mean labels?",
            "9: spec.schedules[0].start is \"9am\", but must be a time of day, such as \"09:00\".",
            "9: spec.schedules[0].timeZone is \"Berlin\", but must be an IANA time zone, such as Europe/Berlin.",
            "10: spec.template.spec.containers has no container named runner. Give the runner's that name.");
  }

  static Stream<List<String>> wrongFiles() {
    return Stream.of(
        List.of(
            HRA,
            ":1: HorizontalRunnerAutoscaler ci/build: Its target RunnerDeployment/build is not in these files."),
        List.of(
            CLEAN + "---\n" + HRA,
            ":20: HorizontalRunnerAutoscaler ci/build is already declared at"),
        List.of(CLEAN.replace("  maxReplicas: 10\n", ""), ":4: spec.maxReplicas is required."),
        List.of(CLEAN.replace("4h", "4 hours"), ":8: spec.scaleUpTriggers[0].duration is wrong"),
        List.of(
            CLEAN.replace("organization", "organisation"),
            ":15: spec.template.spec of RunnerDeployment/build needs one of"),
        List.of(
            POOL.replace("RunnerPool", "Runnerpool"),
            ":2: kind is \"Runnerpool\", but must be RunnerPool."),
        List.of(
            CLEAN
                + "---\n"
                + POOL.replace("name: a", "name: a, namespace: ci")
                + "  maxRunners: 1\n  targetRef: {kind: RunnerDeployment, name: build}",
            ":20: RunnerPool ci/a: HorizontalRunnerAutoscaler/build already scales RunnerDeployment/build."));
  }

  @ParameterizedTest
  @MethodSource("wrongFiles")
  void aWrongFileGetsItsLineAndCause(List<String> fileAndCause) throws IOException {
    assertThat(read(fileAndCause.get(0)).problems())
        .singleElement()
        .asString()
        .contains("pools.yaml" + fileAndCause.get(1));
  }

  @Test
  void pullMetricsGetTheirEquivalentSettings() throws IOException {
    String metrics =
        "  metrics: [{type: PercentageRunnersBusy, scaleUpThreshold: '0.7'}, {type: TotalNumberOfQueuedAndInProgressWorkflowRuns, repositoryNames: [a, b]}]\n";

    PoolFiles withTrigger = read(HRA + metrics + "---\n" + TARGET);
    PoolFiles without = read(HRA.replaceFirst("  scaleUpTriggers.*\n", metrics) + "---\n" + TARGET);

    assertThat(withTrigger.problems()).isEmpty();
    assertThat(without.pools()).isEmpty();
    for (PoolFiles files : List.of(withTrigger, without)) {
      assertThat(files.notes())
          .singleElement()
          .asString()
          .contains("minIdle: 3", "poll: {interval: 30s, repositories: [acme/a, acme/b]}");
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {5, 46, 47, 51, 52, 56, 57, 58, 63})
  void runnersAreKnownByNameHoweverKubernetesCutsIt(int length) {
    String name = "n".repeat(length);
    Map<Kind, String> runners =
        Map.of(
            Kind.RUNNER_DEPLOYMENT,
            generated(generated(name)),
            Kind.RUNNER_SET,
            generated(name) + "-0",
            Kind.DEPLOYMENT,
            generated(name + "-5d8f7c9b6d"),
            Kind.STATEFUL_SET,
            name + "-12");

    runners.forEach(
        (kind, runner) ->
            assertThat(Names.madeBy(Names.ofTarget(new Ref(kind, name), true)))
                .accepts(runner)
                .rejects(name + "-large-abcde-fghij"));
  }

  private static String generated(String owner) {
    return (owner + "-").substring(0, Math.min(58, owner.length() + 1)) + "x7k2p";
  }
}
