package io.runnel.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.runnel.actuator.ActuatorOptions;
import io.runnel.actuator.pool.Names;
import io.runnel.cli.api.Json;
import io.runnel.cli.hub.HubClient;
import io.runnel.cli.hub.JoinedActuator;
import io.runnel.github.Endpoint;
import io.runnel.sandbox.ControlPlane;
import io.runnel.sandbox.Loopback;
import io.runnel.sandbox.TestClusters;
import io.runnel.sandbox.github.Fate;
import io.runnel.sandbox.github.JobSpec;
import io.runnel.sandbox.github.Runner;
import io.runnel.sandbox.github.StandInGitHub;
import io.runnel.schemas.Finding;
import io.runnel.schemas.Pod;
import io.runnel.schemas.PoolId;
import io.runnel.schemas.PoolSpec;
import io.runnel.schemas.Reason;
import io.runnel.schemas.RunnerPhase;
import io.runnel.schemas.Timing;
import io.runnel.schemas.event.ClusterReport;
import io.runnel.schemas.event.Drain;
import io.runnel.schemas.event.Event;
import io.runnel.schemas.event.JobUpdate;
import io.runnel.schemas.wire.Wire;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/**
 * Two replicas of the hub. The cluster west has joined with a classic pool and a scale set, and the
 * test holds the token of the cluster east.
 */
class HubTest {
  private static final String ACME = "{\"kind\": \"organization\", \"name\": \"acme\"}";
  private static final String SET = "{\"scope\": " + ACME + ", \"name\": \"builders\"}";

  @RegisterExtension final Testbed bed = new Testbed();

  private final ControlPlane plane = Testbed.withCrds(TestClusters.shared());
  private final String namespace = plane.newNamespace("west");
  private final StandInGitHub github = bed.github();
  private final String hub = "http://" + RunnelProcess.freeAddress();
  private final String replica = "http://" + RunnelProcess.freeAddress();
  private String token = Testbed.hubToken("east");
  private RunnelProcess core;
  private RunnelProcess west;

  @Test
  void aTokenSpeaksForOneCluster() throws Exception {
    start();

    aJobRunsOnAJoinedCluster();
    aProbePassesAndLeavesNothing();
    itReadsOnlyItsOwnCommandsFromAnyReplica();
    itReportsOnlyItsOwnPoolsAndForgesNoJob();
    itTouchesNoRunnerOfAnother("classic", "null");
    itTouchesNoRunnerOfAnother("builders", SET);
    requestsHaveLimits();
    doctorTellsTheCausesApart();
    itRotatesAndIsRevokedWithoutARestart();
    noSecretIsKept();
  }

  private void start() {
    bed.kubelet(plane, namespace, github).addNode(10);
    bed.file("east.token", token);
    Path config =
        bed.withHub(
            bed.config(FleetYaml.of("cloud", github, namespace)),
            "clusters: [{name: east, token: '${file:east.token}', scopes: [acme]}, {name: west, token: %s}]"
                .formatted(Testbed.hubToken("west")));
    plane.apply(
        namespace,
        PoolYaml.template("classic", "maxRunners: 3, minIdle: 1")
            + PoolYaml.template("builders", "maxRunners: 3, minIdle: 1, scaleSet: {}"));
    core =
        bed.runnel("core", config)
            .roles("ingest,scaler")
            .with("--hub-addr", URI.create(hub).getAuthority())
            .start();
    RunnelProcess second =
        bed.runnel("replica", config)
            .roles("ingest")
            .with("--hub-addr", URI.create(replica).getAuthority())
            .start();
    west = bed.joining(replica, plane, "west", namespace).start();
    Stream.of(core, second, west).forEach(RunnelProcess::awaitReady);
    awaitOnlyTheWarmRunners();
  }

  private void aJobRunsOnAJoinedCluster() {
    long job = github.jobs().queue(JobSpec.of("acme/app", "builders"));
    await().untilAsserted(() -> assertThat(core.admin().pool("builders").running()).isOne());
    github.jobs().finish(job);
    assertThat(github.jobs().get(job).fate()).isEqualTo(Fate.SUCCEEDED);
    awaitOnlyTheWarmRunners();
  }

