package io.runnel.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import io.runnel.actuator.pool.Manifests;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.dataformat.yaml.YAMLMapper;

/** What can be said of {@code deploy/} without a cluster. */
class ChartTest {
  private static final String CHART = "deploy/helm/runnel";

  @Test
  void theKustomizeBaseIsWhatTheChartRenders() {
    Program.helm().output("lint", "--strict", CHART);

    Program.at(Testbed.ROOT.resolve("deploy/render")).output("--check");
  }

  @Test
  void theChartHasTheProjectsVersion() {
    String version =
        YAMLMapper.shared()
            .readTree(Testbed.ROOT.resolve(CHART + "/Chart.yaml"))
            .path("appVersion")
            .asString();

    assertThat(Testbed.read(Testbed.ROOT.resolve("pom.xml")))
        .contains("<artifactId>runnel</artifactId>\n  <version>" + version + "<");
  }

  @Test
  void twoRenderingsAreTheSame() {
    String[] everything = {
      "-f",
      "deploy/helm/values/distributed.yaml",
      "--set=monitoring.serviceMonitor=true,monitoring.alerts=true,monitoring.dashboard=true"
    };
    List<JsonNode> first = render("runnel", "runnel", everything);

    assertThat(render("runnel", "runnel", everything)).isEqualTo(first);
    assertThat(only(first, "PrometheusRule").at("/spec/groups/0/rules"))
        .containsExactlyElementsOf(Monitoring.alerts());
    JsonNode monitor = only(first, "ServiceMonitor").path("spec");
    assertThat(first)
        .filteredOn(
            object ->
                object.path("metadata").path("labels").equals(monitor.at("/selector/matchLabels")))
        .singleElement()
        .matches(
            service -> service.at("/spec/ports/0/name").equals(monitor.at("/endpoints/0/port")));
  }

  @Test
  void releasesShareNoObjectWhateverTheirNamesAndNamespaces() {
    String longName = "a-release-whose-name-is-as-long-as-helm-allows-it-be";
    List<String> objects =
        Stream.of(
                render("runnel", "one"),
                render("runnel", "two"),
                render("shadow", "one"),
                render(longName + "1", "one"),
                render(longName + "2", "one"))
            .flatMap(List::stream)
            .map(
                object ->
                    object.path("kind")
                        + " "
                        + object.at("/metadata/namespace")
                        + object.at("/metadata/name"))
            .toList();

    assertThat(objects).doesNotHaveDuplicates();
  }

  @Test
  void fleetsThatListTheirNamespacesNeedNothingClusterWide() {
    List<JsonNode> objects =
        render(
            "runnel",
            "runnel",
            "--set-json",
            "config.fleets=[{\"name\":\"a\",\"namespaces\":[\"ci\",{\"name\":\"web\"}]}]",
            "--set=rbac.readNodes=false");

    assertThat(objects)
        .extracting(object -> object.at("/metadata/namespace").asString("cluster-wide"))
        .containsOnly("runnel", "ci", "web");
  }

  @Test
  void aDryRunMayOnlyRead() {
    List<JsonNode> objects = render("shadow", "runnel", "--set=dryRun=true,adoptHras=true");

    assertThat(
            objects.stream()
                .flatMap(object -> object.findValues("verbs").stream())
                .flatMap(JsonNode::valueStream)
                .map(JsonNode::asString))
        .containsOnly("get", "list", "watch");
  }

  @Test
  void onlyIngestGetsAWebhookSecretHoweverItIsGiven(@TempDir Path dir) throws IOException {
    Path values =
        Files.writeString(
            dir.resolve("values.yaml"),
            """
            config:
              hub: {clusters: [{name: west, token: "${file:/secrets/runnel/hush_token}"}]}
              fleets:
                - name: default
                  token: ${file:/secrets/runnel/github_token}
                  caFile: /secrets/runnel/ca.crt
                  webhookSecrets:
                    - ${file:/secrets/runnel/hush_key}
                    - ${file:/secrets/hush-folder/key}
                    - ${HUSH_VARIABLE}
                    - hush-literal
            secrets: {hush-folder: hooks}
            pod:
              env:
                - {name: HUSH_VARIABLE, valueFrom: {secretKeyRef: {name: hooks, key: other}}}
                - {name: HTTPS_PROXY, value: "http://proxy:3128"}
            """);
    List<JsonNode> objects =
        render("runnel", "runnel", "-f", "deploy/helm/values/distributed.yaml", "-f", "" + values);

    JsonNode ingest = pod(objects, "ingest");
    assertThat(configOf(objects, ingest)).contains("hush_key", "hush-literal");
    assertThat(ingest.toString()).contains("hush-folder", "HUSH_VARIABLE");
    assertThat(ingest.findValues("items")).isEmpty();
    for (String role : List.of("scaler", "actuator")) {
      JsonNode pod = pod(objects, role);
      assertThat(pod + configOf(objects, pod))
          .doesNotContainIgnoringCase("hush")
          .contains("HTTPS_PROXY", "main-cluster-ca-cert", "\"runnel-" + role + "\"");
      assertThat(volume(pod, "secret-runnel").findValuesAsString("key"))
          .containsExactly("admin_token", "ca.crt", "github_token");
    }
  }

