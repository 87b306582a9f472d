package io.runnel.e2e;

import static io.runnel.cli.run.Role.ACTUATOR;
import static io.runnel.cli.run.Role.INGEST;
import static io.runnel.cli.run.Role.SCALER;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.runnel.audit.history.Archive;
import io.runnel.audit.replay.Replay;
import io.runnel.audit.replay.Verification;
import io.runnel.cli.run.Role;
import io.runnel.schemas.Reason;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/**
 * Processes of the last release beside today's, under steady webhooks. The roles are replaced in
 * one order, and with {@code -Drunnel.orders=all} in each of the six.
 */
@Order(1)
class UpgradeTest {
  private static final String RELEASED = "0.1.0";
  private static final Duration CLUSTER_TIMEOUT = ofSeconds(8);

  @RegisterExtension final Testbed bed = new Testbed();
  private final Program released = Program.released();
  private final Map<Role, RunnelProcess> serving = new EnumMap<>(Role.class);
  private BusyFleet fleet;
  private Path config;

  @BeforeEach
  void prepare() {
    fleet = new BusyFleet(bed);
    config =
        bed.config(
            "adoptionHold: 0s, cleanupAfter: 10s, clusterTimeout: %ds"
                .formatted(CLUSTER_TIMEOUT.toSeconds()),
            fleet.yaml());
  }

  /** The first leaves the most of the old release under the new format. */
  static Stream<List<Role>> orders() {
    return Stream.of(
            List.of(SCALER, INGEST, ACTUATOR),
            List.of(SCALER, ACTUATOR, INGEST),
            List.of(INGEST, SCALER, ACTUATOR),
            List.of(INGEST, ACTUATOR, SCALER),
            List.of(ACTUATOR, SCALER, INGEST),
            List.of(ACTUATOR, INGEST, SCALER))
        .limit("all".equals(System.getProperty("runnel.orders")) ? 6 : 1);
  }

  @ParameterizedTest
  @MethodSource("orders")
  void theRolesAreReplacedOneAtATime(List<Role> order) {
    startTheReleasedRoles();
    RunnelProcess oldScaler = serving.get(SCALER);

    for (Role role : order) {
      RunnelProcess successor = process(role, "new").start().awaitReady();
      if (role == SCALER) {
        assertTheOldScalerHoldsTheFormatBack(successor);
      }
      handOver(role, successor);
      if (role == SCALER) {
        await().untilAsserted(() -> assertThat(format(successor)).isEqualTo(2));
        if (order.indexOf(ACTUATOR) > order.indexOf(SCALER)) {
          awaitListed(successor, ACTUATOR, true, true);
        }
        if (order.indexOf(INGEST) > order.indexOf(SCALER)) {
          awaitListed(successor, INGEST, true, false);
        }
      }
      fleet.assertWorks(serving.get(SCALER).admin());
    }
    for (Role role : Role.values()) {
      awaitListed(serving.get(SCALER), role, false, false);
    }
    assertDoesNotStart(oldScaler);
    fleet.assertWorks(serving.get(SCALER).admin());

    assertThat(fleet.finish(serving.get(SCALER).admin(), SharedBroker.address()))
        .containsOnlyOnce(Reason.FORMAT_RAISED);
    assertThat(rulesVerifiedBy(Program.runnel(), SharedBroker.address())).startsWith(1, 2);
  }

  @Test
  @Tag("nightly")
  void everyRoleCanBeRolledBackWhileTheFormatIsHeld() {
    startTheReleasedRoles();
    RunnelProcess scaler = serving.get(SCALER);
    Map<Role, RunnelProcess> old = Map.copyOf(serving);

    assertThat(scaler.stop()).isZero();
    scaler.start("--max-format", "1");
    List<RunnelProcess> successors =
        List.of(process(INGEST, "new").start(), process(ACTUATOR, "new").start());
    awaitListed(scaler.awaitReady(), SCALER, false, true);
    Instant dueToRise = Instant.now().plus(CLUSTER_TIMEOUT.multipliedBy(2));
    handOver(INGEST, successors.get(0).awaitReady());
    handOver(ACTUATOR, successors.get(1).awaitReady());
    do {
      fleet.assertWorks(scaler.admin());
    } while (Instant.now().isBefore(dueToRise));
    assertThat(releases(scaler).get("waitingFor").asString()).contains("--max-format");

    assertThat(scaler.stop()).isZero();
    fleet.assertWorks(scaler.startReleased().awaitReady().admin());
    for (Role role : List.of(ACTUATOR, INGEST)) {
      handOver(role, old.get(role).startReleased().awaitReady());
      fleet.assertWorks(scaler.admin());
    }

    assertThat(fleet.finish(scaler.admin(), SharedBroker.address()))
        .doesNotContain(Reason.FORMAT_RAISED);
    for (Program auditor : List.of(Program.runnel(), released)) {
      assertThat(rulesVerifiedBy(auditor, SharedBroker.address())).containsExactly(1, 2, 1);
    }
  }