  private void aProbePassesAndLeavesNothing() {
    List<Runner> before = github.runners().all();

    assertThat(
            Program.runnel().output("doctor", "--probe", "classic", "--server", west.admin().url()))
        .contains("GitHub has its runner online", "are removed");

    assertThat(github.runners().all())
        .containsAll(before.stream().filter(it -> it.name().startsWith("classic")).toList());
    awaitOnlyTheWarmRunners();
  }

  private void itReadsOnlyItsOwnCommandsFromAnyReplica() {
    assertThat(report(heartbeat("east", List.of())).statusCode()).isEqualTo(200);
    for (String url : List.of(hub, replica)) {
      String commands = url + "/hub/v1/fleets/cloud/commands";
      assertThat(Http.send(as("west", Testbed.hubToken("west"), commands)).body())
          .contains("cloud/west/");
      assertThat(Http.send(as("east", token, commands)).body())
          .contains("cloud/east")
          .doesNotContain("west");
      assertRefused(Http.send(as("west", token, commands)), 401, "no cluster of that name");
    }
  }

  private void itReportsOnlyItsOwnPoolsAndForgesNoJob() {
    List<Event.Input> before = recorded();
    ClusterReport.PoolReport theirs =
        before.stream()
            .filter(ClusterReport.class::isInstance)
            .flatMap(it -> ((ClusterReport) it).pools().stream())
            .findFirst()
            .orElseThrow();
    var action =
        new ClusterReport.RunnerAction(theirs.id(), "forged", Reason.SCALED_DOWN, "forged");
    var job = Wire.EVENT.decode(new Traffic(1, 1, 1, 1).next()).input();

    assertRefused(report(heartbeat("west", List.of())), 403, "only for the cluster east");
    assertRefused(
        report(heartbeat("east", List.of(theirs.id()))), 403, "only for the cluster east");
    assertRefused(
        report(
            new ClusterReport(
                "east", "forged", 1, 0, true, List.of(theirs), List.of(), List.of(), List.of())),
        403,
        "only for");
    assertRefused(
        report(
            new ClusterReport(
                "east", "forged", 1, 0, true, List.of(), List.of(), List.of(action), List.of())),
        403,
        "only for");
    var runner =
        new ClusterReport.RunnerReport(
            theirs.id(), "forged", RunnerPhase.READY, new Pod("forged", "uid", null, null), null);
    assertRefused(
        report(
            new ClusterReport(
                "east", "forged", 1, 0, true, List.of(), List.of(runner), List.of(), List.of())),
        403,
        "only for");
    assertRefused(declare(theirs.spec()), 403, "names its runners");
    assertRefused(
        declare(
            Json.MAPPER.readValue(
                Json.MAPPER.writeValueAsString(theirs.spec()).replace("acme", "other"),
                PoolSpec.class)),
        403,
        "That scope");
    assertRefused(report(job), 403, "only reports");
    assertRefused(report(new Drain("west", null, true, "forged")), 403, "only reports");
    assertRefused(post("reports", "garbage".getBytes(UTF_8)), 400, "");

    assertThat(job).isInstanceOf(JobUpdate.class);
    assertThat(recorded()).doesNotContain(job).noneMatch(it -> it.toString().contains("forged"));
  }