  @ParameterizedTest
  @CsvSource({
    "acme/, organization, acme",
    "acme/app, repository, acme/app",
    "enterprises/inc, enterprise, inc"
  })
  void theUrlNamesTheServerAndThePoolsScope(String path, String kind, String name) {
    List<JsonNode> objects =
        render(
            "runnel",
            "ci",
            "--set=githubConfigUrl=https://git.example.com/%s,githubConfigSecret=github,pools.big.minIdle=1"
                .formatted(path));

    assertThat(only(objects, "RunnerPool").path("spec").path(kind).asString()).isEqualTo(name);
    JsonNode pod = only(objects, "StatefulSet").at("/spec/template/spec");
    assertThat(configOf(objects, pod))
        .contains("url: https://git.example.com\n")
        .doesNotContain("webhook");
    assertThat(pod.findValuesAsString("secretName")).containsExactly("github");
  }

  @Test
  void aPoolOfTheChartTakesEachFieldOfTheCrdButATarget() {
    JsonNode crd =
        YAMLMapper.shared().readTree(Testbed.ROOT.resolve("deploy/crds/runnerpools.yaml"));
    JsonNode schema =
        YAMLMapper.shared().readTree(Testbed.ROOT.resolve(CHART + "/values.schema.json"));

    assertThat(
            schema
                .at("/properties/pools/additionalProperties/propertyNames/enum")
                .valueStream()
                .map(JsonNode::asString)
                .map(key -> key.replace("namespace", "targetRef")))
        .containsExactlyInAnyOrderElementsOf(
            crd.at("/spec/versions/0/schema/openAPIV3Schema/properties/spec/properties")
                .propertyNames());
  }

  @Test
  void aFurtherActuatorNeedsNoWebhookSecret() {
    List<JsonNode> objects =
        render(
            "runnel",
            "runnel",
            "--set=shape=actuator,cluster=west,config.kafka.bootstrapServers=kafka:9092");

    JsonNode pod = pod(objects, "actuator");
    assertThat(configOf(objects, pod)).doesNotContain("webhook");
    assertThat(volume(pod, "secret-runnel").findValuesAsString("key"))
        .containsExactly("admin_token");
  }

  @Test
  void theScalersShareOneArchiveThatOutlivesTheRelease() {
    String archive = "--set=config.history.keep=30d,config.history.archive.directory=/archive";
    List<JsonNode> objects =
        render("runnel", "runnel", "-f", "deploy/helm/values/distributed.yaml", archive);

    JsonNode claim = only(objects, "PersistentVolumeClaim");
    assertThat(claim.toString()).contains("ReadWriteMany", "resource-policy\":\"keep");
    assertThat(volume(pod(objects, "scaler"), "archive").at("/persistentVolumeClaim/claimName"))
        .isEqualTo(claim.at("/metadata/name"));
    assertThat(List.of("ingest", "scaler", "actuator"))
        .filteredOn(role -> pod(objects, role).toString().contains("\"/archive\""))
        .containsExactly("scaler");
    assertThat(render("runnel", "runnel", archive, "--set=archive.existingClaim=ours").toString())
        .contains("\"claimName\":\"ours\"")
        .doesNotContain("runnel-archive");
  }

