package io.runnel.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.runnel.cli.config.InvalidFiles;
import io.runnel.cli.migration.ImportedSet;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.dataformat.yaml.YAMLMapper;

class ImportScaleSetsTest {
  private static final String TOKEN = "ghp_" + "a1".repeat(18);
  private static final String VALUES =
      """
      githubConfigUrl: https://github.com/acme
      githubConfigSecret: acme-app
      runnerScaleSetName: builders
      minRunners: 1
      maxRunners: 6
      """;
  private static final String SET =
      """
      apiVersion: actions.github.com/v1alpha1
      kind: AutoscalingRunnerSet
      metadata: {name: builders, namespace: ci}
      spec:
        githubConfigUrl: https://github.com/acme
        githubConfigSecret: acme-app
        maxRunners: 6
      """;

  @TempDir Path dir;
  private final Shell shell = new Shell();

  @Test
  void valuesBecomeAPoolWhoseIdleRunnersAreArcsMinimum() throws IOException {
    Path values =
        file(
            "values.yaml",
            VALUES.replace("builders", "Big_Builders")
                + """
            runnerGroup: heavy
            scaleSetLabels: [gpu, 2204]
            containerMode: {type: dind}
            labels: {team: 7}
            annotations: {owner: web}
            """);

    assertThat(pool("--namespace ci " + values))
        .isEqualTo(
            yaml(
                """
                apiVersion: runnel.io/v1alpha1
                kind: RunnerPool
                metadata: {name: big-builders, namespace: ci, labels: {team: "7"}, annotations: {owner: web}}
                spec:
                  organization: acme
                  group: heavy
                  scaleSet: {name: Big_Builders}
                  labels: [gpu, "2204"]
                  maxRunners: 6
                  minIdle: 1
                  containerMode: dind
                  template: {metadata: {labels: {team: "7"}}}
                """));
  }

  @ParameterizedTest
  @CsvSource({
    "https://github.com/acme/site/, repository, acme/site, ''",
    "https://www.github.com/enterprises/acme-inc, enterprise, acme-inc, ''",
    "https://git.example.com:8443/acme, organization, acme, https://git.example.com:8443"
  })
  void theUrlGivesTheScopeAndTheServer(String url, String field, String scope, String server)
      throws IOException {
    Path set = file("set.yaml", SET.replace("https://github.com/acme", url));

    assertThat(pool(set).path("spec").path(field).asString()).isEqualTo(scope);
    assertThat(values(set).at("/config/fleets/0/url").asString("")).isEqualTo(server);
  }

  @ParameterizedTest
  @ValueSource(strings = {"default", "dind", "kubernetes", "kubernetes-novolume"})
  @EnabledIfEnvironmentVariable(named = "RUNNEL_CORPUS", matches = ".+")
  void valuesAndWhatArcsChartRendersOfThemGiveTheSamePool(String mode) throws IOException {
    Path values =
        file(
            "values.yaml",
            """
            githubConfigUrl: https://github.com/acme
            githubConfigSecret: acme-github
            minRunners: 1
            maxRunners: 20
            containerMode:
              type: "%s"
              kubernetesModeWorkVolumeClaim:
                {accessModes: [ReadWriteOnce], storageClassName: standard, resources: {requests: {storage: 1Gi}}}
            """
                .formatted(mode.replace("default", "")));
    Path rendered =
        Path.of(System.getenv("RUNNEL_CORPUS"), "arc-scale-set", "rendered-" + mode + ".yaml");
    String flags = "--namespace arc-runners --release linux-" + mode + " ";

    assertThat(pool(rendered)).isEqualTo(pool(flags + values));
    assertThat(pool(rendered).at("/spec/containerMode").asString("default")).isEqualTo(mode);
    assertThat(values(rendered)).isEqualTo(values(flags + values));
  }

  @Test
  void aSetsPoolHasOneNameHoweverItsAccentsAreStored() throws IOException {
    JsonNode composed = pool(file("composed.yaml", VALUES.replace("builders", "b\u00e2tir")));
    JsonNode decomposed = pool(file("decomposed.yaml", VALUES.replace("builders", "ba\u0302tir")));

    assertThat(decomposed.path("metadata")).isEqualTo(composed.path("metadata"));
    // GitHub may well tell the two apart, and the pool must serve the set that ARC made.
    assertThat(decomposed.at("/spec/scaleSet/name").asString()).isEqualTo("ba\u0302tir");
  }