  private void itTouchesNoRunnerOfAnother(String pool, String set) {
    Runner theirs =
        github.runners().all().stream()
            .filter(it -> it.name().startsWith(pool))
            .findFirst()
            .orElseThrow();
    String next = theirs.name().replaceFirst(".{8}$", "00000000");
    String own = next.replace(Names.tagOf("west"), Names.tagOf("east"));
    String register = "\"Register\", \"name\": \"%s\", \"labels\": [\"x\"]";
    String remove = "\"Remove\", \"id\": %d, \"priority\": \"repair\"";

    assertRefused(errand(ACME, set, register.formatted(next)), 403, "not made through the hub");
    assertRefused(
        errand(
            ACME, set, "\"Find\", \"priority\": \"repair\", \"name\": \"" + theirs.name() + "\""),
        403,
        "not made");
    assertRefused(errand(ACME, set, remove.formatted(theirs.id())), 403, "not made");
    assertRefused(
        errand(ACME.replace("acme", "other"), "null", register.formatted(own)), 403, "That scope");
    assertRefused(
        errand(
            ACME,
            set,
            "\"HasDropped\", \"made\": \"2026-01-01T00:00:00Z\", \"name\": \""
                + theirs.name()
                + "\""),
        403,
        "not made");
    assertThat(errand(ACME, set, "\"ListFree\"").body()).isEqualTo("{\"names\":[]}");
    assertThat(github.runners().get(theirs.id())).isPresent();

    assertThat(errand(ACME, set, register.formatted(own)).statusCode()).isEqualTo(200);
    github.runners().register("orgs/acme", "offline-" + pool, "x");
    assertThat(errand(ACME, set, "\"ListOffline\"").body())
        .contains(own)
        .doesNotContain("offline-" + pool);
    assertThat(
            errand(ACME, set, remove.formatted(github.runners().named(own).orElseThrow().id()))
                .body())
        .contains("removed");
  }

  private void requestsHaveLimits() {
    assertRefused(post("reports", new byte[1_000_000]), 413, "may have 900000 bytes");
    // A large request counts as many.
    assertThat(
            IntStream.range(0, 1000)
                .mapToObj(n -> post("reports", new byte[890_000]))
                .filter(it -> it.statusCode() == 429)
                .findFirst())
        .hasValueSatisfying(answer -> assertThat(answer.body()).contains("200 requests a second"));
    assertThat(
            Http.send(as("west", Testbed.hubToken("west"), hub + "/hub/v1/settings")).statusCode())
        .isEqualTo(200);
  }

  private void doctorTellsTheCausesApart() throws Exception {
    Certificate certificate = Certificate.of("unknown", bed.dir());
    Gateway tls = bed.own(new Gateway(URI.create(hub), certificate, ""));
    RealProxy proxy = bed.own(new RealProxy(bed, Loopback.freePort()));

    assertThat(finding(hub, Map.of()).subject()).isEqualTo("hub: token");
    assertThat(finding(tls.url(), Map.of()).subject()).isEqualTo("hub: certificate");
    assertThat(
            finding(
                tls.url().replace(Loopback.HOST, RealProxy.THIS_HOST),
                Map.of("HTTPS_PROXY", proxy.url())))
        .returns("hub: proxy", Finding::subject)
        .satisfies(finding -> assertThat(finding.toString()).doesNotContain("letmein"));
    assertThat(finding(core.admin().url().toString(), Map.of()).message())
        .contains("Something other than the hub");
    assertThat(finding("http://" + RunnelProcess.freeAddress(), Map.of()).subject())
        .isEqualTo("hub: network");
    assertThat(finding(hub + "/v2", Map.of(), Testbed.hubToken("west")).subject())
        .isEqualTo("hub: version");
    assertThat(west.admin().get("/api/v1/doctor"))
        .contains("The token of cluster west is accepted");
    assertThat(core.admin().get("/api/v1/doctor")).contains("A request in its name was refused");
  }

  private void itRotatesAndIsRevokedWithoutARestart() throws IOException {
    String old = token;
    token = old + "-renewed";
    bed.file("east.token", token + "\n" + old + "\n");
    awaitAccess(token, 200);
    awaitAccess(old, 200);
    bed.file("east.token", token);
    awaitAccess(old, 401);
    Files.delete(bed.dir().resolve("east.token"));
    awaitAccess(token, 401);
    awaitAccess("", 401);
  }

