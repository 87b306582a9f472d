package io.runnel.ingest;

import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.runnel.github.Endpoint;
import io.runnel.github.Hook;
import io.runnel.schemas.event.JobUpdate;
import io.runnel.schemas.event.JobUpdate.Status;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ForwarderTest extends AgainstStandIn {
  private final io.runnel.sandbox.github.Hook hook = standIn.addHook("orgs/acme");
  @AutoClose private final WebhookServer receiver = listen("fresh");
  @TempDir private Path dir;

  @Test
  void deliveriesArriveSignedAndInOrderThroughAnOutageAndARestart() {
    startRunner("r1");
    standIn.jobs().finish(queue());
    events.down = true;
    try (Forwarder unused = forward()) {
      await().until(() -> meters.get("runnel_ingest_failures").counter().count() >= 2);
      events.down = false;
      await()
          .until(
              () ->
                  Files.readString(cursorFile())
                      .contains(Long.toString(hook.deliveries().get(2).id())));
    }
    queue();
    try (Forwarder unused = forward()) {
      await().until(() -> events.updates().size() >= 4);
    }
    assertThat(events.updates())
        .extracting(JobUpdate::status)
        .containsExactly(Status.QUEUED, Status.IN_PROGRESS, Status.COMPLETED, Status.QUEUED);
    assertThat(events.updates())
        .extracting(JobUpdate::delivery)
        .isEqualTo(hook.deliveries().stream().map(delivery -> delivery.notice().guid()).toList());
  }

  @Test
  void aDeliveryThatWasKeptIsForwardedAtTheNextStartThoughItsNeighbourIsDamaged()
      throws IOException {
    Path folder = Files.createDirectory(dir.resolve("cursors.json.refused"));
    Path damaged = Files.writeString(folder.resolve("1.json"), "{}");
    Path kept =
        Files.writeString(
            folder.resolve("2.json"),
            """
            {"attempt": {"id": 2, "guid": "kept", "deliveredAt": "2026-01-01T00:00:00Z",
                         "statusCode": 502, "event": "workflow_job", "action": "queued"},
             "request": {"payload": {"action": "queued", "workflow_job": {"id": 7},
                                     "repository": {"full_name": "acme/app"}}}}
            """);
    try (Forwarder unused = forward()) {
      await().until(() -> Files.notExists(kept));
    }
    assertThat(events.updates()).extracting(JobUpdate::delivery).containsExactly("kept");
    assertThat(damaged).exists();
  }

  @Test
  void aCursorFileServesOneForwarder() {
    try (Forwarder unused = forward()) {
      assertThatThrownBy(this::forward).hasMessageContaining("another forwarder");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"notes", "[{}]", "null"})
  void aFileThatHoldsSomethingElseIsLeftAlone(String content) throws IOException {
    Files.writeString(cursorFile(), content);
    assertThatThrownBy(this::forward).hasMessageContaining("does not hold a forwarder's cursors");
    assertThat(cursorFile()).hasContent(content);
  }

  private Path cursorFile() {
    return dir.resolve("cursors.json");
  }

  private Forwarder forward() {
    var pull = new FleetSources.Pull(ofMillis(20), List.of(Hook.ofOrganization("acme", hook.id())));
    return Forwarder.start(
        new Forwarder.Options(Endpoint.of(urlOf(receiver)), () -> "fresh", cursorFile()),
        new FleetSources("cloud", List.of(), github, pull, null),
        meters);
  }
}