  @Test
  void aDaemonOfTheUsersOwnStaysAsItWasWritten() throws IOException {
    String pod =
        """
        containers:
          - {name: runner, image: runner, env: [{name: DOCKER_HOST, value: "tcp://localhost:2375"}]}
          - {name: dind, image: "docker:27-dind", args: [--mtu=1400]}
        volumes: [{name: work, emptyDir: {}}]
        """;

    JsonNode spec =
        pool(file("set.yaml", SET + "  template:\n    spec:\n" + pod.indent(6))).path("spec");

    assertThat(spec.has("containerMode")).isFalse();
    assertThat(spec.at("/template/spec")).isEqualTo(yaml(pod));
  }

  @Test
  void dockerStillStartsBeforeTheUsersInitContainers() throws IOException {
    Path values =
        file(
            "values.yaml",
            VALUES
                + "containerMode: {type: dind}\ntemplate: {spec: {initContainers: [{name: pull, image: docker}]}}");

    assertThat(pool(values).at("/spec/template/spec/initContainers").findValuesAsString("name"))
        .containsExactly("init-dind-externals", "dind", "pull");
  }

  @Test
  void theHooksNeedTheChartsValueUnlessThePoolHasAnAccountOfItsOwn() throws IOException {
    String hooks = VALUES + "containerMode: {type: kubernetes}\n";
    Path arcs = file("a.yaml", hooks);
    Path own = file("b.yaml", hooks + "template: {spec: {serviceAccountName: mine}}");

    assertThat(shell.run("import " + arcs).err())
        .contains(
            "rbac.pools.containerHooks=true", "without the account builders-gha-rs-kube-mode");
    assertThat(values(arcs).at("/rbac/pools/containerHooks").asBoolean()).isTrue();
    assertThat(values(own).has("rbac")).isFalse();
    assertThat(pool(own).at("/spec/template/spec/serviceAccountName").asString()).isEqualTo("mine");
  }

  @Test
  void namesWhatItLeavesOutWithItsLine() throws IOException {
    Path values =
        file(
            "values.yaml",
            """
            githubConfigUrl: https://github.com/acme
            maxRunner: 3
            listenerTemplate: {spec: {priorityClassName: high}}
            containerMode: {type: kubernetes, kubernetesModeAdditionalRoleRules: [{verbs: [get]}]}
            keyVault: {type: azure_key_vault}
            """);

    assertThat(shell.run("import " + values).err())
        .contains(
            "GUESSED to be " + dir.getFileName(),
            "maxRunners sets no real limit",
            ":2: maxRunner is left out: a pool has nothing like it. Did you mean maxRunners?",
            ":3: listenerTemplate is left out",
            ":4: containerMode.kubernetesModeAdditionalRoleRules is left out",
            "Runnel reads no vault");
  }