  private void noSecretIsKept() throws IOException {
    var known = new HashSet<>(github.secrets());
    known.addAll(List.of(Testbed.hubToken("east"), Testbed.hubToken("west")));
    var secrets = new Secrets(known);
    assertThat(secrets.in(plane.client().raw("/api/v1/namespaces/" + namespace + "/secrets")))
        .as("the search finds the configurations of the two warm runners")
        .hasSize(2);

    var places = new TreeMap<>(SharedBroker.contents(bed.topicPrefix()));
    try (Stream<Path> files = Files.walk(bed.dir())) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        places.put(
            bed.dir().relativize(file).toString(),
            Files.readString(file, StandardCharsets.ISO_8859_1));
      }
    }
    places.keySet().removeAll(List.of("runnel.yaml", "west.token"));
    places.put(
        "answers",
        core.admin().get("/metrics")
            + core.admin().get("/api/v1/doctor")
            + west.admin().get("/api/v1/doctor"));
    assertThat(places).containsKeys(bed.topicPrefix() + ".events", "core.log", "actuator-west.log");
    places.forEach(
        (place, text) -> assertThat(secrets.in(text)).as("secrets in " + place).isEmpty());
  }

  private void awaitOnlyTheWarmRunners() {
    await()
        .untilAsserted(
            () -> {
              assertThat(github.runners().all())
                  .hasSize(2)
                  .allMatch(it -> it.online() && !it.busy());
              assertThat(plane.client().pods().inNamespace(namespace).list().getItems()).hasSize(2);
              assertThat(plane.client().secrets().inNamespace(namespace).list().getItems())
                  .hasSize(2);
            });
  }

  private void awaitAccess(String with, int status) {
    await()
        .until(() -> Http.send(as("east", with, hub + "/hub/v1/settings")).statusCode() == status);
  }

  private Finding finding(String url, Map<String, String> variables) {
    return finding(url, variables, "wrong");
  }

  private Finding finding(String url, Map<String, String> variables, String with) {
    var client =
        new HubClient(new Endpoint(URI.create(url), null, variables), () -> with, "west", "test");
    var options =
        new ActuatorOptions("west", plane.client(), namespace, false, null, true, Timing.DEFAULTS);
    try (var joined =
        new JoinedActuator(
            new JoinedActuator.Access(client, List.of()), options, new SimpleMeterRegistry())) {
      return joined.finding();
    }
  }

  private List<Event.Input> recorded() {
    return Recorded.in(SharedBroker.address(), bed.topicPrefix(), "cloud").events();
  }

  private static ClusterReport heartbeat(String cluster, List<PoolId> removed) {
    return new ClusterReport(cluster, "uid", 1, 0, true, List.of(), List.of(), List.of(), removed);
  }

  private HttpResponse<String> declare(PoolSpec spec) {
    var pool = new ClusterReport.PoolReport(new PoolId("east", namespace, "forged"), spec, 0, null);
    return report(
        new ClusterReport(
            "east", "uid", 1, 0, true, List.of(pool), List.of(), List.of(), List.of()));
  }

  private HttpResponse<String> report(Event.Input input) {
    return post("reports", Wire.EVENT.encode(new Event(input)));
  }

  private HttpResponse<String> errand(String scope, String set, String errand) {
    return post(
        "runners",
        "{\"scope\": %s, \"set\": %s, \"errand\": {\"errand\": %s}}"
            .formatted(scope, set, errand)
            .getBytes(UTF_8));
  }

  private HttpResponse<String> post(String route, byte[] body) {
    return Http.send(
        as("east", token, hub + "/hub/v1/fleets/cloud/" + route)
            .POST(HttpRequest.BodyPublishers.ofByteArray(body)));
  }

  private static HttpRequest.Builder as(String cluster, String token, String url) {
    return HttpRequest.newBuilder(URI.create(url))
        .header("Runnel-Cluster", cluster)
        .header("Authorization", ("Bearer " + token).strip());
  }

  private static void assertRefused(HttpResponse<String> answer, int status, String why) {
    assertThat(answer.statusCode()).as(answer.body()).isEqualTo(status);
    assertThat(answer.body()).contains(why);
  }
}