  @Test
  void aDataDirectoryWithJobsInFlightOpensWhole() {
    String broker = RunnelProcess.freeAddress();
    RunnelProcess runnel =
        fleet.served(bed.process("runnel", config)).with("--embedded-kafka-addr", broker);
    AdminApi admin = runnel.startReleased().awaitReady().admin();
    fleet.deliverTo(runnel);
    fleet.occupy(admin);
    fleet.assertWorks(admin);
    Map<Long, List<AdminApi.Step>> stories = fleet.storiesAtRest(admin);
    Path first = bed.dir().resolve("first.avro");
    released.output(
        "export", "--out", first, "--kafka", broker, "--topic-prefix", bed.topicPrefix());

    assertThat(runnel.stop()).isZero();
    runnel.start().awaitReady();

    stories.forEach(
        (job, story) ->
            await()
                .untilAsserted(
                    () ->
                        assertThat(admin.history(BusyFleet.NAME, job))
                            .startsWith(story.toArray(AdminApi.Step[]::new))));
    fleet.assertWorks(admin);
    await().untilAsserted(() -> assertThat(format(runnel)).isEqualTo(2));
    assertThat(fleet.finish(admin, broker)).containsOnlyOnce(Reason.FORMAT_RAISED);
    assertThat(rulesVerifiedBy(Program.runnel(), broker)).containsExactly(1, 2);

    Path second = bed.dir().resolve("second.avro");
    Program.runnel()
        .output(
            "export",
            "--out",
            second,
            "--after",
            first,
            "--kafka",
            broker,
            "--topic-prefix",
            bed.topicPrefix());
    for (List<Path> parts : List.of(List.of(first, second), List.of(second))) {
      Verification verification =
          Replay.of(new Archive(parts), Replay.Options.ALL, share -> {}).verification();
      assertThat(verification.faults()).isEmpty();
      assertThat(verification.fleets().get(0).stretches())
          .last()
          .matches(Verification.Stretch::decidedAgain);
    }
  }

  private void startTheReleasedRoles() {
    for (Role role : Role.values()) {
      serving.put(role, process(role, "old").startReleased());
    }
    serving.values().forEach(RunnelProcess::awaitReady);
    fleet.deliverTo(serving.get(INGEST));
    fleet.occupy(serving.get(SCALER).admin());
    fleet.keepJobsComing();
  }

  private RunnelProcess process(Role role, String age) {
    RunnelProcess process = bed.runnel(age + "-" + role, config).roles(role.toString());
    return role == ACTUATOR ? fleet.served(process) : process;
  }

  /** As a rolling update does it: the old one stops once its successor is ready. */
  private void handOver(Role role, RunnelProcess successor) {
    if (role == INGEST) {
      fleet.deliverTo(successor);
    }
    assertThat(serving.put(role, successor).stop()).isZero();
  }

  private void assertTheOldScalerHoldsTheFormatBack(RunnelProcess successor) {
    awaitListed(successor, SCALER, true, true);
    assertThat(format(successor)).isEqualTo(1);
    assertThat(Program.runnel().output("status", "--server", successor.admin().url()))
        .containsPattern("scaler +" + RELEASED + " +format 2");
    assertThat(successor.admin().get("/api/v1/doctor"))
        .contains("scaler of release " + RELEASED + ", and holds back format 2");
  }

  /** It exits once it is given the fleet. Until then it may linger, and is not ready. */
  private static void assertDoesNotStart(RunnelProcess oldScaler) {
    int before = oldScaler.log().length();
    oldScaler.startReleased();
    await()
        .atMost(Duration.ofMinutes(3))
        .until(() -> !oldScaler.isAlive() || oldScaler.log().indexOf("Not ready yet", before) >= 0);
    assertThat(oldScaler.admin().isReady()).isFalse();
    assertThat(oldScaler.kill().log().substring(before))
        .containsAnyOf("its schema is unknown", "Not ready yet");
  }

  private static void awaitListed(
      RunnelProcess scaler, Role role, boolean isReleased, boolean holdsBack) {
    await()
        .untilAsserted(
            () ->
                assertThat(releases(scaler).get("processes"))
                    .anySatisfy(
                        process -> {
                          assertThat(process.at("/roles/0").asString()).isEqualTo(role.toString());
                          assertThat(process.get("version").asString().equals(RELEASED))
                              .isEqualTo(isReleased);
                          assertThat(process.hasNonNull("holdsBack")).isEqualTo(holdsBack);
                        }));
  }

  private static int format(RunnelProcess scaler) {
    return releases(scaler).get("format").asInt();
  }

  private static JsonNode releases(RunnelProcess scaler) {
    return JsonMapper.shared()
        .readTree(scaler.admin().get("/api/v1/status"))
        .requiredAt("/fleets/0/releases");
  }

  /** The versions of the rules that made the log, in order, once all of it has verified. */
  private List<Integer> rulesVerifiedBy(Program auditor, String brokers) {
    String answer =
        auditor.output(
            "replay",
            "--verify",
            "--json",
            "--kafka",
            brokers,
            "--topic-prefix",
            bed.topicPrefix());
    JsonNode verification = JsonMapper.shared().readTree(answer).get("verification");
    assertThat(verification.get("verified").asBoolean()).isTrue();
    return verification
        .requiredAt("/fleets/0/stretches")
        .valueStream()
        .map(stretch -> stretch.get("rulesVersion").asInt())
        .toList();
  }
}