  @Test
  void noSecretIsPrinted() throws IOException {
    Path values =
        file(
            "values.yaml",
            """
            githubConfigUrl: https://github.com/acme
            runnerScaleSetName: builders
            githubConfigSecret: {github_token: hunter2}
            proxy: {https: {url: "http://me:hunter2@proxy.example:3128"}}
            template:
              spec:
                containers:
                  - name: runner
                    env: [{name: NPM_TOKEN, value: hunter2}, {name: GH, value: %s}, {name: USE_TOKEN, value: true}]
            """
                .formatted(TOKEN));

    for (String command : new String[] {"check", "check --json", "import", "import --values"}) {
      Shell.Result result = shell.run(command + " " + values);
      assertThat(result.exitCode()).isZero();
      assertThat(result.out() + result.err()).doesNotContain("hunter2", TOKEN);
    }
    assertThat(pool(values).at("/spec/template/spec/containers/0/env"))
        .isEqualTo(
            yaml(
                """
                - {name: NPM_TOKEN, valueFrom: {secretKeyRef: {name: builders-env, key: NPM_TOKEN}}}
                - {name: GH, valueFrom: {secretKeyRef: {name: builders-env, key: GH}}}
                - {name: USE_TOKEN, value: "true"}
                """));
    assertThat(values(values).at("/config/fleets/0/token").asString())
        .isEqualTo("${file:/secrets/builders-github/github_token}");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{githubConfigUrl: 'https://%s@github.com/acme'}",
        "{githubConfigUrl: 'https://github.com/acme', githubConfigSecret: %s}",
        "{githubConfigUrl: 'https://github.com/acme', template: {spec: {containers: [{name: runner, args: [%s]}]}}}"
      })
  void aTokenThatCannotBeReplacedIsRefusedUnquoted(String values) throws IOException {
    Shell.Result result = shell.run("import " + file("values.yaml", values.formatted(TOKEN)));

    assertThat(result).returns(2, Shell.Result::exitCode).returns("", Shell.Result::out);
    assertThat(result.err()).contains("values.yaml:1:").doesNotContain(TOKEN);
  }

  @Test
  void eachServerGetsAFleetAndEachOwnerKeepsItsCredential() throws IOException {
    file("a.yaml", SET);
    file("b.yaml", SET.replace("builders", "labs").replace("acme", "labs"));
    file("c.yaml", SET.replace("builders", "inner").replace("//github.com", "//git.example.com"));
    file(
        "secret.yaml",
        "{apiVersion: v1, kind: Secret, metadata: {name: labs-app}, data: {github_token: eA==}}");

    JsonNode fleets = values(dir).at("/config/fleets");

    assertThat(fleets.at("/0/app/id").asString())
        .isEqualTo("${file:/secrets/acme-app/github_app_id}");
    assertThat(fleets.at("/0/credentials"))
        .isEqualTo(yaml("[{owners: [labs], token: '${file:/secrets/labs-app/github_token}'}]"));
    assertThat(shell.run("import --json " + dir).json().findValuesAsString("fleet"))
        .containsExactly("default", "default", fleets.at("/1/name").asString());
  }

  @Test
  void aHelmReleaseLaysItsValuesOverThoseOfItsConfigMaps() throws IOException {
    file("common.yaml", VALUES.replace("runnerScaleSetName: builders\n", ""));
    file(
        "kustomization.yaml",
        "{kind: Kustomization, configMapGenerator: [{name: common, files: [values.yaml=./common.yaml]}]}");
    file(
        "release.yaml",
        """
        apiVersion: helm.toolkit.fluxcd.io/v2
        kind: HelmRelease
        metadata: {name: builders, namespace: flux-system}
        spec:
          targetNamespace: ci
          chart: {spec: {chart: gha-runner-scale-set}}
          valuesFrom:
            - {kind: ConfigMap, name: common}
            - {kind: ConfigMap, name: more}
            - {kind: Secret, name: hidden}
          values: {maxRunners: 9}
        ---
        apiVersion: v1
        kind: ConfigMap
        metadata: {name: more}
        data: {values.yaml: "{runnerGroup: heavy, maxRunners: 7}"}
        ---
        apiVersion: helm.toolkit.fluxcd.io/v2
        kind: HelmRelease
        metadata: {name: arc}
        spec: {chart: {spec: {chart: gha-runner-scale-set-controller}}}
        """);

    JsonNode pool = pool(dir);

    assertThat(pool.path("metadata")).isEqualTo(yaml("{name: ci-builders, namespace: ci}"));
    assertThat(pool.path("spec"))
        .isEqualTo(
            yaml(
                "{organization: acme, group: heavy, scaleSet: {}, maxRunners: 9, minIdle: 1, template: {}}"));
    assertThat(shell.run("import " + dir).err())
        .contains("release.yaml:10: spec.valuesFrom[2] is LEFT OUT");
  }

  @Test
  void anApplicationLaysParametersOverValuesOverFiles() throws IOException {
    file(
        "arc/values.yaml", VALUES + "template: {spec: {containers: [{name: runner, image: old}]}}");
    file(
        "apps/arc.yaml",
        """
        apiVersion: argoproj.io/v1alpha1
        kind: Application
        metadata: {name: arc, namespace: argocd}
        spec:
          destination: {namespace: ci}
          sources:
            - {repoURL: "https://git.example.com/ops", ref: values}
            - chart: gha-runner-scale-set
              helm:
                valueFiles: [$values/arc/values.yaml]
                values: |
                  maxRunners: 8
                  minRunners: 2
                parameters:
                  - {name: minRunners, value: "3"}
                  - {name: "template.spec.containers[0].image", value: new}
        """);

    assertThat(pool(dir).at("/metadata/namespace").asString()).isEqualTo("ci");
    assertThat(pool(dir).path("spec"))
        .isEqualTo(
            yaml(
                "{organization: acme, scaleSet: {}, maxRunners: 8, minIdle: 3, template: {spec: {containers: [{name: runner, image: new}]}}}"));
  }

  @Test
  void theRestOfARepositoryIsPassedOver() throws IOException {
    file("charts/arc/values.yaml", "gha-runner-scale-set:\n" + VALUES.indent(2));
    file("charts/arc/Chart.yaml", "{apiVersion: v2, name: arc}");
    file("charts/arc/templates/pool.yaml", "kind: RunnerPool\nspec: {{ .Values }}");
    file("ansible/play.yml", "a: {{ b }}");
    file(".git/set.yaml", SET);
    for (String overlay : new String[] {"test", "live"}) {
      file(overlay + "/web.yaml", "{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}}");
    }

    assertThat(pool(dir).at("/metadata/name").asString()).isEqualTo("builders");

    file("broken.yaml", SET + "  template: [");
    assertThat(shell.run("import " + dir).exitCode()).isEqualTo(2);
  }

  @Test
  void checkTakesThePrintedValuesWithoutThePodsFiles() throws IOException {
    Path set =
        file(
            "set.yaml",
            SET + "  githubServerTLS: {certificateFrom: {configMapKeyRef: {name: ca, key: pem}}}");
    Path pools = file("pools.yaml", shell.run("import " + set).out());
    String values = shell.run("import --values " + set).out();

    Shell.Result valid = shell.run("check " + pools + " " + file("chart.yaml", values));
    Shell.Result wrong =
        shell.run("check " + file("chart.yaml", values.replace("caFile", "caFlie")));

    assertThat(valid.out()).endsWith("Valid: 1 fleet, 1 pool.\n");
    assertThat(wrong.err()).contains("config.fleets[0].caFlie is not a known key");
  }

  @Test
  void aFolderWhoseAliasesComeToTooMuchIsRefused() throws IOException {
    String many = "a: &a [%s]\nb: [%s]".formatted("0,".repeat(900), "*a,".repeat(900));
    for (int i = 0; i < 3; i++) {
      file(i + ".yaml", many);
    }

    assertThat(shell.run("check " + dir).err()).contains("The folder has more than 2000000 values");
  }

  @Test
  void twoSetsOfOneNameAreRefused() throws IOException {
    file("east/set.yaml", SET);
    file("west/set.yaml", SET);

    assertThat(shell.run("import " + dir).err())
        .contains("west/set.yaml:1: This would be the pool builders");
  }

  @Test
  void readsStandardInput() {
    InputStream real = System.in;
    try {
      System.setIn(new ByteArrayInputStream(VALUES.getBytes(UTF_8)));
      assertThat(shell.run("check -").out()).contains("scale set builders", "will not scale 1");
      assertThat(shell.run("import -").err()).contains("standard input: The file is empty.");
    } finally {
      System.setIn(real);
    }
  }

  @Test
  void anObjectFromAClusterLosesWhatToolsPutOnIt() {
    String live =
        SET.replace(
                "namespace: ci}",
                "namespace: ci, uid: u, finalizers: [f], labels: {team: web, app.kubernetes.io/instance: arc}, annotations: {runner-scale-set-id: '4', meta.helm.sh/release-name: arc}}")
            + "  template: {metadata: {creationTimestamp: null}, spec: {containers: [{name: runner, image: i, resources: {}}]}}";

    JsonNode pool = ImportedSet.of(yaml(live)).manifest().json();

    assertThat(pool.path("metadata"))
        .isEqualTo(yaml("{name: builders, namespace: ci, labels: {team: web}}"));
    assertThat(pool.at("/spec/template"))
        .isEqualTo(
            yaml(
                "{metadata: {labels: {team: web}}, spec: {containers: [{name: runner, image: i}]}}"));
    assertThatThrownBy(() -> ImportedSet.of(yaml(SET + "  minRunners: 7")))
        .isInstanceOf(InvalidFiles.class)
        .hasMessageContaining("spec.minRunners is 7, but maxRunners is 6");
  }

  /** The one pool that is printed, which check has to accept. */
  private JsonNode pool(Object arguments) throws IOException {
    Shell.Result result = shell.run("import " + arguments);
    assertThat(result.exitCode()).as(result.err()).isZero();
    Path printed = file(".printed.yaml", result.out());
    assertThat(shell.run("check " + printed).out()).endsWith("Valid: 0 fleets, 1 pool.\n");
    return yaml(result.out());
  }

  private JsonNode values(Object arguments) {
    return shell.run("import --values --json " + arguments).json();
  }

  private static JsonNode yaml(String text) {
    return YAMLMapper.shared().readTree(text);
  }

  private Path file(String name, String text) throws IOException {
    Path file = dir.resolve(name);
    Files.createDirectories(file.getParent());
    return Files.writeString(file, text);
  }
}