  @Test
  void onlyTheScalerIsToldWhatToSetAside() {
    List<JsonNode> objects =
        render(
            "runnel",
            "runnel",
            "-f",
            "deploy/helm/values/distributed.yaml",
            "--set=setAside={2:17}");

    assertThat(List.of("ingest", "scaler", "actuator"))
        .filteredOn(role -> pod(objects, role).toString().contains("\"--set-aside=2:17\""))
        .containsExactly("scaler");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          config.history.archive.directory=parts   | directory
          shape=big                                | allInOne
          adoptHRAs=true                           | adoptHRAs
          scaler.replica=3                         | replica
          shape=distributed                        | Set config.kafka.bootstrapServers
          config.kafka.bootstrapServers=kafka:9092 | Set cluster
          ingress.enabled=true                     | set ingress.host
          config.timing.clusterTimout=1m           | clusterTimout
          pools.builders.maxRunner=3               | maxRunner
          pools.builders.maxRunners=3              | Set githubConfigUrl
          githubConfigUrl=https://github.com/acme  | Set githubConfigSecret
          hub.url=https://hub,cluster=west         | set hub.secret
          adoptHras=true,githubConfigSecret=a,githubConfigUrl=https://github.com/b | would replace the default fleet
          config.fleets[0].name=a,config.fleets[0].namespaces={ci},pools.a.organization=b | No fleet has the namespace
          hub.ingress.enabled=true                 | config.hub.clusters
          pools.a.organization=b,pools.a.containerMode=kubernetes | could read Runnel's Secrets
          """)
  void wrongValuesAreRefused(String value, String complaint) {
    Program.Result result = Program.helm().run("template", CHART, "--set", value);

    assertThat(result.exitCode()).isNotZero();
    assertThat(result.err()).contains(complaint);
  }

  @Test
  void promtoolAcceptsTheAlertsAndTheDashboardsQueries(@TempDir Path dir) {
    var rules =
        Monitoring.dashboardQueries().stream()
            .map(
                query ->
                    Map.of(
                        "record",
                        "panel_" + UUID.randomUUID().toString().replace('-', '_'),
                        "expr",
                        query.replace("$__rate_interval", "5m")))
            .toList();
    Path dashboard = dir.resolve("dashboard.yaml");
    YAMLMapper.shared()
        .writeValue(
            dashboard, Map.of("groups", List.of(Map.of("name", "dashboard", "rules", rules))));

    assertThat(Program.promtool().output("check", "rules", Monitoring.ALERTS, dashboard))
        .contains(Monitoring.alerts().size() + " rules found", rules.size() + " rules found");
  }

  @Test
  void stallsFillingDisksAndLeapsOfTheClockRaiseTheirAlerts() {
    assertThat(Program.promtool().output("test", "rules", "e2e/src/test/prometheus/alerts.yaml"))
        .contains("SUCCESS");
  }

  @Test
  void eachAlertHasItsRunbookEntry() {
    List<String> names =
        Monitoring.alerts().stream().map(alert -> alert.path("alert").asString()).toList();

    assertThat(
            Testbed.read(Testbed.ROOT.resolve("docs/runbook.md"))
                .lines()
                .filter(line -> line.startsWith("## "))
                .map(line -> line.substring(3)))
        .containsExactlyElementsOf(names);
    assertThat(Monitoring.alerts())
        .extracting(alert -> alert.at("/annotations/runbook").asString())
        .containsExactlyElementsOf(
            names.stream()
                .map(name -> "docs/runbook.md#" + name.toLowerCase(Locale.ROOT))
                .toList());
  }

  private static List<JsonNode> render(String release, String namespace, String... flags) {
    Object[] args =
        Stream.concat(
                Stream.of("template", release, CHART, "--namespace", namespace), Stream.of(flags))
            .toArray();
    return YAMLMapper.shared()
        .readerFor(JsonNode.class)
        .<JsonNode>readValues(Program.helm().output(args))
        .readAll();
  }

  private static JsonNode pod(List<JsonNode> objects, String role) {
    return objects.stream()
        .filter(object -> object.at("/metadata/name").asString().equals("runnel-" + role))
        .map(object -> object.at("/spec/template/spec"))
        .filter(JsonNode::isObject)
        .findFirst()
        .orElseThrow();
  }

  private static JsonNode volume(JsonNode pod, String name) {
    return Manifests.find(pod.path("volumes"), "name", name);
  }

  private static String configOf(List<JsonNode> objects, JsonNode pod) {
    JsonNode name = volume(pod, "config").at("/configMap/name");
    return only(
            objects.stream().filter(it -> it.at("/metadata/name").equals(name)).toList(),
            "ConfigMap")
        .at("/data/runnel.yaml")
        .asString();
  }

  private static JsonNode only(List<JsonNode> objects, String kind) {
    return objects.stream()
        .filter(object -> object.path("kind").asString().equals(kind))
        .findFirst()
        .orElseThrow();
  }
}
